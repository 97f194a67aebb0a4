/* The quick path of `visit`, for its common call: a plain field of the node, asked for in the same
 * order and with the same type as last time. These return false, having done nothing, for any
 * other; their twins are get.c and put.c. */
#ifndef TLI_QUICK_H
#define TLI_QUICK_H

#include "objects/move.h"
#include "objects/saver.h"

/* What these need of a tl_field, which is large to fill in. */
typedef struct tli_quick_field {
    const char *name;
    tl_kind kind;
    size_t size;
    const char *target; /* Of a plain pointer. */
    const tl_enum_value *values;
    size_t value_count;
} tli_quick_field;

TLI_INLINE bool tli_is_integer_size(size_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

TLI_INLINE bool tli_quick_enum(tl_loader *loader, tli_quick_field field, void *at, uint64_t name)
{
    uint16_t *guess = &loader->enum_guesses[name % TL_COUNT(loader->enum_guesses)];
    const char *text = loader->reader->schema.names.items[name].data;
    size_t i = *guess;
    if (i >= field.value_count || strcmp(field.values[i].name, text) != 0)
        for (i = 0; i < field.value_count && strcmp(field.values[i].name, text) != 0;)
            i++;
    if (i == field.value_count || !tli_enum_fits(field.values[i].value, field.size))
        return false;
    *guess = (uint16_t)i;
    tli_store_bits(at, field.size, (uint64_t)field.values[i].value);
    return true;
}

TLI_INLINE bool tli_quick_pointer(tl_loader *loader, tli_quick_field field, void *at, uint64_t id)
{
    tl_object object = 0;
    uint32_t target;
    if ((id && field.kind == TL_KIND_LINK && loader->options.delay_links) ||
        !tli_call_kind(&loader->call, field.target, &target) ||
        (id && !tli_find_ready(loader, id, target, &object)))
        return false;
    tli_store_bits(at, sizeof(void *), object);
    return true;
}

TLI_INLINE bool tli_quick_store(tl_loader *loader, tli_quick_field field, void *at, tl_type type,
                                uint64_t cell)
{
    size_t size = field.size;
    bool fits;
    switch (field.kind) {
    case TL_KIND_BOOL:
        fits = type == TL_TYPE_BOOL && size == sizeof(bool);
        break;
    case TL_KIND_INT:
        fits = type == TL_TYPE_INT && tli_is_integer_size(size) &&
               cell + (tli_mask(size) >> 1) + 1 <= tli_mask(size);
        break;
    case TL_KIND_UINT:
        fits = type == TL_TYPE_UINT && tli_is_integer_size(size) && cell <= tli_mask(size);
        break;
    case TL_KIND_FLOAT:
        fits = (type == TL_TYPE_F32 && size == 4) || (type == TL_TYPE_F64 && size == 8);
        break;
    case TL_KIND_CHARS:
        return type == TL_TYPE_TEXT &&
               tli_move_chars(loader->schedule.cursor->batch, at, size, cell);
    case TL_KIND_ENUM:
        return type == TL_TYPE_NAME && field.values && tli_is_integer_size(size) &&
               tli_quick_enum(loader, field, at, cell);
    case TL_KIND_LINK:
    case TL_KIND_NEED:
        return tli_is_reference(type) && tli_quick_pointer(loader, field, at, cell);
    default:
        return false;
    }
    if (fits)
        tli_store_bits(at, size, cell);
    return fits;
}

TLI_INLINE bool tli_quick_load(tl_loader *loader, tli_quick_field field, void *at)
{
    const tli_cursor *cursor = loader->schedule.cursor;
    const tli_node_head *head = cursor->head;
    const tl_layout *layout = &head->layout->shape;
    uint32_t index = loader->guess;
    if (loader->levels.count || head->has_absent || index >= layout->field_count ||
        strcmp(layout->fields[index].name, field.name) != 0 ||
        !tli_quick_store(loader, field, at, layout->fields[index].type,
                         cursor->batch->cells.items[head->cells + index]))
        return false;
    loader->call.was = NULL;
    tli_note_read(loader, index);
    return true;
}

/* Returns the end of what it wrote at `to`, or null. */
TLI_INLINE uint8_t *tli_quick_write(tl_saver *saver, tli_quick_field field, const void *from,
                                    tl_type type, uint8_t *to)
{
    size_t size = field.size;
    if (!tli_is_integer_size(size))
        return NULL;
    switch (field.kind) {
    case TL_KIND_BOOL:
        return type == TL_TYPE_BOOL && size == sizeof(bool)
                   ? tli_bool_write(to, tli_load_bits(from, size))
                   : NULL;
    case TL_KIND_INT:
        return type == TL_TYPE_INT ? tli_signed_write(to, tli_load_signed(from, size)) : NULL;
    case TL_KIND_UINT:
        return type == TL_TYPE_UINT ? tli_head_write(to, TLI_UNSIGNED, tli_load_bits(from, size))
                                    : NULL;
    case TL_KIND_FLOAT:
        if (size < 4 || type != (size == 4 ? TL_TYPE_F32 : TL_TYPE_F64))
            return NULL;
        return tli_float_write(to, size == 4 ? TLI_F32 : TLI_F64, tli_load_bits(from, size));
    case TL_KIND_ENUM:
        return type == TL_TYPE_NAME
                   ? tli_write_known_enum(saver, field.values, field.value_count, from, size, to)
                   : NULL;
    case TL_KIND_LINK:
    case TL_KIND_NEED:
        if (type != (field.kind == TL_KIND_LINK ? TL_TYPE_LINK : TL_TYPE_NEED))
            return NULL;
        return tli_write_plain_pointer(saver, field.target, type, tli_load_bits(from, size), to);
    default:
        return NULL;
    }
}

TLI_INLINE bool tli_quick_save(tl_saver *saver, tli_quick_field field, const void *from)
{
    tl_writer *writer = saver->writer;
    tl_out *out = &writer->out;
    uint32_t branch = tli_layouts_branch(&writer->layouts, writer->branch)->last_taken;
    if (!branch || out->open.count || out->has_key ||
        out->bytes.capacity - out->bytes.count < TLI_SLACK)
        return false;
    const tli_branch *next = tli_layouts_branch(&writer->layouts, branch);
    uint8_t *end =
        strcmp(next->name.data, field.name) == 0
            ? tli_quick_write(saver, field, from, next->type, out->bytes.items + out->bytes.count)
            : NULL;
    if (!end)
        return false;
    writer->branch = branch;
    out->bytes.count = (size_t)(end - out->bytes.items);
    out->field++;
    return true;
}

TLI_INLINE bool tli_quick_visit(tl_call *call, tli_quick_field field, void *at)
{
    if (call->callback != TLI_IN_VISIT || !tli_call_ok(call) || !field.name)
        return false;
    return call->loader ? tli_quick_load(call->loader, field, at)
                        : tli_quick_save(call->saver, field, at);
}

#endif
