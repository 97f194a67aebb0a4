/** A table of fields with its length. */
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

#include <treeline.h>

typedef struct Table {
    const tl_field *fields;
    size_t count;
} Table;

/* clang-format off */
#define TABLE(fields) {fields, TL_COUNT(fields)}
/* clang-format on */

#endif
