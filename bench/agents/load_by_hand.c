/* Reads what save_by_hand.c wrote. Ids index an array, and references that come before their
 * targets wait in a list. Like Treeline, it refuses a duplicate id, a missing target and a target
 * of the wrong class. */
#include "engine.h"

#include "driver/positional.h"

typedef struct Fixup {
    void *field;
    uint32_t id;
    Shape shape;
} Fixup;

typedef struct Loader {
    World *world;
    const char *end;
    /** By id: an address plus a shape, so that checking a class costs no cache miss. */
    char **entities;
    size_t last_id;
    Fixup *fixups;
    size_t fixup_count, fixup_capacity;
    Node *ancestors[MOST_LEVELS];
    size_t open_levels;
} Loader;

static void declare(Loader *loader, uint32_t id, Header *entity)
{
    require(id > 0 && id <= loader->last_id, "an id is out of range");
    require(!loader->entities[id], "duplicate id");
    loader->entities[id] = (char *)entity + entity->shape;
}

static inline bool fill(const Loader *loader, Fixup fixup)
{
    char *target = loader->entities[fixup.id];
    if (!target)
        return false;
    require((uintptr_t)target % ARENA_ALIGNMENT == fixup.shape, "a target of the wrong class");
    target -= fixup.shape;
    memcpy(fixup.field, &target, sizeof target);
    return true;
}

static void postpone(Loader *loader, Fixup fixup)
{
    if (loader->fixup_count == loader->fixup_capacity) {
        loader->fixup_capacity = 2 * loader->fixup_capacity + 1024;
        loader->fixups = allocated(realloc(loader->fixups, loader->fixup_capacity * sizeof fixup));
    }
    loader->fixups[loader->fixup_count++] = fixup;
}

static inline const char *get_reference(Loader *loader, const char *at, void *field, Shape shape)
{
    Fixup fixup = {.field = field, .shape = shape};
    GET(at, fixup.id);
    require(fixup.id <= loader->last_id, "missing entity");
    if (fixup.id != 0 && !fill(loader, fixup))
        postpone(loader, fixup);
    return at;
}

static inline const char *get_asset(const char *at, const Asset **asset, const Asset *assets,
                                    size_t count)
{
    uint8_t index;
    GET(at, index);
    require(index < count, "missing asset");
    *asset = &assets[index];
    return at;
}

static const char *get_place(Loader *loader, const char *at, Place *place)
{
    GET(at, place->id);
    declare(loader, place->id, &place->header);
    GET(at, place->position);
    GET(at, place->capacity);
    return get_string(at, loader->end, &place->name);
}

static const char *get_agent(Loader *loader, const char *at, Agent *agent)
{
    GET(at, agent->id);
    declare(loader, agent->id, &agent->header);
    GET(at, agent->position);
    GET(at, agent->velocity);
    GET(at, agent->health);
    GET(at, agent->profession);
    at = get_reference(loader, at, &agent->home, SHAPE_PLACE);
    at = get_reference(loader, at, &agent->leader, SHAPE_AGENT);
    at = get_string(at, loader->end, &agent->name);
    uint16_t count;
    GET(at, count);
    agent->inventory = new_items(count, sizeof(Stack));
    agent->stack_count = agent->stack_capacity = count;
    for (size_t i = 0; i < count; i++) {
        require_bytes(at, loader->end, 1);
        at = get_asset(at, &agent->inventory[i].item, agents_items, ITEM_COUNT);
        GET(at, agent->inventory[i].count);
        GET(at, agent->inventory[i].wear);
    }
    return at;
}

static const char *get_blackboard(Loader *loader, const char *at, Blackboard *blackboard)
{
    uint16_t count;
    GET(at, count);
    Variable *variables = new_items(count, sizeof(Variable));
    *blackboard = (Blackboard){variables, count, count};
    for (size_t i = 0; i < count; i++) {
        Variable *variable = &variables[i];
        *variable = (Variable){0};
        require_bytes(at, loader->end, 1);
        at = get_chars(at, variable->key, sizeof variable->key);
        GET(at, variable->type);
        if (variable->type == VALUE_FLAG)
            GET_BOOL(at, variable->flag);
        else if (variable->type == VALUE_INTEGER || variable->type == VALUE_NUMBER)
            GET(at, variable->integer);
        else if (variable->type == VALUE_POINT)
            GET(at, variable->point);
        else if (variable->type == VALUE_AGENT)
            at = get_reference(loader, at, &variable->agent, SHAPE_AGENT);
        else if (variable->type == VALUE_TEXT)
            at = get_string(at, loader->end, &variable->text);
    }
    return at;
}

static void attach(Loader *loader, Node *node, size_t depth, Slot slot)
{
    require(depth <= loader->open_levels && depth < MOST_LEVELS, "a node without a parent");
    if (depth == 0)
        world_add_root(loader->world, (Root){node});
    else
        node_add_child(loader->ancestors[depth - 1], node, slot);
    loader->ancestors[depth] = node;
    loader->open_levels = depth + 1;
}

static const char *get_node(Loader *loader, const char *at, Node *node)
{
    uint16_t position;
    GET(at, position);
    attach(loader, node, position / SLOT_COUNT, (Slot)(position % SLOT_COUNT));
    GET(at, node->status);
    GET(at, node->ticks);
    switch (node->header.shape) {
    case SHAPE_BRAIN:
        at = get_reference(loader, at, &((Brain *)node)->agent, SHAPE_AGENT);
        at = get_asset(at, &((Brain *)node)->behaviour, agents_behaviours, BEHAVIOUR_COUNT);
        return get_blackboard(loader, at, &((Brain *)node)->blackboard);
    case SHAPE_COMPOSITE:
        return GET(at, ((Composite *)node)->current);
    case SHAPE_BRANCH:
        GET_BOOL(at, ((Branch *)node)->decided);
        GET_BOOL(at, ((Branch *)node)->outcome);
        return at;
    case SHAPE_COUNTER:
        GET(at, ((Counter *)node)->done);
        return GET(at, ((Counter *)node)->limit);
    case SHAPE_TIMER:
        GET(at, ((Timer *)node)->elapsed);
        return GET(at, ((Timer *)node)->duration);
    case SHAPE_SUBTREE:
        at = get_asset(at, &((Subtree *)node)->behaviour, agents_behaviours, BEHAVIOUR_COUNT);
        return get_blackboard(loader, at, &((Subtree *)node)->blackboard);
    case SHAPE_MOVE:
        GET(at, ((Move *)node)->destination);
        GET(at, ((Move *)node)->speed);
        GET(at, ((Move *)node)->waypoint_count);
        ((Move *)node)->path =
            get_items(&at, loader->end, ((Move *)node)->waypoint_count, sizeof(Point));
        return at;
    case SHAPE_ERRAND:
        at = get_reference(loader, at, &((Errand *)node)->place, SHAPE_PLACE);
        return GET(at, ((Errand *)node)->progress);
    case SHAPE_INTERACT:
        at = get_reference(loader, at, &((Interact *)node)->target, SHAPE_AGENT);
        GET(at, ((Interact *)node)->range);
        return GET(at, ((Interact *)node)->animation);
    case SHAPE_ANIMATE:
        GET(at, ((Animate *)node)->animation);
        GET_BOOL(at, ((Animate *)node)->looping);
        return GET(at, ((Animate *)node)->time);
    case SHAPE_SPEAK:
        GET(at, ((Speak *)node)->sound);
        GET(at, ((Speak *)node)->volume);
        return get_string(at, loader->end, &((Speak *)node)->line);
    case SHAPE_USE:
        at = get_asset(at, &((Use *)node)->item, agents_items, ITEM_COUNT);
        return GET(at, ((Use *)node)->count);
    default:
        GET(at, ((Check *)node)->comparison);
        GET(at, ((Check *)node)->threshold);
        return get_chars(at, ((Check *)node)->key, sizeof((Check *)node)->key);
    }
}

static const char *get_object(Loader *loader, const char *at)
{
    uint8_t type;
    GET(at, type);
    require(type < TYPE_COUNT, "unknown class");
    Header *object = agents_new(loader->world, &agents_types[type]);
    if (is_node(object))
        return get_node(loader, at, (Node *)object);
    world_add_root(loader->world, (Root){object});
    return object->shape == SHAPE_AGENT ? get_agent(loader, at, (Agent *)object)
                                        : get_place(loader, at, (Place *)object);
}

static void finish(const Loader *loader)
{
    const size_t ahead = 16;
    for (size_t i = 0; i < loader->fixup_count; i++) {
        if (i + ahead < loader->fixup_count)
            __builtin_prefetch(loader->fixups[i + ahead].field, 1);
        require(fill(loader, loader->fixups[i]), "missing entity");
    }
    const World *world = loader->world;
    for (size_t i = 0; i < world->root_count; i++) {
        if (i + ahead < world->root_count)
            __builtin_prefetch(world->roots[i + ahead].pointer);
        Header *root = world->roots[i].pointer;
        if (root->shape == SHAPE_BRAIN)
            brain_start((Brain *)root);
    }
}

void agents_load_by_hand(World *world, frame_reader *frames, size_t entity_count)
{
    Loader loader = {.world = world,
                     .entities = allocated(calloc(entity_count + 1, sizeof(char *))),
                     .last_id = entity_count};
    size_t size;
    for (const char *at; (at = frame_reader_next(frames, &size));) {
        for (loader.end = at + size; at < loader.end;)
            at = get_object(&loader, at);
        require_bytes(at, loader.end, 0);
    }
    finish(&loader);
    free(loader.fixups);
    free(loader.entities);
}
