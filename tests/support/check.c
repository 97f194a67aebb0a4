#include "support/check.h"

#include <inttypes.h>
#include <string.h>

#define FAIL(...) (print_error(__VA_ARGS__), _fail(file, line))

void check_error(const char *file, int line, const tl_error *error, tl_status status, ...)
{
    const char *lacking = NULL;
    va_list texts;
    va_start(texts, status);
    for (const char *text; !lacking && (text = va_arg(texts, const char *));)
        lacking = strstr(error->message, text) ? NULL : text;
    va_end(texts);

    if (error->status != status)
        FAIL("expected \"%s\" but got \"%s\": %s\n", tl_status_name(status),
             tl_status_name(error->status), error->message);
    if (lacking)
        FAIL("\"%s\" is not in the message: %s\n", lacking, error->message);
}

void check_ok(const char *file, int line, bool succeeded, const tl_error *error)
{
    if (!succeeded)
        FAIL("failed with \"%s\": %s\n", tl_status_name(error->status), error->message);
}

void check_status(const char *file, int line, tl_status actual, tl_status expected)
{
    if (actual != expected)
        FAIL("expected \"%s\" but got \"%s\"\n", tl_status_name(expected), tl_status_name(actual));
}

void check_text(const char *file, int line, tl_text actual, const char *expected)
{
    size_t size = strlen(expected);
    if (actual.size != size || (size > 0 && memcmp(actual.data, expected, size) != 0))
        FAIL("expected \"%s\" but got \"%.*s\"\n", expected, (int)actual.size,
             actual.size ? actual.data : "");
}

void check_at_most(const char *file, int line, uint64_t actual, uint64_t limit)
{
    if (actual > limit)
        FAIL("%" PRIu64 " is more than %" PRIu64 "\n", actual, limit);
}
