/* What a node waits for. A need that is not met interrupts the call; the node's `left_out` and the
 * schedule's waits then say why. */
#ifndef TLI_NEEDS_H
#define TLI_NEEDS_H

#include "load/state.h"

/* Gives entity `id` as a `target`, if it is ready and is one. `match` remembers it. */
TLI_INLINE bool tli_find_ready(const tl_loader *loader, tli_match *match, uint64_t id,
                               uint32_t target, tl_object *object)
{
    if (match->id != id) {
        tli_cell cell = tli_ids_find(&loader->schedule.queue.ids, id);
        if (TLI_UNLIKELY(tli_cell_state(cell) != TLI_READY))
            return false;
        match->id = id;
        match->object = *cell.value;
        match->class_number = tli_cell_class(cell);
    }
    *object = match->object;
    return TLI_LIKELY(match->class_number == target) ||
           (match->class_number <= TLI_MOST_CLASSES && target <= TLI_MOST_CLASSES &&
            tli_cast(loader->call.registry, match->class_number, target, object));
}

/* Gives entity `id` as a `target`. A weak need that cannot be met gives false and no interruption.
 */
bool tli_require(tl_loader *loader, uint64_t id, uint32_t target, bool weak, tl_object *object);
/* Takes a closer look at a reference of the node. Returns the last that this has dealt with. */
const tl_reference *tli_require_reference(tl_loader *loader, const tl_reference *reference,
                                          const tl_reference *end);

TLI_INLINE void tli_require_needs(tl_loader *loader, tli_plan *plan, const tli_batch *batch,
                                  const tli_node_head *head)
{
    if (head->references == head[1].references)
        return;
    const tl_reference *end = batch->references.items + head[1].references;
    for (const tl_reference *reference = batch->references.items + head->references;
         reference < end; reference++) {
        tli_match *match = &plan->matches[reference->field];
        tl_object object;
        if (reference->type >= match->least_need &&
            TLI_UNLIKELY(!tli_find_ready(loader, match, reference->id, match->target, &object)))
            reference = tli_require_reference(loader, reference, end);
    }
}

/* What is kept must not hide a circle, or it could never be saved again. So a node waits for its
 * needs before it is kept too, though it may go without them. */
bool tli_await_kept_needs(tl_loader *loader);
/* The node is dropped, or the load fails, with what has just been recorded in `fault`. */
bool tli_interrupt_with_fault(tl_loader *loader);

#endif
