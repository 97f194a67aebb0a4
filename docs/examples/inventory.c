/* A hero's inventory. Lists and tagged unions go into a table like any other field, so the class
 * needs no `visit`. */
#include "example.h"

typedef struct Item {
    char name[16];
    uint16_t amount;
    uint8_t marks;
} Item;

enum {
    CURSED = 1,
    STOLEN = 2
};

typedef struct Point {
    float x, y;
} Point;

typedef enum Plan {
    RESTING,
    WALKING,
    GUARDING
} Plan;

typedef struct Hero {
    char name[16];
    Item belt[4];
    uint8_t belt_count;
    uint32_t *spells; /* It grows. */
    size_t spell_count, spell_capacity;
    struct Hero **friends;
    size_t friend_count;
    Plan plan;
    union {
        Point goal;
        struct Hero *ward;
    };
} Hero;

typedef struct Party {
    Hero *heroes[4];
    size_t count;
} Party;

static const tl_enum_value marks[] = {{.name = "cursed", .value = CURSED},
                                      {.name = "stolen", .value = STOLEN}};
static const tl_field item_fields[] = {TL_FIELD(Item, name), TL_FIELD(Item, amount),
                                       TL_FLAGS(Item, marks, marks)};
static const tl_field point_fields[] = {TL_FIELD(Point, x), TL_FIELD(Point, y)};

static const tl_field plans[] = {
    TL_EMPTY("rest", .when = RESTING),
    TL_STRUCT(Hero, goal, point_fields, .when = WALKING),
    TL_LINK(Hero, ward, "Hero", .when = GUARDING),
};

static const tl_field hero_fields[] = {
    TL_FIELD(Hero, name),
    TL_STRUCTS(Hero, belt, item_fields, TL_COUNTED_BY(Hero, belt_count)),
    TL_LIST(Hero, spells, spell_count, TL_CAPACITY_IN(Hero, spell_capacity)),
    TL_LINK_LIST(Hero, friends, friend_count, "Hero"),
    TL_UNION(Hero, plan, plans),
};

static void hero_learn(Hero *hero, uint32_t spell)
{
    if (hero->spell_count == hero->spell_capacity) {
        hero->spell_capacity = 2 * hero->spell_capacity + 4;
        uint32_t *spells = realloc(hero->spells, hero->spell_capacity * sizeof *spells);
        EXPECT(spells != NULL);
        hero->spells = spells;
    }
    hero->spells[hero->spell_count++] = spell;
}

/* Loaded lists come from the load's allocator, which is malloc by default. */
static void hero_free(Hero *hero)
{
    free(hero->spells);
    free(hero->friends);
    free(hero);
}

static tl_object hero_create(tl_call *call, void *user)
{
    (void)call, (void)user;
    return tl_object_of(allocate(sizeof(Hero)));
}

static void hero_discard(tl_call *call, void *user, tl_object hero)
{
    (void)call, (void)user;
    hero_free(tl_pointer(hero));
}

static void party_add(tl_call *call, void *user, tl_object hero)
{
    Party *party = user;
    if (party->count == TL_COUNT(party->heroes))
        tl_call_fail(call, "the party is full");
    else
        party->heroes[party->count++] = tl_pointer(hero);
}

static void party_clear(Party *party)
{
    while (party->count > 0)
        hero_free(party->heroes[--party->count]);
}

static tl_registry *describe_classes(void)
{
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(classes, &(tl_class){TL_CLASS(Hero, hero_fields), .create = hero_create,
                                         .discard = hero_discard});
    return classes;
}

static bool save(const Party *party, tl_registry *classes, tl_error *error)
{
    tl_saver *saver =
        tl_saver_open("party.tl", classes, NULL, &(tl_save_options){.automatic_ids = true});
    tl_saver_add_trees(saver, "Hero", party->heroes, party->count);
    return tl_saver_commit(saver, error);
}

static bool load(Party *party, tl_registry *classes, tl_error *error)
{
    return tl_load("party.tl", classes, party, &(tl_load_options){.attach_root = party_add}, error);
}

int main(void)
{
    Hero ada = {"Ada", .belt = {{"Arrow", 20, 0}, {"Potion", 2, CURSED | STOLEN}}, .belt_count = 2};
    Hero bo = {"Bo", .plan = WALKING, .goal = {12, 5}};
    ada.friends = (Hero *[]){&bo};
    ada.friend_count = 1;
    ada.plan = GUARDING;
    ada.ward = &bo;
    hero_learn(&bo, 7);

    tl_registry *classes = describe_classes();
    Party party = {0};
    tl_error error;
    or_exit(save(&(Party){{&ada, &bo}, 2}, classes, &error), &error);
    or_exit(load(&party, classes, &error), &error);
    free(bo.spells);

    EXPECT(party.count == 2);
    const Hero *new_ada = party.heroes[0];
    Hero *new_bo = party.heroes[1];
    EXPECT(new_ada->belt_count == 2 && new_ada->belt[1].marks == (CURSED | STOLEN));
    EXPECT(new_ada->friend_count == 1 && new_ada->friends[0] == new_bo);
    EXPECT(new_ada->plan == GUARDING && new_ada->ward == new_bo);
    EXPECT(new_bo->plan == WALKING && new_bo->goal.x == 12);
    hero_learn(new_bo, 9);
    EXPECT(new_bo->spell_count == 2 && new_bo->spells[0] == 7);
    party_clear(&party);
    tl_registry_destroy(classes);
    return 0;
}
