/** A benchmark has no use for a failure but to report it and end. */
#ifndef BENCH_REQUIRE_H
#define BENCH_REQUIRE_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" [[noreturn]] void give_up(const char *problem);
#else
_Noreturn void give_up(const char *problem);
#endif

static inline void require(bool condition, const char *problem)
{
    if (!condition)
        give_up(problem);
}

/** What an allocation returned, which is then not null. */
static inline void *allocated(void *block)
{
    require(block != NULL, "out of memory");
    return block;
}

#endif
