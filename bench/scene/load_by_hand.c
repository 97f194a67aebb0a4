/* Reads what save_by_hand.c wrote. */
#include "linker.h"

#include "driver/positional.h"

enum {
    ANY_SPATIAL = (1 << KIND_COUNT) - (1 << KIND_GROUP)
};

typedef struct Loader {
    Scene *scene;
    const char *end;
    Linker linker;
    Spatial *ancestors[MOST_DEPTH];
    size_t open_levels;
    /** In saved order, which has parents first. */
    Handle *spatials;
    size_t spatial_count, spatial_capacity;
} Loader;

static inline const char *get_handles(Loader *loader, const char *at, Handle *handles, size_t count,
                                      uint32_t kinds)
{
    require_bytes(at, loader->end, count * sizeof(uint64_t));
    for (size_t i = 0; i < count; i++) {
        Reference reference = {.field = &handles[i], .kinds = kinds};
        GET(at, reference.id);
        handles[i] = 0;
        linker_link(&loader->linker, reference);
    }
    return at;
}

static const char *get_mesh(const Loader *loader, const char *at, Mesh *mesh)
{
    GET(at, mesh->bounds);
    GET(at, mesh->lod_distances);
    GET(at, mesh->vertex_count);
    return get_string(at, loader->end, &mesh->path);
}

static const char *get_material(const char *at, Material *material)
{
    GET(at, material->tint);
    GET(at, material->roughness);
    GET(at, material->textures);
    return get_chars(at, material->name, sizeof material->name);
}

static const char *get_model(Loader *loader, const char *at, Model *model)
{
    GET_BOOL(at, model->casts_shadows);
    GET(at, model->lightmap);
    GET(at, model->material_count);
    require(model->material_count <= MOST_MATERIALS, "too many materials");
    at = get_handles(loader, at, &model->mesh, 1, 1 << KIND_MESH);
    return get_handles(loader, at, model->materials, model->material_count, 1 << KIND_MATERIAL);
}

static const char *get_collider(const char *at, Collider *collider)
{
    GET(at, collider->friction);
    GET(at, collider->solid);
    if (collider->solid == SOLID_SPHERE)
        GET(at, collider->sphere);
    else if (collider->solid == SOLID_BOX)
        GET(at, collider->box);
    else if (collider->solid == SOLID_CAPSULE)
        GET(at, collider->capsule);
    return at;
}

static const char *get_spline(const Loader *loader, const char *at, Spline *spline)
{
    uint16_t count;
    GET_BOOL(at, spline->closed);
    GET(at, count);
    spline->knots = get_items(&at, loader->end, count, sizeof(Knot));
    spline->knot_count = count;
    return at;
}

static const char *get_rig(Loader *loader, const char *at, Rig *rig)
{
    GET(at, rig->bone_count);
    GET(at, rig->weight_count);
    rig->bones = new_items(rig->bone_count, sizeof(Handle));
    at = get_handles(loader, at, rig->bones, rig->bone_count, ANY_SPATIAL);
    rig->weights = get_items(&at, loader->end, rig->weight_count, sizeof(float));
    return at;
}

static const char *get_light(const char *at, Light *light)
{
    GET(at, light->colour);
    GET(at, light->intensity);
    GET(at, light->range);
    GET(at, light->mode);
    GET_BOOL(at, light->has_cone);
    GET_BOOL(at, light->has_shadow);
    if (light->has_cone)
        GET(at, light->cone);
    if (light->has_shadow) {
        GET(at, light->shadow.bias);
        GET(at, light->shadow.resolution);
    }
    return at;
}

static const char *get_trigger(Loader *loader, const char *at, Trigger *trigger)
{
    uint16_t count;
    GET(at, trigger->volume);
    GET_BOOL(at, trigger->has_cooldown);
    if (trigger->has_cooldown)
        GET(at, trigger->cooldown);
    GET(at, count);
    trigger->targets = new_items(count, sizeof(Handle));
    trigger->target_count = count;
    at = get_handles(loader, at, trigger->targets, count, ANY_SPATIAL);
    return get_string(at, loader->end, &trigger->script);
}

static const char *get_emitter(Loader *loader, const char *at, Emitter *emitter)
{
    uint16_t count;
    at = get_handles(loader, at, &emitter->material, 1, 1 << KIND_MATERIAL);
    GET(at, emitter->rate);
    GET(at, emitter->most_particles);
    GET(at, count);
    emitter->keys = get_items(&at, loader->end, count, sizeof(Key));
    emitter->key_count = count;
    return at;
}

static const char *get_spatial(Loader *loader, const char *at, Spatial *spatial, size_t depth)
{
    require(depth <= loader->open_levels && depth < MOST_DEPTH, "a node without a parent");
    if (depth > 0)
        spatial_add_child(loader->scene, loader->ancestors[depth - 1], spatial);
    loader->ancestors[depth] = spatial;
    loader->open_levels = depth + 1;
    require(loader->spatial_count < loader->spatial_capacity, "more entities than the file said");
    loader->spatials[loader->spatial_count++] = spatial->object.handle;

    at = get_chars(at, spatial->name, sizeof spatial->name);
    GET(at, spatial->local);
    GET(at, spatial->layers);
    GET_BOOL(at, spatial->visible);
    return at;
}

static const char *get_object(Loader *loader, const char *at)
{
    uint8_t head;
    GET(at, head);
    Kind kind = (Kind)(head % (1 << KIND_BITS));
    size_t depth = head >> KIND_BITS;
    require(kind < KIND_COUNT, "unknown class");
    Object *object = scene_new(loader->scene, kind);
    GET(at, object->guid);
    linker_declare(&loader->linker, (Cell){object->guid, object->handle});
    if (depth == 0)
        world_add_root(&loader->scene->world, (Root){.handle = object->handle});
    if (kind >= KIND_GROUP)
        at = get_spatial(loader, at, (Spatial *)object, depth);
    switch (kind) {
    case KIND_MESH:
        return get_mesh(loader, at, (Mesh *)object);
    case KIND_MATERIAL:
        return get_material(at, (Material *)object);
    case KIND_MODEL:
        return get_model(loader, at, (Model *)object);
    case KIND_COLLIDER:
        return get_collider(at, (Collider *)object);
    case KIND_SPLINE:
        return get_spline(loader, at, (Spline *)object);
    case KIND_RIG:
        return get_rig(loader, at, (Rig *)object);
    case KIND_LIGHT:
        return get_light(at, (Light *)object);
    case KIND_TRIGGER:
        return get_trigger(loader, at, (Trigger *)object);
    case KIND_EMITTER:
        return get_emitter(loader, at, (Emitter *)object);
    default:
        return at;
    }
}

static void finish_spatials(const Loader *loader)
{
    const size_t ahead = 12;
    const Scene *scene = loader->scene;
    for (size_t i = 0; i < loader->spatial_count; i++) {
        for (size_t line = 0; line < 3 && i + ahead < loader->spatial_count; line++)
            __builtin_prefetch((char *)scene_find(scene, loader->spatials[i + ahead]) + 64 * line);
        spatial_finish(scene, scene_find(scene, loader->spatials[i]));
    }
}

void scene_load_by_hand(World *world, frame_reader *frames, size_t entity_count)
{
    Loader loader = {.scene = (Scene *)world,
                     .spatials = new_items(entity_count, sizeof(Handle)),
                     .spatial_capacity = entity_count};
    linker_begin(&loader.linker, entity_count);
    size_t size;
    for (const char *at; (at = frame_reader_next(frames, &size));) {
        for (loader.end = at + size; at < loader.end;)
            at = get_object(&loader, at);
        require_bytes(at, loader.end, 0);
    }
    linker_end(&loader.linker);
    finish_spatials(&loader);
    free(loader.spatials);
}
