#include "load/finish.h"

typedef struct finish {
    tl_object object;
    uint64_t id;
    uint64_t number;
    uint32_t class_number;
    uint32_t next; /* In its run. */
} finish;

typedef struct run {
    uint64_t number; /* Of its first. */
    int32_t phase;
    uint32_t first;
} run;

static finish *finish_at(const tli_finishes *finishes, uint32_t n)
{
    return TLI_POOL_AT(&finishes->pool, finish, n);
}

static bool comes_first(const void *a, const void *b)
{
    const run *first = a;
    const run *second = b;
    return first->phase != second->phase ? first->phase < second->phase
                                         : first->number < second->number;
}

void tli_finishes_init(tli_finishes *finishes)
{
    finishes->pool = TLI_POOL(finish);
    finishes->runs = TLI_POOL(run);
}

bool tli_defer_finish(tli_finishes *finishes, tli_memory *memory, const tli_ancestor *node,
                      int32_t phase)
{
    uint32_t n = tli_pool_take(memory, &finishes->pool);
    if (!n)
        return false;
    *finish_at(finishes, n) = (finish){node->object, node->id, node->number, node->class_number, 0};
    size_t i = 0;
    while (i + 1 < TLI_OPEN_RUNS && finishes->open[i].last && finishes->open[i].phase != phase)
        i++;
    uint32_t last = finishes->open[i].phase == phase ? finishes->open[i].last : 0;
    finishes->open[i].phase = phase;
    finishes->open[i].last = n;
    if (!last || finish_at(finishes, last)->number > node->number)
        return tli_heap_push(memory, &finishes->runs, &finishes->heap,
                             &(run){node->number, phase, n}, comes_first);
    finish_at(finishes, last)->next = n;
    return true;
}

bool tli_finish_next(tli_finishes *finishes, tl_call *call)
{
    if (finishes->heap.count == 0)
        return false;
    finishes->done++;
    run *soonest = TLI_POOL_AT(&finishes->runs, run, 1);
    const finish *next = finish_at(finishes, soonest->first);
    if (next->next) {
        *soonest = (run){finish_at(finishes, next->next)->number, soonest->phase, next->next};
        tli_heap_sink_first(&finishes->runs, &finishes->heap, comes_first);
    } else {
        tli_heap_pop(&finishes->runs, &finishes->heap, comes_first);
    }
    const tli_class *of = tli_registry_class(call->registry, next->class_number);
    tli_call_begin(call, TLI_IN_OTHER, of, of->finish.of);
    of->finish.of->description.finish(call, call->user, next->object + of->finish.shift);
    if (tli_failed(call->error) && call->error->status != TL_ERR_CANCELLED)
        tli_error_place(call->error, next->number, next->id, of->description.name,
                        tli_blamed(call));
    return true;
}
