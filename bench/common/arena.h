/** Memory that is handed out piece by piece and freed all at once. A zeroed arena is empty. */
#ifndef BENCH_ARENA_H
#define BENCH_ARENA_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    ARENA_ALIGNMENT = 8,
    ARENA_BLOCK_SIZE = 256 << 10
};

typedef struct Arena {
    union ArenaBlock *newest;
    char *unused;
    size_t room;
} Arena;

/** Starts a new block of `size` bytes. */
bool arena_grow(Arena *arena, size_t size);
void arena_release(Arena *arena);

/** `size` bytes, at most a block's; null if memory ran out. */
static inline void *arena_take(Arena *arena, size_t size)
{
    size = (size + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
    if (size > arena->room && !arena_grow(arena, ARENA_BLOCK_SIZE))
        return NULL;
    void *piece = arena->unused;
    arena->unused += size;
    arena->room -= size;
    return piece;
}

#ifdef __cplusplus
}
#endif
#endif
