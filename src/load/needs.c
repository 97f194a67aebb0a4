#include "load/needs.h"

#include "references/faults.h"

bool tli_interrupt_with_fault(tl_loader *loader)
{
    loader->node.left_out = TLI_DROPPED;
    loader->call.interrupted = true;
    return false;
}

bool tli_drop_with_fault(tl_loader *loader)
{
    loader->node.left_out = TLI_SKIPPED;
    loader->call.interrupted = loader->node.is_loss = loader->has_dropped = true;
    return false;
}

static bool wait_for(tl_loader *loader, uint64_t id)
{
    tl_call *call = &loader->call;
    if (loader->attacher.unattached_class)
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
    uint32_t class_number = 0;
    if (loader->node.left_out)
        return false;
    tli_answer answer = tli_schedule_find(&loader->schedule, id, &class_number, object);
    if (answer == TLI_NOT_YET)
        return wait_for(loader, id);
    bool exists = answer == TLI_FOUND && class_number <= TLI_MOST_CLASSES;
    if (exists && tli_cast(registry, class_number, target, object))
        return true;
    if (weak && !exists)
        return false;
    if (answer == TLI_FOUND && !exists) {
        loader->fault.status = TL_OK;
        tli_fail(&loader->fault, TL_ERR_MISSING, "it needs entity %" PRIu64 ", which is left out",
                 id);
        loader->fault.target = id;
        /* The engine's own object would be saved beside a kept one. */
        if (loader->built.found || (loader->has_dropped && class_number == TLI_SKIPPED))
            return tli_drop_with_fault(loader);
        loader->node.left_out = class_number;
        loader->call.interrupted = true;
        return false;
    }
    loader->fault.status = TL_OK;
    if (exists)
        tli_fail_wrong_class(&loader->fault, id, tli_class_name(registry, class_number),
                             tli_class_name(registry, target));
    else
        tli_fail_missing(&loader->fault, id);
    return tli_interrupt_with_fault(loader);
}

static void await_kept_need(tl_loader *loader, uint64_t id)
{
    if (tli_schedule_find(&loader->schedule, id, &(uint32_t){0}, &(tl_object){0}) == TLI_NOT_YET)
        wait_for(loader, id);
}

bool tli_await_kept_needs(tl_loader *loader)
{
    const tl_reference *need;
    for (uint32_t i = 0; (need = tli_cursor_next_need(loader->schedule.cursor, &i));)
        await_kept_need(loader, need->id);
    return !tli_failed(loader->call.error);
}

/* Values of the wrong shape are passed over here, and refused when they are read. */
static void require_as_tabled(tl_loader *loader, tli_item item, const tli_op *op, unsigned code)
{
    tli_browser *browser = &loader->browser;
    const tl_field *field = op->field;
    if (code == TLI_CODE_NEED) {
        tl_value value = tli_loader_value(loader, item);
        if (tli_is_reference(value.type) && tl_value_id(value))
            tli_require(loader, tl_value_id(value), op->target, field->weak, &(tl_object){0});
    } else if (code == TLI_CODE_ARRAY && op->item_code >= TLI_CODE_NEED &&
               *item.at >> 5 == TLI_LIST) {
        for (size_t count = (size_t)tli_argument_read(&item.at); count > 0;
             count--, item.at = tli_item_end(item.at))
            require_as_tabled(loader, (tli_item){item.at, TL_TYPE_ABSENT}, op, op->item_code);
    } else if (code != TLI_CODE_ARRAY && op->members &&
               tli_browse_into(browser, item.at, TL_TYPE_STRUCT)) {
        for (size_t i = 0; i < field->field_count; i++) {
            const tli_op *member = &op->members[i];
            tli_query query = {member->field->name, member->field->was, field, i, true};
            if (member->item_code >= TLI_CODE_NEED && (item.at = tli_browse(browser, &query)))
                require_as_tabled(loader, (tli_item){item.at, TL_TYPE_ABSENT}, member,
                                  member->code);
        }
        tli_browse_out(browser);
    }
}

size_t tli_require_reference(tl_loader *loader, const tl_reference *reference, size_t count)
{
    tli_match *match = &loader->node.plan->matches[reference->field];
    size_t others = 0;
    const tli_op *op = match->waiting == TLI_WAIT_AS_TABLED ? match->op : NULL;
    tl_object object;
    uint32_t found = 0;
    if (op && !op->members) {
        match->id = 0; /* It may be ready for this node alone. */
        tli_require(loader, reference->id, op->target, op->field->weak, &match->object);
    } else if (op) {
        loader->asker.field = reference->field;
        require_as_tabled(loader, tli_loader_item(loader, reference->field), op, op->code);
        while (others + 1 < count && reference[others + 1].field == reference->field)
            others++;
    } else if (match->waiting == TLI_WAIT_TO_KEEP) {
        await_kept_need(loader, reference->id);
    } else if (tli_schedule_find(&loader->schedule, reference->id, &found, &object) != TLI_FOUND ||
               (loader->built.found && found > TLI_MOST_CLASSES)) {
        /* One that is skipped or kept may be in a field that the class will not read, so it counts
         * only if it is read. But the engine's own object could not be discarded by then. */
        tli_require(loader, reference->id, 0, reference->type == TL_TYPE_WEAK_NEED, &object);
    }
    if (!tli_may_go_on(loader))
        tli_blame(&loader->call, tli_loader_field_name(loader, reference->field));
    return others;
}
