/* What can go wrong with a pointer graph, and a large one. */
#include "stories/story.h"

#define main example_main
#include "pointer_graph.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

static void base_fields_come_before_the_subclasses(void **state)
{
    (void)state;
    tl_registry *classes = describe_classes();
    tl_error error;
    assert_ok(save(&(Mine){{"Mine", "Deep", NULL}, 1}.place, classes, false, &error), &error);
    tl_reader *reader = tl_reader_open("graph.tl", NULL);
    const tl_node *node;
    assert_true(tl_reader_next(reader, &node) && node->layout->field_count == 3);
    assert_string_equal(node->layout->fields[0].name, "name");
    assert_string_equal(node->layout->fields[2].name, "ore");
    assert_true(tl_reader_close(reader, NULL));
    tl_registry_destroy(classes);
}

static void a_pointer_to_the_wrong_class_fails_the_save(void **state)
{
    (void)state;
    tl_registry *classes = describe_classes();
    Forge forge = {{"Forge", "Odd", NULL}, .supplier = (Mine *)&forge};
    tl_error error;
    for (int needs_first = 0; needs_first <= 1; needs_first++) {
        assert_false(save(&forge.place, classes, needs_first, &error));
        assert_error(&error, TL_ERR_WRONG_CLASS, "Forge", "supplier", "Mine");
    }
    tl_registry_destroy(classes);
}

static void a_finish_that_fails_fails_the_load(void **state)
{
    (void)state;
    tl_registry *classes = describe_classes();
    Map map = {0};
    uint64_t holds;
    tl_error error;
    assert_ok(save(&(Forge){.place = {"Forge", "End", NULL}}.place, classes, false, &error),
              &error);
    assert_false(load(&map, classes, &holds, &error));
    assert_error(&error, TL_ERR_CALLBACK, "Forge", "does not lead back");
    map_clear(&map);
    tl_registry_destroy(classes);
}

static void a_long_ring_is_saved_whole_from_one_root(void **state)
{
    (void)state;
    enum {
        COUNT = 50000
    };
    Place *ring = allocate(COUNT * sizeof *ring);
    for (size_t i = 0; i < COUNT; i++)
        ring[i] = (Place){"Place", .next = &ring[(i + 1) % COUNT]};
    tl_registry *classes = describe_classes();
    for (int needs_first = 0; needs_first <= 1; needs_first++) {
        tl_error error;
        assert_ok(save(ring, classes, needs_first, &error), &error);
        tl_loader *verifier =
            tl_loader_open("graph.tl", NULL, NULL, &(tl_load_options){.verify_only = true});
        while (tl_loader_step(verifier, TL_NO_DEADLINE) == TL_MORE)
            continue;
        assert_int_equal(tl_loader_stats(verifier)->entities, COUNT);
        assert_ok(tl_loader_close(verifier, &error), &error);
    }
    tl_registry_destroy(classes);
    free(ring);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(base_fields_come_before_the_subclasses),
        cmocka_unit_test(a_pointer_to_the_wrong_class_fails_the_save),
        cmocka_unit_test(a_finish_that_fails_fails_the_load),
        cmocka_unit_test(a_long_ring_is_saved_whole_from_one_root),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
