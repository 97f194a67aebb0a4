/* Paths as text. Nothing here touches the file system. */
#include "base/file.h"

#include <errno.h>
#include <stdio.h>

#ifdef _WIN32
const tli_code tli_code_too_long = 206; /* ERROR_FILENAME_EXCED_RANGE */
#else
const tli_code tli_code_too_long = ENAMETOOLONG;
#endif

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
