/* Giving the nodes of released holds again, through the replay cursor. */
#include "pending/parts.h"

enum {
    BATCH_SIZE = 32768
};

static bool next_large_node(tli_schedule *schedule)
{
    tli_cursor *replay = &schedule->replay;
    const tli_hold *hold = schedule->hold;
    tli_pool *extents = &schedule->extents;
    tli_extent whole = {hold->position + hold->size, hold->number + hold->count};
    if (!tli_fetch_held_node(schedule, schedule->position, sizeof whole, whole.position))
        return false;
    const tli_node_head *head = schedule->batch.heads.items;
    bool is_root = schedule->position == hold->position;
    if (is_root)
        tli_cursor_start(replay, &schedule->families, hold->family, hold->index, head->depth);
    uint32_t level = head->depth - replay->root_depth;
    if (!is_root && (level == 0 || level > extents->last))
        return tli_scratch_fail_changed(&schedule->store.scratch);
    tli_extent extent;
    memcpy(&extent, schedule->batch.bytes.items, sizeof extent);
    if (is_root || !extent.position)
        extent = is_root ? whole : *TLI_POOL_AT(extents, tli_extent, level);
    extents->last = level;
    schedule->next_position = schedule->position + schedule->batch.bytes.count;
    tli_extent *added = tli_pool_push(schedule->memory, extents);
    if (!added)
        return false;
    *added = extent;
    replay->head = head;
    replay->end = replay->looked_at = replay->look_again = head + 1;
    return true;
}

/* A small hold's nodes follow those of the one before it. */
static bool begin_hold(tli_schedule *schedule)
{
    tli_cursor *replay = &schedule->replay;
    tli_hold *hold = tli_hold_at(schedule, schedule->replayed[schedule->replayed_index]);
    schedule->hold = hold;
    schedule->turn = hold->turn;
    schedule->cursor = replay;
    replay->number = hold->number;
    if (hold->is_large) {
        schedule->position = hold->position;
        return next_large_node(schedule);
    }
    const tli_node_head *root = replay->head;
    for (const tli_node_head *head = root + 1; head < root + hold->count; head++)
        if (head->depth <= root->depth || head->depth > head[-1].depth + 1)
            return tli_scratch_fail_changed(&schedule->store.scratch);
    tli_cursor_start(replay, &schedule->families, hold->family, hold->index, root->depth);
    schedule->held_again = 0;
    replay->end = root + hold->count;
    return true;
}

static bool end_hold(tli_schedule *schedule)
{
    tli_hold *hold = schedule->hold;
    if (!hold->is_large)
        tli_store_release(&schedule->store, hold->position, hold->size - schedule->held_again);
    bool good = tli_family_child_released(&schedule->families, hold->family);
    hold->size = 0;
    tli_pool_give(&schedule->holds, schedule->replayed[schedule->replayed_index++]);
    schedule->hold_count--;
    return good;
}

bool tli_replay_advance(tli_schedule *schedule)
{
    const tli_hold *hold = schedule->hold;
    if (hold->is_large) {
        tli_store_release(&schedule->store, schedule->position,
                          schedule->next_position - schedule->position);
        schedule->position = schedule->next_position;
        if (schedule->position < hold->position + hold->size)
            return next_large_node(schedule);
    }
    if (!tli_cursor_rest(&schedule->replay, &schedule->families) || !end_hold(schedule))
        return false;
    if (schedule->replayed_index < schedule->replayed_count)
        return begin_hold(schedule);
    schedule->cursor = &schedule->stream;
    return true;
}

bool tli_replay_from(tli_schedule *schedule, uint32_t *list, uint64_t *size)
{
    tli_cursor *replay = &schedule->replay;
    tli_batch *batch = &schedule->batch;
    size_t count = 0;
    size_t nodes = 0;
    bool is_large = tli_hold_at(schedule, *list)->is_large;
    for (uint64_t most = *size + BATCH_SIZE;
         *list && count < TLI_RELEASED_AT_ONCE && *size < most;) {
        const tli_hold *hold = tli_hold_at(schedule, *list);
        if (count && (is_large || hold->is_large))
            break;
        const uint8_t *data = tli_store_block(&schedule->store, hold->position)->data;
        for (size_t at = 0; data && !is_large && at < TLI_MIN(hold->size, 256); at += 64)
            TLI_PREFETCH(data + hold->position % TLI_BLOCK_SIZE + at);
        TLI_PREFETCH(tli_family_at(&schedule->families, hold->family));
        schedule->replayed[count++] = *list;
        *size += hold->size;
        nodes += hold->count;
        *list = hold->next;
    }
    schedule->replayed_count = count;
    schedule->replayed_index = 0;
    replay->batch = batch;
    if (is_large)
        return begin_hold(schedule);

    batch->bytes.count = 0;
    for (size_t i = 0; i < count; i++) {
        const tli_hold *hold = tli_hold_at(schedule, schedule->replayed[i]);
        if (!tli_fetch_held(schedule, batch, hold->position, (size_t)hold->size, 0))
            return false;
    }
    if (!tli_decode_held(schedule, batch, 0, nodes, NULL))
        return false;
    replay->head = replay->end = batch->heads.items;
    replay->looked_at = replay->look_again = replay->head;
    return begin_hold(schedule);
}
