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
