#include "salvage/original.h"

#include "stream/side_file.h"

/* Zero where it cannot be told, as for a pipe. */
static uint64_t size_of(const tl_source *source)
{
    tli_file_info info;
    if (!source->path)
        return source->size;
    return !tli_path_inspect(source->path, &info) && info.kind == TLI_FILE_REGULAR ? info.size : 0;
}

static tli_code find_free_name(tli_path *name, const char *path)
{
    tli_file_info info;
    tli_code code = tli_path_print(name, "%s.damaged", path);
    for (unsigned number = 2; !code; number++) {
        code = tli_path_inspect(name->text, &info);
        if (code || info.kind == TLI_FILE_MISSING)
            break;
        code = tli_path_print(name, "%s.damaged-%u", path, number);
    }
    return code;
}

bool tli_original_keep(tli_path *kept, tli_memory *memory, const tl_source *source,
                       const tl_sink *sink)
{
    static const char action[] = "keep the original of";
    tli_file_info replaced;
    kept->text[0] = '\0';
    if (!sink || !sink->path)
        return true;
    if (!tli_file_check(memory->error, tli_path_inspect(sink->path, &replaced), action, sink->path))
        return false;
    uint64_t size = size_of(source);
    if (replaced.kind != TLI_FILE_REGULAR || replaced.size == 0 || (size && size != replaced.size))
        return true;

    /* A second name would not do where a commit hook writes over the old bytes. */
    tli_path target;
    tli_side_file copy = {0};
    tli_code code = tli_path_resolve(&target, sink->path);
    if (!code)
        code = find_free_name(kept, sink->path);
    bool linked = !code && !sink->commit && !tli_path_link(target.text, kept->text);
    if (!code && !linked && tli_side_copy(&copy, sink->path, memory, action))
        code = tli_side_put(&copy, kept->text);
    tli_side_remove(&copy);
    return tli_file_check(memory->error, code, action, sink->path) && !tli_failed(memory->error);
}
