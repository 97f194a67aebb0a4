#include "fields.h"

static const tl_field vec3[] = {TL_FIELD(Vec3, x), TL_FIELD(Vec3, y), TL_FIELD(Vec3, z)};
static const tl_field quat[] = {TL_FIELD(Quat, x), TL_FIELD(Quat, y), TL_FIELD(Quat, z),
                                TL_FIELD(Quat, w)};
static const tl_field colour[] = {TL_FIELD(Colour, r), TL_FIELD(Colour, g), TL_FIELD(Colour, b)};
static const tl_field box[] = {TL_STRUCT(Box, least, vec3), TL_STRUCT(Box, most, vec3)};

static const tl_field transform[] = {
    TL_STRUCT(Transform, position, vec3),
    TL_STRUCT(Transform, rotation, quat),
    TL_STRUCT(Transform, scale, vec3),
};

static const tl_field mesh[] = {
    TL_FIELD(Mesh, path),
    TL_STRUCT(Mesh, bounds, box),
    TL_ARRAY(Mesh, lod_distances),
    TL_FIELD(Mesh, vertex_count),
};

static const tl_field material[] = {
    TL_FIELD(Material, name),
    TL_STRUCT(Material, tint, colour),
    TL_FIELD(Material, roughness),
    TL_ARRAY(Material, textures),
};

static const tl_field spatial[] = {
    TL_FIELD(Spatial, name),
    TL_STRUCT(Spatial, local, transform),
    TL_FIELD(Spatial, layers),
    TL_FIELD(Spatial, visible),
};

static const tl_field model[] = {
    TL_NEED(Model, mesh, "Mesh", .as = TL_AS_HANDLE),
    TL_NEEDS(Model, materials, "Material", .as = TL_AS_HANDLE,
             TL_COUNTED_BY(Model, material_count)),
    TL_FIELD(Model, casts_shadows),
    TL_ARRAY(Model, lightmap),
};

static const tl_field capsule[] = {TL_FIELD(Capsule, radius), TL_FIELD(Capsule, height)};

static const tl_field solid[] = {
    TL_EMPTY("none", .when = SOLID_NONE),
    TL_FIELD(Collider, sphere, .when = SOLID_SPHERE),
    TL_STRUCT(Collider, box, vec3, .when = SOLID_BOX),
    TL_STRUCT(Collider, capsule, capsule, .when = SOLID_CAPSULE),
};

static const tl_field collider[] = {TL_UNION(Collider, solid, solid), TL_FIELD(Collider, friction)};

static const tl_field knot[] = {
    TL_STRUCT(Knot, position, vec3),
    TL_STRUCT(Knot, tangent, vec3),
    TL_FIELD(Knot, roll),
};

static const tl_field spline[] = {
    TL_STRUCT_LIST(Spline, knots, knot_count, knot),
    TL_FIELD(Spline, closed),
};

static const tl_field rig[] = {
    TL_LINK_LIST(Rig, bones, bone_count, "Spatial", .as = TL_AS_HANDLE),
    TL_LIST(Rig, weights, weight_count),
};

static void visit_light(tl_call *call, void *scene, tl_object object)
{
    static const tl_field mode = TL_ENUM(Light, mode, scene_light_modes);
    Light *light = scene_find(scene, (Handle)object);
    visit_colour(call, "colour", &light->colour);
    TL_VISIT(call, "intensity", light->intensity);
    TL_VISIT(call, "range", light->range);
    tl_visit_field(call, &mode, light);
    visit_cone(call, light);
    if (wanted(call, light->has_shadow) && tl_visit_begin_struct(call, "shadow")) {
        light->has_shadow = true;
        TL_VISIT(call, "bias", light->shadow.bias);
        TL_VISIT(call, "resolution", light->shadow.resolution);
        tl_visit_end(call);
    }
}

static void visit_trigger(tl_call *call, void *scene, tl_object object)
{
    Trigger *trigger = scene_find(scene, (Handle)object);
    visit_box(call, "volume", &trigger->volume);
    visit_targets(call, trigger);
    if (wanted(call, trigger->script != NULL))
        TL_VISIT(call, "script", trigger->script);
    if (wanted(call, trigger->has_cooldown))
        trigger->has_cooldown = TL_VISIT(call, "cooldown", trigger->cooldown);
}

static void visit_emitter(tl_call *call, void *scene, tl_object object)
{
    Emitter *emitter = scene_find(scene, (Handle)object);
    visit_material(call, emitter);
    TL_VISIT(call, "rate", emitter->rate);
    TL_VISIT(call, "most_particles", emitter->most_particles);
    if (!visit_begin_keys(call, emitter))
        return;
    for (size_t i = 0; i < emitter->key_count && tl_visit_begin_struct(call, NULL); i++) {
        TL_VISIT(call, "time", emitter->keys[i].time);
        visit_colour(call, "colour", &emitter->keys[i].colour);
        tl_visit_end(call);
    }
    tl_visit_end(call);
}

const SceneFields scene_fields = {.spatial = TABLE(spatial),
                                  .tables = {[KIND_MESH] = TABLE(mesh),
                                             [KIND_MATERIAL] = TABLE(material),
                                             [KIND_MODEL] = TABLE(model),
                                             [KIND_COLLIDER] = TABLE(collider),
                                             [KIND_SPLINE] = TABLE(spline),
                                             [KIND_RIG] = TABLE(rig)},
                                  .visits = {[KIND_LIGHT] = visit_light,
                                             [KIND_TRIGGER] = visit_trigger,
                                             [KIND_EMITTER] = visit_emitter}};
