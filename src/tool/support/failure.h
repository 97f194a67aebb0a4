/* The tool reports its own failures as the library does: the first one sticks to a tl_error. */
#ifndef TOOL_FAILURE_H
#define TOOL_FAILURE_H

#include "support/buffer.h"

#include <inttypes.h>

void record_failure(tl_error *error, tl_status status, uint64_t line, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* Whether the file's bytes are sound, and its ids and references are not. */
static inline bool is_bad_reference(tl_status status)
{
    return status == TL_ERR_MISSING || status == TL_ERR_DUPLICATE || status == TL_ERR_CIRCLE;
}

/* All three are false. FAIL_AT is for bad text, and puts its line before the message. */
#define FAIL(error, status, ...) (record_failure(error, status, 0, __VA_ARGS__), false)
#define FAIL_AT(error, line, ...)                                                                  \
    (record_failure(error, TL_ERR_MALFORMED, line, __VA_ARGS__), false)
#define FAIL_MEMORY(error) FAIL(error, TL_ERR_MEMORY, "out of memory")

#endif
