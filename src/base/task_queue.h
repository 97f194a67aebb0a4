/* Tasks done one at a time and in order: by the built-in worker, by the engine's jobs, or by
 * whoever waits for one that nobody has started. One thread submits and takes. */
#ifndef TLI_TASK_QUEUE_H
#define TLI_TASK_QUEUE_H

#include "base/memory.h"

/* The first member of the user's own task. */
typedef struct tli_task {
    struct tli_task *next;
} tli_task;

typedef struct tli_task_queue tli_task_queue;

/* With null `jobs`, a task is done only when it is waited for. Null on failure. */
tli_task_queue *tli_task_queue_open(tli_memory *memory, const tl_jobs *jobs,
                                    void (*work)(void *context, tli_task *task), void *context);
/* The system refused the built-in worker, so the same holds. */
bool tli_task_queue_lacks_thread(const tli_task_queue *queue);
/* This is a forked process. The account then has an error, and every task counts as done, though
 * one may be half done. Null is fine. */
bool tli_task_queue_is_forsaken(tli_task_queue *queue);
/* How many tasks are done, taken or not. */
uint64_t tli_task_queue_done(tli_task_queue *queue);
void tli_task_queue_submit(tli_task_queue *queue, tli_task *task);
/* The oldest task once it is done. Null if there is none, or without `wait` if it is not done. */
tli_task *tli_task_queue_take(tli_task_queue *queue, bool wait);
/* Waits until every task is done, and leaves them to be taken. */
void tli_task_queue_settle(tli_task_queue *queue);
/* The same, but takes the newest. */
void tli_task_queue_take_newest(tli_task_queue *queue);
/* Waits for a running task, and returns the list of all that were not taken. Null is fine. */
tli_task *tli_task_queue_close(tli_task_queue *queue);

#endif
