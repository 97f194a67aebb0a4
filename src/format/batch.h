/* Records checked all at once: a chunk, or held bytes that were released. Whoever then walks the
 * nodes meets no error, and can see the ids ahead. */
#ifndef TLI_BATCH_H
#define TLI_BATCH_H

#include "format/schema.h"

typedef struct tli_node_head {
    const tli_layout *layout;
    uint64_t id;
    uint32_t offset; /* Of the record, with its length. */
    uint32_t size;
    uint32_t depth;
    uint32_t fields;     /* The offset of its first. */
    uint32_t references; /* The index of its first; they end where the next node's begin. */
    uint32_t slot;       /* A name's number plus one, or zero. */
} tli_node_head;

typedef struct tli_batch {
    tli_bytes bytes;                /* With TLI_SLACK to spare. */
    TLI_ARRAY(tli_node_head) heads; /* One more lies past the count. */
    tli_references references;
    TLI_ARRAY(uint32_t) external_places; /* For each external id, how many nodes precede it. */
    uint32_t entities;
    bool has_declarations;
    size_t decoded; /* The offset up to which it is. */
} tli_batch;

typedef struct tli_decoder {
    tli_schema *schema;
    tl_error *error;
    /* Null for a job. It gives up, with an error to be ignored, where the batch is too small. */
    tli_memory *memory;
    /* It may not change the schema, so a declaration is an error, and so is a node that its
     * layout's stencil does not match. */
    bool read_only;
    bool any_depths; /* The nodes are not one run, so depths may jump. */
    /* Unless this is zero, it pauses after so many records that no stencil matches. */
    size_t patience;
    /* If the bytes are surely those that were checked before: a bit for each node, from the lowest,
     * which is set if it has references. The fields of the others are passed over. */
    const uint8_t *referring;
} tli_decoder;

/* Decodes the bytes from `start` on. Every node then has the pattern of its layout's stencil, if
 * there is one. An error in a node has its class, id and field, and in `node` its number in the
 * batch. Whether the first node's depth is possible is left to the caller. */
bool tli_batch_decode(const tli_decoder *decoder, tli_batch *batch, size_t start);
/* Goes on after a pause, when `decoded` is short of the count. */
bool tli_batch_decode_more(const tli_decoder *decoder, tli_batch *batch);
/* Counts the long names that its nodes use. Do so once for each chunk. */
bool tli_batch_expand(tli_schema *schema, const tli_batch *batch);
void tli_batch_release(tli_memory *memory, tli_batch *batch);
bool tli_fail_depth(tl_error *error, uint32_t depth, uint32_t most);

#endif
