/* What a node waits for, in every case but the common one. */
#include "objects/loader.h"
#include "references/faults.h"

bool tli_interrupt_with_fault(tl_loader *loader)
{
    loader->aside = TLI_DROPPED;
    loader->call.interrupted = true;
    return false;
}

static bool wait_for(tl_loader *loader, uint64_t id)
{
    tl_call *call = &loader->call;
    if (loader->loose_class)
        return tli_fail(call->error, TL_ERR_USAGE,
                        "entity %" PRIu64 " is needed but not ready, and the object exists "
                        "already; await it in `create`",
                        id);
    call->interrupted = true;
    tli_schedule_wait(&loader->schedule, id);
    return false;
}

bool tli_require(tl_loader *loader, uint64_t id, uint32_t target, bool weak, tl_object *object)
{
    const tl_registry *registry = loader->call.registry;
    uint32_t kind = 0;
    if (loader->aside)
        return false;
    tli_answer answer = tli_schedule_find(&loader->schedule, id, &kind, object);
    if (answer == TLI_NOT_YET)
        return wait_for(loader, id);
    bool exists = answer == TLI_FOUND && kind <= TLI_MOST_CLASSES;
    if (exists && tli_cast(registry, kind, target, object))
        return true;
    if (weak && !exists)
        return false;
    if (answer == TLI_FOUND && !exists) {
        loader->aside = kind;
        loader->call.interrupted = true;
        return false;
    }
    loader->fault.status = TL_OK;
    if (exists)
        tli_fail_wrong_class(&loader->fault, id, tli_kind_name(registry, kind),
                             tli_kind_name(registry, target));
    else
        tli_fail_missing(&loader->fault, id);
    return tli_interrupt_with_fault(loader);
}

/* Values of the wrong shape are passed over here, and refused when they are read. */
static void require_as_tabled(tl_loader *loader, tl_value value, const tl_field *field,
                              bool is_item)
{
    uint32_t target;
    tl_object object;
    if (field->count && !is_item) {
        tl_items items = value.type == TL_TYPE_LIST ? tl_value_items(value) : (tl_items){0};
        for (tl_value item; tl_items_next(&items, &item);)
            require_as_tabled(loader, item, field, true);
    } else if (field->kind == TL_KIND_STRUCT &&
               (value.type == TL_TYPE_STRUCT || value.type == TL_TYPE_MAP) &&
               tli_browse_into(loader, value, TL_TYPE_STRUCT)) {
        /* Every member is taken, as it will be when they are read, so the same ones are found. */
        for (size_t i = 0; i < field->field_count; i++) {
            const tl_field *member = &field->fields[i];
            tl_value found = tli_browse(loader, member->name, member->was, TLI_TAKE);
            if (tli_field_has_needs(member))
                require_as_tabled(loader, found, member, false);
        }
        tli_browse_back(loader);
    } else if (field->kind == TL_KIND_NEED && tli_is_reference(value.type) && tl_value_id(value) &&
               tli_call_kind(&loader->call, field->target, &target)) {
        tli_require(loader, tl_value_id(value), target, field->weak, &object);
    }
}

/* A need on something skipped or kept may be in a field that the class will not read, so it counts
 * only if it is read. */
static void require_as_saved(tl_loader *loader, const tl_reference *need)
{
    uint32_t kind;
    tl_object object;
    if (tli_cell_state(tli_ids_find(&loader->schedule.queue.ids, need->id)) != TLI_READY &&
        tli_schedule_find(&loader->schedule, need->id, &kind, &object) != TLI_FOUND)
        tli_require(loader, need->id, 0, need->type == TL_TYPE_WEAK_NEED, &object);
}

bool tli_await_kept_needs(tl_loader *loader, bool whole_node)
{
    const tl_reference *need;
    for (uint32_t i = 0; (need = tli_cursor_next_need(loader->schedule.cursor, &i));) {
        const tli_match *match = whole_node ? NULL : &loader->plan->matches[need->field];
        uint32_t kind;
        tl_object object;
        if ((!match || (!match->member && !match->retired)) &&
            tli_schedule_find(&loader->schedule, need->id, &kind, &object) == TLI_NOT_YET)
            wait_for(loader, need->id);
    }
    return !tli_failed(loader->call.error);
}

void tli_require_the_rest(tl_loader *loader, bool all)
{
    const tli_plan *plan = loader->plan;
    for (uint32_t i = 0; (all || plan->waits_as_tabled) && i < plan->op_count && !loader->aside;
         i++) {
        const tli_op *op = &plan->ops[i];
        tli_waiting waiting = plan->matches[op->field].waiting;
        if (waiting == TLI_WAIT_AS_TABLED || (all && waiting == TLI_WAIT_DIRECTLY))
            require_as_tabled(loader, tl_node_field(tli_loader_node(loader), op->field),
                              &op->member->field, false);
        if (loader->aside)
            tli_blame(&loader->call, op->member->field.name);
    }
    /* A field that may be kept does not doom its node; see tli_await_kept_needs. */
    if (plan->of && plan->has_strangers && !plan->migrates &&
        loader->options.unknown_fields == TL_UNKNOWN_KEEP)
        return;
    const tl_reference *need;
    for (uint32_t i = 0;
         !loader->aside && (need = tli_cursor_next_need(loader->schedule.cursor, &i));) {
        if (plan->matches[need->field].waiting == TLI_WAIT_AS_SAVED)
            require_as_saved(loader, need);
        if (loader->aside)
            tli_blame(&loader->call, tli_loader_field_name(loader, need->field));
    }
}
