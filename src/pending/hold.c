/* Putting a subtree on hold: copying it from the stream, or slicing it from the hold it was in. */
#include "pending/parts.h"

enum {
    SMALL_SIZE = 8192,
    /* A small hold is decoded whole each time, so one that keeps coming back turns large. */
    MOST_GENERATIONS = 2,

    CAPTURED_AT_ONCE = 256
};

bool tli_schedule_wait(tli_schedule *schedule, uint64_t id)
{
    return TLI_PUSH(schedule->memory, &schedule->waits, id);
}

/* The head after the subtree at `root`, or `end`, or the first beyond `size` bytes. */
static const tli_node_head *subtree_end(const tli_node_head *root, const tli_node_head *end,
                                        size_t size)
{
    const tli_node_head *head = root + 1;
    while (head < end && head->depth > root->depth && head->offset - root->offset <= size)
        head++;
    return head;
}

static size_t span(const tli_node_head *first, const tli_node_head *end)
{
    return end[-1].offset + end[-1].size - first->offset;
}

/* Notes the id of a node that goes on hold unseen, so that it is known not to be missing. */
static bool see(tli_schedule *schedule, tli_hold *hold, const tli_node_head *head, uint64_t number)
{
    if (!head->id)
        return true;
    hold->is_urgent = true;
    tl_error *error = schedule->memory->error;
    if (tli_schedule_claim(schedule, head->id, number).tag || schedule->lenient ||
        tli_failed(error))
        return !tli_failed(error);
    tli_schedule_fail_duplicate(schedule, error, head->id);
    tli_error_place(error, number, head->id, head->layout->shape.class_name, NULL);
    return false;
}

/* Adds one node to a large hold that ends the log. Only a node with a next sibling gets an extent,
 * so each node costs one overwrite at most. */
static bool append_large(tli_schedule *schedule, tli_hold *hold, const tli_batch *batch,
                         const tli_node_head *head)
{
    tli_store *store = &schedule->store;
    size_t level = head->depth - schedule->capture_depth;
    tli_extent extent = {store->end, hold->number + hold->count};
    if (hold->count == UINT32_MAX)
        return tli_fail(schedule->memory->error, TL_ERR_LIMIT, "a held subtree has 2^32 nodes");
    if (level < schedule->open_extents.count &&
        !tli_store_overwrite(store, schedule->open_extents.items[level], &extent, sizeof extent))
        return false;
    schedule->open_extents.count = level;
    hold->count++;
    hold->size += sizeof extent + head->size;
    return TLI_PUSH(schedule->memory, &schedule->open_extents, store->end) &&
           tli_store_append(store, &(tli_extent){0}, sizeof extent) &&
           tli_store_append(store, batch->bytes.items + head->offset, head->size);
}

static void begin_large(tli_schedule *schedule, tli_hold *hold, uint32_t depth)
{
    hold->is_large = true;
    hold->position = schedule->store.end;
    schedule->capture_depth = depth;
    schedule->open_extents.count = 0;
}

bool tli_capture_some(tli_schedule *schedule)
{
    tli_cursor *stream = &schedule->stream;
    tli_hold *hold = tli_hold_at(schedule, schedule->capturing);
    const tli_node_head *end = stream->batch->heads.items + stream->batch->heads.count;
    for (int i = 0; i < CAPTURED_AT_ONCE && stream->head < end; i++) {
        if (hold->count && stream->head->depth <= schedule->capture_depth) {
            schedule->capturing = 0;
            break;
        }
        if (!see(schedule, hold, stream->head, stream->number) ||
            !append_large(schedule, hold, stream->batch, stream->head))
            return false;
        stream->end = ++stream->head;
        stream->number++;
    }
    return true;
}

static bool hold_from_stream(tli_schedule *schedule, uint32_t n)
{
    tli_cursor *stream = &schedule->stream;
    tli_hold *hold = tli_hold_at(schedule, n);
    const tli_node_head *root = stream->head;
    const tli_node_head *end = subtree_end(root, stream->end, SMALL_SIZE);
    size_t size = span(root, end);
    if (end == stream->end || end->depth > root->depth || size > SMALL_SIZE) {
        begin_large(schedule, hold, root->depth);
        schedule->capturing = n;
        stream->end = root;
        return true;
    }
    tli_store_keep_together(&schedule->store, size);
    hold->position = schedule->store.end;
    hold->count = (uint32_t)(end - root);
    const tli_batch *batch = stream->batch;
    const tli_node_head *run = root; /* Declarations may lie between the nodes, and are left out. */
    for (const tli_node_head *head = root; head < end; head++) {
        if (!see(schedule, hold, head, stream->number++))
            return false;
        hold->size += head->size;
        if (head + 1 < end && head[1].offset == head->offset + head->size)
            continue;
        if (!tli_store_append(&schedule->store, batch->bytes.items + run->offset,
                              span(run, head + 1)))
            return false;
        run = head + 1;
    }
    stream->head = end;
    return true;
}

static bool hold_part_of_small(tli_schedule *schedule, tli_hold *hold)
{
    tli_cursor *replay = &schedule->replay;
    const tli_hold *whole = schedule->hold;
    const tli_node_head *root = replay->head;
    const tli_node_head *end = subtree_end(root, replay->end, SIZE_MAX);
    replay->head = end;
    replay->number += (size_t)(end - root);
    for (const tli_node_head *head = root; whole->is_urgent && head < end; head++)
        hold->is_urgent |= head->id != 0;
    if (whole->generation < MOST_GENERATIONS) {
        hold->generation = (whole->generation + 1U) & 3;
        hold->position = whole->position + whole->size - span(root, replay->end);
        hold->size = span(root, end);
        hold->count = (uint32_t)(end - root);
        schedule->held_again += hold->size;
        return true;
    }
    begin_large(schedule, hold, root->depth);
    for (const tli_node_head *head = root; head < end; head++)
        if (!append_large(schedule, hold, replay->batch, head))
            return false;
    return true;
}

static const tli_extent *current_extent(const tli_schedule *schedule)
{
    return &schedule->extents.items[schedule->extents.count - 1];
}

static void hold_part_of_large(tli_schedule *schedule, tli_hold *hold)
{
    const tli_extent *end = current_extent(schedule);
    hold->is_large = true;
    hold->is_urgent |= schedule->hold->is_urgent;
    hold->position = schedule->position;
    hold->size = end->position - hold->position;
    hold->count = (uint32_t)(end->number - hold->number);
    schedule->position = schedule->next_position = end->position;
    schedule->replay.number = end->number;
    schedule->replay.head++;
}

uint64_t tli_replayed_subtree_end(const tli_schedule *schedule)
{
    const tli_cursor *replay = &schedule->replay;
    if (schedule->hold->is_large)
        return current_extent(schedule)->number;
    return replay->number +
           (size_t)(subtree_end(replay->head, replay->end, SIZE_MAX) - replay->head);
}

bool tli_schedule_hold(tli_schedule *schedule, tli_ancestor *parent, uint32_t turn)
{
    tli_cursor *cursor = schedule->cursor;
    if (schedule->waits.count > TLI_MOST_WAITS)
        return tli_fail(schedule->memory->error, TL_ERR_LIMIT, "a node waits for 2^28 ids");
    uint32_t family = tli_cursor_keep(cursor, &schedule->families, parent);
    uint32_t n = family ? tli_pool_take(schedule->memory, &schedule->holds) : 0;
    if (!n)
        return false;
    tli_family *above = tli_family_at(&schedule->families, family);
    above->users++;
    above->held_children++;
    tli_hold *hold = tli_hold_at(schedule, n);
    *hold = (tli_hold){.number = cursor->number,
                       .family = family,
                       .index = parent->children++,
                       .turn = turn,
                       .waits = schedule->waits.count & TLI_MOST_WAITS,
                       .is_urgent = above->awaits_children};
    schedule->hold_count++;
    schedule->stats.holds++;
    for (size_t i = 0; i < schedule->waits.count; i++)
        if (!tli_queue_wait(&schedule->queue, schedule->waits.items[i], n))
            return false;
    schedule->waits.count = 0;
    if (cursor == &schedule->stream)
        return hold_from_stream(schedule, n);
    if (!schedule->hold->is_large)
        return hold_part_of_small(schedule, hold);
    hold_part_of_large(schedule, hold);
    return true;
}
