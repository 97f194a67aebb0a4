/* Threads, time and pages, from POSIX or Win32. */
#ifndef TLI_PLATFORM_H
#define TLI_PLATFORM_H

#include "base/compiler.h"
#include "base/memory.h"

/* Nanoseconds on a clock that never goes back. */
uint64_t tli_now(void);
void tli_sleep(uint32_t milliseconds);
uint32_t tli_process_id(void);
/* A block in huge pages where the system offers them, and otherwise in plain ones. Null on failure.
 */
void *tli_map_pages(size_t size);
void tli_unmap_pages(void *block, size_t size);

/* A mutex with one condition. The storage is opaque so that no system header leaks from here. */
typedef struct tli_monitor {
    union {
        tli_most_aligned alignment;
        unsigned char bytes[128];
    } storage;
} tli_monitor;

bool tli_monitor_init(tli_monitor *monitor);
void tli_monitor_destroy(tli_monitor *monitor);
void tli_monitor_lock(tli_monitor *monitor);
void tli_monitor_unlock(tli_monitor *monitor);
void tli_monitor_wait(tli_monitor *monitor);
void tli_monitor_wake_all(tli_monitor *monitor);

/* What the accounts that share a limit have taken in all. */
typedef struct tli_joint {
    tli_monitor lock;
    uint64_t used;
} tli_joint;

/* It must stay in place from start to join. */
typedef struct tli_thread {
    void (*run)(void *argument);
    void *argument;
    union {
        tli_most_aligned alignment;
        unsigned char bytes[16];
    } storage;
} tli_thread;

bool tli_thread_start(tli_thread *thread, void (*run)(void *argument), void *argument);
void tli_thread_join(tli_thread *thread);

#endif
