/* Loading in slices: steps, progress and cancelling. */
#include "crowd.h"

#include "support/forest_load.h"
#include "support/source.h"

enum {
    STORM = 20000
};

/* One late entity releases everything. With `late` zero it never comes. */
static void write_storm(rig *f, uint64_t late)
{
    start_writing(f, &(tl_write_options){.unchecked = true});
    for (uint64_t n = 0; n < STORM; n++)
        crowd_put(f, 0, 0, n % 2 ? 0 : 1, 0);
    crowd_put(f, 0, late, 0, 0);
    assert_ok(commit(f), &f->error);
}

/* Steps to the end with no time to spend, and returns the most callbacks in one step. */
static uint64_t busiest_step(crowd *all)
{
    uint64_t most = 0;
    for (tl_status status = TL_MORE; status == TL_MORE;) {
        uint64_t before = crowd_callbacks(all);
        status = tl_loader_step(all->loader, 0);
        uint64_t callbacks = crowd_callbacks(all) - before;
        most = callbacks > most ? callbacks : most;
    }
    return most;
}

static void a_release_storm_its_attaching_and_finishing_are_sliced(void **state)
{
    rig *f = *state;
    write_storm(f, 1);
    crowd all;
    crowd_open(&all, f, NULL, (tl_load_options){0});
    assert_at_most(busiest_step(&all), 2);
    assert_ok(crowd_close(&all, f), &f->error);
    assert_int_equal(all.finished, STORM + 1);
}

static void cleaning_up_is_sliced(void **state)
{
    rig *f = *state;
    write_storm(f, 0);
    crowd all;
    crowd_open(&all, f, NULL, (tl_load_options){0});
    assert_at_most(busiest_step(&all), 2);
    assert_int_equal(all.discarded, STORM / 2 + 1);
    assert_false(crowd_close(&all, f));
    assert_status(f->error.status, TL_ERR_MISSING);
}

static void a_step_without_a_deadline_does_the_whole_load(void **state)
{
    rig *f = *state;
    write_storm(f, 1);
    crowd all;
    crowd_open(&all, f, NULL, (tl_load_options){0});
    assert_status(tl_loader_step(all.loader, TL_NO_DEADLINE), TL_OK);
    assert_ok(crowd_close(&all, f), &f->error);
}

/* Checks that progress never falls or leaps, and returns it as of half the objects made. */
static double watch_progress(rig *f, uint64_t nodes)
{
    crowd all;
    crowd_open(&all, f, NULL, (tl_load_options){0});
    double last = tl_loader_progress(all.loader), halfway = 0;
    assert_true(last == 0);
    for (tl_status status = TL_MORE; status == TL_MORE;) {
        status = tl_loader_step(all.loader, 0);
        double now = tl_loader_progress(all.loader);
        if (now < last || now > last + 0.15 || (now == 1) != (status == TL_OK))
            fail_msg("progress went from %g to %g", last, now);
        last = now;
        halfway = all.made <= nodes / 2 ? now : halfway;
    }
    assert_ok(crowd_close(&all, f), &f->error);
    return halfway;
}

static void progress_rises_steadily_and_counts_held_work(void **state)
{
    rig *f = *state;
    double halfway = watch_progress(f, crowd_write_trees_first(f, 20000, 1));
    assert_true(halfway > 0.3 && halfway < 0.8);

    start_writing(f, NULL);
    for (int n = 0; n < STORM; n++)
        crowd_put(f, 0, 0, 1, 100);
    crowd_put(f, 0, 1, 0, 0);
    assert_ok(commit(f), &f->error);
    halfway = watch_progress(f, STORM);
    assert_true(halfway > 0.3 && halfway < 0.8);
}

static void a_load_resumes_after_every_byte(void **state)
{
    rig *f = *state;
    crowd_write_trees_first(f, 500, 7);
    crowd whole, trickled;
    assert_ok(crowd_load(&whole, f, (tl_load_options){0}), &f->error);

    scripted_source script;
    crowd_open(&trickled, f, scripted_source_init(&script, f->file.data, f->file.size),
               (tl_load_options){.hold_budget = 1});
    for (script.available = 0; script.available <= f->file.size; script.available++)
        assert_status(tl_loader_step(trickled.loader, TL_NO_DEADLINE), TL_AGAIN);
    assert_status(tl_loader_step(trickled.loader, TL_NO_DEADLINE), TL_OK);
    assert_ok(crowd_close(&trickled, f), &f->error);
    assert_int_equal(trickled.trace, whole.trace);
}

/* forest_load checks that each unattached object is discarded once, newest first. */
static void a_cancel_at_any_step_cleans_up(void **state)
{
    rig *f = *state;
    size_t discards = 0;
    for (uint64_t seed = 0; seed < 8; seed++) {
        rng random = rng_from_seed(seed);
        forest trees = forest_generate(&random, 40);
        forest_model model = forest_model_create(&trees, VIEW_LOADER);
        tl_buffer_release(&f->file);
        assert_true(forest_write(&trees, &(tl_write_options){.unchecked = true}, &f->file, NULL));
        conditions under = {.timed = true, .hold_budget = 1};
        load_choices choices = {.lenient = true};
        size_t steps = forest_load(&model, f->file, choices, under).steps;
        for (choices.cancel_after = 1; choices.cancel_after <= steps; choices.cancel_after++) {
            load_result result = forest_load(&model, f->file, choices, under);
            /* The steps that free the id table vary in number with its secret. */
            assert_status(result.error.status,
                          result.steps < choices.cancel_after ? TL_OK : TL_ERR_CANCELLED);
            discards += result.discards;
        }
        forest_model_destroy(&model);
        forest_destroy(&trees);
    }
    assert_true(discards > 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_release_storm_its_attaching_and_finishing_are_sliced),
        TEST(cleaning_up_is_sliced),
        TEST(a_step_without_a_deadline_does_the_whole_load),
        TEST(progress_rises_steadily_and_counts_held_work),
        TEST(a_load_resumes_after_every_byte),
        TEST(a_cancel_at_any_step_cleans_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
