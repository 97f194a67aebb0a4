/* A list of places in a save where an id stands, as lines or as the items of a JSON array. */
#ifndef TOOL_MENTIONS_H
#define TOOL_MENTIONS_H

#include "commands/inside.h"
#include "commands/trail.h"

typedef struct mentions {
    bool json;
    uint64_t count;
    trail way; /* The user makes it follow the reader. */
    inside place;
    buffer path;
} mentions;

/* Prints one of the node's references, in their order, or for a null `reference` its own id. A
 * `fault` is a status for the JSON, with its words in `remark`. */
void mention(mentions *list, const tl_node *node, const tl_reference *reference, tl_status fault,
             const char *remark);
void mentions_release(mentions *list);

#endif
