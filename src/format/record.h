/* Records: a length and one item. All but nodes are lists that start with their kind, as text. */
#ifndef TLI_RECORD_H
#define TLI_RECORD_H

#include "cbor/scan.h"

/* A record that is not a node. */
typedef struct tli_record {
    tl_text kind;
    const uint8_t *item; /* The whole list. */
    const uint8_t *end;
    tl_items items; /* Those after the kind. */
} tli_record;

/* Reads a record's length at `*at`, and moves `*at` to its item. Returns the record's end, or null
 * with an error. */
const uint8_t *tli_record_open(const tli_scanner *scanner, const uint8_t **at, const uint8_t *end);
/* Whether the item from `at` to `end` is a node, as far as its first bytes tell. */
bool tli_record_is_node(const uint8_t *at, const uint8_t *end);
/* Checks the item from `at` to `end` as a record that is not a node. Its values, which belong to
 * `scope`, may nest as deep as `nesting`. */
bool tli_record_parse(tli_scope *scope, uint64_t nesting, const uint8_t *at, const uint8_t *end,
                      tli_record *record);

/* Kinds and keys that start with '?' may be passed over by a reader that does not know them. This
 * fails with TL_ERR_VERSION for any other. */
bool tli_pass_over(tl_error *error, const char *what, tl_text word);
/* The next item; absent, so that using it is an error, if there is none. */
tl_value tli_next(tl_items *items);
/* A record's items are read as values. This words an error from that as one of the file. */
bool tli_record_done(tl_error *error, const char *kind);
/* A string from the file, which must hold no NUL. Empty on failure. */
tl_text tli_value_string(tl_value value);

/* Writes a record's length, and returns its end. It takes two bytes up to 255, so that most records
 * have a prefix of one size. */
TLI_INLINE uint8_t *tli_length_write(uint8_t *at, size_t length)
{
    if (length > UINT8_MAX)
        return tli_head_write(at, TLI_UNSIGNED, length);
    at[0] = 24;
    at[1] = (uint8_t)length;
    return at + 2;
}

/* Appends the item, after its length. */
bool tli_record_append(tli_memory *memory, tli_bytes *bytes, const void *item, size_t size);

/* The record that opens each chunk. It has a fixed size, so that it can be filled in last. */
typedef struct tli_chunk_head {
    uint64_t number;
    uint64_t nodes_before;
    uint64_t digest;
} tli_chunk_head;

enum {
    TLI_CHUNK_HEAD_SIZE = 36
};

void tli_chunk_head_write(uint8_t *at, const tli_chunk_head *head);
/* False if the content does not start with one. */
bool tli_chunk_head_read(const uint8_t *content, size_t size, tli_chunk_head *head);

/* FNV-1a, over whole frame checksums. */
#define TLI_FIRST_DIGEST UINT64_C(0xcbf29ce484222325)

TLI_INLINE uint64_t tli_digest(uint64_t digest, uint32_t checksum)
{
    return (digest ^ checksum) * 0x100000001b3U;
}

#endif
