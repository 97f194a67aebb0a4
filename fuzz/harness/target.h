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

#endif
