/** The agents' objects, and how the engine builds them.
 *
 *  The patched release shares these structs. It has the members marked as added, and uses each
 *  `wide_` member in place of the one beside it. */
#ifndef AGENTS_ENGINE_H
#define AGENTS_ENGINE_H

#include "driver/world.h"

/** The struct behind a class. Several classes of node have the same state, and behave apart. */
typedef enum Shape {
    SHAPE_PLACE,
    SHAPE_AGENT,
    SHAPE_BRAIN,
    SHAPE_COMPOSITE,
    SHAPE_BRANCH,
    SHAPE_COUNTER,
    SHAPE_TIMER,
    SHAPE_SUBTREE,
    SHAPE_MOVE,
    SHAPE_ERRAND,
    SHAPE_INTERACT,
    SHAPE_ANIMATE,
    SHAPE_SPEAK,
    SHAPE_USE,
    SHAPE_CHECK,
    SHAPE_COUNT
} Shape;

typedef struct Type {
    const char *name;
    Shape shape;
    size_t size;
} Type;

/** What a child of a Branch is for. */
typedef enum Slot {
    SLOT_NONE,
    SLOT_CONDITION,
    SLOT_THEN,
    SLOT_OTHERWISE,
    SLOT_COUNT
} Slot;

/** An entry of a catalog. */
typedef struct Asset {
    const char *name;
} Asset;

enum {
    TYPE_COUNT = 62,
    STATUS_COUNT = 4,
    COMPARISON_COUNT = 4,
    ANIMATION_COUNT = 100,
    SOUND_COUNT = 100,
    PROFESSION_COUNT = 100,
    ITEM_COUNT = 100,
    BEHAVIOUR_COUNT = 10,
    MOST_LEVELS = 1000
};

/** Two classes of entity and 60 of node, sorted by shape. */
extern const Type agents_types[TYPE_COUNT];
extern const char *const agents_slots[SLOT_COUNT];
extern const tl_enum_value agents_statuses[STATUS_COUNT], agents_comparisons[COMPARISON_COUNT],
    agents_animations[ANIMATION_COUNT], agents_sounds[SOUND_COUNT],
    agents_professions[PROFESSION_COUNT];
extern const Asset agents_items[ITEM_COUNT], agents_behaviours[BEHAVIOUR_COUNT];

typedef struct Point {
    float x, y, z;
} Point;

/** The start of every object. */
typedef struct Header {
    uint8_t type, shape;
} Header;

typedef struct Place {
    Header header;
    uint32_t id;
    char *name;
    Point position;
    union {
        uint16_t capacity;
        uint32_t wide_capacity;
    };
} Place;

typedef struct Stack {
    const Asset *item;
    union {
        uint16_t count;
        uint32_t wide_count;
    };
    float wear;
} Stack;

typedef struct Agent {
    Header header;
    uint32_t id;
    char *name;
    Point position, velocity;
    union {
        float health;
        double wide_health;
    };
    float stamina; /**< Added. */
    uint8_t profession;
    Place *home;
    struct Agent *leader;
    Stack *inventory;
    uint32_t stack_count, stack_capacity;
    struct Brain *brain; /**< Not saved: the brain says whose it is. */
} Agent;

typedef enum ValueType {
    VALUE_UNSET,
    VALUE_FLAG,
    VALUE_INTEGER,
    VALUE_NUMBER,
    VALUE_POINT,
    VALUE_AGENT,
    VALUE_TEXT,
    VALUE_TYPE_COUNT
} ValueType;

typedef struct Variable {
    char key[16];
    uint8_t type;
    union {
        bool flag;
        int32_t integer;
        float number;
        Point point;
        Agent *agent;
        char *text;
    };
} Variable;

typedef struct Blackboard {
    Variable *variables;
    uint32_t count, capacity;
} Blackboard;

typedef struct Node {
    Header header;
    uint8_t slot, status;
    union {
        uint16_t ticks;
        uint32_t wide_ticks;
    };
    struct Node *parent, *first_child, *last_child, *next;
} Node;

/** The root of an agent's tree. */
typedef struct Brain {
    Node node;
    Agent *agent;
    const Asset *behaviour;
    Blackboard blackboard;
} Brain;

typedef struct Composite {
    Node node;
    uint8_t current;
    uint8_t failures; /**< Added. */
} Composite;

typedef struct Branch {
    Node node;
    bool decided, outcome;
} Branch;

typedef struct Counter {
    Node node;
    int32_t done, limit;
} Counter;

typedef struct Timer {
    Node node;
    union {
        float elapsed;
        double wide_elapsed;
    };
    float duration;
} Timer;

typedef struct Subtree {
    Node node;
    const Asset *behaviour;
    Blackboard blackboard;
} Subtree;

typedef struct Move {
    Node node;
    Point destination;
    float speed;
    Point *path;
    uint16_t waypoint_count;
    float tolerance; /**< Added. */
} Move;

typedef struct Errand {
    Node node;
    Place *place;
    float progress;
} Errand;

typedef struct Interact {
    Node node;
    Agent *target;
    float range;
    uint8_t animation;
} Interact;

typedef struct Animate {
    Node node;
    uint8_t animation;
    bool looping;
    float time;
} Animate;

typedef struct Speak {
    Node node;
    char *line;
    uint8_t sound;
    float volume;
} Speak;

typedef struct Use {
    Node node;
    const Asset *item;
    uint16_t count;
} Use;

typedef struct Check {
    Node node;
    char key[16];
    uint8_t comparison;
    float threshold;
} Check;

static inline void *agents_new(World *world, const Type *type)
{
    Header *object = memset(world_take(world, type->size), 0, type->size);
    *object = (Header){(uint8_t)(type - agents_types), (uint8_t)type->shape};
    world->node_count++;
    world->entity_count += type->shape < SHAPE_BRAIN;
    return object;
}

static inline bool is_node(const Header *object)
{
    return object->shape >= SHAPE_BRAIN;
}

static inline void node_add_child(Node *parent, Node *child, Slot slot)
{
    child->parent = parent;
    child->slot = (uint8_t)slot;
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = child;
    parent->last_child = child;
}

/** The next object of a tree in pre-order, and its depth; null after the last. */
static inline Header *object_after(const Header *object, uint32_t *depth)
{
    if (!is_node(object))
        return NULL;
    const Node *node = (const Node *)object;
    if (node->first_child) {
        ++*depth;
        return &node->first_child->header;
    }
    for (; *depth > 0 && !node->next; --*depth)
        node = node->parent;
    return *depth > 0 ? &node->next->header : NULL;
}

/** Puts a brain in charge of its agent, which must exist. */
static inline void brain_start(Brain *brain)
{
    require(brain->agent != NULL, "a brain has no agent");
    brain->agent->brain = brain;
}

/** Frees what `root` and its descendants own. */
void agents_release_tree(Header *root);
void agents_release(World *world);
size_t agents_generate(World *world, size_t node_count, uint64_t *random);
uint64_t agents_checksum(const World *world);
void agents_save_by_hand(const World *world, frame_writer *frames);
void agents_load_by_hand(World *world, frame_reader *frames, size_t entity_count);

#endif
