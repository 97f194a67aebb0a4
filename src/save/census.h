/* Who was at which address when a save in steps began. The game may destroy an object once it has
 * given notice, so a reference is looked up here before its target is read. */
#ifndef TLI_CENSUS_H
#define TLI_CENSUS_H

#include "base/hash.h"
#include "base/map.h"
#include "base/pool.h"
#include "classes/registry.h"

typedef enum tli_standing {
    TLI_NO_ONE,
    TLI_LISTED,  /* `tree` is its index among the roots. */
    TLI_TAKEN,   /* The root of the subject whose number is `tree`. */
    TLI_INSIDE,  /* Any other. `tree` is the subject that it is in, if it needs one. */
    TLI_OUTSIDE, /* External. */
    TLI_DEAD
} tli_standing;

typedef struct tli_sighting {
    tl_object address; /* Of the object, or of one of its bases. */
    uint64_t id;
    uint32_t tree;
    unsigned class_number : 28; /* Zero for any. */
    unsigned standing : 4;
} tli_sighting;

enum {
    TLI_SEGMENT_BITS = 18
};

/* Zeroed, it is empty. The roots are in a table of fixed size, and the rest in a map. */
typedef struct tli_census {
    TLI_ARRAY(tli_sighting *) segments;
    size_t cells; /* Zero until all are cleared. */
    size_t planned;
    size_t cleared;
    uint64_t secret;
    tli_map others; /* To the newest of those at an address. */
    tli_pool chains;
} tli_census;

/* Makes a little of the table for `count` roots. False once it is whole, and on failure. */
bool tli_census_prepare_some(tli_memory *memory, tli_census *census, size_t count);
/* Frees one block. False once nothing is left. */
bool tli_census_release_some(tli_memory *memory, tli_census *census);

/* Adds a root to the table, which is whole. */
void tli_census_list(tli_census *census, tli_sighting root);
/* Adds the object at `whole`, and at the addresses of its bases, wherever no such one is yet. */
bool tli_census_add(tli_memory *memory, tli_census *census, const tl_registry *registry,
                    tli_sighting whole);

/* The one at `address` that is a `target`, which may be zero; or null. */
const tli_sighting *tli_census_find(const tli_census *census, const tl_registry *registry,
                                    tl_object address, uint32_t target);
const tli_sighting *tli_census_find_other(const tli_census *census, const tl_registry *registry,
                                          tl_object address, uint32_t target);
/* The next such root in the table, from `*probes` zero. */
const tli_sighting *tli_census_next_root(const tli_census *census, const tl_registry *registry,
                                         tl_object address, uint32_t target, size_t *probes);

TLI_INLINE size_t tli_census_home(const tli_census *census, tl_object address)
{
    return (size_t)((tli_hash(address, census->secret) >> 32) * census->cells >> 32);
}

TLI_INLINE tli_sighting *tli_census_cell(const tli_census *census, size_t index)
{
    return &census->segments
                .items[index >> TLI_SEGMENT_BITS][index & ((1 << TLI_SEGMENT_BITS) - 1)];
}

TLI_INLINE void tli_census_prefetch(const tli_census *census, tl_object address)
{
    if (census->cells) {
        tl_object cell = tl_object_of(tli_census_cell(census, tli_census_home(census, address)));
        TLI_PREFETCH(tl_pointer(cell));
        TLI_PREFETCH(tl_pointer(cell + 2 * sizeof(tli_sighting) - 1));
    }
}

#endif
