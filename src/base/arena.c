#include "base/arena.h"

struct tli_arena_block {
    struct tli_arena_block *older;
    size_t capacity;
    uint64_t words[];
};

enum {
    FIRST_BLOCK = 2048,
    LARGEST_BLOCK = 65536,
    OVERHEAD = sizeof(struct tli_arena_block) + 8
};

void *tli_arena_allocate(tli_memory *memory, tli_arena *arena, size_t count, size_t size)
{
    if (count > SIZE_MAX / 2 / size) {
        tli_fail(memory->error, TL_ERR_MEMORY, "out of address space");
        return NULL;
    }
    size = (count * size + 7) & ~(size_t)7;
    struct tli_arena_block *block = arena->newest;
    if (!block || size > block->capacity - arena->used) {
        size_t capacity = block ? TLI_MIN(block->capacity, LARGEST_BLOCK / 2) * 2 : FIRST_BLOCK;
        capacity = TLI_MAX(capacity, size);
        block = tli_allocate(memory, OVERHEAD + capacity);
        if (!block)
            return NULL;
        block->older = arena->newest;
        block->capacity = capacity;
        *arena = (tli_arena){.newest = block};
    }
    void *item = (uint8_t *)block->words + arena->used;
    arena->used += size;
    return memset(item, 0, size);
}

void *tli_arena_copy(tli_memory *memory, tli_arena *arena, const void *data, size_t size)
{
    void *copy = tli_arena_allocate(memory, arena, size + 1, 1);
    return copy && size ? memcpy(copy, data, size) : copy;
}

bool tli_arena_adopt(tli_memory *memory, tli_arena *arena, const char **text)
{
    if (!*text)
        return true;
    *text = tli_arena_copy(memory, arena, *text, strlen(*text));
    return *text != NULL;
}

bool tli_arena_release_block(tli_memory *memory, tli_arena *arena)
{
    struct tli_arena_block *block = arena->newest;
    if (!block)
        return false;
    arena->newest = block->older;
    tli_release_bulk(memory, block, OVERHEAD + block->capacity);
    return true;
}

void tli_arena_release(tli_memory *memory, tli_arena *arena)
{
    while (tli_arena_release_block(memory, arena))
        continue;
}
