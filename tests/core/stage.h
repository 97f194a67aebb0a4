/* An engine for sketches that writes down what the loader does to it.
 *
 * Every class derives from Thing, and House and Inn from Building, which `home` and `owner` must
 * point to. `create` obeys the fields await, phase and fail. */
#ifndef CORE_STAGE_H
#define CORE_STAGE_H

#include "sketch.h"

typedef struct actor {
    char label[16];
    struct actor *need, *weak_need, *link, *weak_link, *home, *owner;
    struct {
        struct actor *need;
    } deep_need[1];
    struct actor *awaited;
} actor;

typedef struct stage {
    rig *f;
    /* The first letters of the events to write down: make, wait, attach, finish, discard, lose. */
    const char *events;
    tl_load_options options;
    void (*on_make)(struct stage *play, tl_call *call, const char *label);

    journal log;
    actor actors[16];
    size_t count;
    tl_registry *classes;
    tl_loader *loader;
} stage;

/* Writes the sketch and opens `loader` on it. */
void stage_open(stage *play, const char *sketch);
/* Steps until the loader has nothing more to do. */
tl_status stage_run(stage *play);
/* Closes the loader, into the rig's error. */
bool stage_close(stage *play);
/* All three. */
bool stage_load(stage *play, const char *sketch);

/* The actor that was made with this label. */
actor *stage_find(stage *play, const char *label);

#endif
