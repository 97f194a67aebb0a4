/* CBOR, one head at a time. libcbor is the general path and the reference. With TLI_FAST_PATH,
 * well-formed heads of the common kinds are coded inline, which is several times quicker. */
#ifndef TLI_HEAD_H
#define TLI_HEAD_H

#include "cbor/wire.h"

/* The first seven are CBOR's major types. */
typedef enum tli_major {
    TLI_UNSIGNED,
    TLI_NEGATIVE,
    TLI_BYTES,
    TLI_TEXT,
    TLI_LIST,
    TLI_MAP,
    TLI_TAG,
    TLI_SIMPLE, /* The argument is the whole byte, TLI_FALSE to TLI_UNDEFINED. */
    TLI_FLOAT,  /* The argument is its bits. */
    TLI_BREAK
} tli_major;

typedef struct tli_head {
    uint64_t argument;
    const uint8_t *next; /* After the head, and after a string's content. */
    tli_major major;
    bool indefinite;
} tli_head;

/* These return null, or a few words on what is wrong. A length or a count is never more than the
 * bytes left. */
const char *tli_head_decode(const uint8_t *at, const uint8_t *end, tli_head *token);

TLI_INLINE const char *tli_head_read(const uint8_t *at, const uint8_t *end, tli_head *token)
{
    if (TLI_FAST_PATH && at < end && *at < 0xe0 && (*at & 31) < 28) {
        unsigned info = *at & 31U;
        size_t extra = info < 24 ? 0 : (size_t)1 << (info - 24);
        if (extra < (size_t)(end - at)) {
            uint64_t argument = extra ? 0 : info;
            for (size_t i = 1; i <= extra; i++)
                argument = argument << 8 | at[i];
            *token = (tli_head){argument, at + 1 + extra, (tli_major)(*at >> 5), false};
            if (token->major < TLI_BYTES || token->major == TLI_TAG)
                return NULL;
            if (argument <= (size_t)(end - token->next)) {
                token->next += token->major <= TLI_TEXT ? argument : 0;
                return NULL;
            }
        }
    }
    return tli_head_decode(at, end, token);
}

/* The head at `at`, in bytes that have been checked. */
TLI_INLINE tli_head tli_head_at(const uint8_t *at, const uint8_t *end)
{
    tli_head token;
    (void)tli_head_read(at, end, &token);
    return token;
}

/* The end of the checked item at `at`. */
const uint8_t *tli_item_end(const uint8_t *at, const uint8_t *end);

/* These write the shortest head, may touch TLI_LONGEST_HEAD bytes, and return its end. */
uint8_t *tli_head_write_general(uint8_t *at, tli_major major, uint64_t argument);

TLI_INLINE uint8_t *tli_head_write(uint8_t *at, tli_major major, uint64_t argument)
{
    if (!TLI_FAST_PATH)
        return tli_head_write_general(at, major, argument);
    /* Widths vary from value to value, so they are computed, not branched on. */
    unsigned wider = (unsigned)(argument > UINT8_MAX) + (unsigned)(argument > UINT16_MAX) +
                     (unsigned)(argument > UINT32_MAX);
    bool follows = argument >= 24;
    at[0] = (uint8_t)((unsigned)major << 5 | (follows ? 24 + wider : (unsigned)argument));
    tli_store_be64(at + 1, argument << (64 - (8U << wider)));
    return at + 1 + ((size_t)follows << wider);
}

/* The same for an argument that is nearly always below 24. */
TLI_INLINE uint8_t *tli_small_head_write(uint8_t *at, tli_major major, uint64_t argument)
{
    if (!TLI_FAST_PATH || TLI_UNLIKELY(argument >= 24))
        return tli_head_write(at, major, argument);
    *at = (uint8_t)((unsigned)major << 5 | argument);
    return at + 1;
}

/* A file's ids tend to be all sparse or all dense, so this branch is a safe bet. */
TLI_INLINE uint8_t *tli_id_write(uint8_t *at, uint64_t id)
{
    if (!TLI_FAST_PATH || id <= UINT32_MAX)
        return tli_small_head_write(at, TLI_UNSIGNED, id);
    at[0] = TLI_UNSIGNED << 5 | 27;
    tli_store_be64(at + 1, id);
    return at + TLI_LONGEST_HEAD;
}

TLI_INLINE uint8_t *tli_signed_write(uint8_t *at, int64_t value)
{
    uint64_t negative = (uint64_t)value >> 63;
    return tli_head_write(at, (tli_major)negative, (uint64_t)value ^ (0 - negative));
}

TLI_INLINE uint8_t *tli_bool_write(uint8_t *at, bool value)
{
    *at = value ? TLI_TRUE : TLI_FALSE;
    return at + 1;
}

/* `initial` is TLI_F16, TLI_F32 or TLI_F64. libcbor's encoders alter NaNs, so they are not used. */
TLI_INLINE uint8_t *tli_float_write(uint8_t *at, uint8_t initial, uint64_t bits)
{
    unsigned size = 2U << (initial - TLI_F16);
    at[0] = initial;
    tli_store_be64(at + 1, bits << (64 - 8 * size));
    return at + 1 + size;
}

#endif
