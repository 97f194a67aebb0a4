/* What a header carries, and what damage does to peeking and to reading. */
#include "saves.h"

#include "support/check.h"
#include "support/source.h"

#include <stdlib.h>
#include <string.h>

static const tl_dependency needed[] = {
    {"harbour.map", "9f3a"}, {"trams", "1.2"}, {"recipes", "7"}, {"music", ""}};
static const uint8_t picture[] = "\x89PNG\r\n\x1a\n, or the start of one";

static tl_buffer save_with_full_header(void)
{
    tl_out *fields = tl_out_create(NULL);
    tl_put_begin_map(fields);
    tl_put_string(fields, "mayor");
    tl_put_string(fields, "Ada");
    tl_put_end(fields);
    tl_out *restart = tl_out_create(NULL);
    tl_put_int(restart, -12);
    tl_header header = {.game = "Town",
                        .save_version = UINT32_MAX,
                        .kind = 2,
                        .build = UINT64_MAX,
                        .title = "Hafenstadt \xc3\xbc",
                        .date = -86400,
                        .play_time = 7200,
                        .map = "harbour",
                        .entity_count = 12,
                        .dependencies = needed,
                        .dependency_count = TL_COUNT(needed),
                        .fields = tl_out_value(fields),
                        .restart = tl_out_value(restart),
                        .thumbnail = {picture, sizeof picture}};
    tl_buffer file;
    tl_error error;
    tl_writer *writer =
        tl_writer_open_sink(&(tl_sink){.buffer = &file}, &(tl_write_options){.header = &header});
    assert_ok(tl_out_destroy(fields, &error), &error);
    assert_ok(tl_out_destroy(restart, &error), &error);
    add_trees(writer, 1, 4);
    assert_ok(tl_writer_commit(writer, &error), &error);
    return file;
}

static void check_header(const tl_header *header)
{
    assert_non_null(header);
    assert_string_equal(header->game, "Town");
    assert_int_equal(header->save_version, UINT32_MAX);
    assert_int_equal(header->kind, 2);
    assert_true(header->build == UINT64_MAX);
    assert_string_equal(header->title, "Hafenstadt \xc3\xbc");
    assert_true(header->date == -86400);
    assert_int_equal(header->play_time, 7200);
    assert_string_equal(header->map, "harbour");
    assert_int_equal(header->entity_count, 12);
    assert_int_equal(header->dependency_count, TL_COUNT(needed));
    for (size_t i = 0; i < TL_COUNT(needed); i++) {
        assert_string_equal(header->dependencies[i].name, needed[i].name);
        assert_string_equal(header->dependencies[i].version, needed[i].version);
    }
    assert_text(tl_value_text(tl_value_find(header->fields, "mayor")), "Ada");
    assert_true(tl_value_int(header->restart) == -12);
    assert_int_equal(header->thumbnail.size, sizeof picture);
}

static tl_reader *open_bytes(const void *data, size_t size)
{
    return tl_reader_open_source(&(tl_source){.data = data, .size = size}, NULL);
}

static size_t header_end(tl_buffer file)
{
    scripted_source script;
    tl_reader *reader =
        tl_reader_open_source(scripted_source_init(&script, file.data, file.size), NULL);
    check_header(tl_reader_header(reader));
    assert_true(tl_reader_close(reader, NULL));
    return script.offset;
}

static void every_member_comes_back_and_the_thumbnail_only_if_asked(void **state)
{
    (void)state;
    tl_buffer file = save_with_full_header();
    scripted_source script;
    tl_reader *reader =
        tl_reader_open_source(scripted_source_init(&script, file.data, file.size), NULL);
    const tl_header *header = tl_reader_header(reader);
    check_header(header);
    assert_null(header->thumbnail.data);
    size_t after_header = script.offset;

    tl_bytes png = tl_reader_thumbnail(reader);
    assert_int_equal(png.size, sizeof picture);
    assert_memory_equal(png.data, picture, sizeof picture);
    assert_true(script.offset >= after_header + sizeof picture);
    assert_true(script.offset + 12 * 32 < file.size);
    assert_true(tl_reader_close(reader, NULL));
    tl_buffer_release(&file);
}

static void restart_record_outlives_the_body(void **state)
{
    (void)state;
    tl_buffer file = save_with_full_header();
    size_t end = header_end(file);
    memset((uint8_t *)file.data + end, 0xff, file.size - end);
    assert_int_equal(header_end(file), end);
    tl_buffer_release(&file);
}

static void every_truncation_is_an_error(void **state)
{
    (void)state;
    tl_buffer file = save_with_full_header();
    size_t end = header_end(file);
    for (size_t size = 0; size < file.size; size++) {
        tl_reader *reader = open_bytes(file.data, size);
        assert_int_equal(tl_reader_header(reader) != NULL, size >= end);
        const tl_node *node;
        while (tl_reader_next(reader, &node))
            continue;
        tl_error error;
        assert_false(tl_reader_close(reader, &error));
        assert_true(error.status == TL_ERR_TRUNCATED ||
                    (size < 16 && error.status == TL_ERR_NOT_TREELINE));
    }
    tl_buffer_release(&file);
}

/* Equal content gives equal bytes, so a copy stands for the content. Empty if it cannot be read. */
static tl_buffer copy_content(tl_reader *reader)
{
    tl_buffer copy = {0};
    tl_header header = *tl_reader_header(reader);
    header.thumbnail = tl_reader_thumbnail(reader);
    tl_writer *writer =
        tl_writer_open_sink(&(tl_sink){.buffer = &copy}, &(tl_write_options){.header = &header});
    const tl_node *node;
    while (tl_reader_next(reader, &node))
        tl_writer_copy_node(writer, node, node->depth);
    if (tl_reader_status(reader) == TL_OK)
        assert_true(tl_writer_commit(writer, NULL));
    else
        tl_writer_abort(writer);
    return copy;
}

static void every_bit_flip_is_an_error_or_changes_nothing(void **state)
{
    (void)state;
    tl_buffer file = save_with_full_header();
    uint8_t *flipped = memcpy(test_malloc(file.size), file.data, file.size);
    size_t end = header_end(file);
    size_t errors = 0;
    for (size_t bit = 0; bit < file.size * 8; bit++) {
        flipped[bit / 8] ^= (uint8_t)(1U << bit % 8);
        tl_reader *reader = open_bytes(flipped, file.size);
        const tl_header *header = tl_reader_header(reader);
        if (header || bit / 8 >= end)
            check_header(header);
        tl_buffer copy = header ? copy_content(reader) : (tl_buffer){0};
        if (tl_reader_close(reader, NULL)) {
            assert_int_equal(copy.size, file.size);
            assert_memory_equal(copy.data, file.data, file.size);
        } else {
            errors++;
        }
        tl_buffer_release(&copy);
        flipped[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
    assert_true(errors > file.size * 7);
    test_free(flipped);
    tl_buffer_release(&file);
}

static void dependencies_are_told_missing_or_changed(void **state)
{
    (void)state;
    tl_header header = {.dependencies = needed, .dependency_count = TL_COUNT(needed)};
    assert_int_equal(tl_header_check_dependencies(&header, needed, TL_COUNT(needed), NULL, 0), 0);
    assert_int_equal(tl_header_check_dependencies(&header, NULL, 0, NULL, 0), TL_COUNT(needed));
    assert_int_equal(tl_header_check_dependencies(NULL, needed, TL_COUNT(needed), NULL, 0), 0);

    const tl_dependency installed[] = {
        {"recipes", "6"}, {"music", "2"}, {"harbour.map", "77c0"}, {"recipes", "7"}, {"x", NULL}};
    tl_mismatch found[3] = {{0}};
    assert_int_equal(tl_header_check_dependencies(&header, installed, 5, found, 1), 2);
    assert_null(found[1].name);
    assert_int_equal(tl_header_check_dependencies(&header, installed, 5, found, 3), 2);
    assert_string_equal(found[0].name, "harbour.map");
    assert_string_equal(found[0].saved, "9f3a");
    assert_string_equal(found[0].installed, "77c0");
    assert_string_equal(found[1].name, "trams");
    assert_null(found[1].installed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_member_comes_back_and_the_thumbnail_only_if_asked),
        cmocka_unit_test(restart_record_outlives_the_body),
        cmocka_unit_test(every_truncation_is_an_error),
        cmocka_unit_test(every_bit_flip_is_an_error_or_changes_nothing),
        cmocka_unit_test(dependencies_are_told_missing_or_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
