/* Fills, compares and frees the memory that any table describes. */
#ifndef CLASSES_RANDOM_VALUES_H
#define CLASSES_RANDOM_VALUES_H

#include "classes/random_classes.h"

enum {
    DEFAULT_BYTE = 0xa5
};

typedef struct filler {
    rng random;
    const tl_allocator *allocator;
    /* Lengths, signs and cases are those of every other calm object, so its pattern is narrow. */
    bool calm;
    Head *const *targets;
    size_t link_targets; /* How many of the first may be linked to, */
    size_t need_targets; /* and needed. */
} filler;

void values_fill(filler *fill, const part *table, char *base);
/* Zeroes the pointers, counts and unions in memory that is full of DEFAULT_BYTE. */
void values_blank(const part *table, char *base);
void values_release(const tl_allocator *allocator, const part *table, char *base);

/* The name of a field that was not loaded as it was saved, or is new and has lost its default; null
 * if there is none. `table` describes `loaded`, and its fields lead to those of `saved`. */
const char *values_difference(const part *table, const char *loaded, const char *saved);

#endif
