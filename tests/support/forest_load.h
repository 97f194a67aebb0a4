/* Loads a forest's file and holds every callback against the loading rules and the model. A broken
 * rule or a leak ends the program, with the forest on stderr. */
#ifndef SUPPORT_FOREST_LOAD_H
#define SUPPORT_FOREST_LOAD_H

#include "support/forest_model.h"
#include "support/jobs.h"

#include <treeline/objects.h>

/* What must make no difference to a load. Zero is the plainest choice for each. */
typedef struct conditions {
    uint64_t hold_budget;
    bool temporary_file; /* Spill to the library's own file rather than through callbacks. */
    bool timed;          /* Take steps of `step` microseconds rather than without a deadline. */
    uint32_t step;
    size_t read_size;
    size_t again_every;
    bool size_known;
    job_style jobs;
} conditions;

/* What the engine asks of a load. */
typedef struct load_choices {
    bool lenient;
    bool delay_links;
    size_t cancel_after; /* Steps; zero for never. */
    size_t fail_at;      /* The class callback that fails, counted from 1; zero for none. */
} load_choices;

typedef struct load_result {
    tl_error error;
    tl_stats stats;
    uint64_t trace; /* A digest of every callback and its arguments, in order. */
    size_t callbacks;
    size_t steps;
    size_t discards;
} load_result;

/* Through the loader; `model` has VIEW_LOADER. */
load_result forest_load(const forest_model *model, tl_buffer file, load_choices choices,
                        conditions under);
/* Through the loader without a registry; `model` has VIEW_FILE. */
load_result forest_verify(const forest_model *model, tl_buffer file, conditions under);
/* Through tl_pending; `model` has VIEW_PENDING. */
load_result forest_pull(const forest_model *model, tl_buffer file, conditions under);

/* What forest_check has come across, so that a test can tell that its forests were varied. */
typedef struct forest_tally {
    size_t loaded, duplicates, missing, wrong_classes, circles;
    size_t holds, spills, losses;
} forest_tally;

/* The whole property. Generates a forest of up to `most` nodes, and checks the writer, the
 * verifier, tl_pending and the strict and lenient loader against the model, each under the plainest
 * conditions and under random ones. Unless `threads`, no thread is started. `tally` may be null. */
void forest_check(rng *random, uint32_t most, bool threads, forest_tally *tally);

#endif
