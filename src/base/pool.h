/* Records of one size in pages, so that they never move and growing never copies. They are numbered
 * from 1; zero means none. */
#ifndef TLI_POOL_H
#define TLI_POOL_H

#include "base/array.h"

enum {
    TLI_PAGE_BITS = 10,
    TLI_PAGE_ITEMS = 1 << TLI_PAGE_BITS
};

typedef struct tli_pool {
    TLI_ARRAY(void *) pages;
    size_t item_size;
    uint32_t last; /* The highest number given out. */
    uint32_t first_free;
} tli_pool;

#define TLI_POOL(type) ((tli_pool){.item_size = sizeof(type)})
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define TLI_POOL_AT(pool, type, n) ((type *)tli_pool_item(pool, sizeof(type), n))

TLI_INLINE void *tli_pool_item(const tli_pool *pool, size_t item_size, uint32_t n)
{
    return (uint8_t *)pool->pages.items[n >> TLI_PAGE_BITS] + (n % TLI_PAGE_ITEMS) * item_size;
}

/* A free record keeps its contents, except for its last four bytes. */
TLI_INLINE void *tli_pool_link(const tli_pool *pool, uint32_t n)
{
    return (uint8_t *)tli_pool_item(pool, pool->item_size, n) + pool->item_size - sizeof n;
}

bool tli_pool_add_page(tli_memory *memory, tli_pool *pool);

/* The number of an uninitialised record; zero on failure. */
TLI_INLINE uint32_t tli_pool_take(tli_memory *memory, tli_pool *pool)
{
    uint32_t n = pool->first_free;
    if (n) {
        memcpy(&pool->first_free, tli_pool_link(pool, n), sizeof n);
        TLI_PREFETCH(tli_pool_link(pool, pool->first_free));
        return n;
    }
    if ((pool->last + 1) >> TLI_PAGE_BITS == pool->pages.count && !tli_pool_add_page(memory, pool))
        return 0;
    return ++pool->last;
}

/* For a pool that serves as a list or a stack, whose count is `last`. Null on failure. */
TLI_INLINE void *tli_pool_push(tli_memory *memory, tli_pool *pool)
{
    uint32_t n = tli_pool_take(memory, pool);
    return n ? tli_pool_item(pool, pool->item_size, n) : NULL;
}

TLI_INLINE bool tli_pool_push_word(tli_memory *memory, tli_pool *pool, uint64_t word)
{
    uint64_t *added = tli_pool_push(memory, pool);
    if (added)
        *added = word;
    return added != NULL;
}

TLI_INLINE void tli_pool_give(tli_pool *pool, uint32_t n)
{
    memcpy(tli_pool_link(pool, n), &pool->first_free, sizeof n);
    pool->first_free = n;
}

/* Frees one page, and with it every record's meaning. False once nothing is left. */
bool tli_pool_release_page(tli_memory *memory, tli_pool *pool);
void tli_pool_release(tli_memory *memory, tli_pool *pool);

#endif
