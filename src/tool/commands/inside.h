/* Where a node's references lie inside their fields. */
#ifndef TOOL_INSIDE_H
#define TOOL_INSIDE_H

#include "support/buffer.h"
#include "support/containers.h"
#include "treeline/stream.h"

typedef struct open_value {
    tl_type type;
    tl_items items;
    size_t taken; /* Keys count too. */
    tl_value key;
} open_value;

/* It goes through one node's references, and only forwards, so that the work stays linear. */
typedef struct inside {
    uint64_t node;
    size_t next_field;
    size_t references_met;
    TLI_ARRAY(open_value) open;
} inside;

/* Prints the steps from its field to the node's reference number `index`, as in "[2].owner". */
void inside_print(inside *at, buffer *out, const tl_node *node, size_t index);

#endif
