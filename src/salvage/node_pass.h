/* A pass over the nodes of a file's remains, and over the holes between them. Every pass over the
 * same remains meets the same. */
#ifndef TLI_NODE_PASS_H
#define TLI_NODE_PASS_H

#include "salvage/intact_frames.h"

typedef struct tli_hole {
    tl_loss loss;
    uint64_t last;    /* The number of its last node, as far as that is known. */
    bool begins_tree; /* So the tree before it is known to be whole. */
    tl_error cause;
} tli_hole;

/* Only `node` is required. The pass stops once the salvage has failed. */
typedef struct tli_visitor {
    /* Depths are as stored, and may be impossible. */
    void (*node)(void *user, const tl_node *node);
    void (*hole)(void *user, const tli_hole *hole);
    /* Before any node that comes after it in the file, and perhaps more than once. */
    void (*external)(void *user, uint64_t id);
    /* Last of all, while the nodes' names still last. */
    void (*end)(void *user);
    void *user;
} tli_visitor;

bool tli_remains_walk(tli_remains *remains, const tli_visitor *visitor);

#endif
