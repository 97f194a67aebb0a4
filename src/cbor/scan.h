/* Checks values from a file, and finds the references in them. */
#ifndef TLI_SCAN_H
#define TLI_SCAN_H

#include "cbor/value.h"
#include "treeline/stream.h"

typedef TLI_ARRAY(tl_reference) tli_references;

typedef struct tli_scanner {
    tl_error *error;
    uint64_t nesting;
    const tli_names *names;    /* Null refuses names, structs and references. */
    tli_references references; /* Those that are not null are added here. */
    tli_memory *memory;        /* Null if `references` may not grow. */
    uint32_t field;
    bool inline_heads; /* The bytes have TLI_SLACK after them, and libcbor only words errors. */
} tli_scanner;

/* These return the end of what they read, or null with an error that has no place. `nesting` counts
 * the containers around the value. */
const uint8_t *tli_scan_value(tli_scanner *scanner, size_t nesting, const uint8_t *at,
                              const uint8_t *end);
/* A field of this type, or an absent one. */
const uint8_t *tli_scan_field(tli_scanner *scanner, tl_type type, const uint8_t *at,
                              const uint8_t *end);
/* One head of the `major` type. `what` names it in the error. */
const uint8_t *tli_scan_head(const tli_scanner *scanner, tli_major major, const char *what,
                             const uint8_t *at, const uint8_t *end, uint64_t *argument);

bool tli_scan_name(const tli_scanner *scanner, uint64_t number);
bool tli_scanner_grow(tli_scanner *scanner, size_t more);

TLI_INLINE bool tli_scan_reference(tli_scanner *scanner, tl_reference reference)
{
    tli_references *references = &scanner->references;
    if (TLI_UNLIKELY(references->count == references->capacity) && !tli_scanner_grow(scanner, 1))
        return false;
    references->items[references->count] = reference;
    references->count += reference.id != 0;
    return true;
}

#endif
