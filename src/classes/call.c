#include "classes/call.h"

#include <stdio.h>

bool tli_blame(tl_call *call, const char *field)
{
    if (field && !call->has_blame) {
        call->has_blame = true;
        (void)snprintf(call->blame, sizeof call->blame, "%s", field);
    }
    return false;
}

TLI_NOINLINE bool tli_is_local(const tl_call *call, uintptr_t address)
{
    enum {
        DEEPEST = 1 << 16
    };
    uintptr_t low = TLI_MIN((uintptr_t)&address, call->stack);
    uintptr_t high = TLI_MAX((uintptr_t)&address, call->stack);
    return high - low < DEEPEST && address > low && address < high;
}

const tli_class *tli_call_find_class(tl_call *call, const char *name)
{
    uint32_t number = tl_registry_find(call->registry, name);
    if (number)
        return tli_registry_class(call->registry, number);
    tli_fail(call->error, TL_ERR_USAGE, "no class is registered as \"%.63s\"", name);
    return NULL;
}

bool tli_identity_class(tl_call *call, const tl_identity *identity, uint32_t declared,
                        uint32_t *number)
{
    *number = identity->class_number ? identity->class_number : declared;
    if (!identity->class_number && identity->class_name)
        return tli_call_class_number(call, identity->class_name, number);
    if (*number > call->registry->classes.count)
        return tli_fail(call->error, TL_ERR_USAGE, "no class has the number %" PRIu32, *number);
    return *number || tli_fail(call->error, TL_ERR_USAGE,
                               "an object's class is not declared, and no `identify` names it");
}

bool tli_call_check(tl_call *call, const char *problem)
{
    return !problem || tli_fail(call->error, TL_ERR_USAGE, "a tl_field is wrong: %s", problem);
}

bool tli_call_compile(tl_call *call, const tl_field *field, tli_op *op)
{
    const char *problem = !field                      ? "it is null"
                          : field->kind == TL_KIND_ID ? "an id belongs in a class's table"
                                                      : tli_field_problem(field);
    if (problem)
        return tli_call_check(call, problem);
    *op = (tli_op){.field = field, .item_code = (uint8_t)tli_item_code(field)};
    op->code = tli_field_is_array(field) ? TLI_CODE_ARRAY : op->item_code;
    if (field->kind == TL_KIND_CATALOG)
        return (op->source = tli_registry_catalog(call->registry, field->target)) ||
               tli_fail(call->error, TL_ERR_USAGE, "no catalog is registered as \"%.63s\"",
                        field->target);
    return !tli_field_is_reference(field) ||
           tli_call_class_number(call, field->target, &op->target);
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
    uint32_t number = tl_registry_find(call->registry, class_name);
    return call->of && number && tli_cast(call->registry, call->of->class_number, number, object);
}

bool tl_call_is_a(const tl_call *call, const char *class_name)
{
    return tl_call_cast(call, class_name, &(tl_object){0});
}
