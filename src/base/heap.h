/* A binary heap of all of a pool's records, free ones too, with the first in order at number 1. It
 * sorts in place and in small steps, so it serves when neither memory nor time can be had. */
#ifndef TLI_HEAP_H
#define TLI_HEAP_H

#include "base/pool.h"

/* Zeroed, it is ready to be built. */
typedef struct tli_heap {
    uint32_t built; /* The records taken in. */
    uint32_t count; /* Of those, the ones not popped. */
} tli_heap;

typedef bool tli_before(const void *a, const void *b);

/* Takes in a few more records. False if there were none left. */
bool tli_heap_build_some(tli_pool *pool, tli_heap *heap, tli_before *before);
/* Adds a record to a heap that is built, in place of those that were popped. */
bool tli_heap_push(tli_memory *memory, tli_pool *pool, tli_heap *heap, const void *item,
                   tli_before *before);
/* Moves record 1 to just beyond the count. So popping them all leaves them in reverse order. */
void tli_heap_pop(tli_pool *pool, tli_heap *heap, tli_before *before);
/* Record 1 has changed, and may now come later. */
void tli_heap_sink_first(tli_pool *pool, const tli_heap *heap, tli_before *before);

#endif
