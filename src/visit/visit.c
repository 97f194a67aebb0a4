/* The calls of a `visit` function, each of which saves or loads. */
#include "visit/values.h"

/* The out, once it has the value's key; otherwise null. */
static tl_out *out_for(tl_saver *saver, const char *name)
{
    return tli_put_name_first(saver, name) ? &saver->writer->out : NULL;
}

static TLI_NOINLINE bool load_unusual(tl_loader *loader, tli_item item, tli_op op, void *to)
{
    return tli_is_there(loader, item) &&
           tli_loaded(loader, tli_get(loader, item, &op, op.code, to));
}

static tl_value take_value(tl_loader *loader, const char *name)
{
    return tli_loader_value(loader, tli_take(loader, name, NULL));
}

static bool loaded_value(tl_loader *loader, tl_value value)
{
    bool good = value.private_data &&
                tli_loaded(loader, (const uint8_t *)value.private_data + value.private_size);
    return good && value.type != TL_TYPE_ABSENT;
}

/* ---- Fields ---- */

/* These take the op's code as a constant where they can, so that only its own branch remains. */
TLI_INLINE bool load_op(tl_loader *loader, const char *name, const tli_op *op, unsigned code,
                        char *to)
{
    tli_item item = tli_take(loader, name, op->field->was);
    const uint8_t *end =
        item.at ? tli_get_usual(loader, item, loader->asker.field, op, code, to) : NULL;
    return TLI_LIKELY(end) ? tli_pass(loader, end) : load_unusual(loader, item, *op, to);
}

TLI_INLINE bool save_op(tl_saver *saver, const char *name, const tli_op *op, unsigned code,
                        const char *from)
{

    if (code != TLI_CODE_ENUM && code != TLI_CODE_LINK && code != TLI_CODE_NEED)
        return tli_put(saver, name, op, code, from) || tli_fail_to_save(saver, name);
    uint8_t *at = tli_put_enter(saver, name, tli_code_type(code, op->field));
    if (at && code == TLI_CODE_ENUM)
        at = tli_enum_write(saver, at, op, tli_load_bits(from, op->field->size),
                            saver->writer->out.open.count);
    else if (at)
        at = tli_reference_write(saver, at, op, from);
    return tli_saved(saver, name, at);
}

TLI_INLINE bool visit_op(tl_call *call, const char *name, const tli_op *op, unsigned code, char *at)
{
    return call->saver ? save_op((tl_saver *)call, name, op, code, at)
                       : load_op((tl_loader *)call, name, op, code, at);
}

static TLI_NOINLINE bool visit_any(tl_call *call, const tl_field *field, void *base)
{
    tli_op op;
    const char *name = field ? tli_field_name(field) : NULL;
    return tli_call_compile(call, field, &op)
               ? visit_op(call, name, &op, op.code, (char *)base + op.field->offset)
               : tli_blame(call, name);
}

static TLI_NOINLINE bool visit_reference(tl_call *call, const tl_field *field, char *at)
{
    uint8_t code = field->kind == TL_KIND_LINK ? TLI_CODE_LINK : TLI_CODE_NEED;
    tli_op op = {.field = field, .code = code, .item_code = code};
    if (!tli_call_class_number(call, field->target, &op.target))
        return tli_blame(call, tli_field_name(field));
    return visit_op(call, tli_field_name(field), &op,
                    code == TLI_CODE_LINK ? TLI_CODE_LINK : TLI_CODE_NEED, at);
}

bool tl_visit_field(tl_call *call, const tl_field *field, void *base)
{
    if (!tli_may_visit(call))
        return false;
    if (field && tli_field_is_reference(field) && tli_field_is_single(field) && field->size == 8 &&
        (unsigned)field->as <= TL_AS_SHARED &&
        (sizeof(void *) == 8 || field->as == TL_AS_HANDLE || field->as == TL_AS_ID))
        return visit_reference(call, field, (char *)base + field->offset);
    /* An enum has no other call, and needs nothing looked up. */
    if (!field || field->kind != TL_KIND_ENUM || !tli_field_is_single(field) || !field->values ||
        !tli_number_code(TL_KIND_UINT, field->size))
        return visit_any(call, field, base);
    tli_op op = {.field = field, .code = TLI_CODE_ENUM, .item_code = TLI_CODE_ENUM};
    return visit_op(call, tli_field_name(field), &op, TLI_CODE_ENUM, (char *)base + field->offset);
}

TLI_INLINE bool visit_pointer(tl_call *call, const char *name, uint8_t code, void *pointer,
                              const char *target)
{
    static const tl_field link = {.kind = TL_KIND_LINK, .size = sizeof(void *)};
    static const tl_field need = {.kind = TL_KIND_NEED, .size = sizeof(void *)};
    uint32_t number;
    if (!tli_may_visit(call))
        return false;
    if (!tli_call_class_number(call, target, &number))
        return tli_blame(call, name);
    const tli_op op = {.field = code == TLI_CODE_LINK ? &link : &need,
                       .target = number,
                       .code = code,
                       .item_code = code};
    return visit_op(call, name, &op, code, pointer);
}

bool tl_visit_link(tl_call *call, const char *name, void *pointer, const char *target)
{
    return visit_pointer(call, name, TLI_CODE_LINK, pointer, target);
}

bool tl_visit_need(tl_call *call, const char *name, void *pointer, const char *target)
{
    return visit_pointer(call, name, TLI_CODE_NEED, pointer, target);
}

/* ---- Plain values. A number needs no descriptor unless it has to be converted. ---- */

static TLI_NOINLINE bool visit_other(tl_call *call, const char *name, tl_kind kind, void *value,
                                     size_t size)
{
    static const tl_field none;
    tl_field field = none; /* Copying it is quicker than clearing it. */
    field.member = name;
    field.kind = kind;
    field.size = size;
    if (kind <= TL_KIND_BYTES || kind == TL_KIND_CHAR)
        return tli_may_visit(call) && visit_any(call, &field, value);
    tli_fail(call->error, TL_ERR_USAGE, "tl_visit_plain takes a kind up to TL_KIND_BYTES");
    return tli_blame(call, name);
}

static TLI_NOINLINE bool convert_number(tl_loader *loader, tli_item item, unsigned code, void *to)
{
    tl_field field = {.kind = code == TLI_CODE_BOOL ? TL_KIND_BOOL
                              : code >= TL_F32      ? TL_KIND_FLOAT
                              : tli_is_signed(code) ? TL_KIND_INT
                                                    : TL_KIND_UINT,
                      .size = tli_element_size(code)};
    return load_unusual(loader, item, (tli_op){.field = &field, .code = (uint8_t)code}, to);
}

static TLI_NOINLINE bool load_number(tl_loader *loader, const char *name, unsigned code, void *to)
{
    tli_item item = tli_take(loader, name, NULL);
    const uint8_t *end = item.at ? tli_get_number(item, code, to) : NULL;
    return TLI_LIKELY(end) ? tli_pass(loader, end)
                           : item.at && convert_number(loader, item, code, to);
}

static TLI_NOINLINE bool save_number(tl_saver *saver, const char *name, unsigned code,
                                     const void *from)
{
    uint8_t *at = tli_put_enter(saver, name, tli_number_type(code));
    return tli_saved(saver, name, at ? tli_number_write(at, code, from) : NULL);
}

bool tl_visit_plain(tl_call *call, const char *name, tl_kind kind, void *value, size_t size)
{
    unsigned code = tli_number_code(kind, size);
    if (TLI_UNLIKELY(!code || call->callback != TLI_IN_VISIT || !tli_call_ok(call)))
        return visit_other(call, name, kind, value, size);
    return call->saver ? save_number((tl_saver *)call, name, code, value)
                       : load_number((tl_loader *)call, name, code, value);
}

bool tl_visit_text(tl_call *call, const char *name, tl_text *text)
{
    if (!tli_may_visit(call))
        return false;
    if (call->saver && !text->data) {
        tl_put_text(out_for(call->saver, name), NULL, text->size);
        return tli_call_ok(call);
    }
    if (call->saver) {
        uint8_t *at = tli_put_enter(call->saver, name, TL_TYPE_TEXT);
        return tli_saved(call->saver, name,
                         at ? tli_text_write(call->saver, at, text->data, text->size) : NULL);
    }
    tli_item item = tli_take(call->loader, name, NULL);
    if (item.at && *item.at >> 5 == TLI_TEXT) {
        text->size = (size_t)tli_argument_read(&item.at);
        text->data = (const char *)item.at;
        return tli_loaded(call->loader, item.at + text->size);
    }
    tl_value value = tli_loader_value(call->loader, item);
    tl_text found = value.type == TL_TYPE_ABSENT ? *text : tl_value_text(value);
    if (tli_call_ok(call))
        *text = found;
    return loaded_value(call->loader, value);
}

bool tl_visit_bytes(tl_call *call, const char *name, tl_bytes *bytes)
{
    if (!tli_may_visit(call))
        return false;
    if (call->saver) {
        tl_put_bytes(out_for(call->saver, name), bytes->data, bytes->size);
        return tli_call_ok(call);
    }
    tl_value value = take_value(call->loader, name);
    tl_bytes found = value.type == TL_TYPE_ABSENT ? *bytes : tl_value_bytes(value);
    if (tli_call_ok(call))
        *bytes = found;
    return loaded_value(call->loader, value);
}

bool tl_visit_value(tl_call *call, const char *name, tl_value *value)
{
    if (!tli_may_visit(call))
        return false;
    if (call->saver) {
        tl_put_value(out_for(call->saver, name), *value);
        return tli_call_ok(call);
    }
    tl_value found = take_value(call->loader, name);
    if (found.type != TL_TYPE_ABSENT)
        *value = found;
    return loaded_value(call->loader, found);
}

/* ---- Containers ---- */

size_t tl_visit_count(tl_call *call, const char *name, size_t count)
{
    if (!tli_may_visit(call) || call->saver)
        return count;
    tl_value value = tli_loader_value(call->loader, tli_search(call->loader, name, NULL, TLI_PEEK));
    size_t found = value.type == TL_TYPE_ABSENT ? count : tl_value_count(value);
    return tli_call_ok(call) ? found : count;
}

bool tl_visit_packed(tl_call *call, const char *name, tl_element element, void *numbers,
                     size_t count)
{
    if (!tli_may_visit(call))
        return false;
    if (call->saver && (!tli_element_size(element) || (count && !numbers))) {
        tl_put_packed(out_for(call->saver, name), element, numbers, count);
        return false;
    }
    if (call->saver) {
        uint8_t *at = tli_put_enter(call->saver, name, TL_TYPE_ANY);
        return tli_saved(
            call->saver, name,
            at ? tli_packed_write(&call->saver->writer->out, at, element, numbers, count) : NULL);
    }
    tli_item item = tli_take(call->loader, name, NULL);
    size_t saved_count = 0;
    tl_element stored = 0;
    const uint8_t *first =
        item.at ? tli_packed_numbers(item.at, element, &stored, &saved_count) : NULL;
    if (first && saved_count <= count) {
        tli_widen(numbers, element, first, stored, saved_count);
        return tli_loaded(call->loader, first + saved_count * tli_element_size(stored));
    }
    tl_value value = tli_loader_value(call->loader, item);
    bool is_array = value.type == TL_TYPE_PACKED || value.type == TL_TYPE_LIST;
    if (is_array && tl_value_count(value) > count)
        tli_value_fail(value, TL_ERR_RANGE, "%zu numbers were saved, and `visit` reads %zu",
                       tl_value_count(value), count);
    else if (value.type != TL_TYPE_ABSENT)
        tl_value_unpack(value, element, numbers, count);
    return loaded_value(call->loader, value);
}

TLI_INLINE bool begin(tl_call *call, const char *name, tl_type type, size_t *count)
{
    if (!tli_may_visit(call))
        return false;
    if (call->saver)
        return tli_put_begin(call->saver, name, type, *count) ||
               tli_fail_to_save(call->saver, name);
    tl_loader *loader = call->loader;
    tli_item item = tli_take(loader, name, NULL);
    if (!tli_is_there(loader, item))
        return false;
    if (!tli_get_begin(loader, item, type))
        return tli_blame_current_field(loader);
    *count = loader->browser.level->count >> (type == TL_TYPE_MAP);
    return true;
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
    if (!tli_may_visit(call))
        return;
    if (call->saver)
        tli_put_end(call->saver);
    else if (call->loader->browser.level)
        tli_loaded(call->loader, tli_get_end(call->loader));
    else
        tli_fail(call->error, TL_ERR_USAGE, "tl_visit_end with nothing open");
}

void tl_visit_was(tl_call *call, const char *was)
{
    if (tli_may_visit(call))
        call->was = was;
}

/* ---- Free-form values ---- */

tl_out *tl_visit_out(tl_call *call, const char *name)
{
    return tli_may_save(call, "tl_visit_out") ? out_for(call->saver, name) : NULL;
}

void tl_call_put(tl_call *call, const tl_field *field, const void *base)
{
    tli_op op;
    if (!tli_may_save(call, "tl_call_put") || !tli_call_compile(call, field, &op))
        return;
    tli_put(call->saver, NULL, &op, op.code, (const char *)base + field->offset);
}

uint64_t tl_call_redeem(tl_call *call, uint64_t ticket)
{
    return tli_may_save(call, "tl_call_redeem") ? tli_restore_ticket(&call->saver->restorer, ticket)
                                                : 0;
}

uint64_t tl_call_id(tl_call *call)
{
    if (call->callback == TLI_IN_OTHER)
        return tli_call_misplaced(call, "tl_call_id", "`create`, `visit` or `migrate`");
    return call->saver ? call->saver->writer->id : tli_loader_head(call->loader)->id;
}
