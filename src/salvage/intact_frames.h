/* The frames of a damaged file that are intact, found in one pass and kept in a temporary file. */
#ifndef TLI_INTACT_FRAMES_H
#define TLI_INTACT_FRAMES_H

#include "base/temporary.h"
#include "format/frame.h"
#include "format/header.h"
#include "format/schema.h"
#include "salvage/chunk_order.h"

typedef struct tli_remains {
    tli_rescue *rescue;
    bool has_signature;
    bool has_header;
    tli_header header; /* Without one, what the preamble tells, if that is there. */
    tli_chunks chunks; /* Of one save, in order. */

    tli_scope scope;
    tli_arena arena;
    tli_bytes header_content;
    tli_bytes thumbnail_content;
    tli_temporary *store;
    uint64_t store_size;
    tli_bytes frame;
    tli_decompressor decompressor;
} tli_remains;

/* Tells of every loss but those of nodes and the end. Release `remains` even if this fails. */
bool tli_remains_gather(tli_remains *remains, tli_rescue *rescue, const tl_source *source);
/* The chunk with the end record, or null. */
const tli_chunk *tli_remains_end(const tli_remains *remains);
/* Replaces `content` with the chunk's, with TLI_SLACK to spare. */
bool tli_remains_read(tli_remains *remains, const tli_chunk *chunk, tli_bytes *content);
void tli_remains_release(tli_remains *remains);

/* Whether a chunk's content is a well-formed end record. */
bool tli_chunk_is_end(const tli_bytes *content, tli_end *end);

#endif
