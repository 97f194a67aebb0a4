/* Counts what a save holds, and what a load of it would have to hold back. */
#ifndef TOOL_CENSUS_H
#define TOOL_CENSUS_H

#include "support/buffer.h"
#include "treeline/pending.h"

enum {
    DEPTH_BANDS = 33, /* Depth 0, 1, 2 to 3, 4 to 7 and so on. */
    MAX_SAMPLES = 64
};

typedef struct tally {
    const char *class_name;
    const char *field; /* Null for a whole class. */
    uint64_t count;
    uint64_t bytes;
} tally;

typedef struct holder {
    uint64_t id;
    const char *class_name; /* Null for an external id, and for one that never came. */
    uint64_t bytes;
} holder;

/* Its lists are sorted, the most bytes first. Its names last as long as the reader. */
typedef struct census {
    tl_stats load;
    uint64_t roots;
    uint64_t bytes;
    uint32_t max_depth;
    uint64_t depths[DEPTH_BANDS];
    TLI_ARRAY(tally) classes;
    TLI_ARRAY(tally) fields;
    bool has_holds; /* Whether the rest was found out. */
    TLI_ARRAY(holder) holders;
    uint64_t held[MAX_SAMPLES]; /* The most bytes held while each run of nodes was read. */
    size_t sample_count;
    uint64_t nodes_per_sample;
} census;

/* Reads every node. A failure stays on the reader. */
void census_take(census *result, tl_reader *reader, uint64_t hold_budget);
/* The same in the order stored, which works on a save whose needs cannot be met. */
void census_take_without_holds(census *result, tl_reader *reader);
void census_release(census *result);

#endif
