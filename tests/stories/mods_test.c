/* What happens to a mod's data when it is not kept, or its owner dies. */
#include "stories/story.h"

#define main example_main
#include "mods.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

typedef struct games {
    tl_registry *modded, *plain;
} games;

static games start(void)
{
    games both = {describe_classes(true), describe_classes(false)};
    play_with_mod(both.modded);
    return both;
}

static void stop(games both)
{
    tl_registry_destroy(both.modded);
    tl_registry_destroy(both.plain);
}

static void by_default_a_save_with_a_mod_is_refused(void **state)
{
    (void)state;
    games both = start();
    tl_error error;
    assert_false(tl_load("valley.tl", both.plain, &(World){0}, NULL, &error));
    assert_error(&error, TL_ERR_UNKNOWN, "Thing", "fears");
    stop(both);
}

static void the_mod_survives_many_sessions_without_it(void **state)
{
    (void)state;
    games both = start();
    tl_error error;
    for (int session = 0; session < 3; session++) {
        World world = {0};
        tl_kept *kept = tl_kept_create(NULL);
        assert_ok(load(&world, both.plain, kept, &error), &error);
        append(&world.things[1], thing_new(&world, "Thing", "hat"));
        assert_ok(save(world.things, both.plain, kept, &error), &error);
        tl_kept_destroy(kept);
    }
    World world = {0};
    assert_ok(tl_load("valley.tl", both.modded, &world, NULL, &error), &error);
    assert_int_equal(world.count, 8);
    assert_string_equal(world.things[0].first_child->fears->hoards->name, "gold");
    stop(both);
}

static void a_mods_reference_to_what_was_destroyed_comes_back_null(void **state)
{
    (void)state;
    games both = start();
    World world = {0};
    tl_kept *kept = tl_kept_create(NULL);
    tl_error error;
    assert_ok(load(&world, both.plain, kept, &error), &error);
    Thing *farmer = world.things[0].first_child;
    tl_kept_forget(kept, "Thing", tl_object_of(farmer->next_sibling));
    farmer->next_sibling = NULL;
    assert_ok(save(world.things, both.plain, kept, &error), &error);
    tl_kept_destroy(kept);

    world = (World){0};
    assert_ok(tl_load("valley.tl", both.modded, &world, NULL, &error), &error);
    const Thing *dragon = world.things[0].first_child->fears;
    assert_true(dragon && dragon->first_child && !dragon->hoards);
    stop(both);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(by_default_a_save_with_a_mod_is_refused),
        cmocka_unit_test(the_mod_survives_many_sessions_without_it),
        cmocka_unit_test(a_mods_reference_to_what_was_destroyed_comes_back_null),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
