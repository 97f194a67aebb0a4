/* Which nodes of a file's remains form whole trees. A tree may span any number of chunks, so this
 * takes a pass of its own. */
#ifndef TLI_WHOLE_TREES_H
#define TLI_WHOLE_TREES_H

#include "salvage/intact_frames.h"

/* Node numbers, both included. */
typedef struct tli_span {
    uint64_t first;
    uint64_t last;
} tli_span;

typedef struct tli_survey {
    TLI_ARRAY(tli_span) whole; /* In order. */
    uint64_t node_count;       /* That the file is known to have had. */
} tli_survey;

/* Tells of the holes, and of the trees that they cut. The caller releases `whole`. */
bool tli_survey_take(tli_survey *survey, tli_remains *remains);

#endif
