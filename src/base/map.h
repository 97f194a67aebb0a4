/* A hash map from a 64-bit key and a non-zero group to a value. Zeroed, it is empty. It grows all
 * at once; ids have a table of their own that does not. */
#ifndef TLI_MAP_H
#define TLI_MAP_H

#include "base/memory.h"

typedef struct tli_entry {
    uint64_t key;
    uint64_t value;
    uint32_t group;
    uint32_t flags; /* The user's, like `value`. */
} tli_entry;

typedef struct tli_map {
    tli_entry *entries;
    size_t count;
    size_t capacity;
    uint64_t secret;
} tli_map;

/* Null if it is not there. */
tli_entry *tli_map_find(const tli_map *map, uint64_t key, uint32_t group);
/* The entry, old or new and zero; null on failure. Other entries may move. */
tli_entry *tli_map_add(tli_memory *memory, tli_map *map, uint64_t key, uint32_t group);
void tli_map_release(tli_memory *memory, tli_map *map);

#endif
