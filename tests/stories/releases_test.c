/* Which release can load which save. */
#include "stories/story.h"

#define main example_main
#include "releases.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

static void release_2_loads_release_1(void **state)
{
    (void)state;
    save(&release1, &(Hero1){"Ada", .gold = 255, .luck = 1, .job = 1});
    Hero2 hero = {.mana = 5};
    tl_error error;
    assert_ok(load(&release2, &hero, &error), &error);
    assert_true(hero.coins == 255 && hero.job == 1 && hero.mana == 5);
}

static void a_newer_version_is_refused_with_both_versions(void **state)
{
    (void)state;
    save(&release2, &(Hero2){.name = "Ada"});
    Hero1 hero = {.name = "as it was"};
    tl_error error;
    assert_false(load(&release1, &hero, &error));
    assert_error(&error, TL_ERR_VERSION, "Player", "version 1", "0");
    assert_string_equal(hero.name, "as it was");
}

static void a_class_renamed_since_is_unknown_to_an_old_release(void **state)
{
    (void)state;
    save(&release3, &(Hero){.job = MAGE});
    tl_error error;
    assert_false(load(&release1, &(Hero1){0}, &error));
    assert_error(&error, TL_ERR_UNKNOWN, "Hero");
}

static void a_migration_meets_a_bad_value_as_an_error(void **state)
{
    (void)state;
    forgery file = forge("hero.tl");
    tl_put_int(tl_put_key(forge_node(&file, "Player", 0, 0, NULL), "name"), 3);
    forge_end(&file);
    tl_error error;
    assert_false(load(&release3, &(Hero){0}, &error));
    assert_error(&error, TL_ERR_TYPE, "name");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(release_2_loads_release_1),
        cmocka_unit_test(a_newer_version_is_refused_with_both_versions),
        cmocka_unit_test(a_class_renamed_since_is_unknown_to_an_old_release),
        cmocka_unit_test(a_migration_meets_a_bad_value_as_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
