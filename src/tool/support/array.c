#include "support/array.h"

#include <stdint.h>
#include <string.h>

bool array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    if (wanted > SIZE_MAX / 2 / item_size)
        return false;
    size_t grown = wanted > *capacity * 2 ? wanted : *capacity * 2;
    void *block = NULL;
    memcpy((void *)&block, items, sizeof block);
    block = realloc(block, grown * item_size);
    if (!block)
        return false;
    memcpy(items, (void *)&block, sizeof block);
    *capacity = grown;
    return true;
}
