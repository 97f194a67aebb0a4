// The golden save of an EnTT registry loads as the world that it was made from.
#include <treeline/entt.hpp>

#include "cpp/game.hpp"
#include "golden.h"

namespace
{

struct Position {
    float x = 0, y = 0;
};
TREELINE_MEMBERS(Position, x, y)

struct Wire {
    entt::entity to = entt::null;
    entt::entity spare = entt::null;
};
TREELINE_MEMBERS(Wire, to, spare)

struct Powered {
};

void components_tags_and_references_are_read(void ** /*state*/)
{
    treeline::Registry classes;
    classes.add(treeline::Components<Position, Wire, Powered>());
    entt::registry world;
    std::vector<entt::entity> added;
    tl_error error;
    assert_ok(treeline::load(GOLDEN("entt"), classes, &error, treeline::entities(world, added)),
              &error);
    assert_int_equal(added.size(), 3);
    const Wire &wire = world.get<Wire>(added[0]);
    assert_true(wire.to == added[1] && wire.spare == entt::null);
    assert_true(world.get<Position>(added[1]).y == 2 && world.all_of<Powered>(added[1]));
    assert_false(world.all_of<Powered>(added[0]) || world.all_of<Position>(added[2]));
}

} // namespace

int main()
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(components_tags_and_references_are_read)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
