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

static double status_mib(const char *key)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    while (status && fgets(line, sizeof line, status)) {
        if (strncmp(line, key, strlen(key)) == 0) {
            fclose(status);
            return (double)strtoull(line + strlen(key), NULL, 10) / 1024;
        }
    }
    fprintf(stderr, "/proc/self/status has no %s\n", key);
    exit(EXIT_FAILURE);
}

double resident_mib(void)
{
    return status_mib("VmRSS:");
}

double peak_resident_mib(void)
{
    return status_mib("VmHWM:");
}
