#include "references/id_table.h"

enum {
    LINE = sizeof(tli_bucket),
    FEWEST_BUCKETS = 4
};

/* A shard grows by half when four fifths full, so an id takes 27 to 40 bytes. */
static uint32_t room_in(uint32_t buckets)
{
    return (uint32_t)((uint64_t)buckets * TLI_BUCKET_CELLS * 4 / 5);
}

static size_t block_size(uint64_t buckets)
{
    return (size_t)TLI_MIN((buckets + 1) * LINE, SIZE_MAX);
}

static tli_bucket *first_line(void *block)
{
    return (tli_bucket *)((uint8_t *)block + (LINE - (uintptr_t)block % LINE) % LINE);
}

static size_t slab_size(const tli_ids *ids)
{
    return block_size((uint64_t)ids->slab_buckets * TLI_SHARDS);
}

bool tli_ids_init(tli_ids *ids, tli_memory *memory, uint64_t expected)
{
    ids->memory = memory;
    ids->secret = tli_secret(ids);
    /* A little over half full. */
    uint64_t buckets = TLI_MIN(expected, UINT32_MAX) * 5 / 8 / TLI_SHARDS;
    ids->slab_buckets = (uint32_t)buckets + FEWEST_BUCKETS;
    ids->slab = tli_allocate(memory, slab_size(ids));
    if (ids->slab)
        tli_prefer_huge_pages(ids->slab, slab_size(ids));
    return ids->slab != NULL;
}

bool tli_ids_prepare(tli_ids *ids)
{
    if (ids->prepared == TLI_SHARDS)
        return false;
    uint32_t count = ids->slab_buckets;
    tli_bucket *buckets = first_line(ids->slab) + (size_t)count * ids->prepared;
    memset(buckets, 0, count * sizeof *buckets);
    ids->shards[ids->prepared++] = (tli_shard){buckets, count, room_in(count)};
    return true;
}

static void move_bucket(const tli_bucket *from, tli_shard *to, uint64_t secret)
{
    for (size_t i = 0; i < TLI_BUCKET_CELLS && from->ids[i]; i++) {
        size_t cell;
        tli_bucket *bucket = tli_ids_probe(to, tli_hash(from->ids[i], secret), from->ids[i], &cell);
        cell = (size_t)(bucket->ids[0] != 0) + (size_t)(bucket->ids[1] != 0);
        bucket->ids[cell] = from->ids[i];
        bucket->values[cell] = from->values[i];
        bucket->tags[cell] = from->tags[i];
        to->room--;
    }
}

bool tli_ids_grow(tli_ids *ids, uint64_t id)
{
    size_t index = tli_ids_shard(tli_hash(id, ids->secret));
    tli_shard *shard = &ids->shards[index];
    uint32_t count = shard->count + shard->count / 2;
    void *block = tli_allocate_zeroed(ids->memory, (size_t)count + 1, LINE);
    if (!block)
        return false;
    tli_shard larger = {first_line(block), count, room_in(count)};
    for (uint32_t i = 0; i < shard->count; i++)
        move_bucket(&shard->buckets[i], &larger, ids->secret);
    tli_release(ids->memory, ids->blocks[index], block_size(shard->count));
    ids->blocks[index] = block;
    *shard = larger;
    return true;
}

bool tli_ids_resize(tli_ids *ids, uint64_t expected)
{
    tli_ids old = *ids;
    *ids = (tli_ids){0};
    bool good = tli_ids_init(ids, old.memory, expected);
    while (good && tli_ids_prepare(ids))
        continue;
    for (const tli_shard *shard = old.shards; shard < old.shards + TLI_SHARDS; shard++) {
        for (size_t i = 0; good && i < (size_t)shard->count * TLI_BUCKET_CELLS; i++) {
            const tli_bucket *bucket = &shard->buckets[i / TLI_BUCKET_CELLS];
            size_t n = i % TLI_BUCKET_CELLS;
            tli_cell cell =
                bucket->ids[n] ? tli_ids_add(ids, bucket->ids[n]) : (tli_cell){NULL, NULL};
            good = cell.tag || !bucket->ids[n];
            if (cell.tag) {
                *cell.value = bucket->values[n];
                *cell.tag = bucket->tags[n];
            }
        }
    }
    while (tli_ids_release_block(&old))
        continue;
    return good;
}

bool tli_ids_release_block(tli_ids *ids)
{
    while (ids->prepared > 0) {
        size_t index = --ids->prepared;
        if (ids->blocks[index]) {
            tli_release_bulk(ids->memory, ids->blocks[index], block_size(ids->shards[index].count));
            return true;
        }
    }
    if (!ids->slab)
        return false;
    tli_release(ids->memory, ids->slab, slab_size(ids));
    ids->slab = NULL;
    return true;
}
