/* A draft is the form in which a save is fuzzed, so that no checksum hides the decoder. It is
 * DRAFT_CHOICES bytes for the target's own use, and then the items of the records, with no lengths,
 * frames or end record. The header may be left out. Between items, the byte 0xff ends a chunk, and
 * 0xfe puts all that follows into the chunk as it is. 0xfd adds nearly 64 KiB of filler, which
 * makes long frames. */
#ifndef FUZZ_DRAFT_H
#define FUZZ_DRAFT_H

#include "harness/target.h"
#include "limits/insides.h"

enum {
    DRAFT_CHOICES = 12,
    DRAFT_END_CHUNK = 0xff,
    DRAFT_VERBATIM = 0xfe,
    DRAFT_FILLER = 0xfd
};

typedef struct draft {
    rng choices;
    tl_bytes items;
} draft;

draft draft_parse(const uint8_t *data, size_t size);
/* The save, with valid frames. */
tl_buffer draft_forge(tl_bytes items);
/* The same, followed by copies of its nodes with other ids, until there are `entities` or the save
 * is large. References in the copies still lead to the originals. */
tl_buffer draft_forge_crowd(tl_bytes items, uint64_t entities);

/* Emits the draft of `save`, which it frees, with `mode` as its first choice. Every `chunk_items`
 * items end a chunk; zero for one chunk. */
void draft_emit(seed_sink *emit, uint8_t mode, size_t chunk_items, tl_buffer save);

#endif
