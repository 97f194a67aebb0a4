#include "base/platform.h"

#include <process.h>
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

uint64_t tli_now(void)
{
    LARGE_INTEGER counter;
    LARGE_INTEGER frequency;
    (void)QueryPerformanceCounter(&counter);
    (void)QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)counter.QuadPart;
    uint64_t rate = (uint64_t)frequency.QuadPart;
    return ticks / rate * 1000000000U + ticks % rate * 1000000000U / rate;
}

void tli_sleep(uint32_t milliseconds)
{
    Sleep(milliseconds);
}

uint32_t tli_process_id(void)
{
    return GetCurrentProcessId();
}

/* Windows gives large pages only with a privilege. */
void *tli_map_pages(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void tli_unmap_pages(void *block, size_t size)
{
    (void)size;
    (void)VirtualFree(block, 0, MEM_RELEASE);
}

typedef struct native_monitor {
    SRWLOCK lock;
    CONDITION_VARIABLE condition;
} native_monitor;

_Static_assert(sizeof(native_monitor) <= sizeof(tli_monitor), "a monitor fits its storage");

static native_monitor *native(tli_monitor *monitor)
{
    return (native_monitor *)&monitor->storage;
}

bool tli_monitor_init(tli_monitor *monitor)
{
    InitializeSRWLock(&native(monitor)->lock);
    InitializeConditionVariable(&native(monitor)->condition);
    return true;
}

/* Neither part owns a resource. */
void tli_monitor_destroy(tli_monitor *monitor)
{
    (void)monitor;
}

void tli_monitor_lock(tli_monitor *monitor)
{
    AcquireSRWLockExclusive(&native(monitor)->lock);
}

void tli_monitor_unlock(tli_monitor *monitor)
{
    ReleaseSRWLockExclusive(&native(monitor)->lock);
}

void tli_monitor_wait(tli_monitor *monitor)
{
    native_monitor *both = native(monitor);
    (void)SleepConditionVariableSRW(&both->condition, &both->lock, INFINITE, 0);
}

void tli_monitor_wake_all(tli_monitor *monitor)
{
    WakeAllConditionVariable(&native(monitor)->condition);
}

static unsigned __stdcall run_thread(void *argument)
{
    tli_thread *thread = argument;
    thread->run(thread->argument);
    return 0;
}

bool tli_thread_start(tli_thread *thread, void (*run)(void *argument), void *argument)
{
    thread->run = run;
    thread->argument = argument;
    HANDLE handle = (HANDLE)_beginthreadex(NULL, 0, run_thread, thread, 0, NULL);
    memcpy(&thread->storage, &handle, sizeof handle);
    return handle != NULL;
}

void tli_thread_join(tli_thread *thread)
{
    HANDLE handle;
    memcpy(&handle, &thread->storage, sizeof handle);
    (void)WaitForSingleObject(handle, INFINITE);
    (void)CloseHandle(handle);
}
