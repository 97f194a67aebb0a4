/* The frames of a damaged file that are intact, found in one pass and kept in the store. */
#ifndef TLI_INTACT_FRAMES_H
#define TLI_INTACT_FRAMES_H

#include "format/frame.h"
#include "format/header.h"
#include "format/schema.h"
#include "salvage/chunk_order.h"
#include "salvage/store.h"

typedef struct tli_intact_frames {
    tli_salvage *salvage;
    bool has_signature;
    bool has_header;
    tli_header header; /* Without one, what the preamble tells, if that is there. */
    tli_chunks chunks; /* Of one save, in order. */

    tli_scope scope;
    tli_arena arena;
    tli_bytes header_content;
    tli_bytes thumbnail_content;
    tli_salvage_store store;
    tli_bytes frame;
    tli_decompressor decompressor;
} tli_intact_frames;

/* Tells of every loss but those of nodes and the end. Release `intact` even if this fails. */
bool tli_intact_frames_find(tli_intact_frames *intact, tli_salvage *salvage,
                            const tl_source *source);
/* The chunk with the end record, or null. */
const tli_chunk *tli_intact_frames_end(const tli_intact_frames *intact);
/* Replaces `content` with the chunk's, with TLI_SLACK to spare. */
bool tli_intact_frames_read(tli_intact_frames *intact, const tli_chunk *chunk, tli_bytes *content);
void tli_intact_frames_release(tli_intact_frames *intact);

/* Whether a chunk's content is a well-formed end record. */
bool tli_chunk_is_end(const tli_bytes *content, tli_end *end);

#endif
