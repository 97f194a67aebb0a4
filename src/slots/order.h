/* The orders of a listing. */
#ifndef TLI_ORDER_H
#define TLI_ORDER_H

#include "treeline/slots.h"

/* A file of a listing and how it is to be sorted, since qsort takes no context. */
typedef struct tli_listed_file {
    tl_save_info info;
    uint32_t modified_nanoseconds;
    tl_order order;
    bool reversed;
} tli_listed_file;

/* For qsort. */
int tli_listed_file_compare(const void *left, const void *right);
/* tolower for A to Z alone, whatever the locale. */
int tli_fold_case(char character);

#endif
