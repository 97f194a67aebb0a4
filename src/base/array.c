#include "base/array.h"

bool tli_array_grow(tli_memory *memory, void *items, size_t *capacity, size_t count, size_t more,
                    size_t item_size)
{
    size_t most = SIZE_MAX / 2 / item_size;
    if (more > most - TLI_MIN(count, most))
        return tli_fail(memory->error, TL_ERR_MEMORY, "out of address space");
    size_t wanted = TLI_MAX(count + more, TLI_MIN(*capacity + *capacity / 2 + 16, most));
    void *block;
    memcpy(&block, items, sizeof block);
    block =
        tli_enlarge(memory, block, *capacity * item_size, count * item_size, wanted * item_size);
    if (!block)
        return false;
    memcpy(items, &block, sizeof block);
    *capacity = wanted;
    return true;
}

bool tli_bytes_append(tli_memory *memory, tli_bytes *bytes, const void *data, size_t size)
{
    if (!TLI_RESERVE(memory, bytes, size))
        return false;
    if (size)
        memcpy(bytes->items + bytes->count, data, size);
    bytes->count += size;
    return true;
}
