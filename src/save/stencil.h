/* A class's program compiled for one file. Every scalar is written at a fixed width, so a run of
 * fields is the same bytes in every node but for its holes. Keys, tags and the heads of structs and
 * arrays are among those bytes, and cost nothing more. */
#ifndef TLI_SAVE_STENCIL_H
#define TLI_SAVE_STENCIL_H

#include "classes/registry.h"
#include "stream/node_writer.h"

/* A fill with a tli_code adds such a value after the run, and so do the first five here, or they
 * begin a run. The rest fill its holes, and are sorted in this order. */
enum {
    TLI_FILL_RUN = TLI_CODE_ARRAY + 1, /* Copies `size` of the stencil's bytes, from `offset`. */
    TLI_FILL_LIST,                     /* The `size` fills after it save each item. */
    TLI_FILL_UNION,                    /* The `size` fills after it are its cases, */
    TLI_FILL_CASE, /* and the `size` after this save the one whose tag is `hole`. */
    TLI_FILL_END,

    TLI_FILL_NAME,
    TLI_FILL_8,
    TLI_FILL_16,
    TLI_FILL_32,
    TLI_FILL_ADDRESS, /* A pointer to a struct whose id is `size` bytes into it. */
    TLI_FILL_64,
    TLI_FILL_NUMBER, /* One whose initial byte varies. */
    TLI_FILL_BYTES,  /* `size` of them, or of packed numbers. */
    TLI_FILL_REFERENCE
};

typedef struct tli_fill {
    uint8_t code;
    uint8_t width; /* Of the hole, or of its numbers. */
    uint32_t hole; /* Where in the run its head lies, or its bytes. */
    uint32_t size;
    /* What is logged of a reference, but for its id. Every fill has its field there. */
    tli_logged_reference logged;
    size_t offset; /* In the struct, or in a list's item. */
    const tli_op *op;
} tli_fill;

TLI_INLINE uint32_t tli_demand(const tli_op *op)
{
    return op->target | (op->field->as == TL_AS_SHARED ? TLI_SHARED_CLASS : 0U);
}

/* Without fills, it has to be compiled. */
typedef struct tli_save_stencil {
    TLI_ARRAY(tli_fill) fills;
    tli_bytes bytes;
    bool nests_too_deep;
} tli_save_stencil;

/* Declares the names of members, so call it only for a node that is written. Holes have room for
 * the names that the file is likely to come to, and with `wide_ids` for any id. */
bool tli_compile_stencil(tli_save_stencil *stencil, tl_writer *writer, const tl_registry *registry,
                         const tli_class *of, bool wide_ids, bool reads_ids);

#endif
