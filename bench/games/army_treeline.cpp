#include "army.hpp"

#include <treeline.hpp>

TREELINE_MEMBERS(glm::vec3, x, y, z)
TREELINE_MEMBERS(glm::quat, x, y, z, w)
TREELINE_ENUM(Faction, north, south, raiders, wild)
TREELINE_ENUM(Skill, melee, archery, riding, building, healing, scouting)
TREELINE_MEMBERS(Item, kind, count, wear)
TREELINE_MEMBERS(March, goal, pace)
TREELINE_MEMBERS(Attack, enemy, blows)
TREELINE_MEMBERS(Effect, left)
TREELINE_MEMBERS(Poison, damage)
TREELINE_MEMBERS(Shield, charges)
TREELINE_MEMBERS(Squad, name, leader, formation)
TREELINE_MEMBERS(Unit, id, name, faction, position, facing, health, cell, stats, flags, cooldown,
                 rally, order, path, items, skills, memories, explored, squad, effects)

static treeline::Registry &describe(treeline::Registry &&classes)
{
    using treeline::Class;
    return classes.add(Class<Effect>(), Class<Poison, Effect>(), Class<Shield, Effect>(),
                       Class<Squad>(), Class<Unit>());
}

template <>
bool save_by_treeline(const Army &game, const tl_sink &sink, tl_error *error)
{
    return treeline::save(sink, describe(treeline::Registry()), error, game.units);
}

template <>
bool load_by_treeline(Army &game, const char *path, tl_error *error)
{
    return treeline::load(path, describe(treeline::Registry()), error, game.units);
}
