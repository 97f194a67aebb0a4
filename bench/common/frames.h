/** The files of Treeline's rivals: batches as LZ4 frames with content checksums, each behind its
 *  size. A failure ends the program. */
#ifndef BENCH_FRAMES_H
#define BENCH_FRAMES_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    /** A batch ends with the node that takes it past this size, as Treeline's chunks do. */
    BATCH_SIZE = 64 << 10,
    /** No batch is larger. */
    BATCH_ROOM = 256 << 10,
    /** Readable bytes after each batch, so that a decoder can check its bounds once a node. */
    BATCH_PADDING = 512
};

/** The `write` of a tl_sink whose `user` points to a file descriptor. */
bool write_all(void *file, const void *data, size_t size);

typedef struct frame_writer frame_writer;

frame_writer *frame_writer_open(int file);
void frame_writer_add(frame_writer *writer, const void *batch, size_t size);
/** Writes the mark without which a file counts as cut, and leaves the file open. */
void frame_writer_close(frame_writer *writer);

typedef struct frame_reader frame_reader;

frame_reader *frame_reader_open(const char *path);
/** The next batch, checked, aligned and valid until the next call; null at the end. */
const char *frame_reader_next(frame_reader *reader, size_t *size);
void frame_reader_close(frame_reader *reader);

#ifdef __cplusplus
}
#endif
#endif
