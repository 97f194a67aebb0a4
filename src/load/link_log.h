/* The bytes of the links that wait for the end: entries of numbers, in pages. No entry lies in two.
 */
#ifndef TLI_LINK_LOG_H
#define TLI_LINK_LOG_H

#include "base/array.h"

enum {
    TLI_LOG_PAGE = 32768,
    TLI_LONGEST_ENTRY = 80
};

typedef struct tli_link_log {
    TLI_ARRAY(uint8_t *) pages;
    size_t end;
} tli_link_log;

/* Moves `*position` to where an entry starts, and returns that byte. */
TLI_INLINE uint8_t *tli_log_entry(const tli_link_log *log, size_t *position)
{
    size_t room = TLI_LOG_PAGE - *position % TLI_LOG_PAGE;
    *position += room < TLI_LONGEST_ENTRY ? room : 0;
    return log->pages.items[*position / TLI_LOG_PAGE] + *position % TLI_LOG_PAGE;
}

/* Room for an entry at the end, which the caller then moves. Null on failure. */
TLI_INLINE uint8_t *tli_log_begin(tli_link_log *log, tli_memory *memory)
{
    if (TLI_UNLIKELY((log->end + TLI_LONGEST_ENTRY - 1) / TLI_LOG_PAGE == log->pages.count)) {
        uint8_t *page =
            TLI_RESERVE(memory, &log->pages, 1) ? tli_allocate(memory, TLI_LOG_PAGE) : NULL;
        if (!page)
            return NULL;
        log->pages.items[log->pages.count++] = page;
    }
    return tli_log_entry(log, &log->end);
}

/* Seven bits a byte. */
TLI_INLINE uint8_t *tli_log_put(uint8_t *at, uint64_t number)
{
    for (; number > 127; number >>= 7)
        *at++ = (uint8_t)(number | 128);
    *at = (uint8_t)number;
    return at + 1;
}

TLI_INLINE uint64_t tli_log_take(const uint8_t **at)
{
    uint64_t number = **at & 127;
    for (unsigned shift = 7; *(*at)++ & 128; shift += 7)
        number |= (uint64_t)(**at & 127) << shift;
    return number;
}

/* A number that is near `before`, on either side. */
TLI_INLINE uint8_t *tli_log_put_near(uint8_t *at, uint64_t number, uint64_t before)
{
    uint64_t step = number - before;
    return tli_log_put(at, step << 1 ^ (0 - (step >> 63)));
}

TLI_INLINE uint64_t tli_log_take_near(const uint8_t **at, uint64_t before)
{
    uint64_t folded = tli_log_take(at);
    return before + (folded >> 1 ^ (0 - (folded & 1)));
}

/* The low `size` bytes, of a number that may well need them all. */
TLI_INLINE uint8_t *tli_log_put_whole(uint8_t *at, uint64_t number, size_t size)
{
    tli_store_be(at, number, size);
    return at + size;
}

TLI_INLINE uint64_t tli_log_take_whole(const uint8_t **at, size_t size)
{
    uint64_t number =
        size == 8 ? tli_load_be64(*at) : (uint32_t)(tli_swap64(tli_load_le32(*at)) >> 32);
    *at += size;
    return number;
}

/* Frees one page. False once nothing is left. */
TLI_INLINE bool tli_log_release_page(tli_link_log *log, tli_memory *memory)
{
    if (log->pages.count == 0) {
        TLI_ARRAY_RELEASE(memory, &log->pages);
        return false;
    }
    tli_release_bulk(memory, log->pages.items[--log->pages.count], TLI_LOG_PAGE);
    return true;
}

#endif
