/* The fields are listed here apart from the classes' descriptions, so that a field which a
 * description forgets changes the checksum. */
#include "random.h"
#include "town.h"

#define MIX(hash, ...)                                                                             \
    mix(hash, (const uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static uint64_t mix(uint64_t hash, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = scramble(hash ^ words[i]) + 1;
    return hash;
}

static uint64_t real(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint64_t text(const char *characters)
{
    uint64_t hash = 0;
    for (; *characters; characters++)
        hash = hash * 257 + (unsigned char)*characters;
    return hash;
}

/* Follows a reference to an entity of any class. */
static uint64_t target(const void *reference)
{
    const Entity *entity = reference;
    return entity ? entity->id + entity->object.kind : 0;
}

static uint64_t mix_entity(uint64_t hash, const Entity *entity)
{
    hash = MIX(hash, entity->id, text(entity->name), real(entity->x), real(entity->y));
    if (entity->object.kind == KIND_BUILDING) {
        const Building *building = (const Building *)entity;
        return MIX(hash, target(building->owner), (uint64_t)building->till, building->tables,
                   building->guests, building->use);
    }
    if (entity->object.kind == KIND_CAR) {
        const Car *car = (const Car *)entity;
        return MIX(hash, target(car->driver), real(car->fuel), car->trips, car->electric);
    }
    const Person *person = (const Person *)entity;
    return MIX(hash, target(person->home), target(person->workplace), target(person->car),
               (uint64_t)person->money, real(person->hunger), (uint64_t)person->mood, person->age);
}

static uint64_t mix_activity(uint64_t hash, const Activity *activity)
{
#define AS(type) ((const type *)activity)
    if (is_plan(&activity->object))
        hash = MIX(hash, target(AS(Plan)->person), target(AS(Plan)->place));
    switch (activity->object.kind) {
    case KIND_EAT_OUT:
        return MIX(hash, (uint64_t)AS(EatOut)->budget);
    case KIND_WORKDAY:
        return MIX(hash, AS(Workday)->wage);
    case KIND_WALK:
        return MIX(hash, target(AS(Walk)->destination), real(AS(Walk)->progress));
    case KIND_DRIVE:
        return MIX(hash, target(AS(Drive)->car), target(AS(Drive)->destination),
                   real(AS(Drive)->progress));
    case KIND_WAIT_FOR_TABLE:
        return MIX(hash, target(AS(WaitForTable)->restaurant), AS(WaitForTable)->patience);
    case KIND_ORDER:
        return MIX(hash, target(AS(Order)->restaurant), target(AS(Order)->waiter), AS(Order)->dish);
    case KIND_EAT:
        return MIX(hash, target(AS(Eat)->restaurant), target(AS(Eat)->waiter),
                   AS(Eat)->courses_left);
    case KIND_PAY:
        return MIX(hash, target(AS(Pay)->restaurant), (uint64_t)AS(Pay)->amount);
    case KIND_WORK:
        return MIX(hash, target(AS(Work)->office), AS(Work)->hours_left);
    case KIND_CHAT:
        return MIX(hash, target(AS(Chat)->companion), (uint64_t)AS(Chat)->warmth);
    case KIND_REST:
        return MIX(hash, AS(Rest)->length);
    default:
        return hash;
    }
#undef AS
}

static uint64_t hash_root(const Object *root)
{
    uint64_t hash = root->kind;
    if (root->kind == KIND_CLOCK)
        return MIX(hash, ((const Clock *)root)->tick, ((const Clock *)root)->random);
    if (is_entity(root))
        return mix_entity(hash, (const Entity *)root);
    uint32_t depth = 0;
    for (const Activity *at = (const Activity *)root; at; at = activity_after(at, &depth))
        hash = mix_activity(MIX(hash, depth, at->object.kind, at->state, at->ticks), at);
    return hash;
}

uint64_t town_checksum(const Town *town)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < town->root_count; i++)
        sum += hash_root(town->roots[i]);
    return sum;
}
