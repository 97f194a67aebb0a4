/* CBOR, one head at a time. libcbor decodes and encodes whatever happens once or is free-form. The
 * inline reader and writer serve what every node repeats, and the fuzzer holds them equal to it.
 * They touch up to TLI_LONGEST_HEAD bytes, however short the head. */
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

/* ---- Through libcbor ---- */

/* Returns null, or a few words on what is wrong. A length or a count is never more than the bytes
 * left. */
const char *tli_head_decode(const uint8_t *at, const uint8_t *end, tli_head *head);
/* These return the end of what they wrote: the shortest head, or a zero of this type whose argument
 * takes `width` bytes. */
uint8_t *tli_head_encode(uint8_t *at, tli_major major, uint64_t argument);
uint8_t *tli_zero_encode(uint8_t *at, tl_type type, size_t width);

/* ---- Inline ---- */

/* Whether a head that starts so is a well-formed one of this major type, with a definite length. */
TLI_INLINE bool tli_is_major(uint8_t initial, tli_major major)
{
    return (unsigned)(initial - (major << 5)) < 28;
}

/* The argument of the well-formed head at `*at`, which moves past the head. */
TLI_INLINE uint64_t tli_argument_read(const uint8_t **at)
{
    unsigned info = *(*at)++ & 31U;
    if (info < 24)
        return info;
    static const uint8_t widths[] = {1, 2, 4, 8, 56, 48, 32, 0};
    uint64_t argument = tli_load_be64(*at) >> widths[info - 24 + 4];
    *at += widths[info - 24];
    return argument;
}

/* The head at `at`, in bytes that have been checked. */
TLI_INLINE tli_head tli_head_at(const uint8_t *at)
{
    tli_head head = {0, at, (tli_major)(*at >> 5), false};
    head.argument = tli_argument_read(&head.next);
    if (head.major == TLI_BYTES || head.major == TLI_TEXT)
        head.next += head.argument;
    else if (*at >= TLI_F16)
        head.major = TLI_FLOAT;
    else if (head.major == TLI_SIMPLE)
        head.argument = *at;
    return head;
}

/* False, with nothing to say why, unless the head is one that the format allows. */
TLI_INLINE bool tli_head_read(const uint8_t *at, const uint8_t *end, tli_head *head)
{
    if (at >= end || (*at & 31) >= 28 || (*at >= 0xe0 && (*at < TLI_FALSE || *at == 0xf8)))
        return false;
    const uint8_t *next = at;
    uint64_t argument = tli_argument_read(&next);
    bool counts = (unsigned)(*at >> 5) - TLI_BYTES <= TLI_MAP - TLI_BYTES;
    if (next > end || (counts && argument > (size_t)(end - next)))
        return false;
    *head = tli_head_at(at);
    return true;
}

/* The end of the checked item at `at`. */
const uint8_t *tli_container_end(const uint8_t *at);

TLI_INLINE const uint8_t *tli_item_end(const uint8_t *at)
{
    unsigned major = *at >> 5;
    if (major >= TLI_LIST && major <= TLI_TAG)
        return tli_container_end(at);
    uint64_t argument = tli_argument_read(&at);
    return major == TLI_BYTES || major == TLI_TEXT ? at + argument : at;
}

/* The writers return the end of what they wrote. `width` is 1, 2, 4 or 8. */
TLI_INLINE uint8_t *tli_wide_write(uint8_t *at, unsigned major, uint64_t argument, size_t width)
{
    at[0] = (uint8_t)(major << 5 | (24 + (width == 8 ? 3 : width / 2)));
    tli_store_be(at + 1, argument << (64 - 8 * width), 8);
    return at + 1 + width;
}

/* The shortest head. */
TLI_INLINE uint8_t *tli_head_write(uint8_t *at, tli_major major, uint64_t argument)
{
    if (TLI_LIKELY(argument < 24)) {
        *at = (uint8_t)((unsigned)major << 5 | argument);
        return at + 1;
    }
    return argument <= UINT8_MAX    ? tli_wide_write(at, major, argument, 1)
           : argument > UINT32_MAX  ? tli_wide_write(at, major, argument, 8)
           : argument <= UINT16_MAX ? tli_wide_write(at, major, argument, 2)
                                    : tli_wide_write(at, major, argument, 4);
}

#endif
