/* Reads the header line. */
#ifndef TOOL_HEADER_H
#define TOOL_HEADER_H

#include "text/json.h"
#include "treeline/stream.h"

/* Opens a writer with the header that `object` describes. Null after a mistake in it. */
tl_writer *open_with_header(const json *object, const tl_sink *sink, tl_write_options options,
                            tl_error *error);

#endif
