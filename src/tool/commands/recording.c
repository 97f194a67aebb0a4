/* A value is its type in one byte, and then its content. A container's items end with an absent
 * value. Names are kept as pointers, since they last as long as the reader. */
#include "commands/recording.h"

#include "base/varint.h"
#include "text/forms.h"

typedef struct node_head {
    uint64_t id;
    const char *slot;
    size_t field_count;
    uint32_t layout;
    uint32_t depth;
} node_head;

typedef struct cursor {
    const uint8_t *at;
    tl_out *out;
} cursor;

static bool is_container(tl_type type)
{
    return type == TL_TYPE_LIST || type == TL_TYPE_MAP || type == TL_TYPE_STRUCT ||
           type == TL_TYPE_TAG;
}

static void record_number(buffer *out, uint64_t number)
{
    uint8_t bytes[10];
    buffer_add(out, bytes, (size_t)(tli_varint_put(bytes, number) - bytes));
}

static void record_run(buffer *out, const void *data, size_t size)
{
    record_number(out, size);
    buffer_add(out, data, size);
}

static const char *take_name(cursor *c)
{
    const char *name = NULL;
    memcpy((void *)&name, c->at, sizeof name);
    c->at += sizeof name;
    return name;
}

static void record_scalar(buffer *out, tl_value value)
{
    if (is_reference(value.type)) {
        record_number(out, tl_value_id(value));
    } else if (is_float(value.type)) {
        record_number(out, tl_value_float_bits(value));
    } else if (value.type == TL_TYPE_BOOL) {
        record_number(out, tl_value_bool(value));
    } else if (value.type == TL_TYPE_INT) {
        record_number(out, (uint64_t)tl_value_int(value));
    } else if (value.type == TL_TYPE_UINT) {
        record_number(out, tl_value_uint(value));
    } else if (value.type == TL_TYPE_NAME) {
        const char *name = tl_value_text(value).data;
        buffer_add(out, (const void *)&name, sizeof name);
    } else if (value.type == TL_TYPE_TEXT) {
        tl_text text = tl_value_text(value);
        record_run(out, text.data, text.size);
    } else if (value.type != TL_TYPE_ABSENT) {
        tl_bytes bytes = value.type == TL_TYPE_BYTES ? tl_value_bytes(value) : tl_value_cbor(value);
        record_run(out, bytes.data, bytes.size);
    }
}

static void replay_scalar(cursor *c, tl_type type)
{
    uint64_t number = type == TL_TYPE_ABSENT || type == TL_TYPE_NAME ? 0 : tli_varint_take(&c->at);
    if (type == TL_TYPE_ABSENT) {
        tl_put_absent(c->out);
    } else if (type == TL_TYPE_NAME) {
        tl_put_name(c->out, take_name(c));
    } else if (is_reference(type)) {
        tl_put_reference(c->out, type, number);
    } else if (is_float(type)) {
        tl_put_float_bits(c->out, type, number);
    } else if (type == TL_TYPE_BOOL) {
        tl_put_bool(c->out, number != 0);
    } else if (type == TL_TYPE_INT) {
        tl_put_int(c->out, (int64_t)number);
    } else if (type == TL_TYPE_UINT) {
        tl_put_uint(c->out, number);
    } else {
        if (type == TL_TYPE_TEXT)
            tl_put_text(c->out, (const char *)c->at, (size_t)number);
        else
            (type == TL_TYPE_BYTES ? tl_put_bytes : tl_put_cbor)(c->out, c->at, (size_t)number);
        c->at += number;
    }
}

static void record_value(buffer *out, tl_value value)
{
    buffer_add_char(out, (char)value.type);
    if (!is_container(value.type)) {
        record_scalar(out, value);
        return;
    }
    if (value.type == TL_TYPE_TAG)
        record_number(out, tl_value_tag(value));
    tl_items items = tl_value_items(value);
    for (tl_value item; tl_items_next(&items, &item);)
        record_value(out, item);
    buffer_add_char(out, TL_TYPE_ABSENT);
}

static void replay_value(cursor *c)
{
    tl_type type = (tl_type)*c->at++;
    if (!is_container(type)) {
        replay_scalar(c, type);
        return;
    }
    if (type == TL_TYPE_TAG)
        tl_put_begin_tag(c->out, tli_varint_take(&c->at));
    else if (type == TL_TYPE_STRUCT)
        tl_put_begin_struct(c->out);
    else
        (type == TL_TYPE_MAP ? tl_put_begin_map : tl_put_begin_list)(c->out);
    while (*c->at != TL_TYPE_ABSENT) {
        if (type == TL_TYPE_STRUCT) {
            c->at++;
            tl_put_key(c->out, take_name(c));
        }
        replay_value(c);
    }
    c->at++;
    tl_put_end(c->out);
}

void record_node(buffer *out, const tl_node *node, uint32_t layout)
{
    node_head head = {node->id, node->slot, node->layout->field_count, layout, node->depth};
    buffer_add(out, &head, sizeof head);
    for (size_t i = 0; i < head.field_count; i++)
        record_value(out, tl_node_field(node, i));
}

void replay_node(tl_writer *writer, const char *recording)
{
    node_head head;
    memcpy(&head, recording, sizeof head);
    cursor c = {(const uint8_t *)recording + sizeof head,
                tl_writer_begin_node(writer, head.layout, head.depth, head.id, head.slot)};
    for (size_t i = 0; i < head.field_count; i++)
        replay_value(&c);
    tl_writer_end_node(writer);
}
