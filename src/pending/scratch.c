#include "pending/scratch.h"

enum {
    SLOTS_CUT_AT_ONCE = 16
};

void tli_scratch_init(tli_scratch *scratch, tli_memory *memory, tl_stats *stats, uint64_t budget,
                      const tl_scratch *callbacks)
{
    *scratch = (tli_scratch){
        .memory = memory, .stats = stats, .budget = budget, .has_callbacks = callbacks != NULL};
    TLI_COPY_SIZED(tl_scratch, &scratch->callbacks, callbacks, memory->error);
    if (!scratch->callbacks.write != !scratch->callbacks.read)
        tli_fail(memory->error, TL_ERR_USAGE,
                 "a tl_scratch takes both `write` and `read`, or neither");
}

static bool failed(const tli_scratch *scratch, const char *verb)
{
    tl_error *error = scratch->memory->error;
    tli_fail(error, TL_ERR_IO, "the scratch storage's callback failed");
    if (scratch->stats->peak_held + TLI_BLOCK_SIZE > scratch->budget)
        tli_error_prepend(error,
                          "cannot %s held subtrees past hold_budget (%" PRIu64 " bytes): ", verb,
                          scratch->budget);
    else
        tli_error_prepend(error, "cannot %s what waits, to save memory: ", verb);
    return false;
}

static uint64_t place(uint32_t slot, size_t offset)
{
    return (uint64_t)(slot - 1) * TLI_BLOCK_SIZE + offset;
}

bool tli_scratch_write(tli_scratch *scratch, uint32_t slot, size_t offset, const void *data,
                       size_t size)
{
    const tl_scratch *callbacks = &scratch->callbacks;
    if (!tli_scratch_exists(scratch))
        return tli_fail(scratch->memory->error, TL_ERR_LIMIT,
                        "held subtrees exceed the limit of %" PRIu64
                        " bytes (hold_budget), and there is no scratch storage",
                        scratch->budget);
    if (!scratch->has_callbacks && !scratch->file)
        scratch->file = tli_temporary_open(scratch->memory);
    if (scratch->has_callbacks
            ? !callbacks->write(callbacks->user, place(slot, offset), data, size)
            : !scratch->file ||
                  !tli_temporary_write(scratch->file, place(slot, offset), data, size))
        return failed(scratch, "spill");
    scratch->stats->spilled += size;
    return true;
}

uint32_t tli_scratch_put(tli_scratch *scratch, const uint8_t *block)
{
    size_t spare = scratch->free_slots.count;
    uint32_t slot = spare ? scratch->free_slots.items[spare - 1] : scratch->slots + 1;
    if (!tli_scratch_write(scratch, slot, 0, block, TLI_BLOCK_SIZE))
        return 0;
    scratch->free_slots.count -= spare != 0;
    scratch->slots += spare == 0;
    return slot;
}

bool tli_scratch_read(tli_scratch *scratch, uint32_t slot, size_t offset, void *data, size_t size)
{
    const tl_scratch *callbacks = &scratch->callbacks;
    scratch->stats->read_back += size;
    return (scratch->has_callbacks
                ? callbacks->read(callbacks->user, place(slot, offset), data, size)
                : tli_temporary_read(scratch->file, place(slot, offset), data, size)) ||
           failed(scratch, "read back");
}

bool tli_scratch_fail_changed(const tli_scratch *scratch)
{
    tl_error *error = scratch->memory->error;
    if (error->status == TL_ERR_MALFORMED)
        error->status = TL_OK;
    return tli_fail(error, TL_ERR_IO,
                    "the scratch storage gave back other bytes than it was given");
}

bool tli_scratch_release_some(tli_scratch *scratch)
{
    /* The system takes its time over a large file, whether it is cut or closed. */
    if (scratch->file && scratch->slots > SLOTS_CUT_AT_ONCE) {
        scratch->slots -= SLOTS_CUT_AT_ONCE;
        tli_temporary_shrink(scratch->file, (uint64_t)scratch->slots * TLI_BLOCK_SIZE);
        return true;
    }
    tli_temporary_close(scratch->file);
    TLI_ARRAY_RELEASE(scratch->memory, &scratch->free_slots);
    scratch->file = NULL;
    return false;
}
