/* A growing array. Zeroed, it is empty; `free(array.items)` releases it. */
#ifndef TOOL_ARRAY_H
#define TOOL_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* `items` is the address of the array's pointer. */
bool array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

/* NOLINTBEGIN(bugprone-sizeof-expression) */
/* Both are false when memory ran out. */
#define RESERVE(array, wanted)                                                                     \
    ((wanted) <= (array)->capacity ||                                                              \
     array_grow((void *)&(array)->items, &(array)->capacity, wanted, sizeof *(array)->items))
#define PUSH(array, ...)                                                                           \
    (RESERVE(array, (array)->count + 1) && ((array)->items[(array)->count++] = (__VA_ARGS__), true))

#define LAST(array) ((array)->items[(array)->count - 1])
#define SORT(array, order)                                                                         \
    ((array)->count > 1 ? qsort((array)->items, (array)->count, sizeof *(array)->items, order)     \
                        : (void)0)
/* NOLINTEND(bugprone-sizeof-expression) */

#endif
