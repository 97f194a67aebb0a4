/* The calls of a `visit` function, each of which saves or loads. */
#include "objects/quick.h"

static bool may_visit(tl_call *call)
{
    return (call->callback == TLI_IN_VISIT ||
            tli_call_misplaced(call, "every tl_visit call", "`visit`")) &&
           tli_call_ok(call);
}

/* When saving: where the value called `name` goes. */
static tl_out *out_for(tl_call *call, const char *name)
{
    tl_out *out = &call->saver->writer->out;
    const tli_container *open = out->open.count ? &out->open.items[out->open.count - 1] : NULL;
    bool takes_names = !open || open->type == TL_TYPE_STRUCT;
    if (takes_names != (name != NULL))
        tli_fail(call->error, TL_ERR_USAGE, "%s",
                 name ? "the items of a list or map have no names" : "a field's name is null");
    tl_saver *saver = call->saver;
    if (saver->owner) {
        uint64_t outer =
            saver->levels.count ? saver->levels.items[saver->levels.count - 1].spot : 0;
        call->spot = open && !name ? tli_spot_at(outer, open->count) : tli_spot_named(outer, name);
    }
    return name ? tl_put_key(out, name) : out;
}

/* When loading: the value called `name`. */
static tl_value value_for(tl_call *call, const char *name, const char *was, tli_taking taking)
{
    const char *aliases = call->was ? call->was : was;
    if (taking != TLI_PEEK)
        call->was = NULL;
    return tli_browse(call->loader, name, aliases, taking);
}

/* Whether the value was loaded. If something failed instead, it was in the value's field. */
static bool loaded(tl_call *call, tl_value value)
{
    if (value.type == TL_TYPE_ABSENT)
        return false;
    return tli_call_ok(call) ||
           tli_blame(call, tli_loader_field_name(call->loader, value.private_field));
}

static TLI_NOINLINE bool visit_field(tl_call *call, const tl_field *field, void *base)
{
    if (!may_visit(call))
        return false;
    if (!tli_call_check_field(call, field))
        return tli_blame(call, field ? tli_field_name(field) : NULL);
    if (call->saver) {
        out_for(call, tli_field_name(field));
        return tli_call_ok(call) && tli_put(call->saver, field, base);
    }
    tl_value value = value_for(call, tli_field_name(field), field->was, TLI_TAKE_QUICKLY);
    tli_get(call->loader, value, field, base);
    return loaded(call, value);
}

bool tl_visit_field(tl_call *call, const tl_field *field, void *base)
{
    bool is_pointer = field && field->as == TL_AS_POINTER && field->size == sizeof(void *) &&
                      !field->null_value && !field->weak && !field->on_link;
    if (field && !field->count && !tli_field_is_newer(field) &&
        (is_pointer || !tli_field_is_reference(field)) &&
        tli_quick_visit(call,
                        (tli_quick_field){tli_field_name(field), field->kind, field->size,
                                          field->target, field->values, field->value_count},
                        (char *)base + field->offset))
        return true;
    return visit_field(call, field, base);
}

bool tl_visit_plain(tl_call *call, const char *name, tl_kind kind, void *value, size_t size)
{
    if (kind > TL_KIND_BYTES) {
        tli_fail(call->error, TL_ERR_USAGE, "tl_visit_plain takes a kind up to TL_KIND_BYTES");
        return tli_blame(call, name);
    }
    return tli_quick_visit(call, (tli_quick_field){.name = name, .kind = kind, .size = size},
                           value) ||
           visit_field(call, &(tl_field){.member = name, .kind = kind, .size = size}, value);
}

TLI_INLINE bool visit_pointer(tl_call *call, const char *name, tl_kind kind, void *pointer,
                              const char *target)
{
    return tli_quick_visit(call, (tli_quick_field){name, kind, sizeof(void *), target, NULL, 0},
                           pointer) ||
           visit_field(
               call,
               &(tl_field){.member = name, .kind = kind, .size = sizeof(void *), .target = target},
               pointer);
}

bool tl_visit_link(tl_call *call, const char *name, void *pointer, const char *target)
{
    return visit_pointer(call, name, TL_KIND_LINK, pointer, target);
}

bool tl_visit_need(tl_call *call, const char *name, void *pointer, const char *target)
{
    return visit_pointer(call, name, TL_KIND_NEED, pointer, target);
}

bool tl_visit_text(tl_call *call, const char *name, tl_text *text)
{
    if (!may_visit(call))
        return false;
    if (call->saver) {
        tl_put_text(out_for(call, name), text->data, text->size);
        return tli_call_ok(call);
    }
    tl_value value = value_for(call, name, NULL, TLI_TAKE_QUICKLY);
    tl_text found = value.type == TL_TYPE_ABSENT ? *text : tl_value_text(value);
    if (tli_call_ok(call))
        *text = found;
    return loaded(call, value);
}

bool tl_visit_bytes(tl_call *call, const char *name, tl_bytes *bytes)
{
    if (!may_visit(call))
        return false;
    if (call->saver) {
        tl_put_bytes(out_for(call, name), bytes->data, bytes->size);
        return tli_call_ok(call);
    }
    tl_value value = value_for(call, name, NULL, TLI_TAKE_QUICKLY);
    tl_bytes found = value.type == TL_TYPE_ABSENT ? *bytes : tl_value_bytes(value);
    if (tli_call_ok(call))
        *bytes = found;
    return loaded(call, value);
}

bool tl_visit_value(tl_call *call, const char *name, tl_value *value)
{
    if (!may_visit(call))
        return false;
    if (call->saver) {
        tl_put_value(out_for(call, name), *value);
        return tli_call_ok(call);
    }
    tl_value found = value_for(call, name, NULL, TLI_TAKE);
    if (found.type != TL_TYPE_ABSENT)
        *value = found;
    return loaded(call, found);
}

size_t tl_visit_count(tl_call *call, const char *name, size_t count)
{
    if (!may_visit(call) || call->saver)
        return count;
    tl_value value = value_for(call, name, NULL, TLI_PEEK);
    size_t found = value.type == TL_TYPE_ABSENT ? count : tl_value_count(value);
    return loaded(call, value) ? found : count;
}

bool tl_visit_packed(tl_call *call, const char *name, tl_element element, void *numbers,
                     size_t count)
{
    if (!may_visit(call))
        return false;
    if (call->saver) {
        tl_put_packed(out_for(call, name), element, numbers, count);
        return tli_call_ok(call);
    }
    tl_value value = value_for(call, name, NULL, TLI_TAKE);
    bool is_array = value.type == TL_TYPE_PACKED || value.type == TL_TYPE_LIST;
    if (is_array && tl_value_count(value) != count)
        tli_value_fail(value, TL_ERR_RANGE, "%zu numbers were saved, and `visit` reads %zu",
                       tl_value_count(value), count);
    else if (value.type != TL_TYPE_ABSENT)
        tl_value_unpack(value, element, numbers, count);
    return loaded(call, value);
}

static bool begin(tl_call *call, const char *name, tl_type type, size_t *count)
{
    if (!may_visit(call))
        return false;
    if (call->saver) {
        out_for(call, name);
        return tli_put_begin(call->saver, type, (uint64_t)*count << (type == TL_TYPE_MAP));
    }
    tl_value value = value_for(call, name, NULL, TLI_TAKE);
    if (value.type != TL_TYPE_ABSENT && tli_browse_into(call->loader, value, type))
        *count = tl_value_count(value);
    return loaded(call, value);
}

bool tl_visit_begin_list(tl_call *call, const char *name, size_t *count)
{
    return begin(call, name, TL_TYPE_LIST, count);
}

bool tl_visit_begin_map(tl_call *call, const char *name, size_t *count)
{
    return begin(call, name, TL_TYPE_MAP, count);
}

bool tl_visit_begin_struct(tl_call *call, const char *name)
{
    return begin(call, name, TL_TYPE_STRUCT, &(size_t){0});
}

void tl_visit_end(tl_call *call)
{
    if (!may_visit(call))
        return;
    if (!(call->saver ? call->saver->levels.count : call->loader->levels.count))
        tli_fail(call->error, TL_ERR_USAGE, "tl_visit_end with nothing open");
    else if (call->saver)
        tli_put_end(call->saver);
    else
        tli_browse_out(call->loader);
}

void tl_visit_was(tl_call *call, const char *was)
{
    if (may_visit(call))
        call->was = was;
}

static bool is_saving(tl_call *call, const char *function)
{
    return (call->saver || tli_call_misplaced(call, function, "`visit` when saving")) &&
           may_visit(call);
}

tl_out *tl_visit_out(tl_call *call, const char *name)
{
    return is_saving(call, "tl_visit_out") ? out_for(call, name) : NULL;
}

void tl_call_put(tl_call *call, const tl_field *field, const void *base)
{
    if (!is_saving(call, "tl_call_put") || !tli_call_check_field(call, field))
        return;
    const tl_out *out = &call->saver->writer->out;
    if (call->saver->owner)
        call->spot = tli_spot_at(tli_spot_named(0, tli_out_field_name(out)),
                                 tli_call_tally(call, 1, out->field)->calls++);
    tli_put(call->saver, field, base);
}

uint64_t tl_call_id(tl_call *call)
{
    if (call->callback == TLI_IN_OTHER)
        return tli_call_misplaced(call, "tl_call_id", "`create`, `visit` or `migrate`");
    return call->saver ? call->saver->writer->id : tli_loader_head(call->loader)->id;
}
