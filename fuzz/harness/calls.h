/* Calls on a writer, chosen by a fuzzer's bytes. */
#ifndef FUZZ_CALLS_H
#define FUZZ_CALLS_H

#include "harness/reading.h"

/* Makes calls that keep the API's rules. The file must give back every node and value. */
void check_proper_calls(rng script);
/* Makes any calls, with any free-form CBOR. If the writer commits, its file must verify. */
void check_any_calls(rng script);

#endif
