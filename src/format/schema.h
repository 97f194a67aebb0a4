/* What a file declares besides nodes: layouts, names and external ids. */
#ifndef TLI_SCHEMA_H
#define TLI_SCHEMA_H

#include "base/arena.h"
#include "cbor/out.h"
#include "cbor/stencil.h"
#include "format/expansion.h"
#include "format/record.h"

typedef struct tli_layout {
    tl_layout shape;
    uint32_t number;
    uint64_t expansion; /* Of each of its nodes. */
                        /* A reader's. Every node so far matches the stencil, if there is one. */
    uint32_t lessons;   /* How often it has changed. */
    tli_stencil *stencil;
    const tli_run *runs; /* The stencil's, or null. */

    void *bound; /* The user's: what it has made of the stencil. It is nulled when that changes. */
} tli_layout;

/* A deep copy, which lasts as long as `arena`. A repeated field name fails with `status`. */
tli_layout *tli_layout_copy(tli_memory *memory, tli_arena *arena, const tl_layout *shape,
                            tl_status status);

/* The declarations as stored, in brief. The end record must repeat them. */
typedef struct tli_declared {
    uint64_t count;
    uint64_t size;
    uint64_t digest;
} tli_declared;

void tli_declared_add_bytes(tli_declared *declared, const uint8_t *bytes, size_t size);

typedef struct tli_schema {
    tli_memory *memory;
    const tl_limits *limits;
    tli_arena arena;
    TLI_ARRAY(tli_layout *) layouts;
    tli_names names;
    TLI_ARRAY(uint64_t) externals;
    tli_declared declared;
    size_t most_fields;
    bool has_long_names;
    tli_expansion expansion;
    uint64_t stencil_size; /* The bytes that all stencils take. */
    /* For salvage: declarations may skip numbers, which leaves nulls, and may be repeated. */
    bool has_gaps;
    uint64_t highest_number; /* That one may skip to. */
} tli_schema;

/* Takes in a record of a chunk other than the end. Errors have no place. */
bool tli_schema_declare(tli_schema *schema, tli_record *record);
/* Whether a node of the layout has to match its stencil, or else be learnt from. */
bool tli_schema_may_learn(const tli_schema *schema, const tli_layout *layout);
/* Learns from the checked fields at `at`. A stencil that grows too costly is given up. */
void tli_schema_learn(tli_schema *schema, const tli_layout *seen, const uint8_t *at);
/* Frees those of a few layouts, when no more nodes will be decoded. False once none is left. */
bool tli_schema_drop_stencils(tli_schema *schema);
void tli_schema_release(tli_schema *schema);

/* The same records, put as one value. */
void tli_put_layout_record(tl_out *out, const tli_layout *layout);
void tli_put_name_record(tl_out *out, uint64_t number, tl_text name);
void tli_put_external_record(tl_out *out, uint64_t id);

/* The end record. */
typedef struct tli_end {
    uint64_t nodes;
    uint64_t entities;
    uint64_t declaration_count;
    tl_bytes declarations; /* Their items, one after another. */
} tli_end;

bool tli_end_read(tl_error *error, tli_record *record, tli_end *end);
/* Whether the item at `at` starts as an end record does, with its declarations from there to
 * `stop`. Nothing is checked beyond their start. */
bool tli_end_peek(const uint8_t *at, const uint8_t *stop, tli_end *end);
/* Appends the whole record. */
bool tli_end_append(tli_memory *memory, tli_bytes *bytes, const tli_end *end);

#endif
