#include "colony.hpp"

#include <treeline/entt.hpp>

TREELINE_MEMBERS(glm::vec3, x, y, z)
TREELINE_MEMBERS(glm::quat, x, y, z, w)
TREELINE_ENUM(Task, rest, haul, build, hunt, cook)
TREELINE_MEMBERS(Transform, position, rotation, scale)
TREELINE_MEMBERS(Velocity, linear)
TREELINE_MEMBERS(Health, now, most)
TREELINE_MEMBERS(Name, text)
TREELINE_MEMBERS(Sprite, image, tint, layer, flipped)
TREELINE_MEMBERS(Parent, entity)
TREELINE_MEMBERS(Stack, kind, count)
TREELINE_MEMBERS(Inventory, stacks)
TREELINE_MEMBERS(Job, task, target, progress)

using All = treeline::Components<Transform, Velocity, Health, Name, Sprite, Parent, Inventory, Job,
                                 Sleeping, Hostile>;

template <>
bool save_by_treeline(const Colony &game, const tl_sink &sink, tl_error *error)
{
    return treeline::save(sink, treeline::Registry().add(All()), error, game);
}

template <>
bool load_by_treeline(Colony &game, const char *path, tl_error *error)
{
    return treeline::load(path, treeline::Registry().add(All()), error, game);
}
