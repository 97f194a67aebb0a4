#ifndef TOOL_RENUMBERING_H
#define TOOL_RENUMBERING_H

#include "diff/side.h"

typedef struct renumbering {
    uint64_t old_id; /* One example; zero if ids seem stable. */
    uint64_t new_id;
    uint32_t class_number;
} renumbering;

/* Whether most entities that seem to have changed are in `newer` under another id. */
renumbering find_renumbering(side *older, side *newer);

#endif
