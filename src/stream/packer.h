/* The writer's second half: it checks, compresses and stores frames in order, as jobs if there are
 * any. It has an account and an error of its own, which only its tasks touch. The two accounts
 * share one limit. */
#ifndef TLI_PACKER_H
#define TLI_PACKER_H

#include "base/platform.h"
#include "base/task_queue.h"
#include "format/frame.h"
#include "format/header.h"
#include "references/save_check.h"
#include "stream/output.h"

typedef enum tli_frame_role {
    TLI_HEADER_FRAME,
    TLI_CHUNK_FRAME,
    TLI_END_FRAME,
    TLI_NO_FRAME /* It is a chore. */
} tli_frame_role;

/* One frame's content. A chunk's starts with room for its head. */
typedef struct tli_frame_task {
    tli_task task;
    tli_frame_role kind;
    tli_bytes content;
    tli_log log;
    uint64_t nodes_before;
    bool may_hold_save;
    void (*chore)(void *context);
    void *chore_context;
    bool failed; /* The packer had failed by the end of this one. */
} tli_frame_task;

typedef struct tli_packer {
    /* The writer's side. */
    tli_memory *memory;
    tli_task_queue *tasks;
    uint64_t sent;
    uint64_t last_chore;
    size_t in_flight;
    size_t most_in_flight;
    tli_task *spare;
    bool failed;

    tli_joint joint; /* Both sides'. */

    /* The tasks' side. */
    tl_error own_error;
    tli_memory own_memory;
    tli_output *output;
    tli_class_relations classes;
    tli_check *check;
    bool checked;
    uint64_t expected_ids;
    tli_compressor compressor;
    tli_bytes frames; /* Not yet written. */
    tli_chunk_head head;
} tli_packer;

/* `options` and its header are complete. */
bool tli_packer_init(tli_packer *packer, tli_memory *memory, const tl_sink *sink,
                     const tl_write_options *options);
/* Whether this is a forked process. If so the save has failed, and takes no more locks. */
bool tli_packer_is_forsaken(tli_packer *packer);
/* An empty frame; null on failure. It must be sent or given back. */
tli_frame_task *tli_packer_take(tli_packer *packer, tli_frame_role kind);
void tli_packer_give_back(tli_packer *packer, tli_frame_task *frame);
/* Sending the end commits the file. False if a frame is known to have failed. */
bool tli_packer_send(tli_packer *packer, tli_frame_task *frame);
/* Collects finished frames, waiting until no more than `most` are left. A frame's failure
 * replaces the writer's own, since it lies earlier in the file. */
void tli_packer_collect(tli_packer *packer, size_t most);
/* From now on, sending waits for no job. */
void tli_packer_never_wait(tli_packer *packer);
/* Has a job run `chore` in its turn among the frames, and returns its number. Zero if there are no
 * jobs, and on failure. */
uint64_t tli_packer_delegate(tli_packer *packer, void (*chore)(void *context), void *context);
/* True for zero too. */
bool tli_packer_has_done(tli_packer *packer, uint64_t chore);
/* Whether the jobs have room for more. With `waits`, it waits until they have. */
bool tli_packer_keep_pace(tli_packer *packer, bool waits);
/* Where the system has refused a thread, does a frame's work or two. */
void tli_packer_help(tli_packer *packer);
void tli_packer_release(tli_packer *packer);

#endif
