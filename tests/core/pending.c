/* Held subtrees over the pull reader, with no classes. A node's object is its number. */
#include "sketch.h"

#include "support/source.h"

#include <inttypes.h>

static tl_pending *open_sketch(rig *f, const char *sketch)
{
    sketch_write(f, sketch);
    return tl_pending_open(start_reading(f), NULL);
}

static const tl_node *expect(tl_pending *pending, const char *label)
{
    const tl_node *node = NULL;
    assert_true(tl_pending_next(pending, &node));
    assert_text(tl_value_text(tl_node_find(node, "label")), label);
    return node;
}

/* Makes every node that comes, and asserts their labels and how it ends. */
static void assert_rest(tl_pending *pending, const char *labels, tl_status status)
{
    journal log = {0};
    for (const tl_node *node; tl_pending_next(pending, &node);) {
        tl_text label = tl_value_text(tl_node_find(node, "label"));
        journal_add(&log, "%.*s", (int)label.size, label.data);
        tl_pending_made(pending, node->number);
    }
    assert_string_equal(log.text, labels);
    assert_status(tl_pending_status(pending), status);
}

static void assert_ends(rig *f, tl_pending *pending, const char *labels, tl_status status)
{
    assert_rest(pending, labels, status);
    assert_int_equal(tl_pending_close(pending, &f->error), status == TL_OK);
}

static void a_subtree_comes_after_its_need_and_links_hold_nothing(void **state)
{
    tl_pending *pending = open_sketch(*state, "Eat eat need=1\n"
                                              "  Pay pay\n"
                                              "Car car link=1\n"
                                              "Inn inn #1\n");
    assert_rest(pending, "car, inn, eat, pay", TL_OK);
    const tl_stats *stats = tl_pending_stats(pending);
    assert_true(stats->nodes == 4 && stats->entities == 1 && stats->holds == 1);
    assert_true(stats->held == 0 && stats->peak_held > 0 && stats->spilled == 0);
    assert_true(tl_pending_close(pending, NULL));
}

static void a_released_node_knows_its_parent_its_place_and_its_needs(void **state)
{
    tl_pending *pending = open_sketch(*state, "Plan plan #5\n"
                                              "  Go first\n"
                                              "  Go second need=1 slot=body\n"
                                              "  Go third\n"
                                              "Inn inn #1\n");
    tl_object object;
    expect(pending, "plan");
    assert_false(tl_pending_parent(pending, &object));
    tl_pending_made(pending, 50);
    expect(pending, "first");
    expect(pending, "third");
    assert_int_equal(tl_pending_index(pending), 2);
    assert_false(tl_pending_find(pending, 1, &object));
    expect(pending, "inn");
    assert_int_equal(tl_pending_index(pending), 1);

    const tl_node *node = expect(pending, "second");
    assert_true(node->number == 3 && node->depth == 1);
    assert_string_equal(node->slot, "body");
    assert_int_equal(tl_pending_index(pending), 1);
    assert_true(tl_pending_parent(pending, &object) && object == 50);
    assert_true(tl_pending_find(pending, 1, &object) && object == 0);
    assert_ends(*state, pending, "", TL_OK);
}

static void the_caller_can_hold_a_node_for_any_id(void **state)
{
    tl_pending *pending = open_sketch(*state, "Inn inn #1\n"
                                              "Eat eat\n"
                                              "  Pay pay\n"
                                              "Car car #2\n");
    expect(pending, "inn");
    expect(pending, "eat");
    assert_false(tl_pending_hold(pending, 1));
    assert_true(tl_pending_hold(pending, 2));
    assert_ends(*state, pending, "car, eat, pay", TL_OK);
}

static void a_skip_takes_the_subtree_whether_it_was_held_or_not(void **state)
{
    tl_pending *pending = open_sketch(*state, "Eat held need=1\n"
                                              "  Pay a need=9\n"
                                              "Eat streamed\n"
                                              "  Pay b need=9\n"
                                              "Inn inn #1\n");
    expect(pending, "streamed");
    tl_pending_skip(pending);
    expect(pending, "inn");
    expect(pending, "held");
    tl_pending_skip(pending);
    assert_ends(*state, pending, "", TL_OK);
}

static void a_need_on_a_skipped_entity_is_missing(void **state)
{
    rig *f = *state;
    tl_pending *pending = open_sketch(f, "Inn inn\n"
                                         "  Table table #1\n"
                                         "Eat eat need=1\n");
    expect(pending, "inn");
    tl_pending_skip(pending);
    assert_ends(f, pending, "", TL_ERR_MISSING);
    assert_true(f->error.node == 3 && f->error.target == 1);
}

static void a_weak_need_waits_to_the_end_for_what_never_comes(void **state)
{
    assert_ends(*state, open_sketch(*state, "Eat eat weak_need=9\nCar car link=9\n"), "car, eat",
                TL_OK);
}

static void externals_are_awaited_until_each_is_answered(void **state)
{
    tl_pending *pending = open_sketch(*state, "external #1\n"
                                              "Eat eat need=1\n"
                                              "Eat snack weak_need=2\n"
                                              "external #2\n");
    assert_rest(pending, "", TL_WAITING);
    uint64_t ids[2] = {0};
    assert_int_equal(tl_pending_awaited(pending, NULL, 0), 2);
    assert_int_equal(tl_pending_awaited(pending, ids, 1), 2);
    assert_true(ids[0] != 0 && ids[1] == 0);

    tl_pending_provide(pending, 1, 0);
    assert_rest(pending, "eat", TL_WAITING);
    assert_true(tl_pending_awaited(pending, ids, 2) == 1 && ids[0] == 2);
    tl_pending_decline(pending, 2);
    assert_ends(*state, pending, "snack", TL_OK);
}

static void an_id_provided_between_nodes_takes_effect_at_once(void **state)
{
    tl_pending *pending = open_sketch(*state, "Car car\nEat eat need=1\nCar van\n");
    expect(pending, "car");
    tl_pending_provide(pending, 1, 10);
    assert_ends(*state, pending, "eat, van", TL_OK);
}

static void an_id_both_provided_and_in_the_file_is_a_duplicate(void **state)
{
    tl_pending *pending = open_sketch(*state, "Inn inn #1\n");
    tl_pending_provide(pending, 1, 10);
    assert_ends(*state, pending, "", TL_ERR_DUPLICATE);

    pending = open_sketch(*state, "Inn inn #1\nCar car\n");
    expect(pending, "inn");
    expect(pending, "car");
    tl_pending_provide(pending, 1, 10);
    assert_ends(*state, pending, "", TL_ERR_DUPLICATE);
}

static void note_release(void *log, uint64_t id, uint64_t size)
{
    journal_add(log, "%" PRIu64 "%s", id, size > 0 ? "" : " with no bytes");
}

static void a_release_is_reported_for_the_last_id_waited_for(void **state)
{
    rig *f = *state;
    sketch_write(f, "Eat eat need=1 home=2\nInn inn #1\nHouse house #2\n");
    journal log = {0};
    tl_pending *pending = tl_pending_open(
        start_reading(f), &(tl_pending_options){.on_release = note_release, .user = &log});
    assert_ends(f, pending, "inn, house, eat", TL_OK);
    assert_string_equal(log.text, "2");
}

static void the_file_may_arrive_a_byte_at_a_time(void **state)
{
    rig *f = *state;
    sketch_write(f, "Eat eat need=1\n  Pay pay\nInn inn #1\n");
    scripted_source script;
    f->reader =
        tl_reader_open_source(scripted_source_init(&script, f->file.data, f->file.size), NULL);
    tl_pending *pending = tl_pending_open(f->reader, NULL);
    size_t count = 0;
    for (script.available = 0; script.available <= f->file.size; script.available++) {
        for (const tl_node *node; tl_pending_next(pending, &node);)
            count++;
        assert_status(tl_pending_status(pending), TL_AGAIN);
    }
    assert_ends(f, pending, "", TL_OK);
    assert_int_equal(count, 3);
}

static void closing_early_frees_what_is_held(void **state)
{
    rig *f = *state;
    tl_pending *pending = open_sketch(f, "Eat eat need=1\n  Pay pay\nCar car\nInn inn #1\n");
    expect(pending, "car");
    assert_true(tl_pending_stats(pending)->held > 0);
    assert_ok(tl_pending_close(pending, &f->error), &f->error);
}

static void an_answer_needs_a_node_and_is_given_once(void **state)
{
    tl_pending *pending = open_sketch(*state, "Car car\n");
    tl_pending_made(pending, 1);
    assert_ends(*state, pending, "", TL_ERR_USAGE);

    pending = open_sketch(*state, "Car car\n");
    expect(pending, "car");
    tl_pending_made(pending, 1);
    tl_pending_skip(pending);
    assert_ends(*state, pending, "", TL_ERR_USAGE);
}

static void a_reader_that_has_given_a_node_cannot_be_taken_over(void **state)
{
    rig *f = *state;
    sketch_write(f, "Car car\nCar van\n");
    start_reading(f);
    next_node(f);
    assert_ends(f, tl_pending_open(f->reader, NULL), "", TL_ERR_USAGE);
}

static void a_null_pending_is_one_that_ran_out_of_memory(void **state)
{
    tl_pending *pending = tl_pending_open(NULL, NULL);
    tl_object object;
    tl_pending_made(pending, 1);
    tl_pending_skip(pending);
    tl_pending_provide(pending, 1, 1);
    tl_pending_decline(pending, 1);
    assert_false(tl_pending_parent(pending, &object) || tl_pending_find(pending, 1, &object));
    assert_int_equal(tl_pending_index(pending) + tl_pending_awaited(pending, NULL, 0), 0);
    assert_non_null(tl_pending_stats(pending));
    assert_ends(*state, pending, "", TL_ERR_MEMORY);
}

/* The depth wanders up and down by hundreds of levels, and a node now and then is held. */
static void parents_and_indexes_hold_far_down_and_back_up(void **state)
{
    enum {
        NODES = 20000
    };
    static uint64_t parents[NODES + 2], indexes[NODES + 2], children[NODES + 2], path[NODES + 2];
    rig *f = *state;
    rng random = rng_from_seed(1);
    tl_writer *writer = start_writing(f, NULL);
    uint32_t layout = bare_layout(writer, "Item");
    for (uint32_t n = 1, depth = 0; n <= NODES + 1; n++) {
        bool is_last = n > NODES;
        depth = is_last ? 0 : depth;
        tl_out *out = tl_writer_begin_node(writer, layout, depth, is_last, NULL);
        tl_put_need(tl_put_key(out, "need"), !is_last && rng_below(&random, 1000) == 0);
        tl_writer_end_node(writer);
        parents[n] = path[depth];
        indexes[n] = children[path[depth]]++;
        path[++depth] = n;
        if (rng_below(&random, 200) == 0)
            depth -= (uint32_t)rng_below(&random, depth + 1);
    }
    assert_ok(commit(f), &f->error);

    tl_pending *pending = tl_pending_open(start_reading(f), NULL);
    uint64_t given = 0;
    for (const tl_node *node; tl_pending_next(pending, &node); given++) {
        tl_object parent;
        assert_int_equal(tl_pending_parent(pending, &parent), node->depth > 0);
        assert_int_equal(parent, parents[node->number]);
        assert_int_equal(tl_pending_index(pending), indexes[node->number]);
        tl_pending_made(pending, node->number);
    }
    assert_at_most(5, tl_pending_stats(pending)->holds);
    assert_ok(tl_pending_close(pending, &f->error), &f->error);
    assert_int_equal(given, NODES + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_subtree_comes_after_its_need_and_links_hold_nothing),
        TEST(a_released_node_knows_its_parent_its_place_and_its_needs),
        TEST(the_caller_can_hold_a_node_for_any_id),
        TEST(a_skip_takes_the_subtree_whether_it_was_held_or_not),
        TEST(a_need_on_a_skipped_entity_is_missing),
        TEST(a_weak_need_waits_to_the_end_for_what_never_comes),
        TEST(externals_are_awaited_until_each_is_answered),
        TEST(an_id_provided_between_nodes_takes_effect_at_once),
        TEST(an_id_both_provided_and_in_the_file_is_a_duplicate),
        TEST(a_release_is_reported_for_the_last_id_waited_for),
        TEST(the_file_may_arrive_a_byte_at_a_time),
        TEST(closing_early_frees_what_is_held),
        TEST(parents_and_indexes_hold_far_down_and_back_up),
        TEST(an_answer_needs_a_node_and_is_given_once),
        TEST(a_reader_that_has_given_a_node_cannot_be_taken_over),
        TEST(a_null_pending_is_one_that_ran_out_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
