#include "pending/parts.h"
#include "references/faults.h"

enum {
    VISITS_AT_ONCE = 256
};

void tli_schedule_init(tli_schedule *schedule, tl_reader *reader, uint64_t hold_budget,
                       const tl_scratch *scratch)
{
    schedule->cursor = &schedule->stream;
    schedule->reader = reader;
    schedule->memory = &reader->memory;
    tli_queue_init(&schedule->queue, schedule->memory);
    schedule->holds = TLI_POOL(tli_hold);
    schedule->backlog.pages = TLI_POOL(tli_page);
    schedule->released.blocks = TLI_POOL(tli_listed_block);
    schedule->open_extents = schedule->externals = TLI_POOL(uint64_t);
    schedule->extents = TLI_POOL(tli_extent);
    schedule->circle.waits = TLI_POOL(tli_blocked);
    schedule->stream.number = 1;
    tli_store_init(&schedule->store, schedule->memory, &schedule->stats, hold_budget, scratch);
}

/* The header's count is believed as far as the file's size makes it possible. */
static uint64_t expected_ids(const tl_reader *reader)
{
    uint64_t possible = TLI_MAX(tli_input_size(reader->frames.input) / 4, 1 << 16);
    uint64_t allowed = TLI_MIN(reader->limits.entities, reader->limits.memory / 128);
    return TLI_MIN(reader->header.header.entity_count, TLI_MIN(possible, allowed));
}

static void start(tli_schedule *schedule)
{
    if (!tl_reader_header(schedule->reader))
        return;
    schedule->queue.ids.expected = expected_ids(schedule->reader);
    if (schedule->first_offer < schedule->early_offers) {
        tli_take_in_offers(schedule, schedule->early_offers);
    } else if (tli_families_init(&schedule->families, &schedule->queue)) {
        tli_cursor_start(&schedule->stream, &schedule->families, schedule->families.top, 0, 0);
        schedule->stage = TLI_STREAMING;
    }
}

/* In bursts: a prefetch that misses the TLB holds up what follows it, so they had better be
 * together. */
void tli_schedule_look_ahead(tli_schedule *schedule)
{
    enum {
        NODES_AHEAD = 32,
        NODES_TO_SPARE = 16,
        MOST_REFERENCES = 4 * NODES_AHEAD
    };
    tli_cursor *cursor = schedule->cursor;
    const tli_ids *ids = &schedule->queue.ids;
    const tli_node_head *first = TLI_MAX(cursor->head, cursor->looked_at);
    size_t left = (size_t)(tli_batch_end(cursor->batch) - first);
    const tli_node_head *end = first + TLI_MIN(left, NODES_AHEAD);
    cursor->looked_at = end;
    cursor->look_again = left > NODES_AHEAD ? end - NODES_TO_SPARE : end;
    const tl_reference *references = cursor->batch->references.items;
    for (size_t i = first->references;
         i < TLI_MIN(end->references, first->references + MOST_REFERENCES); i++)
        tli_ids_prefetch(ids, references[i].id);
    for (const tli_node_head *head = first; cursor->batch->entities && head < end; head++)
        if (head->id)
            tli_ids_prefetch(ids, head->id);
}

static void read_chunk(tli_schedule *schedule)
{
    tli_cursor *stream = &schedule->stream;
    const tli_batch *batch = NULL;
    tl_status status = tli_reader_next_batch(schedule->reader, &batch);
    if (status == TL_OK) {
        schedule->stage = TLI_STREAM_ENDED;
        schedule->capturing = 0;
        schedule->draining = true;
    }
    if (status != TL_MORE || !batch)
        return;
    stream->batch = batch;
    stream->head = stream->end = batch->heads.items;
    schedule->streamed += batch->bytes.count;
    stream->looked_at = stream->look_again = stream->head;
}

/* What is held is replayed between chunks, or as soon after as no subtree is being put on hold. */
static void stream_on(tli_schedule *schedule)
{
    tli_cursor *stream = &schedule->stream;
    bool is_open = schedule->capturing || schedule->backlog.is_open;
    if (stream->batch && tli_take_in_file_externals(schedule))
        return;
    if (stream->batch && stream->head == tli_batch_end(stream->batch)) {
        tli_backlog_store_page(schedule);
        stream->batch = NULL;
        stream->head = stream->end = NULL;
        schedule->draining = true;
    } else if (stream->batch && schedule->capturing) {
        tli_capture_some(schedule, tli_batch_end(stream->batch));
    } else if (stream->batch && is_open) {
        tli_backlog_add_more(schedule);
    } else if (schedule->draining && !is_open) {
        tli_drain(schedule);
    } else if (stream->batch) {
        stream->end = tli_batch_end(stream->batch);
    } else if (!tli_ids_prepare_some(&schedule->queue.ids) &&
               !tli_failed(schedule->memory->error)) {
        read_chunk(schedule);
    }
}

static bool give_up_on_some(tli_schedule *schedule)
{
    tli_queue *queue = &schedule->queue;
    uint32_t last = schedule->hold_count ? queue->requests.last : 0;
    for (int i = 0; i < VISITS_AT_ONCE && schedule->visited < last; i++) {
        uint64_t id = tli_queue_request(queue, ++schedule->visited)->id;
        tli_cell cell = id ? tli_ids_find(&queue->ids, id) : (tli_cell){NULL, NULL};
        if (cell.tag && tli_cell_state(cell) == TLI_WANTED)
            tli_queue_settle(queue, cell, TLI_GONE, 0);
    }
    return schedule->visited >= last;
}

static bool release_some(tli_schedule *schedule)
{
    schedule->stage = TLI_DOOMED;
    for (int i = 0; i < VISITS_AT_ONCE && schedule->visited < schedule->holds.last; i++)
        if (tli_hold_at(schedule, ++schedule->visited)->size)
            tli_hold_release(schedule, schedule->visited);
    return schedule->visited == schedule->holds.last;
}

static void reach_stage(tli_schedule *schedule, tli_stage stage)
{
    schedule->stage = stage;
    schedule->visited = 0;
    schedule->draining = true;
}

/* After the stream, each of these comes only when the ones above have nothing left to do. */
static tl_status conclude(tli_schedule *schedule)
{
    if (!tli_cursor_is_at_rest(&schedule->stream)) {
        tli_cursor_rest(&schedule->stream, &schedule->families);
    } else if (schedule->draining) {
        if (schedule->stage == TLI_STREAM_ENDED)
            schedule->visited = 0; /* Replaying makes new requests. */
        tli_drain(schedule);
    } else if (schedule->first_offer < schedule->offers.count) {
        tli_take_in_offers(schedule, schedule->offers.count);
    } else if (schedule->stage == TLI_STREAM_ENDED) {
        if (!tli_wake_some(schedule) && give_up_on_some(schedule))
            reach_stage(schedule, TLI_GAVE_UP);
    } else if (schedule->awaited) {
        return TL_WAITING;
    } else if (!schedule->hold_count) {
        return TL_OK;
    } else if (!schedule->lenient) {
        tli_search_circle(schedule);
    } else if (release_some(schedule)) {
        reach_stage(schedule, TLI_DOOMED);
    }
    return TL_MORE;
}

tl_status tli_schedule_advance(tli_schedule *schedule)
{
    tl_reader *reader = schedule->reader;
    tl_status status = TL_MORE;
    reader->again = false;
    if (tli_failed(&reader->error))
        return reader->error.status;
    if (schedule->cursor == &schedule->replay && schedule->hold)
        tli_replay_advance(schedule);
    else if (schedule->cursor == &schedule->replay)
        tli_sweep_advance(schedule);
    else if (schedule->stage == TLI_STREAMING)
        stream_on(schedule);
    else if (schedule->stage == TLI_STARTING)
        start(schedule);
    else
        status = conclude(schedule);
    return tli_failed(&reader->error) ? reader->error.status : reader->again ? TL_AGAIN : status;
}

bool tli_schedule_await_children(tli_schedule *schedule, tli_ancestor *ancestor, tli_cell cell)
{
    uint32_t family = tli_cursor_keep(schedule->cursor, &schedule->families, ancestor);
    if (!family)
        return false;
    tli_family_at(&schedule->families, family)->awaits_children = true;
    tli_cell_mark(cell, TLI_MADE, family);
    return true;
}

tli_answer tli_schedule_find(const tli_schedule *schedule, uint64_t id, uint32_t *class_number,
                             tl_object *object)
{
    tli_cell cell = tli_ids_find(&schedule->queue.ids, id);
    switch (tli_cell_state(cell)) {
    case TLI_READY:
        *class_number = tli_cell_class(cell);
        *object = *cell.value;
        return TLI_FOUND;
    case TLI_MADE: {
        /* It waits for its children, so they must not wait for it. */
        const tli_family *family =
            tli_family_at(&schedule->families, (uint32_t)tli_cell_details(cell));
        uint64_t number = schedule->cursor->number;
        *class_number = family->ancestor.class_number;
        *object = family->ancestor.object;
        return family->ancestor.number < number && number < family->end_number ? TLI_FOUND
                                                                               : TLI_NOT_YET;
    }
    case TLI_WANTED:
        return schedule->stage >= TLI_GAVE_UP ? TLI_NEVER : TLI_NOT_YET;
    case TLI_GONE:
        return TLI_NEVER;
    default:
        return TLI_NOT_YET;
    }
}

void tli_schedule_place_error(const tli_schedule *schedule, tl_error *error, const char *field)
{
    const tli_cursor *cursor = schedule->cursor;
    const tli_node_head *head = cursor->head;
    const tli_ancestor *parent = tli_cursor_parent(cursor);
    tli_step node = {head->layout->shape.class_name, head->id, cursor->number, parent->children,
                     false};
    tli_error_path(error, &schedule->families, parent, node, field);
}

const tl_stats *tli_schedule_stats(tli_schedule *schedule)
{
    const tl_reader *reader = schedule->reader;
    tl_stats *stats = &schedule->shown_stats;
    *stats = schedule->stats;
    stats->held += schedule->backlog.unstored;
    stats->peak_held = TLI_MAX(stats->peak_held, stats->held);
    stats->nodes = reader->feed.expected.nodes_before;
    stats->entities = reader->feed.entities;
    stats->externals = reader->feed.externals;
    stats->memory = reader->memory.used;
    stats->peak_memory = reader->memory.peak;
    return stats;
}

bool tli_schedule_release_block(tli_schedule *schedule)
{
    tli_memory *memory = schedule->memory;
    tli_pool *const pools[] = {&schedule->holds,         &schedule->families.pool,
                               &schedule->backlog.pages, &schedule->released.blocks,
                               &schedule->open_extents,  &schedule->extents,
                               &schedule->externals,     &schedule->circle.waits};
    if (tli_store_release_block(&schedule->store))
        return true;
    for (size_t i = 0; i < TL_COUNT(pools); i++)
        if (tli_pool_release_page(memory, pools[i]))
            return true;
    if (tli_map_release_some(memory, &schedule->circle.by_family) ||
        tli_queue_release_block(&schedule->queue))
        return true;
    tli_batch_release(memory, &schedule->batch);
    tli_feed_take_back(&schedule->reader->feed);
    tli_batch_release(memory, &schedule->backlog.ahead);
    tli_batch_release(memory, &schedule->backlog.batch);
    TLI_ARRAY_RELEASE(memory, &schedule->backlog.entries);
    TLI_ARRAY_RELEASE(memory, &schedule->backlog.referring);
    TLI_ARRAY_RELEASE(memory, &schedule->waits);
    TLI_ARRAY_RELEASE(memory, &schedule->offers);
    return false;
}
