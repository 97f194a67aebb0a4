#include "arena.h"

#include <stdlib.h>

union ArenaBlock {
    union ArenaBlock *older;
    char padding[ARENA_ALIGNMENT];
};

bool arena_grow(Arena *arena, size_t size)
{
    union ArenaBlock *block = malloc(sizeof *block + size);
    if (!block)
        return false;
    block->older = arena->newest;
    *arena = (Arena){.newest = block, .unused = (char *)(block + 1), .room = size};
    return true;
}

void arena_release(Arena *arena)
{
    while (arena->newest) {
        union ArenaBlock *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
    *arena = (Arena){0};
}
