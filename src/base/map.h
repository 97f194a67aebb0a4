/* A hash map from a 64-bit key and a non-zero group to a value. Zeroed, it is empty. A large one is
 * made of many shards that grow one by one, so that adding never takes long. */
#ifndef TLI_MAP_H
#define TLI_MAP_H

#include "base/memory.h"

typedef struct tli_entry {
    uint64_t key;
    uint64_t value;
    uint32_t group;
    uint32_t flags; /* The user's, like `value`. */
} tli_entry;

typedef struct tli_map_shard {
    tli_entry *entries;
    uint32_t count;
    uint32_t capacity;
} tli_map_shard;

typedef struct tli_map {
    tli_map_shard *shards;
    size_t shard_count; /* A power of two, as each capacity is. */
    uint64_t secret;
    size_t released; /* Shards. */
} tli_map;

/* Null if it is not there. */
tli_entry *tli_map_find(const tli_map *map, uint64_t key, uint32_t group);
/* The entry, old or new and zero; null on failure. Other entries may move. */
tli_entry *tli_map_add(tli_memory *memory, tli_map *map, uint64_t key, uint32_t group);
/* Frees one shard, after which the map can only be released. False once nothing is left. */
bool tli_map_release_some(tli_memory *memory, tli_map *map);
/* Where a search would begin, for prefetching. */
const void *tli_map_home(const tli_map *map, uint64_t key, uint32_t group);
void tli_map_release(tli_memory *memory, tli_map *map);

#endif
