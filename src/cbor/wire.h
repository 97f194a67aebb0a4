/* The format's numbers; docs/format.md gives their meaning. */
#ifndef TLI_WIRE_H
#define TLI_WIRE_H

#include "base/compiler.h"
#include "treeline/value.h"

enum {
    TLI_CHUNK_SIZE = 65536,
    /* Heads and stencils are read and written in whole words, so buffers have this much to spare.
     */
    TLI_SLACK = 32,
    TLI_LONGEST_HEAD = 9,
    TLI_NODE_ITEMS = 3 /* Before the fields: layout, place, id. */
};

enum {
    TLI_TAG_LINK = 45312, /* Then weak link, need and weak need, in the order of tl_type. */
    TLI_TAG_NAME = 45316,
    TLI_TAG_STRUCT = 45317,
    TLI_TAG_UNDEFINED = 45318 /* A field whose value is undefined; bare, that means absent. */
};

enum {
    TLI_FALSE = 0xf4,
    TLI_TRUE = 0xf5,
    TLI_NULL = 0xf6,
    TLI_UNDEFINED = 0xf7,
    TLI_F16 = 0xf9,
    TLI_F32 = 0xfa,
    TLI_F64 = 0xfb,
    TLI_BREAK_BYTE = 0xff
};

TLI_INLINE bool tli_is_reference(tl_type type)
{
    return type >= TL_TYPE_LINK && type <= TL_TYPE_WEAK_NEED;
}

TLI_INLINE bool tli_is_field_type(tl_type type)
{
    return type >= TL_TYPE_ANY && type <= TL_TYPE_WEAK_NEED;
}

TLI_INLINE tl_type tli_float_type(uint8_t initial)
{
    return initial == TLI_F32 ? TL_TYPE_F32 : initial == TLI_F64 ? TL_TYPE_F64 : TL_TYPE_F16;
}

TLI_INLINE uint64_t tli_reference_tag(tl_type type)
{
    return TLI_TAG_LINK + (uint64_t)(type - TL_TYPE_LINK);
}

/* What a tag makes of its content: a reference, a name, a struct, a packed array, undefined, or
 * else TL_TYPE_TAG. */
tl_type tli_tag_type(uint64_t tag);
TLI_INLINE bool tli_is_signed(tl_element element)
{
    return element % 2 == 0 && element <= TL_I64;
}

TLI_INLINE size_t tli_element_size(tl_element element)
{
    static const uint8_t sizes[] = {0, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return (size_t)element < sizeof sizes ? sizes[element] : 0;
}

/* How many whole numbers lie in `size` bytes. */
TLI_INLINE uint64_t tli_element_count(tl_element element, uint64_t size)
{
    size_t width = tli_element_size(element);
    assert(width);
    return size / width;
}

/* RFC 8746's little-endian tag, and back; zero for none. */
uint64_t tli_element_tag(tl_element element);
tl_element tli_tag_element(uint64_t tag);
/* Copies `size` bytes of numbers between this machine's byte order and little-endian. */
TLI_INLINE void tli_copy_numbers(void *to, const void *from, size_t size, size_t width)
{
    if (!TLI_BIG_ENDIAN && size)
        memcpy(to, from, size);
    for (size_t i = 0; TLI_BIG_ENDIAN && i < size; i++)
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i ^ (width - 1)];
}

#endif
