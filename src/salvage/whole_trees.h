/* Which nodes in a file's intact frames form whole trees. A tree may span any number of chunks, so
 * this takes a pass of its own. */
#ifndef TLI_WHOLE_TREES_H
#define TLI_WHOLE_TREES_H

#include "salvage/intact_frames.h"

/* Node numbers, both included. */
typedef struct tli_node_range {
    uint64_t first;
    uint64_t last;
} tli_node_range;

typedef struct tli_whole_trees {
    TLI_ARRAY(tli_node_range) ranges; /* In order. */
    uint64_t node_count;              /* That the file is known to have had. */
} tli_whole_trees;

/* Tells of the gaps, and of the trees that they cut. The caller releases `ranges`. */
bool tli_whole_trees_find(tli_whole_trees *trees, tli_intact_frames *intact);

#endif
