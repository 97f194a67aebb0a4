/* Puts valid frames, digests and counts around any records, as the author of a hostile save can.
 * Nothing that goes in is checked. */
#ifndef LIMITS_FORGE_H
#define LIMITS_FORGE_H

#include "format/frame.h"
#include "format/schema.h"

/* The bytes of a string literal, without its NUL. */
#define LITERAL(text) ((tl_bytes){text, sizeof(text) - 1})

typedef struct forge {
    tl_error error;
    tli_memory memory;
    tli_compressor compressor;
    tli_bytes file;
    tli_bytes chunk;
    tli_bytes declarations;
    tli_chunk_head head;
    tli_end end;
    bool ended;
    bool long_chunks;    /* A chunk ends only when it is told to. */
    size_t length_width; /* Of the next records' lengths, at least: 0, 1, 2, 4 or 8 bytes. */
} forge;

/* Starts a file with the item of a header record, or with the least header if that is empty.
 * `maker` must stay where it is. */
void forge_open(forge *maker, tl_bytes header);
/* Adds a frame that is no chunk and holds one record, as the thumbnail's does. */
void forge_lone_record(forge *maker, tl_bytes item);
/* Adds a record to the open chunk, and counts it for the end record. A full chunk ends. */
void forge_record(forge *maker, tl_bytes item);
/* Adds bytes to the open chunk as they are. */
void forge_bytes(forge *maker, tl_bytes bytes);
/* Adds a record that readers pass over, of `size` bytes and a few more. */
void forge_filler(forge *maker, size_t size);
void forge_end_chunk(forge *maker);
/* Adds the end record unless there has been one, and gives the file. */
tl_buffer forge_close(forge *maker);

/* Appends a head whose argument takes at least `width` bytes: 0, 1, 2, 4 or 8. */
void forge_head(forge *maker, tli_bytes *bytes, tli_major major, uint64_t argument, size_t width);

/* Whether `item` is a list that starts with the text `kind`. */
bool forge_is_kind(tl_bytes item, const char *kind);

#endif
