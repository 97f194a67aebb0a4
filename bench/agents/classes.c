/* The agents' classes apart from their fields: bases, callbacks and catalogs. */
#include "agents.h"
#include "tables.h"

typedef struct Assets {
    const Asset *entries;
    size_t count;
} Assets;

static bool find_asset(void *data, const char *name, tl_object *entry)
{
    const Assets *assets = data;
    for (size_t i = 0; i < assets->count; i++) {
        if (strcmp(assets->entries[i].name, name) == 0) {
            *entry = tl_object_of(&assets->entries[i]);
            return true;
        }
    }
    return false;
}

static const char *name_of_asset(void *data, tl_object entry)
{
    (void)data;
    return ((const Asset *)tl_pointer(entry))->name;
}

static tl_object create(tl_call *call, void *world)
{
    return tl_object_of(agents_new(world, tl_call_data(call)));
}

static void discard(tl_call *call, void *world, tl_object object)
{
    (void)call, (void)world;
    agents_release_tree(tl_pointer(object));
}

static void identify(tl_call *call, void *world, tl_identity *identity)
{
    (void)call, (void)world;
    const Header *object = tl_pointer(identity->object);
    identity->class_number = object->type + 1U; /* The types are registered first, in order. */
}

static bool next_child(tl_call *call, void *world, tl_object parent, tl_child *child)
{
    (void)call, (void)world;
    const Node *last = tl_pointer(child->index == 0 ? parent : child->object);
    const Node *next = child->index == 0 ? last->first_child : last->next;
    if (!next)
        return false;
    child->object = tl_object_of(next);
    child->slot = agents_slots[next->slot];
    return true;
}

static void attach(tl_call *call, void *world, tl_object parent, tl_object child, const char *name)
{
    (void)world;
    Slot slot = name ? SLOT_CONDITION : SLOT_NONE;
    while (name && slot < SLOT_COUNT && strcmp(name, agents_slots[slot]) != 0)
        slot++;
    if (slot == SLOT_COUNT)
        tl_call_fail(call, "there is no such slot");
    else
        node_add_child(tl_pointer(parent), tl_pointer(child), slot);
}

static void attach_root(tl_call *call, void *world, tl_object root)
{
    (void)call;
    Header *object = tl_pointer(root);
    if (object->shape == SHAPE_BRAIN)
        brain_start((Brain *)object);
    world_add_root(world, (Root){object});
}

static void add_catalog(tl_registry *registry, const char *name, Assets *assets)
{
    const tl_catalog catalog = {
        .name = name, .find = find_asset, .name_of = name_of_asset, .data = assets};
    tl_registry_add_catalog(registry, &catalog);
}

static void describe(tl_registry *registry, bool patched)
{
    const AgentsTables *tables = patched ? &agents_patched_tables : &agents_tables;
    for (const Type *type = agents_types; type < agents_types + TYPE_COUNT; type++) {
        const tl_class description = {.struct_size = sizeof(tl_class),
                                      .name = type->name,
                                      .size = type->size,
                                      .fields = tables->shapes[type->shape].fields,
                                      .field_count = tables->shapes[type->shape].count,
                                      .base = type->shape >= SHAPE_BRAIN ? "Node" : NULL,
                                      .data = (void *)type,
                                      .create = create,
                                      .discard = discard};
        tl_registry_add(registry, &description);
    }
    const tl_class node = {.struct_size = sizeof(tl_class),
                           .name = "Node",
                           .size = sizeof(Node),
                           .fields = tables->node.fields,
                           .field_count = tables->node.count,
                           .identify = identify,
                           .next_child = next_child,
                           .attach = attach};
    tl_registry_add(registry, &node);

    static Assets items = {agents_items, ITEM_COUNT};
    static Assets behaviours = {agents_behaviours, BEHAVIOUR_COUNT};
    add_catalog(registry, "items", &items);
    add_catalog(registry, "behaviours", &behaviours);
}

static void add_trees(const World *world, tl_saver *saver)
{
    tl_saver_add_trees(saver, NULL, (const void *)world->roots, world->root_count);
}

const WorldType agents_world = {
    .name = "agents",
    .size = sizeof(World),
    .generate = agents_generate,
    .checksum = agents_checksum,
    .release = agents_release,
    .describe = describe,
    .identify = identify,
    .add_trees = add_trees,
    .attach_root = attach_root,
    .save_by_hand = agents_save_by_hand,
    .load_by_hand = agents_load_by_hand,
};
