/* Jobs change where the work is done and nothing else. */
#include "crowd.h"
#include "ledger.h"

#include "support/forest_load.h"
#include "support/source.h"

#include <pthread.h>
#include <string.h>

enum {
    NODES = 5 * LEDGER_NODES
};

/* Runs `check` with each style of jobs. */
static void with_every_style(rig *f, void (*check)(rig *f, job_runner *runner))
{
    for (job_style style = JOBS_BUILT_IN; style < JOB_STYLE_COUNT; style++) {
        job_runner *runner = job_runner_create(style);
        check(f, runner);
        assert_int_equal(job_runner_finish(runner) > 0, style != JOBS_BUILT_IN);
    }
}

static void write_again(rig *f, job_runner *runner)
{
    for (int background = 0; background < 2; background++) {
        tl_buffer again = {0};
        tl_writer *writer = tl_writer_open_sink(&(tl_sink){.buffer = &again},
                                                &(tl_write_options){.allocator = f->allocator,
                                                                    .jobs = job_runner_jobs(runner),
                                                                    .background = background});
        ledger_put(writer, NODES, 0);
        assert_ok(tl_writer_commit(writer, &f->error), &f->error);
        assert_int_equal(again.size, f->file.size);
        assert_memory_equal(again.data, f->file.data, again.size);
        tl_buffer_release(&again);
    }
}

static void jobs_write_the_same_bytes(void **state)
{
    ledger_write(*state, NODES);
    with_every_style(*state, write_again);
}

static void abort_midway(rig *f, job_runner *runner)
{
    ledger_put(start_writing(f, &(tl_write_options){.jobs = job_runner_jobs(runner)}), NODES, 0);
    tl_writer_abort(f->writer);
    f->writer = NULL;
    assert_null(f->file.data);
}

static void a_writer_can_be_aborted_while_jobs_are_out(void **state)
{
    with_every_style(*state, abort_midway);
}

static void a_polled_save_ends_without_the_caller_waiting(void **state)
{
    rig *f = *state;
    job_runner *runner = job_runner_create(JOBS_POLLED);
    start_writing(f, &(tl_write_options){.jobs = job_runner_jobs(runner), .background = true});
    ledger_put(f->writer, NODES, 0);
    assert_status(tl_writer_poll(f->writer), TL_MORE);
    while (tl_writer_poll(f->writer) == TL_MORE)
        job_runner_poll(runner);
    assert_ok(commit(f), &f->error);
    job_runner_finish(runner);
    assert_int_equal(ledger_read(start_reading(f)), NODES);
}

static void open_with_jobs(rig *f, scripted_source *script, const job_runner *runner)
{
    f->reader =
        tl_reader_open_source(&script->source, &(tl_read_options){.allocator = f->allocator,
                                                                  .jobs = job_runner_jobs(runner)});
}

static void read_trickle(rig *f, job_runner *runner)
{
    scripted_source script;
    scripted_source_init(&script, f->file.data, f->file.size);
    script.read_size = f->file.size < 10000 ? 1 : 5000;
    script.again_every = 2;
    open_with_jobs(f, &script, runner);
    uint64_t count = 0;
    do {
        for (const tl_node *node; tl_reader_next(f->reader, &node);)
            ledger_check(node, ++count);
        job_runner_poll(runner);
    } while (tl_reader_status(f->reader) == TL_AGAIN);
    assert_int_equal(count, tl_reader_header(f->reader)->entity_count);
    assert_int_equal(tl_reader_offset(f->reader), f->file.size);
    assert_ok(stop_reading(f), &f->error);
}

static void jobs_read_the_same_nodes_from_a_source_that_trickles(void **state)
{
    rig *f = *state;
    for (uint64_t count = 20; count <= NODES; count *= 1000) {
        start_writing(f, &(tl_write_options){.header = &(tl_header){.entity_count = count}});
        ledger_put(f->writer, count, 0);
        assert_ok(commit(f), &f->error);
        with_every_style(f, read_trickle);
    }
}

static void read_all_sizes(rig *f, job_runner *runner)
{
    scripted_source script;
    scripted_source_init(&script, f->file.data, f->file.size);
    open_with_jobs(f, &script, runner);
    for (const tl_node *node; tl_reader_next(f->reader, &node); job_runner_poll(runner))
        assert_int_equal(node->id, node->number);
    assert_ok(stop_reading(f), &f->error);
}

static void jobs_read_nodes_larger_than_a_chunk_in_any_order_of_size(void **state)
{
    rig *f = *state;
    rng random = rng_from_seed(3);
    start_writing(f, NULL);
    for (uint64_t id = 1; id <= 100; id++)
        crowd_put(f, 0, id, 0, (size_t)rng_between(&random, 40000, 150000));
    assert_ok(commit(f), &f->error);
    with_every_style(f, read_all_sizes);
}

static void read_damage(rig *f, job_runner *runner)
{
    uint64_t sound = ledger_read(start_reading(f));
    assert_false(stop_reading(f));
    tl_error expected = f->error;

    scripted_source script;
    scripted_source_init(&script, f->file.data, f->file.size);
    open_with_jobs(f, &script, runner);
    assert_int_equal(ledger_read(f->reader), sound);
    assert_false(stop_reading(f));
    assert_error(&f->error, expected.status, expected.message);
    assert_int_equal(f->error.offset, expected.offset);
}

static void an_error_that_a_job_finds_early_comes_in_its_turn(void **state)
{
    rig *f = *state;
    ledger_write(f, NODES);
    memset((char *)f->file.data + f->file.size / 2, 0x55, 8);
    with_every_style(f, read_damage);
}

static void a_job_reads_only_a_little_ahead_and_stops_when_the_reader_closes(void **state)
{
    rig *f = *state;
    ledger_write(f, 5 * NODES);
    job_runner *runner = job_runner_create(JOBS_POLLED);
    scripted_source script;
    scripted_source_init(&script, f->file.data, f->file.size);
    open_with_jobs(f, &script, runner);
    for (int i = 0; i < LEDGER_NODES; i++) {
        job_runner_poll(runner);
        next_node(f);
    }
    assert_at_most(script.offset, f->file.size / 2);
    size_t calls = script.calls;
    assert_ok(stop_reading(f), &f->error);
    job_runner_finish(runner);
    assert_int_equal(script.calls, calls);
}

static void load_again(rig *f, job_runner *runner)
{
    crowd alone, helped;
    assert_ok(crowd_load(&alone, f, (tl_load_options){0}), &f->error);
    assert_ok(crowd_load(&helped, f, (tl_load_options){.jobs = job_runner_jobs(runner)}),
              &f->error);
    assert_int_equal(helped.trace, alone.trace);
}

static void jobs_give_a_load_the_same_callbacks(void **state)
{
    crowd_write_trees_first(*state, 5003, 17);
    with_every_style(*state, load_again);
}

static void *check_forests(void *seed)
{
    rng random = rng_from_seed(*(const uint64_t *)seed);
    for (int i = 0; i < 25; i++)
        forest_check(&random, 500, true, NULL);
    return NULL;
}

static void separate_handles_on_separate_threads_load_forests_with_any_jobs(void **state)
{
    (void)state;
    uint64_t seeds[] = {1, 2};
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, check_forests, &seeds[0]), 0);
    check_forests(&seeds[1]);
    assert_int_equal(pthread_join(other, NULL), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(jobs_write_the_same_bytes),
        TEST(a_writer_can_be_aborted_while_jobs_are_out),
        TEST(a_polled_save_ends_without_the_caller_waiting),
        TEST(jobs_read_the_same_nodes_from_a_source_that_trickles),
        TEST(jobs_read_nodes_larger_than_a_chunk_in_any_order_of_size),
        TEST(an_error_that_a_job_finds_early_comes_in_its_turn),
        TEST(a_job_reads_only_a_little_ahead_and_stops_when_the_reader_closes),
        TEST(jobs_give_a_load_the_same_callbacks),
        TEST(separate_handles_on_separate_threads_load_forests_with_any_jobs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
