#include "stream/packer.h"

enum {
    QUEUE_LENGTH = 6,
    WRITE_SIZE = 4 * TLI_CHUNK_SIZE
};

static bool check(tli_packer *packer, const tli_parcel *parcel)
{
    if (!packer->checked || parcel->kind == TLI_HEADER_PARCEL)
        return true;
    if (!packer->check)
        packer->check = tli_check_open(&packer->own_memory, &packer->kinds, packer->expected_ids);
    return packer->check && tli_check_add(packer->check, &parcel->log) &&
           (parcel->kind != TLI_END_PARCEL || tli_check_finish(packer->check));
}

static bool store(tli_packer *packer, tli_parcel *parcel)
{
    tli_bytes *frames = &packer->frames;
    if (parcel->kind != TLI_HEADER_PARCEL) {
        packer->head.nodes_before = parcel->nodes_before;
        tli_chunk_head_write(parcel->content.items, &packer->head);
        packer->head.number++;
    }
    if (!tli_frame_write(&packer->compressor, &packer->own_memory, frames,
                         (tl_bytes){parcel->content.items, parcel->content.count},
                         parcel->may_hold_save))
        return false;
    packer->head.digest =
        tli_digest(packer->head.digest, tli_frame_checksum(frames->items + frames->count));
    bool last = parcel->kind == TLI_END_PARCEL;
    /* The header goes out at once, so that a sink that cannot be written fails early. */
    if (frames->count < WRITE_SIZE && parcel->kind == TLI_CHUNK_PARCEL)
        return true;
    size_t size = frames->count;
    frames->count = 0;
    return tli_output_write(packer->output, frames->items, size) &&
           (!last || tli_output_commit(packer->output));
}

static void work(void *context, tli_task *task)
{
    tli_packer *packer = context;
    tli_parcel *parcel = (tli_parcel *)task;
    parcel->failed =
        tli_failed(&packer->own_error) || !check(packer, parcel) || !store(packer, parcel);
}

bool tli_packer_init(tli_packer *packer, tli_memory *memory, const tl_sink *sink,
                     const tl_write_options *options)
{
    static const tl_jobs built_in = {0};
    const tl_jobs *jobs = options->jobs ? options->jobs : options->background ? &built_in : NULL;
    packer->memory = memory;
    packer->most_in_flight = options->background ? SIZE_MAX : jobs ? QUEUE_LENGTH : 0;
    packer->checked = !options->unchecked;
    packer->expected_ids = TLI_MIN(options->header->entity_count, memory->limit / 256);
    packer->compressor.level = options->compression;
    packer->head.digest = TLI_FIRST_DIGEST;
    tli_memory_init(&packer->own_memory, &memory->allocator, memory->limit, &packer->own_error);
    packer->output = tli_output_open(&packer->own_memory, sink, options);
    if (!packer->output || !TLI_RESERVE(&packer->own_memory, &packer->frames, TLI_PREAMBLE_SIZE))
        return tli_fail_with(memory->error, &packer->own_error);
    tli_preamble_write(packer->frames.items, options->header);
    packer->frames.count = TLI_PREAMBLE_SIZE;
    packer->lane = tli_lane_open(memory, jobs, work, packer);
    return packer->lane != NULL;
}

tli_parcel *tli_packer_take(tli_packer *packer, tli_parcel_kind kind)
{
    tli_parcel *parcel = (tli_parcel *)packer->spare;
    if (parcel)
        packer->spare = parcel->task.next;
    else if (!(parcel = tli_allocate_zeroed(packer->memory, 1, sizeof *parcel)))
        return NULL;
    parcel->kind = kind;
    parcel->content.count = parcel->log.nodes.count = parcel->log.references.count = 0;
    parcel->may_hold_save = kind == TLI_HEADER_PARCEL;
    if (!TLI_RESERVE(packer->memory, &parcel->content, TLI_CHUNK_SIZE + 2 * TLI_SLACK)) {
        tli_packer_give_back(packer, parcel);
        return NULL;
    }
    parcel->content.count = kind == TLI_HEADER_PARCEL ? 0 : TLI_CHUNK_HEAD_SIZE;
    return parcel;
}

void tli_packer_give_back(tli_packer *packer, tli_parcel *parcel)
{
    if (parcel->content.capacity > 2 * (size_t)TLI_CHUNK_SIZE)
        TLI_ARRAY_RELEASE(packer->memory, &parcel->content);
    parcel->task.next = packer->spare;
    packer->spare = &parcel->task;
}

void tli_packer_collect(tli_packer *packer, size_t most)
{
    while (packer->in_flight) {
        tli_parcel *parcel = (tli_parcel *)tli_lane_take(packer->lane, packer->in_flight > most);
        if (!parcel)
            return;
        packer->in_flight--;
        if (parcel->failed && !packer->failed)
            *packer->memory->error = packer->own_error;
        packer->failed |= parcel->failed;
        tli_packer_give_back(packer, parcel);
    }
}

bool tli_packer_send(tli_packer *packer, tli_parcel *parcel)
{
    tli_lane_submit(packer->lane, &parcel->task);
    packer->in_flight++;
    tli_packer_collect(packer, packer->most_in_flight);
    return !packer->failed;
}

static void free_parcels(tli_memory *memory, tli_task *task)
{
    while (task) {
        tli_parcel *parcel = (tli_parcel *)task;
        task = task->next;
        TLI_ARRAY_RELEASE(memory, &parcel->content);
        TLI_ARRAY_RELEASE(memory, &parcel->log.nodes);
        TLI_ARRAY_RELEASE(memory, &parcel->log.references);
        tli_release(memory, parcel, sizeof *parcel);
    }
}

void tli_packer_release(tli_packer *packer)
{
    free_parcels(packer->memory, tli_lane_close(packer->lane));
    free_parcels(packer->memory, packer->spare);
    tli_check_close(packer->check);
    tli_output_close(packer->output);
    tli_compressor_release(&packer->compressor);
    TLI_ARRAY_RELEASE(&packer->own_memory, &packer->frames);
}
