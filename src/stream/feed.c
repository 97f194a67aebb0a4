#include "stream/feed.h"

enum {
    /* Declaring a layout, or learning its stencil, takes as long as matching hundreds of nodes. */
    RECORDS_AT_ONCE = 64
};

void tli_error_at_byte(tl_error *error, uint64_t offset)
{
    error->offset = offset;
    tli_error_prepend(error, "byte %" PRIu64 ": ", offset);
}

static void fetch(tli_feed *feed, tli_slot *slot, tli_memory *memory, tl_error *error)
{
    slot->fetch = tli_frames_next(feed->frames, memory, &slot->batch.bytes, &slot->checksum, error);
    slot->end_offset = feed->frames->offset;
    slot->decoded = false;
    slot->start = TLI_CHUNK_HEAD_SIZE;
}

/* A job's part. It reads the schema, which changes only while the task queue is settled. Whatever
 * it cannot do without allocating, declaring or learning is left to the caller's thread. */
static void work(void *context, tli_task *task)
{
    tli_feed *feed = context;
    if (task == &feed->aside.task) {
        tli_decoder decoder = {.schema = feed->schema,
                               .error = &(tl_error){0},
                               .read_only = true,
                               .any_depths = true,
                               .referring = feed->aside.referring};
        feed->aside.decoded = tli_batch_decode(&decoder, feed->aside.batch, feed->aside.start);
        return;
    }
    tli_slot *slot = (tli_slot *)task;
    if (feed->stalled) {
        slot->fetch = TLI_FETCH_AGAIN;
        slot->call = 0;
        return;
    }
    slot->error.status = TL_OK;
    fetch(feed, slot, NULL, &slot->error);
    feed->stalled = slot->fetch == TLI_FETCH_FAILED || slot->fetch == TLI_FETCH_NO_ROOM ||
                    slot->fetch == TLI_FETCH_LONG;
    if (slot->fetch == TLI_FETCHED && slot->batch.bytes.count >= TLI_CHUNK_HEAD_SIZE) {
        tli_decoder decoder = {.schema = feed->schema, .error = &slot->error, .read_only = true};
        slot->decoded = tli_batch_decode(&decoder, &slot->batch, TLI_CHUNK_HEAD_SIZE);
    }
}

static void submit(tli_feed *feed, tli_slot *slot)
{
    slot->call = feed->calls;
    tli_task_queue_submit(feed->tasks, &slot->task);
}

bool tli_feed_init(tli_feed *feed, tli_frames *frames, tli_schema *schema, const tl_jobs *jobs,
                   uint64_t digest)
{
    tli_memory *memory = schema->memory;
    *feed = (tli_feed){
        .frames = frames, .schema = schema, .expected.digest = digest, .offset = frames->offset};
    frames->stops_at_long = true;
    size_t count = jobs ? TLI_FEED_SLOTS : 1;
    feed->slots = tli_allocate_zeroed(memory, count, sizeof *feed->slots);
    if (!feed->slots)
        return false;
    feed->slot_count = count;
    for (size_t i = 0; i < count; i++)
        if (!TLI_RESERVE(memory, &feed->slots[i].batch.bytes, TLI_CHUNK_SIZE + TLI_SLACK))
            return false;
    if (!tli_frames_begin_body(frames, memory))
        return false;
    feed->tasks = jobs ? tli_task_queue_open(memory, jobs, work, feed) : NULL;
    for (size_t i = 0; feed->tasks && i < count; i++)
        submit(feed, &feed->slots[i]);
    return !jobs || feed->tasks;
}

/* Only one large frame is in memory at a time. */
static bool shrink(tli_memory *memory, tli_batch *batch)
{
    if (batch->bytes.capacity <= 2 * (size_t)TLI_LONGEST_WHOLE)
        return true;
    tli_batch_release(memory, batch);
    return TLI_RESERVE(memory, &batch->bytes, TLI_CHUNK_SIZE + TLI_SLACK);
}

/* The slot with the next frame, or with the reason why there is none. */
static tli_slot *next_slot(tli_feed *feed)
{
    tli_memory *memory = feed->schema->memory;
    tli_slot *slot = feed->current;
    if (!feed->tasks) {
        fetch(feed, feed->slots, memory, memory->error);
        return feed->slots;
    }
    do {
        if (slot && !shrink(memory, &slot->batch)) {
            slot->fetch = TLI_FETCH_FAILED;
            return slot;
        }
        if (slot)
            submit(feed, slot);
        slot = feed->current = (tli_slot *)tli_task_queue_take(feed->tasks, true);
        if (tli_task_queue_is_forsaken(feed->tasks))
            slot->fetch = TLI_FETCH_FAILED;
        /* "Nothing yet" from an earlier call may be out of date. */
    } while (slot->fetch == TLI_FETCH_AGAIN && slot->call != feed->calls);

    if (slot->fetch == TLI_FETCH_FAILED) {
        tli_fail_with(memory->error, &slot->error);
    } else if (slot->fetch == TLI_FETCH_NO_ROOM) {
        tli_task_queue_settle(feed->tasks);
        fetch(feed, slot, memory, memory->error);
        feed->stalled = slot->fetch == TLI_FETCH_FAILED;
    } else if (slot->fetch == TLI_FETCH_LONG) {
        tli_task_queue_settle(feed->tasks);
    }
    return slot;
}

/* The same, with a long frame's pieces for frames. Those all come in one slot, and no job runs. */
static tli_slot *next_piece(tli_feed *feed)
{
    tli_memory *memory = feed->schema->memory;
    tli_long_frame *frame = &feed->long_frame;
    tli_slot *slot = feed->long_slot;
    if (!slot) {
        slot = next_slot(feed);
        if (slot->fetch != TLI_FETCH_LONG)
            return slot;
        feed->long_slot = slot;
        slot->end_offset = feed->offset;
    } else if (slot->fetch == TLI_FETCHED) {
        slot->start = 0;
    }
    slot->decoded = false;
    if (tli_long_frame_has_ended(frame)) {
        slot->fetch = TLI_FETCH_BUSY;
        feed->stalled = tli_long_frame_release_some(frame, memory);
        feed->long_slot = feed->stalled ? slot : NULL;
        return slot;
    }
    slot->fetch = tli_long_frame_next(frame, feed->frames, memory, &slot->batch.bytes);
    slot->checksum = frame->checksum;
    if (tli_long_frame_has_ended(frame))
        slot->end_offset = feed->frames->offset;
    return slot;
}

static bool check_order(tli_feed *feed, const tli_slot *slot)
{
    tl_error *error = feed->schema->memory->error;
    tli_chunk_head head;
    tli_chunk_head *expected = &feed->expected;
    if (!tli_chunk_head_read(slot->batch.bytes.items, slot->batch.bytes.count, &head))
        return tli_fail(error, TL_ERR_DAMAGED,
                        "the file is damaged: another frame stands in place of chunk %" PRIu64,
                        expected->number);
    if (head.number != expected->number)
        return tli_fail(error, TL_ERR_DAMAGED,
                        "the file is damaged: chunk %" PRIu64 " stands in place of chunk %" PRIu64,
                        head.number, expected->number);
    if (head.digest != expected->digest || head.nodes_before != expected->nodes_before)
        return tli_fail(error, TL_ERR_DAMAGED,
                        "the file is damaged: chunk %" PRIu64
                        " and what precedes it are from different files",
                        head.number);
    expected->number++;
    expected->digest = tli_digest(expected->digest, slot->checksum);
    return true;
}

static bool check_end(tli_feed *feed, const tli_end *end, tli_declared repeated)
{
    tl_error *error = feed->schema->memory->error;
    const tli_declared *declared = &feed->schema->declared;
    if (end->nodes != feed->expected.nodes_before || end->entities != feed->entities)
        return tli_fail(error, TL_ERR_MALFORMED, "the end record's counts are not the file's");
    if (repeated.count != declared->count || repeated.size != declared->size ||
        repeated.digest != declared->digest)
        return tli_fail(error, TL_ERR_MALFORMED, "the end record does not repeat the declarations");
    feed->saw_end = true;
    return true;
}

/* Notes the end if this chunk is it. */
static bool check_for_end(tli_feed *feed, const tli_batch *batch)
{
    const tli_long_frame *frame = &feed->long_frame;
    if (frame->is_end)
        return check_end(feed, &frame->end, frame->declared);
    tl_error *error = feed->schema->memory->error;
    const uint8_t *at = batch->bytes.items + TLI_CHUNK_HEAD_SIZE;
    const uint8_t *end = batch->bytes.items + batch->bytes.count;
    tli_scanner scanner = {.error = error};
    tli_scope scope = {.error = error};
    tli_record record;
    tli_end found;
    if (at == end || (feed->long_slot && !tli_long_frame_has_ended(frame)) ||
        tli_record_open(&scanner, &at, end) != end || tli_record_is_node(at, end) ||
        !tli_record_parse(&scope, TLI_MAX_NESTING, at, end, &record) ||
        !tli_text_is(record.kind, "end") || !tli_end_read(error, &record, &found))
        return !tli_failed(error);
    tli_declared repeated = {.count = found.declaration_count};
    tli_declared_add_bytes(&repeated, found.declarations.data, found.declarations.size);
    return check_end(feed, &found, repeated);
}

/* This may pause. */
static bool decode(tli_feed *feed, tli_slot *slot)
{
    tli_memory *memory = feed->schema->memory;
    tl_error *error = memory->error;
    tli_batch *batch = &slot->batch;
    if (!slot->decoded) {
        if (feed->tasks)
            tli_task_queue_settle(feed->tasks);
        tli_decoder decoder = {
            .schema = feed->schema, .error = error, .memory = memory, .patience = RECORDS_AT_ONCE};
        slot->decoded = feed->paused ? tli_batch_decode_more(&decoder, batch)
                                     : tli_batch_decode(&decoder, batch, slot->start);
        feed->paused = slot->decoded && batch->decoded < batch->bytes.count ? slot : NULL;
        if (feed->paused) {
            slot->decoded = false;
            return true;
        }
    }
    const tli_node_head *first = batch->heads.items;
    if (slot->decoded && batch->heads.count && first->depth > feed->deepest_next) {
        tli_fail_depth(error, first->depth, feed->deepest_next);
        tli_error_set_node(error, 1, first->id, first->layout->shape.class_name, NULL);
    }
    if (tli_failed(error) && error->node) {
        tl_error at = *error;
        tli_error_place(error, at.node + feed->expected.nodes_before, at.id, at.class_name,
                        at.field[0] ? at.field : NULL);
    }
    if (tli_failed(error) || !tli_batch_expand(feed->schema, batch))
        return false;
    feed->expected.nodes_before += batch->heads.count;
    feed->entities += batch->entities;
    feed->externals += batch->external_places.count;
    if (batch->heads.count)
        feed->deepest_next = first[batch->heads.count - 1].depth + 1;
    uint64_t limit = feed->schema->limits->entities;
    return feed->entities <= limit ||
           tli_fail_limit(error, "the count of entities", "entities", limit);
}

/* Judges what has been fetched, before its records. */
static bool admit(tli_feed *feed, const tli_slot *slot)
{
    tl_error *error = feed->schema->memory->error;
    if (feed->saw_end && error->status != TL_ERR_IO && error->status != TL_ERR_MEMORY) {
        error->status = TL_OK;
        tli_fail(error, TL_ERR_DAMAGED, "the file is damaged: bytes follow its end");
    }
    if (slot->fetch == TLI_FETCH_ENDED)
        tli_fail(error, TL_ERR_TRUNCATED, "the file is truncated: its end record is missing");
    return !tli_failed(error) &&
           (!slot->start || (check_order(feed, slot) && check_for_end(feed, &slot->batch)));
}

tl_status tli_feed_next(tli_feed *feed, const tli_batch **batch)
{
    feed->calls++;
    *batch = NULL;
    tli_slot *slot = feed->paused ? feed->paused : next_piece(feed);
    if (slot->fetch == TLI_FETCH_AGAIN || slot->fetch == TLI_FETCH_BUSY)
        return slot->fetch == TLI_FETCH_AGAIN ? TL_AGAIN : TL_MORE;
    if (feed->saw_end && slot->fetch == TLI_FETCH_ENDED)
        return TL_OK;
    if ((!feed->paused && !admit(feed, slot)) || (!feed->saw_end && !decode(feed, slot))) {
        tli_error_at_byte(feed->schema->memory->error, feed->offset);
        return feed->schema->memory->error->status;
    }
    if (feed->paused)
        return TL_MORE;
    feed->offset = slot->end_offset;
    *batch = feed->saw_end ? NULL : &slot->batch;
    return TL_MORE;
}

void tli_feed_decode_aside(tli_feed *feed, tli_batch *batch, size_t start, const uint8_t *referring)
{
    if (!feed->tasks)
        return;
    feed->aside = (tli_aside){.batch = batch, .start = start, .referring = referring};
    tli_task_queue_submit(feed->tasks, &feed->aside.task);
}

bool tli_feed_take_back(tli_feed *feed)
{
    if (!feed->aside.batch)
        return false;
    tli_task_queue_take_newest(feed->tasks);
    feed->aside.batch = NULL;
    return feed->aside.decoded;
}

bool tli_feed_release_some(tli_feed *feed)
{
    tli_task_queue_close(feed->tasks);
    feed->tasks = NULL;
    if (!feed->slots)
        return false;
    tli_memory *memory = feed->schema->memory;
    if (tli_long_frame_release_some(&feed->long_frame, memory))
        return true;
    for (size_t i = 0; i < feed->slot_count; i++)
        tli_batch_release(memory, &feed->slots[i].batch);
    tli_release(memory, feed->slots, feed->slot_count * sizeof *feed->slots);
    feed->slots = NULL;
    return false;
}
