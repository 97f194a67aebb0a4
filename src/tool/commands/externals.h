/* The ids that a save leaves to the engine, as far as a reader has come. */
#ifndef TOOL_EXTERNALS_H
#define TOOL_EXTERNALS_H

#include "support/buffer.h"
#include "treeline/stream.h"

bool is_external(const tl_reader *reader, uint64_t id);
/* Prints "9, 12, 40 and 1,200 more"; nothing if there are none. */
void print_externals(buffer *out, const tl_reader *reader);
/* Adds "externals", their count, and "external_ids" to the open object. */
void print_externals_as_json(buffer *out, const tl_reader *reader);

#endif
