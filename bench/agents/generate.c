/* Makes places, agents, and a behaviour tree for most agents. */
#include "engine.h"

#include "random.h"

#include <stdio.h>

enum {
    NODES_PER_PLACE = 400,
    NODES_PER_AGENT = 64,
    TREES_PER_DEEP_TREE = 200
};

typedef struct Generator {
    World *world;
    uint64_t *random;
    uint32_t place_count, agent_count;
    /** Where the classes of each shape start in agents_types. */
    uint32_t first_type[SHAPE_COUNT + 1];
} Generator;

static const char *const keys[] = {"target",    "home",     "hunger",     "alerted",
                                   "last_seen", "gold",     "next_chore", "enemy",
                                   "rumour",    "patience", "shelter",    "ammo"};
static const char *const syllables[] = {"al", "bren", "cor", "da",  "el",  "fin", "gar", "hil",
                                        "is", "jo",   "kel", "mar", "nor", "os",  "ru",  "wyn"};
static const char *const lines[] = {"Have you seen %s today?", "Stay close, %s.",
                                    "They say that %s has left for the coast, and won't be back.",
                                    "%s owes me money.", "Over here, %s!"};

static uint32_t below(Generator *generator, size_t bound)
{
    return random_below(generator->random, (uint32_t)bound);
}

static float up_to(Generator *generator, float most)
{
    return random_between(generator->random, 0, most);
}

/* A number that a designer typed. */
static float setting(Generator *generator)
{
    return 0.5F * (float)(1 + below(generator, 16));
}

static Point any_point(Generator *generator)
{
    Point point;
    point.x = up_to(generator, 4000);
    point.y = up_to(generator, 50);
    point.z = up_to(generator, 4000);
    return point;
}

static Place *any_place(Generator *generator)
{
    return generator->world->roots[below(generator, generator->place_count)].pointer;
}

static Agent *agent_at(const Generator *generator, uint32_t index)
{
    return generator->world->roots[generator->place_count + index].pointer;
}

static Agent *any_agent(Generator *generator)
{
    return agent_at(generator, below(generator, generator->agent_count));
}

/* `pattern` with a made-up name in place of its %s. */
static char *text_with_name(Generator *generator, const char *pattern)
{
    const char *first = syllables[below(generator, TL_COUNT(syllables))];
    const char *second = syllables[below(generator, TL_COUNT(syllables))];
    const char *third = syllables[below(generator, TL_COUNT(syllables))];
    int before = (int)strcspn(pattern, "%");
    char text[128];
    snprintf(text, sizeof text, "%.*s%s%s%s%s", before, pattern, first, second, third,
             pattern + before + 2);
    return world_copy_text(generator->world, text);
}

static void *new_object(Generator *generator, Shape shape)
{
    uint32_t first = generator->first_type[shape];
    uint32_t type = first + below(generator, generator->first_type[shape + 1] - first);
    return agents_new(generator->world, &agents_types[type]);
}

static void add_place(Generator *generator)
{
    Place *place = new_object(generator, SHAPE_PLACE);
    place->id = (uint32_t)generator->world->entity_count;
    place->name = text_with_name(generator, "The house of %s");
    place->position = any_point(generator);
    place->capacity = (uint16_t)(2 + below(generator, 40));
    world_add_root(generator->world, (Root){place});
}

static void add_agent(Generator *generator)
{
    Agent *agent = new_object(generator, SHAPE_AGENT);
    agent->id = (uint32_t)generator->world->entity_count;
    agent->name = text_with_name(generator, "%s the Younger");
    agent->position = any_point(generator);
    agent->velocity.x = up_to(generator, 3);
    agent->velocity.z = up_to(generator, 3);
    agent->health = up_to(generator, 100);
    agent->profession = (uint8_t)below(generator, PROFESSION_COUNT);
    agent->home = any_place(generator);
    agent->stack_count = agent->stack_capacity = below(generator, 13);
    agent->inventory = world_allocate(generator->world, agent->stack_count, sizeof(Stack));
    for (size_t i = 0; i < agent->stack_count; i++) {
        agent->inventory[i].item = &agents_items[below(generator, ITEM_COUNT)];
        agent->inventory[i].count = (uint16_t)(1 + below(generator, 20));
        agent->inventory[i].wear = up_to(generator, 1);
    }
    world_add_root(generator->world, (Root){agent});
}

static void fill_variable(Generator *generator, Variable *variable)
{
    variable->type = (uint8_t)below(generator, VALUE_TYPE_COUNT);
    if (variable->type == VALUE_FLAG)
        variable->flag = below(generator, 2);
    else if (variable->type == VALUE_INTEGER)
        variable->integer = (int32_t)below(generator, 1000) - 100;
    else if (variable->type == VALUE_NUMBER)
        variable->number = up_to(generator, 1);
    else if (variable->type == VALUE_POINT)
        variable->point = any_point(generator);
    else if (variable->type == VALUE_AGENT)
        variable->agent = any_agent(generator);
    else if (variable->type == VALUE_TEXT)
        variable->text = text_with_name(generator, "ask %s");
}

static Blackboard new_blackboard(Generator *generator, uint32_t count)
{
    Variable *variables = world_allocate(generator->world, count, sizeof(Variable));
    uint32_t first_key = below(generator, TL_COUNT(keys));
    for (size_t i = 0; i < count; i++) {
        snprintf(variables[i].key, sizeof variables[i].key, "%s",
                 keys[(first_key + i) % TL_COUNT(keys)]);
        fill_variable(generator, &variables[i]);
    }
    return (Blackboard){variables, count, count};
}

static void fill_move(Generator *generator, Move *move)
{
    move->destination = any_point(generator);
    move->speed = setting(generator);
    move->waypoint_count = (uint16_t)(move->node.status ? below(generator, 7) : 0);
    move->path = world_allocate(generator->world, move->waypoint_count, sizeof(Point));
    for (size_t i = 0; i < move->waypoint_count; i++)
        move->path[i] = any_point(generator);
}

static void fill_node(Generator *generator, Node *node)
{
    bool started = node->status != 0;
    switch (node->header.shape) {
    case SHAPE_BRAIN:
        ((Brain *)node)->behaviour = &agents_behaviours[below(generator, BEHAVIOUR_COUNT)];
        ((Brain *)node)->blackboard = new_blackboard(generator, 4 + below(generator, 9));
        break;
    case SHAPE_COMPOSITE:
        ((Composite *)node)->current = (uint8_t)(started ? below(generator, 2) : 0);
        break;
    case SHAPE_BRANCH:
        ((Branch *)node)->decided = started;
        ((Branch *)node)->outcome = started && below(generator, 2);
        break;
    case SHAPE_COUNTER:
        ((Counter *)node)->done = started ? (int32_t)below(generator, 5) : 0;
        ((Counter *)node)->limit = (int32_t)below(generator, 10) - 1;
        break;
    case SHAPE_TIMER:
        ((Timer *)node)->duration = setting(generator);
        ((Timer *)node)->elapsed = started ? up_to(generator, ((Timer *)node)->duration) : 0;
        break;
    case SHAPE_SUBTREE:
        ((Subtree *)node)->behaviour = &agents_behaviours[below(generator, BEHAVIOUR_COUNT)];
        ((Subtree *)node)->blackboard = new_blackboard(generator, below(generator, 5));
        break;
    case SHAPE_MOVE:
        fill_move(generator, (Move *)node);
        break;
    case SHAPE_ERRAND:
        ((Errand *)node)->place = any_place(generator);
        ((Errand *)node)->progress = started ? up_to(generator, 1) : 0;
        break;
    case SHAPE_INTERACT:
        ((Interact *)node)->target = started ? any_agent(generator) : NULL;
        ((Interact *)node)->range = setting(generator);
        ((Interact *)node)->animation = (uint8_t)below(generator, ANIMATION_COUNT);
        break;
    case SHAPE_ANIMATE:
        ((Animate *)node)->animation = (uint8_t)below(generator, ANIMATION_COUNT);
        ((Animate *)node)->looping = below(generator, 2);
        ((Animate *)node)->time = started ? up_to(generator, 4) : 0;
        break;
    case SHAPE_SPEAK:
        ((Speak *)node)->line = text_with_name(generator, lines[below(generator, TL_COUNT(lines))]);
        ((Speak *)node)->sound = (uint8_t)below(generator, SOUND_COUNT);
        ((Speak *)node)->volume = setting(generator);
        break;
    case SHAPE_USE:
        ((Use *)node)->item = &agents_items[below(generator, ITEM_COUNT)];
        ((Use *)node)->count = (uint16_t)(1 + below(generator, 5));
        break;
    default:
        snprintf(((Check *)node)->key, sizeof((Check *)node)->key, "%s",
                 keys[below(generator, TL_COUNT(keys))]);
        ((Check *)node)->comparison = (uint8_t)below(generator, COMPARISON_COUNT);
        ((Check *)node)->threshold = setting(generator);
    }
}

static Node *add_node(Generator *generator, Node *parent, Slot slot, Shape shape)
{
    Node *node = new_object(generator, shape);
    node->status = (uint8_t)below(generator, STATUS_COUNT);
    node->ticks = (uint16_t)(node->status ? below(generator, 600) : 0);
    fill_node(generator, node);
    if (parent)
        node_add_child(parent, node, slot);
    return node;
}

static Shape leaf_shape(Generator *generator)
{
    return (Shape)(SHAPE_MOVE + below(generator, SHAPE_COUNT - SHAPE_MOVE));
}

static Shape inner_shape(Generator *generator)
{
    uint32_t percent = below(generator, 100);
    return percent < 45   ? SHAPE_COMPOSITE
           : percent < 60 ? SHAPE_BRANCH
           : percent < 77 ? SHAPE_COUNTER
           : percent < 95 ? SHAPE_TIMER
                          : SHAPE_SUBTREE;
}

/* Gives `parent` its children: leaves, and one of `shape`, which is returned. */
static Node *add_level(Generator *generator, Node *parent, Shape shape)
{
    bool has_slots = parent->header.shape == SHAPE_BRANCH;
    uint32_t count = parent->header.shape == SHAPE_COMPOSITE ? 2 + below(generator, 3) : 1;
    if (has_slots) {
        add_node(generator, parent, SLOT_CONDITION, SHAPE_CHECK);
        count = 2;
    }
    uint32_t chosen = below(generator, count);
    Node *deeper = NULL;
    for (uint32_t i = 0; i < count; i++) {
        Slot slot = has_slots ? (Slot)(SLOT_THEN + i) : SLOT_NONE;
        if (i == chosen)
            deeper = add_node(generator, parent, slot, shape);
        else
            add_node(generator, parent, slot, leaf_shape(generator));
    }
    return deeper;
}

static void add_brain(Generator *generator, Agent *agent, uint32_t levels, size_t node_limit)
{
    Node *node = add_node(generator, NULL, SLOT_NONE, SHAPE_BRAIN);
    ((Brain *)node)->agent = agent;
    brain_start((Brain *)node);
    world_add_root(generator->world, (Root){node});
    for (; levels > 2 && generator->world->node_count < node_limit; levels--)
        node = add_level(generator, node, inner_shape(generator));
    add_level(generator, node, leaf_shape(generator));
}

size_t agents_generate(World *world, size_t node_count, uint64_t *random)
{
    Generator generator = {.world = world,
                           .place_count = (uint32_t)(node_count / NODES_PER_PLACE + 2),
                           .agent_count = (uint32_t)(node_count / NODES_PER_AGENT + 4)};
    generator.random = random;
    for (uint32_t type = 0; type < TYPE_COUNT; type++)
        generator.first_type[agents_types[type].shape + 1] = type + 1;

    for (uint32_t i = 0; i < generator.place_count; i++)
        add_place(&generator);
    for (uint32_t i = 0; i < generator.agent_count; i++)
        add_agent(&generator);
    for (uint32_t i = 0; i < generator.agent_count; i++)
        if (random_chance(random, 60))
            agent_at(&generator, i)->leader = any_agent(&generator);
    for (uint32_t i = 0; i < generator.agent_count && world->node_count < node_count; i++) {
        uint32_t levels = i % TREES_PER_DEEP_TREE == 3 ? MOST_LEVELS : 10 + below(&generator, 41);
        add_brain(&generator, agent_at(&generator, i), levels, node_count);
    }
    return world->entity_count;
}
