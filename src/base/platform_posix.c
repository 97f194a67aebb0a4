#define _DEFAULT_SOURCE
#define _DARWIN_C_SOURCE
#include "base/platform.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

uint64_t tli_now(void)
{
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

void tli_sleep(uint32_t milliseconds)
{
    struct timespec span = {.tv_sec = (time_t)(milliseconds / 1000),
                            .tv_nsec = (long)(milliseconds % 1000) * 1000000};
    (void)nanosleep(&span, NULL);
}

uint32_t tli_process_id(void)
{
    return (uint32_t)getpid();
}

#ifdef MADV_HUGEPAGE
/* Advice outlasts a block, so it is given only for a mapping that nothing else will have. */
static size_t in_huge_pages(size_t size)
{
    return (size + TLI_HUGE_PAGE - 1) / TLI_HUGE_PAGE * TLI_HUGE_PAGE;
}

void *tli_map_pages(size_t size)
{
    size_t whole = in_huge_pages(size);
    char *start = mmap(NULL, whole + TLI_HUGE_PAGE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    size_t before = (0 - (uintptr_t)start) % TLI_HUGE_PAGE;
    if (before)
        (void)munmap(start, before);
    (void)munmap(start + before + whole, TLI_HUGE_PAGE - before);
    (void)madvise(start + before, size / TLI_HUGE_PAGE * TLI_HUGE_PAGE, MADV_HUGEPAGE);
    return start + before;
}

void tli_unmap_pages(void *block, size_t size)
{
    (void)munmap(block, in_huge_pages(size));
}
#else
void *tli_map_pages(size_t size)
{
    return malloc(size);
}

void tli_unmap_pages(void *block, size_t size)
{
    (void)size;
    free(block);
}
#endif

typedef struct native_monitor {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
} native_monitor;

_Static_assert(sizeof(native_monitor) <= sizeof(tli_monitor), "a monitor fits its storage");
_Static_assert(sizeof(pthread_t) <= sizeof((tli_thread){0}.storage), "a thread fits its storage");

static native_monitor *native(tli_monitor *monitor)
{
    return (native_monitor *)&monitor->storage;
}

bool tli_monitor_init(tli_monitor *monitor)
{
    if (pthread_mutex_init(&native(monitor)->mutex, NULL) != 0)
        return false;
    if (pthread_cond_init(&native(monitor)->condition, NULL) == 0)
        return true;
    (void)pthread_mutex_destroy(&native(monitor)->mutex);
    return false;
}

void tli_monitor_destroy(tli_monitor *monitor)
{
    (void)pthread_cond_destroy(&native(monitor)->condition);
    (void)pthread_mutex_destroy(&native(monitor)->mutex);
}

void tli_monitor_lock(tli_monitor *monitor)
{
    (void)pthread_mutex_lock(&native(monitor)->mutex);
}

void tli_monitor_unlock(tli_monitor *monitor)
{
    (void)pthread_mutex_unlock(&native(monitor)->mutex);
}

void tli_monitor_wait(tli_monitor *monitor)
{
    /* NOLINTNEXTLINE(bugprone-spuriously-wake-up-functions,cert-con*): the caller has the loop. */
    (void)pthread_cond_wait(&native(monitor)->condition, &native(monitor)->mutex);
}

void tli_monitor_wake_all(tli_monitor *monitor)
{
    (void)pthread_cond_broadcast(&native(monitor)->condition);
}

static void *run_thread(void *argument)
{
    tli_thread *thread = argument;
    thread->run(thread->argument);
    return NULL;
}

bool tli_thread_start(tli_thread *thread, void (*run)(void *argument), void *argument)
{
    thread->run = run;
    thread->argument = argument;
    /* The game's signals are for its own threads. Faults still reach its crash handler. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigset_t before;
    (void)sigfillset(&blocked);
    for (size_t i = 0; i < TL_COUNT(faults); i++)
        (void)sigdelset(&blocked, faults[i]);
    (void)pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int code = pthread_create((pthread_t *)&thread->storage, NULL, run_thread, thread);
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    return code == 0;
}

void tli_thread_join(tli_thread *thread)
{
    pthread_t handle;
    memcpy(&handle, &thread->storage, sizeof handle);
    (void)pthread_join(handle, NULL);
}
