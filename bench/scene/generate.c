/* Makes meshes and materials, and trees of up to 40 spatials that use them. */
#include "engine.h"

#include "random.h"

#include <stdio.h>

enum {
    NODES_PER_MESH = 100,
    NODES_PER_MATERIAL = 200,
    MOST_TREE_NODES = 40
};

static const char *const props[] = {"Wall",  "Door",  "Crate", "Lamp",   "Pillar", "Barrel",
                                    "Fence", "Table", "Roof",  "Window", "Rock",   "Stairs"};

static const char *any_prop(uint64_t *random)
{
    return props[random_below(random, TL_COUNT(props))];
}

/* A number that an artist typed. */
static float setting(uint64_t *random)
{
    return 0.25F * (float)(1 + random_below(random, 16));
}

static Vec3 any_vector(uint64_t *random, float reach)
{
    Vec3 vector;
    vector.x = random_between(random, -reach, reach);
    vector.y = random_between(random, -reach, reach);
    vector.z = random_between(random, -reach, reach);
    return vector;
}

static Colour any_colour(uint64_t *random)
{
    Colour colour;
    colour.r = (float)random_below(random, 256) / 255;
    colour.g = (float)random_below(random, 256) / 255;
    colour.b = (float)random_below(random, 256) / 255;
    return colour;
}

static Box any_box(uint64_t *random)
{
    float half = setting(random);
    return (Box){{-half, 0, -half}, {half, setting(random), half}};
}

static Transform any_transform(uint64_t *random, float reach)
{
    Transform transform = {any_vector(random, reach), {0, 0, 0, 1}, {1, 1, 1}};
    if (random_chance(random, 60)) {
        float tangent = random_between(random, -1, 1);
        float square = tangent * tangent;
        transform.rotation = (Quat){0, 2 * tangent / (1 + square), 0, (1 - square) / (1 + square)};
    }
    if (random_chance(random, 20)) {
        float scale = random_between(random, 0.5F, 2);
        transform.scale = (Vec3){scale, scale, scale};
    }
    return transform;
}

static Handle any_of(const Scene *scene, uint64_t *random, Kind kind)
{
    uint32_t count = scene->pools[kind].count;
    return count ? handle_at(kind, random_below(random, count)) : 0;
}

static void *new_object(Scene *scene, uint64_t *random, Kind kind)
{
    Object *object = scene_new(scene, kind);
    object->guid = random_next(random);
    return object;
}

static void add_mesh(Scene *scene, uint64_t *random)
{
    Mesh *mesh = new_object(scene, random, KIND_MESH);
    char path[64];
    snprintf(path, sizeof path, "meshes/props/%s_%u.mesh", any_prop(random),
             (unsigned)scene->pools[KIND_MESH].count);
    mesh->path = world_copy_text(&scene->world, path);
    mesh->bounds = any_box(random);
    for (size_t i = 0; i < TL_COUNT(mesh->lod_distances); i++)
        mesh->lod_distances[i] = mesh->bounds.most.x * (float)(10 << i);
    mesh->vertex_count = 24 + random_below(random, 90000);
    world_add_root(&scene->world, (Root){.handle = mesh->object.handle});
}

static void add_material(Scene *scene, uint64_t *random)
{
    Material *material = new_object(scene, random, KIND_MATERIAL);
    snprintf(material->name, sizeof material->name, "M_%s_%u", any_prop(random),
             (unsigned)scene->pools[KIND_MATERIAL].count);
    material->tint = any_colour(random);
    material->roughness = setting(random) / 4;
    for (size_t i = 0; i < TL_COUNT(material->textures); i++)
        material->textures[i] = random_next(random);
    world_add_root(&scene->world, (Root){.handle = material->object.handle});
}

static void fill_model(const Scene *scene, uint64_t *random, Model *model)
{
    model->mesh = any_of(scene, random, KIND_MESH);
    model->material_count =
        (uint8_t)(random_chance(random, 60) ? 1 : 1 + random_below(random, MOST_MATERIALS));
    for (size_t i = 0; i < model->material_count; i++)
        model->materials[i] = any_of(scene, random, KIND_MATERIAL);
    model->casts_shadows = random_chance(random, 80);
    for (size_t i = 0; i < TL_COUNT(model->lightmap); i++)
        model->lightmap[i] = (float)random_below(random, 64) / 64;
}

static void fill_collider(uint64_t *random, Collider *collider)
{
    collider->solid = (uint8_t)random_below(random, SOLID_COUNT);
    if (collider->solid == SOLID_SPHERE)
        collider->sphere = setting(random);
    else if (collider->solid == SOLID_BOX)
        collider->box = any_box(random).most;
    else if (collider->solid == SOLID_CAPSULE)
        collider->capsule = (Capsule){0.5F, setting(random)};
    collider->friction = setting(random) / 4;
}

static void fill_spline(Scene *scene, uint64_t *random, Spline *spline)
{
    spline->knot_count = 2 + random_below(random, 9);
    spline->knots = world_allocate(&scene->world, spline->knot_count, sizeof(Knot));
    for (size_t i = 0; i < spline->knot_count; i++) {
        spline->knots[i].position = any_vector(random, 50);
        spline->knots[i].tangent = any_vector(random, 1);
        spline->knots[i].roll = random_chance(random, 20) ? setting(random) : 0;
    }
    spline->closed = random_chance(random, 30);
}

static void fill_light(uint64_t *random, Light *light)
{
    light->colour = any_colour(random);
    light->intensity = setting(random);
    light->range = 4 * setting(random);
    light->mode = (uint8_t)random_below(random, TL_COUNT(scene_light_modes));
    light->has_cone = random_chance(random, 40);
    if (light->has_cone)
        light->cone = (Cone){0.25F, setting(random)};
    light->has_shadow = random_chance(random, 30);
    if (light->has_shadow) {
        light->shadow.bias = setting(random) / 100;
        light->shadow.resolution = (uint16_t)(256 << random_below(random, 4));
    }
}

static void fill_trigger(Scene *scene, uint64_t *random, Trigger *trigger)
{
    trigger->volume = any_box(random);
    if (random_chance(random, 50)) {
        char script[64];
        snprintf(script, sizeof script, "scripts/on_enter_%s.lua", any_prop(random));
        trigger->script = world_copy_text(&scene->world, script);
    }
    trigger->has_cooldown = random_chance(random, 30);
    if (trigger->has_cooldown)
        trigger->cooldown = setting(random);
}

static void fill_emitter(Scene *scene, uint64_t *random, Emitter *emitter)
{
    emitter->material = any_of(scene, random, KIND_MATERIAL);
    emitter->rate = 10 * setting(random);
    emitter->most_particles = (uint16_t)(100 * (1 + random_below(random, 20)));
    emitter->key_count = 2 + random_below(random, 4);
    emitter->keys = world_allocate(&scene->world, emitter->key_count, sizeof(Key));
    for (uint32_t i = 0; i < emitter->key_count; i++)
        emitter->keys[i] = (Key){(float)i / (float)(emitter->key_count - 1), any_colour(random)};
}

static Kind any_kind(uint64_t *random)
{
    static const uint32_t percents[KIND_COUNT] = {
        [KIND_GROUP] = 20, [KIND_MODEL] = 38, [KIND_COLLIDER] = 14, [KIND_SPLINE] = 3,
        [KIND_RIG] = 3,    [KIND_LIGHT] = 11, [KIND_TRIGGER] = 6,   [KIND_EMITTER] = 5};
    Kind kind = KIND_GROUP;
    for (uint32_t left = random_below(random, 100); left >= percents[kind]; kind++)
        left -= percents[kind];
    return kind;
}

static Spatial *new_spatial(Scene *scene, uint64_t *random, Spatial *parent)
{
    Kind kind = parent ? any_kind(random) : KIND_GROUP;
    Spatial *spatial = new_object(scene, random, kind);
    const char *prop = any_prop(random);
    snprintf(spatial->name, sizeof spatial->name, "%s_%02u", prop,
             (unsigned)random_below(random, 100));
    spatial->local = any_transform(random, parent ? 5 : 2000);
    spatial->layers = (uint16_t)(random_chance(random, 80) ? 1 : 1 << random_below(random, 16));
    spatial->visible = random_chance(random, 95);
    if (kind == KIND_MODEL)
        fill_model(scene, random, (Model *)spatial);
    else if (kind == KIND_COLLIDER)
        fill_collider(random, (Collider *)spatial);
    else if (kind == KIND_SPLINE)
        fill_spline(scene, random, (Spline *)spatial);
    else if (kind == KIND_LIGHT)
        fill_light(random, (Light *)spatial);
    else if (kind == KIND_TRIGGER)
        fill_trigger(scene, random, (Trigger *)spatial);
    else if (kind == KIND_EMITTER)
        fill_emitter(scene, random, (Emitter *)spatial);

    if (parent)
        spatial_add_child(scene, parent, spatial);
    else
        world_add_root(&scene->world, (Root){.handle = spatial->object.handle});
    spatial_finish(scene, spatial);
    return spatial;
}

/* A rig's bones are in its own tree. */
static void fill_rig(Scene *scene, uint64_t *random, Rig *rig, const Handle *tree, uint32_t count)
{
    rig->bone_count = (uint16_t)(2 + random_below(random, 11));
    rig->bones = world_allocate(&scene->world, rig->bone_count, sizeof(Handle));
    for (size_t i = 0; i < rig->bone_count; i++)
        rig->bones[i] = tree[random_below(random, count)];
    rig->weight_count = (uint16_t)random_below(random, 9);
    rig->weights = world_allocate(&scene->world, rig->weight_count, sizeof(float));
    for (size_t i = 0; i < rig->weight_count; i++)
        rig->weights[i] = random_between(random, 0, 1);
}

static void add_tree(Scene *scene, uint64_t *random, uint32_t count)
{
    Handle tree[MOST_TREE_NODES];
    Spatial *ancestors[MOST_DEPTH];
    for (uint32_t i = 0, depth = 0; i < count; i++) {
        ancestors[depth] = new_spatial(scene, random, depth ? ancestors[depth - 1] : NULL);
        tree[i] = ancestors[depth]->object.handle;
        if (depth == 0 || (depth + 1 < MOST_DEPTH && random_chance(random, 40)))
            depth++;
        else if (random_chance(random, 50))
            depth = 1 + random_below(random, depth);
    }
    for (uint32_t i = 0; i < count; i++)
        if (kind_of(tree[i]) == KIND_RIG)
            fill_rig(scene, random, scene_find(scene, tree[i]), tree, count);
}

/* A trigger's targets are anywhere in the scene. */
static void aim_trigger(Scene *scene, uint64_t *random, Trigger *trigger)
{
    trigger->target_count = random_below(random, 5);
    trigger->targets = world_allocate(&scene->world, trigger->target_count, sizeof(Handle));
    for (size_t i = 0; i < trigger->target_count; i++)
        trigger->targets[i] = any_of(scene, random, any_kind(random));
}

size_t scene_generate(World *world, size_t node_count, uint64_t *random)
{
    Scene *scene = (Scene *)world;
    for (size_t i = 0; i <= node_count / NODES_PER_MESH; i++)
        add_mesh(scene, random);
    for (size_t i = 0; i <= node_count / NODES_PER_MATERIAL; i++)
        add_material(scene, random);
    size_t asset_count = world->root_count;
    while (world->node_count < node_count) {
        size_t count = 1 + random_below(random, MOST_TREE_NODES);
        size_t left = node_count - world->node_count;
        add_tree(scene, random, (uint32_t)(count < left ? count : left));
    }
    for (uint32_t i = 0; i < scene->pools[KIND_TRIGGER].count; i++)
        aim_trigger(scene, random, scene_find(scene, handle_at(KIND_TRIGGER, i)));
    return asset_count;
}
