/* Splits text into lines of UTF-8, whichever Unicode encoding it was saved in. */
#ifndef TOOL_LINES_H
#define TOOL_LINES_H

#include "treeline/stream.h"

/* Takes a line without a byte-order mark, which always ends with '\n'. False stops the reading. */
typedef bool line_callback(void *user, tl_text line, uint64_t number);

bool lines_read(const tl_source *source, line_callback *on_line, void *user, tl_error *error);

#endif
