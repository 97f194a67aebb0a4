/* A random game that plays on while it is saved in steps. It gives just the notices that it owes,
 * spoils what it destroys, and uses addresses again at once. */
#ifndef STEPS_BAZAAR_H
#define STEPS_BAZAAR_H

#include "support/random.h"

#include <treeline.h>

enum {
    BAZAAR_ROOM = 96
};

typedef struct Badge {
    int32_t rank;
} Badge;

typedef struct Stall {
    uint64_t id;
    uint32_t serial; /* Zero once it is destroyed. */
    int32_t value;
    int32_t rumour; /* Only the mod has a field for this and the next. */
    tl_object rival;
    tl_object link, weak, need;
    struct Stall *parent, *first, *next;
    bool is_external, is_listed, is_of_the_mod;
    uint16_t generation;
    Badge badge; /* A base that lies elsewhere. */
} Stall;

typedef struct bazaar_ways {
    bool handles, automatic_ids, reachable, kept, has_parent, visits, lists_badges, check_notices;
} bazaar_ways;

typedef struct bazaar {
    bazaar_ways ways;
    rng *random;
    tl_registry *classes;
    tl_kept *kept;
    tl_saver *saver; /* That which gets the notices. */
    uint32_t serials;
    Stall stalls[BAZAAR_ROOM];
} bazaar;

bazaar_ways bazaar_random_ways(rng *random);
bazaar *bazaar_create(bazaar_ways ways, rng *random);
void bazaar_destroy(bazaar *game);

/* Opens a saver, and adds the roots or begins them. */
tl_saver *bazaar_open_saver(bazaar *game, const tl_sink *sink, tl_save_options options,
                            bool in_steps);
/* One random change, after its notices. */
void bazaar_play(bazaar *game);
/* The save as text that does not depend on automatic ids. Free it. */
char *bazaar_describe(tl_buffer file);

/* Requires that a save in steps has the content of a plain one at its start. */
void bazaar_check(rng *random);

#endif
