/* Tasks done one at a time and in order: by the built-in worker, by the engine's jobs, or by
 * whoever waits for one that nobody has started. One thread submits and takes. */
#ifndef TLI_LANE_H
#define TLI_LANE_H

#include "base/memory.h"

/* The first member of the user's own task. */
typedef struct tli_task {
    struct tli_task *next;
} tli_task;

typedef struct tli_lane tli_lane;

/* With null `jobs`, a task is done only when it is waited for. Null on failure. */
tli_lane *tli_lane_open(tli_memory *memory, const tl_jobs *jobs,
                        void (*work)(void *context, tli_task *task), void *context);
void tli_lane_submit(tli_lane *lane, tli_task *task);
/* The oldest task once it is done. Null if there is none, or without `wait` if it is not done. */
tli_task *tli_lane_take(tli_lane *lane, bool wait);
/* Waits until every task is done, and leaves them to be taken. */
void tli_lane_settle(tli_lane *lane);
/* Waits for a running task, and returns the list of all that were not taken. Null is fine. */
tli_task *tli_lane_close(tli_lane *lane);

#endif
