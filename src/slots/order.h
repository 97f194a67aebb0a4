/* The orders of a listing. */
#ifndef TLI_ORDER_H
#define TLI_ORDER_H

#include "treeline/slots.h"

/* A save and how it is to be sorted, since qsort takes no context. */
typedef struct tli_ranked {
    const tl_save_info *info;
    uint32_t modified_nanoseconds;
    tl_order order;
    bool reversed;
} tli_ranked;

/* For qsort, on items that start with a tli_ranked. */
int tli_ranked_compare(const void *left, const void *right);
/* tolower for A to Z alone, whatever the locale. */
int tli_fold_case(char character);

#endif
