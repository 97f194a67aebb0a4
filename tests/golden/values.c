/* The pull reader finds in the golden saves what they were made with, on any machine. */
#include "golden.h"
#include "support/files.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The same nodes in different bytes. */
static const char *const variants[] = {GOLDEN("values"),          GOLDEN("values.level-minus8"),
                                       GOLDEN("values.level-3"),  GOLDEN("values.level-9"),
                                       GOLDEN("values.level-12"), GOLDEN("values.wider"),
                                       GOLDEN("values.widest"),   GOLDEN("values.grown")};

/* ---- Values, spelled as the last field of each node in `values` spells the others ---- */

typedef struct spelling {
    char text[512];
    size_t size;
} spelling;

static void add_text(spelling *to, tl_text text)
{
    assert_true(text.size < sizeof to->text - to->size);
    memcpy(to->text + to->size, text.data, text.size);
    to->size += text.size;
}

static void add(spelling *to, const char *string)
{
    add_text(to, (tl_text){string, strlen(string)});
}

static void add_number(spelling *to, uint64_t number, bool hexadecimal)
{
    char digits[24];
    snprintf(digits, sizeof digits, hexadecimal ? "%" PRIx64 : "%" PRIu64, number);
    add(to, digits);
}

static void add_bytes(spelling *to, tl_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t byte = ((const uint8_t *)bytes.data)[i];
        add_number(to, byte / 16U, true);
        add_number(to, byte % 16U, true);
    }
}

static void add_packed(spelling *to, tl_value value)
{
    static const char *const names[] = {
        [TL_U8] = "u8",   [TL_I8] = "i8",   [TL_U16] = "u16", [TL_I16] = "i16", [TL_U32] = "u32",
        [TL_I32] = "i32", [TL_U64] = "u64", [TL_I64] = "i64", [TL_F32] = "f32", [TL_F64] = "f64"};
    union {
        uint8_t u8[4];
        uint16_t u16[4];
        uint32_t u32[4];
        uint64_t u64[4];
    } numbers;
    tl_element element = tl_value_element(value);
    size_t size = tl_element_size(element);
    size_t count = tl_value_unpack(value, element, &numbers, 4);
    add(to, names[element]);
    add(to, "(");
    for (size_t i = 0; i < count; i++) {
        uint64_t bits[] = {
            [1] = numbers.u8[i], [2] = numbers.u16[i], [4] = numbers.u32[i], [8] = numbers.u64[i]};
        add(to, i ? ", " : "");
        add_number(to, bits[size], true);
    }
    add(to, ")");
}

static void add_scalar(spelling *to, tl_value value)
{
    add(to, " ");
    switch (value.type) {
    case TL_TYPE_INT: {
        int64_t number = tl_value_int(value);
        add(to, number < 0 ? "-" : "");
        add_number(to, number < 0 ? 0 - (uint64_t)number : (uint64_t)number, false);
        break;
    }
    case TL_TYPE_UINT:
        add_number(to, tl_value_uint(value), false);
        break;
    case TL_TYPE_F16:
    case TL_TYPE_F32:
    case TL_TYPE_F64:
        add_number(to, tl_value_float_bits(value), true);
        break;
    case TL_TYPE_TEXT:
    case TL_TYPE_NAME:
        add_text(to, tl_value_text(value));
        break;
    case TL_TYPE_BYTES:
        add_bytes(to, tl_value_bytes(value));
        break;
    case TL_TYPE_NEGATIVE:
        add_bytes(to, tl_value_cbor(value));
        break;
    case TL_TYPE_TAG:
        add_number(to, tl_value_tag(value), false);
        break;
    default:
        add_number(to, tl_value_id(value), false);
    }
}

static void add_value(spelling *to, tl_value value)
{
    tl_type type = value.type;
    if (type == TL_TYPE_PACKED) {
        add_packed(to, value);
        return;
    }
    if (type == TL_TYPE_BOOL) {
        add(to, tl_value_bool(value) ? "true" : "false");
        return;
    }
    bool is_container = type == TL_TYPE_LIST || type == TL_TYPE_MAP || type == TL_TYPE_STRUCT;
    bool is_word = type == TL_TYPE_ABSENT || type == TL_TYPE_NULL || type == TL_TYPE_UNDEFINED;
    add(to, tl_type_name(type));
    if (!is_container && !is_word)
        add_scalar(to, value);
    if (!is_container && type != TL_TYPE_TAG)
        return;
    add(to, "(");
    tl_items items = tl_value_items(value);
    tl_value item;
    for (size_t i = 0; tl_items_next(&items, &item); i++) {
        add(to, i ? ", " : "");
        add_value(to, item);
    }
    add(to, ")");
}

static void assert_spelled(tl_value value, const char *expected)
{
    spelling found = {0};
    add_value(&found, value);
    assert_string_equal(found.text, expected);
}

/* ---- The tests ---- */

static const tl_node *next_node(tl_reader *reader, uint64_t id, uint32_t depth, const char *slot)
{
    const tl_node *node;
    assert_true(tl_reader_next(reader, &node));
    assert_true(node->id == id);
    assert_int_equal(node->depth, depth);
    assert_string_equal(node->slot ? node->slot : "none", slot ? slot : "none");
    return node;
}

static void close_reader(tl_reader *reader)
{
    tl_error error;
    assert_ok(tl_reader_close(reader, &error), &error);
}

static void close_at_end(tl_reader *reader, const uint64_t *externals, size_t count)
{
    const tl_node *node;
    const uint64_t *found;
    assert_false(tl_reader_next(reader, &node));
    assert_status(tl_reader_status(reader), TL_OK);
    assert_int_equal(tl_reader_externals(reader, &found), count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(found[i], externals[i]);
    close_reader(reader);
}

static void every_value_is_what_its_node_says(void **state)
{
    (void)state;
    for (size_t i = 0; i < TL_COUNT(variants); i++) {
        tl_reader *reader = tl_reader_open(variants[i], NULL);
        size_t count = 0;
        for (const tl_node *node; tl_reader_next(reader, &node); count++) {
            spelling found = {0};
            for (size_t field = 0; field + 1 < node->layout->field_count; field++) {
                add(&found, field ? ", " : "");
                add_value(&found, tl_node_field(node, field));
            }
            tl_text says = tl_value_text(tl_node_find(node, "says"));
            if (found.size != says.size || memcmp(found.text, says.data, says.size) != 0)
                fail_msg("%s: \"%s\" in place of \"%.*s\"", variants[i], found.text, (int)says.size,
                         says.data);
        }
        close_at_end(reader, (const uint64_t[]){100, 101}, 2);
        assert_int_equal(count, 46);
    }
}

static void every_header_key_is_read(void **state)
{
    (void)state;
    for (size_t i = 0; i < TL_COUNT(variants); i++) {
        tl_reader *reader = tl_reader_open(variants[i], NULL);
        const tl_header *header = tl_reader_header(reader);
        assert_non_null(header);
        assert_string_equal(header->game, "Town");
        assert_int_equal(header->save_version, 0x01020304);
        assert_int_equal(header->kind, 0xfffefdfc);
        assert_true(header->build == UINT64_MAX);
        assert_string_equal(header->title, "Hafenstädtchen 水");
        assert_true(header->date == INT64_MIN);
        assert_true(header->play_time == UINT64_C(1) << 32);
        assert_string_equal(header->map, "harbour");
        assert_int_equal(header->entity_count, 3);
        assert_int_equal(header->dependency_count, 2);
        assert_string_equal(header->dependencies[0].name, "harbours");
        assert_string_equal(header->dependencies[0].version, "1.2");
        assert_string_equal(header->dependencies[1].name, "dragons");
        assert_spelled(header->fields, "map(text gold, int 12, text seen, u16(1, 201))");
        assert_spelled(header->restart, "list(null, f32 3e800000)");
        tl_bytes thumbnail = tl_reader_thumbnail(reader);
        assert_int_equal(thumbnail.size, 69);
        assert_memory_equal(thumbnail.data, "\x89PNG", 4);
        close_reader(reader);
    }
}

static void layouts_and_places_are_read(void **state)
{
    (void)state;
    for (size_t i = 0; i < TL_COUNT(variants); i++) {
        tl_reader *reader = tl_reader_open(variants[i], NULL);
        const tl_layout *layout = next_node(reader, 1, 0, NULL)->layout;
        assert_string_equal(layout->class_name, "Sample");
        assert_int_equal(layout->version, UINT32_MAX);
        assert_true(layout->ready_after_children);
        assert_int_equal(layout->base_count, 2);
        assert_string_equal(layout->bases[0].name, "Base");
        assert_int_equal(layout->bases[0].version, 4);
        for (size_t field = 0; field + 1 < layout->field_count; field++)
            assert_string_equal(tl_type_name(layout->fields[field].type),
                                layout->fields[field].name);
        next_node(reader, 0, 1, "body");
        next_node(reader, UINT64_MAX, 2, NULL);
        next_node(reader, UINT64_C(1) << 32, 0, NULL);
        assert_false(next_node(reader, 0, 0, NULL)->layout->ready_after_children);
        close_reader(reader);
    }
}

static void a_node_larger_than_a_chunk_and_a_save_inside_a_save_are_read(void **state)
{
    (void)state;
    tl_reader *reader = tl_reader_open(GOLDEN("chunks"), NULL);
    assert_spelled(tl_node_find(next_node(reader, 1, 0, NULL), "last"), "need 2");

    static uint64_t heights[8200];
    static const uint64_t expected[8200] = {1, [8199] = 2};
    tl_value packed = tl_node_find(next_node(reader, 0, 1, NULL), "heights");
    assert_int_equal(tl_value_unpack(packed, TL_U64, heights, 8200), 8200);
    assert_memory_equal(heights, expected, sizeof expected);

    size_t size;
    void *empty = read_file(GOLDEN("empty"), &size);
    tl_bytes inner = tl_value_bytes(tl_node_find(next_node(reader, 0, 2, "buried"), "save"));
    assert_int_equal(inner.size, size);
    assert_memory_equal(inner.data, empty, size);
    free(empty);

    next_node(reader, 2, 0, NULL);
    close_at_end(reader, (const uint64_t[]){3}, 1);
}

static void a_save_of_nothing_is_read(void **state)
{
    (void)state;
    tl_reader *reader = tl_reader_open(GOLDEN("empty"), NULL);
    const tl_header *header = tl_reader_header(reader);
    assert_non_null(header);
    assert_string_equal(header->title, "");
    assert_spelled(header->fields, "absent");
    close_at_end(reader, NULL, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_value_is_what_its_node_says),
        cmocka_unit_test(every_header_key_is_read),
        cmocka_unit_test(layouts_and_places_are_read),
        cmocka_unit_test(a_node_larger_than_a_chunk_and_a_save_inside_a_save_are_read),
        cmocka_unit_test(a_save_of_nothing_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
