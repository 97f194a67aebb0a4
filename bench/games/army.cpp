// Makes an army and its checksum.
#include "army.hpp"

#include "dice.hpp"
#include "measure.hpp"

namespace
{

constexpr size_t squad_size = 12;

void equip(Unit &unit, Dice &dice)
{
    static const char *const kinds[] = {"sword",  "bow",  "arrows",          "bread",
                                        "shield", "rope", "potion of health"};
    static const char *const events[] = {"ambushed", "fed", "paid", "wounded", "saw the king"};
    unit.items.resize(dice.below(6));
    for (Item &item : unit.items)
        item = {dice.one_of(kinds), uint16_t(1 + dice.below(20)),
                dice.chance(40) ? std::optional(dice.real(1)) : std::nullopt};
    for (uint32_t left = 1 + dice.below(4); left > 0; left--)
        unit.skills[Skill(dice.below(6))] = uint8_t(dice.below(100));
    for (uint32_t left = dice.below(4); left > 0; left--)
        unit.memories[dice.one_of(events)] = int32_t(dice.below(100000));
    for (uint32_t left = dice.below(8); left > 0; left--)
        unit.explored.insert(dice.below(1024));
    while (dice.chance(25)) {
        if (dice.chance(50)) {
            auto poison = std::make_unique<Poison>();
            poison->damage = dice.real(5);
            unit.effects.push_back(std::move(poison));
        } else {
            auto shield = std::make_unique<Shield>();
            shield->charges = int32_t(dice.below(5));
            unit.effects.push_back(std::move(shield));
        }
        unit.effects.back()->left = std::chrono::milliseconds(dice.below(30000));
    }
}

void deploy(Unit &unit, Dice &dice)
{
    static const char *const names[] = {"Archer", "Pikeman", "Knight", "Scout", "Master builder"};
    unit.name = dice.one_of(names) + ' ' + std::to_string(unit.id);
    unit.faction = Faction(dice.below(4));
    unit.position = dice.place();
    unit.facing = glm::angleAxis(dice.real(6.28F), glm::vec3(0, 1, 0));
    unit.health = dice.chance(60) ? 100 : dice.real(100);
    unit.cell = {int16_t(unit.position.x / 16), int16_t(unit.position.z / 16)};
    for (int16_t &stat : unit.stats)
        stat = int16_t(dice.below(20));
    unit.flags = dice.below(1 << 24) & dice.below(1 << 24);
    unit.cooldown = std::chrono::milliseconds(dice.chance(30) ? dice.below(5000) : 0);
    if (dice.chance(20))
        unit.rally = dice.place();
    if (dice.chance(40)) {
        unit.order = March{dice.place(), dice.real(3)};
        for (uint32_t left = 1 + dice.below(6); left > 0; left--)
            unit.path.push_back(dice.place());
    }
}

uint64_t id_of(const std::weak_ptr<Unit> &unit)
{
    return unit.expired() ? 0 : unit.lock()->id;
}

void digest_holdings(uint64_t *hash, const Unit &unit)
{
    for (const Item &item : unit.items) {
        digest_text(hash, item.kind.c_str());
        digest(hash, item.count);
        digest_real(hash, item.wear.value_or(-1));
    }
    for (auto [skill, level] : unit.skills)
        digest(hash, uint64_t(skill) << 8 | level);
    uint64_t memories = 0;
    for (const auto &[event, time] : unit.memories)
        memories += std::hash<std::string>()(event) * uint64_t(time);
    digest(hash, memories);
    for (uint32_t region : unit.explored)
        digest(hash, region);
    for (const auto &effect : unit.effects) {
        DIGEST(hash, effect->left);
        digest_real(hash, effect->power());
    }
}

void digest_orders(uint64_t *hash, const Unit &unit)
{
    glm::vec3 rally = unit.rally.value_or(glm::vec3(-1));
    DIGEST(hash, rally);
    digest(hash, unit.order.index());
    if (const auto *march = std::get_if<March>(&unit.order))
        DIGEST(hash, *march);
    if (const auto *attack = std::get_if<Attack>(&unit.order))
        digest(hash, id_of(attack->enemy) << 32 | attack->blows);
    for (const glm::vec3 &step : unit.path)
        DIGEST(hash, step);
    digest_text(hash, unit.squad->name.c_str());
    digest(hash, id_of(unit.squad->leader) << 32 | uint64_t(unit.squad.use_count()));
    std::apply([&](auto... each) { (digest_real(hash, each), ...); }, unit.squad->formation);
}

} // namespace

template <>
void generate(Army &game, size_t count)
{
    Dice dice;
    std::shared_ptr<Squad> squad;
    for (size_t i = 0; i < count; i++) {
        auto unit = game.units.emplace_back(std::make_shared<Unit>());
        unit->id = uint32_t(i + 1);
        deploy(*unit, dice);
        equip(*unit, dice);
        if (i % squad_size == 0)
            squad = std::make_shared<Squad>(Squad{"Squad " + std::to_string(i / squad_size),
                                                  unit,
                                                  {dice.below(4), dice.below(4), dice.real(3)}});
        unit->squad = squad;
    }
    for (const auto &unit : game.units)
        if (unit->order.index() == 0 && dice.chance(33))
            unit->order = Attack{game.units[dice.below(count)], dice.below(10)};
}

template <>
uint64_t checksum(const Army &game)
{
    uint64_t hash = 0;
    for (const auto &unit : game.units) {
        digest(&hash,
               uint64_t{unit->id} << 32 | unit->flags.to_ulong() << 8 | uint8_t(unit->faction));
        digest_text(&hash, unit->name.c_str());
        DIGEST(&hash, unit->position);
        DIGEST(&hash, unit->facing);
        DIGEST(&hash, unit->health);
        DIGEST(&hash, unit->cell);
        DIGEST(&hash, unit->stats);
        DIGEST(&hash, unit->cooldown);
        digest_orders(&hash, *unit);
        digest_holdings(&hash, *unit);
    }
    return hash;
}

int main(int count, char **words) // NOLINT(bugprone-exception-escape)
{
    return measure<Army>(count, words);
}
