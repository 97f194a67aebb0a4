#include "save/reserve.h"

enum {
    STEP = 32,
    STEPS = 56, /* Above these, sizes are powers of two. */
    LARGEST = 1 << 16,
    BLOCKS_AHEAD = 3,
    PAGE = 4096
};

/* Rounds `size` up. */
static size_t size_class(size_t *size)
{
    size_t index = (*size + STEP - 1) / STEP;
    if (index < STEPS) {
        *size = index * STEP;
        return index;
    }
    size_t rounded = 2048;
    for (index = STEPS; rounded < *size; index++)
        rounded *= 2;
    *size = rounded;
    return index;
}

static void touch_pages(void *block)
{
    for (size_t at = 0; at < TLI_HUGE_PAGE; at += PAGE)
        ((uint8_t *)block)[at] = 0;
}

static tli_reserve_block *add_block(tli_reserve *reserve, size_t size)
{
    tli_memory *memory = reserve->packer->memory;
    uint8_t *bytes =
        TLI_RESERVE(memory, &reserve->blocks, 1) ? tli_allocate_large(memory, size) : NULL;
    if (!bytes)
        return NULL;
    reserve->blocks.items[reserve->blocks.count] = (tli_reserve_block){bytes, size, 0};
    return &reserve->blocks.items[reserve->blocks.count++];
}

void tli_reserve_stock(tli_reserve *reserve)
{
    tli_packer *packer = reserve->packer;
    while (packer->most_in_flight && reserve->blocks.count - reserve->begun < BLOCKS_AHEAD &&
           tli_memory_left(packer->memory) / 64 > TLI_HUGE_PAGE) {
        tli_reserve_block *block = add_block(reserve, TLI_HUGE_PAGE);
        if (!block || !(block->chore = tli_packer_delegate(packer, touch_pages, block->bytes)))
            return;
    }
}

/* The next block if a job has done with it, and otherwise a small one. */
static bool begin_block(tli_reserve *reserve)
{
    size_t next = reserve->begun;
    if (next == reserve->blocks.count ||
        !tli_packer_has_done(reserve->packer, reserve->blocks.items[next].chore)) {
        const tli_reserve_block *added = add_block(reserve, LARGEST);
        if (!added)
            return false;
        tli_reserve_block small = *added;
        memmove(reserve->blocks.items + next + 1, reserve->blocks.items + next,
                (reserve->blocks.count - 1 - next) * sizeof small);
        reserve->blocks.items[next] = small;
    }
    reserve->unused = reserve->blocks.items[next].bytes;
    reserve->room = reserve->blocks.items[next].size;
    if (++reserve->begun > TLI_HUGE_PAGE / LARGEST || reserve->room > LARGEST)
        tli_reserve_stock(reserve);
    return true;
}

static void *allocate(void *user, size_t size)
{
    tli_reserve *reserve = user;
    if (size > LARGEST)
        return tli_allocate(reserve->packer->memory, size);
    void **spare = &reserve->spare[size_class(&size)];
    void *block = *spare;
    if (block) {
        memcpy((void *)spare, block, sizeof *spare);
        TLI_PREFETCH(*spare);
        return block;
    }
    if (size > reserve->room && !begin_block(reserve))
        return NULL;
    reserve->room -= size;
    return (reserve->unused += size) - size;
}

static void release(void *user, void *block, size_t size)
{
    tli_reserve *reserve = user;
    if (size > LARGEST) {
        tli_release(reserve->packer->memory, block, size);
        return;
    }
    void **spare = &reserve->spare[size_class(&size)];
    memcpy(block, (void *)spare, sizeof *spare);
    *spare = block;
}

void tli_reserve_init(tli_reserve *reserve, tli_packer *packer)
{
    tl_allocator own = {.allocate = allocate, .release = release, .user = reserve};
    *reserve = (tli_reserve){.packer = packer};
    tli_memory_init(&reserve->memory, &own, UINT64_MAX, packer->memory->error);
}

bool tli_reserve_release_some(tli_reserve *reserve)
{
    if (!reserve->blocks.count) {
        TLI_ARRAY_RELEASE(reserve->packer->memory, &reserve->blocks);
        return false;
    }
    const tli_reserve_block *last = &reserve->blocks.items[--reserve->blocks.count];
    tli_release_large(reserve->packer->memory, last->bytes, last->size);
    return true;
}
