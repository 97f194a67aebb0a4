/* What the tool adds to the library's sticky errors. */
#ifndef TOOL_FAILURE_H
#define TOOL_FAILURE_H

#include "base/error.h"

/* For bad text: puts its line before the message, and is false. */
#define FAIL_AT(error, line, ...)                                                                  \
    (tli_failed(error) ? (void)0                                                                   \
                       : (tli_fail(error, TL_ERR_MALFORMED, __VA_ARGS__), place_at(error, line)),  \
     false)

static inline void place_at(tl_error *error, uint64_t line)
{
    tli_error_prepend(error, "line %" PRIu64 ": ", line);
}

/* Whether the file's bytes are sound, and its ids and references are not. */
static inline bool is_bad_reference(tl_status status)
{
    return status == TL_ERR_MISSING || status == TL_ERR_DUPLICATE || status == TL_ERR_CIRCLE;
}

#endif
