/* What `create`, `visit` and `migrate` may ask about the node being loaded. */
#include "objects/loader.h"

static tl_loader *loader_of(tl_call *call, const char *function)
{
    if (call->loader && call->callback != TLI_IN_OTHER)
        return call->loader;
    tli_call_misplaced(call, function, "`create`, `migrate`, or `visit` when loading");
    return NULL;
}

/* A `create` that has to wait may go on asking, so that all its needs are awaited together. */
static bool may_go_on(const tl_loader *loader)
{
    return loader && !tli_failed(loader->call.error) && !loader->aside;
}

const tl_node *tl_call_node(tl_call *call)
{
    tl_loader *loader = loader_of(call, "tl_call_node");
    return loader ? tli_loader_node(loader) : NULL;
}

tl_value tl_call_field(tl_call *call, const char *name)
{
    tl_loader *loader = loader_of(call, "tl_call_field");
    if (!loader)
        return (tl_value){0};
    const tli_class *of = loader->plan->of;
    const char *was = NULL;
    for (size_t i = 0; name && i < of->member_count; i++)
        if (of->members[i].field.was && strcmp(of->members[i].field.name, name) == 0)
            was = of->members[i].field.was;
    return tli_browse_node(loader, name, was, TLI_TAKE);
}

bool tl_call_await(tl_call *call, uint64_t id, const char *target, tl_object *object)
{
    tl_loader *loader = loader_of(call, "tl_call_await");
    tl_object found = 0;
    uint32_t kind;
    bool ready = may_go_on(loader) &&
                 (id || tli_fail(call->error, TL_ERR_USAGE, "zero is no id")) &&
                 tli_call_kind(call, target, &kind) && tli_require(loader, id, kind, false, &found);
    if (object)
        *object = ready ? found : 0;
    return ready;
}

/* In `visit`, tl_call_put will come in the same order. Elsewhere the table will save the field. */
static uint64_t spot_of(tl_loader *loader, tl_value value, const tl_field *field)
{
    tl_call *call = &loader->call;
    if (call->callback != TLI_IN_VISIT)
        return tli_spot_named(0, tli_field_name(field));
    tli_tally *tally = tli_call_tally(call, loader->schedule.cursor->number, value.private_field);
    return tli_spot_at(tli_spot_named(0, tli_loader_field_name(loader, value.private_field)),
                       tally->calls++);
}

bool tl_call_get(tl_call *call, tl_value value, const tl_field *field, void *base)
{
    tl_loader *loader = loader_of(call, "tl_call_get");
    if (!may_go_on(loader) || !tli_call_check_field(call, field) || value.type == TL_TYPE_ABSENT)
        return false;
    if (value.private_scope != &loader->reader->node.scope)
        return tli_fail(call->error, TL_ERR_USAGE,
                        "tl_call_get takes a value of the node being loaded");
    if (loader->options.kept)
        call->spot = spot_of(loader, value, field);
    if (tli_get(loader, value, field, base))
        return true;
    return may_go_on(loader) ? false
                             : tli_blame(call, tli_loader_field_name(loader, value.private_field));
}

void *tl_call_need(tl_call *call, const char *name, const char *target)
{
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

static bool find_ancestor(tl_call *call, const char *function, const char *class_name,
                          size_t levels, tl_object *object)
{
    tl_loader *loader = loader_of(call, function);
    uint32_t kind;
    *object = 0;
    if (!loader || !tli_call_kind(call, class_name, &kind))
        return false;
    for (const tli_ancestor *frame = loader->parent; frame->layout && levels-- > 0;
         frame = tli_ancestor_parent(&loader->schedule.families, frame)) {
        tl_object found = frame->object;
        if (tli_cast(call->registry, frame->kind, kind, &found)) {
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
        loader->finish_phase = phase;
}
