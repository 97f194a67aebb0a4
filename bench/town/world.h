/** The town's objects, and the few calls that put a town together. Every loader in the benchmarks
 *  builds a town through these calls, so all of them do the same work for the engine. */
#ifndef TOWN_WORLD_H
#define TOWN_WORLD_H

#include "arena.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/** X(Struct, KIND) for each class that has objects. Activities come last, and plans first among
 *  them. */
#define TOWN_CLASSES(X)                                                                            \
    X(Clock, KIND_CLOCK)                                                                           \
    X(Building, KIND_BUILDING)                                                                     \
    X(Car, KIND_CAR)                                                                               \
    X(Person, KIND_PERSON)                                                                         \
    X(EatOut, KIND_EAT_OUT)                                                                        \
    X(Workday, KIND_WORKDAY)                                                                       \
    X(Sequence, KIND_SEQUENCE)                                                                     \
    X(Walk, KIND_WALK)                                                                             \
    X(Drive, KIND_DRIVE)                                                                           \
    X(WaitForTable, KIND_WAIT_FOR_TABLE)                                                           \
    X(Order, KIND_ORDER)                                                                           \
    X(Eat, KIND_EAT)                                                                               \
    X(Pay, KIND_PAY)                                                                               \
    X(Work, KIND_WORK)                                                                             \
    X(Chat, KIND_CHAT)                                                                             \
    X(Rest, KIND_REST)

#define TOWN_KIND(type, kind) kind,
typedef enum Kind {
    TOWN_CLASSES(TOWN_KIND) KIND_COUNT
} Kind;
#undef TOWN_KIND

enum {
    TOWN_NAME_SIZE = 24,
    TOWN_WIDTH = 1600, /**< Metres. */
    TOWN_HEIGHT = 900
};

/** The start of every object. */
typedef struct Object {
    uint8_t kind;
} Object;

/** What belongs to the town as a whole. */
typedef struct Clock {
    Object object;
    uint64_t tick;
    uint64_t random;
} Clock;

/* ---- Entities. Any reference may be null. ---- */

typedef struct Person Person;

typedef struct Entity {
    Object object;
    uint64_t id;
    char name[TOWN_NAME_SIZE];
    float x, y;
} Entity;

typedef enum Use {
    USE_HOME,
    USE_RESTAURANT,
    USE_OFFICE,
    USE_COUNT
} Use;

typedef struct Building {
    Entity entity;
    Person *owner;
    int64_t till;
    uint16_t tables, guests;
    uint8_t use;
} Building;

typedef struct Car {
    Entity entity;
    Person *driver;
    float fuel;
    uint32_t trips;
    bool electric;
} Car;

struct Person {
    Entity entity;
    Building *home, *workplace;
    Car *car;
    int32_t money;
    float hunger;
    int16_t mood;
    uint8_t age;
};

/* ---- Activities. They have no ids, and form one tree for each person. ---- */

typedef enum State {
    STATE_WAITING,
    STATE_RUNNING,
    STATE_DONE
} State;

typedef enum Dish {
    DISH_SOUP,
    DISH_NOODLES,
    DISH_FISH,
    DISH_PIE,
    DISH_COUNT
} Dish;

typedef struct Activity {
    Object object;
    uint8_t state;
    uint16_t ticks; /**< Spent on it so far. */
    struct Activity *parent, *first_child, *last_child, *next;
} Activity;

/** The root of a tree: who acts, and where. */
typedef struct Plan {
    Activity activity;
    Person *person;
    Building *place;
} Plan;

typedef struct EatOut {
    Plan plan;
    int32_t budget;
} EatOut;

typedef struct Workday {
    Plan plan;
    uint16_t wage;
} Workday;

typedef struct Sequence {
    Activity activity;
} Sequence;

typedef struct Walk {
    Activity activity;
    Building *destination;
    float progress;
} Walk;

typedef struct Drive {
    Activity activity;
    Car *car;
    Building *destination;
    float progress;
} Drive;

typedef struct WaitForTable {
    Activity activity;
    Building *restaurant;
    uint8_t patience;
} WaitForTable;

typedef struct Order {
    Activity activity;
    Building *restaurant;
    Person *waiter;
    uint8_t dish;
} Order;

typedef struct Eat {
    Activity activity;
    Building *restaurant;
    Person *waiter;
    uint8_t courses_left;
} Eat;

typedef struct Pay {
    Activity activity;
    Building *restaurant;
    int32_t amount;
} Pay;

typedef struct Work {
    Activity activity;
    Building *office;
    uint8_t hours_left;
} Work;

typedef struct Chat {
    Activity activity;
    Person *companion;
    int8_t warmth;
} Chat;

typedef struct Rest {
    Activity activity;
    uint16_t length;
} Rest;

/* ---- The town ---- */

typedef struct Town {
    Arena arena;
    Activity *spare[KIND_COUNT]; /**< Finished activities to use again, chained by `next`. */
    Object **roots;              /**< The clock, the entities and the plans, in saving order. */
    size_t root_count, root_capacity;
    size_t entity_count;
    Clock *clock;
    struct Directory *directory; /**< The simulation's; made when first needed. */
    struct tl_kept *kept;        /**< What the load did not know, or null. */
} Town;

/** An empty town to load into; null if memory ran out. */
Town *town_create(void);
/** Frees the town without following any reference. Null is fine. */
void town_destroy(Town *town);
/** Sets aside and touches the memory for a town of this size, as an engine does at start-up. */
bool town_reserve(Town *town, size_t entity_count);
/** Makes room for `capacity` roots. */
bool town_reserve_roots(Town *town, size_t capacity);

static inline bool is_entity(const Object *object)
{
    return object->kind >= KIND_BUILDING && object->kind <= KIND_PERSON;
}

static inline bool is_plan(const Object *object)
{
    return object->kind == KIND_EAT_OUT || object->kind == KIND_WORKDAY;
}

static inline bool is_activity(const Object *object)
{
    return object->kind >= KIND_EAT_OUT;
}

/** A zeroed object of `size` bytes that lasts as long as the town; null if memory ran out. */
static inline void *town_new(Town *town, Kind kind, size_t size)
{
    void *object = town->spare[kind];
    if (object)
        town->spare[kind] = town->spare[kind]->next;
    else
        object = arena_take(&town->arena, size);
    if (object) {
        memset(object, 0, size);
        ((Object *)object)->kind = (uint8_t)kind;
    }
    return object;
}

/** Appends a root. Returns null, or why it cannot. */
static inline const char *town_add_root(Town *town, Object *root)
{
    if (town->root_count == town->root_capacity &&
        !town_reserve_roots(town, town->root_count * 2 + 64))
        return "out of memory";
    if (root->kind == KIND_CLOCK) {
        if (town->clock)
            return "a town has only one Clock";
        town->clock = (Clock *)root;
    } else if (is_entity(root)) {
        town->entity_count++;
    } else if (!is_plan(root)) {
        return "this activity must be part of a plan";
    }
    town->roots[town->root_count++] = root;
    return NULL;
}

static inline void activity_add_child(Activity *parent, Activity *child)
{
    child->parent = parent;
    if (parent->last_child)
        parent->last_child->next = child;
    else
        parent->first_child = child;
    parent->last_child = child;
}

/** The activity after this one in pre-order, or null. `*depth` follows the move. */
static inline Activity *activity_after(const Activity *activity, uint32_t *depth)
{
    if (activity->first_child) {
        ++*depth;
        return activity->first_child;
    }
    for (; !activity->next && activity->parent; --*depth)
        activity = activity->parent;
    return activity->next;
}

#ifdef __cplusplus
}
#endif
#endif
