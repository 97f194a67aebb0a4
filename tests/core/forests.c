/* Random forests against the two-pass model. Arguments make a longer search:
 *
 *     test_core_forests FIRST_SEED COUNT MOST_NODES */
#include "nodes.h"

#include "support/forest_load.h"

#include <inttypes.h>

/* Sanitizers are slow, and the fuzzers run the same property under them. */
enum {
    EFFORT = TREELINE_SMALL ? 1 : 3
};

/* A broken rule ends the program, so the seed is shown first when there is a search. */
static forest_tally check_seeds(uint64_t first, uint64_t count, uint32_t most, bool show)
{
    forest_tally tally = {0};
    for (uint64_t seed = first; seed < first + count; seed++) {
        if (show)
            fprintf(stderr, "seed %" PRIu64 "\n", seed);
        rng random = rng_from_seed(seed);
        forest_check(&random, most, false, &tally);
    }
    return tally;
}

static void assert_varied(forest_tally tally, size_t least)
{
    const size_t counts[] = {tally.loaded,  tally.duplicates, tally.missing, tally.wrong_classes,
                             tally.circles, tally.holds,      tally.losses};
    for (size_t i = 0; i < TL_COUNT(counts); i++)
        assert_at_most(least, counts[i]);
}

static void tiny_forests_load_as_the_model_says(void **state)
{
    (void)state;
    assert_varied(check_seeds(0, 400 * EFFORT, 8, false), 5);
}

static void small_forests_load_as_the_model_says(void **state)
{
    (void)state;
    assert_varied(check_seeds(0, 150 * EFFORT, 60, false), 3);
}

static void forests_of_many_chunks_load_as_the_model_says(void **state)
{
    (void)state;
    assert_at_most(4 * EFFORT, check_seeds(0, 10 * EFFORT, 4000, false).spills);
}

static void forests_can_be_made_from_any_bytes(void **state)
{
    (void)state;
    forest_tally tally = {0};
    for (size_t size = 0; size < 200; size += 3) {
        uint8_t bytes[200];
        rng seeded = rng_from_seed(size);
        rng_fill(&seeded, bytes, size);
        rng scripted = rng_from_bytes(bytes, size);
        forest_check(&scripted, 20, false, &tally);
    }
    assert_true(tally.loaded > 0 && tally.losses > 0);
}

int main(int count, char **arguments)
{
    if (count == 4) {
        check_seeds(strtoull(arguments[1], NULL, 10), strtoull(arguments[2], NULL, 10),
                    (uint32_t)strtoul(arguments[3], NULL, 10), true);
        return 0;
    }
    const struct CMUnitTest tests[] = {
        TEST(tiny_forests_load_as_the_model_says),
        TEST(small_forests_load_as_the_model_says),
        TEST(forests_of_many_chunks_load_as_the_model_says),
        TEST(forests_can_be_made_from_any_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
