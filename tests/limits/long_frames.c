/* Frames far longer than a chunk, which other writers may make, are read in pieces. */
#include "limits/forge.h"
#include "support/allocator.h"
#include "support/check.h"
#include "support/jobs.h"
#include "support/random.h"
#include "support/source.h"

#include <treeline/slots.h>

enum {
    MIB = 1 << 20,
    NODES = 60000,
    EXTERNALS = 40000
};

/* ---- Forging ---- */

static void begin_file(forge *maker)
{
    forge_open(maker, LITERAL(""));
    forge_record(maker, LITERAL("\206\146layout\0\141T\0\241\141b\145bytes\240"));
    maker->long_chunks = true;
}

/* Its field is `size` times the low byte of its id. */
static void add_node(forge *maker, uint64_t id, size_t size)
{
    tli_bytes item = {0};
    assert_true(tli_bytes_append(&maker->memory, &item, "\204\0\0", 3));
    forge_head(maker, &item, TLI_UNSIGNED, id, 0);
    forge_head(maker, &item, TLI_BYTES, size, 0);
    assert_true(TLI_RESERVE(&maker->memory, &item, size + 1));
    memset(item.items + item.count, (uint8_t)id, size);
    forge_record(maker, (tl_bytes){item.items, item.count + size});
    TLI_ARRAY_RELEASE(&maker->memory, &item);
}

static void add_external(forge *maker, uint64_t id)
{
    uint8_t item[10 + TLI_LONGEST_HEAD] = "\202\150external";
    forge_record(maker,
                 (tl_bytes){item, (size_t)(tli_head_encode(item + 10, TLI_UNSIGNED, id) - item)});
}

/* One frame of nodes 1 to NODES, with lengths of every width, and a few that are huge. */
static tl_buffer mixed_file(uint64_t seed)
{
    rng random = rng_from_seed(seed);
    forge maker;
    begin_file(&maker);
    for (uint64_t id = 1; id <= NODES; id++) {
        maker.length_width = (size_t)1 << rng_below(&random, 5) >> 1;
        add_node(&maker, id, (size_t)rng_below(&random, id % 20000 ? 3 : 300000));
    }
    return forge_close(&maker);
}

static void add_externals(forge *maker)
{
    begin_file(maker);
    for (uint64_t id = 1; id <= EXTERNALS; id++)
        add_external(maker, 1000 + id);
    add_node(maker, 1, 0);
}

/* ---- Reading ---- */

typedef struct outcome {
    tl_error error;
    uint64_t nodes;
    size_t externals;
} outcome;

/* Each node must be the next, and intact. */
static outcome read_all(const tl_source *source, const tl_allocator *allocator, job_style jobs)
{
    outcome result = {0};
    job_runner *runner = job_runner_create(jobs);
    tl_reader *reader = tl_reader_open_source(
        source, &(tl_read_options){.allocator = allocator, .jobs = job_runner_jobs(runner)});
    for (const tl_node *node; tl_reader_status(reader) > TL_OK; job_runner_poll(runner)) {
        if (!tl_reader_next(reader, &node))
            continue;
        tl_bytes bytes = tl_value_bytes(tl_node_field(node, 0));
        assert_true(node->number == ++result.nodes && node->id == node->number);
        assert_true(!bytes.size || ((const uint8_t *)bytes.data)[bytes.size - 1] == node->id % 256);
        result.externals = tl_reader_externals(reader, &(const uint64_t *){NULL});
    }
    tl_reader_close(reader, &result.error);
    job_runner_finish(runner);
    return result;
}

static outcome read_file(tl_buffer file)
{
    return read_all(&(tl_source){.data = file.data, .size = file.size}, NULL, JOBS_NONE);
}

static void every_node_comes_however_the_bytes_arrive(void **state)
{
    (void)state;
    for (job_style jobs = JOBS_NONE; jobs < JOB_STYLE_COUNT; jobs++) {
        rng random = rng_from_seed(jobs);
        tl_buffer file = mixed_file(jobs);
        for (size_t most = 7; most < MIB; most *= 200) {
            scripted_source script;
            const tl_source *source = scripted_source_init(&script, file.data, file.size);
            script.random = &random;
            script.read_size = most;
            script.again_every = 5;
            outcome result = read_all(source, NULL, jobs);
            assert_ok(result.error.status == TL_OK, &result.error);
            assert_int_equal(result.nodes, NODES);
        }
        tl_buffer_release(&file);
    }
}

static void a_length_may_lie_across_the_end_of_a_piece(void **state)
{
    (void)state;
    for (size_t shift = 0; shift < 16; shift++) {
        forge maker;
        begin_file(&maker);
        forge_filler(&maker, shift);
        maker.length_width = 8;
        for (uint64_t id = 1; id <= 12000; id++)
            add_node(&maker, id, 0);
        tl_buffer file = forge_close(&maker);
        outcome result = read_file(file);
        assert_ok(result.error.status == TL_OK, &result.error);
        assert_int_equal(result.nodes, 12000);
        tl_buffer_release(&file);
    }
}

static void a_million_tiny_nodes_take_little_memory(void **state)
{
    (void)state;
    forge maker;
    begin_file(&maker);
    for (int n = 0; n < 1000000; n++)
        forge_record(&maker, LITERAL("\204\0\0\0\100"));
    tl_buffer file = forge_close(&maker);
    tl_source source = {.data = file.data, .size = file.size};
    tl_loader *loader = tl_loader_open_source(
        &source, NULL, NULL,
        &(tl_load_options){.limits = &(tl_limits){.memory = 2 * MIB}, .verify_only = true});
    assert_status(tl_loader_step(loader, TL_NO_DEADLINE), TL_OK);
    assert_int_equal(tl_loader_stats(loader)->nodes, 1000000);
    assert_true(tl_loader_close(loader, NULL));

    tl_buffer output = {0};
    tl_salvage_report report;
    tl_error error;
    assert_ok(tl_salvage_source(&source, &(tl_sink){.buffer = &output},
                                &(tl_salvage_options){.limits = &(tl_limits){.memory = 24 * MIB}},
                                &report, &error),
              &error);
    assert_int_equal(report.trees, 1000000);
    tl_buffer_release(&output);
    tl_buffer_release(&file);
}

static void damage_is_found_before_any_node_is_given(void **state)
{
    (void)state;
    tl_buffer file = mixed_file(1);
    for (size_t at = 200; at < file.size - 200; at += file.size / 23) {
        ((uint8_t *)file.data)[at] ^= 4;
        outcome result = read_file(file);
        ((uint8_t *)file.data)[at] ^= 4;
        assert_true(result.nodes == 0 && result.error.status == TL_ERR_DAMAGED);

        result = read_file((tl_buffer){.data = file.data, .size = at});
        assert_error(&result.error, TL_ERR_TRUNCATED, "inside a frame");
        assert_int_equal(result.nodes, 0);
    }
    tl_buffer_release(&file);
}

static void a_bad_record_in_a_later_piece_is_an_error(void **state)
{
    (void)state;
    const tl_bytes faults[] = {LITERAL("\032\177\0\0\0"), LITERAL("\141x"), LITERAL("\033\0"),
                               LITERAL("\005\204\0\7\0\100"), LITERAL("\010\204\143end\0\0\200")};
    for (size_t i = 0; i < 2 * TL_COUNT(faults); i++) {
        forge maker;
        begin_file(&maker);
        for (uint64_t id = 1; id <= NODES; id++)
            add_node(&maker, id, 0);
        forge_bytes(&maker, faults[i / 2]);
        if (i % 2)
            forge_filler(&maker, 200000);
        tl_buffer file = forge_close(&maker);
        assert_status(read_file(file).error.status, TL_ERR_MALFORMED);
        tl_buffer_release(&file);
    }
}

static void a_long_end_record_must_repeat_the_declarations(void **state)
{
    (void)state;
    for (int fault = 0; fault < 5; fault++) {
        forge maker;
        add_externals(&maker);
        maker.declarations.items[maker.declarations.count - 1] ^= fault == 1;
        maker.declarations.items[30] ^= fault == 2;
        maker.end.declaration_count -= fault == 3;
        maker.end.entities += fault == 4;
        tl_buffer file = forge_close(&maker);
        outcome result = read_file(file);
        assert_int_equal(result.externals, EXTERNALS);
        if (fault)
            assert_error(&result.error, TL_ERR_MALFORMED, "the end record");
        else
            assert_ok(result.error.status == TL_OK, &result.error);
        tl_buffer_release(&file);
    }
}

static void every_failed_allocation_and_read_is_reported(void **state)
{
    (void)state;
    forge maker;
    add_externals(&maker);
    tl_buffer file = forge_close(&maker);
    for (int reads = 0; reads < 2; reads++) {
        size_t turn = 1;
        for (;; turn++) {
            counting_allocator counter;
            scripted_source script;
            const tl_allocator *allocator = counting_allocator_init(&counter);
            const tl_source *source = scripted_source_init(&script, file.data, file.size);
            script.read_size = 20000;
            *(reads ? &script.fail_at : &counter.fail_at) = turn;
            tl_status status = read_all(source, allocator, JOBS_NONE).error.status;
            assert_no_leak(&counter);
            if ((reads ? script.calls : counter.calls) < turn) {
                assert_status(status, TL_OK);
                break;
            }
            assert_status(status, reads ? TL_ERR_IO : TL_ERR_MEMORY);
        }
        assert_at_most(15, turn);
    }
    tl_buffer_release(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_node_comes_however_the_bytes_arrive),
        cmocka_unit_test(a_length_may_lie_across_the_end_of_a_piece),
        cmocka_unit_test(a_million_tiny_nodes_take_little_memory),
        cmocka_unit_test(damage_is_found_before_any_node_is_given),
        cmocka_unit_test(a_bad_record_in_a_later_piece_is_an_error),
        cmocka_unit_test(a_long_end_record_must_repeat_the_declarations),
        cmocka_unit_test(every_failed_allocation_and_read_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
