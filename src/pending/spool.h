/* Short entries that are all written and then all read, in order. Blocks that are full can spill
 * meanwhile. No entry lies in two. */
#ifndef TLI_SPOOL_H
#define TLI_SPOOL_H

#include "pending/scratch.h"

enum {
    TLI_LONGEST_ENTRY = 80
};

typedef struct tli_spool_block {
    uint8_t *data; /* Null while it is spilled, and once it has been read. */
    uint64_t check;
    uint32_t slot;
} tli_spool_block;

typedef struct tli_spool {
    tli_scratch *scratch;
    TLI_ARRAY(tli_spool_block) blocks;
    size_t end;
    size_t settled; /* The writer may still take back what lies beyond this. */
    size_t spilled; /* Blocks. */
    size_t passed;  /* Likewise. */

} tli_spool;

bool tli_spool_add_block(tli_spool *spool);
bool tli_spool_fetch(tli_spool *spool, size_t n);

/* Moves `*position` to where an entry starts, and returns that byte, which lasts until memory is
 * next allocated. Null on failure. */
TLI_INLINE uint8_t *tli_spool_entry(tli_spool *spool, size_t *position)
{
    size_t room = TLI_BLOCK_SIZE - *position % TLI_BLOCK_SIZE;
    *position += room < TLI_LONGEST_ENTRY ? room : 0;
    size_t n = *position / TLI_BLOCK_SIZE;
    if (TLI_UNLIKELY(n == spool->blocks.count
                         ? !tli_spool_add_block(spool)
                         : !spool->blocks.items[n].data && !tli_spool_fetch(spool, n)))
        return NULL;
    return spool->blocks.items[n].data + *position % TLI_BLOCK_SIZE;
}

/* Nothing before `position` will be read again. */
void tli_spool_pass(tli_spool *spool, size_t position);

TLI_INLINE bool tli_spool_can_spill(const tli_spool *spool)
{
    return spool->spilled < spool->settled / TLI_BLOCK_SIZE;
}

/* Writes out the oldest block in memory, and returns its buffer; null on failure. */
uint8_t *tli_spool_spill(tli_spool *spool);
/* Frees one block. False once nothing is left. */
bool tli_spool_release_block(tli_spool *spool);

#endif
