/* The way down to the node that a reader has just given, to name its place. Zeroed, it is empty. */
#ifndef TOOL_TRAIL_H
#define TOOL_TRAIL_H

#include "support/buffer.h"
#include "treeline/stream.h"

typedef struct trail_step {
    tli_step node;
    uint32_t anchor; /* The depth of the nearest entity or root, itself included. */
    uint64_t children;
} trail_step;

typedef TLI_ARRAY(trail_step) trail;

/* Takes each node of the file in turn. */
void trail_follow(trail *way, const tl_node *node);
/* Prints "Person 812 > Eat[2].field", safe to show. `field` may be null. */
void trail_print(buffer *out, const trail *way, const char *field);

#endif
