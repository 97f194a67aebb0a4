/* What is replayed when. */
#include "pending/parts.h"

enum {
    /* From this many released holds on, one read of their block beats a read for each. */
    WORTH_A_BLOCK = 8,
    WORTH_WAITING = 512 << 10
};

static bool is_sooner(const void *a, const void *b)
{
    const tli_listed_block *first = a;
    const tli_listed_block *second = b;
    return first->round != second->round ? first->round < second->round
                                         : first->block < second->block;
}

bool tli_hold_release(tli_schedule *schedule, uint32_t n)
{
    tli_released *released = &schedule->released;
    tli_hold *hold = tli_hold_at(schedule, n);
    if (hold->is_urgent && schedule->store.end - hold->position <= TLI_RECENT_SIZE) {
        hold->next = 0;
        *(released->first_urgent ? &tli_hold_at(schedule, released->last_urgent)->next
                                 : &released->first_urgent) = n;
        released->last_urgent = n;
        return true;
    }
    tli_block *block = tli_store_block(&schedule->store, hold->position);
    hold->next = block->released;
    block->released = n;
    released->size += hold->size;
    released->has_urgent |= hold->is_urgent;
    uint64_t number = hold->position >> TLI_BLOCK_BITS;
    tli_listed_block place = {released->round + (number < released->next_block), number};

    return block->released_count++ ||
           tli_heap_push(schedule->memory, &released->blocks, &released->heap, &place, is_sooner);
}

bool tli_wake_some(tli_schedule *schedule)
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
        if (!tli_hold_release(schedule, woken[i].waiter))
            break;
    }
    return count > 0;
}

/* Moves on to the next block in which something has been released, or ends the sweep. */
static bool take_block(tli_schedule *schedule)
{
    tli_released *released = &schedule->released;
    if (released->heap.count == 0) {
        released->sweeping = released->has_urgent = false;
        released->next_block = released->due = 0;
        return true;
    }
    tli_listed_block place = *TLI_POOL_AT(&released->blocks, tli_listed_block, 1);
    tli_heap_pop(&released->blocks, &released->heap, is_sooner);
    released->round = place.round;
    released->next_block = place.block + 1;
    uint64_t position = place.block << TLI_BLOCK_BITS;
    tli_block *block = tli_store_block(&schedule->store, position);
    bool many = block->released_count >= WORTH_A_BLOCK;
    released->list = block->released;
    block->released = block->released_count = 0;
    return !many || tli_store_expect_block(&schedule->store, position);
}

/* Whether to sweep `size` held bytes, of which `ready` may be. That is called for once those are
 * half. A large sweep then waits until as many bytes again have streamed: what is ready at its root
 * often lacks something further down, and holding a subtree twice costs more than holding it
 * longer. */
static bool is_time(const tli_schedule *schedule, uint64_t *due, uint64_t size, uint64_t ready,
                    bool is_urgent)
{
    if (schedule->stage != TLI_STREAMING || ready >= size)
        return true;
    if (!*due && (is_urgent || 2 * ready >= size))
        *due = schedule->streamed + (size > WORTH_WAITING ? size : 0);
    return *due && schedule->streamed >= *due;
}

bool tli_drain(tli_schedule *schedule)
{
    tli_released *released = &schedule->released;
    tli_backlog *backlog = &schedule->backlog;
    uint64_t size = 0;
    if (tli_wake_some(schedule))
        return true;
    if (released->first_urgent)
        return tli_replay_from(schedule, &released->first_urgent, &size);
    if (backlog->sweeping)
        return tli_sweep_resume(schedule);
    if (released->list) {
        bool good = tli_replay_from(schedule, &released->list, &size);
        released->size -= size;
        return good;
    }
    if (released->sweeping)
        return take_block(schedule);
    released->sweeping =
        released->size && is_time(schedule, &released->due, schedule->stats.held - backlog->stored,
                                  released->size, released->has_urgent);
    backlog->sweeping = !released->sweeping && backlog->size &&
                        is_time(schedule, &backlog->due, backlog->size, backlog->credit, false);
    schedule->draining = released->sweeping || backlog->sweeping;
    return !backlog->sweeping || tli_backlog_store_page(schedule);
}
