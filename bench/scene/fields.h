/** The fields of the scene's classes, in the release that saves and in the patched one. */
#ifndef SCENE_FIELDS_H
#define SCENE_FIELDS_H

#include "engine.h"
#include "table.h"

typedef struct SceneFields {
    Table spatial;
    Table tables[KIND_COUNT];
    void (*visits[KIND_COUNT])(tl_call *call, void *scene, tl_object object);
} SceneFields;

extern const SceneFields scene_fields, scene_patched_fields;

/* Parts of `visit` functions that the patch leaves as they are. */
void visit_colour(tl_call *call, const char *name, Colour *colour);
void visit_box(tl_call *call, const char *name, Box *box);
void visit_cone(tl_call *call, Light *light);
void visit_targets(tl_call *call, Trigger *trigger);
void visit_material(tl_call *call, Emitter *emitter);
/** Opens the list of an emitter's keys, and makes room for them when loading. */
bool visit_begin_keys(tl_call *call, Emitter *emitter);

/** Whether to visit an optional field: a load always asks for it. */
static inline bool wanted(const tl_call *call, bool is_set)
{
    return is_set || tl_call_is_loading(call);
}

#endif
