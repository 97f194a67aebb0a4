/* Fails every call that a save, a load, a peek and a salvage make. The sweep checks the error and
 * the memory, and the zoo checks that each object is attached or discarded exactly once. */
#define _POSIX_C_SOURCE 200809L

#include "support/check.h"
#include "support/files.h"
#include "support/jobs.h"
#include "sweeps/trial.h"

#include <treeline/slots.h>

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* The notes that are held come to several blocks. */
enum {
    GROUPS = 6,
    NOTE_SIZE = 30000
};

static const tl_header header = {.game = "zoo",
                                 .title = "Day 9",
                                 .dependencies = &(const tl_dependency){"lairs", "1.0"},
                                 .dependency_count = 1,
                                 .thumbnail = {"\211PNG", 4}};

static struct {
    tl_registry *current, *modded;
    zoo stocked;
    zoo with_kept; /* The modded save, in the current game. */
    tl_buffer save;
    tl_buffer damaged;  /* A chunk in the middle fails its checksum. */
    tl_buffer dangling; /* The last trees, which others need and link to, are left out. */
    temp_folder *folder;
    job_style jobs;
} given;

static const tl_load_options keeping = {.unknown_classes = TL_UNKNOWN_KEEP,
                                        .unknown_fields = TL_UNKNOWN_KEEP};

static void save_stocked(tl_buffer *file, bool unchecked)
{
    tl_error error;
    assert_ok(zoo_save(&given.stocked, given.modded, &(tl_sink){.buffer = file},
                       &(tl_save_options){.header = &header, .unchecked = unchecked}, &error),
              &error);
}

static Thing *root_at(size_t index)
{
    Thing *root = given.stocked.roots.first_child;
    while (index-- > 0)
        root = root->next;
    return root;
}

static int set_up(void **state)
{
    (void)state;
    given.current = zoo_classes(ZOO_CURRENT, NULL);
    given.modded = zoo_classes(ZOO_MODDED, NULL);
    given.folder = temp_folder_create();
    zoo_open(&given.stocked, NULL);
    zoo_stock(&given.stocked, GROUPS, NOTE_SIZE);
    save_stocked(&given.save, false);
    save_stocked(&given.damaged, false);
    ((uint8_t *)given.damaged.data)[given.damaged.size / 2] ^= 1;

    Thing *last = root_at(2 * GROUPS);
    Thing *rest = last->next;
    last->next = NULL;
    save_stocked(&given.dangling, true);
    last->next = rest;

    zoo_open(&given.with_kept, NULL);
    tl_source source = {.data = given.save.data, .size = given.save.size};
    tl_error error;
    assert_ok(zoo_load(&given.with_kept, given.current, &source, keeping, &error), &error);
    assert_true(tl_kept_count(given.with_kept.kept) > 0);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    zoo_close(&given.stocked);
    zoo_close(&given.with_kept);
    tl_buffer_release(&given.save);
    tl_buffer_release(&given.damaged);
    tl_buffer_release(&given.dangling);
    tl_registry_destroy(given.current);
    tl_registry_destroy(given.modded);
    temp_folder_destroy(given.folder);
    return 0;
}

/* ---- Saving ---- */

static bool describe_classes(trial *test)
{
    tl_registry *classes = zoo_classes(ZOO_MODDED, test->allocator);
    bool good = tl_registry_check(classes, &test->error);
    tl_registry_destroy(classes);
    return good;
}

static bool save_with(trial *test, zoo *park, const tl_sink *sink, tl_save_options options)
{
    job_runner *runner = job_runner_create(given.jobs);
    options.header = &header;
    options.allocator = test->allocator;
    options.jobs = job_runner_jobs(runner);
    park->callbacks = 0;
    park->fail_at = trial_turn(test, FAULT_CALLBACK);
    bool saved =
        zoo_save(park, park->kept ? given.current : given.modded, sink, &options, &test->error);
    job_runner_finish(runner);
    test->struck |= park->fail_at && park->callbacks >= park->fail_at;
    park->fail_at = 0;
    return saved;
}

static bool save(trial *test)
{
    return save_with(test, &given.stocked, &test->sink, (tl_save_options){0});
}

static bool save_kept(trial *test)
{
    return save_with(test, &given.with_kept, &test->sink, (tl_save_options){.first_kept_id = 1000});
}

/* Only the keepers are added. */
static bool save_reachable(trial *test)
{
    Thing *last = root_at(GROUPS - 1);
    Thing *rest = last->next;
    last->next = NULL;
    bool saved = save_with(test, &given.stocked, &test->sink,
                           (tl_save_options){.reachable = true, .needs_first = true});
    last->next = rest;
    return saved;
}

static bool save_to_buffer(trial *test)
{
    tl_buffer file = {0};
    bool saved = save_with(test, &given.stocked, &(tl_sink){.buffer = &file}, (tl_save_options){0});
    assert_int_equal(file.size, saved ? given.save.size : 0);
    tl_buffer_release(&file);
    return saved;
}

static bool save_over_old_file(trial *test)
{
    const char *path = temp_path(given.folder, "zoo.tl");
    write_file(path, "old", 3);
    bool saved = save_with(test, &given.stocked, &(tl_sink){.path = path},
                           (tl_save_options){.backups = 1, .read_back = true});
    size_t size;
    free(read_file(path, &size));
    assert_int_equal(size, saved ? given.save.size : 3);
    assert_int_equal(temp_folder_count(given.folder), saved ? 3 : 1);
    assert_true(tl_remove_save(path, NULL));
    return saved;
}

static operation *const saves[] = {save, save_kept, save_reachable};

static void a_registry_reports_every_failed_allocation(void **state)
{
    (void)state;
    sweep_allocations(describe_classes, 3);
}

static void a_save_reports_every_failed_allocation(void **state)
{
    (void)state;
    for (size_t i = 0; i < TL_COUNT(saves); i++)
        sweep_allocations(saves[i], 20);
    sweep_allocations(save_to_buffer, 20);
}

static void a_save_that_runs_out_of_memory_leaves_the_old_file_alone(void **state)
{
    (void)state;
    sweep_allocations(save_over_old_file, 20);
}

static void a_save_reports_every_failed_write(void **state)
{
    (void)state;
    for (size_t i = 0; i < TL_COUNT(saves); i++)
        sweep(saves[i], FAULT_WRITE, 4);
}

static void a_save_reports_every_failed_callback(void **state)
{
    (void)state;
    for (size_t i = 0; i < TL_COUNT(saves); i++)
        sweep(saves[i], FAULT_CALLBACK, 15 * GROUPS);
}

/* ---- Loading ---- */

/* A cancel comes before step `turn`, and on every other turn the close does the cleaning up. */
static void step_to_the_end(trial *test, zoo *park, tl_loader *loader)
{
    size_t turn = trial_turn(test, FAULT_CANCEL);
    size_t step = 1;
    do {
        if (step++ != turn)
            continue;
        test->struck = true;
        if (turn % 2)
            return;
        tl_loader_cancel(loader);
    } while (zoo_loader_step(park, loader, turn ? 0 : TL_NO_DEADLINE));
}

static bool load_with(trial *test, tl_registry *classes, tl_buffer file, tl_load_options options)
{
    job_runner *runner = job_runner_create(given.jobs);
    options.jobs = job_runner_jobs(runner);
    options.hold_budget = 1;
    options.scratch = test->scratch;
    zoo park;
    zoo_open(&park, test->allocator);
    park.fail_at = trial_turn(test, FAULT_CALLBACK);
    tl_loader *loader = zoo_loader_open(&park, classes, trial_source(test, file), options);
    step_to_the_end(test, &park, loader);
    bool loaded = zoo_loader_close(&park, loader, &test->error);
    job_runner_finish(runner);
    test->struck |= park.fail_at && park.callbacks >= park.fail_at;
    test->digest = park.trace;
    zoo_close(&park);
    return loaded;
}

static bool load(trial *test)
{
    return load_with(test, given.modded, given.save, (tl_load_options){0});
}

static bool load_keeping(trial *test)
{
    return load_with(test, given.current, given.save, keeping);
}

static bool load_leniently(trial *test)
{
    return load_with(test, given.current, given.dangling,
                     (tl_load_options){.unknown_classes = TL_UNKNOWN_SKIP,
                                       .unknown_fields = TL_UNKNOWN_SKIP,
                                       .lenient = true,
                                       .delay_links = true});
}

static bool verify(trial *test)
{
    return load_with(test, NULL, given.save, (tl_load_options){0});
}

static bool pull(trial *test)
{
    tl_reader *reader = tl_reader_open_source(trial_source(test, given.save),
                                              &(tl_read_options){.allocator = test->allocator});
    tl_pending *pending =
        tl_pending_open(reader, &(tl_pending_options){.hold_budget = 1, .scratch = test->scratch});
    tl_pending_provide(pending, ZOO_GATE_ID, 0);
    for (const tl_node *node; tl_pending_next(pending, &node);)
        test->digest = test->digest * 31 + node->number;
    bool complete = tl_pending_close(pending, &test->error);
    tl_reader_close(reader, NULL);
    return complete;
}

static operation *const loads[] = {load, load_keeping, load_leniently, verify};
static operation *const loads_with_classes[] = {load, load_keeping, load_leniently};

static void a_load_reports_every_failed_allocation(void **state)
{
    (void)state;
    for (size_t i = 0; i < TL_COUNT(loads); i++)
        sweep_allocations(loads[i], 20);
    sweep_allocations(pull, 20);
}

static void a_load_reports_every_failed_read(void **state)
{
    (void)state;
    for (size_t i = 0; i < TL_COUNT(loads); i++)
        sweep(loads[i], FAULT_READ, 24);
    sweep(pull, FAULT_READ, 24);
}

static void a_load_reports_every_failed_spill_call(void **state)
{
    (void)state;
    for (size_t i = 0; i < TL_COUNT(loads); i++)
        sweep(loads[i], FAULT_SPILL, 4);
    sweep(pull, FAULT_SPILL, 4);
}

static void a_load_reports_every_failed_callback(void **state)
{
    (void)state;
    for (size_t i = 0; i < TL_COUNT(loads_with_classes); i++)
        sweep(loads_with_classes[i], FAULT_CALLBACK, 5 * GROUPS);
}

static void a_load_can_be_cancelled_at_every_step(void **state)
{
    (void)state;
    for (size_t i = 0; i < TL_COUNT(loads); i++)
        sweep(loads[i], FAULT_CANCEL, 5 * GROUPS);
}

static void failures_are_reported_from_jobs_too(void **state)
{
    (void)state;
    static const job_style styles[] = {JOBS_BUILT_IN, JOBS_LATE};
    for (size_t i = 0; i < TL_COUNT(styles); i++) {
        given.jobs = styles[i];
        sweep_allocations(save, 20);
        sweep(save, FAULT_WRITE, 4);
        sweep_allocations(load, 20);
        sweep(load, FAULT_READ, 24);
    }
}

static int stop_jobs(void **state)
{
    (void)state;
    given.jobs = JOBS_NONE;
    return 0;
}

/* ---- Peeking and salvage ---- */

static bool peek(trial *test)
{
    tl_reader *reader = tl_reader_open_source(trial_source(test, given.save),
                                              &(tl_read_options){.allocator = test->allocator});
    const tl_header *found = tl_reader_header(reader);
    if (found)
        assert_string_equal(found->dependencies[0].name, "lairs");
    size_t size = tl_reader_thumbnail(reader).size;
    bool good = tl_reader_close(reader, &test->error);
    assert_int_equal(size, good ? header.thumbnail.size : 0);
    return good;
}

static bool salvage_to(trial *test, const tl_sink *sink)
{
    tl_salvage_report report;
    bool saved = tl_salvage_source(
        trial_source(test, given.damaged), sink,
        &(tl_salvage_options){.allocator = test->allocator,
                              .hold_budget = 1,
                              .scratch = sink == &test->sink ? test->scratch : NULL},
        &report, &test->error);
    assert_true(!saved || (report.trees > 0 && report.nodes_lost > 0 && report.links_lost > 0));
    return saved;
}

static bool salvage(trial *test)
{
    return salvage_to(test, &test->sink);
}

static void a_peek_reports_every_failed_allocation_and_read(void **state)
{
    (void)state;
    sweep_allocations(peek, 4);
    sweep(peek, FAULT_READ, 5);
}

static void a_salvage_reports_every_failed_allocation_read_and_write(void **state)
{
    (void)state;
    sweep_allocations(salvage, 40);
    sweep(salvage, FAULT_READ, 24);
    sweep(salvage, FAULT_WRITE, 4);
    sweep(salvage, FAULT_SPILL, 8);
}

/* Its temporary files have no callbacks to fail, so the system is made to refuse their growth. */
static void a_salvage_reports_a_disk_that_fills_up_at_any_point(void **state)
{
    (void)state;
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    rlim_t room = 0;
    for (bool saved = false; !saved; room += 4000) {
        trial test = {0};
        test.allocator = counting_allocator_init(&test.counter);
        tl_buffer output = {0};
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, usual.rlim_max}), 0);
        saved = salvage_to(&test, &(tl_sink){.buffer = &output});
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
        assert_status(test.error.status, saved ? TL_OK : TL_ERR_IO);
        assert_int_equal(output.size > 0, saved);
        tl_buffer_release(&output);
        assert_no_leak(&test.counter);
    }
    assert_true(room > NOTE_SIZE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_registry_reports_every_failed_allocation),
        cmocka_unit_test(a_save_reports_every_failed_allocation),
        cmocka_unit_test(a_save_that_runs_out_of_memory_leaves_the_old_file_alone),
        cmocka_unit_test(a_save_reports_every_failed_write),
        cmocka_unit_test(a_save_reports_every_failed_callback),
        cmocka_unit_test(a_load_reports_every_failed_allocation),
        cmocka_unit_test(a_load_reports_every_failed_read),
        cmocka_unit_test(a_load_reports_every_failed_spill_call),
        cmocka_unit_test(a_load_reports_every_failed_callback),
        cmocka_unit_test(a_load_can_be_cancelled_at_every_step),
        cmocka_unit_test_teardown(failures_are_reported_from_jobs_too, stop_jobs),
        cmocka_unit_test(a_peek_reports_every_failed_allocation_and_read),
        cmocka_unit_test(a_salvage_reports_every_failed_allocation_read_and_write),
        cmocka_unit_test(a_salvage_reports_a_disk_that_fills_up_at_any_point),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
