/* A number in the engine's memory, written as CBOR. */
#ifndef TLI_NUMBERS_H
#define TLI_NUMBERS_H

#include "classes/field.h"

/* A head that is `width` bytes longer than its initial byte, of which nothing else is touched. */
TLI_INLINE uint8_t *tli_integer_write(uint8_t *at, const char *from, bool is_signed, size_t width)
{
    uint64_t bits = is_signed ? (uint64_t)tli_load_signed(from, width) : tli_load_bits(from, width);
    uint64_t negative = is_signed ? bits >> 63 : 0;
    *at = (uint8_t)(negative << 5 | (width == 8 ? 27 : 24 + width / 2));
    tli_store_be(at + 1, bits ^ (0 - negative), width);
    return at + 1 + width;
}

/* A bool or a number, at the width that it has in memory. */
TLI_INLINE uint8_t *tli_number_write(uint8_t *at, unsigned code, const char *from)
{
    switch (code) {
    case TL_U8:
        return tli_integer_write(at, from, false, 1);
    case TL_I8:
        return tli_integer_write(at, from, true, 1);
    case TL_U16:
        return tli_integer_write(at, from, false, 2);
    case TL_I16:
        return tli_integer_write(at, from, true, 2);
    case TL_U32:
        return tli_integer_write(at, from, false, 4);
    case TL_I32:
        return tli_integer_write(at, from, true, 4);
    case TL_U64:
        return tli_integer_write(at, from, false, 8);
    case TL_I64:
        return tli_integer_write(at, from, true, 8);
    case TL_F32:
        *at = TLI_F32;
        tli_store_be(at + 1, tli_load_bits(from, 4), 4);
        return at + 5;
    case TL_F64:
        *at = TLI_F64;
        tli_store_be(at + 1, tli_load_bits(from, 8), 8);
        return at + 9;
    default:
        *at = *from ? TLI_TRUE : TLI_FALSE;
        return at + 1;
    }
}

#endif
