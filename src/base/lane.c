#include "base/lane.h"

#include "base/platform.h"

struct tli_lane {
    tli_monitor monitor;
    tli_memory memory; /* A copy, since a late job may free the lane after its owner has gone. */
    tl_jobs jobs;
    void (*work)(void *context, tli_task *task);
    void *context;
    tli_thread thread;
    bool has_thread;

    /* Under the monitor. */
    tli_task *oldest;
    tli_task *first_undone;
    tli_task *newest;
    bool working;
    bool job_out; /* The engine has a job that has not returned. */
    bool closed;
};

/* Does the next task unless somebody is at it. The lock is held before and after. */
static bool work_once(tli_lane *lane)
{
    tli_task *task = lane->first_undone;
    if (!task || lane->working || lane->closed)
        return false;
    lane->working = true;
    tli_monitor_unlock(&lane->monitor);
    lane->work(lane->context, task);
    tli_monitor_lock(&lane->monitor);
    lane->working = false;
    lane->first_undone = task->next;
    tli_monitor_wake_all(&lane->monitor);
    return true;
}

static void destroy(tli_lane *lane)
{
    tli_memory memory = lane->memory;
    tli_monitor_destroy(&lane->monitor);
    tli_handle_release(&memory, lane, sizeof *lane);
}

static void run_thread(void *argument)
{
    tli_lane *lane = argument;
    tli_monitor_lock(&lane->monitor);
    while (!lane->closed)
        if (!work_once(lane))
            tli_monitor_wait(&lane->monitor);
    tli_monitor_unlock(&lane->monitor);
}

static void run_job(void *argument)
{
    tli_lane *lane = argument;
    tli_monitor_lock(&lane->monitor);
    while (work_once(lane))
        continue;
    lane->job_out = false;
    bool last = lane->closed;
    tli_monitor_unlock(&lane->monitor);
    if (last)
        destroy(lane);
}

/* Releases the lock, and hands the engine a job if work is left and it has none. */
static void unlock_and_schedule(tli_lane *lane)
{
    bool schedule = lane->jobs.submit && lane->first_undone && !lane->job_out;
    lane->job_out |= schedule;
    tli_monitor_unlock(&lane->monitor);
    if (schedule)
        lane->jobs.submit(lane->jobs.user, run_job, lane);
}

tli_lane *tli_lane_open(tli_memory *memory, const tl_jobs *jobs,
                        void (*work)(void *context, tli_task *task), void *context)
{
    tl_jobs settings;
    if (!TLI_COPY_SIZED(tl_jobs, &settings, jobs, memory->error))
        return NULL;
    tli_lane *lane = tli_allocate_zeroed(memory, 1, sizeof *lane);
    if (!lane)
        return NULL;
    lane->memory = *memory;
    lane->work = work;
    lane->context = context;
    lane->jobs = settings;
    lane->has_thread = jobs && !lane->jobs.submit;
    if (tli_monitor_init(&lane->monitor)) {
        if (!lane->has_thread || tli_thread_start(&lane->thread, run_thread, lane))
            return lane;
        tli_monitor_destroy(&lane->monitor);
    }
    tli_release(memory, lane, sizeof *lane);
    tli_fail(memory->error, TL_ERR_MEMORY, "the system refused a thread or a lock");
    return NULL;
}

void tli_lane_submit(tli_lane *lane, tli_task *task)
{
    task->next = NULL;
    tli_monitor_lock(&lane->monitor);
    *(lane->oldest ? &lane->newest->next : &lane->oldest) = task;
    lane->newest = task;
    if (!lane->first_undone)
        lane->first_undone = task;
    tli_monitor_wake_all(&lane->monitor);
    unlock_and_schedule(lane);
}

tli_task *tli_lane_take(tli_lane *lane, bool wait)
{
    tli_monitor_lock(&lane->monitor);
    tli_task *task = lane->oldest;
    while (wait && task && task == lane->first_undone)
        if (!work_once(lane))
            tli_monitor_wait(&lane->monitor);
    if (task == lane->first_undone)
        task = NULL;
    if (task)
        lane->oldest = task->next;
    unlock_and_schedule(lane);
    return task;
}

void tli_lane_settle(tli_lane *lane)
{
    tli_monitor_lock(&lane->monitor);
    while (lane->first_undone)
        if (!work_once(lane))
            tli_monitor_wait(&lane->monitor);
    tli_monitor_unlock(&lane->monitor);
}

tli_task *tli_lane_close(tli_lane *lane)
{
    if (!lane)
        return NULL;
    tli_monitor_lock(&lane->monitor);
    tli_task *left = lane->oldest;
    if (lane->first_undone && lane->working) {
        /* Cuts the queue behind the running task, so that no further one starts. */
        tli_task *running = lane->first_undone;
        tli_task *rest = running->next;
        running->next = NULL;
        while (lane->working)
            tli_monitor_wait(&lane->monitor);
        running->next = rest;
    }
    lane->closed = true;
    bool job_out = lane->job_out;
    bool has_thread = lane->has_thread;
    tli_monitor_wake_all(&lane->monitor);
    tli_monitor_unlock(&lane->monitor);
    if (has_thread)
        tli_thread_join(&lane->thread);
    if (!job_out)
        destroy(lane);
    return left;
}
