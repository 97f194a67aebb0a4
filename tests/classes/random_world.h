/* Trees of objects of random classes, saved and loaded. */
#ifndef CLASSES_RANDOM_WORLD_H
#define CLASSES_RANDOM_WORLD_H

#include "classes/random_classes.h"
#include "support/allocator.h"

typedef struct world {
    const release *classes;
    counting_allocator counter;
    Head roots; /* They are its children. */
    uint64_t holds;
} world;

/* Which parts of each class go through tl_visit_field instead of a table. */
typedef enum described {
    BY_TABLE = 0,
    BASE_BY_VISIT = 1,
    OWN_BY_VISIT = 2,
    BY_VISIT = 3,
    IDENTIFIED = 4 /* With `identify` and `parent`. */
} described;

tl_registry *world_registry(const release *classes, described how);

/* With `needs_later`, trees need trees that are saved after them. */
world *world_generate(const release *classes, uint64_t seed, bool needs_later);
void world_destroy(world *game);

bool world_try_to_save(world *game, tl_registry *registry, const tl_save_options *options,
                       tl_buffer *file, tl_error *error);
/* With `ballast`, the save starts with nodes that use up the budget for stencils of a load whose
 * memory is limited to BALLAST_MEMORY. They load as nothing. */
tl_buffer world_save(world *game, tl_registry *registry, bool ballast);
enum {
    BALLAST_MEMORY = 8 << 20
};

/* Null on failure. */
world *world_load(const release *classes, tl_registry *registry, tl_buffer file,
                  tl_load_options options, tl_error *error);
void world_order_roots_as(world *loaded, const world *saved);
/* What differs, or null. */
const char *world_difference(const world *loaded, const world *saved);

#endif
