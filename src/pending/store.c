#include "pending/store.h"

enum {
    DEFAULT_BUDGET = 64 << 20,
    EARLY_SPILLS_FROM = 32 << 20,
    EARLY_SPILLS_AT_ONCE = 4,

    /* Reading ahead stops once this many times the spilled bytes have been read. */
    READ_ALLOWANCE = 3
};

/* ---- Spilling ---- */

static bool scratch_read(tli_store *store, uint64_t position, void *data, size_t size)
{
    return tli_scratch_read(&store->scratch, tli_store_block(store, position)->slot,
                            position % TLI_BLOCK_SIZE, data, size);
}

/* Writes out the oldest block in memory, and returns its buffer. */
static uint8_t *spill(tli_store *store)
{
    store->first_resident = TLI_MAX(store->first_resident, store->first_block);
    while (!tli_store_block(store, store->first_resident << TLI_BLOCK_BITS)->data)
        store->first_resident++;
    tli_block *block = tli_store_block(store, store->first_resident << TLI_BLOCK_BITS);
    uint8_t *data = block->data;
    if (!(block->slot = tli_scratch_put(&store->scratch, data)))
        return NULL;
    block->data = NULL;
    store->resident--;
    return data;
}

/* Frees a block of the log, down to `least`, or else one of the spool. */
static bool give_way(tli_store *store, uint64_t least)
{
    uint8_t *data = store->resident > least              ? spill(store)
                    : tli_spool_can_spill(&store->spool) ? tli_spool_spill(&store->spool)
                                                         : NULL;
    tli_release(store->memory, data, TLI_BLOCK_SIZE);
    return data != NULL;
}

/* What waits gives way to whatever else the load needs. It must at the limit. By default it does so
 * sooner in a large load that holds much, but that is only a saving, and it goes on if that
 * fails. */
static void reclaim(void *context, size_t size)
{
    enum {
        RECENT_BLOCKS = TLI_RECENT_SIZE / TLI_BLOCK_SIZE
    };
    tli_store *store = context;
    tli_memory *memory = store->memory;
    if (store->is_spilling || tli_failed(memory->error))
        return;
    store->is_spilling = true;
    size_t wanted = size + (store->scratch.slots || size > SIZE_MAX / 2 ? 0 : TLI_ROOM_FOR_A_FILE);
    while (wanted > memory->limit - memory->used && give_way(store, 1))
        continue;
    /* In the long run a block makes way only for another, which leaves no gaps in the heap. */
    bool saves =
        store->spills_early && !tli_failed(memory->error) &&
        (store->resident > RECENT_BLOCKS + 1 + EARLY_SPILLS_AT_ONCE ||
         (size == TLI_BLOCK_SIZE && (store->resident > RECENT_BLOCKS || store->scratch.slots)));
    for (int i = 0; saves && i < EARLY_SPILLS_AT_ONCE && memory->used + size > EARLY_SPILLS_FROM;
         i++)
        if (!give_way(store, RECENT_BLOCKS))
            break;
    if (saves && tli_failed(memory->error)) {
        *memory->error = (tl_error){0};
        store->spills_early = false;
    }
    store->is_spilling = false;
}

void tli_store_init(tli_store *store, tli_memory *memory, tl_stats *stats, uint64_t budget,
                    const tl_scratch *scratch)
{
    *store = (tli_store){.memory = memory,
                         .stats = stats,
                         .budget = budget ? budget : DEFAULT_BUDGET,
                         .spills_early = !budget,
                         .spool.scratch = &store->scratch};
    tli_scratch_init(&store->scratch, memory, stats, store->budget, scratch);
    memory->reclaim = tli_scratch_exists(&store->scratch) ? reclaim : NULL;
    memory->reclaim_context = store;
}

/* ---- The log ---- */

static bool add_block(tli_store *store)
{
    /* With room for every block's slot, giving one back cannot fail. */
    tli_memory *memory = store->memory;
    if (!TLI_RESERVE(memory, &store->blocks, 1) ||
        !TLI_RESERVE(memory, &store->scratch.free_slots, store->blocks.count + 1))
        return false;
    uint8_t *data = store->spare;
    store->spare = NULL;
    bool is_full =
        (store->resident + 1) * TLI_BLOCK_SIZE > store->budget ||
        (memory->reclaim && memory->limit - memory->used < TLI_BLOCK_SIZE + TLI_ROOM_FOR_A_FILE);
    if (!data && store->resident && is_full) {
        store->is_spilling = true;
        data = spill(store);
        store->is_spilling = false;
    } else if (!data) {
        data = tli_allocate(memory, TLI_BLOCK_SIZE);
    }
    if (!data)
        return false;
    store->blocks.items[store->blocks.count++] = (tli_block){.data = data};
    store->resident++;
    return true;
}

static size_t part_in_block(uint64_t position, uint64_t size)
{
    return (size_t)TLI_MIN(size, TLI_BLOCK_SIZE - position % TLI_BLOCK_SIZE);
}

void tli_store_keep_together(tli_store *store, size_t size)
{
    size_t part = part_in_block(store->end, size);
    if (part == size)
        return;
    /* The gap may be spilled. */
    memset(tli_store_block(store, store->end)->data + store->end % TLI_BLOCK_SIZE, 0, part);
    store->end += part;
}

bool tli_store_append(tli_store *store, const void *data, size_t size)
{
    store->stats->held += size;
    store->stats->peak_held = TLI_MAX(store->stats->peak_held, store->stats->held);
    for (const uint8_t *from = data; size > 0;) {
        if ((store->end >> TLI_BLOCK_BITS) - store->first_block == store->blocks.count &&
            !add_block(store))
            return false;
        tli_block *block = tli_store_block(store, store->end);
        size_t part = part_in_block(store->end, size);
        memcpy(block->data + store->end % TLI_BLOCK_SIZE, from, part);
        block->live += (uint32_t)part;
        store->end += part;
        from += part;
        size -= part;
    }
    return true;
}

static bool in_window(const tli_store *store, uint64_t position, size_t size)
{
    return position >= store->window_start && position + size <= store->window_end;
}

static bool may_read_ahead(const tli_store *store, size_t size)
{
    return store->stats->read_back + size <= READ_ALLOWANCE * store->stats->spilled;
}

static bool fill_window(tli_store *store, uint64_t position, size_t size)
{
    if (!store->window && !(store->window = tli_allocate(store->memory, TLI_BLOCK_SIZE)))
        return false;
    store->window_start = position;
    store->window_end = position + size;
    return scratch_read(store, position, store->window, size);
}

bool tli_store_expect_block(tli_store *store, uint64_t position)
{
    position -= position % TLI_BLOCK_SIZE;
    return tli_store_block(store, position)->data || in_window(store, position, TLI_BLOCK_SIZE) ||
           !may_read_ahead(store, TLI_BLOCK_SIZE) || fill_window(store, position, TLI_BLOCK_SIZE);
}

bool tli_store_read(tli_store *store, uint64_t position, void *data, size_t size, uint64_t ahead)
{
    for (uint8_t *to = data; size > 0;) {
        const tli_block *block = tli_store_block(store, position);
        size_t part = part_in_block(position, size);
        if (!block->data && !in_window(store, position, part)) {
            size_t wide = part_in_block(position, size + ahead);
            if (wide > part && may_read_ahead(store, wide) && !fill_window(store, position, wide))
                return false;
        }
        if (block->data)
            memcpy(to, block->data + position % TLI_BLOCK_SIZE, part);
        else if (in_window(store, position, part))
            memcpy(to, store->window + (position - store->window_start), part);
        else if (!scratch_read(store, position, to, part))
            return false;
        position += part;
        to += part;
        size -= part;
    }
    return true;
}

bool tli_store_overwrite(tli_store *store, uint64_t position, const void *data, size_t size)
{
    if (position < store->window_end && position + size > store->window_start)
        store->window_end = 0;
    for (const uint8_t *from = data; size > 0;) {
        const tli_block *block = tli_store_block(store, position);
        size_t part = part_in_block(position, size);
        if (block->data)
            memcpy(block->data + position % TLI_BLOCK_SIZE, from, part);
        else if (!tli_scratch_write(&store->scratch, block->slot, position % TLI_BLOCK_SIZE, from,
                                    part))
            return false;
        position += part;
        from += part;
        size -= part;
    }
    return true;
}

static void free_block(tli_store *store, tli_block *block)
{
    if (block->slot) {
        store->scratch.free_slots.items[store->scratch.free_slots.count++] = block->slot;
        if (store->window_end && tli_store_block(store, store->window_start) == block)
            store->window_end = 0;
    }
    if (block->data) {
        store->resident--;
        tli_release_bulk(store->memory, store->spare, TLI_BLOCK_SIZE);
        store->spare = block->data;
    }
    *block = (tli_block){0};
}

/* Forgets the dead blocks at both ends of the array. */
static void trim(tli_store *store)
{
    tli_block *blocks = store->blocks.items;
    while (store->blocks.count && !blocks[store->blocks.count - 1].live)
        store->end = (store->first_block + --store->blocks.count) << TLI_BLOCK_BITS;
    uint64_t next_block = store->first_block + store->blocks.count;
    store->first_resident = TLI_MIN(store->first_resident, next_block);
    store->first_live = TLI_MIN(store->first_live, next_block);
    while (store->first_live < next_block && !blocks[store->first_live - store->first_block].live)
        store->first_live++;
    size_t dead = (size_t)(store->first_live - store->first_block);
    if (dead > store->blocks.count / 2) {
        store->blocks.count -= dead;
        store->first_block += dead;
        memmove(blocks, blocks + dead, store->blocks.count * sizeof *blocks);
    }
}

void tli_store_release(tli_store *store, uint64_t position, uint64_t size)
{
    store->stats->held -= size;
    while (size > 0) {
        tli_block *block = tli_store_block(store, position);
        size_t part = part_in_block(position, size);
        block->live -= (uint32_t)part;
        if (block->live == 0) {
            free_block(store, block);
            trim(store);
        }
        position += part;
        size -= part;
    }
}

bool tli_store_release_block(tli_store *store)
{
    tli_memory *memory = store->memory;
    memory->reclaim = NULL;
    if (store->blocks.count) {
        tli_release_bulk(memory, store->blocks.items[--store->blocks.count].data, TLI_BLOCK_SIZE);
        return true;
    }
    if (tli_spool_release_block(&store->spool) || tli_scratch_release_some(&store->scratch))
        return true;
    tli_release(memory, store->spare, TLI_BLOCK_SIZE);
    tli_release(memory, store->window, TLI_BLOCK_SIZE);
    TLI_ARRAY_RELEASE(memory, &store->blocks);

    store->spare = store->window = NULL;
    return false;
}
