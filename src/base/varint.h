/* Numbers in few bytes, for the library's own records. Those that put one return its end. */
#ifndef TLI_VARINT_H
#define TLI_VARINT_H

#include "base/compiler.h"

/* Seven bits a byte. */
TLI_INLINE uint8_t *tli_varint_put(uint8_t *at, uint64_t number)
{
    for (; number > 127; number >>= 7)
        *at++ = (uint8_t)(number | 128);
    *at = (uint8_t)number;
    return at + 1;
}

TLI_INLINE uint64_t tli_varint_take(const uint8_t **at)
{
    uint64_t number = **at & 127;
    for (unsigned shift = 7; *(*at)++ & 128; shift += 7)
        number |= (uint64_t)(**at & 127) << shift;
    return number;
}

/* A number that is near `before`, on either side. */
TLI_INLINE uint8_t *tli_varint_put_near(uint8_t *at, uint64_t number, uint64_t before)
{
    uint64_t step = number - before;
    return tli_varint_put(at, step << 1 ^ (0 - (step >> 63)));
}

TLI_INLINE uint64_t tli_varint_take_near(const uint8_t **at, uint64_t before)
{
    uint64_t folded = tli_varint_take(at);
    return before + (folded >> 1 ^ (0 - (folded & 1)));
}

/* One that may well need all its `size` bytes, 4 or 8. Eight must be there to read. */
TLI_INLINE uint8_t *tli_varint_put_whole(uint8_t *at, uint64_t number, size_t size)
{
    tli_store_be(at, number, size);
    return at + size;
}

TLI_INLINE uint64_t tli_varint_take_whole(const uint8_t **at, size_t size)
{
    *at += size;
    return tli_load_be(*at - size, size);
}

#endif
