/* For support code that cannot use cmocka, because fuzzers and other threads run it too. */
#ifndef SUPPORT_REQUIRE_H
#define SUPPORT_REQUIRE_H

#include <stdio.h>
#include <stdlib.h>

/* Ends the program with a printf-style message unless `condition` holds. */
#define REQUIRE(condition, ...)                                                                    \
    ((condition) ? (void)0                                                                         \
                 : ((void)fprintf(stderr, "%s:%d: ", __FILE__, __LINE__),                          \
                    (void)fprintf(stderr, __VA_ARGS__), (void)fputc('\n', stderr), abort()))

/* Zeroed memory for the test's own use. It never returns null. */
static inline void *must_allocate(size_t count, size_t size)
{
    void *block = calloc(count ? count : 1, size);
    REQUIRE(block, "the test ran out of memory");
    return block;
}

/* Likewise, in the manner of realloc. */
static inline void *must_resize(void *block, size_t count, size_t size)
{
    block = realloc(block, (count ? count : 1) * size);
    REQUIRE(block, "the test ran out of memory");
    return block;
}

#endif
