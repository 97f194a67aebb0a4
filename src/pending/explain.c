/* Adding to the error of a missing need the chain of holds that wait behind it. Each link of the
 * chain takes one pass over the requests, a few at a time. */
#include "pending/parts.h"

enum {
    REQUESTS_AT_ONCE = 128
};

void tli_schedule_explain(tli_schedule *schedule)
{
    const tli_cursor *cursor = schedule->cursor;
    schedule->visited = 0;
    if (cursor == &schedule->replay)
        schedule->explanation = (tli_explanation){.is_wanted = true,
                                                  .first = cursor->number,
                                                  .end = tli_replayed_subtree_end(schedule),
                                                  .family = tli_cursor_parent(cursor)->family};
}

static bool is_delayed(const tli_schedule *schedule, uint32_t n)
{
    const tli_explanation *chain = &schedule->explanation;
    uint64_t id = tli_queue_request(&schedule->queue, n)->id;
    tli_cell cell = id ? tli_ids_find(&schedule->queue.ids, id) : (tli_cell){NULL, NULL};
    tli_state state = tli_cell_state(cell);
    if (state != TLI_SEEN && state != TLI_MADE)
        return false;
    for (size_t i = 0; i < chain->shown_count; i++)
        if (chain->shown[i] == n)
            return false;
    uint64_t details = tli_cell_details(cell);
    return state == TLI_MADE ? details == chain->family
                             : chain->first <= details && details < chain->end;
}

static bool comes_before(const tli_schedule *schedule, uint32_t a, uint32_t b)
{
    const tli_request *first = tli_queue_request(&schedule->queue, a);
    const tli_request *second = tli_queue_request(&schedule->queue, b);
    if (first->waiter == second->waiter)
        return first->id < second->id;
    return tli_hold_at(schedule, first->waiter)->number <
           tli_hold_at(schedule, second->waiter)->number;
}

/* The chain is an extra: if it cannot be had, the error stands without it. */
static bool show_best(tli_schedule *schedule)
{
    tli_explanation *chain = &schedule->explanation;
    tl_error *error = schedule->memory->error;
    if (chain->shown_count == TLI_CHAIN_SHOWN) {
        tli_error_append(error, "; and more");
        return false;
    }
    const tli_request *request = tli_queue_request(&schedule->queue, chain->best);
    const tli_hold *hold = tli_hold_at(schedule, request->waiter);
    tl_error cause = *error;
    tli_wait wait;
    error->status = TL_OK;
    bool good = tli_describe_wait(schedule, hold, request->id, &wait);
    *error = cause;
    if (!good)
        return false;
    tli_error_append(error, chain->shown_count ? "; " : "; waiting behind it: ");
    tli_error_append_wait(error, &wait);
    chain->shown[chain->shown_count++] = chain->best;
    chain->first = hold->number;
    chain->end = hold->number + hold->count;
    chain->family = hold->family;
    chain->best = schedule->visited = 0;
    return true;
}

bool tli_schedule_explain_some(tli_schedule *schedule)
{
    tli_explanation *chain = &schedule->explanation;
    uint32_t last = schedule->queue.requests.last;
    if (!chain->is_wanted)
        return false;
    for (int i = 0; i < REQUESTS_AT_ONCE && schedule->visited < last; i++) {
        uint32_t n = ++schedule->visited;
        if (is_delayed(schedule, n) && (!chain->best || comes_before(schedule, n, chain->best)))
            chain->best = n;
    }
    if (schedule->visited == last)
        chain->is_wanted = chain->best && show_best(schedule);
    return true;
}
