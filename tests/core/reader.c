/* The pull reader: sources, the header, and skipping. */
#define _POSIX_C_SOURCE 200809L

#include "ledger.h"

#include "support/files.h"
#include "support/source.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>

static void open_script(rig *f, scripted_source *script)
{
    f->reader = tl_reader_open_source(scripted_source_init(script, f->file.data, f->file.size),
                                      &(tl_read_options){.allocator = f->allocator});
}

static void assert_whole_ledger(rig *f)
{
    assert_int_equal(ledger_read(f->reader), LEDGER_NODES);
    assert_status(tl_reader_status(f->reader), TL_OK);
    assert_int_equal(tl_reader_offset(f->reader), f->file.size);
    const tl_node *node;
    assert_false(tl_reader_next(f->reader, &node));
    assert_ok(stop_reading(f), &f->error);
}

static void a_file_reads_from_memory_a_path_and_stdio(void **state)
{
    rig *f = *state;
    ledger_write(f, LEDGER_NODES);
    start_reading(f);
    assert_status(tl_reader_status(f->reader), TL_MORE);
    assert_whole_ledger(f);

    temp_folder *folder = temp_folder_create();
    const char *path = temp_path(folder, "存档.tl");
    write_file(path, f->file.data, f->file.size);
    f->reader = tl_reader_open(path, NULL);
    assert_whole_ledger(f);

    FILE *stream = fopen(path, "rb");
    assert_non_null(stream);
    f->reader = tl_reader_open_source(&(tl_source){.read = tl_stdio_read, .user = stream}, NULL);
    assert_whole_ledger(f);
    assert_int_equal(fclose(stream), 0);
    temp_folder_destroy(folder);
}

static void *write_ledger_to(void *path)
{
    tl_writer *writer = tl_writer_open(path, NULL);
    ledger_put(writer, LEDGER_NODES, 0);
    return tl_writer_commit(writer, NULL) ? path : NULL;
}

static void a_file_streams_through_a_named_pipe(void **state)
{
    rig *f = *state;
    ledger_write(f, LEDGER_NODES);
    temp_folder *folder = temp_folder_create();
    char *path = (char *)temp_path(folder, "pipe");
    assert_int_equal(mkfifo(path, 0600), 0);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, write_ledger_to, path), 0);
    f->reader = tl_reader_open(path, NULL);
    assert_whole_ledger(f);
    void *written;
    pthread_join(thread, &written);
    assert_non_null(written);
    temp_folder_destroy(folder);
}

static void a_path_that_is_not_there_is_named_with_its_errno(void **state)
{
    rig *f = *state;
    temp_folder *folder = temp_folder_create();
    f->reader = tl_reader_open(temp_path(folder, "absent.tl"), NULL);
    assert_null(tl_reader_header(f->reader));
    assert_false(stop_reading(f));
    assert_error(&f->error, TL_ERR_IO, "absent.tl");
    assert_int_equal(f->error.system_error, ENOENT);
    temp_folder_destroy(folder);
}

static void reads_may_be_short_and_may_find_nothing_yet(void **state)
{
    rig *f = *state;
    ledger_write(f, LEDGER_NODES);
    static const size_t sizes[] = {1, 2, 7, 4096, 0};
    for (size_t i = 0; i < 2 * TL_COUNT(sizes); i++) {
        scripted_source script;
        rng random = rng_from_seed(i);
        open_script(f, &script);
        script.read_size = sizes[i / 2];
        script.random = &random;
        script.again_every = i % 2 * 2;
        assert_whole_ledger(f);
    }
}

static void nodes_come_while_the_rest_is_still_downloading(void **state)
{
    rig *f = *state;
    ledger_write(f, LEDGER_NODES);
    scripted_source script;
    open_script(f, &script);
    script.available = f->file.size / 2;
    uint64_t count = 0;
    for (const tl_node *node; tl_reader_next(f->reader, &node);)
        count++;
    assert_status(tl_reader_status(f->reader), TL_AGAIN);
    assert_true(count > LEDGER_NODES / 5);
    script.available = SIZE_MAX;
    ledger_check(next_node(f), count + 1);
    assert_status(tl_reader_status(f->reader), TL_MORE);
    assert_ok(stop_reading(f), &f->error);
}

static void a_source_that_fails_is_not_called_again(void **state)
{
    rig *f = *state;
    ledger_write(f, LEDGER_NODES);
    scripted_source script;
    open_script(f, &script);
    script.read_size = 1000;
    script.fail_at = 40;
    ledger_read(f->reader);
    ledger_read(f->reader);
    assert_int_equal(script.calls, 40);
    assert_false(stop_reading(f));
    assert_status(f->error.status, TL_ERR_IO);
}

static void a_source_must_be_of_exactly_one_kind(void **state)
{
    rig *f = *state;
    f->reader = tl_reader_open_source(&(tl_source){.path = "a.tl", .read = tl_stdio_read}, NULL);
    assert_int_equal(ledger_read(f->reader), 0);
    assert_false(stop_reading(f));
    assert_status(f->error.status, TL_ERR_USAGE);
}

static void a_null_reader_is_one_that_ran_out_of_memory(void **state)
{
    rig *f = *state;
    ledger_write(f, 1);
    f->counter.fail_at = f->counter.calls + 1;
    assert_null(start_reading(f));
    const uint64_t *ids;
    assert_null(tl_reader_header(NULL));
    assert_int_equal(tl_reader_thumbnail(NULL).size, 0);
    assert_int_equal(ledger_read(NULL), 0);
    tl_reader_skip(NULL);
    assert_int_equal(tl_reader_externals(NULL, &ids), 0);
    assert_int_equal(tl_reader_offset(NULL), 0);
    assert_false(stop_reading(f));
    assert_status(f->error.status, TL_ERR_MEMORY);
}

/* ---- The header ---- */

static uint8_t picture[100000];

static void write_with_header(rig *f)
{
    rng random = rng_from_seed(1);
    rng_fill(&random, picture, sizeof picture);
    tl_out *fields = tl_out_create(f->allocator), *restart = tl_out_create(f->allocator);
    tl_put_int(fields, -5);
    tl_put_string(restart, "level 3");
    const tl_dependency mods[] = {{"harbours", "1.2"}, {"ferries", NULL}};
    const tl_header header = {.game = "Town",
                              .save_version = UINT32_MAX,
                              .kind = 2,
                              .build = UINT64_MAX,
                              .title = "Überfahrt",
                              .date = -86400,
                              .play_time = 3600,
                              .map = "delta",
                              .entity_count = 1333,
                              .dependencies = mods,
                              .dependency_count = 2,
                              .fields = tl_out_value(fields),
                              .restart = tl_out_value(restart),
                              .thumbnail = {picture, sizeof picture}};
    start_writing(f, &(tl_write_options){.header = &header});
    tl_out_destroy(fields, NULL);
    tl_out_destroy(restart, NULL);
    ledger_put(f->writer, LEDGER_NODES, 0);
    assert_ok(commit(f), &f->error);
}

static void assert_header(const tl_header *header)
{
    assert_non_null(header);
    assert_string_equal(header->game, "Town");
    assert_string_equal(header->title, "Überfahrt");
    assert_string_equal(header->map, "delta");
    assert_true(header->save_version == UINT32_MAX && header->kind == 2);
    assert_true(header->build == UINT64_MAX && header->date == -86400);
    assert_true(header->play_time == 3600 && header->entity_count == 1333);
    assert_int_equal(header->dependency_count, 2);
    assert_string_equal(header->dependencies[0].version, "1.2");
    assert_string_equal(header->dependencies[1].name, "ferries");
    assert_string_equal(header->dependencies[1].version, "");
    assert_int_equal(tl_value_int(header->fields), -5);
    assert_text(tl_value_text(header->restart), "level 3");
    assert_int_equal(header->thumbnail.size, sizeof picture);
}

static void the_header_and_thumbnail_are_read_alone_and_outlast_the_nodes(void **state)
{
    rig *f = *state;
    write_with_header(f);
    scripted_source script;
    open_script(f, &script);
    assert_int_equal(script.calls, 0);

    const tl_header *header = tl_reader_header(f->reader);
    assert_header(header);
    assert_null(header->thumbnail.data);
    assert_at_most(script.offset, 300);
    tl_bytes thumbnail = tl_reader_thumbnail(f->reader);
    assert_at_most(script.offset, 400 + sizeof picture);

    assert_int_equal(ledger_read(f->reader), LEDGER_NODES);
    assert_header(header);
    assert_int_equal(thumbnail.size, sizeof picture);
    assert_memory_equal(thumbnail.data, picture, sizeof picture);
}

static void the_header_and_thumbnail_may_arrive_a_byte_at_a_time(void **state)
{
    rig *f = *state;
    write_with_header(f);
    scripted_source script;
    open_script(f, &script);
    for (script.available = 0; !tl_reader_header(f->reader); script.available++)
        assert_status(tl_reader_status(f->reader), TL_AGAIN);
    for (; tl_reader_thumbnail(f->reader).size == 0; script.available++)
        assert_status(tl_reader_status(f->reader), TL_AGAIN);
    assert_header(tl_reader_header(f->reader));
    assert_memory_equal(tl_reader_header(f->reader)->thumbnail.data, picture, sizeof picture);
    script.available = SIZE_MAX;
    assert_whole_ledger(f);
}

static void nodes_can_be_read_without_asking_for_the_header(void **state)
{
    rig *f = *state;
    write_with_header(f);
    assert_int_equal(ledger_read(start_reading(f)), LEDGER_NODES);
    assert_header(tl_reader_header(f->reader));
}

static void a_header_that_was_not_given_reads_as_empty(void **state)
{
    rig *f = *state;
    ledger_write(f, 1);
    const tl_header *header = tl_reader_header(start_reading(f));
    assert_non_null(header);
    assert_true(!*header->game && !*header->title && !*header->map && !header->dependency_count);
    assert_int_equal(header->fields.type, TL_TYPE_ABSENT);
    assert_int_equal(tl_reader_thumbnail(f->reader).size, 0);
    assert_int_equal(ledger_read(f->reader), 1);
}

/* ---- Skipping and externals ---- */

static void skipping_passes_over_exactly_the_descendants(void **state)
{
    rig *f = *state;
    ledger_write(f, LEDGER_NODES);
    /* The ledger's depths go 0 1 2 2 1 2 3. */
    static const uint64_t subtree_sizes[] = {7, 3, 1, 1, 3, 2, 1};
    rng random = rng_from_seed(2);
    start_reading(f);
    for (uint64_t number = 1; number <= LEDGER_NODES;) {
        ledger_check(next_node(f), number);
        bool skips = rng_chance(&random, 30);
        if (skips)
            tl_reader_skip(f->reader);
        number += skips ? subtree_sizes[(number - 1) % 7] : 1;
    }
    assert_int_equal(ledger_read(f->reader), 0);
    assert_status(tl_reader_status(f->reader), TL_OK);
}

static void a_skip_crosses_chunks_and_pauses_and_keeps_what_they_declare(void **state)
{
    rig *f = *state;
    enum {
        CHILDREN = 30000
    };
    tl_writer *writer = start_writing(f, NULL);
    for (uint32_t i = 0; i <= CHILDREN + 1; i++) {
        bool late = i > CHILDREN / 2;
        tl_out *out = tl_writer_begin_node(writer, bare_layout(writer, late ? "Late" : "Early"),
                                           i > 0 && i <= CHILDREN, i + 1, NULL);
        tl_put_name(tl_put_key(out, "mood"), late ? "tired" : "fresh");
        tl_writer_end_node(writer);
    }
    assert_ok(commit(f), &f->error);

    scripted_source script;
    open_script(f, &script);
    next_node(f);
    tl_reader_skip(f->reader);
    script.read_size = 999;
    script.again_every = 2;
    const tl_node *node;
    while (!tl_reader_next(f->reader, &node))
        assert_status(tl_reader_status(f->reader), TL_AGAIN);
    assert_int_equal(node->number, CHILDREN + 2);
    assert_string_equal(node->class_name, "Late");
    assert_text(tl_value_text(tl_node_field(node, 0)), "tired");
    assert_ok(stop_reading(f), &f->error);
}

static void externals_are_known_from_where_they_were_marked(void **state)
{
    rig *f = *state;
    tl_writer *writer = start_writing(f, NULL);
    for (uint64_t id = 100; id < 103; id++) {
        ledger_put(writer, 1, 0);
        tl_writer_add_external(writer, id);
        tl_writer_add_external(writer, 100);
    }
    assert_ok(commit(f), &f->error);

    const uint64_t *ids;
    start_reading(f);
    for (size_t count = 0; count < 3; count++) {
        next_node(f);
        assert_int_equal(tl_reader_externals(f->reader, &ids), count);
    }
    assert_int_equal(ledger_read(f->reader), 0);
    assert_int_equal(tl_reader_externals(f->reader, &ids), 3);
    assert_memory_equal(ids, ((uint64_t[]){100, 101, 102}), 3 * sizeof *ids);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_file_reads_from_memory_a_path_and_stdio),
        TEST(a_file_streams_through_a_named_pipe),
        TEST(a_path_that_is_not_there_is_named_with_its_errno),
        TEST(reads_may_be_short_and_may_find_nothing_yet),
        TEST(nodes_come_while_the_rest_is_still_downloading),
        TEST(a_source_that_fails_is_not_called_again),
        TEST(a_source_must_be_of_exactly_one_kind),
        TEST(a_null_reader_is_one_that_ran_out_of_memory),
        TEST(the_header_and_thumbnail_are_read_alone_and_outlast_the_nodes),
        TEST(the_header_and_thumbnail_may_arrive_a_byte_at_a_time),
        TEST(nodes_can_be_read_without_asking_for_the_header),
        TEST(a_header_that_was_not_given_reads_as_empty),
        TEST(skipping_passes_over_exactly_the_descendants),
        TEST(a_skip_crosses_chunks_and_pauses_and_keeps_what_they_declare),
        TEST(externals_are_known_from_where_they_were_marked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
