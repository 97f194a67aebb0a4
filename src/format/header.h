/* The start of a file: the preamble, and the header and thumbnail records. */
#ifndef TLI_HEADER_H
#define TLI_HEADER_H

#include "base/arena.h"
#include "cbor/out.h"
#include "format/record.h"

enum {
    TLI_PREAMBLE_SIZE = 28
};

typedef struct tli_preamble {
    uint32_t format;
    uint32_t save_version;
    uint32_t kind;
} tli_preamble;

void tli_preamble_write(uint8_t *at, const tl_header *header);
/* `size` is less than a preamble's only if the file is. */
bool tli_preamble_read(const uint8_t *at, size_t size, tli_preamble *preamble, tl_error *error);

/* These put the record's item as one value. */
void tli_put_header_record(tl_out *out, const tl_header *header);
void tli_put_thumbnail_record(tl_out *out, tl_bytes thumbnail);

typedef struct tli_header {
    tl_header header;
    uint32_t format;
    tl_text unknown_key; /* The first that may not be passed over, if its data is not null. */
} tli_header;

/* How much deeper than its values a header's record nests. */
enum {
    TLI_HEADER_NESTING = 2
};

/* These take a frame's content, which must last as long as the result, like `scope` and `arena`. */
bool tli_header_read(tli_memory *memory, tli_arena *arena, tli_scope *scope,
                     const tl_limits *limits, tl_bytes content, tli_header *header);
bool tli_thumbnail_read(tli_scope *scope, tl_bytes content, tl_bytes *thumbnail);
/* Fails with TL_ERR_VERSION if this release cannot read the body that follows. */
bool tli_header_check_version(const tli_header *header, tl_error *error);

#endif
