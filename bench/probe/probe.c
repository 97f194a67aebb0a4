#define _POSIX_C_SOURCE 200809L
#include "probe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double milliseconds(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

double wall_ms(void)
{
    return milliseconds(CLOCK_MONOTONIC);
}

double thread_ms(void)
{
    return milliseconds(CLOCK_THREAD_CPUTIME_ID);
}

static double figure_in(const char *path, const char *key)
{
    FILE *file = fopen(path, "r");
    char line[256];
    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) == 0) {
            fclose(file);
            return (double)strtoull(line + strlen(key), NULL, 10);
        }
    }
    fprintf(stderr, "%s has no %s\n", path, key);
    exit(EXIT_FAILURE);
}

double resident_mib(void)
{
    return figure_in("/proc/self/status", "VmRSS:") / 1024;
}

double peak_resident_mib(void)
{
    return figure_in("/proc/self/status", "VmHWM:") / 1024;
}

double reads_so_far(void)
{
    return figure_in("/proc/self/io", "syscr:");
}
