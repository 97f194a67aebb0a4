#include "base/temporary.h"

#include "base/file.h"

struct tli_temporary {
    tli_memory *memory;
    tli_file file;
    tli_path folder;
};

static bool check(tli_temporary *file, tli_code code, const char *action)
{
    return tli_file_check(file->memory->error, code, action, file->folder.text);
}

tli_temporary *tli_temporary_open(tli_memory *memory)
{
    tli_temporary *file = tli_allocate_zeroed(memory, 1, sizeof *file);
    if (!file)
        return NULL;
    file->memory = memory;
    if (check(file, tli_file_create_unnamed(&file->file, &file->folder),
              "create a temporary file in"))
        return file;
    tli_temporary_close(file);
    return NULL;
}

bool tli_temporary_write(tli_temporary *file, uint64_t offset, const void *data, size_t size)
{
    return check(file, tli_file_write_at(&file->file, offset, data, size),
                 "write a temporary file in");
}

bool tli_temporary_read(tli_temporary *file, uint64_t offset, void *data, size_t size)
{
    for (size_t done = 0, moved = 0; done < size; done += moved) {
        tli_code code = tli_file_read_at(&file->file, offset + done, (uint8_t *)data + done,
                                         size - done, &moved);
        if (!check(file, code, "read a temporary file in"))
            return false;
        if (moved == 0)
            return tli_fail(file->memory->error, TL_ERR_IO,
                            "a temporary file in %s has lost bytes that were written to it",
                            file->folder.text);
    }
    return true;
}

bool tli_temporary_shrink(tli_temporary *file, uint64_t size)
{
    return check(file, tli_file_truncate(&file->file, size), "shrink a temporary file in");
}

void tli_temporary_close(tli_temporary *file)
{
    if (!file)
        return;
    (void)tli_file_close(&file->file);
    tli_release(file->memory, file, sizeof *file);
}
