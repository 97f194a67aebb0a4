#include "save/put.h"

#include "base/utf8.h"

bool tli_put_name_first(tl_saver *saver, const char *name)
{
    tl_out *out = &saver->writer->out;
    const tli_container *open = tli_out_innermost(out);
    if (name && open && open->type != TL_TYPE_STRUCT)
        tli_fail(out->error, TL_ERR_USAGE, "the items of a list or map have no names");
    else if (name)
        tl_put_key(out, name);
    else if (open ? open->type == TL_TYPE_STRUCT && open->count % 2 == 0 : !out->has_key)
        tli_fail(out->error, TL_ERR_USAGE, "a field's name is null");
    return !tli_failed(out->error);
}

uint8_t *tli_put_enter_slowly(tl_saver *saver, const char *name, tl_type type)
{
    tl_writer *writer = saver->writer;
    tl_out *out = &writer->out;
    if (name && !out->open.count && !out->has_key) {
        tli_branch *next = tli_layouts_extend(&writer->layouts, writer->branch, name, type);
        writer->branch = next ? next : writer->branch;
    } else if (tli_put_name_first(saver, name)) {
        tli_out_enter(out, type);
    }
    return tli_failed(out->error) ? NULL : tli_out_reserve(out, 0);
}

/* ---- Values of varying size ---- */

/* A value that its field's `usual` type cannot hold gives the node another layout. Only the out
 * knows which field that is, so a stencil is left, with no error. */
static bool retype(tl_saver *saver, tl_type usual, tl_type type)
{
    tl_writer *writer = saver->writer;
    saver->unusual |= !writer->out.accepting;
    return writer->out.accepting && (writer->out.open.count || writer->branch->type != usual ||
                                     tli_writer_retype(writer, type));
}

uint8_t *tli_text_write(tl_saver *saver, uint8_t *at, const char *text, size_t size)
{
    tl_out *out = &saver->writer->out;
    uint8_t *head = tli_room_at(out, at, size);
    if (!head)
        return NULL;
    at = tli_head_write(head, TLI_TEXT, size);
    if (tli_is_utf8_padded(memcpy(at, text, size), size))
        return at + size;
    *head ^= (TLI_TEXT ^ TLI_BYTES) << 5;
    out->has_opaque_bytes = true;
    return retype(saver, TL_TYPE_TEXT, TL_TYPE_BYTES) ? at + size : NULL;
}

/* A field does not say whether it is signed, which matters once it is widened. So this goes by its
 * names, and else takes an int for signed and anything shorter for unsigned. */
static bool is_signed_enum(const tl_field *field)
{
    for (size_t i = 0; i < field->value_count; i++)
        if (field->values[i].value < 0 ||
            (uint64_t)field->values[i].value > tli_mask(field->size) / 2)
            return field->values[i].value < 0;
    return field->size >= 4;
}

uint8_t *tli_nameless_write(tl_saver *saver, uint8_t *at, const tli_op *op, uint64_t value)
{
    uint64_t mask = tli_mask(op->field->size);
    bool is_negative = value > mask / 2 && is_signed_enum(op->field);
    if (tli_failed(saver->call.error) ||
        !retype(saver, TL_TYPE_NAME,
                is_negative || value <= INT64_MAX ? TL_TYPE_INT : TL_TYPE_UINT))
        return NULL;
    return is_negative ? tli_head_write(at, TLI_NEGATIVE, ~value & mask)
                       : tli_head_write(at, TLI_UNSIGNED, value);
}

/* A list of names, and a number for the bits that have none. A name for several bits is used only
 * where they have none of their own, since a later release may add to it. */
static uint8_t *write_flags(tl_saver *saver, uint8_t *at, const tli_op *op, uint64_t bits)
{
    const tl_field *field = op->field;
    tl_out *out = &saver->writer->out;
    uint64_t named[64];
    size_t count = 0;
    uint64_t left = bits;
    for (size_t i = 0; left && i < 2 * field->value_count; i++) {
        uint64_t flag =
            (uint64_t)field->values[i % field->value_count].value & tli_mask(field->size);
        if ((flag & left) && !(flag & ~bits) && (i >= field->value_count || !(flag & (flag - 1)))) {
            named[count++] = flag;
            left &= ~flag;
        }
    }
    if (out->open.count >= out->nesting_limit)
        tli_fail_limit(out->error, "a value's nesting", "nesting", out->nesting_limit);
    if (tli_failed(out->error) || !(at = tli_room_at(out, at, count * TLI_LONGEST_HEAD)))
        return NULL;
    at = tli_head_write(at, TLI_LIST, count + (left != 0));
    for (size_t i = 0; at && i < count; i++)
        at = tli_enum_write(saver, at, op, named[i], true);
    return at && left ? tli_head_write(at, TLI_UNSIGNED, left) : at;
}

static uint8_t *write_bytes(tl_out *out, uint8_t *at, const char *from, size_t count, size_t width)
{
    assert(width);
    if (!(at = tli_room_at(out, at, count > SIZE_MAX / width ? SIZE_MAX : count * width)))
        return NULL;
    at = tli_head_write(at, TLI_BYTES, count * width);
    tli_copy_numbers(at, from, count * width, width);
    out->has_opaque_bytes = true;
    return at + count * width;
}

uint8_t *tli_packed_write(tl_out *out, uint8_t *at, tl_element element, const void *numbers,
                          size_t count)
{
    at = tli_room_at(out, at, 0);
    return at ? write_bytes(out, tli_wide_write(at, TLI_TAG, tli_element_tag(element), 1), numbers,
                            count, tli_element_size(element))
              : NULL;
}

bool tli_counted_items(tl_error *error, const tl_field *field, const char **from, size_t *count)
{
    size_t width = tli_element_size(field->count_type);
    const char *at = *from - field->offset + field->count_offset;
    uint64_t stored = tli_load_bits(at, width);
    if (tli_is_signed(field->count_type) && tli_load_signed(at, width) < 0)
        return tli_fail(error, TL_ERR_RANGE, "the list's count is %" PRId64,
                        tli_load_signed(at, width));
    if (stored > (field->count ? field->count : SIZE_MAX / field->size) ||
        stored > tli_most_of(field->capacity_type))
        return tli_fail(error, TL_ERR_RANGE,
                        "the list's count is %" PRIu64 ", which is more than it can hold", stored);
    *count = (size_t)stored;
    if (!field->count)
        memcpy((void *)from, *from, sizeof(char *));
    return *from || !stored ||
           tli_fail(error, TL_ERR_RANGE, "the list's count is %" PRIu64 ", but its pointer is null",
                    stored);
}

uint8_t *tli_varying_write(tl_saver *saver, uint8_t *at, const tli_op *op, unsigned code,
                           const char *from)
{
    tl_out *out = &saver->writer->out;
    const tl_field *field = op->field;
    size_t count;
    if (code == TLI_CODE_CHARS) {
        const char *end = memchr(from, 0, field->size);
        if (end)
            return tli_text_write(saver, at, from, (size_t)(end - from));
        tli_fail(out->error, TL_ERR_RANGE, "char[%zu] holds no NUL, so it could not be loaded",
                 field->size);
        return NULL;
    }
    if (code == TLI_CODE_TEXT) {
        tl_text text = tli_adapter(field)->get_text(from);
        return tli_text_write(saver, at, text.data, text.size);
    }
    if (code == TLI_CODE_STRING) {
        memcpy((void *)&from, from, sizeof(char *));
        if (from)
            return tli_text_write(saver, at, from, strlen(from));
    } else if (code == TLI_CODE_CATALOG) {
        uint64_t entry = tli_load_bits(from, field->size);
        if (entry != (field->null_value & tli_mask(field->size)) ||
            tli_is_entry_zero(&saver->names, &saver->call, op))
            return (at = tli_room_at(out, at, 0)) ? tli_enum_write(saver, at, op, entry, true)
                                                  : NULL;
    } else if (code == TLI_CODE_FLAGS) {
        return write_flags(saver, at, op, tli_load_bits(from, field->size));
    } else if (code == TLI_CODE_BYTES) {
        return write_bytes(out, at, from, field->size, 1);
    } else if (code == TLI_CODE_ARRAY) {
        return tli_array_items(out->error, field, &from, &count)
                   ? tli_packed_write(out, at, op->item_code, from, count)
                   : NULL;
    }
    if ((at = tli_room_at(out, at, 0)))
        *at++ = TLI_NULL;
    return at;
}

/* The adapter sees the value as a list's only item. */
uint8_t *tli_custom_visit(tl_saver *saver, uint8_t *at, const tl_adapter *adapter, const char *from,
                          size_t nesting)
{
    tl_call *call = &saver->call;
    tl_out *out = &saver->writer->out;
    size_t depth = out->open.count;
    bool accepting = out->accepting;
    tli_callback callback = call->callback;
    out->nesting_limit += 1 - (uint64_t)nesting;
    if (tli_out_open(out, TL_TYPE_LIST, at)) {
        out->accepting = true;
        call->callback = TLI_IN_VISIT;
        adapter->visit(call, adapter->data, (void *)from);
        if (out->open.count != depth + 1 || out->open.items[depth].count != 1)
            tli_fail(call->error, TL_ERR_USAGE, "an adapter's `visit` must visit one whole value");
    }
    out->nesting_limit -= 1 - (uint64_t)nesting;
    out->open.count = depth;
    out->accepting = accepting;
    call->callback = callback;
    return tli_failed(call->error) ? NULL : tli_out_reserve(out, 0);
}

/* ---- Containers ---- */

bool tli_put_begin(tl_saver *saver, const char *name, tl_type type, size_t count)
{
    uint8_t *at = tli_put_enter(saver, name, TL_TYPE_ANY);
    if (!at)
        return false;
    if (type == TL_TYPE_STRUCT)
        at = tli_wide_write(at, TLI_TAG, TLI_TAG_STRUCT, 2) + 1;
    else
        at = tli_head_write(at, type == TL_TYPE_LIST ? TLI_LIST : TLI_MAP, count);
    tli_container *open = tli_out_open(&saver->writer->out, type, at);
    if (!open)
        return false;
    open->wanted = (uint64_t)count << (type == TL_TYPE_MAP);

    open->by_visit = true;
    return !tli_failed(saver->call.error);
}

bool tli_put_end(tl_saver *saver)
{
    tl_out *out = &saver->writer->out;
    const tli_container *open = tli_out_innermost(out);
    if (!open || !open->by_visit || (open->type == TL_TYPE_STRUCT && open->count % 2))
        return tli_fail(out->error, TL_ERR_USAGE, "%s",
                        !open            ? "tl_visit_end with nothing open"
                        : open->by_visit ? "a key has no value"
                                         : "tl_visit_end does not match what is open");
    if (open->type != TL_TYPE_STRUCT) {
        if (open->count != open->wanted)
            return tli_fail(out->error, TL_ERR_USAGE,
                            "`visit` announced %" PRIu64 " items and wrote %" PRIu64, open->wanted,
                            open->count);
        out->open.count--;
        tli_out_leave(out, out->bytes.items + out->bytes.count);
    } else {
        tli_out_close(out);
    }
    return !tli_failed(out->error);
}

static bool put_member(tl_saver *saver, const tli_op *op, size_t index, const char *holder)
{
    tli_op room;
    const tli_op *member = tli_call_member(&saver->call, op, index, &room);
    const char *name = member ? tli_field_name(member->field) : NULL;
    if (member && tli_put(saver, name, member, member->code, holder + member->field->offset))
        return true;
    tli_error_prepend(&saver->inside, ".%.63s", name ? name : "");
    return false;
}

static bool put_struct(tl_saver *saver, const char *name, const tli_op *op, const char *from)
{
    bool good = tli_put_begin(saver, name, TL_TYPE_STRUCT, 0);
    for (size_t i = 0; good && i < op->field->field_count; i++)
        good = put_member(saver, op, i, from);
    return good && tli_put_end(saver);
}

/* A load takes the first case that has a name. The registry has checked its own tables. */
static bool is_first_of_its_name(tl_saver *saver, const tl_field *field, size_t index)
{
    const char *name = tli_field_name(&field->fields[index]);
    for (size_t i = 0; name && i < index; i++)
        if (tli_field_name(&field->fields[i]) &&
            strcmp(tli_field_name(&field->fields[i]), name) == 0)
            return tli_fail(saver->call.error, TL_ERR_USAGE,
                            "two cases of a union have one name, \"%.63s\"; give each its own",
                            name);
    return true;
}

static bool put_union(tl_saver *saver, const char *name, const tli_op *op, const char *from)
{
    const tl_field *field = op->field;
    uint64_t tag = tli_load_bits(from, field->size);
    if (!tli_put_begin(saver, name, TL_TYPE_STRUCT, 0))
        return false;
    for (size_t i = 0; i < field->field_count; i++)
        if (((uint64_t)field->fields[i].when & tli_mask(field->size)) == tag)
            return (op->members || is_first_of_its_name(saver, field, i)) &&
                   put_member(saver, op, i, from - field->offset) && tli_put_end(saver);
    return tli_fail(saver->call.error, TL_ERR_RANGE, "the union has no case for the tag %" PRId64,
                    tli_load_signed(from, field->size));
}

static bool put_list(tl_saver *saver, const char *name, const tli_op *op, const char *from)
{
    size_t count;
    bool good = tli_array_items(saver->call.error, op->field, &from, &count) &&
                tli_put_begin(saver, name, TL_TYPE_LIST, count);
    for (size_t i = 0; good && i < count; i++)
        if (!(good = tli_put(saver, NULL, op, op->item_code, from + i * op->field->size)))
            tli_error_prepend(&saver->inside, "[%zu]", i);
    return good && tli_put_end(saver);
}

bool tli_put(tl_saver *saver, const char *name, const tli_op *op, unsigned code, const char *from)
{
    tl_out *out = &saver->writer->out;
    if (code == TLI_CODE_STRUCT)
        return put_struct(saver, name, op, from);
    if (code == TLI_CODE_UNION)
        return put_union(saver, name, op, from);
    if (code == TLI_CODE_ARRAY && op->item_code > TL_F64)
        return put_list(saver, name, op, from);
    uint8_t *at = tli_put_enter(saver, name, tli_code_type(code, op->field));
    if (!at)
        return false;
    if (code <= TLI_CODE_BOOL)
        at = tli_number_write(at, code, from);
    else if (code == TLI_CODE_ENUM)
        at = tli_enum_write(saver, at, op, tli_load_bits(from, op->field->size), out->open.count);
    else if (code == TLI_CODE_LINK || code == TLI_CODE_NEED)
        at = tli_reference_write(saver, at, op, from);
    else if (code == TLI_CODE_CUSTOM)
        at = tli_custom_write(saver, at, tli_adapter(op->field), from, 0);
    else
        at = tli_varying_write(saver, at, op, code, from);
    if (!at || tli_failed(out->error))
        return false;
    tli_out_leave(out, at);
    return true;
}
