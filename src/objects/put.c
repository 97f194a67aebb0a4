/* Reading the engine's memory into values, as its descriptors say. */
#include "objects/saver.h"

uint64_t tli_reference_id(tl_saver *saver, const tl_field *field, uint32_t target, uint64_t stored)
{
    if (stored == (field->null_value & tli_mask(field->size)))
        return 0;
    if (field->as == TL_AS_ID)
        return stored ? stored
                      : tli_fail(saver->call.error, TL_ERR_RANGE,
                                 "id zero is neither null nor an entity");
    return tli_refer(saver, target, stored, field->kind == TL_KIND_NEED);
}

static void put_reference(tl_saver *saver, const tl_field *field, const void *at)
{
    tl_writer *writer = saver->writer;
    uint32_t target;
    if (!tli_call_kind(&saver->call, field->target, &target))
        return;
    uint64_t id = tli_reference_id(saver, field, target, tli_load_bits(at, field->size));
    if (!id && saver->owner)
        id = tli_restore_reference(saver, saver->call.spot);
    writer->target = target;
    tl_put_reference(&writer->out, tli_reference_type(field), id);
    writer->target = 0;
}

static void put_chars(tl_out *out, const char *text, size_t capacity)
{
    const char *end = memchr(text, 0, capacity);
    if (end)
        tl_put_text(out, text, (size_t)(end - text));
    else
        tli_fail(out->error, TL_ERR_RANGE, "char[%zu] holds no NUL, so it could not be loaded",
                 capacity);
}

static void put_owned_string(tl_out *out, const void *at)
{
    const char *text;
    memcpy((void *)&text, at, sizeof text);
    if (text)
        tl_put_string(out, text);
    else
        tl_put_null(out);
}

const tl_enum_value *tli_enum_find(const tl_enum_value *values, size_t count, const void *from,
                                   size_t size)
{
    uint64_t stored = tli_load_bits(from, size);
    for (size_t i = 0; i < count; i++)
        if (((uint64_t)values[i].value & tli_mask(size)) == stored)
            return &values[i];
    return NULL;
}

static void put_enum(tl_out *out, const tl_field *field, const void *at)
{
    const tl_enum_value *value = tli_enum_find(field->values, field->value_count, at, field->size);
    if (value)
        tl_put_name(out, value->name);
    else
        tli_fail(out->error, TL_ERR_RANGE, "the enum has no name for %" PRId64,
                 tli_load_signed(at, field->size));
}

static void put_entry(tl_saver *saver, const tl_field *field, uint64_t entry)
{
    tl_out *out = &saver->writer->out;
    const tl_catalog *catalog = tli_call_catalog(&saver->call, field->target);
    if (!catalog || entry == (field->null_value & tli_mask(field->size))) {
        tl_put_null(out);
        return;
    }
    const char *name = catalog->name_of(catalog->data, entry);
    if (name)
        tl_put_name(out, name);
    else
        tli_fail(out->error, TL_ERR_MISSING, "catalog \"%s\" has no name for the entry",
                 catalog->name);
}

bool tli_put_begin(tl_saver *saver, tl_type type, uint64_t items)
{
    tl_out *out = &saver->writer->out;
    tli_visit_level level = {type, items, saver->call.spot};
    (type == TL_TYPE_LIST  ? tl_put_begin_list
     : type == TL_TYPE_MAP ? tl_put_begin_map
                           : tl_put_begin_struct)(out);
    return !tli_failed(out->error) && TLI_PUSH(out->memory, &saver->levels, level);
}

bool tli_put_end(tl_saver *saver)
{
    tl_out *out = &saver->writer->out;
    tli_visit_level level = saver->levels.items[--saver->levels.count];
    if (tli_failed(out->error))
        return false;
    const tli_container *open = out->open.count ? &out->open.items[out->open.count - 1] : NULL;
    if (!open || open->type != level.type)
        return tli_fail(out->error, TL_ERR_USAGE, "tl_visit_end does not match what is open");
    if (level.type != TL_TYPE_STRUCT && open->count != level.expected)
        return tli_fail(out->error, TL_ERR_USAGE,
                        "`visit` announced %" PRIu64 " items and wrote %" PRIu64, level.expected,
                        open->count);
    if (level.type == TL_TYPE_STRUCT && saver->owner)
        tli_restore_members(saver, level.spot);
    tl_put_end(out);
    return !tli_failed(out->error);
}

static void put_struct(tl_saver *saver, const tl_field *field, const void *at)
{
    tl_out *out = &saver->writer->out;
    uint64_t spot = saver->call.spot;
    if (!tli_put_begin(saver, TL_TYPE_STRUCT, 0))
        return;
    for (size_t i = 0; i < field->field_count && !tli_failed(out->error); i++) {
        tl_put_key(out, tli_field_name(&field->fields[i]));
        if (saver->owner)
            saver->call.spot = tli_spot_named(spot, tli_field_name(&field->fields[i]));
        if (tli_call_check_field(&saver->call, &field->fields[i]))
            tli_put(saver, &field->fields[i], at);
    }
    tli_put_end(saver);
}

static void put_one(tl_saver *saver, const tl_field *field, const char *at)
{
    tl_out *out = &saver->writer->out;
    size_t size = field->size;
    switch (field->kind) {
    case TL_KIND_BOOL:
        tl_put_bool(out, *at != 0);
        break;
    case TL_KIND_INT:
        tl_put_int(out, tli_load_signed(at, size));
        break;
    case TL_KIND_UINT:
        tl_put_uint(out, tli_load_bits(at, size));
        break;
    case TL_KIND_FLOAT:
        tl_put_float_bits(out, size == 4 ? TL_TYPE_F32 : TL_TYPE_F64, tli_load_bits(at, size));
        break;
    case TL_KIND_CHARS:
        put_chars(out, at, size);
        break;
    case TL_KIND_STRING:
        put_owned_string(out, at);
        break;
    case TL_KIND_BYTES:
        tl_put_bytes(out, at, size);
        break;
    case TL_KIND_ENUM:
        put_enum(out, field, at);
        break;
    case TL_KIND_CATALOG:
        put_entry(saver, field, tli_load_bits(at, size));
        break;
    case TL_KIND_STRUCT:
        put_struct(saver, field, at);
        break;
    default:
        put_reference(saver, field, at);
    }
}

bool tli_put(tl_saver *saver, const tl_field *field, const void *base)
{
    tl_out *out = &saver->writer->out;
    const char *at = (const char *)base + field->offset;
    if (!field->count) {
        put_one(saver, field, at);
    } else if (tli_field_element(field)) {
        tl_put_packed(out, tli_field_element(field), at, field->count);
    } else {
        uint64_t spot = saver->call.spot;
        tl_put_begin_list(out);
        for (size_t i = 0; i < field->count && !tli_failed(out->error); i++) {
            saver->call.spot = tli_spot_at(spot, i);
            put_one(saver, field, at + i * field->size);
        }
        tl_put_end(out);
    }
    return !tli_failed(out->error);
}
