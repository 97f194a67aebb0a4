/* Every type of value, at its edges, through a file and back. */
#include "nodes.h"

#include "support/require.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Asking `reader` for something has failed with `status`, at the sample's field. */
static void assert_refused(rig *f, tl_status status)
{
    assert_false(stop_reading(f));
    assert_error(&f->error, status, "Sample 7", "value");
}

static void assert_not_written(rig *f, tl_status status)
{
    assert_false(commit_value(f));
    assert_error(&f->error, status, "Sample 7", "value");
    assert_null(f->file.data);
}

static tl_value stored_int(rig *f, tl_type field, int64_t number)
{
    tl_put_int(begin_value(f, field), number);
    return end_value(f);
}

static tl_value stored_uint(rig *f, tl_type field, uint64_t number)
{
    tl_put_uint(begin_value(f, field), number);
    return end_value(f);
}

static tl_value stored_f64(rig *f, double number)
{
    tl_put_f64(begin_value(f, TL_TYPE_F64), number);
    return end_value(f);
}

static void booleans_null_and_absent_stay_apart(void **state)
{
    rig *f = *state;
    for (int i = 0; i < 4; i++) {
        tl_put_bool(begin_value(f, i & 2 ? TL_TYPE_ANY : TL_TYPE_BOOL), i & 1);
        tl_value value = end_value(f);
        assert_int_equal(value.type, TL_TYPE_BOOL);
        assert_int_equal(tl_value_bool(value), i & 1);
    }
    tl_put_null(begin_value(f, TL_TYPE_ANY));
    assert_int_equal(end_value(f).type, TL_TYPE_NULL);
    for (tl_type type = TL_TYPE_ANY; type <= TL_TYPE_WEAK_NEED; type++) {
        tl_put_absent(begin_value(f, type));
        assert_int_equal(end_value(f).type, TL_TYPE_ABSENT);
        begin_value(f, type);
        assert_int_equal(end_value(f).type, TL_TYPE_ABSENT);
    }
}

static void integers_survive_on_both_sides_of_every_width(void **state)
{
    rig *f = *state;
    static const int64_t edges[] = {0,     1,         23,         24,          255,   256,
                                    65535, INT32_MAX, UINT32_MAX, 0x100000000, 65536, INT64_MAX};
    for (size_t i = 0; i < 2 * TL_COUNT(edges); i++) {
        int64_t edge = edges[i / 2];
        tl_type field = i % 2 ? TL_TYPE_ANY : TL_TYPE_INT;
        assert_int_equal(tl_value_int(stored_int(f, field, edge)), edge);
        assert_int_equal(tl_value_int(stored_int(f, field, -1 - edge)), -1 - edge);
        assert_int_equal(tl_value_int(stored_uint(f, field, (uint64_t)edge)), edge);
        assert_int_equal(tl_value_uint(stored_int(f, TL_TYPE_UINT, edge)), edge);
    }
    assert_int_equal(tl_value_uint(stored_uint(f, TL_TYPE_UINT, UINT64_MAX)), UINT64_MAX);
}

static void an_integer_has_the_type_of_its_field_or_else_of_its_size(void **state)
{
    rig *f = *state;
    assert_int_equal(stored_int(f, TL_TYPE_UINT, 1).type, TL_TYPE_UINT);
    assert_int_equal(stored_uint(f, TL_TYPE_INT, 1).type, TL_TYPE_INT);
    assert_int_equal(stored_uint(f, TL_TYPE_ANY, INT64_MAX).type, TL_TYPE_INT);
    assert_int_equal(stored_uint(f, TL_TYPE_ANY, (uint64_t)INT64_MAX + 1).type, TL_TYPE_UINT);
}

static void an_integer_that_does_not_fit_is_an_error_both_ways(void **state)
{
    rig *f = *state;
    tl_put_int(begin_value(f, TL_TYPE_UINT), -1);
    assert_not_written(f, TL_ERR_RANGE);
    tl_put_uint(begin_value(f, TL_TYPE_INT), (uint64_t)INT64_MAX + 1);
    assert_not_written(f, TL_ERR_RANGE);

    assert_int_equal(tl_value_uint(stored_int(f, TL_TYPE_INT, -1)), 0);
    assert_refused(f, TL_ERR_RANGE);
    assert_int_equal(tl_value_int(stored_uint(f, TL_TYPE_UINT, UINT64_MAX)), 0);
    assert_refused(f, TL_ERR_RANGE);
}

static const struct {
    tl_type type;
    uint64_t bits;
} float_edges[] = {
    /* For each width: -0, the least subnormal, the largest, -infinity, and two NaNs. */
    {TL_TYPE_F16, 0x8000},
    {TL_TYPE_F16, 0x0001},
    {TL_TYPE_F16, 0x7bff},
    {TL_TYPE_F16, 0xfc00},
    {TL_TYPE_F16, 0x7c01},
    {TL_TYPE_F16, 0xfe55},
    {TL_TYPE_F32, 0x80000000},
    {TL_TYPE_F32, 0x00000001},
    {TL_TYPE_F32, 0x7f7fffff},
    {TL_TYPE_F32, 0xff800000},
    {TL_TYPE_F32, 0x7f800001},
    {TL_TYPE_F32, 0xffc12345},
    {TL_TYPE_F64, 0x8000000000000000},
    {TL_TYPE_F64, 0x0000000000000001},
    {TL_TYPE_F64, 0x7fefffffffffffff},
    {TL_TYPE_F64, 0xfff0000000000000},
    {TL_TYPE_F64, 0x7ff0000000000001},
    {TL_TYPE_F64, 0xfff8123456789abc},
};

static void floats_keep_their_width_and_bits(void **state)
{
    rig *f = *state;
    for (size_t i = 0; i < 2 * TL_COUNT(float_edges); i++) {
        tl_type type = float_edges[i / 2].type;
        uint64_t bits = float_edges[i / 2].bits;
        tl_put_float_bits(begin_value(f, i % 2 || type == TL_TYPE_F16 ? TL_TYPE_ANY : type), type,
                          bits);
        tl_value value = end_value(f);
        assert_int_equal(value.type, type);
        assert_int_equal(tl_value_float_bits(value), bits);
    }
}

static void a_nan_put_as_a_number_keeps_its_payload(void **state)
{
    rig *f = *state;
    union {
        uint32_t bits;
        float number;
    } single = {0xffc12345};
    union {
        uint64_t bits;
        double number;
    } twice = {0xfff8123456789abc};
    tl_put_f32(begin_value(f, TL_TYPE_F32), single.number);
    single.number = tl_value_f32(end_value(f));
    twice.number = tl_value_f64(stored_f64(f, twice.number));
    assert_int_equal(single.bits, 0xffc12345);
    assert_int_equal(twice.bits, 0xfff8123456789abc);
}

static void halves_widen_exactly(void **state)
{
    rig *f = *state;
    static const struct {
        uint64_t bits;
        double number;
    } halves[] = {{0x0001, 0x1p-24}, {0x03ff, 0x3ffp-24}, {0x0400, 0x1p-14},  {0x3e00, 1.5},
                  {0x7bff, 65504},   {0xc400, -4},        {0xfc00, -HUGE_VAL}};
    for (size_t i = 0; i < TL_COUNT(halves); i++) {
        tl_put_float_bits(begin_value(f, TL_TYPE_ANY), TL_TYPE_F16, halves[i].bits);
        tl_value value = end_value(f);
        assert_true(tl_value_f64(value) == halves[i].number);
        assert_true(tl_value_f32(value) == (float)halves[i].number);
    }
}

static void an_f64_rounds_into_an_f32_unless_it_is_too_large(void **state)
{
    rig *f = *state;
    const float tenth = 0.1F;
    assert_true(tl_value_f32(stored_f64(f, 0.1)) == tenth);
    assert_true(tl_value_f32(stored_f64(f, FLT_MAX)) == FLT_MAX);
    assert_true(tl_value_f32(stored_f64(f, 1e-300)) == 0);
    assert_true(signbit(tl_value_f32(stored_f64(f, -0.0))));
    assert_true(isinf(tl_value_f32(stored_f64(f, HUGE_VAL))));
    assert_true(isnan(tl_value_f32(stored_f64(f, (double)NAN))));
    assert_ok(stop_reading(f), &f->error);

    assert_true(tl_value_f32(stored_f64(f, -1e39)) == 0);
    assert_refused(f, TL_ERR_RANGE);
}

static void an_integer_reads_as_a_float_only_if_that_is_exact(void **state)
{
    rig *f = *state;
    assert_true(tl_value_f32(stored_int(f, TL_TYPE_INT, -(1 << 24))) == -0x1p24F);
    assert_true(tl_value_f64(stored_int(f, TL_TYPE_INT, INT64_MIN)) == -0x1p63);
    assert_true(tl_value_f64(stored_uint(f, TL_TYPE_UINT, (uint64_t)1 << 63)) == 0x1p63);

    tl_value_f32(stored_int(f, TL_TYPE_INT, (1 << 24) + 1));
    assert_refused(f, TL_ERR_RANGE);
    tl_value_f64(stored_int(f, TL_TYPE_INT, INT64_MAX));
    assert_refused(f, TL_ERR_RANGE);
    tl_value_f64(stored_uint(f, TL_TYPE_UINT, UINT64_MAX));
    assert_refused(f, TL_ERR_RANGE);
}

static void text_keeps_every_plane_and_its_nuls(void **state)
{
    rig *f = *state;
    static const char text[] = "a\0b\x7f\xc2\x80\xdf\xbf\xe0\xa0\x80\xed\x9f\xbf\xee\x80\x80"
                               "\xef\xbf\xbf\xf0\x90\x80\x80\xf4\x8f\xbf\xbf";
    tl_put_text(begin_value(f, TL_TYPE_TEXT), text, sizeof text);
    tl_text stored = tl_value_text(end_value(f));
    assert_int_equal(stored.size, sizeof text);
    assert_memory_equal(stored.data, text, sizeof text);

    tl_put_text(begin_value(f, TL_TYPE_TEXT), NULL, 0);
    assert_text(tl_value_text(end_value(f)), "");
}

static void text_that_is_not_utf8_becomes_bytes_wherever_the_fault_lies(void **state)
{
    rig *f = *state;
    static const char *const faults[] = {"\x80",
                                         "\xc0\xaf",
                                         "\xc1\xbf",
                                         "\xe0\x9f\xbf",
                                         "\xed\xa0\x80",
                                         "\xed\xbf\xbf",
                                         "\xf0\x8f\xbf\xbf",
                                         "\xf4\x90\x80\x80",
                                         "\xf5\x80\x80\x80",
                                         "\xff",
                                         "\xc3",
                                         "\xe6\xb0",
                                         "\xf0\x90\x85",
                                         "\xc3("};
    for (size_t i = 0; i < TL_COUNT(faults); i++) {
        for (int before = 0; before < 18; before++) {
            char text[64];
            (void)snprintf(text, sizeof text, "%*s%s%*s", before, "", faults[i], before % 3 * 5,
                           "");
            tl_put_string(begin_value(f, TL_TYPE_TEXT), text);
            tl_value value = end_value(f);
            assert_int_equal(value.type, TL_TYPE_BYTES);
            assert_int_equal(tl_value_text(value).size, strlen(text));
            assert_memory_equal(tl_value_text(value).data, text, strlen(text));
        }
    }
}

static void text_and_bytes_of_every_length_survive(void **state)
{
    rig *f = *state;
    static const size_t sizes[] = {0, 23, 24, 255, 256, 65500, 65535, 65536, 5 << 20};
    char *data = must_allocate(5 << 20, 1);
    for (size_t i = 0; i < 5 << 20; i++)
        data[i] = (char)(i * i / 7 % 128);
    for (size_t i = 0; i < TL_COUNT(sizes); i++) {
        tl_put_bytes(begin_value(f, TL_TYPE_BYTES), data, sizes[i]);
        tl_bytes bytes = tl_value_bytes(end_value(f));
        assert_int_equal(bytes.size, sizes[i]);
        assert_memory_equal(bytes.data, data, sizes[i]);

        tl_put_text(begin_value(f, TL_TYPE_ANY), data, sizes[i]);
        tl_text text = tl_value_text(end_value(f));
        assert_int_equal(text.size, sizes[i]);
        assert_memory_equal(text.data, data, sizes[i]);
    }
    free(data);
}

static void bytes_that_look_like_frames_survive(void **state)
{
    rig *f = *state;
    static const uint8_t frame_start[] = {0x04, 0x22, 0x4d, 0x18, 0x6c, 0x40};
    static uint8_t data[100000];
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = frame_start[i % sizeof frame_start];
    tl_put_bytes(begin_value(f, TL_TYPE_BYTES), data, sizeof data);
    tl_bytes bytes = tl_value_bytes(end_value(f));
    assert_int_equal(bytes.size, sizeof data);
    assert_memory_equal(bytes.data, data, sizeof data);
}

static void a_name_reads_as_text_that_ends_with_a_nul(void **state)
{
    rig *f = *state;
    for (int i = 0; i < 2; i++) {
        tl_put_name(begin_value(f, i ? TL_TYPE_ANY : TL_TYPE_NAME), "crème brûlée");
        tl_value value = end_value(f);
        assert_int_equal(value.type, TL_TYPE_NAME);
        assert_text(tl_value_text(value), "crème brûlée");
        assert_string_equal(tl_value_text(value).data, "crème brûlée");
    }
}

static void references_keep_their_type_and_any_id(void **state)
{
    rig *f = *state;
    static const uint64_t ids[] = {0, 1, UINT32_MAX, UINT64_MAX};
    for (tl_type type = TL_TYPE_LINK; type <= TL_TYPE_WEAK_NEED; type++) {
        for (size_t i = 0; i < 2 * TL_COUNT(ids); i++) {
            tl_put_reference(begin_value(f, i % 2 ? TL_TYPE_ANY : type), type, ids[i / 2]);
            tl_value value = end_value(f);
            assert_int_equal(value.type, type);
            assert_int_equal(tl_value_id(value), ids[i / 2]);
        }
    }
}

static void packed_arrays_of_every_element_survive(void **state)
{
    rig *f = *state;
    uint64_t numbers[5], copy[5];
    memcpy(numbers, "forty bytes that any numbers can be of..", sizeof numbers);
    for (tl_element element = TL_U8; element <= TL_F64; element++) {
        for (size_t count = 0; count <= 5; count += 5) {
            tl_put_packed(begin_value(f, TL_TYPE_ANY), element, count ? numbers : NULL, count);
            tl_value value = end_value(f);
            assert_int_equal(value.type, TL_TYPE_PACKED);
            assert_int_equal(tl_value_element(value), element);
            assert_int_equal(tl_value_count(value), count);
            assert_int_equal(tl_value_unpack(value, element, copy, 5), count);
            assert_memory_equal(copy, numbers, count * tl_element_size(element));
        }
    }
}

static tl_value stored_shorts(rig *f)
{
    tl_put_packed(begin_value(f, TL_TYPE_ANY), TL_I16, (int16_t[]){1, -2, 300}, 3);
    return end_value(f);
}

static void packed_numbers_convert_as_single_values_do(void **state)
{
    rig *f = *state;
    int64_t wide[3];
    float floats[3];
    tl_value value = stored_shorts(f);
    assert_cbor(value, "d84d460100feff2c01");
    assert_int_equal(tl_value_unpack(value, TL_I64, wide, 3), 3);
    assert_memory_equal(wide, ((int64_t[]){1, -2, 300}), sizeof wide);
    assert_int_equal(tl_value_unpack(value, TL_F32, floats, 3), 3);
    assert_true(floats[0] == 1 && floats[1] == -2 && floats[2] == 300);

    tl_value_unpack(stored_shorts(f), TL_I8, wide, 3);
    assert_refused(f, TL_ERR_RANGE);
    tl_value_unpack(stored_shorts(f), TL_U64, wide, 3);
    assert_refused(f, TL_ERR_RANGE);
    assert_int_equal(tl_value_unpack(stored_shorts(f), TL_I16, wide, 2), 0);
    assert_refused(f, TL_ERR_RANGE);
}

static void a_list_of_numbers_unpacks_too(void **state)
{
    rig *f = *state;
    tl_out *out = begin_value(f, TL_TYPE_ANY);
    tl_put_begin_list(out);
    tl_put_int(out, -3);
    tl_put_f32(out, 0.5F);
    tl_put_end(out);
    tl_value value = end_value(f);
    double numbers[2];
    assert_int_equal(tl_value_unpack(value, TL_F64, numbers, 2), 2);
    assert_true(numbers[0] == -3 && numbers[1] == 0.5);
    tl_value_unpack(value, TL_I64, numbers, 2);
    assert_refused(f, TL_ERR_TYPE);
}

static void lists_of_every_length_survive_inside_each_other(void **state)
{
    rig *f = *state;
    static const size_t counts[] = {0, 23, 24, 255, 256, 65535, 65536, 1};
    tl_out *out = begin_value(f, TL_TYPE_ANY);
    tl_put_begin_list(out);
    for (size_t i = 0; i < TL_COUNT(counts); i++) {
        tl_put_begin_list(out);
        for (size_t k = 0; k < counts[i]; k++)
            tl_put_uint(out, k);
        tl_put_end(out);
    }
    tl_put_end(out);

    tl_value list, item;
    tl_items lists = tl_value_items(end_value(f));
    for (size_t i = 0; i < TL_COUNT(counts); i++) {
        assert_true(tl_items_next(&lists, &list));
        assert_int_equal(tl_value_count(list), counts[i]);
        size_t seen = 0;
        for (tl_items items = tl_value_items(list); tl_items_next(&items, &item); seen++)
            assert_int_equal(tl_value_uint(item), seen);
        assert_int_equal(seen, counts[i]);
    }
    assert_false(tl_items_next(&lists, &list));
}

/* {"stock": {2: true, "fish": 1000(need 9)}, "mood": name "calm", "friend": link 8} */
static void put_mixture(tl_out *out)
{
    tl_put_begin_struct(out);
    tl_put_begin_map(tl_put_key(out, "stock"));
    tl_put_int(out, 2);
    tl_put_bool(out, true);
    tl_put_string(out, "fish");
    tl_put_begin_tag(out, 1000);
    tl_put_need(out, 9);
    tl_put_end(out);
    tl_put_end(out);
    tl_put_name(tl_put_key(out, "mood"), "calm");
    tl_put_link(tl_put_key(out, "friend"), 8);
    tl_put_link(tl_put_key(out, "foe"), 0);
    tl_put_end(out);
}

static void assert_mixture(const tl_node *node, size_t field)
{
    tl_value value = tl_node_field(node, field), item;
    assert_int_equal(value.type, TL_TYPE_STRUCT);
    assert_int_equal(tl_value_count(value), 4);
    assert_text(tl_value_text(tl_value_find(value, "mood")), "calm");
    assert_int_equal(tl_value_find(value, "moo").type, TL_TYPE_ABSENT);
    tl_items members = tl_value_items(value);
    assert_true(tl_items_next(&members, &item));
    assert_text(tl_value_text(item), "stock");

    assert_true(tl_items_next(&members, &item));
    assert_int_equal(item.type, TL_TYPE_MAP);
    tl_value fish = tl_value_find(item, "fish");
    assert_int_equal(tl_value_tag(fish), 1000);
    tl_items content = tl_value_items(fish);
    assert_true(tl_items_next(&content, &item));
    assert_int_equal(tl_value_id(item), 9);
    assert_false(tl_items_next(&content, &item));

    const tl_reference *found;
    assert_int_equal(tl_node_references(node, &found), 2);
    assert_true(found[0].id == 9 && found[0].type == TL_TYPE_NEED && found[0].field == field);
    assert_true(found[1].id == 8 && found[1].type == TL_TYPE_LINK && found[1].field == field);
}

static void containers_nest_and_their_references_are_found(void **state)
{
    rig *f = *state;
    put_mixture(begin_value(f, TL_TYPE_ANY));
    assert_ok(commit_value(f), &f->error);
    start_reading(f);
    assert_mixture(next_node(f), 0);
}

static void a_value_copied_to_another_file_takes_its_names_along(void **state)
{
    rig *f = *state;
    put_mixture(begin_value(f, TL_TYPE_ANY));
    tl_value original = end_value(f);

    tl_buffer copy = {0};
    tl_writer *writer =
        tl_writer_open_sink(&(tl_sink){.buffer = &copy}, &(tl_write_options){.unchecked = true});
    tl_out *out = tl_writer_begin_node(writer, bare_layout(writer, "Copy"), 0, 0, NULL);
    tl_put_name(tl_put_key(out, "first"), "takes the first number");
    tl_put_value(tl_put_key(out, "second"), original);
    tl_writer_end_node(writer);
    assert_ok(tl_writer_commit(writer, &f->error), &f->error);

    stop_reading(f);
    tl_buffer_release(&f->file);
    f->file = copy;
    start_reading(f);
    assert_mixture(next_node(f), 1);
}

static void ask(tl_value value, int question)
{
    switch (question) {
    case 0:
        assert_false(tl_value_bool(value));
        break;
    case 1:
        assert_int_equal(tl_value_int(value), 0);
        break;
    case 2:
        assert_true(tl_value_f64(value) == 0);
        break;
    case 3:
        assert_int_equal(tl_value_text(value).size, 0);
        break;
    case 4:
        assert_int_equal(tl_value_id(value), 0);
        break;
    case 5:
        assert_int_equal(tl_value_count(value), 0);
        break;
    case 6:
        assert_int_equal(tl_value_tag(value), 0);
        break;
    default:
        assert_int_equal(tl_value_find(value, "key").type, TL_TYPE_ABSENT);
    }
}

static void asking_for_the_wrong_type_gives_nothing_and_fails_the_reader(void **state)
{
    rig *f = *state;
    for (int question = 0; question < 8; question++) {
        if (question == 3)
            tl_put_bool(begin_value(f, TL_TYPE_BOOL), true);
        else
            tl_put_bytes(begin_value(f, TL_TYPE_BYTES), "abc", 3);
        ask(end_value(f), question);
        assert_status(tl_reader_status(f->reader), TL_ERR_TYPE);
        assert_refused(f, TL_ERR_TYPE);
        ask((tl_value){0}, question);
    }
    tl_value_int(stored_f64(f, 1));
    assert_refused(f, TL_ERR_TYPE);
}

static void a_value_of_the_wrong_type_for_its_field_is_not_written(void **state)
{
    rig *f = *state;
    for (tl_type type = TL_TYPE_BOOL; type <= TL_TYPE_WEAK_NEED; type++) {
        tl_put_packed(begin_value(f, type), TL_U16, (uint16_t[]){1}, 1);
        assert_not_written(f, TL_ERR_TYPE);
        if (type != TL_TYPE_TEXT) {
            tl_put_string(begin_value(f, type), "text");
            assert_not_written(f, TL_ERR_TYPE);
        }
        if (type != TL_TYPE_NEED) {
            tl_put_need(begin_value(f, type), 1);
            assert_not_written(f, TL_ERR_TYPE);
        }
    }
}

static void put_nested(tl_out *out, int levels)
{
    for (int i = 0; i < levels; i++)
        tl_put_begin_list(out);
    for (int i = 0; i < levels; i++)
        tl_put_end(out);
}

static void the_writer_and_the_reader_agree_on_the_nesting_limit(void **state)
{
    rig *f = *state;
    put_nested(begin_value(f, TL_TYPE_ANY), 257);
    assert_false(commit_value(f));
    assert_error(&f->error, TL_ERR_LIMIT, "tl_limits.nesting");

    put_nested(begin_value(f, TL_TYPE_ANY), 256);
    assert_int_equal(end_value(f).type, TL_TYPE_LIST);
    f->limits.nesting = 255;
    const tl_node *node;
    assert_false(tl_reader_next(start_reading(f), &node));
    assert_false(stop_reading(f));
    assert_error(&f->error, TL_ERR_LIMIT, "tl_limits.nesting");
}

static void the_writer_and_the_reader_agree_on_the_size_limit(void **state)
{
    rig *f = *state;
    static const uint8_t zeros[1000];
    f->limits.node_size = sizeof zeros;
    size_t size = sizeof zeros - 50;
    for (;; size++) {
        assert_at_most(size, sizeof zeros);
        tl_put_bytes(begin_value(f, TL_TYPE_BYTES), zeros, size);
        if (!commit_value(f))
            break;
        start_reading(f);
        assert_int_equal(tl_value_bytes(tl_node_field(next_node(f), 0)).size, size);
    }
    assert_error(&f->error, TL_ERR_LIMIT, "tl_limits.node_size");
    assert_true(size > sizeof zeros - 20);
}

static void a_value_stands_alone_without_names_or_references(void **state)
{
    rig *f = *state;
    tl_out *out = tl_out_create(f->allocator);
    tl_put_begin_map(out);
    tl_put_string(out, "gold");
    tl_put_int(out, 12);
    tl_put_end(out);
    assert_int_equal(tl_value_int(tl_value_find(tl_out_value(out), "gold")), 12);
    assert_ok(tl_out_destroy(out, &f->error), &f->error);

    for (int mistake = 0; mistake < 5; mistake++) {
        out = tl_out_create(f->allocator);
        if (mistake == 0)
            tl_put_name(out, "calm");
        else if (mistake == 1)
            tl_put_link(out, 1);
        else if (mistake == 2)
            tl_put_begin_struct(out);
        else if (mistake == 3)
            tl_put_begin_list(out);
        else
            tl_put_null(out), tl_put_null(out);
        assert_int_equal(tl_out_value(out).type, TL_TYPE_ABSENT);
        assert_false(tl_out_destroy(out, &f->error));
        assert_status(f->error.status, TL_ERR_USAGE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(booleans_null_and_absent_stay_apart),
        TEST(integers_survive_on_both_sides_of_every_width),
        TEST(an_integer_has_the_type_of_its_field_or_else_of_its_size),
        TEST(an_integer_that_does_not_fit_is_an_error_both_ways),
        TEST(floats_keep_their_width_and_bits),
        TEST(a_nan_put_as_a_number_keeps_its_payload),
        TEST(halves_widen_exactly),
        TEST(an_f64_rounds_into_an_f32_unless_it_is_too_large),
        TEST(an_integer_reads_as_a_float_only_if_that_is_exact),
        TEST(text_keeps_every_plane_and_its_nuls),
        TEST(text_that_is_not_utf8_becomes_bytes_wherever_the_fault_lies),
        TEST(text_and_bytes_of_every_length_survive),
        TEST(bytes_that_look_like_frames_survive),
        TEST(a_name_reads_as_text_that_ends_with_a_nul),
        TEST(references_keep_their_type_and_any_id),
        TEST(packed_arrays_of_every_element_survive),
        TEST(packed_numbers_convert_as_single_values_do),
        TEST(a_list_of_numbers_unpacks_too),
        TEST(lists_of_every_length_survive_inside_each_other),
        TEST(containers_nest_and_their_references_are_found),
        TEST(a_value_copied_to_another_file_takes_its_names_along),
        TEST(asking_for_the_wrong_type_gives_nothing_and_fails_the_reader),
        TEST(a_value_of_the_wrong_type_for_its_field_is_not_written),
        TEST(the_writer_and_the_reader_agree_on_the_nesting_limit),
        TEST(the_writer_and_the_reader_agree_on_the_size_limit),
        TEST(a_value_stands_alone_without_names_or_references),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
