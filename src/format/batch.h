/* Records checked and taken apart all at once: a chunk, or held bytes that were released. Whoever
 * then walks the nodes meets no error, and can see the ids ahead. */
#ifndef TLI_BATCH_H
#define TLI_BATCH_H

#include "format/schema.h"

typedef struct tli_node_head {
    const tli_layout *layout;
    uint64_t id;
    uint32_t offset; /* Of the record, with its length. */
    uint32_t size;
    uint32_t depth;
    uint32_t cells;      /* The index of its first. */
    uint32_t references; /* Likewise; they end where the next head's begin. */
    unsigned slot : 31;  /* A name's number plus one, or zero. */
    unsigned has_absent : 1;
} tli_node_head;

typedef struct tli_batch {
    tli_bytes bytes;                /* With TLI_SLACK to spare. */
    TLI_ARRAY(tli_node_head) heads; /* One more lies past the count. */
    /* One for each field that is not absent: a bool, an integer in two's complement, a float's
     * bits, a name's number or an id; for text and bytes, their offset << 32 | their size. */
    TLI_ARRAY(uint64_t) cells;
    tli_references references;
    TLI_ARRAY(uint32_t) external_places; /* For each external id, how many nodes precede it. */
    uint32_t deepest;
    uint32_t entities;
} tli_batch;

typedef struct tli_decoder {
    tli_schema *schema;
    tl_error *error;
    /* Null for a job, which must change nothing outside the batch. It then gives up, with an error
     * to be ignored, at a declaration or where the batch is too small. */
    tli_memory *memory;
    bool general;    /* Leave the fast path out. */
    bool any_depths; /* The nodes are not one run, so depths may jump. */
} tli_decoder;

/* Decodes the bytes from `start` on. An error in a node has its class, id and field, and in `node`
 * its number in the batch. Whether the first node's depth is possible is left to the caller. */
bool tli_batch_decode(const tli_decoder *decoder, tli_batch *batch, size_t start);
void tli_batch_release(tli_memory *memory, tli_batch *batch);

bool tli_fail_depth(tl_error *error, uint32_t depth, uint32_t most);

enum {
    TLI_PLAIN_SIZE = 256
}; /* More than a short record's bytes, and so than its fields. */

/* The fast path, for tli_batch_decode: takes nodes from `at` on for as long as they are short,
 * valid and made of scalars alone, and returns where it stopped. */
const uint8_t *tli_decode_plain_nodes(const tli_decoder *decoder, tli_batch *batch,
                                      const uint8_t *start);

/* Where a checked node's fields begin. */
const uint8_t *tli_node_fields(const tli_batch *batch, const tli_node_head *head);

#endif
