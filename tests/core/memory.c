/* Bounded memory: the hold budget, spill, and what a load costs beyond them. */
#define _POSIX_C_SOURCE 200809L

#include "crowd.h"

#include "support/files.h"
#include "support/scratch.h"

#include <stdlib.h>

enum {
    KIB = 1024,
    MIB = 1024 * KIB,
    TREES = 20011,
    SHUFFLE = 7919
};

static void a_file_within_the_budget_touches_no_scratch(void **state)
{
    rig *f = *state;
    uint64_t nodes = crowd_write_trees_first(f, TREES, SHUFFLE);
    crowd all;
    assert_ok(crowd_load(&all, f, (tl_load_options){.scratch = &(tl_scratch){0}}), &f->error);
    assert_true(all.stats.nodes == nodes && all.stats.entities == TREES);
    assert_true(all.stats.holds == TREES && all.stats.spilled == 0 && all.stats.held == 0);
    assert_true(all.stats.peak_held > 160 * (uint64_t)TREES);
}

static void every_budget_gives_the_same_callbacks(void **state)
{
    rig *f = *state;
    crowd_write_trees_first(f, TREES, SHUFFLE);
    crowd roomy, tight;
    assert_ok(crowd_load(&roomy, f, (tl_load_options){0}), &f->error);
    for (uint64_t budget = 1; budget <= MIB; budget *= 1024) {
        assert_ok(crowd_load(&tight, f, (tl_load_options){.hold_budget = budget}), &f->error);
        assert_int_equal(tight.trace, roomy.trace);
        assert_int_equal(tight.stats.peak_held, roomy.stats.peak_held);
        assert_true(tight.stats.spilled + 64 * KIB + budget >= tight.stats.peak_held);
    }
}

static void assert_spills_frugally(rig *f)
{
    memory_scratch storage;
    crowd all;
    tl_load_options options = {.hold_budget = 128 * KIB, .scratch = memory_scratch_init(&storage)};
    assert_ok(crowd_load(&all, f, options), &f->error);
    memory_scratch_release(&storage);
    assert_true(storage.written > MIB);
    assert_true(all.stats.spilled == storage.written && all.stats.read_back == storage.read);
    assert_at_most(storage.written, 2 * all.stats.peak_held);
    assert_at_most(storage.read, 4 * storage.written);
}

static void little_is_read_back_in_any_order_of_release(void **state)
{
    static const uint64_t strides[] = {1, TREES - 1, SHUFFLE};
    for (size_t i = 0; i < TL_COUNT(strides); i++) {
        crowd_write_trees_first(*state, TREES, strides[i]);
        assert_spills_frugally(*state);
    }
}

static void little_is_read_back_from_a_staircase(void **state)
{
    crowd_write_staircase(*state, 100000, 0);
    assert_spills_frugally(*state);
    crowd_write_staircase(*state, 30, 150000);
    assert_spills_frugally(*state);
}

/* Each release then reads a few bytes from a different far place. */
static void little_is_read_back_from_staircases_that_advance_in_turn(void **state)
{
    rig *f = *state;
    enum {
        STAIRCASES = 50,
        LEVELS = 2000
    };
    start_writing(f, NULL);
    for (uint64_t stair = 1; stair <= STAIRCASES; stair++)
        for (uint32_t level = 0; level < LEVELS; level++)
            crowd_put(f, level, 0, stair + level * STAIRCASES, 0);
    for (uint64_t id = 1; id <= STAIRCASES * LEVELS; id++)
        crowd_put(f, 0, id, 0, 0);
    assert_ok(commit(f), &f->error);
    assert_spills_frugally(f);
}

static void scratch_space_is_reused(void **state)
{
    rig *f = *state;
    enum {
        WAVES = 20
    };
    start_writing(f, NULL);
    for (uint64_t wave = 1; wave <= WAVES; wave++) {
        for (int i = 0; i < 1000; i++)
            crowd_put(f, 0, 0, wave, 500);
        crowd_put(f, 0, wave, 0, 0);
    }
    assert_ok(commit(f), &f->error);

    memory_scratch storage;
    crowd all;
    tl_load_options options = {.hold_budget = 1, .scratch = memory_scratch_init(&storage)};
    assert_ok(crowd_load(&all, f, options), &f->error);
    memory_scratch_release(&storage);
    assert_true(storage.written > WAVES * 300000);
    assert_at_most(storage.size, 2 * all.stats.peak_held);
}

static void passing_the_budget_without_scratch_names_the_option(void **state)
{
    rig *f = *state;
    crowd_write_trees_first(f, TREES, 1);
    crowd all;
    assert_false(
        crowd_load(&all, f, (tl_load_options){.hold_budget = MIB, .scratch = &(tl_scratch){0}}));
    assert_error(&f->error, TL_ERR_LIMIT, "hold_budget", "scratch");
}

static void full_scratch_is_an_error_that_says_so(void **state)
{
    rig *f = *state;
    crowd_write_trees_first(f, TREES, 1);
    memory_scratch storage;
    tl_load_options options = {.hold_budget = 1, .scratch = memory_scratch_init(&storage)};
    storage.capacity = MIB;
    crowd all;
    assert_false(crowd_load(&all, f, options));
    memory_scratch_release(&storage);
    assert_error(&f->error, TL_ERR_IO, "scratch");
}

static void the_temporary_file_has_no_name(void **state)
{
    rig *f = *state;
    crowd_write_trees_first(f, TREES, 1);
    temp_folder *folder = temp_folder_create();
    assert_int_equal(setenv("TMPDIR", temp_path(folder, NULL), 1), 0);
    crowd all;
    crowd_open(&all, f, NULL, (tl_load_options){.hold_budget = 1});
    while (tl_loader_stats(all.loader)->spilled == 0)
        assert_status(tl_loader_step(all.loader, 0), TL_MORE);
    assert_int_equal(temp_folder_count(folder), 0);
    crowd_close(&all, f);
    assert_int_equal(unsetenv("TMPDIR"), 0);
    temp_folder_destroy(folder);
}

static void the_statistics_count_the_memory_that_the_allocator_sees(void **state)
{
    rig *f = *state;
    crowd_write_trees_first(f, TREES, SHUFFLE);
    size_t before = f->counter.peak = f->counter.bytes;
    tl_stats stats;
    assert_ok(crowd_verify(f, (tl_load_options){0}, &stats), &f->error);
    assert_at_most(stats.peak_memory, f->counter.peak - before);
    assert_at_most(f->counter.peak - before, stats.peak_memory + 32 * KIB);
}

static void memory_beyond_the_budget_is_a_few_words_an_entity_and_a_hold(void **state)
{
    rig *f = *state;
    for (uint64_t trees = 70001; trees < 200000; trees = trees * 3 / 2) {
        crowd_write_trees_first(f, trees, 1);
        tl_stats stats;
        assert_ok(crowd_verify(f, (tl_load_options){.hold_budget = MIB}, &stats), &f->error);
        assert_at_most(stats.peak_memory, MIB + 4 * MIB + (48 + 64) * trees);
    }
}

/* ---- Nodes without ids or references ---- */

static tl_object create_nothing(tl_call *call, void *user)
{
    (void)call;
    (void)user;
    return 0;
}

static void attach_nothing(tl_call *call, void *user, tl_object parent, tl_object child,
                           const char *slot)
{
    (void)call;
    (void)user;
    (void)parent;
    (void)child;
    (void)slot;
}

typedef struct cost {
    size_t peak, calls;
} cost;

static cost take_cost(counting_allocator *counter)
{
    cost taken = {counter->peak, counter->calls};
    counting_allocator_init(counter);
    return taken;
}

enum {
    WRITER,
    READER,
    LOADER,
    LAYERS
};

static void measure_plain_nodes(rig *f, const char *path, uint32_t count, cost costs[LAYERS])
{
    tl_writer *writer = tl_writer_open(path, &(tl_write_options){.allocator = f->allocator});
    uint32_t layout = bare_layout(writer, "Item");
    for (uint32_t n = 0; n < count; n++) {
        tl_writer_begin_node(writer, layout, n ? 1 + (n - 1) % 3 : 0, 0, NULL);
        tl_writer_end_node(writer);
    }
    assert_ok(tl_writer_commit(writer, &f->error), &f->error);
    costs[WRITER] = take_cost(&f->counter);

    f->reader = tl_reader_open(path, &(tl_read_options){.allocator = f->allocator});
    for (const tl_node *node; tl_reader_next(f->reader, &node);)
        continue;
    assert_ok(stop_reading(f), &f->error);
    costs[READER] = take_cost(&f->counter);

    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(
        classes, &(tl_class){.name = "Item", .create = create_nothing, .attach = attach_nothing});
    assert_ok(
        tl_load(path, classes, NULL, &(tl_load_options){.allocator = f->allocator}, &f->error),
        &f->error);
    tl_registry_destroy(classes);
    costs[LOADER] = take_cost(&f->counter);
}

static void nodes_without_ids_cost_nothing_once_past(void **state)
{
    temp_folder *folder = temp_folder_create();
    cost few[LAYERS], many[LAYERS];
    measure_plain_nodes(*state, temp_path(folder, "a.tl"), 100000, few);
    measure_plain_nodes(*state, temp_path(folder, "b.tl"), 1000000, many);
    temp_folder_destroy(folder);
    for (int layer = 0; layer < LAYERS; layer++) {
        assert_at_most(many[layer].peak, few[layer].peak + KIB);
        assert_at_most(many[layer].peak, 4 * MIB);
        assert_at_most(many[layer].calls, few[layer].calls + 4);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_file_within_the_budget_touches_no_scratch),
        TEST(every_budget_gives_the_same_callbacks),
        TEST(little_is_read_back_in_any_order_of_release),
        TEST(little_is_read_back_from_a_staircase),
        TEST(little_is_read_back_from_staircases_that_advance_in_turn),
        TEST(scratch_space_is_reused),
        TEST(passing_the_budget_without_scratch_names_the_option),
        TEST(full_scratch_is_an_error_that_says_so),
        TEST(the_temporary_file_has_no_name),
        TEST(the_statistics_count_the_memory_that_the_allocator_sees),
        TEST(memory_beyond_the_budget_is_a_few_words_an_entity_and_a_hold),
        TEST(nodes_without_ids_cost_nothing_once_past),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
