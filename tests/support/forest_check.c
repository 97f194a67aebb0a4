#include "support/forest_load.h"

#include <inttypes.h>
#include <string.h>

typedef struct trial {
    const forest *trees;
    rng *random;
    bool threads;
    tl_buffer file;
    forest_tally *tally;
} trial;

static job_style pick_jobs(const trial *test)
{
    static const job_style threadless[] = {JOBS_NONE, JOBS_POLLED, JOBS_LATE};
    if (test->threads)
        return (job_style)rng_below(test->random, JOB_STYLE_COUNT);
    return threadless[rng_below(test->random, TL_COUNT(threadless))];
}

static conditions pick_conditions(const trial *test)
{
    static const uint64_t budgets[] = {1, 1, 2 << 16, 5 << 16, 0};
    rng *random = test->random;
    conditions under = {0};
    under.hold_budget = budgets[rng_below(random, TL_COUNT(budgets))];
    under.temporary_file = rng_chance(random, 10);
    under.timed = rng_chance(random, 70);
    under.step = rng_chance(random, 50) ? (uint32_t)rng_below(random, 50) : 0;
    if (rng_chance(random, 70))
        under.read_size = 1 + test->file.size / 500 + ((size_t)1 << rng_below(random, 14)) / 2;
    under.again_every = rng_chance(random, 50) ? 2 + (size_t)rng_below(random, 5) : 0;
    under.size_known = rng_chance(random, 50);
    under.jobs = pick_jobs(test);
    return under;
}

static void require_same(const trial *test, const char *who, const load_result *plain,
                         const load_result *other, conditions under)
{
    FOREST_REQUIRE(test->trees,
                   plain->trace == other->trace &&
                       strcmp(plain->error.message, other->error.message) == 0,
                   "%s behaves differently with budget %" PRIu64 ", step %" PRId64
                   ", reads of %zu, nothing every %zu, job style %d:\n  %s\n  %s",
                   who, under.hold_budget, under.timed ? under.step : (int64_t)-1, under.read_size,
                   under.again_every, under.jobs, plain->error.message, other->error.message);
    test->tally->holds += other->stats.holds > 0;
    test->tally->spills += other->stats.spilled > 0;
    test->tally->losses += other->stats.losses > 0;
}

static void check_writer_and_verifier(const trial *test)
{
    forest_model model = forest_model_create(test->trees, VIEW_FILE);
    job_runner *runner = job_runner_create(pick_jobs(test));
    tl_buffer again = {0};
    tl_error error;
    bool written = forest_write(test->trees, &(tl_write_options){.jobs = job_runner_jobs(runner)},
                                &again, &error);
    job_runner_finish(runner);
    forest_model_judge(&model, &error, "the writer");
    FOREST_REQUIRE(test->trees,
                   written ? again.size == test->file.size &&
                                 memcmp(again.data, test->file.data, again.size) == 0
                           : again.data == NULL,
                   "checks or jobs changed what was written");
    tl_buffer_release(&again);

    conditions under = pick_conditions(test);
    load_result plain = forest_verify(&model, test->file, (conditions){0});
    load_result other = forest_verify(&model, test->file, under);
    require_same(test, "the verifier", &plain, &other, under);
    forest_model_destroy(&model);
}

static void check_pending(const trial *test)
{
    forest_model model = forest_model_create(test->trees, VIEW_PENDING);
    conditions under = pick_conditions(test);
    load_result plain = forest_pull(&model, test->file, (conditions){0});
    load_result other = forest_pull(&model, test->file, under);
    require_same(test, "tl_pending", &plain, &other, under);
    forest_model_destroy(&model);
}

static load_result check_load(const trial *test, const forest_model *model, load_choices choices)
{
    conditions under = pick_conditions(test);
    load_result plain = forest_load(model, test->file, choices, (conditions){0});
    load_result other = forest_load(model, test->file, choices, under);
    require_same(test, choices.lenient ? "the lenient loader" : "the loader", &plain, &other,
                 under);
    return plain;
}

static void check_loader(const trial *test)
{
    forest_model model = forest_model_create(test->trees, VIEW_LOADER);
    load_choices choices = {.delay_links = rng_chance(test->random, 30)};
    load_result result = check_load(test, &model, choices);
    tl_status status = result.error.status;
    test->tally->loaded += status == TL_OK;
    test->tally->duplicates += status == TL_ERR_DUPLICATE;
    test->tally->missing += status == TL_ERR_MISSING;
    test->tally->wrong_classes += status == TL_ERR_WRONG_CLASS;
    test->tally->circles += status == TL_ERR_CIRCLE;

    choices.lenient = status != TL_OK;
    if (choices.lenient)
        result = check_load(test, &model, choices);

    if (rng_chance(test->random, 50)) {
        choices.fail_at = 1 + (size_t)rng_below(test->random, result.callbacks);
        check_load(test, &model, choices);
    } else {
        choices.cancel_after = 1 + (size_t)rng_below(test->random, result.callbacks);
        forest_load(&model, test->file, choices, pick_conditions(test));
    }
    forest_model_destroy(&model);
}

void forest_check(rng *random, uint32_t most, bool threads, forest_tally *tally)
{
    forest_tally unwanted = {0};
    forest trees = forest_generate(random, most);
    trial test = {&trees, random, threads, .tally = tally ? tally : &unwanted};
    tl_error error;
    FOREST_REQUIRE(&trees,
                   forest_write(&trees, &(tl_write_options){.unchecked = true}, &test.file, &error),
                   "the unchecked writer failed: %s", error.message);
    check_pending(&test);
    check_loader(&test);
    check_writer_and_verifier(&test);
    tl_buffer_release(&test.file);
    forest_destroy(&trees);
}
