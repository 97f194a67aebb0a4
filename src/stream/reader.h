/* The reader's insides, for the layers that take whole chunks from it. */
#ifndef TLI_READER_H
#define TLI_READER_H

#include "format/header.h"
#include "format/node.h"
#include "stream/feed.h"

typedef enum tli_section {
    TLI_AT_PREAMBLE,
    TLI_AT_HEADER,
    TLI_AT_THUMBNAIL,
    TLI_AT_BODY,
    TLI_IN_BODY,
    TLI_AT_END
} tli_section;

struct tl_reader {
    tl_error error;
    tli_memory memory;
    tl_limits limits;
    tl_jobs jobs;
    bool has_jobs;
    bool again;
    tli_section section;

    tli_frames frames;
    uint64_t digest; /* Of the frames before the body. */
    tli_preamble preamble;
    tli_header header;
    tli_scope header_scope;

    tli_bytes header_content;
    tli_bytes thumbnail_content;
    tli_schema schema;
    tli_feed feed;

    const tli_batch *batch;
    size_t next_head;
    size_t next_external; /* In the batch. */
    size_t externals;     /* Those before the node last given. */
    uint32_t skip_below;  /* Deeper nodes are passed over. */
    tli_node node;
};

/* As tli_feed_next, after whatever comes before the body. */
tl_status tli_reader_next_batch(tl_reader *reader, const tli_batch **batch);
/* Frees a little of what the body took; the header, the layouts and the names stay. False once
 * nothing is left. */
bool tli_reader_release_some(tl_reader *reader);

#endif
