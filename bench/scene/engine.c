#include "engine.h"

#include <stdlib.h>

const KindInfo scene_kinds[] = {
    {"Mesh", sizeof(Mesh)},       {"Material", sizeof(Material)}, {"Group", sizeof(Spatial)},
    {"Model", sizeof(Model)},     {"Collider", sizeof(Collider)}, {"Spline", sizeof(Spline)},
    {"Rig", sizeof(Rig)},         {"Light", sizeof(Light)},       {"Trigger", sizeof(Trigger)},
    {"Emitter", sizeof(Emitter)},
};

const tl_enum_value scene_light_modes[] = {
    {"baked", 0, NULL}, {"mixed", 1, NULL}, {"realtime", 2, NULL}};

void scene_add_page(Scene *scene, Kind kind)
{
    Pool *pool = &scene->pools[kind];
    uint32_t page = pool->count / OBJECTS_PER_PAGE;
    if (page == pool->page_capacity) {
        pool->page_capacity = 2 * page + 16;
        pool->pages = allocated(realloc(pool->pages, pool->page_capacity * sizeof(char *)));
    }
    pool->pages[page] = world_take(&scene->world, OBJECTS_PER_PAGE * scene_kinds[kind].size);
}

static Vec3 scaled(Vec3 a, Vec3 b)
{
    return (Vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

static Quat product(Quat a, Quat b)
{
    return (Quat){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                  a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                  a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                  a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static Transform combined(const Transform *outer, const Transform *inner)
{
    Quat turn = outer->rotation;
    Vec3 offset = scaled(outer->scale, inner->position);
    Quat turned = product(product(turn, (Quat){offset.x, offset.y, offset.z, 0}),
                          (Quat){-turn.x, -turn.y, -turn.z, turn.w});
    Vec3 origin = outer->position;
    return (Transform){{origin.x + turned.x, origin.y + turned.y, origin.z + turned.z},
                       product(turn, inner->rotation),
                       scaled(outer->scale, inner->scale)};
}

void spatial_finish(const Scene *scene, Spatial *spatial)
{
    const Spatial *parent = spatial->parent ? scene_find(scene, spatial->parent) : NULL;
    spatial->global = parent ? combined(&parent->global, &spatial->local) : spatial->local;
    if (kind_of(spatial->object.handle) == KIND_MODEL && ((Model *)spatial)->mesh) {
        const Mesh *mesh = scene_find(scene, ((Model *)spatial)->mesh);
        spatial->radius = (mesh->bounds.most.x - mesh->bounds.least.x) * spatial->global.scale.x;
    }
}

static void release_object(Object *object)
{
    switch (kind_of(object->handle)) {
    case KIND_MESH:
        free(((Mesh *)object)->path);
        break;
    case KIND_SPLINE:
        free(((Spline *)object)->knots);
        break;
    case KIND_RIG:
        free(((Rig *)object)->bones);
        free(((Rig *)object)->weights);
        break;
    case KIND_TRIGGER:
        free(((Trigger *)object)->targets);
        free(((Trigger *)object)->script);
        break;
    case KIND_EMITTER:
        free(((Emitter *)object)->keys);
        break;
    default:
        break;
    }
}

void scene_release(World *world)
{
    Scene *scene = (Scene *)world;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        for (uint32_t i = 0; i < scene->pools[kind].count; i++)
            release_object(scene_find(scene, handle_at(kind, i)));
        free(scene->pools[kind].pages);
    }
}
