/* Chains of waits, for errors. The load has failed, so the schedule's batch is free to use. */
#include "base/map.h"
#include "pending/parts.h"
#include "references/faults.h"

#include <stdlib.h>

typedef struct blocked {
    const tli_hold *hold;
    uint64_t id;   /* One that it waits for. */
    size_t passed; /* When a walk came by, from 1. */
} blocked;

typedef TLI_ARRAY(blocked) blocked_list;

static int by_number(const void *a, const void *b)
{
    const blocked *first = a;
    const blocked *second = b;
    if (first->hold->number != second->hold->number)
        return first->hold->number < second->hold->number ? -1 : 1;
    return (first->id > second->id) - (first->id < second->id);
}

/* Every wait for an entity of the file, in the order of the waiting nodes. */
static bool list_waits(tli_schedule *schedule, blocked_list *list)
{
    const tli_queue *queue = &schedule->queue;
    for (uint32_t n = 1; n <= queue->requests.last; n++) {
        const tli_request *request = tli_queue_request(queue, n);
        tli_state state =
            request->id ? tli_cell_state(tli_ids_find(&queue->ids, request->id)) : TLI_GONE;
        if ((state == TLI_SEEN || state == TLI_MADE) &&
            !TLI_PUSH(schedule->memory, list,
                      (blocked){tli_hold_at(schedule, request->waiter), request->id, 0}))
            return false;
    }
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, by_number);
    return true;
}

static bool describe(tli_schedule *schedule, const blocked *at, tli_wait *wait)
{
    const tli_batch *batch = &schedule->batch;
    if (!tli_hold_peek(schedule, at->hold))
        return false;
    const tl_layout *shape = &batch->heads.items->layout->shape;
    *wait = (tli_wait){shape->class_name, NULL, batch->heads.items->id, at->hold->number, at->id};
    for (size_t i = batch->references.count; i-- > 0;)
        if (batch->references.items[i].id == at->id &&
            (!wait->field || batch->references.items[i].type >= TL_TYPE_NEED))
            wait->field = shape->fields[batch->references.items[i].field].name;
    return true;
}

/* The wait of the hold that keeps `at` waiting. `by_family` finds a held child. */
static blocked *behind(const tli_schedule *schedule, const blocked_list *list,
                       const tli_map *by_family, const blocked *at)
{
    tli_cell cell = tli_ids_find(&schedule->queue.ids, at->id);
    if (tli_cell_state(cell) == TLI_MADE)
        return &list->items[tli_map_find(by_family, tli_cell_details(cell), 1)->value];
    size_t low = 0;
    for (size_t high = list->count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(list->items[middle].hold->number <= tli_cell_details(cell) ? &low : &high) = middle;
    }
    return &list->items[low];
}

static void report_circle(tli_schedule *schedule, const blocked_list *list,
                          const tli_map *by_family)
{
    size_t steps = 0;
    blocked *at = list->items;
    for (; !at->passed; at = behind(schedule, list, by_family, at))
        at->passed = ++steps;
    size_t length = steps + 1 - at->passed;
    tli_wait waits[TLI_CHAIN_SHOWN];
    for (size_t i = 0; i < TLI_MIN(length, TLI_CHAIN_SHOWN); i++) {
        if (!describe(schedule, at, &waits[i]))
            return;
        at = behind(schedule, list, by_family, at);
    }
    tli_fail_circle(schedule->memory->error, waits, length);
}

bool tli_fail_with_circle(tli_schedule *schedule)
{
    blocked_list list = {0};
    tli_map by_family = {0};
    bool good = list_waits(schedule, &list);
    for (size_t i = list.count; good && i-- > 0;) {
        tli_entry *entry = tli_map_add(schedule->memory, &by_family, list.items[i].hold->family, 1);
        good = entry != NULL;
        if (entry)
            entry->value = i;
    }
    if (good && list.count)
        report_circle(schedule, &list, &by_family);
    tli_map_release(schedule->memory, &by_family);
    TLI_ARRAY_RELEASE(schedule->memory, &list);
    return tli_fail(schedule->memory->error, TL_ERR_CIRCLE, "circle of needs");
}

/* The first wait for something that the subtree from `first` to `end`, a child of `family`, delays.
 */
static blocked *first_waiting_for(const tli_schedule *schedule, const blocked_list *list,
                                  uint64_t first, uint64_t end, uint32_t family)
{
    for (size_t i = 0; i < list->count; i++) {
        tli_cell cell = tli_ids_find(&schedule->queue.ids, list->items[i].id);
        uint64_t details = tli_cell_details(cell);
        if (!list->items[i].passed &&
            (tli_cell_state(cell) == TLI_MADE ? details == family
                                              : first <= details && details < end))
            return &list->items[i];
    }
    return NULL;
}

void tli_schedule_explain(tli_schedule *schedule)
{
    const tli_cursor *cursor = schedule->cursor;
    if (cursor != &schedule->replay)
        return;
    uint64_t first = cursor->number;
    uint64_t end = tli_replayed_subtree_end(schedule);
    uint32_t family = cursor->ancestors.items[cursor->head->depth - cursor->base_depth].family;

    /* The chain is an extra: if it cannot be had, the error stands without it. */
    tl_error *error = schedule->memory->error;
    tl_error explained = *error;
    error->status = TL_OK;
    blocked_list list = {0};
    bool good = list_waits(schedule, &list);
    for (int shown = 0; good; shown++) {
        blocked *next = first_waiting_for(schedule, &list, first, end, family);
        tli_wait wait;
        if (next && shown == TLI_CHAIN_SHOWN)
            tli_error_append(&explained, "; and more");
        if (!next || shown == TLI_CHAIN_SHOWN || !describe(schedule, next, &wait))
            break;
        tli_error_append(&explained, shown ? "; " : "; waiting behind it: ");
        tli_error_append_wait(&explained, &wait);
        next->passed = 1;
        first = next->hold->number;
        end = first + next->hold->count;
        family = next->hold->family;
    }
    TLI_ARRAY_RELEASE(schedule->memory, &list);
    *error = explained;
}
