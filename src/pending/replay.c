/* Releasing holds, and giving their nodes again through the replay cursor. */
#include "pending/parts.h"

enum {
    BATCH_SIZE = 32768,
    /* From this many released holds on, one read of their block beats a read for each. */
    WORTH_A_BLOCK = 8,
    BLOCKS_PASSED_AT_ONCE = 4096
};

void tli_hold_release(tli_schedule *schedule, uint32_t n)
{
    tli_hold *hold = tli_hold_at(schedule, n);
    if (hold->is_urgent) {
        hold->next = 0;
        *(schedule->first_urgent ? &tli_hold_at(schedule, schedule->last_urgent)->next
                                 : &schedule->first_urgent) = n;
        schedule->last_urgent = n;
        return;
    }
    tli_block *block = tli_store_block(&schedule->store, hold->position);
    hold->next = block->released;
    block->released = n;
    block->released_count++;
    schedule->unswept += hold->size;
}

static bool wake_some(tli_schedule *schedule)
{
    tli_request woken[TLI_RELEASED_AT_ONCE];
    size_t count = tli_queue_take_woken(&schedule->queue, woken, TL_COUNT(woken));
    if (schedule->stage == TLI_DOOMED)
        return count > 0;
    for (size_t i = 0; i < count; i++)
        TLI_PREFETCH(&tli_hold_at(schedule, woken[i].waiter)->next);
    for (size_t i = 0; i < count; i++) {
        tli_hold *hold = tli_hold_at(schedule, woken[i].waiter);
        hold->waits = (hold->waits - 1U) & TLI_MOST_WAITS;
        if (hold->waits > 0)
            continue;
        if (schedule->on_release)
            schedule->on_release(schedule->user, woken[i].id, hold->size);
        tli_hold_release(schedule, woken[i].waiter);
    }
    return count > 0;
}

/* ---- Filling the batch ---- */

/* Adds held bytes to the batch. */
static bool fetch(tli_schedule *schedule, uint64_t position, size_t size, uint64_t ahead)
{
    tli_bytes *bytes = &schedule->batch.bytes;
    if (!TLI_RESERVE(schedule->memory, bytes, size + TLI_SLACK) ||
        !tli_store_read(&schedule->store, position, bytes->items + bytes->count, size, ahead))
        return false;
    bytes->count += size;
    return true;
}

static bool changed(tli_schedule *schedule)
{
    tl_error *error = schedule->memory->error;
    if (error->status == TL_ERR_MALFORMED)
        error->status = TL_OK;
    return tli_fail(error, TL_ERR_IO,
                    "the scratch storage gave back other bytes than it was given");
}

static bool decode(tli_schedule *schedule, size_t start, size_t nodes)
{
    tli_decoder decoder = {.schema = &schedule->reader->schema,
                           .error = schedule->memory->error,
                           .memory = schedule->memory,
                           .read_only = true,
                           .any_depths = true};
    return (tli_batch_decode(&decoder, &schedule->batch, start) &&
            schedule->batch.heads.count == nodes) ||
           changed(schedule);
}

/* Makes the batch the one node whose record follows `lead` bytes at `position`. */
static bool fetch_node(tli_schedule *schedule, uint64_t position, size_t lead, uint64_t end)
{
    enum {
        SHORTEST_RECORD = 5,
        LONGEST_LENGTH = TLI_LONGEST_HEAD
    };
    tli_bytes *bytes = &schedule->batch.bytes;
    bytes->count = 0;
    size_t size = lead + SHORTEST_RECORD;
    if (!fetch(schedule, position, size, end - position - size))
        return false;
    size_t more = (bytes->items[lead] & 31) == 27 ? LONGEST_LENGTH - SHORTEST_RECORD : 0;
    if (!fetch(schedule, position + size, more, 0))
        return false;
    tli_head length;
    if (tli_head_decode(bytes->items + lead, bytes->items + bytes->count, &length) ||
        length.argument > end - position - (size_t)(length.next - bytes->items))
        return changed(schedule);
    size = TLI_MAX((size_t)(length.next - bytes->items) + (size_t)length.argument, bytes->count);
    return fetch(schedule, position + bytes->count, size - bytes->count, end - position - size) &&
           decode(schedule, lead, 1);
}

bool tli_hold_peek(tli_schedule *schedule, const tli_hold *hold)
{
    return fetch_node(schedule, hold->position, hold->is_large ? sizeof(tli_extent) : 0,
                      hold->position + hold->size);
}

/* ---- Walking it ---- */

static bool next_large_node(tli_schedule *schedule)
{
    tli_cursor *replay = &schedule->replay;
    const tli_hold *hold = schedule->hold;
    tli_extent whole = {hold->position + hold->size, hold->number + hold->count};
    if (!fetch_node(schedule, schedule->position, sizeof whole, whole.position))
        return false;
    const tli_node_head *head = schedule->batch.heads.items;
    if (schedule->position == hold->position)
        replay->base_depth = head->depth;
    size_t level = head->depth - replay->base_depth;
    if (level > schedule->extents.count)
        return changed(schedule);
    tli_extent extent;
    memcpy(&extent, schedule->batch.bytes.items, sizeof extent);
    if (level == 0 || !extent.position)
        extent = level ? schedule->extents.items[level - 1] : whole;
    schedule->extents.count = level;
    schedule->next_position = schedule->position + schedule->batch.bytes.count;
    if (!TLI_PUSH(schedule->memory, &schedule->extents, extent) ||
        !tli_cursor_reserve(replay, schedule->memory, level))
        return false;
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
    schedule->cursor = replay;
    replay->number = hold->number;
    if (!tli_cursor_reserve(replay, schedule->memory, hold->is_large ? 0 : hold->count))
        return false;
    tli_cursor_start(replay, &schedule->families, hold->family, hold->index);
    if (hold->is_large) {
        schedule->position = hold->position;
        schedule->extents.count = 0;
        return next_large_node(schedule);
    }
    schedule->held_again = 0;
    replay->base_depth = replay->head->depth;
    replay->end = replay->head + hold->count;
    return true;
}

static bool end_hold(tli_schedule *schedule)
{
    tli_hold *hold = schedule->hold;
    if (!hold->is_large)
        tli_store_release(&schedule->store, hold->position, hold->size - schedule->held_again);
    bool good = tli_cursor_close(&schedule->replay, &schedule->families, 1) &&
                tli_family_child_released(&schedule->families, hold->family);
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
    if (!end_hold(schedule))
        return false;
    if (schedule->replayed_index < schedule->replayed_count)
        return begin_hold(schedule);
    schedule->cursor = &schedule->stream;
    return true;
}

/* Takes one large hold, or a batch of small ones, from the front of a list. */
static bool replay_from(tli_schedule *schedule, uint32_t *list)
{
    tli_cursor *replay = &schedule->replay;
    size_t count = 0;
    size_t nodes = 0;
    bool is_large = tli_hold_at(schedule, *list)->is_large;
    for (size_t size = 0; *list && count < TLI_RELEASED_AT_ONCE && size < BATCH_SIZE;) {
        const tli_hold *hold = tli_hold_at(schedule, *list);
        if (count && (is_large || hold->is_large))
            break;
        const uint8_t *data = tli_store_block(&schedule->store, hold->position)->data;
        for (size_t at = 0; data && !is_large && at < TLI_MIN(hold->size, 256); at += 64)
            TLI_PREFETCH(data + hold->position % TLI_BLOCK_SIZE + at);
        TLI_PREFETCH(tli_family_at(&schedule->families, hold->family));
        schedule->replayed[count++] = *list;
        schedule->unswept -= hold->is_urgent ? 0 : hold->size;
        size += (size_t)hold->size;
        nodes += hold->count;
        *list = hold->next;
    }
    schedule->replayed_count = count;
    schedule->replayed_index = 0;
    replay->batch = &schedule->batch;
    if (is_large)
        return begin_hold(schedule);

    schedule->batch.bytes.count = 0;
    for (size_t i = 0; i < count; i++) {
        const tli_hold *hold = tli_hold_at(schedule, schedule->replayed[i]);
        if (!fetch(schedule, hold->position, (size_t)hold->size, 0))
            return false;
    }
    if (!decode(schedule, 0, nodes))
        return false;
    replay->head = replay->end = schedule->batch.heads.items;
    replay->looked_at = replay->look_again = replay->head;
    return begin_hold(schedule);
}

/* Moves on to the next block in which something has been released. */
static bool sweep_on(tli_schedule *schedule)
{
    tli_store *store = &schedule->store;
    uint64_t position = TLI_MAX(schedule->sweep_position, store->first_live << TLI_BLOCK_BITS);
    for (int i = 0; i < BLOCKS_PASSED_AT_ONCE; i++, position += TLI_BLOCK_SIZE) {
        schedule->sweep_position = position + TLI_BLOCK_SIZE;
        if (!schedule->unswept || !tli_store_covers(store, position)) {
            schedule->sweeping = false;
            break;
        }
        tli_block *block = tli_store_block(store, position);
        if (!block->released)
            continue;
        bool many = block->released_count >= WORTH_A_BLOCK;
        schedule->swept = block->released;
        block->released = block->released_count = 0;
        return !many || tli_store_expect_block(store, position);
    }
    return true;
}

bool tli_drain(tli_schedule *schedule)
{
    if (wake_some(schedule))
        return true;
    if (schedule->first_urgent)
        return replay_from(schedule, &schedule->first_urgent);
    if (schedule->swept)
        return replay_from(schedule, &schedule->swept);
    if (schedule->sweeping)
        return sweep_on(schedule);
    schedule->sweep_position = 0;
    schedule->draining = schedule->sweeping =
        schedule->unswept &&
        (schedule->stage != TLI_STREAMING || 2 * schedule->unswept >= schedule->stats.held);
    return true;
}
