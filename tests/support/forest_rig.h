/* What forest_load.c and forest_pull.c share: the surroundings of one load. */
#ifndef SUPPORT_FOREST_RIG_H
#define SUPPORT_FOREST_RIG_H

#include "support/allocator.h"
#include "support/forest_load.h"
#include "support/scratch.h"
#include "support/source.h"

typedef struct forest_rig {
    const forest *trees;
    counting_allocator counter;
    scripted_source script;
    memory_scratch storage;
    const tl_scratch *scratch;
    job_runner *runner;
    bool answered[FOREST_EXTERNALS];
    load_result result;
} forest_rig;

void forest_rig_open(forest_rig *rig, const forest *trees, tl_buffer file, conditions under);
/* Checks for leaks, and the statistics against what the allocator and the storage saw. */
load_result forest_rig_close(forest_rig *rig);

/* Adds an event to the trace. */
void forest_rig_note(forest_rig *rig, char event, uint64_t first, uint64_t second);
/* Checks the ids that a load waits for, and returns the key of the one to answer next. */
uint32_t forest_rig_next_external(forest_rig *rig, const uint64_t *awaited, size_t count);

#endif
