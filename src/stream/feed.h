/* The body of a file as decoded chunks, in a proven order, up to a verified end. With jobs, a few
 * chunks are read, decompressed and decoded ahead. */
#ifndef TLI_FEED_H
#define TLI_FEED_H

#include "base/task_queue.h"
#include "format/batch.h"
#include "stream/long_frame.h"

enum {
    TLI_FEED_SLOTS = 6
};

typedef struct tli_slot {
    tli_task task;
    tli_batch batch;
    tli_fetch fetch;
    bool decoded;
    size_t
        start; /* Of the first record after a chunk's own. Zero in a later piece of a long frame. */
    uint32_t checksum;
    uint64_t end_offset;
    uint64_t call; /* The tli_feed_next in which it was submitted. */
    tl_error error;
} tli_slot;

/* Other bytes, which the jobs decode while no chunk is asked for. */
typedef struct tli_aside {
    tli_task task;
    tli_batch *batch; /* Null if there are none. */
    size_t start;
    const uint8_t *referring;
    bool decoded;
} tli_aside;

typedef struct tli_feed {
    tli_frames *frames;
    tli_schema *schema;
    tli_task_queue *tasks; /* Null without jobs. */
    tli_slot *slots;
    size_t slot_count;
    tli_slot *current;
    uint64_t calls;
    bool stalled; /* Tasks come to nothing until the caller's thread has dealt with a frame. */

    tli_long_frame long_frame;
    tli_slot *long_slot; /* The one that it is read into, if there is one. */
    tli_slot *paused;    /* One that is decoded in part. */

    tli_chunk_head expected;
    uint64_t entities;
    uint64_t externals;
    uint32_t deepest_next;
    uint64_t offset; /* The end of the last frame given out. */

    bool saw_end;

    tli_aside aside;
} tli_feed;

/* `digest` covers the frames before the body. `jobs` may be null. */
bool tli_feed_init(tli_feed *feed, tli_frames *frames, tli_schema *schema, const tl_jobs *jobs,
                   uint64_t digest);
/* TL_MORE with a batch that lasts until the next call, or with none after a little work towards it;
 * TL_AGAIN, TL_OK at the end, or an error. */
tl_status tli_feed_next(tli_feed *feed, const tli_batch **batch);
/* Has the jobs decode nodes that were decoded before, if there are jobs. The batch is theirs
 * until tli_feed_take_back, which comes before the next chunk is asked for. */
void tli_feed_decode_aside(tli_feed *feed, tli_batch *batch, size_t start,
                           const uint8_t *referring);
/* Whether it has been decoded. If not, for whatever reason, it is as it was given. */
bool tli_feed_take_back(tli_feed *feed);
/* Frees a little; false once nothing is left. A zeroed feed is fine. */
bool tli_feed_release_some(tli_feed *feed);

/* Puts "byte N: " before the error's message. */
void tli_error_at_byte(tl_error *error, uint64_t offset);

#endif
