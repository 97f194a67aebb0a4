/* Choices for tests: from a seed, or from a fuzzer's bytes. */
#ifndef SUPPORT_RANDOM_H
#define SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct rng {
    uint64_t state;
    bool scripted;
    const uint8_t *script;
    size_t script_size;
} rng;

/* The same seed gives the same numbers on every platform. */
rng rng_from_seed(uint64_t seed);
/* Each choice takes as few of the bytes as it needs, and is zero once they have run out. */
rng rng_from_bytes(const void *data, size_t size);

uint64_t rng_next(rng *random);
/* From 0 to `bound` - 1; zero if `bound` is. */
uint64_t rng_below(rng *random, uint64_t bound);
/* From `low` to `high`, both included. */
uint64_t rng_between(rng *random, uint64_t low, uint64_t high);
/* True `percent` times in a hundred. False once a script has run out, unless `percent` is 100. */
bool rng_chance(rng *random, unsigned percent);
void rng_fill(rng *random, void *data, size_t size);

#endif
