/* Whatever the classes, the values and the options: a save that commits loads back equal. */
#include "classes/random_world.h"
#include "support/check.h"

#include <inttypes.h>

enum {
    SEEDS = TREELINE_SMALL ? 40 : 600
};

static uint64_t sometimes(rng *random, uint64_t low, uint64_t high)
{
    return rng_chance(random, 6) ? rng_between(random, low, high) : 0;
}

static tl_limits random_limits(rng *random)
{
    tl_limits limits = {0};
    limits.node_size = sometimes(random, 100, 4000);
    limits.depth = sometimes(random, 1, 3);
    limits.nesting = sometimes(random, 1, 6);
    limits.entities = sometimes(random, 30, 50);
    limits.layouts = rng_chance(random, 30) ? rng_between(random, 3, 20) : 0;
    limits.names = sometimes(random, 10, 200);
    limits.schema_size = sometimes(random, 300, 3000);
    return limits;
}

static tl_save_options random_options(rng *random, const tl_limits *limits)
{
    static const tl_jobs worker;
    tl_save_options options = {.limits = limits};
    options.jobs = rng_chance(random, 20) ? &worker : NULL;
    options.compression = (int32_t)rng_below(random, 4) * 3;
    options.background = rng_chance(random, 20);
    options.unchecked = rng_chance(random, 20);
    options.automatic_ids = rng_chance(random, 30);
    options.reachable = rng_chance(random, 40);
    options.needs_first = options.reachable && rng_chance(random, 50);
    return options;
}

/* Gives a member the name of the one before it, as its own or as an earlier one. */
static void make_mistake(rng *random, const release *classes)
{
    const part *own = &classes->classes[rng_below(random, CLASS_COUNT)].parts[1];
    tl_field *fields = own->fields;
    size_t count = own->count;
    for (size_t i = (size_t)rng_below(random, count); fields[i].field_count > 1;
         i = (size_t)rng_below(random, count)) {
        count = fields[i].field_count;
        fields = (tl_field *)fields[i].fields;
    }
    if (count > 1 && rng_chance(random, 50))
        fields[1].name = fields[0].member;
    else if (count > 1)
        fields[rng_below(random, 2)].was = fields[rng_below(random, 2)].member;
}

/* Returns whether the save committed. */
static bool try_seed(uint64_t seed)
{
    rng random = rng_from_seed(seed);
    release *classes = release_create(seed);
    if (rng_chance(&random, 25))
        make_mistake(&random, classes);
    tl_limits limits = random_limits(&random);
    tl_save_options options = random_options(&random, &limits);
    world *saved = world_generate(classes, seed, rng_chance(&random, 50));
    described how = (described)(rng_below(&random, 4) | (options.reachable ? IDENTIFIED : 0U));
    tl_registry *registry = world_registry(classes, how);
    tl_buffer file = {0};
    tl_error error;
    bool committed = world_try_to_save(saved, registry, &options, &file, &error);
    if (committed) {
        world *loaded =
            world_load(classes, registry, file, (tl_load_options){.limits = &limits}, &error);
        if (loaded && options.needs_first)
            world_order_roots_as(loaded, saved);
        const char *fault = loaded ? world_difference(loaded, saved) : error.message;
        if (fault)
            fail_msg("seed %" PRIu64 ": %s", seed, fault);
        world_destroy(loaded);
    } else if (error.status != TL_ERR_LIMIT && error.status != TL_ERR_USAGE) {
        fail_msg("seed %" PRIu64 " is refused for no mistake: %s", seed, error.message);
    }
    tl_buffer_release(&file);
    tl_registry_destroy(registry);
    world_destroy(saved);
    release_destroy(classes);
    return committed;
}

static void a_save_that_commits_loads_back_equal(void **state)
{
    (void)state;
    size_t committed = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        committed += try_seed(seed);
    assert_true(committed > SEEDS / 2 && committed < SEEDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_save_that_commits_loads_back_equal)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
