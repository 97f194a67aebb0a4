/* Extreme shapes, a million strong, on a 256 KiB stack. Work that grew with the square of the size
 * would not end before the test's timeout. */
#define _POSIX_C_SOURCE 200809L

#include "crowd.h"

#include "support/small_stack.h"

enum {
    /* A tenth is still far too deep for any recursion. */
    MILLION = TREELINE_SMALL ? 100000 : 1000000
};

static tl_stats assert_loads_and_verifies(rig *f, uint64_t nodes)
{
    crowd all;
    assert_ok(crowd_load(&all, f, (tl_load_options){0}), &f->error);
    assert_true(all.made == nodes && all.attached == nodes && all.finished == nodes);
    tl_stats stats;
    assert_ok(crowd_verify(f, (tl_load_options){0}, &stats), &f->error);
    assert_int_equal(stats.nodes, nodes);
    return all.stats;
}

static bool next_in_chain(tl_call *call, void *user, tl_object parent, tl_child *child)
{
    (void)call;
    (void)user;
    child->object = parent + 1;
    return child->index == 0 && child->object < MILLION;
}

static void a_chain_a_million_deep(void **state)
{
    rig *f = *state;
    tl_registry *classes = tl_registry_create(f->allocator);
    tl_registry_add(classes, &(tl_class){.name = "Item", .next_child = next_in_chain});
    tl_saver *saver = tl_saver_open_sink(&(tl_sink){.buffer = &f->file}, classes, NULL, NULL);
    tl_saver_add_handle(saver, "Item", 0);
    assert_ok(tl_saver_commit(saver, &f->error), &f->error);
    tl_registry_destroy(classes);
    assert_int_equal(assert_loads_and_verifies(f, MILLION).holds, 0);
}

static void a_staircase_of_a_million_steps(void **state)
{
    rig *f = *state;
    tl_stats stats = assert_loads_and_verifies(f, crowd_write_staircase(f, MILLION, 0));
    assert_at_most(stats.peak_held, 64 * (uint64_t)MILLION);
}

/* Each step's entity needs the step above, so no two steps can be released together. */
static void a_staircase_that_is_held_again_at_every_step(void **state)
{
    rig *f = *state;
    enum {
        STEPS = MILLION / 4
    };
    start_writing(f, NULL);
    for (uint32_t step = 1; step <= STEPS; step++)
        crowd_put(f, step - 1, step, STEPS + step, 0);
    for (uint32_t step = 1; step <= STEPS; step++)
        crowd_put(f, 0, STEPS + step, step - 1, 0);
    assert_ok(commit(f), &f->error);
    tl_stats stats;
    assert_ok(crowd_verify(f, (tl_load_options){.hold_budget = 1}, &stats), &f->error);
    assert_at_most(STEPS, stats.holds);
    assert_at_most(stats.spilled, 72 * (uint64_t)STEPS);
    assert_at_most(stats.read_back, 5 * stats.spilled);
}

static void a_million_siblings_that_each_need_the_next(void **state)
{
    rig *f = *state;
    start_writing(f, NULL);
    crowd_put(f, 0, 0, 0, 0);
    for (uint64_t id = 1; id <= MILLION; id++)
        crowd_put(f, 1, id, id < MILLION ? id + 1 : 0, 0);
    assert_ok(commit(f), &f->error);
    assert_int_equal(assert_loads_and_verifies(f, MILLION + 1).holds, MILLION - 1);
}

static tl_object create_nothing(tl_call *call, void *user)
{
    (void)user;
    return tl_call_id(call);
}

static void add_up_needs(tl_call *call, void *sum, tl_object object)
{
    static const tl_field need = {.kind = TL_KIND_NEED, .size = 8, .as = TL_AS_HANDLE};
    size_t count = 0;
    if (object != 0 || !tl_visit_begin_list(call, "needs", &count))
        return;
    for (uint64_t target; count-- > 0 && tl_visit_field(call, &need, &target);)
        *(uint64_t *)sum += target;
    tl_visit_end(call);
}

static void a_node_with_a_million_needs(void **state)
{
    rig *f = *state;
    tl_writer *writer = start_writing(f, NULL);
    tl_out *out = tl_writer_begin_node(writer, bare_layout(writer, "Item"), 0, 0, NULL);
    tl_put_begin_list(tl_put_key(out, "needs"));
    for (uint64_t id = 1; id <= MILLION; id++)
        tl_put_need(out, id);
    tl_put_end(out);
    tl_writer_end_node(writer);
    for (uint64_t id = 1; id <= MILLION; id++) {
        tl_writer_begin_node(writer, bare_layout(writer, "Item"), 0, id, NULL);
        tl_writer_end_node(writer);
    }
    assert_ok(commit(f), &f->error);

    tl_stats stats;
    assert_ok(crowd_verify(f, (tl_load_options){.hold_budget = 1}, &stats), &f->error);
    assert_at_most(stats.read_back, 3 * stats.spilled);

    uint64_t sum = 0;
    tl_registry *classes = tl_registry_create(f->allocator);
    tl_registry_add(classes,
                    &(tl_class){.name = "Item", .create = create_nothing, .visit = add_up_needs});
    tl_source source = rig_source(f);
    tl_loader *loader = tl_loader_open_source(&source, classes, &sum, NULL);
    tl_loader_step(loader, TL_NO_DEADLINE);
    assert_ok(tl_loader_close(loader, &f->error), &f->error);
    tl_registry_destroy(classes);
    assert_int_equal(sum, (uint64_t)MILLION * (MILLION + 1) / 2);
}

static void a_long_circle_is_reported_or_dropped(void **state)
{
    rig *f = *state;
    enum {
        LENGTH = MILLION / 10
    };
    for (int unchecked = 0; unchecked < 2; unchecked++) {
        start_writing(f, &(tl_write_options){.unchecked = unchecked});
        for (uint64_t id = 1; id <= LENGTH; id++)
            crowd_put(f, 0, id, id % LENGTH + 1, 0);
        commit(f);
        assert_status(f->error.status, unchecked ? TL_OK : TL_ERR_CIRCLE);
    }
    crowd all;
    assert_false(crowd_load(&all, f, (tl_load_options){0}));
    assert_error(&f->error, TL_ERR_CIRCLE, "Item");
    assert_ok(crowd_load(&all, f, (tl_load_options){.lenient = true}), &f->error);
    assert_true(all.made == 0 && all.stats.losses == LENGTH);
}

static void a_loss_at_every_level_of_a_deep_chain_is_reported(void **state)
{
    rig *f = *state;
    enum {
        LEVELS = MILLION / 10
    };
    start_writing(f, &(tl_write_options){.unchecked = true});
    for (uint32_t level = 0; level < LEVELS; level++) {
        crowd_put(f, level, 0, 9, 0);
        crowd_put(f, level, 0, 0, 0);
    }
    assert_ok(commit(f), &f->error);
    crowd all;
    assert_ok(crowd_load(&all, f, (tl_load_options){.lenient = true}), &f->error);
    assert_true(all.made == LEVELS && all.stats.losses == LEVELS);
}

static int failures;

static void run_shapes(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_chain_a_million_deep),
        TEST(a_staircase_of_a_million_steps),
        TEST(a_staircase_that_is_held_again_at_every_step),
        TEST(a_million_siblings_that_each_need_the_next),
        TEST(a_node_with_a_million_needs),
        TEST(a_long_circle_is_reported_or_dropped),
        TEST(a_loss_at_every_level_of_a_deep_chain_is_reported),
    };
    failures = cmocka_run_group_tests(tests, NULL, NULL);
}

int main(void)
{
    on_a_small_stack(run_shapes);
    return failures;
}
