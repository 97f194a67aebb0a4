/* A name that the catalog has lost, and saving after a renaming. */
#include "stories/story.h"

#define main example_main
#include "patching.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

static bool load_garden(const char *const *paths, tl_missing missing, Garden *garden,
                        tl_error *error)
{
    tl_entries *props = read_props(paths);
    tl_registry *classes = describe_classes(props, missing);
    bool ok = tl_load("garden.tl", classes, garden, NULL, error);
    tl_registry_destroy(classes);
    tl_entries_destroy(props);
    return ok;
}

static void a_lost_name_is_refused_or_null_as_the_engine_says(void **state)
{
    (void)state;
    play_before_the_patch();
    const char *paths[] = {"base.tl", NULL};
    tl_error error;
    assert_false(load_garden(paths, TL_MISSING_REFUSE, &(Garden){0}, &error));
    assert_error(&error, TL_ERR_MISSING, "Plant", "prop", "Holly", "props");
    Garden garden = {0};
    assert_ok(load_garden(paths, TL_MISSING_NULL, &garden, &error), &error);
    assert_true(garden.count == 2 && garden.plants[0].prop && !garden.plants[1].prop);
}

static void a_new_save_has_the_new_name_and_no_resources(void **state)
{
    (void)state;
    play_before_the_patch();
    ship("patch.tl", (Line[]){{"Oak", .was = "Tree"}, {0}});
    tl_entries *props = read_props((const char *[]){"base.tl", "patch.tl", NULL});
    tl_registry *classes = describe_classes(props, TL_MISSING_REFUSE);
    tl_saver *saver = tl_saver_open("garden.tl", classes, NULL, NULL);
    tl_saver_add_tree(saver, "Plant", &(Plant){tl_entries_find(props, "Tree"), 1});
    assert_true(tl_saver_commit(saver, NULL));

    tl_reader *reader = tl_reader_open("garden.tl", NULL);
    const tl_node *node;
    assert_true(tl_reader_next(reader, &node) && node->layout->field_count == 2);
    assert_text(tl_value_text(tl_node_find(node, "prop")), "Oak");
    assert_true(tl_reader_close(reader, NULL));
    tl_registry_destroy(classes);
    tl_entries_destroy(props);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lost_name_is_refused_or_null_as_the_engine_says),
        cmocka_unit_test(a_new_save_has_the_new_name_and_no_resources),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
