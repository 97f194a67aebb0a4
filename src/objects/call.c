#include "objects/call.h"

#include <stdio.h>

bool tli_blame(tl_call *call, const char *field)
{
    if (field && !call->has_blame) {
        call->has_blame = true;
        (void)snprintf(call->blame, sizeof call->blame, "%s", field);
    }
    return false;
}

uint64_t tli_spot_named(uint64_t outer, const char *name)
{
    for (outer++; name && *name; name++)
        outer = tli_spot_at(outer, (uint8_t)*name);
    return outer;
}

bool tli_call_kind(tl_call *call, const char *name, uint32_t *kind)
{
    *kind = 0;
    if (!name)
        return true;
    const tli_class **recent =
        &call->recent[(uintptr_t)name * 0x9e3779b9U >> 16 & (TLI_RECENT_CLASSES - 1)];
    if (*recent && strcmp((*recent)->description.name, name) == 0)
        *kind = (*recent)->kind;
    else if ((*kind = tl_registry_find(call->registry, name)))
        *recent = tli_registry_class(call->registry, *kind);
    return *kind ||
           tli_fail(call->error, TL_ERR_USAGE, "no class is registered as \"%.63s\"", name);
}

const char *tli_kind_name(const tl_registry *registry, uint32_t kind)
{
    return tli_registry_class(registry, kind)->description.name;
}

bool tli_call_check_field(tl_call *call, const tl_field *field)
{
    const char *problem = !field                      ? "it is null"
                          : field->kind == TL_KIND_ID ? "an id belongs in a class's table"
                                                      : tli_field_problem(field);
    return !problem || tli_fail(call->error, TL_ERR_USAGE, "a tl_field is wrong: %s", problem);
}

bool tli_call_misplaced(tl_call *call, const char *function, const char *where)
{
    return tli_fail(call->error, TL_ERR_USAGE, "%s belongs in %s", function, where);
}

void *tli_call_locate_handle(tl_call *call, const tli_class *of, tl_object object)
{
    const tli_class *by = of->locate.of;
    void *address = NULL;
    if (by) {
        tli_call_begin(call, TLI_IN_OTHER, of, by);
        address = by->description.locate(call, call->user, object);
    }
    if (!address)
        tli_fail(
            call->error, TL_ERR_CALLBACK, "%s",
            by ? "`locate` returned null"
               : "the object is a null pointer; a class of handles with a table needs `locate`");
    return tli_failed(call->error) ? NULL : address;
}

void tl_call_fail_as(tl_call *call, tl_status status, const char *field, const char *message)
{
    if (!tli_call_ok(call))
        return;
    tli_fail(call->error, status < 0 ? status : TL_ERR_CALLBACK, "%s",
             message ? message : "a callback failed");
    tli_blame(call, field);
}

void tl_call_fail(tl_call *call, const char *message)
{
    tl_call_fail_as(call, TL_ERR_CALLBACK, NULL, message);
}

bool tl_call_ok(const tl_call *call)
{
    return tli_call_ok(call);
}

bool tl_call_is_loading(const tl_call *call)
{
    return call->loader != NULL;
}

void *tl_call_user(const tl_call *call)
{
    return call->user;
}

const tl_class *tl_call_class(const tl_call *call)
{
    return call->of ? &call->of->description : NULL;
}

void *tl_call_data(const tl_call *call)
{
    return call->by ? call->by->description.data : NULL;
}

bool tl_call_cast(const tl_call *call, const char *class_name, tl_object *object)
{
    uint32_t kind = tl_registry_find(call->registry, class_name);
    return call->of && kind && tli_cast(call->registry, call->of->kind, kind, object);
}

bool tl_call_is_a(const tl_call *call, const char *class_name)
{
    return tl_call_cast(call, class_name, &(tl_object){0});
}

const tl_catalog *tli_call_catalog(tl_call *call, const char *name)
{
    const tl_catalog *catalog = tli_registry_catalog(call->registry, name);
    if (!catalog)
        tli_fail(call->error, TL_ERR_USAGE, "no catalog is registered as \"%.63s\"", name);
    return catalog;
}
