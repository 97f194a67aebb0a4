/** A strategy game, written in the standard library's types and glm's. */
#pragma once

#include "game.hpp"

#include <glm/gtc/quaternion.hpp>

#include <array>
#include <bitset>
#include <chrono>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

#ifdef BARE
#include <treeline.hpp>
#define TYPE_KEY(type, ...)                                                                        \
    virtual treeline::TypeKey treeline_type() const __VA_ARGS__                                    \
    {                                                                                              \
        return treeline::type_key<type>();                                                         \
    }
#else
#define TYPE_KEY(...)
#endif

enum class Faction : uint8_t {
    north,
    south,
    raiders,
    wild
};

enum class Skill : uint8_t {
    melee,
    archery,
    riding,
    building,
    healing,
    scouting
};

struct Unit;

struct Item {
    std::string kind;
    uint16_t count = 0;
    std::optional<float> wear;
};

struct Idle {
};

struct March {
    glm::vec3 goal{};
    float pace = 0;
};

struct Attack {
    std::weak_ptr<Unit> enemy;
    uint32_t blows = 0;
};

struct Effect {
    virtual ~Effect() = default;
    virtual float power() const = 0;
    TYPE_KEY(Effect, )

    std::chrono::milliseconds left{};
};

struct Poison : Effect {
    float power() const override { return -damage; }
    TYPE_KEY(Poison, override)

    float damage = 0;
};

struct Shield : Effect {
    float power() const override { return float(charges); }
    TYPE_KEY(Shield, override)

    int32_t charges = 0;
};

struct Squad {
    std::string name;
    std::weak_ptr<Unit> leader;
    std::tuple<int32_t, int32_t, float> formation;
};

struct Unit {
    uint32_t id = 0;
    std::string name;
    Faction faction = Faction::north;
    glm::vec3 position{};
    glm::quat facing{};
    float health = 0;
    std::pair<int16_t, int16_t> cell;
    std::array<int16_t, 6> stats{};
    std::bitset<24> flags;
    std::chrono::milliseconds cooldown{};
    std::optional<glm::vec3> rally;
    std::variant<Idle, March, Attack> order;
    std::list<glm::vec3> path;
    std::vector<Item> items;
    std::map<Skill, uint8_t> skills;
    std::unordered_map<std::string, int32_t> memories;
    std::set<uint32_t> explored;
    std::shared_ptr<Squad> squad;
    std::vector<std::unique_ptr<Effect>> effects;
};

struct Army {
    std::vector<std::shared_ptr<Unit>> units;
};
