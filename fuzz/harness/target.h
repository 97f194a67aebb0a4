/* What each file in fuzz/targets/ defines. A broken property ends the program. */
#ifndef FUZZ_TARGET_H
#define FUZZ_TARGET_H

#include "support/random.h"
#include "support/require.h"

#include <treeline.h>

#include <inttypes.h>
#include <string.h>

/* Tries one input, and returns zero. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Gives each input of the seed corpus to `emit`. */
typedef void seed_sink(const void *data, size_t size);
void fuzz_seeds(seed_sink *emit);

/* For a target whose input is only choices. */
static inline void emit_random_seeds(seed_sink *emit)
{
    rng random = rng_from_seed(1);
    uint8_t bytes[16 * 128];
    for (size_t size = 128; size <= sizeof bytes; size += 128) {
        rng_fill(&random, bytes, size);
        emit(bytes, size);
    }
}

#endif
