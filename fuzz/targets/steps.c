/* A save in steps. The input chooses the options, the world, and what the game does meanwhile. */
#include "harness/target.h"
#include "steps/bazaar.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rng random = rng_from_bytes(data, size);
    bazaar_check(&random);
    return 0;
}

void fuzz_seeds(seed_sink *emit)
{
    emit_random_seeds(emit);
}
