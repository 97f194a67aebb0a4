#include "base/map.h"

#include "base/hash.h"

static tli_entry *probe(const tli_map *map, uint64_t key, uint32_t group)
{
    for (size_t i = (size_t)(tli_hash(key, map->secret * (2 * (uint64_t)group + 1)) >> 32);; i++) {
        tli_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->group || (entry->key == key && entry->group == group))
            return entry;
    }
}

tli_entry *tli_map_find(const tli_map *map, uint64_t key, uint32_t group)
{
    tli_entry *entry = map->count ? probe(map, key, group) : NULL;
    return entry && entry->group ? entry : NULL;
}

static bool grow(tli_memory *memory, tli_map *map)
{
    tli_map larger = {.count = map->count, .capacity = TLI_MAX(map->capacity * 2, 32)};
    larger.entries = tli_allocate_zeroed(memory, larger.capacity, sizeof *larger.entries);
    if (!larger.entries)
        return false;
    larger.secret = map->capacity ? map->secret : tli_secret(map);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].group)
            *probe(&larger, map->entries[i].key, map->entries[i].group) = map->entries[i];
    tli_map_release(memory, map);
    *map = larger;
    return true;
}

tli_entry *tli_map_add(tli_memory *memory, tli_map *map, uint64_t key, uint32_t group)
{
    if (map->count >= map->capacity / 4 * 3 && !grow(memory, map))
        return NULL;
    tli_entry *entry = probe(map, key, group);
    if (!entry->group) {
        *entry = (tli_entry){.key = key, .group = group};
        map->count++;
    }
    return entry;
}

void tli_map_release(tli_memory *memory, tli_map *map)
{
    tli_release(memory, map->entries, map->capacity * sizeof *map->entries);
    *map = (tli_map){0};
}
