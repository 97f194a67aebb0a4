/* Which of the intact chunks in a damaged file belong to one save, and in what order. */
#ifndef TLI_CHUNK_ORDER_H
#define TLI_CHUNK_ORDER_H

#include "format/record.h"
#include "salvage/losses.h"

typedef struct tli_chunk {
    tli_chunk_head head;
    uint32_t checksum;
    bool is_end;
    uint64_t offset; /* In the damaged file. */
    uint64_t stored; /* In the copy that the salvage keeps. */
    size_t size;     /* Of its frame. */
} tli_chunk;

typedef TLI_ARRAY(tli_chunk) tli_chunks;

/* Takes chunks in the order found. Leaves those of one save in the order written, and tells of the
 * rest as losses. `first_digest` is that of the header and thumbnail, or null if either is lost. */
bool tli_chunks_put_in_order(tli_salvage *salvage, tli_chunks *chunks,
                             const uint64_t *first_digest);

#endif
