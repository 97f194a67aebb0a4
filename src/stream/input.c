#include "stream/input.h"

#include "base/file.h"

#include <errno.h>
#include <stdio.h>

struct tli_input {
    tli_memory *memory;
    tl_source source;
    tli_file file;
    size_t offset; /* In a source that is memory. */
    char path[];   /* Empty unless the source has one. */
};

tl_status tl_stdio_read(void *file, void *buffer, size_t capacity, size_t *size)
{
    for (;;) {
        errno = 0;
        *size = fread(buffer, 1, capacity, file);
        if (!ferror((FILE *)file))
            return TL_OK;
        int cause = errno;
        if (cause != EINTR && cause != EAGAIN)
            return TL_ERR_IO;
        clearerr((FILE *)file);
        if (*size > 0)
            return TL_OK;
        if (cause == EAGAIN)
            return TL_AGAIN;
    }
}

tli_input *tli_input_open(tli_memory *memory, const tl_source *source)
{
    tl_source given;
    if (!TLI_COPY_SIZED(tl_source, &given, source, memory->error))
        return NULL;
    if ((given.path != NULL) + (given.data != NULL) + (given.read != NULL) != 1) {
        tli_fail(memory->error, TL_ERR_USAGE, "a source takes exactly one of path, data and read");
        return NULL;
    }
    size_t path_size = given.path ? strlen(given.path) : 0;
    tli_input *input = tli_allocate_zeroed(memory, 1, sizeof *input + path_size + 1);
    if (!input)
        return NULL;
    input->memory = memory;
    input->source = given;
    if (!given.path)
        return input;
    input->source.path = memcpy(input->path, given.path, path_size);
    tli_code code = tli_file_open(&input->file, input->path);
    if (!code)
        code = tli_file_size(&input->file, &input->source.size);
    if (tli_file_check(memory->error, code, "open", input->path))
        return input;
    tli_input_close(input);
    return NULL;
}

static tl_status read_callback(tli_input *input, void *buffer, size_t capacity, size_t *size,
                               tl_error *error)
{
    tl_status status = input->source.read(input->source.user, buffer, capacity, size);
    if (status == TL_OK && *size <= capacity)
        return TL_OK;
    if (status == TL_OK)
        tli_fail(error, TL_ERR_USAGE, "the source gave %zu bytes when asked for %zu", *size,
                 capacity);
    else if (status < 0)
        tli_fail(error, status, "cannot read from the source: %s", tl_status_name(status));
    else if (status != TL_AGAIN)
        tli_fail(error, TL_ERR_USAGE, "a source must answer TL_OK, TL_AGAIN or an error");
    *size = 0;
    return status == TL_AGAIN ? TL_AGAIN : error->status;
}

tl_status tli_input_read(tli_input *input, void *buffer, size_t capacity, size_t *size,
                         tl_error *error)
{
    *size = 0;
    if (input->source.read)
        return read_callback(input, buffer, capacity, size, error);
    if (input->source.path) {
        tli_code code = tli_file_read(&input->file, buffer, capacity, size);
        return tli_file_check(error, code, "read", input->path) ? TL_OK : TL_ERR_IO;
    }
    *size = (size_t)TLI_MIN(capacity, input->source.size - input->offset);
    if (*size > 0)
        memcpy(buffer, (const uint8_t *)input->source.data + input->offset, *size);
    input->offset += *size;
    return TL_OK;
}

uint64_t tli_input_size(const tli_input *input)
{
    return input->source.size;
}

void tli_input_close(tli_input *input)
{
    if (!input)
        return;
    (void)tli_file_close(&input->file);
    tli_release(input->memory, input, sizeof *input + strlen(input->path) + 1);
}
