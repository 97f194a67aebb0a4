/* Small things that stay in place and are freed together. Zeroed, it is empty. */
#ifndef TLI_ARENA_H
#define TLI_ARENA_H

#include "base/memory.h"

typedef struct tli_arena {
    struct tli_arena_block *newest;
    size_t used;
} tli_arena;

/* Zeroed, aligned to 8 bytes, and followed by 8 that can be read. These return null on failure. */
void *tli_arena_allocate(tli_memory *memory, tli_arena *arena, size_t count, size_t size);
/* A copy with a NUL after it. */
void *tli_arena_copy(tli_memory *memory, tli_arena *arena, const void *data, size_t size);
/* Replaces `*text`, unless it is null, with a copy. */
bool tli_arena_adopt(tli_memory *memory, tli_arena *arena, const char **text);
/* Frees one block. False once nothing is left. */
bool tli_arena_release_block(tli_memory *memory, tli_arena *arena);
void tli_arena_release(tli_memory *memory, tli_arena *arena);

#endif
