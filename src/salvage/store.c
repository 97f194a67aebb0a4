#include "salvage/store.h"

bool tli_salvage_store_open(tli_salvage_store *store, tli_memory *memory, const tl_scratch *scratch)
{
    *store = (tli_salvage_store){.memory = memory};
    if (!scratch)
        return (store->file = tli_temporary_open(memory)) != NULL;
    return TLI_COPY_SIZED(tl_scratch, &store->callbacks, scratch, memory->error) &&
           ((store->callbacks.write && store->callbacks.read) ||
            tli_fail(memory->error, TL_ERR_USAGE,
                     "a salvage's tl_scratch takes both `write` and `read`"));
}

static bool fail(tli_salvage_store *store, const char *callback, uint64_t offset)
{
    return tli_fail(store->memory->error, TL_ERR_IO,
                    "the scratch storage's `%s` failed at offset %" PRIu64, callback, offset);
}

bool tli_salvage_store_append(tli_salvage_store *store, const void *data, size_t size)
{
    uint64_t end = store->size;
    store->size += size;
    return store->file ? tli_temporary_write(store->file, end, data, size)
                       : store->callbacks.write(store->callbacks.user, end, data, size) ||
                             fail(store, "write", end);
}

bool tli_salvage_store_read(tli_salvage_store *store, uint64_t offset, void *data, size_t size)
{
    return store->file
               ? tli_temporary_read(store->file, offset, data, size)
               : !size || store->callbacks.read(store->callbacks.user, offset, data, size) ||
                     fail(store, "read", offset);
}

static bool write_rest(void *user, uint64_t offset, const void *data, size_t size)
{
    const tli_salvage_store *store = user;
    return store->callbacks.write(store->callbacks.user, store->size + offset, data, size);
}

static bool read_rest(void *user, uint64_t offset, void *data, size_t size)
{
    const tli_salvage_store *store = user;
    return store->callbacks.read(store->callbacks.user, store->size + offset, data, size);
}

const tl_scratch *tli_salvage_store_rest(tli_salvage_store *store, tl_scratch *rest)
{
    *rest = (tl_scratch){sizeof *rest, write_rest, read_rest, store};
    return store->file ? NULL : rest;
}

void tli_salvage_store_close(tli_salvage_store *store)
{
    tli_temporary_close(store->file);
}
