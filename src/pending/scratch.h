/* Scratch storage in slots of one block: the engine's, or a temporary file that is made when first
 * needed. */
#ifndef TLI_SCRATCH_H
#define TLI_SCRATCH_H

#include "base/array.h"
#include "base/temporary.h"
#include "treeline/pending.h"

enum {
    TLI_BLOCK_BITS = 16,
    TLI_BLOCK_SIZE = 1 << TLI_BLOCK_BITS,
    TLI_ROOM_FOR_A_FILE = 8192 /* The first block that is put may allocate up to this. */
};

typedef struct tli_scratch {
    tli_memory *memory;
    tl_stats *stats; /* Keeps `spilled` and `read_back`. */
    uint64_t budget; /* For messages. */
    tl_scratch callbacks;
    bool has_callbacks; /* Otherwise it is `file`. */
    tli_temporary *file;
    uint32_t slots; /* They are numbered from 1. */
    TLI_ARRAY(uint32_t) free_slots;
} tli_scratch;

void tli_scratch_init(tli_scratch *scratch, tli_memory *memory, tl_stats *stats, uint64_t budget,
                      const tl_scratch *callbacks);

TLI_INLINE bool tli_scratch_exists(const tli_scratch *scratch)
{
    return !scratch->has_callbacks || scratch->callbacks.write;
}

/* Writes a block, and returns its slot; zero on failure. */
uint32_t tli_scratch_put(tli_scratch *scratch, const uint8_t *block);
bool tli_scratch_write(tli_scratch *scratch, uint32_t slot, size_t offset, const void *data,
                       size_t size);
bool tli_scratch_read(tli_scratch *scratch, uint32_t slot, size_t offset, void *data, size_t size);
/* What was read back cannot be what was written. Returns false. */
bool tli_scratch_fail_changed(const tli_scratch *scratch);
/* Frees a little. False once nothing is left. */
bool tli_scratch_release_some(tli_scratch *scratch);

#endif
