/* Hundreds of self-registered classes, and what can go wrong with them. */
#include "stories/story.h"

#define main example_main
#include "actors.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

/* Three hundred more classes come from actors_crowd.c. */
static tl_registry *all_classes(void)
{
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add_list(classes, &actor_classes);
    return classes;
}

static void every_class_of_every_file_is_found_saved_and_loaded(void **state)
{
    (void)state;
    tl_registry *classes = all_classes();
    assert_non_null(tl_registry_class(classes, 303));
    assert_null(tl_registry_class(classes, 304));
    for (unsigned first = 100; first < 400; first += 50) {
        Level level = {0};
        char names[51][16];
        for (ActorId id = 1; id <= 50; id++) {
            snprintf(names[id], sizeof names[id], "Extra%u", first + id - 1);
            ((Actor *)spawn_named(&level, classes, names[id], id))->health = (int)(first + id);
        }
        tl_error error;
        assert_ok(save(&level, classes, &error), &error);
        level_clear(&level);
        assert_ok(tl_load("level.tl", classes, &level, NULL, &error), &error);
        for (ActorId id = 1; id <= 50; id++) {
            assert_string_equal(level.actors[id]->type->name, names[id]);
            assert_int_equal(level.actors[id]->health, first + id);
        }
        level_clear(&level);
    }
    tl_registry_destroy(classes);
}

static void a_stale_or_mistaken_id_fails_the_save(void **state)
{
    (void)state;
    tl_registry *classes = all_classes();
    Level level = {0};
    Guard *guard = spawn_named(&level, classes, "Guard", 7);
    tl_error error;
    guard->post = 40;
    assert_false(save(&level, classes, &error));
    assert_error(&error, TL_ERR_MISSING, "Guard 7.post", "40");
    guard->post = 7;
    assert_false(save(&level, classes, &error));
    assert_error(&error, TL_ERR_WRONG_CLASS, "Guard 7.post", "Door");
    level_clear(&level);
    tl_registry_destroy(classes);
}

static void a_class_that_was_not_linked_in_is_named(void **state)
{
    (void)state;
    forgery file = forge("level.tl");
    forge_node(&file, "Wizard", 0, 3, NULL);
    forge_end(&file);
    tl_registry *classes = all_classes();
    tl_error error;
    assert_false(tl_load("level.tl", classes, &(Level){0}, NULL, &error));
    assert_error(&error, TL_ERR_UNKNOWN, "Wizard");
    tl_registry_destroy(classes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_class_of_every_file_is_found_saved_and_loaded),
        cmocka_unit_test(a_stale_or_mistaken_id_fails_the_save),
        cmocka_unit_test(a_class_that_was_not_linked_in_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
