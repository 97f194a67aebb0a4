/* What C11 lacks and compilers spell differently. */
#ifndef TLI_COMPILER_H
#define TLI_COMPILER_H

#include <assert.h>
#include <stdint.h>
#include <string.h>

#if defined(__GNUC__)
#define TLI_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TLI_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* The empty statement keeps gcc from removing calls to a function that only prefetches. */
#define TLI_PREFETCH(address)                                                                      \
    do {                                                                                           \
        __builtin_prefetch(address);                                                               \
        __asm__ __volatile__("");                                                                  \
    } while (0)
#define TLI_INLINE static inline __attribute__((always_inline))
#define TLI_NOINLINE __attribute__((noinline))
#else
#define TLI_LIKELY(condition) (condition)
#define TLI_UNLIKELY(condition) (condition)
#if defined(_M_X64) || defined(_M_IX86)
#include <xmmintrin.h>
#define TLI_PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define TLI_PREFETCH(address) ((void)(address))
#endif
#define TLI_INLINE static inline
#define TLI_NOINLINE
#endif

#if defined(__MINGW32__) && !defined(__clang__)
#define TLI_PRINTF(text, first) __attribute__((cold, format(gnu_printf, text, first)))
#elif defined(__GNUC__)
#define TLI_PRINTF(text, first) __attribute__((cold, format(printf, text, first)))
#else
#define TLI_PRINTF(text, first)
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define TLI_BIG_ENDIAN 1
#else
#define TLI_BIG_ENDIAN 0
#endif

/* MSVC has no max_align_t in C. */
typedef union tli_most_aligned {
    long double number;
    uint64_t integer;
    void *pointer;
} tli_most_aligned;

#define TLI_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TLI_MAX(a, b) ((a) > (b) ? (a) : (b))
/* As qsort wants it. */
#define TLI_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

TLI_INLINE uint64_t tli_swap64(uint64_t value)
{
#if defined(__GNUC__)
    return __builtin_bswap64(value);
#else
    value = (value & 0x00ff00ff00ff00ffU) << 8 | (value >> 8 & 0x00ff00ff00ff00ffU);
    value = (value & 0x0000ffff0000ffffU) << 16 | (value >> 16 & 0x0000ffff0000ffffU);
    return value << 32 | value >> 32;
#endif
}

TLI_INLINE uint64_t tli_load_le64(const uint8_t *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return TLI_BIG_ENDIAN ? tli_swap64(value) : value;
}

TLI_INLINE uint64_t tli_load_be64(const uint8_t *at)
{
    return tli_swap64(tli_load_le64(at));
}

/* A number of `size` bytes, from 1 to 8. */
TLI_INLINE uint64_t tli_load_be(const uint8_t *at, size_t size)
{
    return size == 1   ? *at
           : size == 2 ? (uint16_t)(at[0] << 8 | at[1])
                       : tli_load_be64(at) >> (64 - 8 * size);
}

/* The low `size` bytes of `value`. */
TLI_INLINE void tli_store_be(uint8_t *at, uint64_t value, size_t size)
{
    uint64_t first = value << (64 - 8 * size);
    first = TLI_BIG_ENDIAN ? first : tli_swap64(first);
    memcpy(at, &first, size);
}

TLI_INLINE uint32_t tli_load_le32(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

TLI_INLINE void tli_store_le32(uint8_t *at, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        at[i] = (uint8_t)(value >> 8 * i);
}

#endif
