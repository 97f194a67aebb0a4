/* The scene's classes apart from their fields: bases and callbacks. None has a `discard`, because
 * the pools own every object from the start. */
#include "fields.h"
#include "scene.h"

static tl_object create(tl_call *call, void *scene)
{
    const KindInfo *kind = tl_call_data(call);
    return ((Object *)scene_new(scene, (Kind)(kind - scene_kinds)))->handle;
}

static void *locate(tl_call *call, void *scene, tl_object object)
{
    (void)call;
    return scene_find(scene, (Handle)object);
}

static void identify(tl_call *call, void *scene, tl_identity *identity)
{
    (void)call, (void)scene;
    /* The kinds are registered first, in order. */
    identity->class_number = kind_of((Handle)identity->object) + 1U;
}

static bool next_child(tl_call *call, void *scene, tl_object parent, tl_child *child)
{
    (void)call;
    const Spatial *last = scene_find(scene, (Handle)(child->index == 0 ? parent : child->object));
    child->object = child->index == 0 ? last->first_child : last->next;
    return child->object != 0;
}

static void attach(tl_call *call, void *scene, tl_object parent, tl_object child, const char *slot)
{
    (void)call, (void)slot;
    spatial_add_child(scene, scene_find(scene, (Handle)parent), scene_find(scene, (Handle)child));
}

static void attach_root(tl_call *call, void *world, tl_object root)
{
    (void)call;
    world_add_root(world, (Root){.handle = (Handle)root});
}

static void finish(tl_call *call, void *scene, tl_object object)
{
    (void)call;
    spatial_finish(scene, scene_find(scene, (Handle)object));
}

static void describe(tl_registry *registry, bool patched)
{
    const SceneFields *fields = patched ? &scene_patched_fields : &scene_fields;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        const tl_class description = {.struct_size = sizeof(tl_class),
                                      .name = scene_kinds[kind].name,
                                      .size = scene_kinds[kind].size,
                                      .fields = fields->tables[kind].fields,
                                      .field_count = fields->tables[kind].count,
                                      .base = kind >= KIND_GROUP ? "Spatial" : "Object",
                                      .data = (void *)&scene_kinds[kind],
                                      .create = create,
                                      .visit = fields->visits[kind]};
        tl_registry_add(registry, &description);
    }
    static const tl_field id[] = {TL_ID(Object, guid)};
    const tl_class object = {TL_CLASS(Object, id), .locate = locate, .identify = identify};
    tl_registry_add(registry, &object);
    const tl_class spatial = {.struct_size = sizeof(tl_class),
                              .name = "Spatial",
                              .size = sizeof(Spatial),
                              .fields = fields->spatial.fields,
                              .field_count = fields->spatial.count,
                              .base = "Object",
                              .next_child = next_child,
                              .attach = attach,
                              .finish = finish};
    tl_registry_add(registry, &spatial);
}

static void add_trees(const World *world, tl_saver *saver)
{
    for (size_t i = 0; i < world->root_count; i++)
        tl_saver_add_handle(saver, "Object", world->roots[i].handle);
}

const WorldType scene_world = {
    .name = "scene",
    .size = sizeof(Scene),
    .generate = scene_generate,
    .checksum = scene_checksum,
    .release = scene_release,
    .describe = describe,
    .add_trees = add_trees,
    .attach_root = attach_root,
    .save_by_hand = scene_save_by_hand,
    .load_by_hand = scene_load_by_hand,
};
