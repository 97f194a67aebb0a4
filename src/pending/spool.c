#include "pending/spool.h"

#include "base/hash.h"

/* Entries may hold addresses, so what comes back must be checked. */
static uint64_t check_of(const uint8_t *data)
{
    uint64_t check = 0;
    for (size_t at = 0; at < TLI_BLOCK_SIZE; at += 16)
        check = tli_hash(check + tli_load_le64(data + at), tli_load_be64(data + at + 8));
    return check;
}

bool tli_spool_add_block(tli_spool *spool)
{
    tli_memory *memory = spool->scratch->memory;
    /* Zeroed, since its unused end may be spilled. */
    uint8_t *data = TLI_RESERVE(memory, &spool->blocks, 1)
                        ? tli_allocate_zeroed(memory, 1, TLI_BLOCK_SIZE)
                        : NULL;
    if (data)
        spool->blocks.items[spool->blocks.count++] = (tli_spool_block){.data = data};
    return data != NULL;
}

uint8_t *tli_spool_spill(tli_spool *spool)
{
    tli_spool_block *block = &spool->blocks.items[spool->spilled];
    uint8_t *data = block->data;
    uint32_t slot = tli_scratch_put(spool->scratch, data);
    if (!slot)
        return NULL;
    *block = (tli_spool_block){NULL, check_of(data), slot};
    spool->spilled++;
    return data;
}

bool tli_spool_fetch(tli_spool *spool, size_t n)
{
    tli_spool_block *block = &spool->blocks.items[n];
    block->data = tli_allocate(spool->scratch->memory, TLI_BLOCK_SIZE);
    return block->data &&
           tli_scratch_read(spool->scratch, block->slot, 0, block->data, TLI_BLOCK_SIZE) &&
           (check_of(block->data) == block->check || tli_scratch_fail_changed(spool->scratch));
}

void tli_spool_pass(tli_spool *spool, size_t position)
{

    for (; spool->passed < TLI_MIN(position / TLI_BLOCK_SIZE, spool->spilled); spool->passed++) {
        tli_release(spool->scratch->memory, spool->blocks.items[spool->passed].data,
                    TLI_BLOCK_SIZE);
        spool->blocks.items[spool->passed].data = NULL;
    }
}

bool tli_spool_release_block(tli_spool *spool)
{
    tli_memory *memory = spool->scratch->memory;
    if (spool->blocks.count == 0) {
        TLI_ARRAY_RELEASE(memory, &spool->blocks);
        return false;
    }
    tli_release_bulk(memory, spool->blocks.items[--spool->blocks.count].data, TLI_BLOCK_SIZE);
    return true;
}
