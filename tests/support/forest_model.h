/* What loading a forest must come to, worked out the plain way: one pass to learn where each id is,
 * and then sweeps over all nodes until nothing changes. It shares no code with the library. */
#ifndef SUPPORT_FOREST_MODEL_H
#define SUPPORT_FOREST_MODEL_H

#include "support/forest.h"

/* How much of the forest a layer of the library can see. */
typedef enum viewpoint {
    VIEW_LOADER,  /* Everything. */
    VIEW_PENDING, /* No links and no classes. */
    VIEW_FILE     /* The writer and the verifier: no awaits, no classes, all externals provided. */
} viewpoint;

typedef enum fate {
    FATE_MADE,
    FATE_DROPPED,
    /* It is in a circle unless a node is dropped before all of that node's needs are settled. The
     * rules do not say when a node is dropped. */
    FATE_EITHER
} fate;

typedef struct forest_model {
    const forest *trees;
    viewpoint view;
    uint32_t *owners; /* For each key, the first node that has it, or NONE. */
    fate *fates;      /* For each node, in the lenient mode. */
    bool *stuck;      /* For each node, whether a circle blocks it when no other fault counts. */
    bool duplicate, missing, wrong_class, circle;
} forest_model;

/* `trees` must outlive the model. */
forest_model forest_model_create(const forest *trees, viewpoint view);
void forest_model_destroy(forest_model *model);

/* Whether a strict load succeeds. */
bool forest_model_loads(const forest_model *model);
/* Whether the engine provides `key`. */
bool forest_model_provides(const forest_model *model, uint32_t key);
/* Whether what has `key` is of the class that `r` asks for. */
bool forest_model_suits(const forest_model *model, role r, uint32_t key);
/* Ends the program unless `error` is TL_OK for a forest that loads, or else is about a fault that
 * the forest has, at the place where it is. `who` names the layer. */
void forest_model_judge(const forest_model *model, const tl_error *error, const char *who);

#endif
