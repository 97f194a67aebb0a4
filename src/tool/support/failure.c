#include "support/failure.h"

#include <stdarg.h>
#include <stdio.h>

void record_failure(tl_error *error, tl_status status, uint64_t line, const char *format, ...)
{
    if (error->status != TL_OK)
        return;
    error->status = status;
    size_t used = 0;
    if (line > 0)
        used = (size_t)snprintf(error->message, sizeof error->message, "line %" PRIu64 ": ", line);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    va_end(arguments);
}
