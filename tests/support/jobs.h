/* Every way in which an engine may run the library's jobs. */
#ifndef SUPPORT_JOBS_H
#define SUPPORT_JOBS_H

#include <treeline/base.h>

typedef enum job_style {
    JOBS_NONE,     /* No tl_jobs at all. */
    JOBS_BUILT_IN, /* The library's own worker. */
    JOBS_THREADS,  /* A hook that starts a thread for each job. */
    JOBS_POLLED,   /* A hook whose jobs run in job_runner_poll. */
    JOBS_LATE,     /* A hook whose jobs run only in job_runner_finish. */
    JOB_STYLE_COUNT
} job_style;

typedef struct job_runner job_runner;

job_runner *job_runner_create(job_style style);
/* For a handle's options; null for JOBS_NONE. */
const tl_jobs *job_runner_jobs(const job_runner *runner);
/* Call it between steps. */
void job_runner_poll(job_runner *runner);
/* Runs or waits for every job that is left, frees the runner, and returns how many jobs the hook
 * was given. Call it after closing the handle. */
size_t job_runner_finish(job_runner *runner);

#endif
