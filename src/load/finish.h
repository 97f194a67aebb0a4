/* Finish callbacks, by phase and then in saved order. */
#ifndef TLI_FINISH_H
#define TLI_FINISH_H

#include "classes/call.h"
#include "pending/cursor.h"

typedef struct tli_finishes {
    tli_pool pool;
    bool shuffled;
    tli_heap heap;
    uint32_t done;
} tli_finishes;

void tli_finishes_init(tli_finishes *finishes);
bool tli_defer_finish(tli_finishes *finishes, tli_memory *memory, const tli_ancestor *node,
                      int32_t phase);
/* Sorts a little, or finishes one object. False once all are finished. */
bool tli_finish_some(tli_finishes *finishes, tl_call *call);

#endif
