#include "support/jobs.h"

#include "support/require.h"

#include <pthread.h>

typedef struct queued_job {
    void (*run)(void *argument);
    void *argument;
    pthread_t thread;
    struct queued_job *next;
} queued_job;

struct job_runner {
    job_style style;
    tl_jobs jobs;
    pthread_mutex_t lock;
    queued_job *first;
    queued_job **last;
    size_t submitted;
};

static void *run_on_thread(void *argument)
{
    const queued_job *job = argument;
    job->run(job->argument);
    return NULL;
}

static void submit(void *user, void (*run)(void *argument), void *argument)
{
    job_runner *runner = user;
    queued_job *job = must_allocate(1, sizeof *job);
    job->run = run;
    job->argument = argument;

    pthread_mutex_lock(&runner->lock);
    if (runner->style == JOBS_THREADS)
        REQUIRE(pthread_create(&job->thread, NULL, run_on_thread, job) == 0, "no thread for a job");
    *runner->last = job;
    runner->last = &job->next;
    runner->submitted++;
    pthread_mutex_unlock(&runner->lock);
}

/* Sees the oldest job through; false if there is none. */
static bool complete_one(job_runner *runner)
{
    pthread_mutex_lock(&runner->lock);
    queued_job *job = runner->first;
    if (job)
        runner->first = job->next;
    if (!runner->first)
        runner->last = &runner->first;
    pthread_mutex_unlock(&runner->lock);
    if (!job)
        return false;

    if (runner->style == JOBS_THREADS)
        pthread_join(job->thread, NULL);
    else
        job->run(job->argument);
    free(job);
    return true;
}

job_runner *job_runner_create(job_style style)
{
    job_runner *runner = must_allocate(1, sizeof *runner);
    runner->style = style;
    runner->jobs = (tl_jobs){sizeof(tl_jobs), style == JOBS_BUILT_IN ? NULL : submit, runner};
    runner->last = &runner->first;
    pthread_mutex_init(&runner->lock, NULL);
    return runner;
}

const tl_jobs *job_runner_jobs(const job_runner *runner)
{
    return runner->style == JOBS_NONE ? NULL : &runner->jobs;
}

void job_runner_poll(job_runner *runner)
{
    /* Joining the threads as they come keeps their number small. */
    if (runner->style == JOBS_POLLED || runner->style == JOBS_THREADS)
        complete_one(runner);
}

size_t job_runner_finish(job_runner *runner)
{
    while (complete_one(runner))
        continue;
    size_t submitted = runner->submitted;
    pthread_mutex_destroy(&runner->lock);
    free(runner);
    return submitted;
}
