/* Held bytes: a log in blocks, of which the oldest spill to scratch storage: past the budget, and
 * when memory is wanted for something else. A block is freed when its last byte is released.
 * Positions never depend on what has spilled. */
#ifndef TLI_STORE_H
#define TLI_STORE_H

#include "pending/spool.h"

enum {
    /* So much of the log's end stays in memory, unless the budget or the limit forbids. */
    TLI_RECENT_SIZE = 2 << 20
};

typedef struct tli_block {
    uint8_t *data; /* Null if it is spilled or dead. */
    uint32_t live;
    uint32_t slot; /* In scratch storage. */
    /* The user's: a list of what has been released here, and its length. */
    uint32_t released;
    uint32_t released_count;
} tli_block;

typedef struct tli_store {
    tli_memory *memory;
    tl_stats *stats; /* Keeps `held` and `peak_held`. */
    uint64_t budget;
    bool spills_early; /* The budget is the default, and the scratch storage has not failed. */
    bool is_spilling;
    tli_scratch scratch;
    tli_spool spool; /* The user's. It spills when the log has no more to give. */

    TLI_ARRAY(tli_block) blocks;
    uint64_t first_block; /* The number of the first in the array. */
    uint64_t first_live;
    uint64_t first_resident; /* No block before this one is in memory. */
    uint64_t end;
    uint64_t resident;
    uint8_t *spare;

    uint8_t *window; /* A copy of part of one spilled block. */
    uint64_t window_start;
    uint64_t window_end;
} tli_store;

/* `store` stays in place. */
void tli_store_init(tli_store *store, tli_memory *memory, tl_stats *stats, uint64_t budget,
                    const tl_scratch *scratch);

TLI_INLINE tli_block *tli_store_block(const tli_store *store, uint64_t position)
{
    return &store->blocks.items[(position >> TLI_BLOCK_BITS) - store->first_block];
}

/* Moves the end, if need be, so that the next `size` bytes lie in one block. */
void tli_store_keep_together(tli_store *store, size_t size);
bool tli_store_append(tli_store *store, const void *data, size_t size);
/* The caller expects to read `ahead` more bytes after these. */
bool tli_store_read(tli_store *store, uint64_t position, void *data, size_t size, uint64_t ahead);
bool tli_store_overwrite(tli_store *store, uint64_t position, const void *data, size_t size);
/* Much of the block at `position` is about to be read. */
bool tli_store_expect_block(tli_store *store, uint64_t position);
/* Each byte is released once. */
void tli_store_release(tli_store *store, uint64_t position, uint64_t size);
/* Frees one block's worth of everything. False once nothing is left. */
bool tli_store_release_block(tli_store *store);

#endif
