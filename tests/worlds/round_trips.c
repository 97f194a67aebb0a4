/* The benchmarks' worlds come back as they were saved, in every order and by every system. */
#define _POSIX_C_SOURCE 200809L
#include "support/check.h"

#include "agents/agents.h"
#include "driver/systems.h"
#include "scene/scene.h"

#include <stdlib.h>
#include <unistd.h>

/* Enough for several chunks, and for a tree of 1,000 levels. */
enum {
    NODE_COUNT = 6000
};

static void assert_round_trip(World *world, const System *system)
{
    char path[] = "world-XXXXXX";
    int file = mkstemp(path);
    assert_true(file >= 0);
    measured_save(system, world, file);
    assert_int_equal(close(file), 0);

    World *loaded = world_create(world->type);
    measured_load(system, loaded, path);
    unlink(path);
    if (world->type->checksum(loaded) != world->type->checksum(world))
        fail_msg("%s loaded a world that differs from the one it saved", system->name);
    world_destroy(loaded);
}

static void assert_round_trips(const WorldType *type)
{
    uint64_t last_checksum = 0;
    for (Order order = 0; order < ORDER_COUNT; order++) {
        World *world = world_generate(type, NODE_COUNT, 1, order);
        assert_at_most(world->node_count - NODE_COUNT, 10);
        assert_int_not_equal(type->checksum(world), last_checksum);
        last_checksum = type->checksum(world);
        for (size_t i = 0; i < SYSTEM_COUNT; i++)
            assert_round_trip(world, &systems[i]);
        world_destroy(world);
    }
}

static void agents_come_back_as_saved(void **state)
{
    (void)state;
    assert_round_trips(&agents_world);
}

static void scene_comes_back_as_saved(void **state)
{
    (void)state;
    assert_round_trips(&scene_world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agents_come_back_as_saved),
        cmocka_unit_test(scene_comes_back_as_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
