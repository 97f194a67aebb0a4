/** Runs one case: a counted save and a counted load, and whatever else it takes to check them. */
#ifndef FIELD_CASES_TRIAL_H
#define FIELD_CASES_TRIAL_H

#include "case.h"

typedef struct Outcome {
    bool succeeded;
    tl_error error;
    const char *counted[2]; /**< "save" and "load", in the order in which they ran. */
    size_t counted_count;
    size_t file_size;
} Outcome;

Outcome try_case(const Case *how, Store *samples);

#endif
