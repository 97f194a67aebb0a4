#include "base/heap.h"

enum {
    LARGEST_ITEM = 32,
    BUILT_AT_ONCE = 64
};

static void *at(const tli_pool *pool, uint32_t n)
{
    return tli_pool_item(pool, pool->item_size, n);
}

static void swap(const tli_pool *pool, uint32_t a, uint32_t b)
{
    uint8_t item[LARGEST_ITEM];
    assert(pool->item_size <= sizeof item);
    memcpy(item, at(pool, a), pool->item_size);
    memmove(at(pool, a), at(pool, b), pool->item_size);
    memcpy(at(pool, b), item, pool->item_size);
}

bool tli_heap_build_some(tli_pool *pool, tli_heap *heap, tli_before *before)
{
    if (heap->built == pool->last)
        return false;
    for (int i = 0; i < BUILT_AT_ONCE && heap->built < pool->last; i++)
        for (uint32_t n = ++heap->built; n > 1 && before(at(pool, n), at(pool, n / 2)); n /= 2)
            swap(pool, n, n / 2);
    heap->count = heap->built;
    return true;
}

bool tli_heap_push(tli_memory *memory, tli_pool *pool, tli_heap *heap, const void *item,
                   tli_before *before)
{
    pool->last = heap->built = heap->count;
    void *added = tli_pool_push(memory, pool);
    if (!added)
        return false;
    memcpy(added, item, pool->item_size);
    return tli_heap_build_some(pool, heap, before);
}

void tli_heap_sink_first(tli_pool *pool, const tli_heap *heap, tli_before *before)
{
    for (uint32_t child = 2; child <= heap->count; child *= 2) {
        if (child < heap->count && before(at(pool, child + 1), at(pool, child)))
            child++;
        if (!before(at(pool, child), at(pool, child / 2)))
            break;
        swap(pool, child, child / 2);
    }
}

void tli_heap_pop(tli_pool *pool, tli_heap *heap, tli_before *before)
{
    swap(pool, 1, heap->count--);
    tli_heap_sink_first(pool, heap, before);
}
