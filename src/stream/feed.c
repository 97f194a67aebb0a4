#include "stream/feed.h"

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
}

/* A job's part. It reads the schema, which changes only while the task queue is settled. Whatever
 * it cannot do without allocating, declaring or learning is left to the caller's thread. */
static void work(void *context, tli_task *task)
{
    tli_feed *feed = context;
    tli_slot *slot = (tli_slot *)task;
    if (feed->stalled) {
        slot->fetch = TLI_FETCH_AGAIN;
        slot->call = 0;
        return;
    }
    slot->error.status = TL_OK;
    fetch(feed, slot, NULL, &slot->error);
    feed->stalled = slot->fetch == TLI_FETCH_FAILED || slot->fetch == TLI_FETCH_NO_ROOM;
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
    if (batch->bytes.capacity <= 2 * (size_t)TLI_CHUNK_SIZE)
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
        /* "Nothing yet" from an earlier call may be out of date. */
    } while (slot->fetch == TLI_FETCH_AGAIN && slot->call != feed->calls);

    if (slot->fetch == TLI_FETCH_FAILED) {
        tli_fail_with(memory->error, &slot->error);
    } else if (slot->fetch == TLI_FETCH_NO_ROOM) {
        tli_task_queue_settle(feed->tasks);
        fetch(feed, slot, memory, memory->error);
        feed->stalled = slot->fetch == TLI_FETCH_FAILED;
    }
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

/* Notes the end if this chunk is it. */
static bool check_for_end(tli_feed *feed, const tli_batch *batch)
{
    tl_error *error = feed->schema->memory->error;
    const uint8_t *at = batch->bytes.items + TLI_CHUNK_HEAD_SIZE;
    const uint8_t *end = batch->bytes.items + batch->bytes.count;
    tli_scanner scanner = {.error = error};
    tli_scope scope = {.error = error};
    tli_record record;
    if (at == end || tli_record_open(&scanner, &at, end) != end || tli_record_is_node(at, end) ||
        !tli_record_parse(&scope, TLI_MAX_NESTING, at, end, &record) ||
        !tli_text_is(record.kind, "end"))
        return !tli_failed(error);
    tli_end found;
    const tli_bytes *items = &feed->schema->items;
    if (!tli_end_read(error, &record, &found))
        return false;
    if (found.nodes != feed->expected.nodes_before || found.entities != feed->entities)
        return tli_fail(error, TL_ERR_MALFORMED, "the end record's counts are not the file's");
    if (found.declarations.size != items->count ||
        (items->count && memcmp(found.declarations.data, items->items, items->count) != 0))
        return tli_fail(error, TL_ERR_MALFORMED, "the end record does not repeat the declarations");
    feed->saw_end = true;
    return true;
}

static bool decode(tli_feed *feed, tli_slot *slot)
{
    tli_memory *memory = feed->schema->memory;
    tl_error *error = memory->error;
    tli_batch *batch = &slot->batch;
    if (!slot->decoded) {
        if (feed->tasks)
            tli_task_queue_settle(feed->tasks);
        tli_decoder decoder = {.schema = feed->schema, .error = error, .memory = memory};
        slot->decoded = tli_batch_decode(&decoder, batch, TLI_CHUNK_HEAD_SIZE);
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
    if (tli_failed(error))
        return false;
    feed->expected.nodes_before += batch->heads.count;
    feed->entities += batch->entities;
    if (batch->heads.count)
        feed->deepest_next = first[batch->heads.count - 1].depth + 1;
    uint64_t limit = feed->schema->limits->entities;
    return feed->entities <= limit ||
           tli_fail_limit(error, "the count of entities", "entities", limit);
}

tl_status tli_feed_next(tli_feed *feed, const tli_batch **batch)
{
    tl_error *error = feed->schema->memory->error;
    feed->calls++;
    for (;;) {
        tli_slot *slot = next_slot(feed);
        if (slot->fetch == TLI_FETCH_AGAIN)
            return TL_AGAIN;
        if (feed->saw_end && slot->fetch == TLI_FETCH_ENDED)
            return TL_OK;
        if (feed->saw_end && error->status != TL_ERR_IO && error->status != TL_ERR_MEMORY) {
            error->status = TL_OK;
            tli_fail(error, TL_ERR_DAMAGED, "the file is damaged: bytes follow its end");
        }
        if (slot->fetch == TLI_FETCH_ENDED)
            tli_fail(error, TL_ERR_TRUNCATED, "the file is truncated: its end record is missing");
        if (tli_failed(error) || !check_order(feed, slot) || !check_for_end(feed, &slot->batch) ||
            (!feed->saw_end && !decode(feed, slot))) {
            tli_error_at_byte(error, feed->offset);
            return error->status;
        }
        feed->offset = slot->end_offset;
        if (!feed->saw_end) {
            *batch = &slot->batch;
            return TL_MORE;
        }
    }
}

void tli_feed_release(tli_feed *feed)
{
    tli_task_queue_close(feed->tasks);
    for (size_t i = 0; i < feed->slot_count; i++)
        tli_batch_release(feed->schema->memory, &feed->slots[i].batch);
    if (feed->slots)
        tli_release(feed->schema->memory, feed->slots, feed->slot_count * sizeof *feed->slots);
    *feed = (tli_feed){.offset = feed->offset};
}
