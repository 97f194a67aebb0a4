/* The library's arrays, maps and sets, on one account for the whole program. None of these can
 * fail: when memory runs out, the program ends. */
#ifndef TOOL_CONTAINERS_H
#define TOOL_CONTAINERS_H

#include "base/array.h"
#include "base/map.h"
#include "base/string_set.h"

#include <stdlib.h>

enum {
    EXIT_GOOD = 0,
    EXIT_BAD_DATA = 1,
    EXIT_TROUBLE = 2
};

tli_memory *account(void);
_Noreturn void out_of_memory(void);

#define MUST(allocated) ((allocated) ? (void)0 : out_of_memory())
#define PUSH(array, ...) MUST(TLI_PUSH(account(), array, __VA_ARGS__))
#define RESERVE(array, more) MUST(TLI_RESERVE(account(), array, more))
#define RELEASE(array) TLI_ARRAY_RELEASE(account(), array)
#define LAST(array) ((array)->items[(array)->count - 1])
/* NOLINTBEGIN(bugprone-sizeof-expression) */
#define SORT(array, order)                                                                         \
    ((array)->count > 1 ? qsort((array)->items, (array)->count, sizeof *(array)->items, order)     \
                        : (void)0)
/* NOLINTEND(bugprone-sizeof-expression) */

/* These fold more into a hash, which starts from any number. They never give zero. */
uint64_t hash_number(uint64_t hash, uint64_t number);
uint64_t hash_text(uint64_t hash, tl_text text);

/* The value under `key`, or zero. */
uint64_t map_get(const tli_map *map, uint64_t key);
/* Where the value under `key` lies until the next addition; a new one is zero. */
uint64_t *map_at(tli_map *map, uint64_t key);

/* Where `name` is among the texts of `names`, to which it is added if it is new. */
size_t name_index(tli_strings *names, tl_text name);

#endif
