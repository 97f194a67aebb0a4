#include "base/map.h"

#include "base/hash.h"

enum {
    LARGEST_SINGLE_SHARD = 4096,
    MANY_SHARDS = 1024,
    SHARD_SHIFT = 54
};

static uint64_t hash_of(const tli_map *map, uint64_t key, uint32_t group)
{
    return tli_hash(key, map->secret * (2 * (uint64_t)group + 1));
}

static tli_map_shard *shard_of(const tli_map *map, uint64_t hash)
{
    return &map->shards[(size_t)(hash >> SHARD_SHIFT) & (map->shard_count - 1)];
}

static tli_entry *probe(const tli_map_shard *shard, uint64_t hash, uint64_t key, uint32_t group)
{
    for (size_t i = (size_t)(hash >> 26);; i++) {
        tli_entry *entry = &shard->entries[i & (shard->capacity - 1)];
        if (!entry->group || (entry->key == key && entry->group == group))
            return entry;
    }
}

tli_entry *tli_map_find(const tli_map *map, uint64_t key, uint32_t group)
{
    uint64_t hash = hash_of(map, key, group);
    const tli_map_shard *shard = map->shards ? shard_of(map, hash) : NULL;
    tli_entry *entry = shard && shard->count ? probe(shard, hash, key, group) : NULL;
    return entry && entry->group ? entry : NULL;
}

const void *tli_map_home(const tli_map *map, uint64_t key, uint32_t group)
{
    uint64_t hash = hash_of(map, key, group);
    const tli_map_shard *shard = map->shards ? shard_of(map, hash) : NULL;
    return shard && shard->count ? &shard->entries[(size_t)(hash >> 26) & (shard->capacity - 1)]
                                 : NULL;
}

static bool is_full(const tli_map_shard *shard)
{
    return shard->count >= shard->capacity / 4 * 3;
}

static bool grow(tli_memory *memory, const tli_map *map, tli_map_shard *shard)
{
    tli_map_shard larger = {NULL, shard->count, TLI_MAX(shard->capacity * 2, 16)};
    larger.entries = tli_allocate_zeroed(memory, larger.capacity, sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < shard->capacity; i++) {
        const tli_entry *old = &shard->entries[i];
        if (old->group)
            *probe(&larger, hash_of(map, old->key, old->group), old->key, old->group) = *old;
    }
    tli_release(memory, shard->entries, shard->capacity * sizeof *shard->entries);
    *shard = larger;
    return true;
}

static tli_entry *add(tli_memory *memory, tli_map *map, uint64_t key, uint32_t group)
{
    uint64_t hash = hash_of(map, key, group);
    tli_map_shard *shard = shard_of(map, hash);
    if (is_full(shard) && !grow(memory, map, shard))
        return NULL;
    tli_entry *entry = probe(shard, hash, key, group);
    if (!entry->group) {
        *entry = (tli_entry){.key = key, .group = group};
        shard->count++;
    }
    return entry;
}

/* From no shard to one, or from one to many. */
static bool divide(tli_memory *memory, tli_map *map)
{
    tli_map divided = {NULL, map->shards ? MANY_SHARDS : 1, tli_secret(map), 0};
    divided.shards = tli_allocate_zeroed(memory, divided.shard_count, sizeof *divided.shards);
    if (!divided.shards)
        return false;
    for (size_t i = 0; map->shards && i < map->shards->capacity; i++) {
        const tli_entry *old = &map->shards->entries[i];
        if (!old->group)
            continue;
        tli_entry *entry = add(memory, &divided, old->key, old->group);
        if (!entry) {
            tli_map_release(memory, &divided);
            return false;
        }
        *entry = *old;
    }
    tli_map_release(memory, map);
    *map = divided;
    return true;
}

tli_entry *tli_map_add(tli_memory *memory, tli_map *map, uint64_t key, uint32_t group)
{
    bool divides = !map->shards || (map->shard_count == 1 && is_full(map->shards) &&
                                    map->shards->capacity == LARGEST_SINGLE_SHARD);
    return !divides || divide(memory, map) ? add(memory, map, key, group) : NULL;
}

bool tli_map_release_some(tli_memory *memory, tli_map *map)
{
    if (map->shards && map->released < map->shard_count) {
        tli_map_shard *shard = &map->shards[map->released++];
        tli_release_bulk(memory, shard->entries, shard->capacity * sizeof *shard->entries);
        return true;
    }
    tli_release(memory, map->shards, map->shard_count * sizeof *map->shards);
    *map = (tli_map){0};
    return false;
}

void tli_map_release(tli_memory *memory, tli_map *map)
{
    while (tli_map_release_some(memory, map))
        continue;
}
