#include "load/finish.h"

typedef struct finish {
    tl_object object;
    uint64_t id;
    uint64_t number;
    int32_t phase;
    uint32_t class_number;
} finish;

static finish *finish_at(const tli_finishes *finishes, uint32_t n)
{
    return TLI_POOL_AT(&finishes->pool, finish, n);
}

static bool comes_first(const void *a, const void *b)
{
    const finish *first = a;
    const finish *second = b;
    return first->phase != second->phase ? first->phase < second->phase
                                         : first->number < second->number;
}

void tli_finishes_init(tli_finishes *finishes)
{
    finishes->pool = TLI_POOL(finish);
}

bool tli_defer_finish(tli_finishes *finishes, tli_memory *memory, const tli_ancestor *node,
                      int32_t phase)
{
    uint32_t n = tli_pool_take(memory, &finishes->pool);
    if (!n)
        return false;
    *finish_at(finishes, n) =
        (finish){node->object, node->id, node->number, phase, node->class_number};
    finishes->shuffled |= n > 1 && comes_first(finish_at(finishes, n), finish_at(finishes, n - 1));
    return true;
}

bool tli_finish_some(tli_finishes *finishes, tl_call *call)
{
    bool shuffled = finishes->shuffled;
    if (finishes->done == finishes->pool.last)
        return false;
    if (shuffled && tli_heap_build_some(&finishes->pool, &finishes->heap, comes_first))
        return true;
    finishes->done++;
    finish next = *finish_at(finishes, shuffled ? 1 : finishes->done);
    if (shuffled)
        tli_heap_pop(&finishes->pool, &finishes->heap, comes_first);
    const tli_class *of = tli_registry_class(call->registry, next.class_number);
    tli_call_begin(call, TLI_IN_OTHER, of, of->finish.of);
    of->finish.of->description.finish(call, call->user, next.object + of->finish.shift);
    if (tli_failed(call->error) && call->error->status != TL_ERR_CANCELLED)
        tli_error_place(call->error, next.number, next.id, of->description.name, tli_blamed(call));
    return true;
}
