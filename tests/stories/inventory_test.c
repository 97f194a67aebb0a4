/* Inventories and plans that cannot be saved or loaded. */
#include "stories/story.h"

#define main example_main
#include "inventory.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

static void assert_load_fails(tl_status status, const char *field, const char *words)
{
    tl_registry *classes = describe_classes();
    Party party = {0};
    tl_error error;
    assert_false(load(&party, classes, &error));
    assert_error(&error, status, "Hero", field, words);
    party_clear(&party);
    tl_registry_destroy(classes);
}

static void a_belt_with_too_many_items_is_refused(void **state)
{
    (void)state;
    forgery file = forge("party.tl");
    tl_out *out = forge_node(&file, "Hero", 0, 1, NULL);
    tl_put_packed(tl_put_key(out, "spells"), TL_U32, (uint32_t[]){7}, 1);
    tl_put_begin_list(tl_put_key(out, "belt"));
    for (int i = 0; i < 5; i++) {
        tl_put_begin_struct(out);
        tl_put_end(out);
    }
    tl_put_end(out);
    forge_end(&file);
    assert_load_fails(TL_ERR_RANGE, "belt", "5 items");
}

static void a_plan_from_a_later_release_is_refused_by_name(void **state)
{
    (void)state;
    forgery file = forge("party.tl");
    tl_out *out = forge_node(&file, "Hero", 0, 1, NULL);
    tl_put_begin_struct(tl_put_key(out, "plan"));
    tl_put_null(tl_put_key(out, "dance"));
    tl_put_end(out);
    forge_end(&file);
    assert_load_fails(TL_ERR_UNKNOWN, "plan", "dance");
}

static void a_friend_outside_the_party_fails_the_save_and_a_former_ward_does_not(void **state)
{
    (void)state;
    tl_registry *classes = describe_classes();
    Hero stranger = {.name = "Cy"};
    Hero hero = {"Ada", .friends = (Hero *[]){&stranger}, .plan = RESTING, .ward = &stranger};
    Party party = {{&hero}, 1};
    tl_error error;
    assert_ok(save(&party, classes, &error), &error);
    hero.friend_count = 1;
    assert_false(save(&party, classes, &error));
    assert_error(&error, TL_ERR_MISSING, "Hero", "friends");
    tl_registry_destroy(classes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_belt_with_too_many_items_is_refused),
        cmocka_unit_test(a_plan_from_a_later_release_is_refused_by_name),
        cmocka_unit_test(a_friend_outside_the_party_fails_the_save_and_a_former_ward_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
