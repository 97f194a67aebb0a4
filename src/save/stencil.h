/* A class's program compiled for one file. Every scalar is written at a fixed width, so a run of
 * fields is the same bytes in every node but for its holes. Keys, tags and the heads of structs and
 * arrays are among those bytes, and cost nothing more. */
#ifndef TLI_SAVE_STENCIL_H
#define TLI_SAVE_STENCIL_H

#include "classes/registry.h"
#include "stream/node_writer.h"

/* What a fill can do besides putting a bool, a number, an enum or a reference, by its tli_code,
 * in a hole. Any other tli_code adds that value after the run. */
enum {
    TLI_FILL_RUN = TLI_CODE_ARRAY + 1, /* Copies `size` of the stencil's bytes, from `offset`. */
    TLI_FILL_ADDRESS,                  /* A pointer to a struct whose id is `size` bytes into it. */
    TLI_FILL_BYTES,                    /* `size` of them, or of packed numbers. */
    TLI_FILL_LIST,                     /* The `size` fills after it save each item. */
    TLI_FILL_UNION,                    /* The `size` fills after it are its cases, */
    TLI_FILL_CASE,                     /* and the `size` after this save one. */
    TLI_FILL_END
};

typedef struct tli_fill {
    uint8_t code;
    uint8_t width;  /* Of an enum's or a reference's hole. */
    uint32_t hole;  /* Where in the run its head lies, or its bytes. */
    uint32_t field; /* The index of the class's op that it is in. */
    uint32_t size;
    size_t offset; /* In the struct, or in a list's item. */
    const tli_op *op;
} tli_fill;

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
