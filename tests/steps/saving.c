/* A save in steps: its content, its refusals and its failures. */
#include "steps/bazaar.h"
#include "support/check.h"
#include "support/jobs.h"
#include "sweeps/trial.h"

#include <stdlib.h>
#include <string.h>

static void a_save_in_steps_is_the_world_at_its_start(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < (TREELINE_SMALL ? 600 : 4000); seed++) {
        rng random = rng_from_seed(seed);
        bazaar_check(&random);
    }
}

static tl_status finish(tl_saver *saver)
{
    tl_status status = TL_MORE;
    while (status == TL_MORE)
        status = tl_saver_step(saver, 0);
    return status;
}

typedef struct Purse {
    uint64_t id;
    struct {
        int32_t coins[3];
    } pocket;
    struct Purse *inner, *link;
    size_t reads;
} Purse;

static bool next_purse(tl_call *call, void *user, tl_object parent, tl_child *child)
{
    (void)call, (void)user;
    Purse *purse = tl_pointer(parent);
    purse->reads += child->index == 0;
    return child->index == 0 && (child->object = tl_object_of(purse->inner));
}

enum {
    MANY = 70000 /* Enough for the jobs to get chores. */
};

static tl_registry *classes;
static Purse *purses;
static Purse *roots[MANY];
static tl_buffer file;
static tl_error error;

static int set_up(void **state)
{
    (void)state;
    static const tl_field coins[] = {{.name = "coins", .kind = TL_KIND_INT, .size = 4, .count = 3}};
    static const tl_field fields[] = {TL_ID(Purse, id), TL_STRUCT(Purse, pocket, coins),
                                      TL_LINK(Purse, link, "Purse")};
    classes = tl_registry_create(NULL);
    tl_registry_add(classes, &(tl_class){TL_CLASS(Purse, fields), .next_child = next_purse,
                                         .child_class = "Purse"});
    tl_registry_add(classes, &(tl_class){.name = "Wallet", .base = "Purse"});
    purses = calloc(MANY, sizeof *purses);
    for (size_t i = 0; purses && i < MANY; i++)
        (roots[i] = &purses[i])->id = i + 1;
    return !purses;
}

static int tear_down(void **state)
{
    (void)state;
    free(purses);
    tl_buffer_release(&file);
    tl_registry_destroy(classes);
    return 0;
}

static tl_saver *begin(size_t count, tl_save_options options)
{
    tl_buffer_release(&file);
    tl_saver *saver = tl_saver_open_sink(&(tl_sink){.buffer = &file}, classes, NULL, &options);
    tl_saver_begin_trees(saver, "Purse", roots, count);
    return saver;
}

static void a_forgotten_notice_is_named_by_its_path(void **state)
{
    (void)state;
    purses[1].inner = &purses[7];
    purses[7].id = 0;
    /* Before and after the tree's turn, and with or without a notice that comes too late. */
    for (int way = 0; way < 4; way++) {
        tl_saver *saver = begin(3, (tl_save_options){.check_notices = true});
        while (way / 2 && tl_saver_progress(saver) < 0.7)
            tl_saver_step(saver, 0);
        purses[7].pocket.coins[2]++;
        if (way % 2)
            tl_saver_touch(saver, "Purse", &purses[1]);
        assert_false(tl_saver_commit(saver, &error));
        assert_error(&error, TL_ERR_USAGE, "Purse 2 > Purse[0].pocket", "pocket.coins", "touch");
    }
    tl_saver *saver = begin(3, (tl_save_options){.check_notices = true});
    purses[1].inner = NULL;
    assert_false(tl_saver_commit(saver, &error));
    assert_error(&error, TL_ERR_USAGE, "Purse 2", "its children have changed");
    purses[0].link = &purses[9];
    saver = begin(3, (tl_save_options){.check_notices = true, .reachable = true});
    purses[9].pocket.coins[0]++;
    assert_false(tl_saver_commit(saver, &error));
    assert_error(&error, TL_ERR_USAGE, "Purse 10.pocket", "without a notice");
}

static void a_notice_for_the_wrong_object_is_refused(void **state)
{
    (void)state;
    purses[2].inner = &purses[7];
    for (int is_indexed = 0; is_indexed < 2; is_indexed++) {
        tl_saver *saver = begin(3, (tl_save_options){0});
        while (is_indexed && tl_saver_progress(saver) <= 0.1)
            tl_saver_step(saver, 0);
        tl_saver_touch(saver, "Purse", &purses[7]);
        assert_false(tl_saver_commit(saver, &error));
        assert_error(&error, TL_ERR_USAGE, "Purse 8", "in place of its root");

        saver = begin(3, (tl_save_options){0});
        tl_saver_begin_trees(saver, "Wallet", &roots[3], 1);
        while (is_indexed && tl_saver_progress(saver) <= 0.1)
            tl_saver_step(saver, 0);
        tl_saver_touch(saver, "Purse", &purses[3]);
        assert_false(tl_saver_commit(saver, &error));
        assert_error(&error, TL_ERR_USAGE, "listed as a Wallet", "`identify`");
    }
}

static void what_could_not_be_one_instant_is_refused(void **state)
{
    (void)state;
    assert_false(tl_saver_commit(
        begin(3, (tl_save_options){.reachable = true, .needs_first = true}), &error));
    assert_error(&error, TL_ERR_USAGE, "needs_first");
    tl_saver *saver = begin(3, (tl_save_options){0});
    tl_saver_step(saver, 0);
    tl_saver_add_tree(saver, "Purse", &purses[5]);
    assert_false(tl_saver_commit(saver, &error));
    assert_error(&error, TL_ERR_USAGE, "instant that is saved has passed");
    saver = tl_saver_open_sink(&(tl_sink){.buffer = &file}, classes, NULL, NULL);
    tl_saver_step(saver, 0);
    assert_false(tl_saver_commit(saver, &error));
    assert_error(&error, TL_ERR_USAGE, "before the first step");
    assert_null(file.data);
    saver = begin(3, (tl_save_options){0});
    tl_saver_touch(saver, NULL, roots[1]);
    assert_false(tl_saver_commit(saver, &error));
    assert_error(&error, TL_ERR_USAGE, "names no class");
    saver = begin(3, (tl_save_options){0});
    tl_registry_add(classes, &(tl_class){.name = "Late"});
    assert_false(tl_saver_commit(saver, &error));
    assert_error(&error, TL_ERR_USAGE, "added to the registry");
    roots[2] = roots[1];
    saver = begin(3, (tl_save_options){0});
    tl_saver_touch(saver, "Purse", roots[1]);
    assert_false(tl_saver_commit(saver, &error));
    assert_error(&error, TL_ERR_DUPLICATE, "Purse 2", "twice");
}

static void a_large_tree_takes_many_steps_until_it_is_touched(void **state)
{
    (void)state;
    for (size_t i = 1; i < 1000; i++)
        purses[i - 1].inner = &purses[i];
    tl_saver *saver = begin(1, (tl_save_options){0});
    while (!purses[100].reads)
        tl_saver_step(saver, 0);
    assert_int_equal(purses[102].reads, 0);
    tl_saver_touch(saver, "Purse", &purses[0]);
    assert_int_equal(purses[999].reads, 1);
    assert_ok(tl_saver_commit(saver, &error), &error);
}

static void each_tree_is_read_once_and_memory_is_a_few_words_a_root(void **state)
{
    (void)state;
    tl_saver *saver = begin(MANY, (tl_save_options){0});
    assert_ok(tl_saver_commit(saver, &error), &error);
    tl_buffer untouched = file;
    file = (tl_buffer){0};
    for (job_style style = JOBS_NONE; style < JOBS_LATE; style++) {
        job_runner *jobs = job_runner_create(style);
        counting_allocator counter;
        saver = begin(MANY, (tl_save_options){.allocator = counting_allocator_init(&counter),
                                              .jobs = job_runner_jobs(jobs)});
        for (size_t i = 0; tl_saver_step(saver, 100) == TL_MORE; i = (i + 613) % 2000) {
            tl_saver_touch_trees(saver, "Purse", roots + 30 * i, 3);
            job_runner_poll(jobs);
        }
        assert_true(tl_saver_progress(saver) == 1);
        assert_ok(tl_saver_commit(saver, &error), &error);
        job_runner_finish(jobs);
        assert_int_equal(file.size, untouched.size);
        assert_memory_equal(file.data, untouched.data, file.size);
        assert_at_most(counter.peak, 128 * MANY + (style ? 16 << 20 : 1 << 20));
        tl_buffer_release(&file);
    }
    for (size_t i = 0; i < MANY; i++)
        assert_int_equal(purses[i].reads, JOBS_LATE + 1);
    tl_buffer_release(&untouched);
}

static void begin_all(tl_saver *saver, void *user)
{
    (void)user;
    tl_saver_begin_trees(saver, "Purse", roots, MANY);
}

static void an_autosave_in_steps_can_be_cancelled_at_any_point(void **state)
{
    (void)state;
    tl_autosave *autosave = tl_autosave_create(NULL);
    const tl_sink sink = {.buffer = &file};
    for (int tenths = 0; tenths < 10; tenths += 3) {
        assert_status(tl_autosave_start_sink(autosave, &sink, classes, NULL, NULL, begin_all),
                      TL_MORE);
        assert_status(tl_autosave_start_sink(autosave, &sink, classes, NULL, NULL, begin_all),
                      TL_ERR_BUSY);
        tl_saver *saver = tl_autosave_saver(autosave);
        tl_saver_touch(saver, "Purse", roots[MANY - 1]);
        assert_false(tl_saver_commit(saver, &error));
        assert_error(&error, TL_ERR_USAGE, "tl_autosave_wait");
        while (tl_saver_progress(saver) < tenths / 10.0)
            tl_saver_step(saver, 10);
        tl_autosave_cancel(autosave);
        assert_status(tl_autosave_poll(autosave, NULL), TL_ERR_CANCELLED);
        assert_null(tl_autosave_saver(autosave));
        assert_null(file.data);
    }
    tl_autosave_start_sink(autosave, &sink, classes, NULL, NULL, begin_all);
    assert_ok(tl_autosave_destroy(autosave, &error), &error);
    assert_non_null(file.data);
}

static uint64_t trial_seed;

static bool play_in_trial(trial *test)
{
    rng random = rng_from_seed(trial_seed);
    bazaar_ways ways = {.automatic_ids = trial_seed == 1,
                        .reachable = trial_seed == 1,
                        .kept = trial_seed == 2,
                        .check_notices = trial_seed == 3};
    bazaar *game = bazaar_create(ways, &random);
    tl_saver *saver =
        bazaar_open_saver(game, &test->sink, (tl_save_options){.allocator = test->allocator}, true);
    for (int i = 0; i < 30; i++) {
        bazaar_play(game);
        tl_saver_step(saver, 0);
    }
    tl_status status = finish(saver);
    bool saved = tl_saver_commit(saver, &test->error);
    assert_status(status, test->error.status);
    bazaar_destroy(game);
    return saved;
}

static void any_allocation_or_write_may_fail(void **state)
{
    (void)state;
    for (trial_seed = 0; trial_seed < 4; trial_seed++) {
        sweep_allocations(play_in_trial, 20);
        sweep(play_in_trial, FAULT_WRITE, 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_save_in_steps_is_the_world_at_its_start, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_forgotten_notice_is_named_by_its_path, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_notice_for_the_wrong_object_is_refused, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(what_could_not_be_one_instant_is_refused, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_large_tree_takes_many_steps_until_it_is_touched, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(each_tree_is_read_once_and_memory_is_a_few_words_a_root,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(an_autosave_in_steps_can_be_cancelled_at_any_point, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(any_allocation_or_write_may_fail, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
