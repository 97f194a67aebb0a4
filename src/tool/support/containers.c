#include "support/containers.h"

#include "base/hash.h"

#include <stdio.h>

tli_memory *account(void)
{
    static tli_memory memory;
    static tl_error refusal;
    if (!memory.error)
        tli_memory_init(&memory, NULL, UINT64_MAX, &refusal);
    return &memory;
}

void out_of_memory(void)
{
    fputs("treeline: out of memory\n", stderr);
    exit(EXIT_TROUBLE);
}

uint64_t hash_number(uint64_t hash, uint64_t number)
{
    static uint64_t secret;
    if (!secret)
        secret = tli_secret(&secret);
    hash = tli_hash(number, tli_hash(hash, secret));
    return hash != 0 ? hash : 1;
}

uint64_t hash_text(uint64_t hash, tl_text text)
{
    return hash_number(hash, tli_hash_bytes(text.data, text.size, hash_number(0, 0)));
}

uint64_t map_get(const tli_map *map, uint64_t key)
{
    const tli_entry *entry = tli_map_find(map, key, 1);
    return entry ? entry->value : 0;
}

uint64_t *map_at(tli_map *map, uint64_t key)
{
    tli_entry *entry = tli_map_add(account(), map, key, 1);
    MUST(entry);
    return &entry->value;
}

size_t name_index(tli_strings *names, tl_text name)
{
    uint32_t number = tli_strings_add(account(), names, name.data, name.size);
    MUST(number);
    return number - 1;
}
