/* The request queue. The input chooses a forest with faults of every kind, and tiny hold budgets,
 * steps and reads. The writer, tl_pending and the loader must agree with the two-pass model. */
#include "harness/target.h"
#include "support/forest_load.h"

enum {
    MOST_NODES = 120
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rng random = rng_from_bytes(data, size);
    forest_check(&random, MOST_NODES, false, NULL);
    return 0;
}

void fuzz_seeds(seed_sink *emit)
{
    emit_random_seeds(emit);
}
