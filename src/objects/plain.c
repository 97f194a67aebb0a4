/* The loader's hot loop. It takes the nodes that a table describes in full, whose parent and needs
 * are in order. Its twin is create.c, which takes any node, and gets the others untouched. */
#include "objects/move.h"

TLI_INLINE bool suits_parent(tli_plan *plan, const tli_class *above)
{
    if (TLI_LIKELY(plan->child_kind == above->child_kind))
        return true;
    const tli_part *part = tli_class_part(plan->of, above->child_kind);
    if (!part && above->child_kind)
        return false;
    plan->child_kind = above->child_kind;
    plan->child_shift = part ? part->shift : 0;
    return true;
}

TLI_INLINE bool find_needs(const tl_loader *loader, const tli_op *op, const uint64_t *cells,
                           tl_object *found)
{
    for (; op->move <= TLI_MOVE_NEED; op++, found++) {
        uint64_t id = cells[op->field];
        *found = 0;
        if (id && !tli_find_ready(loader, id, op->target, found))
            return false;
    }
    return true;
}

TLI_INLINE bool make_object(tl_loader *loader, const tli_plan *plan, const tli_batch *batch,
                            const tli_node_head *head, const uint64_t *cells,
                            const tl_object *found)
{
    const tli_class *of = plan->of;
    if (TLI_UNLIKELY(!tli_create(loader, of)))
        return false;
    char *base = tl_pointer(loader->object);
    if (TLI_UNLIKELY(!loader->object)) {
        if (!of->member_count && !of->id_size)
            return true;
        loader->loose_class = NULL;
        return tli_call_locate(&loader->call, of, 0) != NULL;
    }
    if (of->id_size)
        tli_store_bits(base + of->id_offset, 8, head->id);
    return tli_move_fields(loader, plan->ops, batch, cells, found, base);
}

/* False if it is not such a node. `found` is room for the targets of its needs. With `may_attach`,
 * it is attached too if its turn has come. */
TLI_INLINE bool load_plain_node(tl_loader *loader, const tli_batch *batch,
                                const tli_node_head *head, tli_plan *plan, tli_ancestor *parent,
                                tl_object *found, bool may_attach)
{
    tli_schedule *schedule = &loader->schedule;
    const uint64_t *cells = batch->cells.items + head->cells;
    const tli_class *above = NULL;
    tli_cell cell = {NULL, NULL};
    if (parent->kind) {
        if (TLI_UNLIKELY(parent->kind > TLI_MOST_CLASSES))
            return false;
        above = tli_registry_class(loader->call.registry, parent->kind);
        if (TLI_UNLIKELY(!suits_parent(plan, above)))
            return false;
    }
    if (TLI_UNLIKELY(!find_needs(loader, plan->ops, cells, found)) ||
        (head->id &&
         !(cell = tli_schedule_claim(schedule, head->id, schedule->cursor->number)).tag))
        return false;

    if (TLI_UNLIKELY(!make_object(loader, plan, batch, head, cells, found))) {
        tli_turn_back(loader, cell);
    } else if (!tli_schedule_made(schedule, parent, cell, plan->kind, loader->object, false)) {
        return true;
    } else if (may_attach && above && above->attach.of && !parent->family) {
        tli_attach_child(loader, above, parent, plan->of, loader->object + plan->child_shift,
                         head->slot);
        tli_end_attach(loader, parent + 1);
    } else {
        tli_hand_over(loader, parent, tli_schedule_place(schedule, parent), head->slot);
        if (may_attach && loader->due)
            tli_attach_due(loader);
    }
    return true;
}

void tli_load_nodes(tl_loader *loader, size_t most)
{
    const tli_cursor *cursor = loader->schedule.cursor;
    const tli_batch *batch = cursor->batch;
    const tl_error *error = loader->call.error;
    const bool doomed = loader->schedule.stage == TLI_DOOMED;
    const bool may_attach = most > 1;
    tl_object found[TLI_MOST_DIRECT_NEEDS] = {0};
    while (loader->plans.count < loader->reader->schema.layouts.count)
        if (!TLI_PUSH(loader->call.memory, &loader->plans, NULL))
            return;
    /* A node and its attach count as two. */
    for (most -= most / 2; most > 0; most--) {
        tli_ancestor *parent = loader->parent = tli_schedule_enter(&loader->schedule);
        if (TLI_UNLIKELY(!parent))
            return;
        const tli_node_head *head = cursor->head;
        tli_plan *plan = loader->plan = loader->plans.items[head->layout->number];
        loader->shown = false;
        if (TLI_UNLIKELY(doomed || !plan || !plan->is_plain || head->has_absent ||
                         !load_plain_node(loader, batch, head, plan, parent, found, may_attach))) {
            tli_load_node(loader);
            if (may_attach && loader->due)
                tli_attach_due(loader);
        }
        if (cursor->head == cursor->end || loader->run || tli_failed(error))
            return;
    }
}
