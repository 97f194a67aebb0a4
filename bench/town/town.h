/** A small simulated town on Treeline's public API, shared by the tests and the benchmarks. */
#ifndef TOWN_H
#define TOWN_H

#include "world.h"

#include <treeline.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The simulation ---- */

/** The order of a town's roots in a file. */
typedef enum TownOrder {
    TOWN_SHUFFLED,
    TOWN_ENTITIES_FIRST,
    TOWN_TREES_FIRST,
    TOWN_ORDER_COUNT
} TownOrder;

/** Finds the order called "shuffled", "entities-first" or "trees-first". */
bool town_order_named(const char *name, TownOrder *order);

/** A town of 20% buildings, 20% cars and 60% people, each partway through a plan. `order` changes
 *  only how it is saved. Null if memory ran out. */
Town *town_generate(size_t entity_count, uint64_t seed, TownOrder order);
/** Lets every person act once. False if memory ran out; the town is then still whole. */
bool town_tick(Town *town);
/** A hash of every object and of what its references lead to, whatever the roots' order. */
uint64_t town_checksum(const Town *town);

/** Draws the town from above as a PNG. Free the result; it is null if memory ran out. */
void *town_draw(const Town *town, size_t *size);

/* ---- Saving and loading ---- */

/** The two descriptions of the town's classes. Each loads what the other saves. */
typedef enum TownDescription {
    TOWN_BY_TABLES,
    TOWN_BY_VISITS
} TownDescription;

/** A new registry of the town's classes. `allocator` may be null. */
tl_registry *town_classes(TownDescription description, const tl_allocator *allocator);

/** The town's header, without a date or a thumbnail. */
tl_header town_header(const Town *town);

/** Opens a saver and adds the whole town, with what its load kept; poll or commit it. Unless
 *  `options` has a header, the file gets town_header and a thumbnail. `options` may be null. */
tl_saver *town_saver_open(Town *town, const tl_sink *sink, tl_registry *classes,
                          const tl_save_options *options);
/** The same for a save in steps. */
tl_saver *town_saver_begin(Town *town, const tl_sink *sink, tl_registry *classes,
                           const tl_save_options *options);
/** Adds the whole town, and commits. */
bool town_save(Town *town, const tl_sink *sink, tl_registry *classes,
               const tl_save_options *options, tl_error *error);

/** Opens a loader that fills `town`, fresh from town_create. If `options`, which may be null, asks
 *  to keep unknown data, the town keeps it. */
tl_loader *town_loader_open(Town *town, const tl_source *source, tl_registry *classes,
                            const tl_load_options *options);
/** Closes that loader. On false the town can only be destroyed. */
bool town_loader_close(Town *town, tl_loader *loader, tl_error *error);
/** Steps as tl_loader_step does, declining the external ids, of which a town has none. */
tl_status town_loader_step(tl_loader *loader, uint32_t microseconds);
/** Creates a town and loads it in one call; null on an error. */
Town *town_load(const tl_source *source, tl_registry *classes, const tl_load_options *options,
                tl_error *error);

#ifdef __cplusplus
}
#endif
#endif
