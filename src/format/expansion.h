/* A name is stored once and used by number, so a small file could have a long one spelt out without
 * end. The uses of long names are therefore counted, and must stay in proportion to the file. */
#ifndef TLI_EXPANSION_H
#define TLI_EXPANSION_H

#include "cbor/value.h"
#include "treeline/stream.h"

enum {
    TLI_LONG_NAME = 1024
};

typedef struct tli_expansion {
    uint64_t spelt;  /* The bytes of long names, for each use. */
    uint64_t stored; /* Those of the nodes' fields meanwhile. */
} tli_expansion;

/* What each node of the layout spells out. */
uint64_t tli_layout_expansion(const tl_layout *layout);
/* Counts the long names in a node's checked fields and in its `slot`, a name's number plus one. */
void tli_expand_node(tli_expansion *expansion, const tl_text *names, const tl_layout *layout,
                     uint32_t slot, const uint8_t *fields);
bool tli_check_expansion(const tli_expansion *expansion, const tl_limits *limits, tl_error *error);

#endif
