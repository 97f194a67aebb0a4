/* Checks one free-form value from a file, and finds the references in it. */
#ifndef TLI_SCAN_H
#define TLI_SCAN_H

#include "cbor/value.h"
#include "treeline/stream.h"

typedef TLI_ARRAY(tl_reference) tli_references;

typedef struct tli_scanner {
    tl_error *error;
    uint64_t nesting;
    const tli_names *names;     /* Null refuses names, structs and references. */
    tli_references *references; /* Those that are not null are added here. */
    tli_memory *memory;         /* Null if `references` may not grow. */
    uint32_t field;
    bool general; /* Use libcbor for everything. */
} tli_scanner;

/* These return the end of what they read, or null with an error that has no place. */
const uint8_t *tli_scan_value(const tli_scanner *scanner, const uint8_t *at, const uint8_t *end);
/* A field of this type, or an absent one. `*token` is left at the value's first head. */
const uint8_t *tli_scan_field(const tli_scanner *scanner, tl_type type, const uint8_t *at,
                              const uint8_t *end, tli_head *token);
/* One head of the `major` type. `what` names it in the error. */
const uint8_t *tli_scan_head(const tli_scanner *scanner, tli_major major, const char *what,
                             const uint8_t *at, const uint8_t *end, uint64_t *argument);
bool tli_scan_name(const tli_scanner *scanner, uint64_t number);

#endif
