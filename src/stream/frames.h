/* The bytes of an input, one checked frame at a time. After TL_AGAIN, the same call resumes. */
#ifndef TLI_FRAMES_H
#define TLI_FRAMES_H

#include "format/frame.h"
#include "stream/input.h"

enum {
    TLI_LONGEST_WHOLE = 2 * TLI_CHUNK_SIZE
};

typedef struct tli_frames {
    tli_input *input;
    const tl_limits *limits;
    tli_decompressor decompressor;
    tli_bytes buffer;
    size_t start;    /* The first byte in the buffer that is not consumed. */
    uint64_t offset; /* The same byte in the file. */
    bool read_ahead; /* Fill the buffer, rather than read just what is needed. */
    bool input_ended;
    bool stops_at_long; /* tli_frames_next leaves a long frame to be taken in parts. */
} tli_frames;

typedef enum tli_fetch {
    TLI_FETCHED,
    TLI_FETCH_AGAIN,
    TLI_FETCH_BUSY,    /* A little has been done, and there is more. */
    TLI_FETCH_LONG,    /* The next frame has more than TLI_LONGEST_WHOLE bytes of content. */
    TLI_FETCH_ENDED,   /* The input ended before the first byte. */
    TLI_FETCH_NO_ROOM, /* A buffer must grow, and `memory` is null. */
    TLI_FETCH_FAILED
} tli_fetch;

/* Gives the next `*size` bytes, or fewer if the input ends first. */
tli_fetch tli_frames_take(tli_frames *frames, tli_memory *memory, const uint8_t **bytes,
                          size_t *size);
/* Replaces `content` with the next frame's, with TLI_SLACK to spare. Errors have no place. */
tli_fetch tli_frames_next(tli_frames *frames, tli_memory *memory, tli_bytes *content,
                          uint32_t *checksum, tl_error *error);
/* Gives the next stored bytes of a long frame: TLI_FETCHED with the last, TLI_FETCH_BUSY before. */
tli_fetch tli_frames_take_part(tli_frames *frames, tli_memory *memory, tl_bytes *part);
/* Makes the buffer large enough for any ordinary chunk, and reads ahead from now on. */
bool tli_frames_begin_body(tli_frames *frames, tli_memory *memory);
void tli_frames_release(tli_frames *frames, tli_memory *memory);

#endif
