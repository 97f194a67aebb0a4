/* The loader's hot loop. It takes the nodes that a table describes in full, whose parent and needs
 * are in order. Its twin is create.c, which takes any node, and gets the others untouched. */
#include "objects/move.h"

TLI_INLINE bool suits_parent(const tl_loader *loader, const tli_frame *parent, const tli_class *of)
{
    if (parent->kind - 1 >= TLI_MOST_CLASSES)
        return parent->kind == 0;
    uint32_t wanted = tli_registry_class(loader->call.registry, parent->kind)->child_kind;
    return !wanted || tli_class_part(of, wanted);
}

TLI_INLINE bool find_needs(const tl_loader *loader, const tli_plan *plan, const uint64_t *cells,
                           tl_object *found)
{
    const tli_op *end = plan->ops + plan->need_count;
    for (const tli_op *op = plan->ops; op < end; op++, found++) {
        uint64_t id = cells[op->field];
        *found = 0;
        if (id && !tli_find_ready(loader, id, op->target, found))
            return false;
    }
    return true;
}

/* False if it is not such a node. `found` is room for the targets of its needs. */
TLI_INLINE bool load_plain_node(tl_loader *loader, const tli_cursor *cursor, tli_frame *parent,
                                tl_object *found)
{
    tl_call *call = &loader->call;
    tli_schedule *schedule = &loader->schedule;
    const tli_head *head = cursor->head;
    const tli_plan *plan = loader->plan;
    const uint64_t *cells = cursor->batch->cells.items + head->cells;
    tli_cell cell = {NULL, NULL};
    if (!plan || !plan->is_plain || head->has_absent || !suits_parent(loader, parent, plan->of) ||
        !find_needs(loader, plan, cells, found) ||
        (head->id && !(cell = tli_schedule_claim(schedule, head->id, cursor->number)).tag))
        return false;

    const tli_class *of = plan->of;
    bool made = tli_create(loader, of);
    tl_object object = loader->object;
    if (TLI_LIKELY(made && object)) {
        char *base = tl_pointer(object);
        if (of->id_size)
            tli_store_bits(base + of->id_offset, 8, head->id);
        made = tli_move_fields(loader, plan->ops, cursor->batch, cells, found, base);
    } else if (made && (of->member_count || of->id_size)) {
        loader->loose_class = NULL;
        made = tli_call_locate(call, of, object) != NULL;
    }
    if (TLI_UNLIKELY(!made))
        tli_turn_back(loader, cell);
    else if (tli_schedule_made(schedule, parent, cell, plan->kind, object, false))
        tli_hand_over(loader, parent, tli_schedule_place(schedule, parent), head->slot);
    return true;
}

void tli_load_nodes(tl_loader *loader, size_t most)
{
    const tli_cursor *cursor = loader->schedule.cursor;
    const tl_error *error = loader->call.error;
    const bool doomed = loader->schedule.stage == TLI_DOOMED;
    tl_object found[TLI_MOST_DIRECT_NEEDS] = {0};
    while (loader->plans.count < loader->reader->schema.layouts.count)
        if (!TLI_PUSH(loader->call.memory, &loader->plans, NULL))
            return;
    do {
        tli_frame *parent = loader->parent = tli_schedule_enter(&loader->schedule);
        if (!parent)
            return;
        loader->shown = false;
        loader->plan = loader->plans.items[cursor->head->layout->number];
        if (doomed || !load_plain_node(loader, cursor, parent, found))
            tli_load_node(loader);
        if (loader->due && most > 1) {
            tli_attach_due(loader);
            most--;
        }
    } while (--most > 0 && cursor->head != cursor->end && !loader->run && !tli_failed(error));
}
