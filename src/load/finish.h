/* Finish callbacks, by phase and then in saved order. Objects mostly come in that order, so they
 * are chained into runs, which are merged at the end. */
#ifndef TLI_FINISH_H
#define TLI_FINISH_H

#include "base/heap.h"
#include "classes/call.h"
#include "pending/cursor.h"

enum {
    TLI_OPEN_RUNS = 8
};

typedef struct tli_finishes {
    tli_pool pool;
    tli_pool runs;
    tli_heap heap;
    struct {
        int32_t phase;
        uint32_t last;     /* Zero for none. */
    } open[TLI_OPEN_RUNS]; /* The latest of each phase, as far as there is room. */
    uint32_t done;
} tli_finishes;

void tli_finishes_init(tli_finishes *finishes);
bool tli_defer_finish(tli_finishes *finishes, tli_memory *memory, const tli_ancestor *node,
                      int32_t phase);
/* Finishes one object. False once all are finished. */
bool tli_finish_next(tli_finishes *finishes, tl_call *call);

#endif
