/** A colony game on EnTT, with ten components. */
#pragma once

#include "game.hpp"

#include <entt/entity/registry.hpp>
#include <glm/gtc/quaternion.hpp>

#include <string>
#include <vector>

enum class Task : uint8_t {
    rest,
    haul,
    build,
    hunt,
    cook
};

struct Transform {
    glm::vec3 position{};
    glm::quat rotation{};
    float scale = 1;
};

struct Velocity {
    glm::vec3 linear{};
};

struct Health {
    int32_t now = 0, most = 0;
};

struct Name {
    std::string text;
};

struct Sprite {
    uint32_t image = 0, tint = 0;
    uint8_t layer = 0;
    bool flipped = false;
};

struct Parent {
    entt::entity entity = entt::null;
};

struct Stack {
    uint16_t kind = 0, count = 0;
};

struct Inventory {
    std::vector<Stack> stacks;
};

struct Job {
    Task task = Task::rest;
    entt::entity target = entt::null;
    float progress = 0;
};

struct Sleeping {
};

struct Hostile {
};

using Colony = entt::registry;
