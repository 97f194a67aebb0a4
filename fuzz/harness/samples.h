/* Small saves, from which seeds are made. */
#ifndef FUZZ_SAMPLES_H
#define FUZZ_SAMPLES_H

#include "harness/draft.h"

typedef enum sample {
    SAMPLE_EMPTY,
    SAMPLE_HEADER,  /* Every member, a thumbnail and one node. */
    SAMPLE_VALUES,  /* A value of every type. */
    SAMPLE_SCALARS, /* Short nodes with a field of every type. */
    SAMPLE_ZOO,
    SAMPLE_COUNT
} sample;

tl_buffer sample_save(sample which);
/* Emits each as a draft, in one chunk and in several. */
void sample_drafts(seed_sink *emit, uint8_t mode);

#endif
