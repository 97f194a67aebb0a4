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

bool save_samples(const Pass *pass);
bool load_samples(const Pass *pass);

/* The same, under the names by which callgrind knows what to count. They stay in a file apart from
 * their callers, which cannot inline them. */
bool counted_save(const Pass *pass);
bool counted_load(const Pass *pass);

#endif
