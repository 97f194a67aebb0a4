#include "stream/frames.h"

enum {
    BODY_BUFFER = 3 * TLI_CHUNK_SIZE
};

static size_t buffered(const tli_frames *frames)
{
    return frames->buffer.count - frames->start;
}

/* Buffers `size` bytes, or all that there are. */
static tli_fetch fill(tli_frames *frames, tli_memory *memory, size_t size, tl_error *error)
{
    tli_bytes *buffer = &frames->buffer;
    while (buffered(frames) < size && !frames->input_ended) {
        if (frames->start && size > buffer->capacity - frames->start) {
            memmove(buffer->items, buffer->items + frames->start, buffered(frames));
            buffer->count -= frames->start;
            frames->start = 0;
        }
        size_t missing = size - buffered(frames);
        if (size > buffer->capacity && !memory)
            return TLI_FETCH_NO_ROOM;
        if (size > buffer->capacity && !TLI_RESERVE(memory, buffer, missing))
            return TLI_FETCH_FAILED;
        size_t room = TLI_MIN(buffer->capacity - buffer->count, TLI_MAX(missing, BODY_BUFFER));
        size_t got = 0;
        tl_status status = tli_input_read(frames->input, buffer->items + buffer->count,
                                          frames->read_ahead ? room : missing, &got, error);
        if (status != TL_OK)
            return status == TL_AGAIN ? TLI_FETCH_AGAIN : TLI_FETCH_FAILED;
        buffer->count += got;
        frames->input_ended = got == 0;
    }
    return TLI_FETCHED;
}

static const uint8_t *consume(tli_frames *frames, size_t size)
{
    const uint8_t *bytes = frames->buffer.items + frames->start;
    frames->start += size;
    frames->offset += size;
    return bytes;
}

tli_fetch tli_frames_take(tli_frames *frames, tli_memory *memory, const uint8_t **bytes,
                          size_t *size)
{
    tli_fetch fetch = fill(frames, memory, *size, memory->error);
    if (fetch == TLI_FETCHED) {
        *size = TLI_MIN(*size, buffered(frames));
        *bytes = consume(frames, *size);
    }
    return fetch;
}

static tli_fetch truncated(const tli_frames *frames, tl_error *error)
{
    tli_fail(error, TL_ERR_TRUNCATED,
             "the file is truncated: it stops inside a frame, after %" PRIu64 " bytes",
             frames->offset + buffered(frames));
    return TLI_FETCH_FAILED;
}

/* Buffers the whole frame, and gives its size. */
static tli_fetch gather(tli_frames *frames, tli_memory *memory, size_t *size, tl_error *error)
{
    for (;;) {
        *size = tli_frame_measure(&frames->decompressor, frames->buffer.items + frames->start,
                                  buffered(frames), frames->limits, error);
        if (*size == 0)
            return TLI_FETCH_FAILED;
        if (frames->stops_at_long && frames->decompressor.measured &&
            frames->decompressor.content_size > TLI_LONGEST_WHOLE)
            return TLI_FETCH_LONG;
        if (*size <= buffered(frames))
            return TLI_FETCHED;
        if (frames->input_ended && buffered(frames) == 0)
            return TLI_FETCH_ENDED;
        if (frames->input_ended)
            return truncated(frames, error);
        tli_fetch fetch = fill(frames, memory, *size, error);
        if (fetch != TLI_FETCHED)
            return fetch;
    }
}

tli_fetch tli_frames_next(tli_frames *frames, tli_memory *memory, tli_bytes *content,
                          uint32_t *checksum, tl_error *error)
{
    size_t size;
    tli_fetch fetch = gather(frames, memory, &size, error);
    if (fetch != TLI_FETCHED)
        return fetch;
    size_t content_size = frames->decompressor.content_size;
    content->count = 0;
    if (content->capacity < content_size + TLI_SLACK) {
        if (!memory)
            return TLI_FETCH_NO_ROOM;
        TLI_ARRAY_RELEASE(memory, content);
        if (!TLI_RESERVE(memory, content, content_size + TLI_SLACK))
            return TLI_FETCH_FAILED;
    }
    const uint8_t *frame = consume(frames, size);
    if (!tli_frame_read(&frames->decompressor, frame, content->items, content->capacity, error))
        return TLI_FETCH_FAILED;
    content->count = content_size;
    *checksum = tli_frame_checksum(frame + size);
    return TLI_FETCHED;
}

tli_fetch tli_frames_take_part(tli_frames *frames, tli_memory *memory, tl_bytes *part)
{
    tli_decompressor *decompressor = &frames->decompressor;
    size_t needed = tli_frame_measure(decompressor, frames->buffer.items + frames->start,
                                      buffered(frames), frames->limits, memory->error);
    size_t size = TLI_MIN(decompressor->measured - decompressor->passed, buffered(frames));
    *part = (tl_bytes){NULL, 0};
    if (needed == 0)
        return TLI_FETCH_FAILED;
    if (size == 0) {
        tli_fetch fetch =
            frames->input_ended
                ? truncated(frames, memory->error)
                : fill(frames, memory, TLI_MIN(needed, TLI_CHUNK_SIZE), memory->error);
        return fetch == TLI_FETCHED ? TLI_FETCH_BUSY : fetch;
    }
    *part = (tl_bytes){consume(frames, size), size};
    decompressor->passed += size;
    if (!decompressor->complete || decompressor->passed < decompressor->measured)
        return TLI_FETCH_BUSY;
    tli_decompressor_release(decompressor);
    return TLI_FETCHED;
}

bool tli_frames_begin_body(tli_frames *frames, tli_memory *memory)
{
    frames->read_ahead = true;
    return TLI_RESERVE(memory, &frames->buffer, BODY_BUFFER);
}

void tli_frames_release(tli_frames *frames, tli_memory *memory)
{
    tli_input_close(frames->input);
    tli_decompressor_release(&frames->decompressor);
    TLI_ARRAY_RELEASE(memory, &frames->buffer);
}
