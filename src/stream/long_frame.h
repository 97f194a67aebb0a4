/* A frame too long to be read in one go, given out in pieces of whole records. Its stored bytes are
 * gathered first. No piece is given before the checksum is known to be right, so a frame of several
 * pieces is decompressed twice. */
#ifndef TLI_LONG_FRAME_H
#define TLI_LONG_FRAME_H

#include "format/schema.h"
#include "stream/frames.h"

/* One decompression. */
typedef struct tli_frame_pass {
    tli_decompressor decompressor;
    size_t taken;
    size_t given;
} tli_frame_pass;

/* Zeroed, it is not in use. */
typedef struct tli_long_frame {
    size_t content_size;
    TLI_ARRAY(uint8_t *) pages;
    size_t stored;
    bool is_gathered;
    uint32_t checksum;

    tli_frame_pass reading;
    tli_frame_pass checking;
    uint8_t *waste;    /* For what is decompressed and not kept. */
    size_t piece_size; /* As far as is known. Zero between pieces. */
    size_t walked;     /* Where the piece's next record starts. */

    /* An end record is not kept. The one piece is then what comes before its declarations. */
    bool is_end;
    tli_end end;
    tli_declared declared;
} tli_long_frame;

/* Does a little towards the next piece, which replaces `content` and has TLI_SLACK to spare. Call
 * it first when `frames` has given TLI_FETCH_LONG. */
tli_fetch tli_long_frame_next(tli_long_frame *frame, tli_frames *frames, tli_memory *memory,
                              tli_bytes *content);

TLI_INLINE bool tli_long_frame_has_ended(const tli_long_frame *frame)
{
    return frame->reading.decompressor.complete && !frame->piece_size;
}

/* Frees a little. False once nothing is left, and it is as if zeroed. */
bool tli_long_frame_release_some(tli_long_frame *frame, tli_memory *memory);

#endif
