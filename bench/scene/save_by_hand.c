/* Positional binary: no names, no tags, no way to change a class. Structs are copied whole. */
#include "engine.h"

#include "driver/positional.h"

static char *put_handles(const Scene *scene, char *at, const Handle *handles, size_t count)
{
    for (size_t i = 0; i < count; i++)
        PUT_AS(at, uint64_t, guid_of(scene, handles[i]));
    return at;
}

static char *put_mesh(char *at, const Mesh *mesh)
{
    PUT(at, mesh->bounds);
    PUT(at, mesh->lod_distances);
    PUT(at, mesh->vertex_count);
    return put_string(at, mesh->path);
}

static char *put_material(char *at, const Material *material)
{
    PUT(at, material->tint);
    PUT(at, material->roughness);
    PUT(at, material->textures);
    return put_chars(at, material->name, sizeof material->name);
}

static char *put_model(const Scene *scene, char *at, const Model *model)
{
    PUT(at, model->casts_shadows);
    PUT(at, model->lightmap);
    PUT(at, model->material_count);
    at = put_handles(scene, at, &model->mesh, 1);
    return put_handles(scene, at, model->materials, model->material_count);
}

static char *put_collider(char *at, const Collider *collider)
{
    PUT(at, collider->friction);
    PUT(at, collider->solid);
    if (collider->solid == SOLID_SPHERE)
        PUT(at, collider->sphere);
    else if (collider->solid == SOLID_BOX)
        PUT(at, collider->box);
    else if (collider->solid == SOLID_CAPSULE)
        PUT(at, collider->capsule);
    return at;
}

static char *put_spline(char *at, const Spline *spline)
{
    PUT(at, spline->closed);
    PUT_AS(at, uint16_t, spline->knot_count);
    return put_items(at, spline->knots, spline->knot_count, sizeof(Knot));
}

static char *put_rig(const Scene *scene, char *at, const Rig *rig)
{
    PUT(at, rig->bone_count);
    PUT(at, rig->weight_count);
    at = put_handles(scene, at, rig->bones, rig->bone_count);
    return put_items(at, rig->weights, rig->weight_count, sizeof(float));
}

static char *put_light(char *at, const Light *light)
{
    PUT(at, light->colour);
    PUT(at, light->intensity);
    PUT(at, light->range);
    PUT(at, light->mode);
    PUT(at, light->has_cone);
    PUT(at, light->has_shadow);
    if (light->has_cone)
        PUT(at, light->cone);
    if (light->has_shadow) {
        PUT(at, light->shadow.bias);
        PUT(at, light->shadow.resolution);
    }
    return at;
}

static char *put_trigger(const Scene *scene, char *at, const Trigger *trigger)
{
    PUT(at, trigger->volume);
    PUT(at, trigger->has_cooldown);
    if (trigger->has_cooldown)
        PUT(at, trigger->cooldown);
    PUT_AS(at, uint16_t, trigger->target_count);
    at = put_handles(scene, at, trigger->targets, trigger->target_count);
    return put_string(at, trigger->script);
}

static char *put_emitter(const Scene *scene, char *at, const Emitter *emitter)
{
    at = put_handles(scene, at, &emitter->material, 1);
    PUT(at, emitter->rate);
    PUT(at, emitter->most_particles);
    PUT_AS(at, uint16_t, emitter->key_count);
    return put_items(at, emitter->keys, emitter->key_count, sizeof(Key));
}

static char *put_object(const Scene *scene, char *at, const Object *object, uint32_t depth)
{
    Kind kind = kind_of(object->handle);
    PUT_AS(at, uint8_t, depth << KIND_BITS | kind);
    PUT(at, object->guid);
    if (is_spatial(object->handle)) {
        const Spatial *spatial = (const Spatial *)object;
        at = put_chars(at, spatial->name, sizeof spatial->name);
        PUT(at, spatial->local);
        PUT(at, spatial->layers);
        PUT(at, spatial->visible);
    }
    switch (kind) {
    case KIND_MESH:
        return put_mesh(at, (const Mesh *)object);
    case KIND_MATERIAL:
        return put_material(at, (const Material *)object);
    case KIND_MODEL:
        return put_model(scene, at, (const Model *)object);
    case KIND_COLLIDER:
        return put_collider(at, (const Collider *)object);
    case KIND_SPLINE:
        return put_spline(at, (const Spline *)object);
    case KIND_RIG:
        return put_rig(scene, at, (const Rig *)object);
    case KIND_LIGHT:
        return put_light(at, (const Light *)object);
    case KIND_TRIGGER:
        return put_trigger(scene, at, (const Trigger *)object);
    case KIND_EMITTER:
        return put_emitter(scene, at, (const Emitter *)object);
    default:
        return at;
    }
}

void scene_save_by_hand(const World *world, frame_writer *frames)
{
    const Scene *scene = (const Scene *)world;
    char *batch = allocated(malloc(BATCH_ROOM));
    char *at = batch;
    for (size_t i = 0; i < world->root_count; i++) {
        for (size_t line = 0; line < 2 && i + 2 < world->root_count; line++)
            __builtin_prefetch((char *)scene_find(scene, world->roots[i + 2].handle) + 64 * line);
        uint32_t depth = 0;
        for (const Object *object = scene_find(scene, world->roots[i].handle); object;
             object = scene_after(scene, object, &depth)) {
            /* A tree's objects of one kind lie together in their pool. */
            for (size_t line = 4; line < 8; line++)
                __builtin_prefetch((const char *)object + 64 * line);
            at = put_object(scene, make_room(frames, batch, at), object, depth);
        }
    }
    frame_writer_add(frames, batch, (size_t)(at - batch));
    free(batch);
}
