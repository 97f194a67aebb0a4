/* The id table: what is known of every id that a file defines or mentions.
 *
 * A look-up reads one cache line as a rule, and its address follows from the id alone, so it can be
 * prefetched. The table is many small shards that grow one by one: growing never takes long, and
 * never needs room for two whole tables. */
#ifndef TLI_ID_TABLE_H
#define TLI_ID_TABLE_H

#include "base/hash.h"

enum {
    TLI_SHARDS = 256,
    TLI_BUCKET_CELLS = 3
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

typedef struct tli_ids {
    uint64_t secret;
    tli_shard shards[TLI_SHARDS];
    tli_memory *memory;
    void *blocks[TLI_SHARDS]; /* Of shards that have outgrown their part of the slab. */
    void *slab;
    uint32_t slab_buckets; /* For each shard. */
    uint32_t prepared;     /* Shards that are ready for use. */
} tli_ids;

/* What the table holds for one id. Both pointers are null for none, and last until an id is added.
 */
typedef struct tli_cell {
    uint64_t *value;
    uint32_t *tag;
} tli_cell;

/* Makes room for about `expected` ids in a zeroed table. */
bool tli_ids_init(tli_ids *ids, tli_memory *memory, uint64_t expected);
/* Clears one shard. The table can be used once this has returned false. */
bool tli_ids_prepare(tli_ids *ids);
/* Moves a table that is in use into a new one for `expected` ids, all at once. */
bool tli_ids_resize(tli_ids *ids, uint64_t expected);
/* Frees one block. False once nothing is left. */
bool tli_ids_release_block(tli_ids *ids);
bool tli_ids_grow(tli_ids *ids, uint64_t id);

TLI_INLINE size_t tli_ids_shard(uint64_t hash)
{
    return (size_t)(hash >> 56);
}

TLI_INLINE tli_bucket *tli_ids_home(const tli_shard *shard, uint64_t hash)
{
    return &shard->buckets[(uint64_t)(uint32_t)(hash >> 24) * shard->count >> 32];
}

TLI_INLINE void tli_ids_prefetch(const tli_ids *ids, uint64_t id)
{
    uint64_t hash = tli_hash(id, ids->secret);
    TLI_PREFETCH(tli_ids_home(&ids->shards[tli_ids_shard(hash)], hash));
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
    uint64_t hash = tli_hash(id, ids->secret);
    size_t i;
    tli_bucket *bucket = tli_ids_probe(&ids->shards[tli_ids_shard(hash)], hash, id, &i);
    if (TLI_UNLIKELY(bucket->ids[i] != id))
        return (tli_cell){NULL, NULL};
    return (tli_cell){&bucket->values[i], &bucket->tags[i]};
}

/* The id's cell, old or new and zero; none on failure. */
TLI_INLINE tli_cell tli_ids_add(tli_ids *ids, uint64_t id)
{
    uint64_t hash = tli_hash(id, ids->secret);
    tli_shard *shard = &ids->shards[tli_ids_shard(hash)];
    if (TLI_UNLIKELY(shard->room == 0) && !tli_ids_grow(ids, id))
        return (tli_cell){NULL, NULL};
    size_t i;
    tli_bucket *bucket = tli_ids_probe(shard, hash, id, &i);
    if (bucket->ids[i] != id) {
        i = (size_t)(bucket->ids[0] != 0) + (size_t)(bucket->ids[1] != 0);
        bucket->ids[i] = id;
        shard->room--;
    }
    return (tli_cell){&bucket->values[i], &bucket->tags[i]};
}

#endif
