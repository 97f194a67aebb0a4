#include "load/keeping.h"

/* Whether a reference leads to a kept entity, or to one that has not come yet. */
static bool may_be_kept(const tl_loader *loader, uint64_t id)
{
    tli_cell cell = tli_ids_find(&loader->schedule.queue.ids, id);
    return (loader->options.unknown_classes == TL_UNKNOWN_KEEP ||
            loader->node.plan->of->has_slot.of) &&
           (tli_cell_state(cell) != TLI_READY || tli_cell_class(cell) == TLI_KEPT);
}

static bool may_lead_to_kept(const tl_loader *loader, tl_value value)
{
    if (tli_is_reference(value.type))
        return value.private_bits && may_be_kept(loader, value.private_bits);
    const uint8_t *at = value.private_data;
    const uint8_t *end = at + value.private_size;
    for (tl_reference reference; tli_next_reference(&at, end, &reference);)
        if (may_be_kept(loader, reference.id))
            return true;
    return false;
}

static void keep_value(tl_loader *loader, const char *name, tl_value value, bool is_unknown)
{
    tli_keeper *keeper = &loader->keeper;
    bool may_lead = !is_unknown && may_lead_to_kept(loader, value);
    tli_holder owner = {loader->node.plan->class_number, loader->attacher.unattached};
    if (value.type == TL_TYPE_ABSENT || tli_failed(loader->call.error) ||
        !(is_unknown || may_lead || keeper->marks.count))
        return;
    if (tli_draft_field(keeper, owner, tli_loader_node(loader), name, value, is_unknown))
        tli_keep_draft(keeper);
    else if (may_lead && keeper->draft.count)
        tli_defer_draft(loader);
    keeper->draft.count = 0;
}

/* Gives each saved field the name that the class will save it under, if it does. */
static void name_fields(tl_loader *loader, tli_plan *plan, const tl_layout *layout)
{
    for (size_t i = 0; i < layout->field_count; i++) {
        tli_match *match = &plan->matches[i];
        match->read_as = match->op ? match->op->field->name : NULL;
    }
    for (int pass = 0; pass < 2; pass++) {
        for (const tli_question *asked = plan->questions.list.items; asked < loader->asker.next;
             asked++)
            if (asked->field < layout->field_count && !plan->matches[asked->field].read_as &&
                asked->taking == (pass ? TLI_READ : TLI_TAKE) &&
                (!pass || plan->matches[asked->field].is_unknown))
                plan->matches[asked->field].read_as = asked->name;
        /* What `migrate` has moved is saved under its new name alone. */
        for (size_t i = 0; !pass && i < loader->keeper.moved.count; i++) {
            tli_match *match = &plan->matches[loader->keeper.moved.items[i].value.private_field];
            match->read_as = match->read_as ? match->read_as : "";
        }
    }
}

bool tli_keep_fields(tl_loader *loader)
{
    tli_plan *plan = loader->node.plan;
    tli_keeper *keeper = &loader->keeper;
    const tli_node_head *head = tli_loader_head(loader);
    const tl_layout *layout = &head->layout->shape;
    if (!plan->browses && !keeper->marks.count && head->references == head[1].references)
        return true;
    name_fields(loader, plan, layout);
    for (uint32_t i = 0; i < layout->field_count; i++) {
        const tli_match *match = &plan->matches[i];
        bool is_unknown = !match->read_as && match->is_unknown &&
                          loader->options.unknown_fields == TL_UNKNOWN_KEEP;
        if (is_unknown || (match->read_as && *match->read_as))
            keep_value(loader, is_unknown ? layout->fields[i].name : match->read_as,
                       tl_node_field(tli_loader_node(loader), i), is_unknown);
    }
    for (size_t i = 0; i < keeper->moved.count; i++)
        keep_value(loader, tli_kept_word(keeper->kept, keeper->moved.items[i].name),
                   keeper->moved.items[i].value, false);
    tli_keeper_end_node(keeper);
    return !tli_failed(loader->call.error);
}
