/* A growing array in one block. Zeroed, it is empty. */
#ifndef TLI_ARRAY_H
#define TLI_ARRAY_H

#include "base/memory.h"

#define TLI_ARRAY(type)                                                                            \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

typedef TLI_ARRAY(uint8_t) tli_bytes;

/* `items` is the address of the array's pointer. */
bool tli_array_grow(tli_memory *memory, void *items, size_t *capacity, size_t count, size_t more,
                    size_t item_size);

/* NOLINTBEGIN(bugprone-sizeof-expression) */
/* Makes room for `more` items beyond the count; false on failure. */
#define TLI_RESERVE(memory, array, more)                                                           \
    (TLI_LIKELY((array)->capacity - (array)->count >= (more)) ||                                   \
     tli_array_grow(memory, (void *)&(array)->items, &(array)->capacity, (array)->count, more,     \
                    sizeof *(array)->items))

#define TLI_PUSH(memory, array, ...)                                                               \
    (TLI_RESERVE(memory, array, 1) && ((array)->items[(array)->count++] = (__VA_ARGS__), true))

#define TLI_ARRAY_RELEASE(memory, array)                                                           \
    (tli_release(memory, (void *)(array)->items, (array)->capacity * sizeof *(array)->items),      \
     (array)->items = NULL, (array)->count = (array)->capacity = 0)
/* NOLINTEND(bugprone-sizeof-expression) */

bool tli_bytes_append(tli_memory *memory, tli_bytes *bytes, const void *data, size_t size);

#endif
