/* Reading the engine's memory into values, as its ops say. A function that takes `at`, which has
 * TLI_SLACK bytes of room, returns the end of what it wrote there; null on failure. */
#ifndef TLI_PUT_H
#define TLI_PUT_H

#include "classes/numbers.h"
#include "save/identify.h"

/* Saves the field, or with its `item_code` one item of it, that lies at `from`. It becomes the next
 * value of the node, which is called `name` unless it has its key already or needs none. */
bool tli_put(tl_saver *saver, const char *name, const tli_op *op, unsigned code, const char *from);

/* Containers that `visit` opens. */
bool tli_put_begin(tl_saver *saver, const char *name, tl_type type, size_t count);
bool tli_put_end(tl_saver *saver);

/* Gives the value its key; false if it must have none, or lacks one. */
bool tli_put_name_first(tl_saver *saver, const char *name);
uint8_t *tli_put_enter_slowly(tl_saver *saver, const char *name, tl_type type);

/* Starts the next value, and returns where it goes. End it with tli_out_leave. */
TLI_INLINE uint8_t *tli_put_enter(tl_saver *saver, const char *name, tl_type type)
{
    tl_writer *writer = saver->writer;
    tl_out *out = &writer->out;
    tli_container *open = tli_out_innermost(out);
    if (TLI_UNLIKELY(out->bytes.capacity - out->bytes.count < 2 * (size_t)TLI_SLACK))
        return tli_put_enter_slowly(saver, name, type);
    if (!open) {
        tli_branch *next = writer->branch->recent[0];
        if (TLI_UNLIKELY(!name || out->has_key || !tli_branch_adds(next, name, type)))
            return tli_put_enter_slowly(saver, name, type);
        writer->branch = next;
    } else if (open->type == TL_TYPE_STRUCT && name && open->count % 2 == 0) {
        uint32_t key = tli_writer_name(writer, name);
        open->count++;
        return tli_head_write(out->bytes.items + out->bytes.count, TLI_UNSIGNED, key);
    } else if (TLI_UNLIKELY(name || open->type > TL_TYPE_MAP)) {
        return tli_put_enter_slowly(saver, name, type);
    }
    return out->bytes.items + out->bytes.count;
}

/* Room for `size` bytes at `at`, which may move, and TLI_SLACK beyond. */
TLI_INLINE uint8_t *tli_room_at(tl_out *out, uint8_t *at, size_t size)
{
    out->bytes.count = (size_t)(at - out->bytes.items);
    return tli_out_reserve(out, size);
}

uint8_t *tli_nameless_write(tl_saver *saver, uint8_t *at, const tli_op *op, uint64_t value);

TLI_INLINE uint8_t *tli_enum_write(tl_saver *saver, uint8_t *at, const tli_op *op, uint64_t value,
                                   bool with_tag)
{
    uint32_t name = tli_name_of(&saver->names, &saver->call, saver->writer, op, value);
    if (TLI_UNLIKELY(!name))
        return tli_nameless_write(saver, at, op, value);
    if (with_tag)
        at = tli_wide_write(at, TLI_TAG, TLI_TAG_NAME, 2);
    return tli_head_write(at, TLI_UNSIGNED, name - 1);
}

TLI_INLINE uint8_t *tli_reference_write(tl_saver *saver, uint8_t *at, const tli_op *op,
                                        const char *from)
{
    tl_writer *writer = saver->writer;
    tl_type type = tli_reference_type(op->field);
    uint64_t id = tli_reference_id(saver, op, from);

    if (!tli_writer_log(writer, tli_logged(id, writer->out.field, type, tli_demand(op))))
        return NULL;
    if (writer->out.open.count)
        at = tli_wide_write(at, TLI_TAG, tli_reference_tag(type), 2);
    saver->wide_ids |= id > UINT32_MAX;
    return saver->wide_ids ? tli_wide_write(at, TLI_UNSIGNED, id, 8)
                           : tli_wide_write(at, TLI_UNSIGNED, id, 4);
}

/* As bytes unless it is UTF-8. */
uint8_t *tli_text_write(tl_saver *saver, uint8_t *at, const char *text, size_t size);
uint8_t *tli_packed_write(tl_out *out, uint8_t *at, tl_element element, const void *numbers,
                          size_t count);
/* Text, bytes, flags, a catalog entry, packed numbers or an empty case. */
uint8_t *tli_varying_write(tl_saver *saver, uint8_t *at, const tli_op *op, unsigned code,
                           const char *from);

uint8_t *tli_custom_visit(tl_saver *saver, uint8_t *at, const tl_adapter *adapter, const char *from,
                          size_t nesting);

/* For TL_KIND_CUSTOM. `nesting` counts the containers around it that the out has not opened. */
TLI_INLINE uint8_t *tli_custom_write(tl_saver *saver, uint8_t *at, const tl_adapter *adapter,
                                     const char *from, size_t nesting)
{
    enum {
        ROOM = 512,
        DEEPEST = 32
    };
    tl_call *call = &saver->call;
    tl_out *out = &saver->writer->out;
    if (TLI_BIG_ENDIAN || !adapter->put || out->open.count + nesting + DEEPEST > out->nesting_limit)
        return tli_custom_visit(saver, at, adapter, from, nesting);
    const uint8_t *last = out->bytes.items + out->bytes.capacity - TLI_SLACK;
    tli_callback callback = call->callback;
    call->callback = TLI_IN_OTHER;
    uint8_t *end = last - at >= ROOM
                       ? adapter->put(call, call->layer.state, adapter->data, from, at, last)
                       : NULL;
    call->callback = callback;
    out->has_opaque_bytes = true;
    return tli_failed(call->error) ? NULL
           : end                   ? end
                                   : tli_custom_visit(saver, at, adapter, from, nesting);
}

/* Gives the items of the array at `from`, unless its count is impossible. */
bool tli_counted_items(tl_error *error, const tl_field *field, const char **from, size_t *count);

TLI_INLINE bool tli_array_items(tl_error *error, const tl_field *field, const char **from,
                                size_t *count)
{
    *count = field->count;
    if (field->count_type != TL_ADAPTED)
        return !field->count_type || tli_counted_items(error, field, from, count);
    *from = tli_adapter(field)->items(tli_adapter(field)->data, (void *)*from, count);
    return true;
}

#endif
