/* Finding the circle when holds are left and nothing more can come: every wait is listed, the list
 * is sorted, and a walk from the first comes round. Each call does a little. */
#include "pending/parts.h"

enum {
    AT_ONCE = 32
};

static tli_blocked *wait_at(const tli_schedule *schedule, uint32_t n)
{
    return TLI_POOL_AT(&schedule->circle.waits, tli_blocked, n);
}

static bool is_later(const void *a, const void *b)
{
    const tli_blocked *first = a;
    const tli_blocked *second = b;
    return first->number != second->number ? first->number > second->number
                                           : first->id > second->id;
}

static void list_one(tli_schedule *schedule)
{
    const tli_request *request = tli_queue_request(&schedule->queue, ++schedule->visited);
    tli_blocked *added =
        request->id ? tli_pool_push(schedule->memory, &schedule->circle.waits) : NULL;
    if (added)
        *added = (tli_blocked){tli_hold_at(schedule, request->waiter)->number, request->id,
                               request->waiter, 0};
}

/* The last of those that are left takes its place. */
static void sort_one(tli_schedule *schedule)
{
    tli_circle_search *search = &schedule->circle;
    uint32_t place = search->heap.count;
    tli_heap_pop(&search->waits, &search->heap, is_later);
    uint32_t family = tli_hold_at(schedule, wait_at(schedule, place)->hold)->family;
    tli_entry *entry = tli_family_at(&schedule->families, family)->awaits_children
                           ? tli_map_add(schedule->memory, &search->by_family, family, 1)
                           : NULL;
    if (entry)
        entry->value = place;
    search->at = place;
}

/* A wait of the hold that keeps wait `n` waiting. */
static uint32_t behind(const tli_schedule *schedule, uint32_t n)
{
    tli_cell cell = tli_ids_find(&schedule->queue.ids, wait_at(schedule, n)->id);
    if (tli_cell_state(cell) == TLI_MADE)
        return (uint32_t)tli_map_find(&schedule->circle.by_family, tli_cell_details(cell), 1)
            ->value;
    uint32_t low = 1;
    for (uint32_t high = schedule->circle.waits.last + 1; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(wait_at(schedule, middle)->number <= tli_cell_details(cell) ? &low : &high) = middle;
    }
    return low;
}

static void report(tli_schedule *schedule, uint32_t n, size_t length)
{
    tli_wait waits[TLI_CHAIN_SHOWN];
    for (size_t i = 0; i < TLI_MIN(length, TLI_CHAIN_SHOWN); i++, n = behind(schedule, n))
        if (!tli_describe_wait(schedule, tli_hold_at(schedule, wait_at(schedule, n)->hold),
                               wait_at(schedule, n)->id, &waits[i]))
            return;
    tli_fail_circle(schedule->memory->error, waits, length);
}

static void walk_one(tli_schedule *schedule)
{
    tli_circle_search *search = &schedule->circle;
    tli_blocked *at = wait_at(schedule, search->at);
    if (at->passed) {
        report(schedule, search->at, search->steps + 1 - at->passed);
    } else {
        at->passed = ++search->steps;
        search->at = behind(schedule, search->at);
    }
}

void tli_search_circle(tli_schedule *schedule)
{
    tli_circle_search *search = &schedule->circle;
    for (int i = 0; i < AT_ONCE && !tli_failed(schedule->memory->error); i++) {
        if (schedule->visited < schedule->queue.requests.last)
            list_one(schedule);
        else if (tli_heap_build_some(&search->waits, &search->heap, is_later))
            return;
        else if (search->heap.count)
            sort_one(schedule);
        else
            walk_one(schedule);
    }
}
