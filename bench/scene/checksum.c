/* Hashes the scene. A load may give out other handles, so each counts as the id that it leads to.
 */
#include "engine.h"

#include "driver/digest.h"

static void digest_handles(uint64_t *hash, const Scene *scene, const Handle *handles, size_t count)
{
    digest(hash, count);
    for (size_t i = 0; i < count; i++)
        digest(hash, guid_of(scene, handles[i]));
}

static void digest_mesh(uint64_t *hash, const Mesh *mesh, bool patched)
{
    digest_text(hash, mesh->path);
    DIGEST(hash, mesh->bounds);
    DIGEST(hash, mesh->lod_distances);
    digest(hash, patched ? mesh->wide_vertex_count : mesh->vertex_count);
}

static void digest_material(uint64_t *hash, const Material *material)
{
    digest_text(hash, material->name);
    DIGEST(hash, material->tint);
    DIGEST(hash, material->roughness);
    DIGEST(hash, material->metalness);
    DIGEST(hash, material->textures);
}

static void digest_spatial(uint64_t *hash, const Spatial *spatial, bool patched)
{
    digest_text(hash, spatial->name);
    DIGEST(hash, spatial->local);
    digest(hash, patched ? spatial->wide_layers : spatial->layers);
    digest(hash, spatial->visible);
    digest(hash, spatial->is_static);
    DIGEST(hash, spatial->global);
    DIGEST(hash, spatial->radius);
}

static void digest_model(uint64_t *hash, const Scene *scene, const Model *model)
{
    digest(hash, guid_of(scene, model->mesh));
    digest_handles(hash, scene, model->materials, model->material_count);
    digest(hash, model->casts_shadows);
    DIGEST(hash, model->lightmap);
}

static void digest_collider(uint64_t *hash, const Collider *collider)
{
    digest(hash, collider->solid);
    if (collider->solid == SOLID_SPHERE)
        DIGEST(hash, collider->sphere);
    else if (collider->solid == SOLID_BOX)
        DIGEST(hash, collider->box);
    else if (collider->solid == SOLID_CAPSULE)
        DIGEST(hash, collider->capsule);
    DIGEST(hash, collider->friction);
}

static void digest_spline(uint64_t *hash, const Spline *spline)
{
    digest_bytes(hash, spline->knots, spline->knot_count * sizeof(Knot));
    digest(hash, spline->closed);
}

static void digest_rig(uint64_t *hash, const Scene *scene, const Rig *rig)
{
    digest_handles(hash, scene, rig->bones, rig->bone_count);
    digest_bytes(hash, rig->weights, rig->weight_count * sizeof(float));
}

static void digest_light(uint64_t *hash, const Light *light, bool patched)
{
    DIGEST(hash, light->colour);
    digest_real(hash, patched ? light->wide_intensity : light->intensity);
    DIGEST(hash, light->range);
    DIGEST(hash, light->flicker);
    digest(hash, light->mode);
    digest(hash, light->has_cone);
    DIGEST(hash, light->cone);
    digest(hash, light->has_shadow);
    DIGEST(hash, light->shadow.bias);
    digest(hash, patched ? light->shadow.wide_resolution : light->shadow.resolution);
}

static void digest_trigger(uint64_t *hash, const Scene *scene, const Trigger *trigger)
{
    DIGEST(hash, trigger->volume);
    digest_handles(hash, scene, trigger->targets, trigger->target_count);
    digest_text(hash, trigger->script);
    digest(hash, trigger->has_cooldown);
    DIGEST(hash, trigger->cooldown);
}

static void digest_emitter(uint64_t *hash, const Scene *scene, const Emitter *emitter)
{
    digest(hash, guid_of(scene, emitter->material));
    DIGEST(hash, emitter->rate);
    DIGEST(hash, emitter->drag);
    digest(hash, scene->world.patched ? emitter->wide_most_particles : emitter->most_particles);
    digest_bytes(hash, emitter->keys, emitter->key_count * sizeof(Key));
}

static void digest_object(uint64_t *hash, const Scene *scene, const Object *object)
{
    bool patched = scene->world.patched;
    Kind kind = kind_of(object->handle);
    digest(hash, kind);
    digest(hash, object->guid);
    if (is_spatial(object->handle))
        digest_spatial(hash, (const Spatial *)object, patched);
    if (kind == KIND_MESH)
        digest_mesh(hash, (const Mesh *)object, patched);
    else if (kind == KIND_MATERIAL)
        digest_material(hash, (const Material *)object);
    else if (kind == KIND_MODEL)
        digest_model(hash, scene, (const Model *)object);
    else if (kind == KIND_COLLIDER)
        digest_collider(hash, (const Collider *)object);
    else if (kind == KIND_SPLINE)
        digest_spline(hash, (const Spline *)object);
    else if (kind == KIND_RIG)
        digest_rig(hash, scene, (const Rig *)object);
    else if (kind == KIND_LIGHT)
        digest_light(hash, (const Light *)object, patched);
    else if (kind == KIND_TRIGGER)
        digest_trigger(hash, scene, (const Trigger *)object);
    else if (kind == KIND_EMITTER)
        digest_emitter(hash, scene, (const Emitter *)object);
}

uint64_t scene_checksum(const World *world)
{
    const Scene *scene = (const Scene *)world;
    uint64_t hash = world->node_count;
    for (size_t i = 0; i < world->root_count; i++) {
        uint32_t depth = 0;
        for (const Object *object = scene_find(scene, world->roots[i].handle); object;
             object = scene_after(scene, object, &depth)) {
            digest(&hash, depth);
            digest_object(&hash, scene, object);
        }
    }
    return hash;
}
