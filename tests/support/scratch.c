#include "support/scratch.h"

#include "support/require.h"

#include <string.h>

static void extend(memory_scratch *storage, size_t size)
{
    if (size > storage->room) {
        storage->room = 2 * size;
        storage->data = must_resize(storage->data, storage->room, 1);
        storage->was_written = must_resize(storage->was_written, storage->room, 1);
    }
    memset(storage->was_written + storage->size, 0, size - storage->size);
    storage->size = size;
}

static bool admit(memory_scratch *storage, uint64_t end)
{
    bool refused = ++storage->calls == storage->fail_at || end > storage->capacity;
    storage->failed |= refused;
    return !refused;
}

static bool write_scratch(void *user, uint64_t offset, const void *data, size_t size)
{
    memory_scratch *storage = user;
    REQUIRE(size > 0, "nothing was written to scratch storage");
    if (!admit(storage, offset + size))
        return false;
    if (offset + size > storage->size)
        extend(storage, (size_t)offset + size);
    memcpy(storage->data + offset, data, size);
    memset(storage->was_written + offset, 1, size);
    storage->written += size;
    return true;
}

static bool read_scratch(void *user, uint64_t offset, void *data, size_t size)
{
    memory_scratch *storage = user;
    REQUIRE(offset + size <= storage->size && !memchr(storage->was_written + offset, 0, size),
            "scratch bytes were read that were never written");
    if (!admit(storage, offset + size))
        return false;
    memcpy(data, storage->data + offset, size);
    storage->read += size;
    return true;
}

const tl_scratch *memory_scratch_init(memory_scratch *storage)
{
    *storage = (memory_scratch){
        .scratch = {sizeof(tl_scratch), write_scratch, read_scratch, storage},
        .capacity = SIZE_MAX,
    };
    return &storage->scratch;
}

void memory_scratch_release(memory_scratch *storage)
{
    free(storage->data);
    free(storage->was_written);
    storage->data = storage->was_written = NULL;
}
