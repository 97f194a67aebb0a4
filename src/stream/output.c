#include "stream/output.h"

#include "base/array.h"
#include "stream/atomic_file.h"

#include <errno.h>

struct tli_output {
    tli_memory *memory;
    tl_sink sink;
    bool read_back;
    tl_limits limits;
    tli_atomic *atomic; /* For a path. */
    tli_bytes bytes;    /* For a buffer. */
};

void tl_buffer_release(tl_buffer *buffer)
{
    if (!buffer)
        return;
    if (buffer->data && buffer->private_release)
        buffer->private_release(buffer->private_user, buffer->data, buffer->private_capacity);
    *buffer = (tl_buffer){0};
}

bool tl_stdio_write(void *file, const void *data, size_t size)
{
    return tli_stream_write(file, data, size);
}

static bool check_sink(const tl_sink *sink, tl_error *error)
{
    if ((sink->path != NULL) + (sink->buffer != NULL) + (sink->write != NULL) != 1)
        return tli_fail(error, TL_ERR_USAGE, "a sink takes exactly one of path, buffer and write");
    if (sink->path && !*sink->path)
        return tli_fail(error, TL_ERR_USAGE, "the path to save to is empty");
    if (sink->buffer && sink->commit)
        return tli_fail(error, TL_ERR_USAGE, "a sink with a buffer takes no commit hook");
    return true;
}

tli_output *tli_output_open(tli_memory *memory, const tl_sink *sink,
                            const tl_write_options *options)
{
    tl_sink given;
    if (!TLI_COPY_SIZED(tl_sink, &given, sink, memory->error) || !check_sink(&given, memory->error))
        return NULL;
    tli_output *output = tli_allocate(memory, sizeof *output);
    if (!output)
        return NULL;
    *output = (tli_output){.memory = memory,
                           .sink = given,
                           .read_back = options->read_back,
                           .limits = tli_limits(options->limits, memory->error)};
    if (!given.path)
        return output;
    output->atomic = tli_atomic_open(memory, &given, options->backups);
    if (output->atomic)
        return output;
    tli_output_close(output);
    return NULL;
}

bool tli_output_write(tli_output *output, const void *data, size_t size)
{
    if (tli_failed(output->memory->error))
        return false;
    if (output->atomic)
        return tli_atomic_write(output->atomic, data, size);
    if (output->sink.buffer)
        return tli_bytes_append(output->memory, &output->bytes, data, size);
    if (size == 0 || output->sink.write(output->sink.user, data, size))
        return true;
    bool has_reason = output->sink.write == tl_stdio_write;
    return tli_fail(output->memory->error, TL_ERR_IO, "cannot write to the sink%s%s",
                    has_reason ? ": " : "", has_reason ? strerror(errno) : "");
}

typedef struct draft_reader {
    tli_file *file;
    uint64_t offset;
    tli_code code;
} draft_reader;

static tl_status read_draft(void *user, void *buffer, size_t capacity, size_t *size)
{
    draft_reader *draft = user;
    if ((draft->code = tli_file_read_at(draft->file, draft->offset, buffer, capacity, size)))
        return TL_ERR_IO;
    draft->offset += *size;
    return TL_OK;
}

static bool reads_back(tli_output *output)
{
    draft_reader draft = {.file = tli_atomic_uncached_draft(output->atomic)};
    if (!draft.file)
        return true;
    /* The reader's memory counts as the writer's. */
    tl_limits limits = output->limits;
    limits.memory = TLI_MAX(tli_memory_left(output->memory), 1);
    tl_read_options options = {
        .struct_size = sizeof options, .allocator = &output->memory->allocator, .limits = &limits};
    tl_reader *reader =
        tl_reader_open_source(&(tl_source){.read = read_draft, .user = &draft}, &options);
    const tl_node *node;
    while (tl_reader_next(reader, &node))
        continue;
    tl_error error;
    if (tl_reader_close(reader, &error))
        return true;
    if (!tli_file_check(output->memory->error, draft.code, "read back",
                        tli_atomic_path(output->atomic)))
        return false;
    tli_error_prepend(&error, "the new %s does not read back: ", tli_atomic_path(output->atomic));
    return tli_fail_with(output->memory->error, &error);
}

static void hand_over_bytes(tli_output *output)
{
    tli_memory *memory = output->memory;
    *output->sink.buffer = (tl_buffer){.data = output->bytes.items,
                                       .size = output->bytes.count,
                                       .private_capacity = output->bytes.capacity,
                                       .private_release = memory->allocator.release,
                                       .private_user = memory->allocator.user};
    memory->used -= output->bytes.capacity;
    output->bytes = (tli_bytes){0};
}

bool tli_output_commit(tli_output *output)
{
    if (tli_failed(output->memory->error))
        return false;
    if (output->atomic)
        return tli_atomic_seal(output->atomic) && (!output->read_back || reads_back(output)) &&
               tli_atomic_commit(output->atomic);
    if (output->sink.buffer)
        hand_over_bytes(output);
    return !output->sink.commit || output->sink.commit(output->sink.user, NULL, NULL) ||
           tli_fail(output->memory->error, TL_ERR_IO, "the sink's commit hook failed");
}

void tli_output_close(tli_output *output)
{
    if (!output)
        return;
    tli_atomic_close(output->atomic);
    TLI_ARRAY_RELEASE(output->memory, &output->bytes);
    tli_release(output->memory, output, sizeof *output);
}
