/* Parts of the scene's `visit` functions. */
#include "fields.h"

#include <stdlib.h>

static void visit_vector(tl_call *call, const char *name, Vec3 *vector)
{
    if (!tl_visit_begin_struct(call, name))
        return;
    TL_VISIT(call, "x", vector->x);
    TL_VISIT(call, "y", vector->y);
    TL_VISIT(call, "z", vector->z);
    tl_visit_end(call);
}

void visit_colour(tl_call *call, const char *name, Colour *colour)
{
    if (!tl_visit_begin_struct(call, name))
        return;
    TL_VISIT(call, "r", colour->r);
    TL_VISIT(call, "g", colour->g);
    TL_VISIT(call, "b", colour->b);
    tl_visit_end(call);
}

void visit_box(tl_call *call, const char *name, Box *box)
{
    if (!tl_visit_begin_struct(call, name))
        return;
    visit_vector(call, "least", &box->least);
    visit_vector(call, "most", &box->most);
    tl_visit_end(call);
}

void visit_cone(tl_call *call, Light *light)
{
    if (!wanted(call, light->has_cone) || !tl_visit_begin_struct(call, "cone"))
        return;
    light->has_cone = true;
    TL_VISIT(call, "inner", light->cone.inner);
    TL_VISIT(call, "outer", light->cone.outer);
    tl_visit_end(call);
}

void visit_targets(tl_call *call, Trigger *trigger)
{
    static const tl_field target = {
        .kind = TL_KIND_LINK, .size = sizeof(Handle), .target = "Spatial", .as = TL_AS_HANDLE};
    size_t count = trigger->target_count;
    if (!tl_visit_begin_list(call, "targets", &count))
        return;
    if (count != trigger->target_count) {
        trigger->targets = allocated(calloc(count, sizeof(Handle)));
        trigger->target_count = (uint32_t)count;
    }
    for (size_t i = 0; i < count; i++)
        tl_visit_field(call, &target, &trigger->targets[i]);
    tl_visit_end(call);
}

void visit_material(tl_call *call, Emitter *emitter)
{
    static const tl_field material = TL_NEED(Emitter, material, "Material", .as = TL_AS_HANDLE);
    tl_visit_field(call, &material, emitter);
}

bool visit_begin_keys(tl_call *call, Emitter *emitter)
{
    size_t count = emitter->key_count;
    if (!tl_visit_begin_list(call, "keys", &count))
        return false;
    if (count != emitter->key_count) {
        emitter->keys = allocated(calloc(count, sizeof(Key)));
        emitter->key_count = (uint32_t)count;
    }
    return true;
}
