/* Putting a subtree on hold: copying it from its batch, or slicing it from the hold it was in. */
#include "pending/parts.h"

enum {
    SMALL_SIZE = 8192,
    /* A small hold is decoded whole each time, so one that keeps coming back turns large. */
    MOST_GENERATIONS = 2,
    CAPTURED_AT_ONCE = 256
};

/* Adds one node to a large hold that ends the log. Only a node with a next sibling gets an extent,
 * so each node costs one overwrite at most. */
static bool append_large(tli_schedule *schedule, tli_hold *hold, const tli_batch *batch,
                         const tli_node_head *head)
{
    tli_store *store = &schedule->store;
    tli_pool *open = &schedule->open_extents;
    uint32_t level = head->depth - schedule->capture_depth;
    tli_extent extent = {store->end, hold->number + hold->count};
    if (hold->count == UINT32_MAX)
        return tli_fail(schedule->memory->error, TL_ERR_LIMIT, "a held subtree has 2^32 nodes");
    if (level < open->last && !tli_store_overwrite(store, *TLI_POOL_AT(open, uint64_t, level + 1),
                                                   &extent, sizeof extent))
        return false;
    open->last = level;
    hold->count++;
    hold->size += sizeof extent + head->size;
    return tli_pool_push_word(schedule->memory, open, store->end) &&
           tli_store_append(store, &(tli_extent){0}, sizeof extent) &&
           tli_store_append(store, batch->bytes.items + head->offset, head->size);
}

static void begin_large(tli_schedule *schedule, tli_hold *hold, uint32_t depth)
{
    hold->is_large = true;
    hold->position = schedule->store.end;
    schedule->capture_depth = depth;
    schedule->open_extents.last = 0;
}

bool tli_capture_some(tli_schedule *schedule, const tli_node_head *end)
{
    tli_cursor *cursor = schedule->cursor;
    tli_hold *hold = tli_hold_at(schedule, schedule->capturing);
    const tli_node_head *first = cursor->head;
    const tli_node_head *stop = first + TLI_MIN(end - first, CAPTURED_AT_ONCE);
    end = tli_pass_below(first + (hold->count == 0), stop, schedule->capture_depth);
    if (end < stop)
        schedule->capturing = 0;
    hold->is_urgent |= tli_see_ids(schedule, first, end, cursor->number);
    for (; cursor->head < end && !tli_failed(schedule->memory->error); cursor->number++)
        append_large(schedule, hold, cursor->batch, cursor->head++);
    cursor->end = cursor->head;
    return !tli_failed(schedule->memory->error);
}

/* From the stream or the backlog. */
static bool hold_copy(tli_schedule *schedule, uint32_t n)
{
    tli_cursor *cursor = schedule->cursor;
    tli_hold *hold = tli_hold_at(schedule, n);
    const tli_node_head *root = cursor->head;
    const tli_node_head *end = tli_pass_below(root + 1, cursor->end, root->depth);
    size_t size = tli_span(root, end);
    if (size > SMALL_SIZE || (end == cursor->end && (cursor == &schedule->stream ||
                                                     tli_backlog_goes_on(&schedule->backlog)))) {
        /* Nothing may come between its parts in the log. */
        if (!tli_backlog_store_page(schedule))
            return false;
        begin_large(schedule, hold, root->depth);
        schedule->capturing = n;
        cursor->end = root;
        return true;
    }
    tli_store_keep_together(&schedule->store, size);
    hold->position = schedule->store.end;
    hold->count = (uint32_t)(end - root);
    hold->is_urgent |= tli_see_ids(schedule, root, end, cursor->number);
    cursor->head = end;
    cursor->number += hold->count;
    bool good = !tli_failed(schedule->memory->error) &&
                tli_store_records(&schedule->store, cursor->batch, root, end);
    hold->size = schedule->store.end - hold->position;
    return good;
}

static bool hold_part_of_small(tli_schedule *schedule, tli_hold *hold)
{
    tli_cursor *replay = &schedule->replay;
    const tli_hold *whole = schedule->hold;
    const tli_node_head *root = replay->head;
    const tli_node_head *end = tli_pass_below(root + 1, replay->end, root->depth);
    replay->head = end;
    replay->number += (size_t)(end - root);
    for (const tli_node_head *head = root; whole->is_urgent && head < end; head++)
        hold->is_urgent |= head->id != 0;
    if (whole->generation < MOST_GENERATIONS) {
        hold->generation = (whole->generation + 1U) & 3;
        hold->position = whole->position + whole->size - tli_span(root, replay->end);
        hold->size = tli_span(root, end);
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
    return TLI_POOL_AT(&schedule->extents, tli_extent, schedule->extents.last);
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
    const tli_node_head *root = replay->head;
    if (schedule->hold && schedule->hold->is_large)
        return current_extent(schedule)->number;
    return replay->number + (size_t)(tli_pass_below(root + 1, replay->end, root->depth) - root);
}

static bool add_hold(tli_schedule *schedule, tli_backlog_entry place, size_t waits)
{
    if (waits > TLI_MOST_WAITS)
        return tli_fail(schedule->memory->error, TL_ERR_LIMIT, "a node waits for 2^28 ids");
    uint32_t n = tli_pool_take(schedule->memory, &schedule->holds);
    if (!n)
        return false;
    tli_hold *hold = tli_hold_at(schedule, n);
    *hold =
        (tli_hold){.number = schedule->cursor->number,
                   .family = place.family,
                   .index = place.index,
                   .turn = place.turn,
                   .waits = waits & TLI_MOST_WAITS,
                   .is_urgent = tli_family_at(&schedule->families, place.family)->awaits_children};
    schedule->hold_count++;
    for (size_t i = 0; i < waits; i++)
        if (!tli_queue_wait(&schedule->queue, schedule->waits.items[i], n))
            return false;
    if (schedule->cursor == &schedule->stream || !schedule->hold)
        return hold_copy(schedule, n);
    if (!schedule->hold->is_large)
        return hold_part_of_small(schedule, hold);
    hold_part_of_large(schedule, hold);
    return true;
}

bool tli_schedule_hold(tli_schedule *schedule, tli_ancestor *parent, uint32_t turn,
                       bool may_come_early)
{
    uint32_t family = tli_cursor_keep(schedule->cursor, &schedule->families, parent);
    if (!family)
        return false;
    tli_family *above = tli_family_at(&schedule->families, family);
    above->users++;
    above->held_children++;
    /* One that the backlog has given too early is only held on. */
    schedule->stats.holds +=
        !may_come_early || !tli_schedule_is_at_root(schedule, parent) || schedule->hold;
    tli_backlog_entry place = {.family = family, .index = parent->children++, .turn = turn};
    size_t waits = schedule->waits.count;
    schedule->waits.count = 0;
    if (schedule->cursor != &schedule->stream)
        return add_hold(schedule, place, waits);

    uint64_t wanted = 0;
    bool is_external = false; /* Then it would still be waiting at any sweep. */
    for (size_t i = 0; i < waits; i++) {
        uint64_t id = schedule->waits.items[i];
        tli_state state = tli_cell_state(tli_ids_find(&schedule->queue.ids, id));
        wanted = state == TLI_WANTED ? id : wanted;
        is_external |= state == TLI_EXTERNAL;
    }
    /* What waits only for entities that have been read may be waiting for the backlog. It must
     * bring the sweep nearer, or such subtrees would pile up without end. */
    tli_backlog *backlog = &schedule->backlog;
    if (may_come_early && !schedule->on_release && !is_external && (wanted || backlog->size))
        return tli_backlog_add(schedule, place, wanted);
    if (!wanted && !is_external && backlog->size)
        backlog->credit += schedule->stream.head->size;
    return add_hold(schedule, place, waits);
}
