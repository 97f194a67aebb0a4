/* What can go wrong when the engine provides ids. */
#include "stories/story.h"

#define main example_main
#include "rooms.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

static tl_registry *save_house(int bench_x)
{
    House house = {.walls = {{&plot, &brick, .x = 0}},
                   .wall_count = 1,
                   .benches = {{.x = bench_x}},
                   .bench_count = 1};
    tl_registry *classes = describe_classes();
    tl_error error;
    assert_ok(save(&house, classes, &error), &error);
    return classes;
}

static void a_step_waits_for_as_long_as_an_asset_is_late(void **state)
{
    (void)state;
    tl_registry *classes = save_house(0);
    House house = {0};
    tl_loader *loader = tl_loader_open("house.tl", classes, &house, NULL);
    tl_loader_provide(loader, PLOT, "Fixture", tl_object_of(&plot));
    while (tl_loader_step(loader, 0) == TL_MORE)
        continue;
    for (int frame = 0; frame < 3; frame++)
        assert_status(tl_loader_step(loader, 4000), TL_WAITING);
    uint64_t ids[3];
    assert_int_equal(tl_loader_awaited(loader, ids, 3), 2);
    assert_int_equal(ids[0] + ids[1], BRICK + WALLS_STAND);
    assert_true(house.wall_count == 0 && house.bench_count == 0);
    tl_error error;
    assert_false(tl_loader_close(loader, &error));
    assert_status(error.status, TL_ERR_CANCELLED);
    tl_registry_destroy(classes);
}

static void a_map_object_that_never_comes_fails_the_load(void **state)
{
    (void)state;
    tl_registry *classes = save_house(0);
    tl_loader *loader = tl_loader_open("house.tl", classes, &(House){0}, NULL);
    tl_loader_provide(loader, BRICK, "Fixture", tl_object_of(&brick));
    tl_loader_decline(loader, PLOT);
    while (tl_loader_step(loader, 4000) == TL_MORE)
        continue;
    tl_error error;
    assert_false(tl_loader_close(loader, &error));
    assert_error(&error, TL_ERR_MISSING, "Wall", "plot", "1000");
    tl_registry_destroy(classes);
}

static void a_bench_that_cannot_be_placed_is_left_out(void **state)
{
    (void)state;
    tl_registry *classes = save_house(5);
    House house = {0};
    tl_error error;
    assert_ok(load(&house, classes, &error), &error);
    assert_true(house.bench_count == 0 && house.wall_count == 1 && house.joined_walls == 1);
    tl_registry_destroy(classes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_waits_for_as_long_as_an_asset_is_late),
        cmocka_unit_test(a_map_object_that_never_comes_fails_the_load),
        cmocka_unit_test(a_bench_that_cannot_be_placed_is_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
