/* Giving the backlog's subtrees again, through the replay cursor. */
#include "pending/parts.h"

static size_t records_start(const tli_page *page)
{
    return page->entry_count * sizeof(tli_backlog_entry) + tli_page_bits_size(page);
}

static const uint8_t *referring(const tli_page *page, const tli_batch *batch)
{
    return page->is_trusted ? batch->bytes.items + page->entry_count * sizeof(tli_backlog_entry)
                            : NULL;
}

static bool is_intact(const tli_page *page, const tli_batch *batch)
{
    uint64_t check = tli_check_entries(batch->bytes.items, page->entry_count);
    for (size_t i = 0; i < batch->heads.count; i++)
        check = tli_check_depth(check, &batch->heads.items[i]);
    return check == page->check;
}

static void drop_if_large(const tli_schedule *schedule, tli_batch *batch)
{
    if (batch->bytes.capacity > 2 * (size_t)TLI_LONGEST_WHOLE)
        tli_batch_release(schedule->memory, batch);
}

static bool read_ahead(tli_schedule *schedule)
{
    tli_backlog *backlog = &schedule->backlog;
    if (backlog->pages_read == backlog->pages.last)
        return true;
    tli_page *page = TLI_POOL_AT(&backlog->pages, tli_page, backlog->pages_read + 1);
    backlog->ahead.bytes.count = 0;
    if (!tli_fetch_held(schedule, &backlog->ahead, page->position, page->size, 0))
        return false;
    /* Blocks spill in the order of the log. */
    page->is_trusted = tli_store_block(&schedule->store, page->position)->data != NULL;
    tli_feed_decode_aside(&schedule->reader->feed, &backlog->ahead, records_start(page),
                          referring(page, &backlog->ahead));
    return true;
}

static bool read_page(tli_schedule *schedule)
{
    tli_backlog *backlog = &schedule->backlog;
    tli_batch *batch = &backlog->batch;
    const tli_page *page = &backlog->page;
    if (backlog->pages_read == 0 && !read_ahead(schedule))
        return false;
    bool decoded = tli_feed_take_back(&schedule->reader->feed);
    tli_batch used = *batch;
    *batch = backlog->ahead;
    backlog->ahead = used;
    backlog->page = *TLI_POOL_AT(&backlog->pages, tli_page, ++backlog->pages_read);
    backlog->entries_read = 0;
    if ((!decoded || batch->heads.count != page->node_count) &&
        !tli_decode_held(schedule, batch, records_start(page), page->node_count,
                         referring(page, batch)))
        return false;
    tli_store_release(&schedule->store, page->position, page->size);
    backlog->stored -= page->size;
    backlog->end = batch->heads.items;
    schedule->replay.batch = NULL;
    if (!page->is_trusted && !is_intact(page, batch))
        return tli_scratch_fail_changed(&schedule->store.scratch);
    drop_if_large(schedule, &backlog->ahead);
    return read_ahead(schedule);
}

static bool begin_entry(tli_schedule *schedule)
{
    tli_backlog *backlog = &schedule->backlog;
    tli_cursor *replay = &schedule->replay;
    if (backlog->entries_read == backlog->page.entry_count && !read_page(schedule))
        return false;
    tli_backlog_entry entry;
    memcpy(&entry, backlog->batch.bytes.items + backlog->entries_read++ * sizeof entry,
           sizeof entry);
    replay->head = backlog->end;
    backlog->end += entry.count;
    replay->end = schedule->capturing ? replay->head : backlog->end;
    replay->number = backlog->page.number + entry.offset;
    if (replay->batch != &backlog->batch) {
        replay->batch = &backlog->batch;
        replay->looked_at = replay->look_again = replay->head;
    }
    if (entry.family) {
        backlog->family = entry.family;
        schedule->turn = entry.turn;
        tli_cursor_start(replay, &schedule->families, entry.family, entry.index,
                         replay->head->depth);
    }
    return true;
}

bool tli_sweep_resume(tli_schedule *schedule)
{
    tli_backlog *backlog = &schedule->backlog;
    if (backlog->entries_read < backlog->page.entry_count ||
        backlog->pages_read < backlog->pages.last) {
        schedule->cursor = &schedule->replay;
        schedule->hold = NULL;
        return begin_entry(schedule);
    }
    backlog->sweeping = false;
    backlog->pages_read = backlog->pages.last = 0;
    backlog->size = backlog->credit = backlog->due = 0;
    drop_if_large(schedule, &backlog->batch);
    return true;
}

bool tli_sweep_advance(tli_schedule *schedule)
{
    tli_backlog *backlog = &schedule->backlog;
    tli_cursor *replay = &schedule->replay;
    if (replay->head < backlog->end) {
        if (schedule->capturing)
            return tli_capture_some(schedule, backlog->end);
        replay->end = backlog->end;
        return true;
    }
    if (tli_backlog_goes_on(backlog))
        return begin_entry(schedule);
    schedule->capturing = 0;
    if (!tli_cursor_rest(replay, &schedule->families) ||
        !tli_family_child_released(&schedule->families, backlog->family))
        return false;
    /* Once a page, the holds that this has released get their chance. */
    if (backlog->entries_read > 1 && backlog->entries_read < backlog->page.entry_count)
        return begin_entry(schedule);
    schedule->cursor = &schedule->stream;
    return true;
}
