/* A pass over the nodes in a file's intact frames, and over the gaps between them. Every pass over
 * the same frames meets the same. */
#ifndef TLI_NODE_PASS_H
#define TLI_NODE_PASS_H

#include "salvage/intact_frames.h"

typedef struct tli_gap {
    tl_loss loss;
    uint64_t last;    /* The number of its last node, as far as that is known. */
    bool begins_tree; /* So the tree before it is known to be whole. */
    tl_error cause;
} tli_gap;

/* Only `node` is required. The pass stops once the salvage has failed. */
typedef struct tli_pass_callbacks {
    /* Depths are as stored, and may be impossible. */
    void (*node)(void *user, const tl_node *node);
    void (*gap)(void *user, const tli_gap *gap);
    /* Before any node that comes after it in the file, and perhaps more than once. */
    void (*external)(void *user, uint64_t id);
    /* Last of all, while the nodes' names still last. */
    void (*end)(void *user);
    void *user;
} tli_pass_callbacks;

bool tli_node_pass_run(tli_intact_frames *intact, const tli_pass_callbacks *callbacks);

#endif
