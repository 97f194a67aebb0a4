/* Finish callbacks, by phase and then in saved order. */
#include "objects/loader.h"

typedef struct finish {
    tl_object object;
    uint64_t id;
    uint64_t number;
    int32_t phase;
    uint32_t kind;
} finish;

static finish *finish_at(const tl_loader *loader, uint32_t n)
{
    return TLI_POOL_AT(&loader->finishes, finish, n);
}

static bool comes_first(const void *a, const void *b)
{
    const finish *first = a;
    const finish *second = b;
    return first->phase != second->phase ? first->phase < second->phase
                                         : first->number < second->number;
}

void tli_finishes_init(tl_loader *loader)
{
    loader->finishes = TLI_POOL(finish);
}

bool tli_defer_finish(tl_loader *loader, const tli_ancestor *frame)
{
    uint32_t n = tli_pool_take(loader->call.memory, &loader->finishes);
    if (!n)
        return false;
    *finish_at(loader, n) =
        (finish){frame->object, frame->id, frame->number, loader->finish_phase, frame->kind};
    loader->finishes_shuffled |=
        n > 1 && comes_first(finish_at(loader, n), finish_at(loader, n - 1));
    return true;
}

bool tli_finish_some(tl_loader *loader)
{
    tl_call *call = &loader->call;
    bool shuffled = loader->finishes_shuffled;
    if (loader->finished == loader->finishes.last)
        return false;
    if (shuffled && tli_heap_build_some(&loader->finishes, &loader->heap, comes_first))
        return true;
    loader->finished++;
    finish next = *finish_at(loader, shuffled ? 1 : loader->finished);
    if (shuffled)
        tli_heap_pop(&loader->finishes, &loader->heap, comes_first);
    const tli_class *of = tli_registry_class(call->registry, next.kind);
    tli_call_begin(call, TLI_IN_OTHER, of, of->finish.of);
    of->finish.of->description.finish(call, call->user, next.object + of->finish.shift);
    if (tli_failed(call->error) && call->error->status != TL_ERR_CANCELLED)
        tli_error_place(call->error, next.number, next.id, of->description.name, tli_blamed(call));
    return true;
}
