/* Writes a save again with the same values and other heads, as another writer might. */
#ifndef LIMITS_REWRITE_H
#define LIMITS_REWRITE_H

#include <treeline.h>

typedef enum widths {
    WIDTHS_AS_SAVED,
    WIDTHS_SHORTEST,
    WIDTHS_UNIFORM,  /* One width for each major type, so that like nodes stay alike. */
    WIDTHS_STRAYING, /* As saved, but for a head now and then. */
    WIDTHS_RANDOM,
    WIDTHS_COUNT
} widths;

/* Chunks end at random too. `save` must be sound, and have no thumbnail. */
tl_buffer rewrite_save(tl_buffer save, widths style, uint64_t seed);

#endif
