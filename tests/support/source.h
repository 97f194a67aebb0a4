/* A source over memory that behaves as badly as a pipe or a download may. */
#ifndef SUPPORT_SOURCE_H
#define SUPPORT_SOURCE_H

#include "support/random.h"

#include <treeline/stream.h>

typedef struct scripted_source {
    tl_source source; /* Hand this to the library. Its `size` starts out unknown. */

    size_t read_size;   /* The most that one read gives; zero for no limit. */
    rng *random;        /* If set, each read gives from one byte up to that limit. */
    size_t again_every; /* Every Nth call answers TL_AGAIN; 2 is every other one. Zero for none. */
    size_t available;   /* Bytes from this offset on have not arrived: it answers TL_AGAIN. */
    size_t fail_at;     /* The call that answers TL_ERR_IO, counted from 1; zero for none. */

    const uint8_t *data;
    size_t size;
    size_t offset; /* Bytes given so far. */
    size_t calls;
    bool failed;
} scripted_source;

/* Resets `script`, which must then stay where it is, to give all the bytes without trouble, and
 * returns its source. Set the members above afterwards. */
const tl_source *scripted_source_init(scripted_source *script, const void *data, size_t size);

#endif
