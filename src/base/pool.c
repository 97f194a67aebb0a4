#include "base/pool.h"

bool tli_pool_add_page(tli_memory *memory, tli_pool *pool)
{
    if (pool->last >= INT32_MAX)
        return tli_fail(memory->error, TL_ERR_MEMORY, "more than 2^31 records of one kind");
    if (!TLI_RESERVE(memory, &pool->pages, 1))
        return false;
    void *page = tli_allocate(memory, pool->item_size * TLI_PAGE_ITEMS);
    if (page)
        pool->pages.items[pool->pages.count++] = page;
    return page != NULL;
}

bool tli_pool_release_page(tli_memory *memory, tli_pool *pool)
{
    pool->last = pool->first_free = 0;
    if (pool->pages.count == 0) {
        TLI_ARRAY_RELEASE(memory, &pool->pages);
        return false;
    }
    tli_release_bulk(memory, pool->pages.items[--pool->pages.count],
                     pool->item_size * TLI_PAGE_ITEMS);
    return true;
}

void tli_pool_release(tli_memory *memory, tli_pool *pool)
{
    while (tli_pool_release_page(memory, pool))
        continue;
}

static void *at(const tli_pool *pool, uint32_t n)
{
    return tli_pool_item(pool, pool->item_size, n);
}

static void push(tli_pool *pool, uint32_t count, tli_before *before)
{
    uint64_t item[TLI_LARGEST_ITEM / sizeof(uint64_t)];
    memcpy(item, at(pool, count), pool->item_size);
    uint32_t hole = count;
    for (; hole > 1 && before(item, at(pool, hole / 2)); hole /= 2)
        memcpy(at(pool, hole), at(pool, hole / 2), pool->item_size);
    memcpy(at(pool, hole), item, pool->item_size);
}

bool tli_heap_build_some(tli_pool *pool, tli_heap *heap, tli_before *before)
{
    enum {
        AT_ONCE = 256
    };
    if (heap->built == pool->last)
        return false;
    for (int i = 0; i < AT_ONCE && heap->built < pool->last; i++)
        push(pool, ++heap->built, before);
    heap->count = heap->built;
    return true;
}

void tli_heap_pop(tli_pool *pool, tli_heap *heap, tli_before *before)
{
    uint32_t count = heap->count--;
    const void *item = at(pool, count);
    uint32_t hole = 1;
    for (uint32_t child = 2; child < count; hole = child, child *= 2) {
        if (child + 1 < count && before(at(pool, child + 1), at(pool, child)))
            child++;
        if (!before(at(pool, child), item))
            break;
        memcpy(at(pool, hole), at(pool, child), pool->item_size);
    }
    memmove(at(pool, hole), item, pool->item_size);
}
