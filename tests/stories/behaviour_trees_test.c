/* What can go wrong with behaviour trees. */
#include "stories/story.h"

#define main example_main
#include "behaviour_trees.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

static void load_and_fail(tl_error *error)
{
    tl_registry *classes = describe_classes();
    World world = {0};
    assert_false(load(&world, classes, error));
    world_clear(&world);
    tl_registry_destroy(classes);
}

static void a_plan_that_is_not_saved_fails_the_save_and_the_old_one_stays(void **state)
{
    (void)state;
    tl_registry *classes = describe_classes();
    World world = {0};
    world_start(&world);
    tl_error error;
    assert_ok(save(&world, classes, &error), &error);
    world.agents[1]->running->plan = &(Plan){0};
    assert_false(save(&world, classes, &error));
    assert_error(&error, TL_ERR_MISSING, "Dine", "plan");
    world_clear(&world);

    World old = {0};
    assert_ok(load(&old, classes, &error), &error);
    assert_ptr_equal(old.agents[1]->running->plan, old.plan);
    world_clear(&old);
    tl_registry_destroy(classes);
}

static void a_missing_inn_is_named_with_the_way_to_it(void **state)
{
    (void)state;
    forgery file = forge("agents.tl");
    forge_node(&file, "Agent", 0, 812, NULL);
    tl_put_need(tl_put_key(forge_node(&file, "Dine", 1, 0, NULL), "inn"), 4);
    forge_end(&file);
    tl_error error;
    load_and_fail(&error);
    assert_error(&error, TL_ERR_MISSING, "Agent 812", "Dine", "inn", "entity 4");
}

static void a_sub_activity_without_its_ancestor_is_refused(void **state)
{
    (void)state;
    forgery file = forge("agents.tl");
    forge_node(&file, "Agent", 0, 1, NULL);
    forge_node(&file, "Eat", 1, 0, NULL);
    forge_end(&file);
    tl_error error;
    load_and_fail(&error);
    assert_error(&error, TL_ERR_CALLBACK, "Eat", "without dining");
}

static void a_child_in_an_unknown_slot_is_refused(void **state)
{
    (void)state;
    forgery file = forge("agents.tl");
    forge_node(&file, "Plan", 0, 1, NULL);
    forge_node(&file, "Plan", 1, 2, "otherwise");
    forge_end(&file);
    tl_error error;
    load_and_fail(&error);
    assert_error(&error, TL_ERR_CALLBACK, "Plan", "only a condition and a body");
}

static void a_blackboard_entry_of_the_wrong_class_is_refused(void **state)
{
    (void)state;
    forgery file = forge("agents.tl");
    tl_out *out = tl_put_key(forge_node(&file, "Agent", 0, 1, NULL), "blackboard");
    tl_put_begin_map(out);
    tl_put_string(out, "companion");
    tl_put_link(out, 2);
    tl_put_end(out);
    forge_node(&file, "Inn", 0, 2, NULL);
    forge_end(&file);
    tl_error error;
    load_and_fail(&error);
    assert_error(&error, TL_ERR_WRONG_CLASS, "Agent 1.blackboard", "Inn");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plan_that_is_not_saved_fails_the_save_and_the_old_one_stays),
        cmocka_unit_test(a_missing_inn_is_named_with_the_way_to_it),
        cmocka_unit_test(a_sub_activity_without_its_ancestor_is_refused),
        cmocka_unit_test(a_child_in_an_unknown_slot_is_refused),
        cmocka_unit_test(a_blackboard_entry_of_the_wrong_class_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
