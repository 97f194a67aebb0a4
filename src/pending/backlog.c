/* Adding subtrees to the backlog. Their bytes stay in the stream's chunk until its end. */
#include "pending/parts.h"

_Static_assert(TLI_LONGEST_WHOLE / 4 <= UINT16_MAX, "an entry can count a batch's nodes");

/* Adds the stream's nodes up to the end of the open subtree, searching from `from` on. */
static bool add_nodes(tli_schedule *schedule, tli_backlog_entry entry, const tli_node_head *from)
{
    tli_backlog *backlog = &schedule->backlog;
    tli_cursor *stream = &schedule->stream;
    const tli_node_head *first = stream->head;
    const tli_node_head *last = tli_batch_end(stream->batch);
    const tli_node_head *end = from;
    uint64_t any_id = first < from ? first->id : 0;
    for (; end < last && end->depth > backlog->open_depth; end++)
        any_id |= end->id;
    backlog->is_open = end == last;
    if (end == first)
        return true;
    size_t size = tli_span(first, end);
    tli_cell cell = {NULL, NULL};
    if (backlog->open_id && !(cell = tli_ids_add(&schedule->queue.ids, backlog->open_id)).tag)
        return false;
    if (cell.tag && tli_cell_state(cell) == TLI_WANTED)
        tli_cell_mark(cell, TLI_WANTED, tli_cell_details(cell) + size);
    else
        backlog->credit += size;
    backlog->size += size;
    backlog->unstored += size;
    if (any_id)
        tli_see_ids(schedule, first, end, stream->number);
    entry.offset = (uint16_t)(first - stream->batch->heads.items);
    entry.count = (uint16_t)(end - first);
    stream->head = end;
    stream->end = TLI_MAX(stream->end, end);
    stream->number += entry.count;
    return !tli_failed(schedule->memory->error) &&
           TLI_PUSH(schedule->memory, &backlog->entries, entry);
}

bool tli_backlog_add(tli_schedule *schedule, tli_backlog_entry entry, uint64_t id)
{
    const tli_node_head *root = schedule->stream.head;
    schedule->backlog.open_depth = root->depth;
    schedule->backlog.open_id = id;
    return add_nodes(schedule, entry, root + 1);
}

bool tli_backlog_add_more(tli_schedule *schedule)
{
    return add_nodes(schedule, (tli_backlog_entry){0}, schedule->stream.head);
}

uint64_t tli_check_entries(const void *entries, size_t count)
{
    uint64_t check = TLI_FIRST_DIGEST;
    for (size_t at = 0; at < count * sizeof(tli_backlog_entry); at += sizeof check)
        check = tli_hash(check, tli_load_le64((const uint8_t *)entries + at));
    return check;
}

/* Takes the next entries whose nodes lie in a row. Returns the end of those. */
static const tli_node_head *take_row(const tli_backlog *backlog, const tli_node_head *heads,
                                     size_t *taken)
{
    const tli_backlog_entry *entries = backlog->entries.items;
    size_t end = entries[*taken].offset;
    for (; *taken < backlog->entries.count && entries[*taken].offset == end; ++*taken)
        end += entries[*taken].count;
    return heads + end;
}

/* Counts and checks the page's nodes, and sets their bits. */
static bool survey(tli_schedule *schedule, tli_page *page)
{
    tli_backlog *backlog = &schedule->backlog;
    const tli_batch *batch = schedule->stream.batch;
    size_t most = batch->heads.count / 8 + 1;
    if (!TLI_RESERVE(schedule->memory, &backlog->referring, most))
        return false;
    uint8_t *bits = backlog->referring.items;
    unsigned latest = 0; /* The last eight. */
    uint32_t n = 0;
    for (size_t taken = 0; taken < backlog->entries.count;) {
        const tli_node_head *head = batch->heads.items + backlog->entries.items[taken].offset;
        uint64_t check = page->check;
        for (const tli_node_head *end = take_row(backlog, batch->heads.items, &taken); head < end;
             head++, n++) {
            check = tli_check_depth(check, head);
            latest = latest >> 1 | (unsigned)(head->references != head[1].references) << 7;
            bits[n / 8] = (uint8_t)(latest >> (7 - n % 8));
        }
        page->check = check;
    }
    page->node_count = n;
    return true;
}

bool tli_backlog_store_page(tli_schedule *schedule)
{
    tli_backlog *backlog = &schedule->backlog;
    const tli_backlog_entry *entries = backlog->entries.items;
    size_t count = backlog->entries.count;
    if (count == 0)
        return true;
    tli_store *store = &schedule->store;
    const tli_cursor *stream = &schedule->stream;
    const tli_node_head *heads = stream->batch->heads.items;
    tli_page page = {.position = store->end,
                     .number = stream->number - (size_t)(stream->head - heads),
                     .check = tli_check_entries(entries, count),
                     .entry_count = (uint32_t)count,
                     .continues = !entries->family};
    if (!survey(schedule, &page) || !tli_store_append(store, entries, count * sizeof *entries) ||
        !tli_store_append(store, backlog->referring.items, tli_page_bits_size(&page)))
        return false;
    for (size_t taken = 0; taken < count;) {
        const tli_node_head *first = heads + entries[taken].offset;
        if (!tli_store_records(store, stream->batch, first, take_row(backlog, heads, &taken)))
            return false;
    }
    page.size = (uint32_t)(store->end - page.position);
    backlog->stored += page.size;
    backlog->unstored = backlog->entries.count = 0;
    tli_page *added = tli_pool_push(schedule->memory, &backlog->pages);
    if (added)
        *added = page;
    return added != NULL;
}
