/* The id table: what is known of every id that a file defines or mentions. A look-up reads one
 * cache line as a rule, and its address follows from the id alone, so it can be prefetched.
 *
 * Small ids index an array, for as long as they stay dense. The rest are hashed into many small
 * shards that grow one by one: growing never takes long, and never needs room for two whole tables.
 */
#ifndef TLI_ID_TABLE_H
#define TLI_ID_TABLE_H

#include "base/array.h"
#include "base/hash.h"

enum {
    TLI_SHARDS = 256,
    TLI_BUCKET_CELLS = 3,
    TLI_ID_PAGE = 1024
};

typedef struct tli_bucket {
    uint64_t ids[TLI_BUCKET_CELLS]; /* Filled from the front. */
    uint64_t values[TLI_BUCKET_CELLS];
    uint32_t tags[TLI_BUCKET_CELLS];
    uint32_t padding;
} tli_bucket;

typedef struct tli_shard {
    tli_bucket *buckets;
    uint32_t count;
    uint32_t room; /* Ids that it takes before it grows. */
} tli_shard;

/* Two neighbours in the array. */
typedef struct tli_id_pair {
    uint64_t values[2];
    uint32_t tags[2];
} tli_id_pair;

typedef struct tli_ids {
    uint64_t secret;
    TLI_ARRAY(tli_id_pair *) pages; /* Null where no id has come. */
    uint64_t dense_end;             /* The ids below it are in the pages. */
    tli_shard shards[TLI_SHARDS];
    tli_memory *memory;
    uint64_t expected; /* How many ids are believed to come. It may be raised at any time. */
    uint64_t dense_count;
    uint64_t least_hashed;
    void *blocks[TLI_SHARDS]; /* Of the shards that do not lie in the slab. */
    void *slab;               /* For all of them, at the size that was expected. */
    uint32_t slab_buckets;    /* For each. */
    size_t prepared;          /* Shards. */
    tli_bucket none;          /* For a shard that is still empty. */
} tli_ids;

/* What the table holds for one id. Both pointers are null for none, and last until an id is added.
 * A cell of zeros is as good as none. */
typedef struct tli_cell {
    uint64_t *value;
    uint32_t *tag;
} tli_cell;

/* `ids` is zeroed, and stays in place. */
void tli_ids_init(tli_ids *ids, tli_memory *memory);
/* Frees one block. False once nothing is left. */
bool tli_ids_release_block(tli_ids *ids);
/* The id's cell, old or new and zero; none on failure. */
tli_cell tli_ids_add(tli_ids *ids, uint64_t id);
/* Gives one shard the size that it is expected to need, which takes a while in a large table and
 * would otherwise happen to all at nearly the same time. False if there is no such work, and on
 * failure. */
bool tli_ids_prepare_some(tli_ids *ids);

/* The id that has this hint; among several, one whose value is `value`. Zero if there is none. */
uint64_t tli_ids_recall(const tli_ids *ids, uint32_t hint, uint64_t value);

/* Half the size of an id, and enough to find it again: for records that keep an object's id only in
 * case an error has to name it. It is a small id itself, or else the start of the id's hash. */
TLI_INLINE uint32_t tli_ids_hint(const tli_ids *ids, uint64_t id)
{
    return id <= INT32_MAX ? (uint32_t)id : (uint32_t)(tli_hash(id, ids->secret) >> 33) | 1U << 31;
}

TLI_INLINE size_t tli_ids_shard(uint64_t hash)
{
    return (size_t)(hash >> 56);
}

TLI_INLINE tli_bucket *tli_ids_home(const tli_shard *shard, uint64_t hash)
{
    return &shard->buckets[(uint64_t)(uint32_t)(hash >> 24) * shard->count >> 32];
}

TLI_INLINE tli_cell tli_ids_find_dense(const tli_ids *ids, uint64_t id)
{
    tli_id_pair *page = ids->pages.items[id / TLI_ID_PAGE];
    size_t i = id % TLI_ID_PAGE;
    return page ? (tli_cell){&page[i / 2].values[i % 2], &page[i / 2].tags[i % 2]}
                : (tli_cell){NULL, NULL};
}

TLI_INLINE void tli_ids_prefetch(const tli_ids *ids, uint64_t id)
{
    if (id < ids->dense_end) {
        TLI_PREFETCH(tli_ids_find_dense(ids, id).tag);
    } else {
        uint64_t hash = tli_hash(id, ids->secret);
        TLI_PREFETCH(tli_ids_home(&ids->shards[tli_ids_shard(hash)], hash));
    }
}

/* The bucket that has `id` at `*cell`, or else the one where it belongs. */
TLI_INLINE tli_bucket *tli_ids_probe(const tli_shard *shard, uint64_t hash, uint64_t id,
                                     size_t *cell)
{
    tli_bucket *bucket = tli_ids_home(shard, hash);
    for (;;) {
        /* Which of the three it is cannot be predicted, so it is computed. */
        *cell = (size_t)(bucket->ids[1] == id) + 2 * (size_t)(bucket->ids[2] == id);
        if (TLI_LIKELY(bucket->ids[*cell] == id) || bucket->ids[2] == 0)
            return bucket;
        if (++bucket == shard->buckets + shard->count)
            bucket = shard->buckets;
    }
}

/* `id` is not zero. */
TLI_INLINE tli_cell tli_ids_find(const tli_ids *ids, uint64_t id)
{
    if (id < ids->dense_end)
        return tli_ids_find_dense(ids, id);
    uint64_t hash = tli_hash(id, ids->secret);
    size_t i;
    tli_bucket *bucket = tli_ids_probe(&ids->shards[tli_ids_shard(hash)], hash, id, &i);
    if (TLI_UNLIKELY(bucket->ids[i] != id))
        return (tli_cell){NULL, NULL};
    return (tli_cell){&bucket->values[i], &bucket->tags[i]};
}

#endif
