#include "base/file.h"

#include <stdio.h>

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

tli_code tli_path_print(tli_path *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(path->text, sizeof path->text, format, arguments);
    va_end(arguments);
    if (size >= 0 && (size_t)size < sizeof path->text)
        return 0;
    path->text[0] = '\0';
    return tli_code_too_long;
}

static bool ends_folder(char character)
{
#ifdef _WIN32
    return character == '/' || character == '\\' || character == ':';
#else
    return character == '/';
#endif
}

size_t tli_path_folder_size(const char *path)
{
    size_t size = strlen(path);
    while (size > 0 && !ends_folder(path[size - 1]))
        size--;
    return size;
}

tli_code tli_path_folder(tli_path *folder, const char *path)
{
    size_t size = TLI_MIN(tli_path_folder_size(path), sizeof folder->text);
    return size ? tli_path_print(folder, "%.*s", (int)size, path) : tli_path_print(folder, ".");
}

tli_code tli_path_join(tli_path *path, const char *folder, const char *name)
{
    bool separated = tli_path_folder_size(folder) == strlen(folder);
    return tli_path_print(path, "%s%s%s", folder, separated ? "" : "/", name);
}
