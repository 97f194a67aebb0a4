#include "base/file.h"

bool tli_file_check(tl_error *error, tli_code code, const char *action, const char *path)
{
    if (!code)
        return true;
    if (tli_failed(error))
        return false;
    char reason[256];
    tli_code_describe(code, reason, sizeof reason);
    /* A long path must not push the reason out of the message. */
    size_t size = strlen(path);
    size_t cut = size - TLI_MIN(size, sizeof error->message / 2);
    tli_fail(error, TL_ERR_IO, "cannot %s %s%s: %s", action, cut ? "..." : "", path + cut, reason);
    error->system_error = code;
    return false;
}
