/* Asking for a file's numbers as another type. */
#ifndef FUZZ_NUMBERS_H
#define FUZZ_NUMBERS_H

#include "harness/reading.h"

/* Unpacks every array in the file as one chosen type. Each number keeps its value, but for an f64
 * that rounds into an f32, or else the reader fails and names the place. */
void check_conversions(tl_bytes file, rng *choices);

#endif
