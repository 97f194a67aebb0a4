/* These programs stand for games that shipped with 1.1, so they use nothing else of the tests. */
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <treeline.h>

#define CHECK(condition) check(condition, #condition, __LINE__)
#define SAME(a, b) (strcmp(a, b) == 0)

static tl_error error;

static inline void check(bool holds, const char *condition, int line)
{
    if (holds)
        return;
    fprintf(stderr, "line %d: %s does not hold. %s\n", line, condition, error.message);
    exit(1);
}

static inline int passed(void)
{
    printf("Built with %d.%d.%d for format %d, and ran on %s\n", TL_VERSION_MAJOR, TL_VERSION_MINOR,
           TL_VERSION_PATCH, TL_FORMAT_VERSION, tl_version());
    return 0;
}

#endif
