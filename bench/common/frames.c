#define _POSIX_C_SOURCE 200809L
#include "frames.h"

#include "require.h"

#include <fcntl.h>
#include <lz4frame.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FRAME_ROOM = 2 * BATCH_ROOM
};

struct frame_writer {
    int file;
    LZ4F_cctx *context;
    char frame[sizeof(uint32_t) + FRAME_ROOM];
};

struct frame_reader {
    int file;
    LZ4F_dctx *context;
    char frame[FRAME_ROOM];
    char batch[BATCH_ROOM + BATCH_PADDING];
};

static const LZ4F_preferences_t preferences = {
    .frameInfo = {.blockSizeID = LZ4F_max256KB,
                  .blockMode = LZ4F_blockIndependent,
                  .contentChecksumFlag = LZ4F_contentChecksumEnabled},
    .autoFlush = 1, /* Compresses straight from the batch. */
};

static size_t checked(size_t result)
{
    if (LZ4F_isError(result))
        give_up(LZ4F_getErrorName(result));
    return result;
}

bool write_all(void *file, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(*(int *)file, (const char *)data + done, size - done);
        if (written <= 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

frame_writer *frame_writer_open(int file)
{
    frame_writer *writer = allocated(malloc(sizeof *writer));
    writer->file = file;
    checked(LZ4F_createCompressionContext(&writer->context, LZ4F_VERSION));
    return writer;
}

static void write_frame(frame_writer *writer, size_t size)
{
    uint32_t prefix = (uint32_t)size;
    memcpy(writer->frame, &prefix, sizeof prefix);
    require(write_all(&writer->file, writer->frame, sizeof prefix + size), "cannot write the file");
}

void frame_writer_add(frame_writer *writer, const void *batch, size_t size)
{
    LZ4F_cctx *context = writer->context;
    char *frame = writer->frame + sizeof(uint32_t);
    size_t used = checked(LZ4F_compressBegin(context, frame, FRAME_ROOM, &preferences));
    used +=
        checked(LZ4F_compressUpdate(context, frame + used, FRAME_ROOM - used, batch, size, NULL));
    used += checked(LZ4F_compressEnd(context, frame + used, FRAME_ROOM - used, NULL));
    write_frame(writer, used);
}

void frame_writer_close(frame_writer *writer)
{
    write_frame(writer, 0);
    LZ4F_freeCompressionContext(writer->context);
    free(writer);
}

frame_reader *frame_reader_open(const char *path)
{
    frame_reader *reader = allocated(calloc(1, sizeof *reader));
    reader->file = open(path, O_RDONLY);
    require(reader->file >= 0, "cannot open the file");
    checked(LZ4F_createDecompressionContext(&reader->context, LZ4F_VERSION));
    return reader;
}

static void read_all(int file, void *data, size_t size)
{
    require(read(file, data, size) == (ssize_t)size, "the file is cut");
}

const char *frame_reader_next(frame_reader *reader, size_t *size)
{
    uint32_t prefix = 0;
    read_all(reader->file, &prefix, sizeof prefix);
    *size = 0;
    if (prefix == 0)
        return NULL;
    require(prefix <= FRAME_ROOM, "a frame is too large");
    read_all(reader->file, reader->frame, prefix);
    size_t taken = prefix;
    *size = BATCH_ROOM; /* A whole block of room saves LZ4 a copy. */
    size_t wanted =
        checked(LZ4F_decompress(reader->context, reader->batch, size, reader->frame, &taken, NULL));
    require(wanted == 0 && taken == prefix && *size > 0, "a frame is incomplete");
    return reader->batch;
}

void frame_reader_close(frame_reader *reader)
{
    LZ4F_freeDecompressionContext(reader->context);
    close(reader->file);
    free(reader);
}
