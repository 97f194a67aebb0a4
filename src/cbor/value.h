/* Views of checked CBOR. The 8 bytes after it must be readable. */
#ifndef TLI_VALUE_H
#define TLI_VALUE_H

#include "base/array.h"
#include "cbor/head.h"

/* A file's names by number. Each ends with a NUL; one that was lost has null data. */
typedef TLI_ARRAY(tl_text) tli_names;

/* What the values of one node share. */
typedef struct tli_scope {
    tl_error *error;
    const tli_names *names;
    /* Optional. Adds the place to an error that has just been recorded. */
    void (*place)(struct tli_scope *scope, uint32_t field);
    void *owner; /* For `place`. */
} tli_scope;

/* The item from `at` to `end`, in a field of type `declared`. Use TL_TYPE_ABSENT for an item that
 * is no field. */
tl_value tli_value_make(tli_scope *scope, uint32_t field, tl_type declared, const uint8_t *at,
                        const uint8_t *end);

/* Records a failure of `value`'s handle, and returns false. */
bool tli_value_fail(tl_value value, tl_status status, const char *format, ...) TLI_PRINTF(3, 4);
bool tli_value_mismatch(tl_value value, const char *wanted);
/* As tl_value_text and tl_value_bytes, but neither takes the other's type. */
tl_text tli_value_utf8(tl_value value);
tl_bytes tli_value_raw(tl_value value);

/* Store `value` as an integer or a float of `size` bytes, or fail. */
bool tli_value_to_integer(tl_value value, bool is_signed, void *to, size_t size);
bool tli_value_to_float(tl_value value, void *to, size_t size);

TLI_INLINE bool tli_is_negative(tl_value value)
{
    return value.type == TL_TYPE_INT && value.private_bits > INT64_MAX;
}

TLI_INLINE bool tli_text_is(tl_text text, const char *word)
{
    return text.size ? *text.data == *word && text.size == strlen(word) &&
                           memcmp(text.data, word, text.size) == 0
                     : !*word;
}

/* An integer of 1, 2, 4 or 8 bytes, at any alignment. */
TLI_INLINE void tli_store_bits(void *to, size_t size, uint64_t bits)
{
    if (size == 8)
        memcpy(to, &bits, 8);
    else if (size == 4)
        memcpy(to, &(uint32_t){(uint32_t)bits}, 4);
    else if (size == 2)
        memcpy(to, &(uint16_t){(uint16_t)bits}, 2);
    else
        memcpy(to, &(uint8_t){(uint8_t)bits}, 1);
}

TLI_INLINE uint64_t tli_load_bits(const void *from, size_t size)
{
    uint64_t wide;
    uint32_t word;
    uint16_t half;
    if (size == 8)
        return memcpy(&wide, from, 8), wide;
    if (size == 4)
        return memcpy(&word, from, 4), word;
    if (size == 2)
        return memcpy(&half, from, 2), half;
    return *(const uint8_t *)from;
}

/* Whether an `element` holds every number that a `stored` can. */
TLI_INLINE bool tli_widens(tl_element stored, tl_element element)
{
    return stored == element ||
           (stored < element &&
            (element <= TL_I64 ? !tli_is_signed(stored) || tli_is_signed(element)
                               : stored == TL_F32) &&
            tli_element_size(stored) < tli_element_size(element));
}

/* Copies packed numbers, which widen to `element`. */
void tli_widen(void *to, tl_element element, const uint8_t *from, tl_element stored, size_t count);

/* All ones in the low `size` bytes. */
TLI_INLINE uint64_t tli_mask(size_t size)
{
    return UINT64_MAX >> (64 - 8 * size);
}

TLI_INLINE int64_t tli_load_signed(const void *from, size_t size)
{
    uint64_t sign = (uint64_t)1 << (8 * size - 1) % 64;
    return (int64_t)((tli_load_bits(from, size) ^ sign) - sign);
}

#endif
