// EnTT. A whole registry is saved and loaded, and a part of one is pasted twice.
#include "example.h"

#include <treeline/entt.hpp>

struct Position {
    float x = 0, y = 0;
};

struct Wire {
    entt::entity to = entt::null;
};

struct Powered {
};

struct Mesh {
    void *on_the_card = nullptr;
};

TREELINE_MEMBERS(Position, x, y)
TREELINE_MEMBERS(Wire, to)

int main()
{
    treeline::Registry classes;
    classes.add(treeline::Components<Position, Wire, Powered>().transient<Mesh>());

    entt::registry world;
    entt::entity lamp = world.create();
    entt::entity lever = world.create();
    world.emplace<Position>(lamp, 1.F, 2.F);
    world.emplace<Powered>(lamp);
    world.emplace<Mesh>(lamp);
    world.emplace<Wire>(lever, lamp);
    tl_error error;

    entt::registry loaded;
    or_exit(treeline::save("world.tl", classes, &error, world), &error);
    or_exit(treeline::load("world.tl", classes, &error, loaded), &error);
    EXPECT(loaded.get<Position>(loaded.storage<Wire>().begin()->to).y == 2);

    std::vector selection{lamp, lever};
    std::vector<entt::entity> pasted;
    or_exit(treeline::save("lamp.tl", classes, &error, treeline::entities(world, selection)),
            &error);
    for (int copies = 0; copies < 2; copies++)
        or_exit(treeline::load("lamp.tl", classes, &error, treeline::entities(world, pasted)),
                &error);
    EXPECT(world.get<Wire>(pasted[3]).to == pasted[2] && world.all_of<Powered>(pasted[2]));
    return 0;
}
