/** The ways to save and load a world. A failure ends the program. */
#ifndef DRIVER_SYSTEMS_H
#define DRIVER_SYSTEMS_H

#include "world.h"

typedef struct System {
    const char *name;
    bool by_hand;
    bool worker;
    /** Loads with the patched classes what the unpatched ones saved. */
    bool patched;
} System;

enum {
    SYSTEM_COUNT = 4
};

extern const System systems[SYSTEM_COUNT];

/* These two hold all that is timed. Profilers find them by name, so they stay in a file
 * apart from their callers, which cannot inline them. */
void measured_save(const System *system, World *world, int file);
void measured_load(const System *system, World *empty, const char *path);

#endif
