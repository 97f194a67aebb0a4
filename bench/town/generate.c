#include "plans.h"
#include "random.h"
#include "town.h"

#include <stdio.h>
#include <stdlib.h>

/* Fewer ticks than the shortest plan takes. */
enum {
    LONGEST_HEAD_START = 8
};

static const char *const first_names[] = {"Ada",   "Bruno", "Chiara", "Dmitri", "Elif",  "Farid",
                                          "Greta", "Hiro",  "Ines",   "Jonas",  "Kofi",  "Lena",
                                          "Mateo", "Nadia", "Oskar",  "Priya",  "Quinn", "Renée",
                                          "Søren", "Tomás", "Uma",    "Zoë"};
static const char *const last_names[] = {
    "Abara", "Berg",     "Costa", "Dubois", "Eriksen", "Fischer", "García", "Haddad", "Ito",
    "Jones", "Kowalski", "Li",    "Müller", "Novak",   "Okafor",  "Patel",  "Rossi",  "Silva"};
static const char *const streets[] = {"Harbour Road", "Mill Lane",  "High Street", "Rope Walk",
                                      "Quayside",     "Elm Avenue", "Market Row",  "Beacon Hill"};

/* While a town is generated its roots are the clock, the buildings, the cars and the people. */
typedef struct Founder {
    Town *town;
    uint64_t *random;
    uint64_t ids; /* SplitMix64 repeats no number, so neither do the ids. */
    uint32_t building_count, car_count, person_count;
} Founder;

static uint32_t roll(Founder *founder, uint32_t sides)
{
    return random_below(founder->random, sides);
}

static Building *building_at(const Founder *founder, uint32_t index)
{
    return (Building *)founder->town->roots[1 + index];
}

static Car *car_at(const Founder *founder, uint32_t index)
{
    return (Car *)founder->town->roots[1 + founder->building_count + index];
}

static Person *person_at(const Founder *founder, uint32_t index)
{
    return (Person *)founder->town->roots[1 + founder->building_count + founder->car_count + index];
}

/* Of every five buildings one is a restaurant, one an office, and three are homes. */
static Use use_at(uint32_t index)
{
    return index % 5 == 1 ? USE_RESTAURANT : index % 5 == 2 ? USE_OFFICE : USE_HOME;
}

static Building *pick_building(Founder *founder, Use use)
{
    if (founder->building_count < USE_COUNT)
        return founder->building_count > 0 ? building_at(founder, 0) : NULL;
    uint32_t index = roll(founder, founder->building_count);
    while (use_at(index) != use)
        index = roll(founder, founder->building_count);
    return building_at(founder, index);
}

static void *add_entity(Founder *founder, Kind kind, size_t size)
{
    Entity *entity = town_new(founder->town, kind, size);
    if (!entity || town_add_root(founder->town, &entity->object))
        return NULL;
    while (entity->id == 0)
        entity->id = random_next(&founder->ids);
    return entity;
}

/* Metres along one side of the town: in blocks between streets, and denser towards the middle. */
static float pick_plot(Founder *founder, uint32_t extent)
{
    uint32_t blocks = extent / 100;
    uint32_t block = roll(founder, blocks);
    block = (block + roll(founder, blocks + 1)) / 2;
    return (float)(block * 100 + 10) + (float)roll(founder, 80 * 16) / 16;
}

static bool add_building(Founder *founder, uint32_t index)
{
    Building *building = add_entity(founder, KIND_BUILDING, sizeof *building);
    if (!building)
        return false;
    unsigned number = 1 + roll(founder, 400);
    (void)snprintf(building->entity.name, TOWN_NAME_SIZE, "%u %s", number,
                   streets[roll(founder, TL_COUNT(streets))]);
    building->entity.x = pick_plot(founder, TOWN_WIDTH);
    building->entity.y = pick_plot(founder, TOWN_HEIGHT);
    building->use = (uint8_t)use_at(index);
    building->till = building->use == USE_HOME ? 0 : roll(founder, 10000000);
    building->tables = (uint16_t)(building->use == USE_RESTAURANT ? 1 + roll(founder, 6) : 0);
    return true;
}

static bool add_car(Founder *founder)
{
    Car *car = add_entity(founder, KIND_CAR, sizeof *car);
    if (!car)
        return false;
    (void)snprintf(car->entity.name, TOWN_NAME_SIZE, "HT %05u", (unsigned)roll(founder, 100000));
    car->fuel = (float)roll(founder, 200) / 4;
    car->trips = roll(founder, 5000);
    car->electric = roll(founder, 3) == 0;
    return true;
}

static bool add_person(Founder *founder)
{
    Person *person = add_entity(founder, KIND_PERSON, sizeof *person);
    if (!person)
        return false;
    const char *first_name = first_names[roll(founder, TL_COUNT(first_names))];
    (void)snprintf(person->entity.name, TOWN_NAME_SIZE, "%s %s", first_name,
                   last_names[roll(founder, TL_COUNT(last_names))]);
    person->home = pick_building(founder, USE_HOME);
    person->workplace = pick_building(founder, USE_OFFICE);
    person->money = (int32_t)roll(founder, 200000) - 20000;
    person->hunger = (float)roll(founder, 400) / 4;
    person->mood = (int16_t)((int)roll(founder, 200) - 50);
    person->age = (uint8_t)(18 + roll(founder, 70));
    return true;
}

/* Ties the cycles: a third of the people own a building, and another third drive a car. */
static void hand_out_property(Founder *founder)
{
    for (uint32_t i = 0; i < founder->building_count; i++) {
        Building *building = building_at(founder, i);
        building->owner = person_at(founder, i);
        if (building->use == USE_HOME)
            building->owner->home = building;
        else
            building->owner->workplace = building;
    }
    for (uint32_t i = 0; i < founder->car_count; i++) {
        Car *car = car_at(founder, i);
        car->driver = person_at(founder, founder->building_count + i);
        car->driver->car = car;
    }
}

static bool start_day(Founder *founder, Person *person)
{
    if (person->home) {
        person->entity.x = person->home->entity.x;
        person->entity.y = person->home->entity.y;
    }
    Plan *plan = plan_create(founder->town, person, pick_building(founder, USE_RESTAURANT));
    if (!plan || town_add_root(founder->town, &plan->activity.object))
        return false;
    for (uint32_t ticks = 1 + roll(founder, LONGEST_HEAD_START); ticks > 0; ticks--)
        plan_advance(plan);
    return true;
}

static bool populate(Town *town, uint32_t entity_count)
{
    Founder founder = {.town = town,
                       .random = &town->clock->random,
                       .ids = random_next(&town->clock->random),
                       .building_count = entity_count / 5,
                       .car_count = entity_count / 5,
                       .person_count = entity_count - entity_count / 5 * 2};
    bool ok = true;
    for (uint32_t i = 0; ok && i < founder.building_count; i++)
        ok = add_building(&founder, i);
    for (uint32_t i = 0; ok && i < founder.car_count; i++)
        ok = add_car(&founder);
    for (uint32_t i = 0; ok && i < founder.person_count; i++)
        ok = add_person(&founder);
    if (ok)
        hand_out_property(&founder);
    for (uint32_t i = 0; ok && i < founder.person_count; i++)
        ok = start_day(&founder, person_at(&founder, i));
    return ok;
}

static void swap(Object **roots, size_t a, size_t b)
{
    Object *root = roots[a];
    roots[a] = roots[b];
    roots[b] = root;
}

static void shuffle(Object **roots, size_t count, uint64_t *random)
{
    for (; count > 1; count--)
        swap(roots, count - 1, random_below(random, (uint32_t)count));
}

/* The clock stays first. Every order is random within its parts, so that none gains from the way
 * the town was generated. */
static void arrange(Town *town, TownOrder order, uint64_t random)
{
    Object **roots = town->roots + 1;
    size_t count = town->root_count - 1;
    size_t first_part = order == TOWN_SHUFFLED ? count : town->entity_count;
    if (order == TOWN_TREES_FIRST) {
        for (size_t i = 0; i < count / 2; i++)
            swap(roots, i, count - 1 - i);
        first_part = count - town->entity_count;
    }
    shuffle(roots, first_part, &random);
    shuffle(roots + first_part, count - first_part, &random);
}

Town *town_generate(size_t entity_count, uint64_t seed, TownOrder order)
{
    Town *town = entity_count <= INT32_MAX ? town_create() : NULL;
    Clock *clock = town ? town_new(town, KIND_CLOCK, sizeof *clock) : NULL;
    if (clock)
        clock->random = seed;
    if (!clock || town_add_root(town, &clock->object) || !populate(town, (uint32_t)entity_count)) {
        town_destroy(town);
        return NULL;
    }
    arrange(town, order, ~seed);
    return town;
}

bool town_order_named(const char *name, TownOrder *order)
{
    static const char *const names[] = {"shuffled", "entities-first", "trees-first"};
    for (int i = 0; i < TOWN_ORDER_COUNT; i++) {
        if (strcmp(name, names[i]) == 0) {
            *order = (TownOrder)i;
            return true;
        }
    }
    return false;
}
