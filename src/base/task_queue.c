#include "base/task_queue.h"

#include "base/platform.h"

struct tli_task_queue {
    tli_monitor monitor;
    tli_memory memory; /* A copy, since a late job may free the queue after its owner has gone. */
    tl_jobs jobs;
    void (*work)(void *context, tli_task *task);
    void *context;
    tli_thread thread;
    bool has_thread;
    bool lacks_thread;
    uint32_t process; /* That in which the jobs run; zero without jobs. */
    bool is_forsaken;

    /* Under the monitor. */
    tli_task *oldest;
    tli_task *first_undone;
    tli_task *newest;
    uint64_t done;
    bool working;
    bool job_out; /* The engine has a job that has not returned. */
    bool closed;
};

/* No job lives on after a fork, and one may have held the lock. */
bool tli_task_queue_is_forsaken(tli_task_queue *queue)
{
    if (queue && queue->process && !queue->is_forsaken && queue->process != tli_process_id()) {
        (void)tli_monitor_init(&queue->monitor);
        queue->is_forsaken = true;
        queue->has_thread = queue->working = queue->job_out = false;
        queue->first_undone = NULL;
        queue->done = UINT64_MAX;
        tli_fail(queue->memory.error, TL_ERR_USAGE,
                 "the handle's jobs stayed with the process that this one was forked from");
    }
    return queue && queue->is_forsaken;
}

static void lock(tli_task_queue *queue)
{
    (void)tli_task_queue_is_forsaken(queue);
    tli_monitor_lock(&queue->monitor);
}

/* Does the next task unless somebody is at it. The lock is held before and after. */
static bool work_once(tli_task_queue *queue)
{
    tli_task *task = queue->first_undone;
    if (!task || queue->working || queue->closed)
        return false;
    queue->working = true;
    tli_monitor_unlock(&queue->monitor);
    queue->work(queue->context, task);
    tli_monitor_lock(&queue->monitor);
    queue->working = false;
    queue->first_undone = task->next;
    queue->done++;
    tli_monitor_wake_all(&queue->monitor);
    return true;
}

static void destroy(tli_task_queue *queue)
{
    tli_memory memory = queue->memory;
    tli_monitor_destroy(&queue->monitor);
    tli_handle_release(&memory, queue, sizeof *queue);
}

static void run_thread(void *argument)
{
    tli_task_queue *queue = argument;
    tli_monitor_lock(&queue->monitor);
    while (!queue->closed)
        if (!work_once(queue))
            tli_monitor_wait(&queue->monitor);
    tli_monitor_unlock(&queue->monitor);
}

static void run_job(void *argument)
{
    tli_task_queue *queue = argument;
    tli_monitor_lock(&queue->monitor);
    while (work_once(queue))
        continue;
    queue->job_out = false;
    bool last = queue->closed;
    tli_monitor_unlock(&queue->monitor);
    if (last)
        destroy(queue);
}

/* Releases the lock, and hands the engine a job if work is left and it has none. */
static void unlock_and_schedule(tli_task_queue *queue)
{
    bool schedule = queue->jobs.submit && queue->first_undone && !queue->job_out;
    queue->job_out |= schedule;
    tli_monitor_unlock(&queue->monitor);
    if (schedule)
        queue->jobs.submit(queue->jobs.user, run_job, queue);
}

tli_task_queue *tli_task_queue_open(tli_memory *memory, const tl_jobs *jobs,
                                    void (*work)(void *context, tli_task *task), void *context)
{
    tl_jobs settings;
    if (!TLI_COPY_SIZED(tl_jobs, &settings, jobs, memory->error))
        return NULL;
    tli_task_queue *queue = tli_allocate_zeroed(memory, 1, sizeof *queue);
    if (!queue)
        return NULL;
    queue->memory = *memory;
    queue->work = work;
    queue->context = context;
    queue->jobs = settings;
    queue->has_thread = jobs && !queue->jobs.submit;
    if (tli_monitor_init(&queue->monitor)) {
        queue->lacks_thread =
            queue->has_thread && !tli_thread_start(&queue->thread, run_thread, queue);
        queue->has_thread &= !queue->lacks_thread;
        queue->process = jobs && !queue->lacks_thread ? tli_process_id() : 0;
        return queue;
    }
    tli_release(memory, queue, sizeof *queue);
    tli_fail(memory->error, TL_ERR_MEMORY, "the system has no lock left");
    return NULL;
}

bool tli_task_queue_lacks_thread(const tli_task_queue *queue)
{
    return queue->lacks_thread;
}

uint64_t tli_task_queue_done(tli_task_queue *queue)
{
    lock(queue);
    uint64_t done = queue->done;
    tli_monitor_unlock(&queue->monitor);
    return done;
}

void tli_task_queue_submit(tli_task_queue *queue, tli_task *task)
{
    task->next = NULL;
    lock(queue);
    *(queue->oldest ? &queue->newest->next : &queue->oldest) = task;
    queue->newest = task;
    if (!queue->first_undone && !queue->is_forsaken)
        queue->first_undone = task;
    tli_monitor_wake_all(&queue->monitor);
    unlock_and_schedule(queue);
}

tli_task *tli_task_queue_take(tli_task_queue *queue, bool wait)
{
    lock(queue);
    tli_task *task = queue->oldest;
    while (wait && task && task == queue->first_undone)
        if (!work_once(queue))
            tli_monitor_wait(&queue->monitor);
    if (task == queue->first_undone)
        task = NULL;
    if (task)
        queue->oldest = task->next;
    unlock_and_schedule(queue);
    return task;
}

void tli_task_queue_settle(tli_task_queue *queue)
{
    lock(queue);
    while (queue->first_undone)
        if (!work_once(queue))
            tli_monitor_wait(&queue->monitor);
    tli_monitor_unlock(&queue->monitor);
}

void tli_task_queue_take_newest(tli_task_queue *queue)
{
    tli_task_queue_settle(queue);
    lock(queue);
    tli_task **link = &queue->oldest;
    for (; (*link)->next; link = &(*link)->next)
        queue->newest = *link;
    *link = NULL;
    tli_monitor_unlock(&queue->monitor);
}

tli_task *tli_task_queue_close(tli_task_queue *queue)
{
    if (!queue)
        return NULL;
    lock(queue);
    tli_task *left = queue->oldest;
    if (queue->first_undone && queue->working) {
        /* Cuts the queue behind the running task, so that no further one starts. */
        tli_task *running = queue->first_undone;
        tli_task *rest = running->next;
        running->next = NULL;
        while (queue->working)
            tli_monitor_wait(&queue->monitor);
        running->next = rest;
    }
    queue->closed = true;
    bool job_out = queue->job_out;
    bool has_thread = queue->has_thread;
    tli_monitor_wake_all(&queue->monitor);
    tli_monitor_unlock(&queue->monitor);
    if (has_thread)
        tli_thread_join(&queue->thread);
    if (!job_out)
        destroy(queue);
    return left;
}
