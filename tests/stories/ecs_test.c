/* What can go wrong in an entity component system. */
#include "stories/story.h"

#define main example_main
#include "ecs.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

static void a_stale_handle_stays_dead_when_its_row_is_used_again(void **state)
{
    (void)state;
    World world = {0};
    Entity hunter = entity_new(&world);
    Entity prey = entity_new(&world);
    chase(&world, hunter, prey);
    row_of(&world, prey)->entity = prey + 0x10000;

    tl_registry *classes = describe_classes();
    World loaded = {0};
    tl_error error;
    assert_ok(save(&world, classes, &error), &error);
    assert_ok(tl_load("ecs.tl", classes, &loaded, NULL, &error), &error);
    assert_true(loaded.count == 2 && loaded.rows[0].chase.prey == NO_ENTITY);
    world_clear(&world);
    world_clear(&loaded);
    tl_registry_destroy(classes);
}

static void links_find_components_that_have_moved_many_times(void **state)
{
    (void)state;
    enum {
        COUNT = 500
    };
    World world = {0};
    for (Entity i = 0; i < COUNT; i++)
        chase(&world, entity_new(&world), COUNT - 1 - i);
    tl_registry *classes = describe_classes();
    tl_error error;
    assert_ok(save(&world, classes, &error), &error);
    for (int delay = 0; delay <= 1; delay++) {
        World loaded = {0};
        entity_new(&loaded); /* Every handle moves up by one. */
        tl_load_options options = {.delay_links = delay};
        assert_ok(tl_load("ecs.tl", classes, &loaded, &options, &error), &error);
        for (Entity i = 1; i <= COUNT; i++)
            assert_int_equal(loaded.rows[i].chase.prey, COUNT + 1 - i);
        world_clear(&loaded);
    }
    world_clear(&world);
    tl_registry_destroy(classes);
}

static void load_and_fail(tl_error *error)
{
    tl_registry *classes = describe_classes();
    World world = {0};
    assert_false(tl_load("ecs.tl", classes, &world, NULL, error));
    world_clear(&world);
    tl_registry_destroy(classes);
}

static void a_component_without_an_entity_is_refused(void **state)
{
    (void)state;
    forgery file = forge("ecs.tl");
    forge_node(&file, "Position", 0, 0, NULL);
    forge_end(&file);
    tl_error error;
    load_and_fail(&error);
    assert_error(&error, TL_ERR_CALLBACK, "Position", "belong to an entity");
}

static void a_tile_that_does_not_fit_is_refused(void **state)
{
    (void)state;
    forgery file = forge("ecs.tl");
    tl_put_packed(tl_put_key(forge_node(&file, "TileMap", 0, 0, NULL), "tiles"), TL_U32,
                  (uint32_t[]){1, 65536}, 2);
    forge_end(&file);
    tl_error error;
    load_and_fail(&error);
    assert_error(&error, TL_ERR_RANGE, "TileMap", "tiles");
}

static void a_tile_map_is_one_packed_array(void **state)
{
    (void)state;
    World world = {.tiles = allocate(2000000), .tile_count = 1000000};
    tl_registry *classes = describe_classes();
    tl_error error;
    assert_ok(save(&world, classes, &error), &error);
    tl_reader *reader = tl_reader_open("ecs.tl", NULL);
    const tl_node *node;
    assert_true(tl_reader_next(reader, &node));
    assert_int_equal(tl_value_element(tl_node_find(node, "tiles")), TL_U16);
    assert_at_most(node->size, 2000000 + 32);
    assert_true(tl_reader_close(reader, NULL));
    world_clear(&world);
    tl_registry_destroy(classes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stale_handle_stays_dead_when_its_row_is_used_again),
        cmocka_unit_test(links_find_components_that_have_moved_many_times),
        cmocka_unit_test(a_component_without_an_entity_is_refused),
        cmocka_unit_test(a_tile_that_does_not_fit_is_refused),
        cmocka_unit_test(a_tile_map_is_one_packed_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
