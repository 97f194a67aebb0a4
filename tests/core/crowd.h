/* Large files of one class, Item, and an engine that only counts. */
#ifndef CORE_CROWD_H
#define CORE_CROWD_H

#include "nodes.h"

/* Adds an Item to the rig's writer, with `padding` further bytes. `need` may be zero. */
void crowd_put(rig *f, uint32_t depth, uint64_t id, uint64_t need, size_t padding);

/* `count` trees of four Items, about 250 bytes a tree, and after them an entity for each: the one
 * that tree N needs comes at N * `stride` modulo `count`. Returns the number of nodes. */
uint64_t crowd_write_trees_first(rig *f, uint64_t count, uint64_t stride);
/* A chain of `count` levels, each of which needs a later entity than the one above. */
uint64_t crowd_write_staircase(rig *f, uint64_t count, size_t padding);

typedef struct crowd {
    uint64_t made, attached, finished, discarded;
    uint64_t trace; /* A digest of every callback, in order. */
    tl_stats stats;
    tl_registry *classes;
    tl_loader *loader;
} crowd;

/* Opens `loader` on the rig's file, or on `source` if it is not null, with the rig's
 * allocator. An object is its node's number. */
void crowd_open(crowd *all, rig *f, const tl_source *source, tl_load_options options);
/* Closes the loader, into `stats` and the rig's error. */
bool crowd_close(crowd *all, rig *f);
/* Opens, steps to the end and closes. */
bool crowd_load(crowd *all, rig *f, tl_load_options options);
uint64_t crowd_callbacks(const crowd *all);

/* Loads the rig's file without a registry. */
bool crowd_verify(rig *f, tl_load_options options, tl_stats *stats);

#endif
