/* Which of the items that a list or a map has today is which of those that were loaded. */
#ifndef TLI_RECOGNISE_H
#define TLI_RECOGNISE_H

#include "kept/restore.h"

/* An item of a list, or a pair of a map. */
typedef struct tli_listed {
    const uint8_t *at;
    const struct tli_listed *partner; /* On the other side; null if none was found. */
    bool in_doubt; /* A loaded one has no partner, but may well be among today's. */

    /* The rest is the search's own. Each number is a hash of values that both sides have. */
    bool is_full;       /* One of them is not zero, null or empty. */
    bool is_bare;       /* The item is a reference. */
    bool has_own_label; /* Nothing else on either side has it, but for one partner. */
    uint32_t twins[2];  /* The loaded ones, and today's, that are equal to it. */
    uint32_t vote;      /* For a partner's index, plus one. */
    uint64_t whole;
    uint64_t label;    /* A key or an id; or the first text, or else name, or else reference. */
    uint64_t number;   /* The first integer, */
    uint64_t integers; /* and the others. */
} tli_listed;

typedef struct tli_lists {
    const tli_kept_field *field; /* That the loaded items lie in. */
    tli_listed *items;           /* Zeroed but for `at`: the loaded ones, and then today's. */
    size_t counts[2];
    bool is_map;
} tli_lists;

/* Sets each `partner` and `in_doubt`. */
bool tli_recognise(const tli_restorer *restorer, const tli_lists *lists);

#endif
