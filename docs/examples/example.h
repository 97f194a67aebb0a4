/* What the examples share: each checks its own result, and stops at the first that is wrong. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <treeline.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)

static inline void expect(bool holds, const char *condition, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
        exit(EXIT_FAILURE);
    }
}

static inline void or_exit(bool ok, const tl_error *error)
{
    if (!ok) {
        fprintf(stderr, "%s\n", error->message);
        exit(EXIT_FAILURE);
    }
}

/* Zeroed memory. A real `create` calls tl_call_fail when there is none. */
static inline void *allocate(size_t size)
{
    void *block = calloc(1, size);
    if (!block) {
        fputs("out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return block;
}

#endif
