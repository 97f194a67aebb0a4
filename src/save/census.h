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
    TLI_UNREAD, /* A root of which only its index, `tree`, and its declared class are known. */
    TLI_LISTED, /* The same once the save needs no more of it from the game, but for a tree that is
                   half written. */
    TLI_TAKEN,  /* The root of the subject whose number is `tree`. */
    TLI_INSIDE, /* Any other. `tree` is the subject that it is in, if it needs one. */
    TLI_STRANGER, /* It had a notice, but is no root. */
    TLI_OUTSIDE,  /* External. */
    TLI_DEAD
} tli_standing;

typedef struct tli_sighting {
    tl_object address; /* Of the object, or of one of its bases. */
    uint64_t id;
    uint32_t tree;
    unsigned class_number : 28; /* Zero for any. */
    unsigned standing : 4;
} tli_sighting;

typedef struct tli_other_sighting {
    tli_sighting sighting;
    uint32_t older; /* At the same address. */
} tli_other_sighting;

enum {
    TLI_SEGMENT_BITS = 18
};

/* Zeroed but for `reserve`, it is empty. The roots are in a table of fixed size, and the rest in a
 * map. */
typedef struct tli_census {
    TLI_ARRAY(tli_sighting *) segments;
    size_t cells; /* Zero until all are cleared. */
    size_t planned;
    size_t cleared;
    uint64_t secret;
    bool has_twins;      /* Two roots have one address. */
    bool is_settled;     /* No root that is unread is among the others. */
    tli_memory *reserve; /* For the next two. */
    tli_pool others;
    tli_map newest;   /* Of those, by address. */
    uint64_t *filter; /* A bit that is set for each of their addresses, and for few more. */
    unsigned filter_bits;
} tli_census;

/* Says how many roots there are, before the first notice. */
bool tli_census_plan(tli_memory *memory, tli_census *census, size_t count);
/* Clears up to `most` cells of their table. A job may, while the rest of the census is in use. */
void tli_census_clear(tli_census *census, size_t most);
/* Frees one block. False once nothing is left. */
bool tli_census_release_some(tli_memory *memory, tli_census *census);

/* Adds a root to the table, once `cells` is set. */
void tli_census_list(tli_census *census, tli_sighting root);
/* Adds the object at `whole`, and at the addresses of its bases, wherever no such one is yet. */
bool tli_census_add(tli_census *census, const tl_registry *registry, tli_sighting whole);

/* The one at `address` that is a `target`, which may be zero; or null. It is unread only if nothing
 * more is known. */
const tli_sighting *tli_census_find(const tli_census *census, const tl_registry *registry,
                                    tl_object address, uint32_t target);
/* The same for an object whose own class is known, by any of its addresses. */
const tli_sighting *tli_census_find_whole(const tli_census *census, const tl_registry *registry,
                                          const tli_class *of, tl_object object);
const tli_sighting *tli_census_find_other(const tli_census *census, const tl_registry *registry,
                                          tl_object address, uint32_t target);
/* The next root in the table that may be such a one, from `*probes` zero. */
tli_sighting *tli_census_next_root(const tli_census *census, const tl_registry *registry,
                                   tl_object address, uint32_t target, size_t *probes);

/* Of one that is unread or not saved, no more may be known than a base. */
TLI_INLINE bool tli_may_be_a(const tl_registry *registry, const tli_sighting *seen, uint32_t target)
{
    return seen->class_number == target || !target || !seen->class_number ||
           tli_class_part(tli_registry_class(registry, seen->class_number), target) ||
           ((seen->standing >= TLI_OUTSIDE || seen->standing == TLI_UNREAD) &&
            tli_class_part(tli_registry_class(registry, target), seen->class_number));
}

TLI_INLINE size_t tli_census_home(const tli_census *census, tl_object address)
{
    return (size_t)((tli_hash(address, census->secret) >> 32) * census->cells >> 32);
}

TLI_INLINE tli_sighting *tli_census_cell(const tli_census *census, size_t index)
{
    return &census->segments
                .items[index >> TLI_SEGMENT_BITS][index & ((1 << TLI_SEGMENT_BITS) - 1)];
}

TLI_INLINE const tli_sighting *tli_census_other(const tli_census *census, uint32_t n)
{
    return &TLI_POOL_AT(&census->others, tli_other_sighting, n)->sighting;
}

TLI_INLINE void tli_census_prefetch(const tli_census *census, tl_object address)
{
    if (census->cells) {
        tl_object cell = tl_object_of(tli_census_cell(census, tli_census_home(census, address)));
        TLI_PREFETCH(tl_pointer(cell));
        TLI_PREFETCH(tl_pointer(cell + 64));
    }
}

TLI_INLINE size_t tli_census_bit(const tli_census *census, tl_object address)
{
    return (size_t)(address * 0x9e3779b97f4a7c15U >> (64 - census->filter_bits));
}

TLI_INLINE void tli_census_prefetch_other(const tli_census *census, tl_object address)
{
    if (census->filter)
        TLI_PREFETCH(&census->filter[tli_census_bit(census, address) / 64]);
    if (!census->is_settled)
        TLI_PREFETCH(tli_map_home(&census->newest, address, 1));
}

#endif
