#include "harness/calls.h"

enum {
    DEEPEST_VALUE = 6,
    MOST_FIELDS = 5,
    MOST_DATA = 40
};

static const char *const names[MOST_FIELDS + 1] = {"a", "b", "", "caf\303\251", "?x", "header"};

/* One call that puts a scalar or opens a container. */
typedef struct choice {
    tl_type type;
    uint64_t bits;
    const char *name;
    tl_element element;
    size_t size; /* Of `data`, or the items in a container. */
    uint8_t data[MOST_DATA];
} choice;

static const char *pick_name(rng *script)
{
    return names[rng_below(script, TL_COUNT(names))];
}

static uint64_t pick_bits(rng *script)
{
    uint64_t shape = rng_below(script, 16);
    uint64_t bits =
        shape % 8 == 7 ? rng_next(script) : rng_below(script, 256U << 8 * (shape % 8 / 2 % 3));
    return shape < 8 ? bits : ~bits;
}

static choice pick_value(rng *script, tl_type type, unsigned nesting)
{
    bool typed = type != TL_TYPE_ANY;
    if (!typed)
        type = (tl_type)rng_between(script, TL_TYPE_BOOL, TL_TYPE_TAG);
    choice value = {.type = type, .bits = pick_bits(script)};
    if (type == TL_TYPE_UINT && !typed) {
        value.bits |= UINT64_C(1) << 63;
    } else if (type == TL_TYPE_F16 || type == TL_TYPE_F32) {
        value.bits &= type == TL_TYPE_F16 ? UINT16_MAX : UINT32_MAX;
    } else if (type == TL_TYPE_NAME) {
        value.name = names[value.bits % TL_COUNT(names)];
    } else if (type == TL_TYPE_TEXT || type == TL_TYPE_BYTES || type == TL_TYPE_PACKED) {
        value.element =
            type == TL_TYPE_PACKED ? (tl_element)rng_between(script, TL_U8, TL_F64) : TL_U8;
        value.size = (size_t)(value.bits % MOST_DATA);
        value.size -= value.size % tl_element_size(value.element);
        rng_fill(script, value.data, value.size);
    } else if (type >= TL_TYPE_LIST && type <= TL_TYPE_STRUCT && nesting < DEEPEST_VALUE) {
        value.size = (size_t)(value.bits % (type == TL_TYPE_STRUCT ? TL_COUNT(names) : 32));
        if (value.size > script->script_size)
            value.size = 0;
    } else if (type == TL_TYPE_TAG) {
        value.bits = value.bits % 64; /* None of these means anything to the format. */
        value.type = nesting < DEEPEST_VALUE ? TL_TYPE_TAG : TL_TYPE_NULL;
        value.size = 1;
    }
    return value;
}

static void put_choice(tl_out *out, const choice *value)
{
    switch (value->type) {
    case TL_TYPE_BOOL:
        tl_put_bool(out, value->bits & 1);
        break;
    case TL_TYPE_INT:
        tl_put_int(out, (int64_t)value->bits);
        break;
    case TL_TYPE_UINT:
        tl_put_uint(out, value->bits);
        break;
    case TL_TYPE_F16:
    case TL_TYPE_F32:
    case TL_TYPE_F64:
        tl_put_float_bits(out, value->type, value->bits);
        break;
    case TL_TYPE_TEXT:
        tl_put_text(out, (const char *)value->data, value->size);
        break;
    case TL_TYPE_BYTES:
        tl_put_bytes(out, value->data, value->size);
        break;
    case TL_TYPE_NAME:
        tl_put_name(out, value->name);
        break;
    case TL_TYPE_PACKED:
        tl_put_packed(out, value->element, value->data,
                      value->size / tl_element_size(value->element));
        break;
    case TL_TYPE_LIST:
        tl_put_begin_list(out);
        break;
    case TL_TYPE_MAP:
        tl_put_begin_map(out);
        break;
    case TL_TYPE_STRUCT:
        tl_put_begin_struct(out);
        break;
    case TL_TYPE_TAG:
        tl_put_begin_tag(out, value->bits);
        break;
    case TL_TYPE_NULL:
        tl_put_null(out);
        break;
    case TL_TYPE_UNDEFINED:
        tl_put_cbor(out, "\367", 1);
        break;
    default:
        tl_put_reference(out, value->type, value->bits);
    }
}

static bool holds(const choice *value, const void *data, size_t size)
{
    return size == value->size && memcmp(data, value->data, size) == 0;
}

static bool is_choice(tl_value found, const choice *value)
{
    uint8_t numbers[MOST_DATA];
    switch (found.type == value->type ? found.type : TL_TYPE_ABSENT) {
    case TL_TYPE_ABSENT:
        return false;
    case TL_TYPE_BOOL:
        return tl_value_bool(found) == (value->bits & 1);
    case TL_TYPE_INT:
        return tl_value_int(found) == (int64_t)value->bits;
    case TL_TYPE_UINT:
        return tl_value_uint(found) == value->bits;
    case TL_TYPE_F16:
    case TL_TYPE_F32:
    case TL_TYPE_F64:
        return tl_value_float_bits(found) == value->bits;
    case TL_TYPE_TEXT:
        return holds(value, tl_value_text(found).data, tl_value_text(found).size);
    case TL_TYPE_BYTES:
        return holds(value, tl_value_bytes(found).data, tl_value_bytes(found).size);
    case TL_TYPE_NAME:
        return strcmp(tl_value_text(found).data, value->name) == 0;
    case TL_TYPE_PACKED: {
        size_t width = tl_element_size(value->element);
        size_t count = tl_value_unpack(found, value->element, numbers, MOST_DATA / width);
        return tl_value_element(found) == value->element && holds(value, numbers, count * width);
    }
    case TL_TYPE_LIST:
    case TL_TYPE_MAP:
    case TL_TYPE_STRUCT:
        return tl_value_count(found) == value->size;
    case TL_TYPE_TAG:
        return tl_value_tag(found) == value->bits;
    case TL_TYPE_NULL:
    case TL_TYPE_UNDEFINED:
        return true;
    default:
        return tl_value_id(found) == value->bits;
    }
}

/* ---- Proper calls. The script is played twice: to write, and to know what to expect. ---- */

/* Puts a value into `out`, or without an `out` compares it with `found`. */
static void play_value(rng *script, tl_type type, unsigned nesting, tl_out *out, tl_value found)
{
    choice value = pick_value(script, type, nesting);
    while (value.type == TL_TYPE_TEXT && !tl_is_utf8((const char *)value.data, value.size))
        value.size--;
    if (out)
        put_choice(out, &value);
    REQUIRE(out || is_choice(found, &value), "a %s came back as another %s",
            tl_type_name(value.type), tl_type_name(found.type));
    if (value.type != TL_TYPE_TAG && (value.type < TL_TYPE_LIST || value.type > TL_TYPE_STRUCT))
        return;
    tl_items items = tl_value_items(found);
    for (size_t i = 0; i < value.size << (value.type == TL_TYPE_MAP); i++) {
        tl_value item = {0};
        if (value.type == TL_TYPE_STRUCT && out)
            tl_put_key(out, names[i]);
        else if (value.type == TL_TYPE_STRUCT)
            item = tl_value_find(found, names[i]);
        else if (!out)
            tl_items_next(&items, &item);
        play_value(script, TL_TYPE_ANY, nesting + 1, out, item);
    }
    if (out)
        tl_put_end(out);
}

typedef struct node_choice {
    tl_layout_field fields[MOST_FIELDS];
    tl_layout layout;
    uint32_t depth;
    uint64_t id;
    const char *slot;
} node_choice;

static void pick_node(rng *script, uint32_t deepest, node_choice *node)
{
    node->layout = (tl_layout){.class_name = pick_name(script), .fields = node->fields};
    node->layout.ready_after_children = rng_chance(script, 20);
    node->layout.field_count = (size_t)rng_below(script, MOST_FIELDS + 1);
    for (size_t i = 0; i < node->layout.field_count; i++)
        node->fields[i] = (tl_layout_field){
            names[i], (tl_type)rng_between(script, TL_TYPE_ANY, TL_TYPE_WEAK_NEED)};
    node->depth = (uint32_t)rng_below(script, deepest + 1);
    node->id = pick_bits(script);
    node->slot = node->depth > 0 && rng_chance(script, 30) ? pick_name(script) : NULL;
}

static tl_out *begin_node(tl_writer *writer, const node_choice *node)
{
    return tl_writer_begin_node(writer, tl_writer_add_layout(writer, &node->layout), node->depth,
                                node->id, node->slot);
}

static const tl_node *expect_node(tl_reader *reader, const node_choice *node)
{
    const tl_node *found;
    REQUIRE(tl_reader_next(reader, &found), "a node did not come back");
    REQUIRE(found->id == node->id && found->depth == node->depth &&
                strcmp(found->class_name, node->layout.class_name) == 0 &&
                found->layout->ready_after_children == node->layout.ready_after_children &&
                (node->slot ? found->slot && strcmp(found->slot, node->slot) == 0 : !found->slot),
            "node %" PRIu64 " came back as another", found->number);
    return found;
}

/* The layout's fields, and perhaps further ones. */
static void play_fields(rng *script, const tl_layout *layout, tl_out *out, const tl_node *found)
{
    for (size_t i = 0; i < TL_COUNT(names); i++) {
        bool further = i >= layout->field_count;
        tl_value value = tl_node_find(found, names[i]);
        if (rng_chance(script, further ? 15 : 90))
            play_value(script, further ? TL_TYPE_ANY : layout->fields[i].type, 0,
                       out && further ? tl_put_key(out, names[i]) : out, value);
        else if (out && !further)
            tl_put_absent(out);
        else
            REQUIRE(value.type == TL_TYPE_ABSENT, "a field came out of nowhere");
    }
}

/* One of `writer` and `reader` is null. */
static void play_nodes(rng script, tl_writer *writer, tl_reader *reader)
{
    node_choice node;
    for (uint32_t deepest = 0; script.script_size > 0; deepest = node.depth + 1) {
        pick_node(&script, deepest, &node);
        play_fields(&script, &node.layout, writer ? begin_node(writer, &node) : NULL,
                    reader ? expect_node(reader, &node) : NULL);
        if (writer)
            tl_writer_end_node(writer);
    }
}

void check_proper_calls(rng script)
{
    tl_buffer save = {0};
    tl_error error;
    tl_write_options options = {.compression = (int32_t)rng_below(&script, 6) - 2,
                                .unchecked = true};
    tl_writer *writer = tl_writer_open_sink(&(tl_sink){.buffer = &save}, &options);
    play_nodes(script, writer, NULL);
    REQUIRE(tl_writer_commit(writer, &error), "proper calls failed: %s", error.message);

    tl_reader *reader =
        tl_reader_open_source(&(tl_source){.data = save.data, .size = save.size}, NULL);
    play_nodes(script, NULL, reader);
    const tl_node *node;
    REQUIRE(!tl_reader_next(reader, &node), "a node came out of nowhere");
    REQUIRE(tl_reader_close(reader, &error), "what was written cannot be read: %s", error.message);
    tl_buffer_release(&save);
}

/* ---- Any calls ---- */

static void make_any_call(rng *script, tl_writer *writer, tl_out **out)
{
    node_choice node;
    choice value;
    switch (rng_below(script, 8)) {
    case 0:
        tl_writer_end_node(writer);
        pick_node(script, 3, &node);
        *out = begin_node(writer, &node);
        break;
    case 1:
        tl_put_key(*out, pick_name(script));
        break;
    case 2:
        tl_put_end(*out);
        break;
    case 3:
        tl_put_absent(*out);
        break;
    case 4:
        tl_writer_add_external(writer, pick_bits(script));
        break;
    case 5:
        value = pick_value(script, TL_TYPE_BYTES, 0);
        tl_put_cbor(*out, value.data, value.size);
        break;
    default:
        value = pick_value(script, TL_TYPE_ANY, 0);
        put_choice(*out, &value);
    }
}

void check_any_calls(rng script)
{
    counting_allocator counter;
    tl_buffer save = {0};
    tl_limits limits = limits_pick(&script);
    tl_writer *writer = tl_writer_open_sink(
        &(tl_sink){.buffer = &save},
        &(tl_write_options){.allocator = counting_allocator_init(&counter), .limits = &limits});
    node_choice first;
    pick_node(&script, 0, &first);
    tl_out *out = begin_node(writer, &first);
    size_t size = script.script_size;
    while (script.script_size > 0)
        make_any_call(&script, writer, &out);
    tl_writer_end_node(writer);
    tl_error error;
    if (tl_writer_commit(writer, &error)) {
        error = read_save(bytes_of(save), &limits, (delivery){0}).error;
        REQUIRE(error.status == TL_OK && verify_save(bytes_of(save), &error),
                "a file was committed that cannot be read: %s", error.message);
    } else {
        REQUIRE(!save.data && error.message[0], "a failed commit left a file, or no message");
    }
    tl_buffer_release(&save);
    require_thrift(&counter, size);
}
