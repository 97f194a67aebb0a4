/* The parts that reports in JSON share. */
#ifndef TOOL_OUTCOME_H
#define TOOL_OUTCOME_H

#include "support/buffer.h"

/* The members of `error` that apply, as an object. */
void print_error(buffer *out, const tl_error *error);
/* Adds "ok", and "error" if there is one, to the open object. */
void print_outcome(buffer *out, const tl_error *error);

#endif
