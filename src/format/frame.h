/* LZ4 frames of the one shape that the format allows: independent blocks of up to 64 KiB, with the
 * content's size and checksum. */
#ifndef TLI_FRAME_H
#define TLI_FRAME_H

#include "base/array.h"
#include "cbor/wire.h"

/* The magic number and the flags, with which every such frame starts. */
enum {
    TLI_FRAME_MARK_SIZE = 6
};
extern const uint8_t tli_frame_mark[TLI_FRAME_MARK_SIZE];

typedef struct tli_compressor {
    struct LZ4F_cctx_s *context;
    int32_t level;
} tli_compressor;

/* Appends a frame to `frame`. If the content may hold another save, no frame of that one is left
 * whole in the file, where salvage would mistake it for a chunk. */
bool tli_frame_write(tli_compressor *compressor, tli_memory *memory, tli_bytes *frame,
                     tl_bytes content, bool may_hold_save);
void tli_compressor_release(tli_compressor *compressor);

/* The checksum of the frame that ends at `end`. */
TLI_INLINE uint32_t tli_frame_checksum(const uint8_t *end)
{
    return tli_load_le32(end - 4);
}

/* Reads one frame at a time. Zeroed, it is ready. */
typedef struct tli_decompressor {
    struct LZ4F_dctx_s *context;
    size_t content_size; /* Known once `measured` is not zero. */
    size_t measured;     /* The bytes up to the next block, or the frame's size. */
    size_t stored;       /* The bytes in blocks so far. */
    size_t passed;       /* The bytes that the caller has moved past. */
    bool complete;
} tli_decompressor;

/* Finds out how long a frame is. `size` of its bytes are at `frame`, from `passed` on. Returns how
 * many it needs there to go on, which once it is `complete` are all the rest; zero on failure. */
size_t tli_frame_measure(tli_decompressor *decompressor, const uint8_t *frame, size_t size,
                         const tl_limits *limits, tl_error *error);
/* Decompresses and checks a frame that is measured. `content` has `capacity` bytes, which is at
 * least `content_size`; a whole chunk's worth saves a copy. */
bool tli_frame_read(tli_decompressor *decompressor, const uint8_t *frame, uint8_t *content,
                    size_t capacity, tl_error *error);
/* Decompresses a measured frame bit by bit from its first byte, with a decompressor of its own.
 * Moves `*from` on, and `*size` from the room at `to` to what was put there. Sets `complete` once
 * the frame has ended and is checked. */
bool tli_frame_read_some(tli_decompressor *decompressor, tl_bytes *from, uint8_t *to, size_t *size,
                         tl_error *error);
/* Also makes it ready for another frame after a failure. */
void tli_decompressor_release(tli_decompressor *decompressor);

#endif
