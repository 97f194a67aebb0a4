/* Objects that the engine builds: finding them, and each kind of patch. */
#include "built/grove.h"
#include "support/check.h"
#include "support/small_stack.h"
#include "sweeps/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static tl_registry *classes;
static grove before, after;
static tl_buffer file;
static tl_error error;

static int set_up(void **state)
{
    (void)state;
    classes = grove_classes(true, NULL);
    before = after = (grove){0};
    file = (tl_buffer){0};
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    grove_release(&before);
    grove_release(&after);
    tl_buffer_release(&file);
    tl_registry_destroy(classes);
    return 0;
}

static void save(void)
{
    tl_buffer_release(&file);
    assert_ok(
        grove_save(&before, classes, &(tl_sink){.buffer = &file}, (tl_save_options){0}, &error),
        &error);
}

static bool load(const char *text)
{
    grove_release(&after);
    grove_build(&after, text, false);
    return grove_load(&after, classes, &(tl_source){.data = file.data, .size = file.size},
                      (tl_load_options){0}, &error);
}

/* The nodes' states in order, each of which is the number that it had. */
static const char *states(void)
{
    static char text[32];
    for (size_t i = 1; i < after.count; i++)
        text[i - 1] = (char)('0' + after.twigs[i].state);
    text[after.count - 1] = '\0';
    return text;
}

/* The top node was at its second child. */
static void each_kind_of_patch_has_its_outcome(void **state)
{
    (void)state;
    static const struct {
        const char *saved, *patched, *states, *log;
        int64_t position;
        size_t losses;
    } cases[] = {
        {"s(a b(c) d)", "s(a b(c) d)", "12345", "", 1, 0},
        {"s(a b(c) d)", "s(x(y) a b(c) d)", "1002345", "y:N x:N s:C ", 2, 0},
        {"s(a b(c) d)", "s(a(x) b(c) d)", "120345", "x:N a:C ", 1, 0},
        {"s(a b(c) d)", "s(b(c) d)", "1345", "s:L ", 0, 1},
        {"s(a b(c) d)", "s(a b d)", "1235", "b:LP ", 1, 1},
        {"s(a b(c) d)", "s(a d)", "125", "s:LP ", 0, 1},
        {"s(a b(c) d)", "s(d a b(c))", "15234", "s:O ", 2, 0},
        {"s(a b(c) d)", "s(a w(b(c)) d)", "120005", "c:N b:N w:N s:CLP ", 0, 1},
        {"s(a b(c) d)", "s(a c d)", "1205", "c:N s:CLP ", 0, 1},
        {"s(a b(c) d)", "s(a b!(c) d)", "12005", "c:N b!:N s:CLP ", 1, 1},
        {"s(a b(c) d)", "t(a)", "00", "a:N t:N keeper:CL ", 0, 1},
        {"s(a w b w)", "s(a w b w)", "12345", "", 1, 0},
        {"s(a w b w)", "s(x a w b w)", "102345", "x:N s:C ", 2, 0},
        {"s(a w b w)", "s(w a w b w)", "102040", "w:N w:N w:N s:CLP ", 0, 2},
        {"s(a w b w)", "s(a b w)", "1240", "w:N s:CLP ", 0, 2},
        {"s(w a w)", "s(a w w)", "1300", "w:N w:N s:CL ", 0, 2},
    };
    for (size_t i = 0; i < TL_COUNT(cases); i++) {
        grove_release(&before);
        grove_build(&before, cases[i].saved, true);
        before.twigs[1].position = 1;
        save();
        assert_ok(load(cases[i].patched), &error);
        assert_string_equal(states(), cases[i].states);
        assert_string_equal(after.log, cases[i].log);
        assert_int_equal(after.twigs[1].position, cases[i].position);
        assert_int_equal(after.losses, cases[i].losses);
    }
}

static void a_position_that_names_no_child_keeps_its_meaning(void **state)
{
    (void)state;
    grove_build(&before, "idle(a) over(a) none(a)", true);
    grove_find(&before, "idle")->state = 0;
    grove_find(&before, "over")->position = 1;
    grove_find(&before, "none")->position = -1;
    save();
    assert_ok(load("idle(x a) over(x a) none(x a)"), &error);
    assert_int_equal(grove_find(&after, "idle")->position, 0);
    assert_int_equal(grove_find(&after, "over")->position, 2);
    assert_int_equal(grove_find(&after, "none")->position, -1);
}

static void a_lost_position_fails_the_load_if_nothing_would_be_told(void **state)
{
    (void)state;
    grove_build(&before, "s(a b)", true);
    save();
    tl_registry_destroy(classes);
    classes = grove_classes(false, NULL);
    assert_ok(load("s(a)"), &error);
    assert_false(load("s(b)"));
    assert_error(&error, TL_ERR_MISSING, "Twig", "position", "\"a\" is gone", "`changed`");
}

static void a_class_that_the_game_has_lost_goes_with_its_node(void **state)
{
    (void)state;
    grove_build(&before, "s(a)", false);
    tl_writer *writer = tl_writer_open_sink(&(tl_sink){.buffer = &file}, NULL);
    const char *nodes[][2] = {{"Keeper", NULL}, {"Twig", "@s"}, {"Thorn", "@a"}};
    for (uint32_t depth = 0; depth < TL_COUNT(nodes); depth++) {
        tl_layout layout = {.class_name = nodes[depth][0]};
        tl_writer_begin_node(writer, tl_writer_add_layout(writer, &layout), depth, 0,
                             nodes[depth][1]);
        tl_writer_end_node(writer);
    }
    assert_ok(tl_writer_commit(writer, &error), &error);
    assert_ok(load("s(a)"), &error);
    assert_string_equal(after.log, "a:N s:CL ");
    assert_error(&after.last_loss, TL_ERR_WRONG_CLASS, "Thorn", "\"a\" is now a Twig");
}

static void a_node_that_is_held_is_found_when_its_need_comes(void **state)
{
    (void)state;
    grove_build(&before, "s(a(b) c)", true);
    grove_find(&before, "a")->need = &before.post;
    grove_find(&before, "c")->link = grove_find(&before, "b");
    save();
    assert_ok(load("s(a(b) c)"), &error);
    assert_string_equal(states(), "1234");
    assert_string_equal(after.log, "");
    assert_ptr_equal(grove_find(&after, "a")->need, &after.post);
    assert_ptr_equal(grove_find(&after, "c")->link, grove_find(&after, "b"));
}

static void references_into_a_dropped_subtree_are_as_for_a_skipped_one(void **state)
{
    (void)state;
    grove_build(&before, "s(a(b) c d)", true);
    before.twigs[1].position = -1;
    grove_find(&before, "c")->link = before.post.need = grove_find(&before, "b");
    grove_find(&before, "d")->need = &before.post;
    save();
    assert_ok(load("s(c d)"), &error);
    assert_string_equal(states(), "140");
    assert_null(grove_find(&after, "c")->link);
    assert_string_equal(after.log, "d:N s:CL ");
    assert_int_equal(after.losses, 3);
    assert_error(&after.last_loss, TL_ERR_MISSING, "Twig", "is left out");
}

static void after_a_failure_each_tree_that_was_touched_is_told(void **state)
{
    (void)state;
    grove_build(&before, "s(a) t(b) u(c)", true);
    grove_find(&before, "u")->need = &before.post;
    grove_find(&before, "b")->link = grove_find(&before, "c");
    before.post.need = grove_find(&before, "u");
    assert_ok(grove_save(&before, classes, &(tl_sink){.buffer = &file},
                         (tl_save_options){.unchecked = true}, &error),
              &error);
    assert_false(load("s(a) t(b) u(c)"));
    assert_status(error.status, TL_ERR_CIRCLE);
    assert_string_equal(after.log, "t:F s:F ");
}

static void a_load_that_is_cancelled_at_its_very_end_tells_them_too(void **state)
{
    (void)state;
    grove_build(&before, "s(a)", true);
    save();
    tl_status status = TL_MORE;
    for (int steps = 0; status == TL_MORE; steps++) {
        grove_release(&after);
        grove_build(&after, "s(a)", false);
        tl_loader *loader = tl_loader_open_source(
            &(tl_source){.data = file.data, .size = file.size}, classes, &after, NULL);
        for (int i = 0; i < steps && status == TL_MORE; i++)
            status = tl_loader_step(loader, 0);
        bool loaded = tl_loader_close(loader, NULL);
        assert_string_equal(after.log, !loaded && after.twigs[1].state ? "s:F " : "");
    }
}

static void a_node_that_is_only_reached_is_refused(void **state)
{
    (void)state;
    grove_build(&before, "s", true);
    before.post.need = &before.twigs[1];
    tl_saver *saver =
        tl_saver_open_sink(&(tl_sink){.buffer = &file}, classes, &before,
                           &(tl_save_options){.automatic_ids = true, .reachable = true});
    tl_saver_add_tree(saver, "Post", &before.post);
    assert_false(tl_saver_commit(saver, &error));
    assert_error(&error, TL_ERR_MISSING, "Twig", "builds it is not saved");
}

static void a_node_with_a_key_cannot_be_a_root_without_create(void **state)
{
    (void)state;
    grove_build(&before, "s", true);
    tl_saver *saver = tl_saver_open_sink(&(tl_sink){.buffer = &file}, classes, &before, NULL);
    tl_saver_add_tree(saver, "Twig", &before.twigs[1]);
    assert_false(tl_saver_commit(saver, &error));
    assert_error(&error, TL_ERR_USAGE, "Twig", "could not find it", "`create`");
}

enum {
    MANY = 100000
};

static void check_large(const char *text, const char *patched)
{
    grove_release(&before);
    grove_build(&before, text, true);
    save();
    assert_ok(load(patched), &error);
    assert_int_equal(after.losses, 0);
    int64_t sum = 0;
    for (size_t i = 1; i < after.count; i++)
        sum += after.twigs[i].state;
    assert_true(sum == (int64_t)MANY * (MANY + 1) / 2);
}

static void bind_deep_and_wide(void)
{
    char *text = calloc(2, 8 * MANY);
    assert_non_null(text);
    char *reversed = text + 8 * MANY;
    for (size_t i = 0; i < MANY; i++)
        memcpy(text + 2 * i, "n(", 3);
    check_large(text, text);
    assert_ok(load("n(x)"), &error);
    for (size_t i = 0; i < MANY; i++) {
        snprintf(text + 7 * i, 8, "%06zu ", i);
        snprintf(reversed + 7 * i, 8, "%06zu ", MANY - 1 - i);
    }
    check_large(text, reversed);
    assert_string_equal(after.log, "keeper:O ");
    free(text);
}

static void a_tree_may_be_very_deep_or_wide(void **state)
{
    (void)state;
    on_a_small_stack(bind_deep_and_wide);
}

static bool save_in_trial(trial *test)
{
    before.callbacks = 0;
    before.fail_at = trial_turn(test, FAULT_CALLBACK);
    bool saved = grove_save(&before, classes, &test->sink,
                            (tl_save_options){.allocator = test->allocator}, &test->error);
    test->struck |= before.fail_at && before.callbacks >= before.fail_at;
    assert_int_equal(before.open_iterators, 0);
    return saved;
}

static bool load_in_trial(trial *test)
{
    grove_release(&after);
    grove_build(&after, "s(x(y) w b(c) w) t", false);
    after.fail_at = trial_turn(test, FAULT_CALLBACK);
    bool loaded = grove_load(&after, classes, trial_source(test, file),
                             (tl_load_options){.allocator = test->allocator}, &test->error);
    test->struck |= after.fail_at && after.callbacks >= after.fail_at;
    assert_int_equal(!loaded && after.twigs[1].state,
                     after.twigs[1].state && strstr(after.log, "s:F"));
    return loaded;
}

static void any_call_may_fail(void **state)
{
    (void)state;
    grove_build(&before, "s(w b(c) w a) t", true);
    grove_find(&before, "b")->need = &before.post;
    save();
    sweep_allocations(save_in_trial, 10);
    sweep(save_in_trial, FAULT_CALLBACK, 10);
    sweep_allocations(load_in_trial, 10);
    sweep(load_in_trial, FAULT_CALLBACK, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(each_kind_of_patch_has_its_outcome, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_position_that_names_no_child_keeps_its_meaning, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_lost_position_fails_the_load_if_nothing_would_be_told,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_class_that_the_game_has_lost_goes_with_its_node, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_node_that_is_held_is_found_when_its_need_comes, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(references_into_a_dropped_subtree_are_as_for_a_skipped_one,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(after_a_failure_each_tree_that_was_touched_is_told, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_node_with_a_key_cannot_be_a_root_without_create, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_load_that_is_cancelled_at_its_very_end_tells_them_too,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_node_that_is_only_reached_is_refused, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_tree_may_be_very_deep_or_wide, set_up, tear_down),
        cmocka_unit_test_setup_teardown(any_call_may_fail, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
