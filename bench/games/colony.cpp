// Makes a colony and its checksum.
#include "colony.hpp"

#include "dice.hpp"
#include "measure.hpp"

namespace
{

void make_creature(Colony &game, entt::entity entity, Dice &dice)
{
    static const char *const names[] = {"Settler", "Trader", "Wolf", "Muffalo", "Wandering monk"};
    game.emplace<Velocity>(entity, dice.chance(50) ? glm::vec3() : dice.place() / 1000.F);
    game.emplace<Name>(entity, dice.one_of(names) + ' ' + std::to_string(dice.below(10000)));
    if (dice.chance(20))
        game.emplace<Sleeping>(entity);
    if (dice.chance(15))
        game.emplace<Hostile>(entity);
}

/* A load gives other handles, so an entity is known by where it stands. */
void digest_entity(uint64_t *hash, const Colony &game, entt::entity entity)
{
    glm::vec3 position =
        entity == entt::null ? glm::vec3(-1) : game.get<Transform>(entity).position;
    DIGEST(hash, position);
}

template <class... Plain>
void digest_plain(uint64_t *hash, const Colony &game, entt::entity entity)
{
    ((game.all_of<Plain>(entity) ? DIGEST(hash, game.get<Plain>(entity)) : digest(hash, 0)), ...);
}

} // namespace

template <>
void generate(Colony &game, size_t count)
{
    Dice dice;
    std::vector<entt::entity> all(count);
    game.create(all.begin(), all.end());
    for (entt::entity entity : all) {
        game.emplace<Transform>(entity, dice.place(),
                                glm::angleAxis(dice.real(6.28F), glm::vec3(0, 1, 0)), 1.F);
        bool is_creature = dice.chance(40);
        if (is_creature)
            make_creature(game, entity, dice);
        if (dice.chance(90))
            game.emplace<Sprite>(entity, dice.below(200), dice.chance(80) ? ~0U : dice.below(~0U),
                                 uint8_t(dice.below(8)), dice.chance(50));
        if (is_creature || dice.chance(30))
            game.emplace<Health>(entity, dice.chance(70) ? 100 : int32_t(dice.below(100)), 100);
        if (!is_creature && dice.chance(40))
            game.emplace<Parent>(entity, all[dice.below(count)]);
        if (dice.chance(is_creature ? 50 : 10))
            for (auto &stacks = game.emplace<Inventory>(entity).stacks; dice.chance(75);)
                stacks.push_back({uint16_t(dice.below(60)), uint16_t(1 + dice.below(75))});
        if (is_creature && dice.chance(70))
            game.emplace<Job>(entity, Task(dice.below(5)),
                              dice.chance(80) ? all[dice.below(count)] : entt::null, dice.real(1));
    }
}

template <>
uint64_t checksum(const Colony &game)
{
    uint64_t sum = 0;
    for (auto [entity] : game.storage<entt::entity>()->each()) {
        uint64_t hash = uint64_t{game.all_of<Sleeping>(entity)} << 1 | game.all_of<Hostile>(entity);
        digest_plain<Transform, Velocity, Health>(&hash, game, entity);
        if (const auto *name = game.try_get<Name>(entity))
            digest_text(&hash, name->text.c_str());
        if (const auto *sprite = game.try_get<Sprite>(entity))
            digest_bytes(&hash, sprite, offsetof(Sprite, flipped) + 1);
        if (const auto *parent = game.try_get<Parent>(entity))
            digest_entity(&hash, game, parent->entity);
        if (const auto *held = game.try_get<Inventory>(entity))
            digest_bytes(&hash, held->stacks.data(), held->stacks.size() * sizeof(Stack));
        if (const auto *job = game.try_get<Job>(entity)) {
            digest(&hash, uint64_t(job->task));
            digest_entity(&hash, game, job->target);
            digest_real(&hash, job->progress);
        }
        sum += scramble(hash);
    }
    return sum;
}

int main(int count, char **words)
{
    return measure<Colony>(count, words);
}
