#include "stream/packer.h"

/* A node is written past the end of a full chunk, and then moved to the next. */
enum {
    OVERFLOW_ROOM = 4096,
    QUEUE_LENGTH = 6,
    LONGEST_BACKLOG = 32,            /* Of a save in steps. */
    FRAME_COST = 6 * TLI_CHUNK_SIZE, /* With its log. */
    WRITE_SIZE = 4 * TLI_CHUNK_SIZE
};

static bool check(tli_packer *packer, const tli_frame_task *frame)
{
    if (!packer->checked || frame->kind == TLI_HEADER_FRAME)
        return true;
    if (!packer->check)
        packer->check = tli_check_open(&packer->own_memory, &packer->classes, packer->expected_ids);
    if (!packer->check || !tli_check_add(packer->check, &frame->log))
        return false;
    if (frame->kind != TLI_END_FRAME)
        return true;
    bool good = tli_check_finish(packer->check);
    tli_check_close(packer->check); /* That is slow enough to be a job's work. */
    packer->check = NULL;
    return good;
}

static bool store(tli_packer *packer, tli_frame_task *frame)
{
    tli_bytes *frames = &packer->frames;
    if (frame->kind != TLI_HEADER_FRAME) {
        packer->head.nodes_before = frame->nodes_before;
        tli_chunk_head_write(frame->content.items, &packer->head);
        packer->head.number++;
    }
    if (!tli_frame_write(&packer->compressor, &packer->own_memory, frames,
                         (tl_bytes){frame->content.items, frame->content.count},
                         frame->may_hold_save))
        return false;
    packer->head.digest =
        tli_digest(packer->head.digest, tli_frame_checksum(frames->items + frames->count));
    bool last = frame->kind == TLI_END_FRAME;
    /* The header goes out at once, so that a sink that cannot be written fails early. */
    if (frames->count < WRITE_SIZE && frame->kind == TLI_CHUNK_FRAME)
        return true;
    size_t size = frames->count;
    frames->count = 0;
    return tli_output_write(packer->output, frames->items, size) &&
           (!last || tli_output_commit(packer->output));
}

static void work(void *context, tli_task *task)
{
    tli_packer *packer = context;
    tli_frame_task *frame = (tli_frame_task *)task;
    if (frame->kind == TLI_NO_FRAME)
        frame->chore(frame->chore_context);
    frame->failed =
        tli_failed(&packer->own_error) ||
        (frame->kind != TLI_NO_FRAME && (!check(packer, frame) || !store(packer, frame)));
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
    if (!tli_monitor_init(&packer->joint.lock))
        return tli_fail(memory->error, TL_ERR_MEMORY, "the system has no lock left");
    packer->joint.used = memory->used;
    memory->joint = packer->own_memory.joint = &packer->joint;
    packer->output = tli_output_open(&packer->own_memory, sink, options);
    if (!packer->output || !TLI_RESERVE(&packer->own_memory, &packer->frames, TLI_PREAMBLE_SIZE))
        return tli_fail_with(memory->error, &packer->own_error);
    tli_preamble_write(packer->frames.items, options->header);
    packer->frames.count = TLI_PREAMBLE_SIZE;
    packer->tasks = tli_task_queue_open(memory, jobs, work, packer);
    return packer->tasks != NULL;
}

bool tli_packer_is_forsaken(tli_packer *packer)
{
    if (!tli_task_queue_is_forsaken(packer->tasks))
        return false;
    packer->memory->joint = NULL;
    return packer->failed = true;
}

tli_frame_task *tli_packer_take(tli_packer *packer, tli_frame_role kind)
{
    /* A save in the background runs ahead of its jobs only as far as the limit has room. */
    if (!packer->spare && packer->in_flight > packer->memory->limit / 2 / FRAME_COST)
        tli_packer_collect(packer, packer->in_flight - 1);
    tli_frame_task *frame = (tli_frame_task *)packer->spare;
    if (frame)
        packer->spare = frame->task.next;
    else if (!(frame = tli_allocate_zeroed(packer->memory, 1, sizeof *frame)))
        return NULL;
    frame->kind = kind;
    frame->content.count = frame->log.nodes.count = frame->log.references.count = 0;
    frame->may_hold_save = kind == TLI_HEADER_FRAME;
    if (!TLI_RESERVE(packer->memory, &frame->content, TLI_CHUNK_SIZE + OVERFLOW_ROOM)) {
        tli_packer_give_back(packer, frame);
        return NULL;
    }
    frame->content.count = kind == TLI_HEADER_FRAME ? 0 : TLI_CHUNK_HEAD_SIZE;
    return frame;
}

void tli_packer_give_back(tli_packer *packer, tli_frame_task *frame)
{
    if (frame->content.capacity > 2 * (size_t)TLI_CHUNK_SIZE)
        TLI_ARRAY_RELEASE(packer->memory, &frame->content);
    frame->task.next = packer->spare;
    packer->spare = &frame->task;
}

void tli_packer_collect(tli_packer *packer, size_t most)
{
    (void)tli_packer_is_forsaken(packer);
    while (packer->in_flight) {
        tli_frame_task *frame =
            (tli_frame_task *)tli_task_queue_take(packer->tasks, packer->in_flight > most);
        if (!frame)
            return;
        packer->in_flight--;
        if (frame->failed && !packer->failed)
            *packer->memory->error = packer->own_error;
        packer->failed |= frame->failed;
        tli_packer_give_back(packer, frame);
    }
}

bool tli_packer_send(tli_packer *packer, tli_frame_task *frame)
{
    tli_task_queue_submit(packer->tasks, &frame->task);
    packer->in_flight++;
    packer->sent++;
    tli_packer_collect(packer, packer->most_in_flight);
    return !packer->failed;
}

void tli_packer_never_wait(tli_packer *packer)
{
    bool is_alone =
        !packer->most_in_flight || !packer->tasks || tli_task_queue_lacks_thread(packer->tasks);
    packer->most_in_flight = is_alone ? 0 : SIZE_MAX;
}

uint64_t tli_packer_delegate(tli_packer *packer, void (*chore)(void *context), void *context)
{
    tli_frame_task *frame = packer->most_in_flight ? tli_packer_take(packer, TLI_NO_FRAME) : NULL;
    if (!frame)
        return 0;
    frame->chore = chore;
    frame->chore_context = context;
    tli_task_queue_submit(packer->tasks, &frame->task);
    packer->in_flight++;
    return packer->last_chore = ++packer->sent;
}

bool tli_packer_has_done(tli_packer *packer, uint64_t chore)
{
    return packer->sent - packer->in_flight >= chore || tli_task_queue_done(packer->tasks) >= chore;
}

bool tli_packer_keep_pace(tli_packer *packer, bool waits)
{
    size_t most = (size_t)TLI_MIN(LONGEST_BACKLOG, packer->memory->limit / 4 / FRAME_COST + 1);
    if (packer->in_flight >= most)
        tli_packer_collect(packer, waits ? most - 1 : SIZE_MAX);
    return packer->in_flight < most;
}

void tli_packer_help(tli_packer *packer)
{
    enum {
        AT_ONCE = 4
    };
    if (packer->in_flight && tli_task_queue_lacks_thread(packer->tasks))
        tli_packer_collect(packer, packer->in_flight - TLI_MIN(packer->in_flight, AT_ONCE));
}

static void free_frames(tli_memory *memory, tli_task *task)
{
    while (task) {
        tli_frame_task *frame = (tli_frame_task *)task;
        task = task->next;
        TLI_ARRAY_RELEASE(memory, &frame->content);
        TLI_ARRAY_RELEASE(memory, &frame->log.nodes);
        TLI_ARRAY_RELEASE(memory, &frame->log.references);
        tli_release(memory, frame, sizeof *frame);
    }
}

void tli_packer_release(tli_packer *packer)
{
    bool is_forsaken = tli_packer_is_forsaken(packer);
    free_frames(packer->memory, tli_task_queue_close(packer->tasks));
    free_frames(packer->memory, packer->spare);
    if (is_forsaken) /* What the jobs had may be in any state. */
        return;
    tli_check_close(packer->check);
    tli_output_close(packer->output);
    tli_compressor_release(&packer->compressor);
    TLI_ARRAY_RELEASE(&packer->own_memory, &packer->frames);
    if (packer->memory->joint)
        tli_monitor_destroy(&packer->joint.lock);
    packer->memory->joint = NULL;
}
