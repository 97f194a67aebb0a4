#include "format/frame.h"

#include <lz4frame.h>

enum {
    HEAD_SIZE = 15,
    WORD = 4,
    BEST_RATIO = 255
};

const uint8_t tli_frame_mark[TLI_FRAME_MARK_SIZE] = {0x04, 0x22, 0x4d, 0x18, 0x6c, 0x40};

/* The most content that a frame can have under these limits. */
static uint64_t most_content(const tl_limits *limits)
{
    return TLI_CHUNK_SIZE + TLI_MAX(limits->node_size, limits->schema_size);
}

/* The bytes up to the middle of the next frame mark, or all of them. */
static size_t size_before_mark(const uint8_t *data, size_t size)
{
    enum {
        RARE = 2
    }; /* The index of a byte of the mark that is rare in CBOR. */
    for (size_t i = 0; i + TLI_FRAME_MARK_SIZE <= size; i++) {
        const uint8_t *found =
            memchr(data + i + RARE, tli_frame_mark[RARE], size - TLI_FRAME_MARK_SIZE - i + 1);
        if (!found)
            break;
        i = (size_t)(found - data) - RARE;
        if (memcmp(data + i, tli_frame_mark, TLI_FRAME_MARK_SIZE) == 0)
            return i + RARE;
    }
    return size;
}

static bool wrote(tli_memory *memory, tli_bytes *frame, size_t result)
{
    /* With room for the worst case, only LZ4's own allocations can fail. */
    if (LZ4F_isError(result))
        return tli_fail(memory->error, TL_ERR_MEMORY, "LZ4: %s", LZ4F_getErrorName(result));
    frame->count += result;
    return true;
}

bool tli_frame_write(tli_compressor *compressor, tli_memory *memory, tli_bytes *frame,
                     tl_bytes content, bool may_hold_save)
{
    LZ4F_preferences_t preferences = {
        .frameInfo = {.blockSizeID = LZ4F_max64KB,
                      .blockMode = LZ4F_blockIndependent,
                      .contentChecksumFlag = LZ4F_contentChecksumEnabled,
                      .contentSize = content.size},
        .compressionLevel = TLI_MAX(compressor->level, -65535),
        .autoFlush = 1};
    if (!compressor->context &&
        !wrote(memory, frame, LZ4F_createCompressionContext(&compressor->context, LZ4F_VERSION)))
        return false;
    LZ4F_cctx *context = compressor->context;
    if (!TLI_RESERVE(memory, frame,
                     LZ4F_HEADER_SIZE_MAX + LZ4F_compressBound(content.size, &preferences)) ||
        !wrote(memory, frame,
               LZ4F_compressBegin(context, frame->items + frame->count, LZ4F_HEADER_SIZE_MAX,
                                  &preferences)))
        return false;
    /* Each update ends a block, and the next block's size then cuts the mark in two. */
    const uint8_t *at = content.data;
    for (size_t left = content.size; left > 0;) {
        size_t size = may_hold_save ? size_before_mark(at, left) : left;
        size_t room = LZ4F_compressBound(size, &preferences);
        if (!TLI_RESERVE(memory, frame, room) ||
            !wrote(memory, frame,
                   LZ4F_compressUpdate(context, frame->items + frame->count, room, at, size, NULL)))
            return false;
        at += size;
        left -= size;
    }
    return wrote(memory, frame,
                 LZ4F_compressEnd(context, frame->items + frame->count,
                                  frame->capacity - frame->count, NULL));
}

void tli_compressor_release(tli_compressor *compressor)
{
    LZ4F_freeCompressionContext(compressor->context);
    compressor->context = NULL;
}

static bool damaged(tl_error *error, const char *problem)
{
    return tli_fail(error, TL_ERR_DAMAGED, "the file is damaged: %s", problem);
}

/* LZ4 tells its errors apart only by name in its stable API. */
static bool lz4_failed(tl_error *error, size_t result, const char *problem)
{
    if (strstr(LZ4F_getErrorName(result), "allocation"))
        return tli_fail(error, TL_ERR_MEMORY, "LZ4 is out of memory");
    return damaged(error, problem);
}

static bool has_context(tli_decompressor *decompressor, tl_error *error)
{
    return decompressor->context ||
           !LZ4F_isError(LZ4F_createDecompressionContext(&decompressor->context, LZ4F_VERSION)) ||
           tli_fail(error, TL_ERR_MEMORY, "LZ4 is out of memory");
}

static bool read_head(tli_decompressor *decompressor, const uint8_t *frame, const tl_limits *limits,
                      tl_error *error)
{
    if (!has_context(decompressor, error))
        return false;
    LZ4F_frameInfo_t info;
    size_t size = HEAD_SIZE;
    size_t result = LZ4F_getFrameInfo(decompressor->context, &info, frame, &size);
    if (LZ4F_isError(result))
        return lz4_failed(error, result, "a frame's header fails its checksum");
    if (info.contentSize > most_content(limits))
        return tli_fail_limit(error, "a frame's size", "node_size", limits->node_size);
    decompressor->content_size = (size_t)info.contentSize;
    decompressor->measured = HEAD_SIZE;
    decompressor->stored = 0;
    return true;
}

size_t tli_frame_measure(tli_decompressor *decompressor, const uint8_t *frame, size_t size,
                         const tl_limits *limits, tl_error *error)
{
    if (!decompressor->measured) {
        if (size && memcmp(frame, tli_frame_mark, TLI_MIN(size, TLI_FRAME_MARK_SIZE)) != 0)
            return damaged(error, "no frame starts where one should");
        if (size < HEAD_SIZE)
            return HEAD_SIZE + WORD;
        if (!read_head(decompressor, frame, limits, error))
            return 0;
    }
    while (!decompressor->complete) {
        size_t at = decompressor->measured - decompressor->passed;
        if (size < at + WORD)
            return at + WORD;
        uint32_t word = tli_load_le32(frame + at);
        size_t block = word & INT32_MAX;
        decompressor->complete = word == 0;
        decompressor->stored += block;
        decompressor->measured += WORD + (word ? block : WORD);
        /* A block is never stored larger than it is, and the rest bounds a frame of tiny ones. */
        if (block > TLI_CHUNK_SIZE || decompressor->stored > decompressor->content_size ||
            decompressor->measured / 2 > decompressor->content_size + HEAD_SIZE)
            return damaged(error, "a block's size is impossible");
    }
    if (decompressor->content_size / BEST_RATIO > decompressor->stored)
        return damaged(error, "a frame is too short for the content that it declares");
    return decompressor->measured - decompressor->passed;
}

bool tli_frame_read(tli_decompressor *decompressor, const uint8_t *frame, uint8_t *content,
                    size_t capacity, tl_error *error)
{
    size_t expected = decompressor->measured - HEAD_SIZE;
    size_t taken = expected;
    decompressor->measured = 0;
    decompressor->complete = false;
    size_t result =
        LZ4F_decompress(decompressor->context, content, &capacity, frame + HEAD_SIZE, &taken, NULL);
    if (result == 0 && taken == expected && capacity == decompressor->content_size)
        return true;
    return lz4_failed(error, result, "a frame fails its checksum");
}

bool tli_frame_read_some(tli_decompressor *decompressor, tl_bytes *from, uint8_t *to, size_t *size,
                         tl_error *error)
{
    size_t taken = from->size;
    if (!has_context(decompressor, error))
        return false;
    size_t result = LZ4F_decompress(decompressor->context, to, size, from->data, &taken, NULL);
    if (LZ4F_isError(result) || (result && !taken && !*size))
        return lz4_failed(error, result, "a frame fails its checksum");
    *from = (tl_bytes){(const uint8_t *)from->data + taken, from->size - taken};
    decompressor->complete = result == 0;
    return true;
}

void tli_decompressor_release(tli_decompressor *decompressor)
{
    LZ4F_freeDecompressionContext(decompressor->context);
    *decompressor = (tli_decompressor){0};
}
