/** One save or load of a case's samples. */
#ifndef FIELD_CASES_PASSES_H
#define FIELD_CASES_PASSES_H

#include "case.h"

typedef struct Pass {
    const Case *how;
    tl_registry *classes;
    Store *store;
    const Sample **roots;
    size_t root_count;
    tl_kept *kept;
    tl_buffer *file;
    tl_error *error;
} Pass;

/** A new registry of `description`, completed, and of the case's bases. */
tl_registry *classes_for(const Case *how, const tl_class *description);

typedef bool PassFunction(const Pass *pass);

/* Callgrind finds these by name, so they stay in a file apart from their callers, which cannot
 * inline them. */
PassFunction save_samples, load_samples;
/** Calls `function`. bench/fields counts the instructions of each such call. */
bool counted_pass(PassFunction *function, const Pass *pass);

#endif
