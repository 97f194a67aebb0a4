/** The scene's objects, and how the engine builds them.
 *
 *  The patched release shares these structs. It has the members marked as added, and uses each
 *  `wide_` member in place of the one beside it. */
#ifndef SCENE_ENGINE_H
#define SCENE_ENGINE_H

#include "driver/world.h"

/** Two kinds of asset, and then the kinds of spatial: what has a place in the scene. */
typedef enum Kind {
    KIND_MESH,
    KIND_MATERIAL,
    KIND_GROUP,
    KIND_MODEL,
    KIND_COLLIDER,
    KIND_SPLINE,
    KIND_RIG,
    KIND_LIGHT,
    KIND_TRIGGER,
    KIND_EMITTER,
    KIND_COUNT
} Kind;

/** An index into a pool, above the kind plus one. Zero is none. */
typedef uint32_t Handle;

enum {
    KIND_BITS = 4,
    OBJECTS_PER_PAGE = 256,
    MOST_DEPTH = 8,
    MOST_MATERIALS = 4
};

typedef struct Vec3 {
    float x, y, z;
} Vec3;

typedef struct Quat {
    float x, y, z, w;
} Quat;

typedef struct Colour {
    float r, g, b;
} Colour;

typedef struct Transform {
    Vec3 position;
    Quat rotation;
    Vec3 scale;
} Transform;

typedef struct Box {
    Vec3 least, most;
} Box;

typedef struct Object {
    uint64_t guid;
    Handle handle;
} Object;

typedef struct Mesh {
    Object object;
    char *path;
    Box bounds;
    float lod_distances[4];
    union {
        uint32_t vertex_count;
        uint64_t wide_vertex_count;
    };
} Mesh;

typedef struct Material {
    Object object;
    char name[24];
    Colour tint;
    float roughness;
    float metalness; /**< Added. */
    uint64_t textures[3];
} Material;

typedef struct Spatial {
    Object object;
    char name[24];
    Transform local;
    union {
        uint16_t layers;
        uint32_t wide_layers;
    };
    bool visible;
    bool is_static; /**< Added. */
    Handle parent, first_child, last_child, next;
    /* These two are not saved; see spatial_finish. */
    Transform global;
    float radius;
} Spatial;

typedef struct Model {
    Spatial spatial;
    Handle mesh;
    Handle materials[MOST_MATERIALS];
    uint8_t material_count;
    bool casts_shadows;
    float lightmap[4];
} Model;

typedef enum Solid {
    SOLID_NONE,
    SOLID_SPHERE,
    SOLID_BOX,
    SOLID_CAPSULE,
    SOLID_COUNT
} Solid;

typedef struct Capsule {
    float radius, height;
} Capsule;

typedef struct Collider {
    Spatial spatial;
    uint8_t solid;
    union {
        float sphere;
        Vec3 box;
        Capsule capsule;
    };
    float friction;
} Collider;

typedef struct Knot {
    Vec3 position, tangent;
    float roll;
} Knot;

typedef struct Spline {
    Spatial spatial;
    Knot *knots;
    uint32_t knot_count;
    bool closed;
} Spline;

typedef struct Rig {
    Spatial spatial;
    Handle *bones;
    float *weights;
    uint16_t bone_count, weight_count;
} Rig;

typedef struct Cone {
    float inner, outer;
} Cone;

typedef struct Shadow {
    float bias;
    union {
        uint16_t resolution;
        uint32_t wide_resolution;
    };
} Shadow;

typedef struct Light {
    Spatial spatial;
    Colour colour;
    union {
        float intensity;
        double wide_intensity;
    };
    float range;
    float flicker; /**< Added. */
    uint8_t mode;
    bool has_cone, has_shadow;
    Cone cone;
    Shadow shadow;
} Light;

typedef struct Trigger {
    Spatial spatial;
    Box volume;
    Handle *targets;
    uint32_t target_count;
    char *script; /**< Optional. */
    bool has_cooldown;
    float cooldown;
} Trigger;

typedef struct Key {
    float time;
    Colour colour;
} Key;

typedef struct Emitter {
    Spatial spatial;
    Handle material;
    float rate;
    float drag; /**< Added. */
    union {
        uint16_t most_particles;
        uint32_t wide_most_particles;
    };
    Key *keys;
    uint32_t key_count;
} Emitter;

typedef struct Pool {
    char **pages;
    uint32_t count, page_capacity;
} Pool;

typedef struct Scene {
    World world;
    Pool pools[KIND_COUNT];
} Scene;

typedef struct KindInfo {
    const char *name;
    size_t size;
} KindInfo;

extern const KindInfo scene_kinds[KIND_COUNT];
extern const tl_enum_value scene_light_modes[3];

static inline Kind kind_of(Handle handle)
{
    return (Kind)(handle % (1 << KIND_BITS) - 1);
}

static inline Handle handle_at(Kind kind, uint32_t index)
{
    return index << KIND_BITS | (kind + 1U);
}

static inline bool is_spatial(Handle handle)
{
    return kind_of(handle) >= KIND_GROUP;
}

static inline void *scene_find(const Scene *scene, Handle handle)
{
    Kind kind = kind_of(handle);
    uint32_t index = handle >> KIND_BITS;
    return scene->pools[kind].pages[index / OBJECTS_PER_PAGE] +
           index % OBJECTS_PER_PAGE * scene_kinds[kind].size;
}

static inline uint64_t guid_of(const Scene *scene, Handle handle)
{
    return handle ? ((const Object *)scene_find(scene, handle))->guid : 0;
}

void scene_add_page(Scene *scene, Kind kind);

static inline void *scene_new(Scene *scene, Kind kind)
{
    if (scene->pools[kind].count % OBJECTS_PER_PAGE == 0)
        scene_add_page(scene, kind);
    Handle handle = handle_at(kind, scene->pools[kind].count++);
    Object *object = memset(scene_find(scene, handle), 0, scene_kinds[kind].size);
    object->handle = handle;
    scene->world.node_count++;
    scene->world.entity_count++;
    return object;
}

static inline void spatial_add_child(const Scene *scene, Spatial *parent, Spatial *child)
{
    child->parent = parent->object.handle;
    if (parent->last_child)
        ((Spatial *)scene_find(scene, parent->last_child))->next = child->object.handle;
    else
        parent->first_child = child->object.handle;
    parent->last_child = child->object.handle;
}

/** The next object of a tree in pre-order, and its depth; null after the last. */
static inline Object *scene_after(const Scene *scene, const Object *object, uint32_t *depth)
{
    if (!is_spatial(object->handle))
        return NULL;
    const Spatial *spatial = (const Spatial *)object;
    if (spatial->first_child) {
        ++*depth;
        return scene_find(scene, spatial->first_child);
    }
    for (; *depth > 0 && !spatial->next; --*depth)
        spatial = scene_find(scene, spatial->parent);
    return *depth > 0 ? scene_find(scene, spatial->next) : NULL;
}

/** Works out the global transform and the radius. The parent must be finished, and references
 *  filled. */
void spatial_finish(const Scene *scene, Spatial *spatial);

void scene_release(World *world);
size_t scene_generate(World *world, size_t node_count, uint64_t *random);
uint64_t scene_checksum(const World *world);
void scene_save_by_hand(const World *world, frame_writer *frames);
void scene_load_by_hand(World *world, frame_reader *frames, size_t entity_count);

#endif
