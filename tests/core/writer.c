/* The writer: layouts, sinks, and what it does when it is misused. */
#include "ledger.h"

#include "support/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const tl_layout_field person_fields[] = {{"age", TL_TYPE_UINT}, {"name", TL_TYPE_TEXT}};
static const tl_layout person = {.class_name = "Person",
                                 .version = 3,
                                 .ready_after_children = true,
                                 .fields = person_fields,
                                 .field_count = 2,
                                 .bases = &(const tl_layout_base){"Animal", 2},
                                 .base_count = 1};

static tl_out *begin_person(tl_writer *writer, uint32_t depth, uint64_t id)
{
    return tl_writer_begin_node(writer, tl_writer_add_layout(writer, &person), depth, id, NULL);
}

static void add_person(tl_writer *writer, uint32_t depth, uint64_t id)
{
    begin_person(writer, depth, id);
    tl_writer_end_node(writer);
}

static void a_file_without_nodes_is_a_file(void **state)
{
    rig *f = *state;
    ledger_write(f, 0);
    assert_int_equal(ledger_read(start_reading(f)), 0);
    assert_status(tl_reader_status(f->reader), TL_OK);
}

static void a_layout_comes_back_whole(void **state)
{
    rig *f = *state;
    tl_writer *writer = start_writing(f, NULL);
    bare_layout(writer, "Unused");
    add_person(writer, 0, UINT64_MAX);
    assert_ok(commit(f), &f->error);

    start_reading(f);
    const tl_node *node = next_node(f);
    const tl_layout *layout = node->layout;
    assert_int_equal(node->id, UINT64_MAX);
    assert_int_equal(node->layout_number, 0);
    assert_string_equal(layout->class_name, "Person");
    assert_true(layout->version == 3 && layout->ready_after_children);
    assert_true(layout->field_count == 2 && layout->fields[1].type == TL_TYPE_TEXT);
    assert_string_equal(layout->fields[1].name, "name");
    assert_true(layout->base_count == 1 && layout->bases[0].version == 2);
    assert_string_equal(layout->bases[0].name, "Animal");
    assert_int_equal(tl_node_field(node, 2).type, TL_TYPE_ABSENT);
    assert_int_equal(tl_node_find(node, "height").type, TL_TYPE_ABSENT);
}

static void only_equal_layouts_share_a_handle(void **state)
{
    tl_writer *writer = start_writing(*state, NULL);
    tl_layout variants[] = {person, person, person, person, person, person};
    variants[1].version++;
    variants[2].ready_after_children = false;
    variants[3].field_count--;
    variants[4].base_count--;
    variants[5].fields = (tl_layout_field[]){{"age", TL_TYPE_INT}, {"name", TL_TYPE_TEXT}};
    for (size_t i = 0; i < TL_COUNT(variants); i++)
        for (size_t k = 0; k < TL_COUNT(variants); k++)
            assert_int_equal(tl_writer_add_layout(writer, &variants[i]) ==
                                 tl_writer_add_layout(writer, &variants[k]),
                             i == k);
}

static void further_fields_derive_a_layout_that_is_reused(void **state)
{
    rig *f = *state;
    static const char *const extras[] = {"hat", "coat", "hat"};
    tl_writer *writer = start_writing(f, NULL);
    for (size_t i = 0; i < TL_COUNT(extras); i++) {
        tl_out *out = begin_person(writer, 0, 0);
        tl_put_uint(out, 30);
        tl_put_uint(tl_put_key(out, extras[i]), i);
        tl_writer_end_node(writer);
    }
    assert_ok(commit(f), &f->error);

    start_reading(f);
    for (size_t i = 0; i < TL_COUNT(extras); i++) {
        const tl_node *node = next_node(f);
        assert_int_equal(node->layout_number, i % 2);
        assert_true(node->layout->version == 3 && node->layout->base_count == 1);
        assert_int_equal(tl_value_uint(tl_node_find(node, "age")), 30);
        assert_int_equal(tl_node_find(node, "name").type, TL_TYPE_ABSENT);
        assert_int_equal(tl_value_uint(tl_node_find(node, extras[i])), i);
    }
}

static void any_pattern_of_absent_fields_survives_in_a_wide_layout(void **state)
{
    rig *f = *state;
    enum {
        FIELDS = 300,
        PATTERNS = 9
    };
    static char names[FIELDS][16];
    tl_layout_field fields[FIELDS];
    for (int i = 0; i < FIELDS; i++) {
        (void)snprintf(names[i], sizeof names[i], "f%d", i);
        fields[i] = (tl_layout_field){names[i], i % 2 ? TL_TYPE_ANY : TL_TYPE_INT};
    }
    tl_writer *writer = start_writing(f, NULL);
    uint32_t layout = tl_writer_add_layout(
        writer, &(tl_layout){.class_name = "Wide", .fields = fields, .field_count = FIELDS});
    for (int every = 1; every <= PATTERNS; every++) {
        tl_out *out = tl_writer_begin_node(writer, layout, 0, 0, NULL);
        for (int i = 0; i < FIELDS; i++)
            i % every ? tl_put_int(out, i) : tl_put_absent(out);
        tl_writer_end_node(writer);
    }
    assert_ok(commit(f), &f->error);

    start_reading(f);
    for (int every = 1; every <= PATTERNS; every++) {
        const tl_node *node = next_node(f);
        for (int i = FIELDS; i-- > 0;) {
            tl_value value = tl_node_field(node, (size_t)i);
            assert_true(i % every ? tl_value_int(value) == i : value.type == TL_TYPE_ABSENT);
        }
    }
}

static void assert_same_bytes(tl_buffer file, const void *data, size_t size)
{
    assert_int_equal(size, file.size);
    assert_memory_equal(data, file.data, size);
}

static void copying_every_node_gives_the_same_bytes(void **state)
{
    rig *f = *state;
    ledger_write(f, LEDGER_NODES);
    tl_buffer copy = {0};
    tl_writer *writer = tl_writer_open_sink(&(tl_sink){.buffer = &copy}, NULL);
    start_reading(f);
    for (const tl_node *node; tl_reader_next(f->reader, &node);)
        tl_writer_copy_node(writer, node, node->depth);
    assert_ok(tl_writer_commit(writer, &f->error), &f->error);
    assert_same_bytes(f->file, copy.data, copy.size);
    tl_buffer_release(&copy);
}

static void a_path_a_buffer_and_a_callback_get_the_same_bytes(void **state)
{
    rig *f = *state;
    ledger_write(f, LEDGER_NODES);
    temp_folder *folder = temp_folder_create();
    const char *paths[] = {temp_path(folder, "por café.tl"), temp_path(folder, "stream.tl")};
    FILE *stream = fopen(paths[1], "wb");
    assert_non_null(stream);
    const tl_sink sinks[] = {{.path = paths[0]}, {.write = tl_stdio_write, .user = stream}};
    for (size_t i = 0; i < TL_COUNT(sinks); i++) {
        tl_writer *writer = tl_writer_open_sink(&sinks[i], NULL);
        ledger_put(writer, LEDGER_NODES, 0);
        assert_ok(tl_writer_commit(writer, &f->error), &f->error);
    }
    assert_int_equal(fclose(stream), 0);

    for (size_t i = 0; i < TL_COUNT(paths); i++) {
        size_t size;
        void *data = read_file(paths[i], &size);
        assert_same_bytes(f->file, data, size);
        free(data);
    }
    assert_int_equal(temp_folder_count(folder), 2);
    temp_folder_destroy(folder);
}

static void every_compression_level_reads_back_and_higher_is_smaller(void **state)
{
    rig *f = *state;
    static const int32_t levels[] = {-50, 0, 9};
    size_t last_size = SIZE_MAX;
    for (size_t i = 0; i < TL_COUNT(levels); i++) {
        ledger_put(start_writing(f, &(tl_write_options){.compression = levels[i]}), 2000, 0);
        assert_ok(commit(f), &f->error);
        assert_int_equal(ledger_read(start_reading(f)), 2000);
        assert_at_most(f->file.size, last_size - 1);
        last_size = f->file.size;
    }
}

static void polling_ends_the_file_and_repeats_its_outcome(void **state)
{
    rig *f = *state;
    ledger_put(start_writing(f, NULL), 10, 0);
    assert_status(tl_writer_poll(f->writer), TL_OK);
    assert_status(tl_writer_poll(f->writer), TL_OK);
    assert_ok(commit(f), &f->error);
    assert_int_equal(ledger_read(start_reading(f)), 10);
}

static void an_abort_leaves_the_buffer_alone(void **state)
{
    rig *f = *state;
    ledger_write(f, 10);
    tl_writer *writer = tl_writer_open_sink(&(tl_sink){.buffer = &f->file},
                                            &(tl_write_options){.allocator = f->allocator});
    ledger_put(writer, LEDGER_NODES, 1);
    begin_person(writer, 0, 0);
    tl_writer_abort(writer);
    assert_int_equal(ledger_read(start_reading(f)), 10);
}

static bool refuse_bytes(void *calls, const void *data, size_t size)
{
    (void)data;
    (void)size;
    return ++*(int *)calls < 2;
}

static void a_sink_that_fails_is_not_called_again(void **state)
{
    rig *f = *state;
    int calls = 0;
    f->writer = tl_writer_open_sink(&(tl_sink){.write = refuse_bytes, .user = &calls},
                                    &(tl_write_options){.allocator = f->allocator});
    ledger_put(f->writer, 10 * LEDGER_NODES, 0);
    assert_status(tl_writer_status(f->writer), TL_ERR_IO);
    assert_false(commit(f));
    assert_status(f->error.status, TL_ERR_IO);
    assert_int_equal(calls, 2);
}

/* ---- Misuse ---- */

static void assert_misused(rig *f)
{
    tl_writer_end_node(f->writer);
    add_person(f->writer, 0, 99);
    assert_false(commit(f));
    assert_status(f->error.status, TL_ERR_USAGE);
    assert_null(f->file.data);
}

static void nodes_must_be_begun_and_ended_in_turn(void **state)
{
    rig *f = *state;
    start_writing(f, NULL);
    assert_misused(f);

    begin_person(start_writing(f, NULL), 0, 1);
    begin_person(f->writer, 0, 2);
    assert_misused(f);

    tl_out *out = begin_person(start_writing(f, NULL), 0, 1);
    tl_writer_end_node(f->writer);
    tl_put_uint(out, 1);
    assert_false(commit(f));
    assert_status(f->error.status, TL_ERR_USAGE);

    begin_person(start_writing(f, NULL), 0, 1);
    assert_false(commit(f));
    assert_status(f->error.status, TL_ERR_USAGE);
}

static void a_node_cannot_skip_a_level(void **state)
{
    rig *f = *state;
    begin_person(start_writing(f, NULL), 1, 1);
    assert_misused(f);

    add_person(start_writing(f, NULL), 0, 1);
    begin_person(f->writer, 2, 2);
    assert_misused(f);
    assert_error(&f->error, TL_ERR_USAGE, "depth");
}

static void a_layout_handle_must_come_from_the_writer(void **state)
{
    rig *f = *state;
    for (uint32_t handle = 0; handle < 2; handle++) {
        tl_put_null(tl_writer_begin_node(start_writing(f, NULL), handle, 0, 0, NULL));
        assert_misused(f);
    }
}

static void a_layout_that_no_reader_would_take_is_refused(void **state)
{
    rig *f = *state;
    const tl_layout_field faults[][2] = {{{"age", TL_TYPE_INT}, {"age", TL_TYPE_TEXT}},
                                         {{"age", TL_TYPE_INT}, {NULL, TL_TYPE_INT}},
                                         {{"age", TL_TYPE_INT}, {"\xff", TL_TYPE_INT}},
                                         {{"a", TL_TYPE_INT}, {"b", TL_TYPE_ABSENT}},
                                         {{"a", TL_TYPE_INT}, {"b", TL_TYPE_LIST}}};
    for (size_t i = 0; i < TL_COUNT(faults); i++) {
        tl_layout layout = {.class_name = "Person", .fields = faults[i], .field_count = 2};
        assert_int_equal(tl_writer_add_layout(start_writing(f, NULL), &layout), 0);
        assert_misused(f);
    }
    assert_int_equal(bare_layout(start_writing(f, NULL), NULL), 0);
    assert_misused(f);
    assert_int_equal(bare_layout(start_writing(f, NULL), "\xc3"), 0);
    assert_misused(f);
}

/* Each letter is a call: [ { ( < open a list, map, struct and tag, ) ends, k is a key, 0 a null and
 * - an absent field. */
static void put_calls(tl_out *out, const char *calls)
{
    for (; *calls; calls++) {
        switch (*calls) {
        case '[':
            tl_put_begin_list(out);
            break;
        case '{':
            tl_put_begin_map(out);
            break;
        case '(':
            tl_put_begin_struct(out);
            break;
        case '<':
            tl_put_begin_tag(out, 1000);
            break;
        case ')':
            tl_put_end(out);
            break;
        case 'k':
            tl_put_key(out, "key");
            break;
        case '-':
            tl_put_absent(out);
            break;
        default:
            tl_put_null(out);
        }
    }
}

static void values_must_be_put_in_a_shape_that_makes_sense(void **state)
{
    rig *f = *state;
    static const char *const mistakes[] = {"00",   ")",   "[",    "[))",   "{0)",  "<)",
                                           "<00)", "(0)", "(k)",  "(kk0)", "[k0)", "{k00)",
                                           "[-)",  "0k",  "0kk0", "0k0k0", "0-"};
    put_calls(begin_value(f, TL_TYPE_ANY), "[{00)(k<0)))k0");
    assert_ok(commit_value(f), &f->error);
    for (size_t i = 0; i < TL_COUNT(mistakes); i++) {
        put_calls(begin_value(f, TL_TYPE_ANY), mistakes[i]);
        if (commit_value(f))
            fail_msg("%s was taken", mistakes[i]);
        assert_error(&f->error, TL_ERR_USAGE, "Sample");
    }
}

static void arguments_outside_their_enum_are_refused(void **state)
{
    rig *f = *state;
    tl_put_reference(begin_value(f, TL_TYPE_ANY), TL_TYPE_INT, 1);
    assert_misused(f);
    tl_put_float_bits(begin_value(f, TL_TYPE_ANY), TL_TYPE_INT, 1);
    assert_misused(f);
    tl_put_packed(begin_value(f, TL_TYPE_ANY), (tl_element)11, "x", 1);
    assert_misused(f);
}

static void a_sink_must_be_of_exactly_one_kind(void **state)
{
    rig *f = *state;
    const tl_sink sinks[] = {{0}, {.buffer = &f->file, .write = tl_stdio_write}};
    for (size_t i = 0; i < TL_COUNT(sinks); i++) {
        f->writer = tl_writer_open_sink(&sinks[i], &(tl_write_options){.allocator = f->allocator});
        assert_misused(f);
    }
}

static void the_first_error_sticks(void **state)
{
    rig *f = *state;
    tl_put_int(begin_person(start_writing(f, NULL), 0, 5), -1);
    assert_status(tl_writer_status(f->writer), TL_ERR_RANGE);
    add_person(f->writer, 9, 5);
    assert_false(commit(f));
    assert_error(&f->error, TL_ERR_RANGE, "Person 5.age");
    assert_true(f->error.id == 5 && f->error.node == 1);
    assert_string_equal(f->error.class_name, "Person");
    assert_string_equal(f->error.field, "age");
}

static void a_null_writer_is_one_that_ran_out_of_memory(void **state)
{
    rig *f = *state;
    f->counter.fail_at = 1;
    assert_null(start_writing(f, NULL));
    ledger_put(NULL, 3, 0);
    put_calls(begin_person(NULL, 0, 1), "[{00)(k<0)))k0-");
    tl_writer_add_external(NULL, 1);
    assert_status(tl_writer_status(NULL), TL_ERR_MEMORY);
    assert_status(tl_writer_poll(NULL), TL_ERR_MEMORY);
    tl_writer_abort(NULL);
    assert_false(tl_writer_commit(NULL, &f->error));
    assert_status(f->error.status, TL_ERR_MEMORY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_file_without_nodes_is_a_file),
        TEST(a_layout_comes_back_whole),
        TEST(only_equal_layouts_share_a_handle),
        TEST(further_fields_derive_a_layout_that_is_reused),
        TEST(any_pattern_of_absent_fields_survives_in_a_wide_layout),
        TEST(copying_every_node_gives_the_same_bytes),
        TEST(a_path_a_buffer_and_a_callback_get_the_same_bytes),
        TEST(every_compression_level_reads_back_and_higher_is_smaller),
        TEST(polling_ends_the_file_and_repeats_its_outcome),
        TEST(an_abort_leaves_the_buffer_alone),
        TEST(a_sink_that_fails_is_not_called_again),
        TEST(nodes_must_be_begun_and_ended_in_turn),
        TEST(a_node_cannot_skip_a_level),
        TEST(a_layout_handle_must_come_from_the_writer),
        TEST(a_layout_that_no_reader_would_take_is_refused),
        TEST(values_must_be_put_in_a_shape_that_makes_sense),
        TEST(arguments_outside_their_enum_are_refused),
        TEST(a_sink_must_be_of_exactly_one_kind),
        TEST(the_first_error_sticks),
        TEST(a_null_writer_is_one_that_ran_out_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
