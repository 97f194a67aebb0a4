/* What `create`, `visit` and `migrate` may ask about the node being loaded. */
#include "visit/values.h"

static tl_loader *loader_of(tl_call *call, const char *function)
{
    if (call->loader && call->callback != TLI_IN_OTHER)
        return call->loader;
    tli_call_misplaced(call, function, "`create`, `migrate`, or `visit` when loading");
    return NULL;
}

const tl_node *tl_call_node(tl_call *call)
{
    tl_loader *loader = loader_of(call, "tl_call_node");
    return loader ? tli_loader_node(loader) : NULL;
}

static tl_value saved_field(tl_saver *saver, const char *name)
{
    tl_writer *writer = saver->writer;
    const tli_branch *branch = writer->branch;
    size_t index = writer->out.field;
    for (; index > 0 && name && strcmp(branch->name, name) != 0; index--)
        branch = branch->parent;
    if (!index || !name || writer->out.open.count || writer->out.has_key ||
        !tli_writer_read_late_ids(writer))
        return (tl_value){0};
    const uint8_t *at = writer->out.bytes.items + writer->out.start;
    uint32_t field = (uint32_t)index - 1;
    while (--index > 0)
        at = tli_item_end(at);
    if (writer->dry && (branch->type == TL_TYPE_NAME || branch->type == TL_TYPE_ANY))
        return (tl_value){.type = TL_TYPE_NULL, .private_data = at}; /* No names are declared. */
    saver->names_so_far = (tli_names){writer->names.texts.items, writer->names.texts.count, 0};
    saver->scope = (tli_scope){.error = &writer->error, .names = &saver->names_so_far};
    return tli_value_make(&saver->scope, field, branch->type, at, tli_item_end(at));
}

tl_value tl_call_field(tl_call *call, const char *name)
{
    if (call->saver && call->callback == TLI_IN_VISIT)
        return tli_call_ok(call) ? saved_field(call->saver, name) : (tl_value){0};
    tl_loader *loader = loader_of(call, "tl_call_field");
    if (!loader)
        return (tl_value){0};
    const tli_class *of = loader->node.plan->of;
    const char *was = NULL;
    for (const tli_op *op = of->ops; name && op < of->ops + of->op_count; op++)
        if (op->field->was && strcmp(op->field->name, name) == 0)
            was = op->field->was;
    uint32_t field = loader->asker.field; /* `visit` may be inside it. */
    tl_value value = tli_loader_value(loader, tli_find_field_item(loader, name, was, TLI_READ));
    loader->asker.field = field;
    return value;
}

bool tl_call_await(tl_call *call, uint64_t id, const char *target, tl_object *object)
{
    tl_loader *loader = loader_of(call, "tl_call_await");
    tl_object found = 0;
    uint32_t number;
    bool ready = loader && tli_may_go_on(loader) &&
                 (id || tli_fail(call->error, TL_ERR_USAGE, "zero is no id")) &&
                 tli_call_class_number(call, target, &number) &&
                 tli_require(loader, id, number, false, &found);
    if (object)
        *object = ready ? found : 0;
    return ready;
}

static bool is_of_the_node(tl_loader *loader, tl_value value, const char *function)
{
    return value.private_scope == &loader->reader->node.scope ||
           tli_fail(loader->call.error, TL_ERR_USAGE, "%s takes a value of the node being loaded",
                    function);
}

bool tl_call_get(tl_call *call, tl_value value, const tl_field *field, void *base)
{
    tl_loader *loader = loader_of(call, "tl_call_get");
    tli_op op;
    if (!loader || !tli_may_go_on(loader) || !tli_call_compile(call, field, &op) ||
        value.type == TL_TYPE_ABSENT)
        return false;
    if (!is_of_the_node(loader, value, "tl_call_get"))
        return false;
    /* Without a tag, only its type tells a name or a reference from an integer. */
    tli_item item = {value.private_data, TL_TYPE_ABSENT};
    if (*item.at >> 5 == TLI_UNSIGNED)
        item.declared = value.type;
    uint32_t outer = loader->asker.field;
    loader->asker.field = value.private_field;
    if (!tli_get(loader, item, &op, op.code, (char *)base + field->offset) ||
        !tli_may_go_on(loader))
        tli_blame_current_field(loader);
    else if (call->callback == TLI_IN_MIGRATE && tli_field_name(field))
        tli_keep_moved(&loader->keeper, value, tli_field_name(field));
    loader->asker.field = outer;
    return tli_call_ok(call);
}

uint64_t tl_call_ticket(tl_call *call, tl_value reference, bool is_copy)
{
    tl_loader *loader = loader_of(call, "tl_call_ticket");
    return loader && is_of_the_node(loader, reference, "tl_call_ticket")
               ? tli_keep_ticket(&loader->keeper, reference, is_copy)
               : 0;
}

static void log_need(tl_writer *writer, tl_reference reference)
{
    if (reference.type == TL_TYPE_LINK || reference.type == TL_TYPE_WEAK_LINK)
        tli_writer_log(writer,
                       tli_logged(reference.id, reference.field,
                                  reference.type == TL_TYPE_LINK ? TL_TYPE_NEED : TL_TYPE_WEAK_NEED,
                                  0));
}

/* So that the save's checks find a circle that `create` would wait in. */
static void log_as_needs(tl_saver *saver, const char *name)
{
    tl_value value = tl_call_field(&saver->call, name);
    const uint8_t *at = value.private_data;
    tl_reference reference = {value.private_bits, value.private_field, value.type};
    log_need(saver->writer, reference);
    while (at && !tli_is_reference(value.type) &&
           tli_next_reference(&at, (const uint8_t *)value.private_data + value.private_size,
                              &reference))
        log_need(saver->writer, (tl_reference){reference.id, value.private_field, reference.type});
}

void *tl_call_need(tl_call *call, const char *name, const char *target)
{
    if (call->saver && call->callback == TLI_IN_VISIT) {
        log_as_needs(call->saver, name);
        return NULL;
    }
    if (!loader_of(call, "tl_call_need"))
        return NULL;
    tl_value value = tl_call_field(call, name);
    tl_field field = {.kind = TL_KIND_NEED,
                      .size = sizeof(void *),
                      .target = target,
                      .weak = value.type == TL_TYPE_WEAK_NEED || value.type == TL_TYPE_WEAK_LINK};
    void *pointer = NULL;
    tl_call_get(call, value, &field, (void *)&pointer);
    return pointer;
}

void tl_call_drop(tl_call *call, const char *reason)
{
    tl_loader *loader = loader_of(call, "tl_call_drop");
    if (!loader || !tli_may_go_on(loader))
        return;
    loader->fault.status = TL_OK;
    tli_fail(&loader->fault, TL_ERR_CALLBACK, "%s", reason ? reason : "the game has dropped it");
    tli_drop_with_fault(loader);
}

static bool find_saved_ancestor(tl_saver *saver, uint32_t number, size_t levels, tl_object *object)
{
    for (size_t depth = saver->walk.open.count - 1; depth-- > 0 && levels-- > 0;) {
        tli_known above = saver->walk.open.items[depth].known;
        if (tli_cast(saver->call.registry, above.of->class_number, number, &above.object)) {
            *object = above.object;
            return true;
        }
    }
    return false;
}

static bool find_ancestor(tl_call *call, const char *function, const char *class_name,
                          size_t levels, tl_object *object)
{
    uint32_t number;
    *object = 0;
    if (call->saver && call->callback == TLI_IN_VISIT)
        return tli_call_class_number(call, class_name, &number) &&
               find_saved_ancestor(call->saver, number, levels, object);
    tl_loader *loader = loader_of(call, function);
    if (!loader || !tli_call_class_number(call, class_name, &number))
        return false;
    loader->node.asked_for_parent = loader->schedule.cursor->number;
    for (const tli_ancestor *ancestor = loader->node.parent; ancestor->layout && levels-- > 0;
         ancestor = tli_ancestor_parent(&loader->schedule.families, ancestor)) {
        tl_object found = ancestor->object;
        if (tli_cast(call->registry, ancestor->class_number, number, &found)) {
            *object = found;
            return true;
        }
    }
    return false;
}

bool tl_call_parent(tl_call *call, const char *class_name, tl_object *object)
{
    return find_ancestor(call, "tl_call_parent", class_name, 1, object);
}

bool tl_call_ancestor(tl_call *call, const char *class_name, tl_object *object)
{
    return find_ancestor(call, "tl_call_ancestor", class_name, SIZE_MAX, object);
}

void tl_call_set_phase(tl_call *call, int32_t phase)
{
    tl_loader *loader = loader_of(call, "tl_call_set_phase");
    if (loader)
        loader->node.finish_phase = phase;
}
