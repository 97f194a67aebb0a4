// C++ in a few lines: plain structs of standard types and glm's, with shared ownership.
#include "example.h"

#include <glm/vec3.hpp>
#include <treeline.hpp>

#include <map>

enum class Skill {
    melee,
    archery
};

struct Unit;

struct Idle {
};

struct Attack {
    std::weak_ptr<Unit> enemy;
};

struct Squad {
    std::string name;
};

struct Unit {
    glm::vec3 position{};
    std::optional<std::chrono::seconds> stunned;
    std::map<Skill, int> skills;
    std::variant<Idle, Attack> order;
    std::shared_ptr<Squad> squad;
};

TREELINE_MEMBERS(glm::vec3, x, y, z)
TREELINE_ENUM(Skill, melee, archery)
TREELINE_MEMBERS(Attack, enemy)
TREELINE_MEMBERS(Squad, name)
TREELINE_MEMBERS(Unit, position, stunned, skills, order, squad)

int main() // NOLINT(bugprone-exception-escape)
{
    std::vector units{std::make_shared<Unit>(), std::make_shared<Unit>()};
    units[0]->squad = units[1]->squad = std::make_shared<Squad>(Squad{"Scouts"});
    units[0]->order = Attack{units[1]};
    units[1]->position.y = 2;
    units[1]->skills[Skill::archery] = 9;
    std::vector<std::shared_ptr<Unit>> loaded;
    tl_error error;

    treeline::Registry classes;
    classes.add(treeline::Class<Unit>(), treeline::Class<Squad>());
    or_exit(treeline::save("army.tl", classes, &error, units), &error);
    or_exit(treeline::load("army.tl", classes, &error, loaded), &error);

    const auto *attack = std::get_if<Attack>(&loaded[0]->order);
    EXPECT(attack && attack->enemy.lock() == loaded[1] && loaded[0]->squad == loaded[1]->squad);
    EXPECT(loaded[1]->position.y == 2 && loaded[1]->skills[Skill::archery] == 9);
    return 0;
}
