/* Decides which of one node's children became which of another's. */
#ifndef TOOL_ALIGN_H
#define TOOL_ALIGN_H

#include "diff/side.h"

#define NO_PARTNER SIZE_MAX

typedef struct sibling {
    position at;
    uint64_t hash;     /* Equal only if nothing changed; for an entity, of its id. */
    uint64_t likeness; /* Equal, and not zero, if it may be the same node, edited. */
    uint32_t class_number;
    bool is_entity;
    bool moved;     /* Set, on the later side, if it is out of order with the other pairs. */
    size_t partner; /* Its index on the other side. */
} sibling;

typedef TLI_ARRAY(sibling) siblings;

/* Sets each `partner`, which must start as NO_PARTNER. The time is n log n. */
void align(siblings *older, siblings *newer);

#endif
