/* A small engine that uses every kind of field and callback, takes any file, and keeps an account
 * of who owns each object. Attaching or discarding one twice, or never, ends the program. */
#ifndef SWEEPS_ZOO_H
#define SWEEPS_ZOO_H

#include <treeline.h>

/* The start of every object. */
typedef struct Thing {
    uint64_t id;
    const char *class_name;
    size_t number; /* Its index in the zoo, and a Ticket's handle. */
    char *slot;
    struct Thing *parent, *first_child, *last_child, *next;
    bool attached, finished;
} Thing;

typedef struct zoo {
    const tl_allocator *allocator; /* The load's, which owns strings. It may be null. */
    size_t fail_at;                /* The callback that fails, counted from 1; zero for none. */
    void *data;                    /* For classes that others add. */

    Thing **things; /* All that were made, with null for those discarded. */
    size_t count;
    Thing *gate; /* Provided by the engine, not saved. */
    Thing roots; /* Its children are the roots. */
    tl_kept *kept;
    size_t callbacks;
    size_t discards;
    uint64_t trace; /* A digest of every callback, in order. */
} zoo;

enum {
    ZOO_GATE_ID = 200
};

typedef enum zoo_edition {
    ZOO_CURRENT,
    ZOO_MODDED /* Earlier versions and names, and a class and fields that the current one lacks. */
} zoo_edition;

/* The registry is not checked yet, so that classes derived from "Thing" can be added. */
tl_registry *zoo_classes(zoo_edition edition, const tl_allocator *allocator);

void zoo_open(zoo *park, const tl_allocator *allocator);
void zoo_close(zoo *park);
/* Adds `count` groups of trees, of every class of the modded edition. Each comes before what it
 * needs, and has a note of `note_size` bytes. */
void zoo_stock(zoo *park, size_t count, size_t note_size);

/* Saves the roots and what was kept. The options may be null. */
bool zoo_save(zoo *park, tl_registry *classes, const tl_sink *sink, const tl_save_options *options,
              tl_error *error);

/* Fills in the options' allocator, `attach_root` and `kept`. */
tl_loader *zoo_loader_open(zoo *park, tl_registry *classes, const tl_source *source,
                           tl_load_options options);
/* Steps, providing the gate and declining other external ids. False once the load has ended. */
bool zoo_loader_step(zoo *park, tl_loader *loader, uint32_t microseconds);
/* Closes the loader, and checks the account. */
bool zoo_loader_close(zoo *park, tl_loader *loader, tl_error *error);
/* All three, without a deadline. */
bool zoo_load(zoo *park, tl_registry *classes, const tl_source *source, tl_load_options options,
              tl_error *error);

#endif
