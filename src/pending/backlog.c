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
    for (size_t at = 0; at < count * sizeof(tli_backlog_entry); at += sizeof(uint32_t))
        check = tli_digest(check, tli_load_le32((const uint8_t *)entries + at));
    return check;
}

uint64_t tli_check_depths(uint64_t check, const tli_node_head *first, const tli_node_head *end)
{
    for (; first < end; first++)
        check = check * 9 + first->depth;
    return check;
}

bool tli_backlog_store_page(tli_schedule *schedule)
{
    tli_backlog *backlog = &schedule->backlog;
    const tli_cursor *stream = &schedule->stream;
    const tli_backlog_entry *entry = backlog->entries.items;
    size_t count = backlog->entries.count;

    if (count == 0)
        return true;
    backlog->unstored = backlog->entries.count = 0;
    tli_store *store = &schedule->store;
    const tli_node_head *heads = stream->batch->heads.items;
    tli_page page = {.position = store->end,
                     .number = stream->number - (size_t)(stream->head - heads),
                     .check = tli_check_entries(entry, count),
                     .entry_count = (uint32_t)count,
                     .continues = !entry->family};
    if (!tli_store_append(store, entry, count * sizeof *entry))
        return false;
    for (const tli_backlog_entry *last = entry + count; entry < last;) {
        const tli_node_head *first = heads + entry->offset;
        const tli_node_head *end = first;
        for (; entry < last && heads + entry->offset == end; entry++)
            end += entry->count;
        page.node_count += (uint32_t)(end - first);
        page.check = tli_check_depths(page.check, first, end);
        if (!tli_store_records(store, stream->batch, first, end))
            return false;
    }

    page.size = (uint32_t)(store->end - page.position);
    backlog->stored += page.size;
    tli_page *added = tli_pool_push(schedule->memory, &backlog->pages);
    if (added)
        *added = page;
    return added != NULL;
}
