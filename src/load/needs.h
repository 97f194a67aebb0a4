/* What a node waits for. A need that is not met interrupts the call; the node's `left_out` and the
 * schedule's waits then say why. */
#ifndef TLI_NEEDS_H
#define TLI_NEEDS_H

#include "load/state.h"

/* Has `match` remember entity `id` as a `target`, if it is ready and is one. */
TLI_INLINE bool tli_find_ready(const tl_loader *loader, tli_match *match, uint64_t id,
                               uint32_t target)
{
    tli_cell cell = tli_ids_find(&loader->schedule.queue.ids, id);
    if (TLI_UNLIKELY(!cell.tag))
        return false;
    tl_object object = *cell.value;
    if (*cell.tag != tli_ready_tag(target)) {
        uint32_t actual = tli_cell_class(cell);
        if (tli_cell_state(cell) != TLI_READY || actual > TLI_MOST_CLASSES ||
            !tli_cast(loader->call.registry, actual, target, &object))
            return false;
        target = target ? target : actual;
    }
    match->id = id;
    match->object = object;
    match->class_number = target;
    return true;
}

/* Gives entity `id` as a `target`. A weak need that cannot be met gives false and no interruption.
 */
bool tli_require(tl_loader *loader, uint64_t id, uint32_t target, bool weak, tl_object *object);
/* Takes a closer look at the first of `count` references of the node. Returns how many of the
 * others that has dealt with. */
size_t tli_require_reference(tl_loader *loader, const tl_reference *reference, size_t count);

/* False if the node cannot be created now. */
TLI_INLINE bool tli_require_needs(tl_loader *loader, tli_plan *plan, const tli_batch *batch,
                                  const tli_node_head *head)
{
    bool looked_closer = false;
    for (size_t i = head->references; i < head[1].references; i++) {
        const tl_reference *reference = &batch->references.items[i];
        tli_match *match = &plan->matches[reference->field];
        if (reference->type >= match->least_need &&
            TLI_UNLIKELY(!tli_find_ready(loader, match, reference->id, match->target))) {
            i += tli_require_reference(loader, reference, head[1].references - i);
            looked_closer = true;
        }
    }
    return !looked_closer || tli_call_ok(&loader->call);
}

/* What is kept must not hide a circle, or it could never be saved again. So a node waits for its
 * needs before it is kept too, though it may go without them. */
bool tli_await_kept_needs(tl_loader *loader);
/* The node is dropped, or the load fails, with what has just been recorded in `fault`. */
bool tli_interrupt_with_fault(tl_loader *loader);
/* Likewise, but it is skipped and reported, whether the load is lenient or not. */
bool tli_drop_with_fault(tl_loader *loader);

#endif
