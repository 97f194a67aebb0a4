#include "stream/long_frame.h"

enum {
    PAGE_SIZE = 2 * TLI_CHUNK_SIZE,
    AT_ONCE = TLI_CHUNK_SIZE
};

static tli_fetch busy_if(bool good)
{
    return good ? TLI_FETCH_BUSY : TLI_FETCH_FAILED;
}

static tli_fetch gather_some(tli_long_frame *frame, tli_frames *frames, tli_memory *memory)
{
    tl_bytes part;
    if (!frame->content_size)
        frame->content_size = frames->decompressor.content_size;
    tli_fetch fetch = tli_frames_take_part(frames, memory, &part);
    const uint8_t *bytes = part.data;
    for (size_t i = part.size - TLI_MIN(part.size, sizeof frame->checksum); i < part.size; i++)
        frame->checksum = frame->checksum >> 8 | (uint32_t)bytes[i] << 24;
    for (size_t done = 0, size = 0; done < part.size; done += size, frame->stored += size) {
        size_t used = frame->stored % PAGE_SIZE;
        if (used == 0) {
            uint8_t *page =
                TLI_RESERVE(memory, &frame->pages, 1) ? tli_allocate(memory, PAGE_SIZE) : NULL;
            if (!page)
                return TLI_FETCH_FAILED;
            frame->pages.items[frame->pages.count++] = page;
        }
        size = TLI_MIN(part.size - done, PAGE_SIZE - used);
        memcpy(frame->pages.items[frame->pages.count - 1] + used, bytes + done, size);
    }
    frame->is_gathered = fetch == TLI_FETCHED;
    return frame->is_gathered ? TLI_FETCH_BUSY : fetch;
}

/* Puts up to `*size` bytes at `to`, and sets `*size` to how many. */
static bool decompress(const tli_long_frame *frame, tli_frame_pass *pass, uint8_t *to, size_t *size,
                       tl_error *error)
{
    size_t used = pass->taken % PAGE_SIZE;
    size_t offered = TLI_MIN(frame->stored - pass->taken, PAGE_SIZE - used);
    tl_bytes from = {offered ? frame->pages.items[pass->taken / PAGE_SIZE] + used : to, offered};
    *size = TLI_MIN(*size, frame->content_size - pass->given);
    if (!tli_frame_read_some(&pass->decompressor, &from, to, size, error))
        return false;
    pass->taken += offered - from.size;
    pass->given += *size;
    return true;
}

/* Decompresses bytes that are at most digested. */
static bool pass_over_some(tli_long_frame *frame, tli_frame_pass *pass, tli_memory *memory)
{
    size_t size = AT_ONCE;
    if ((!frame->waste && !(frame->waste = tli_allocate(memory, size))) ||
        !decompress(frame, pass, frame->waste, &size, memory->error))
        return false;
    if (frame->is_end)
        tli_declared_add_bytes(&frame->declared, frame->waste, size);
    return true;
}

static bool extend_piece(tli_long_frame *frame, tli_memory *memory, tli_bytes *content)
{
    size_t missing = frame->piece_size - content->count;
    size_t size = TLI_MIN(missing, AT_ONCE);
    if (!TLI_RESERVE(memory, content, missing + TLI_SLACK) ||
        !decompress(frame, &frame->reading, content->items + content->count, &size, memory->error))
        return false;
    content->count += size;
    return true;
}

/* The record at `at` fills the frame. */
static bool note_end(tli_long_frame *frame, const tli_bytes *content, const uint8_t *at)
{
    frame->is_end = tli_end_peek(at, content->items + content->count, &frame->end);
    if (frame->is_end) {
        frame->declared.count = frame->end.declaration_count;
        tli_declared_add_bytes(&frame->declared, frame->end.declarations.data,
                               frame->end.declarations.size);
    }
    return frame->is_end;
}

/* Moves the piece's end on towards that of the last record that starts in it. A length that is
 * wrong is left for the decoder to refuse. */
static void find_piece_end(tli_long_frame *frame, const tli_bytes *content)
{
    size_t start = frame->reading.given - content->count;
    size_t most = frame->content_size - start;
    while (frame->walked < content->count) {
        const uint8_t *at = content->items + frame->walked;
        if (!tli_is_major(*at, TLI_UNSIGNED))
            return;
        size_t item = frame->walked + 1 + (*at < 24 ? 0 : (size_t)1 << (*at - 24));
        if (item > content->count) {
            frame->piece_size = TLI_MIN(item, most);
            return;
        }
        uint64_t length = tli_argument_read(&at);
        if (length > most - item || (start == 0 && frame->walked == TLI_CHUNK_HEAD_SIZE &&
                                     length == most - item && note_end(frame, content, at)))
            return;
        frame->walked = item + (size_t)length;
    }
    frame->piece_size = frame->walked;
}

tli_fetch tli_long_frame_next(tli_long_frame *frame, tli_frames *frames, tli_memory *memory,
                              tli_bytes *content)
{
    tli_frame_pass *reading = &frame->reading;
    if (!frame->is_gathered)
        return gather_some(frame, frames, memory);
    if (!frame->piece_size) {
        frame->piece_size = TLI_MIN(frame->content_size - reading->given, TLI_CHUNK_SIZE);
        frame->walked = content->count = 0;
    }
    if (content->count < frame->piece_size) {
        if (!extend_piece(frame, memory, content))
            return TLI_FETCH_FAILED;
        if (content->count == frame->piece_size)
            find_piece_end(frame, content);
        return TLI_FETCH_BUSY;
    }
    tli_frame_pass *last =
        frame->is_end || reading->given == frame->content_size ? reading : &frame->checking;
    if (!last->decompressor.complete)
        return busy_if(pass_over_some(frame, last, memory));
    frame->piece_size = 0;
    return TLI_FETCHED;
}

bool tli_long_frame_release_some(tli_long_frame *frame, tli_memory *memory)
{
    if (frame->pages.count) {
        tli_release_bulk(memory, frame->pages.items[--frame->pages.count], PAGE_SIZE);
        return true;
    }
    TLI_ARRAY_RELEASE(memory, &frame->pages);
    tli_release(memory, frame->waste, AT_ONCE);
    tli_decompressor_release(&frame->reading.decompressor);
    tli_decompressor_release(&frame->checking.decompressor);
    *frame = (tli_long_frame){0};
    return false;
}
