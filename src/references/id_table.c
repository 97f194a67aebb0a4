#include "references/id_table.h"

enum {
    LINE = sizeof(tli_bucket),
    FEWEST_BUCKETS = 4,
    /* A shard that outgrows this goes to the slab. */
    MOST_BUCKETS_UNPREPARED = 64,
    PAGE_SIZE = TLI_ID_PAGE / 2 * sizeof(tli_id_pair)
};

void tli_ids_init(tli_ids *ids, tli_memory *memory)
{
    ids->memory = memory;
    ids->secret = tli_secret(ids);
    ids->least_hashed = UINT64_MAX;
    for (size_t i = 0; i < TLI_SHARDS; i++)
        ids->shards[i] = (tli_shard){&ids->none, 1, 0};
}

/* ---- Hashed ids ---- */

static size_t block_size(uint64_t buckets)
{
    return (size_t)TLI_MIN((buckets + 1) * LINE, SIZE_MAX);
}

static tli_bucket *first_line(void *block)
{
    return (tli_bucket *)((uint8_t *)block + (LINE - (uintptr_t)block % LINE) % LINE);
}

TLI_INLINE tli_cell add_to_shard(tli_shard *shard, uint64_t hash, uint64_t id)
{
    size_t i;
    tli_bucket *bucket = tli_ids_probe(shard, hash, id, &i);
    if (bucket->ids[i] != id) {
        i = (size_t)(bucket->ids[0] != 0) + (size_t)(bucket->ids[1] != 0);
        bucket->ids[i] = id;
        shard->room--;
    }
    return (tli_cell){&bucket->values[i], &bucket->tags[i]};
}

/* The buckets that each shard needs for the ids that are expected, at two thirds full. Zero if
 * those seem to be dense. */
static uint32_t expected_buckets(const tli_ids *ids)
{
    if (ids->slab)
        return ids->slab_buckets;
    return ids->dense_count > ids->expected / 64
               ? 0
               : (uint32_t)(TLI_MIN(ids->expected, UINT32_MAX) / 2 / TLI_SHARDS);
}

static bool make_slab(tli_ids *ids)
{
    ids->slab_buckets = expected_buckets(ids);
    size_t size = block_size((uint64_t)ids->slab_buckets * TLI_SHARDS);
    ids->slab = tli_allocate_large(ids->memory, size);
    return ids->slab != NULL;
}

/* Moves a shard to a block of `count` buckets, or for zero to the slab. */
static bool move_shard(tli_ids *ids, size_t index, uint32_t count)
{
    tli_shard *shard = &ids->shards[index];
    bool in_slab = count == 0;
    void *block = in_slab ? NULL : tli_allocate(ids->memory, block_size(count));
    if (in_slab ? !ids->slab && !make_slab(ids) : !block)
        return false;
    count = in_slab ? ids->slab_buckets : count;
    tli_shard larger = {in_slab ? first_line(ids->slab) + index * count : first_line(block), count,
                        (uint32_t)((uint64_t)count * TLI_BUCKET_CELLS * 4 / 5)};
    memset(larger.buckets, 0, count * sizeof *larger.buckets);
    for (const tli_bucket *from = shard->buckets; from < shard->buckets + shard->count; from++) {
        for (size_t i = 0; i < TLI_BUCKET_CELLS && from->ids[i]; i++) {
            tli_cell cell =
                add_to_shard(&larger, tli_hash(from->ids[i], ids->secret), from->ids[i]);
            *cell.value = from->values[i];
            *cell.tag = from->tags[i];
        }
    }
    tli_release(ids->memory, ids->blocks[index], block_size(shard->count));
    ids->blocks[index] = block;
    *shard = larger;
    return true;
}

/* A shard grows by half when four fifths full, so an id takes 27 to 40 bytes. */
static TLI_NOINLINE bool grow(tli_ids *ids, size_t index)
{
    uint32_t count = ids->shards[index].count;
    uint32_t expected = expected_buckets(ids);
    count = TLI_MAX(count + count / 2, FEWEST_BUCKETS);
    bool to_slab = count <= expected &&
                   (count > MOST_BUCKETS_UNPREPARED || expected <= MOST_BUCKETS_UNPREPARED);
    return move_shard(ids, index, to_slab ? 0 : count);
}

bool tli_ids_prepare_some(tli_ids *ids)
{
    /* A few large ids among small ones do not call for the slab. */
    if (ids->prepared == TLI_SHARDS ||
        (!ids->slab &&
         (ids->shards[ids->prepared].count <= 2 * FEWEST_BUCKETS || !expected_buckets(ids))))
        return false;
    size_t index = ids->prepared++;
    return ids->shards[index].count >= expected_buckets(ids) || move_shard(ids, index, 0);
}

uint64_t tli_ids_recall(const tli_ids *ids, uint32_t hint, uint64_t value)
{
    if (hint <= INT32_MAX)
        return hint;
    uint64_t least_hash = (uint64_t)hint << 33;
    const tli_shard *shard = &ids->shards[tli_ids_shard(least_hash)];
    size_t first = (size_t)(tli_ids_home(shard, least_hash) - shard->buckets);
    size_t last = (size_t)(tli_ids_home(shard, least_hash | UINT64_MAX >> 31) - shard->buckets);
    uint64_t found = 0;
    for (size_t n = first;; n++) {
        const tli_bucket *bucket = &shard->buckets[n % shard->count];
        for (size_t i = 0; i < TLI_BUCKET_CELLS; i++)
            if (tli_ids_hint(ids, bucket->ids[i]) == hint && (!found || bucket->values[i] == value))
                found = bucket->ids[i];
        if (n >= last && !bucket->ids[TLI_BUCKET_CELLS - 1])
            return found;
    }
}

/* ---- Any id ---- */

static TLI_NOINLINE tli_cell add_page(tli_ids *ids, uint64_t id)
{
    while (ids->pages.count <= id / TLI_ID_PAGE)
        if (!TLI_PUSH(ids->memory, &ids->pages, NULL))
            return (tli_cell){NULL, NULL};
    ids->dense_end = (uint64_t)ids->pages.count * TLI_ID_PAGE;
    ids->pages.items[id / TLI_ID_PAGE] = tli_allocate_zeroed(ids->memory, 1, PAGE_SIZE);
    return tli_ids_find_dense(ids, id);
}

tli_cell tli_ids_add(tli_ids *ids, uint64_t id)
{
    /* The array may reach as far as makes it no dearer than hashing, and never over a hashed id. */
    uint64_t reach = 3 * TLI_MAX(ids->expected, ids->dense_count) + 64 * TLI_ID_PAGE;
    if (id < ids->dense_end || (id < reach && (id | (TLI_ID_PAGE - 1)) < ids->least_hashed)) {
        tli_cell cell = id < ids->dense_end ? tli_ids_find_dense(ids, id) : (tli_cell){NULL, NULL};
        ids->dense_count += !cell.tag || !(*cell.tag | *cell.value);
        return cell.tag ? cell : add_page(ids, id);
    }
    uint64_t hash = tli_hash(id, ids->secret);
    tli_shard *shard = &ids->shards[tli_ids_shard(hash)];
    ids->least_hashed = TLI_MIN(ids->least_hashed, id);
    if (TLI_UNLIKELY(shard->room == 0) && !grow(ids, tli_ids_shard(hash)))
        return (tli_cell){NULL, NULL};
    return add_to_shard(shard, hash, id);
}

bool tli_ids_release_block(tli_ids *ids)
{
    if (ids->pages.count) {
        tli_release_bulk(ids->memory, ids->pages.items[--ids->pages.count], PAGE_SIZE);
        return true;
    }
    for (size_t i = 0; i < TLI_SHARDS; i++) {
        if (ids->blocks[i]) {
            tli_release_bulk(ids->memory, ids->blocks[i], block_size(ids->shards[i].count));
            ids->blocks[i] = NULL;
            return true;
        }
    }
    tli_release_large(ids->memory, ids->slab, block_size((uint64_t)ids->slab_buckets * TLI_SHARDS));
    TLI_ARRAY_RELEASE(ids->memory, &ids->pages);
    ids->slab = NULL;
    return false;
}
