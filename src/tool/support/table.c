#include "support/table.h"

#include <time.h>

/* The finalizer of SplitMix64. */
uint64_t hash_number(uint64_t hash, uint64_t number)
{
    static uint64_t secret; /* So that a file cannot choose numbers that collide. */
    if (!secret) {
        struct timespec now = {0};
        (void)timespec_get(&now, TIME_UTC);
        secret = ((uint64_t)now.tv_nsec << 32 ^ (uintptr_t)&now) * UINT64_C(0x9e3779b97f4a7c15) | 1;
    }
    hash = ((hash << 23 | hash >> 41) ^ number) + secret;
    hash = (hash ^ hash >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    hash = (hash ^ hash >> 27) * UINT64_C(0x94d049bb133111eb);
    hash ^= hash >> 31;
    return hash != 0 ? hash : 1;
}

uint64_t hash_text(uint64_t hash, tl_text text)
{
    hash = hash_number(hash, text.size);
    uint64_t word = 0;
    for (; text.size >= sizeof word; text.data += sizeof word, text.size -= sizeof word) {
        memcpy(&word, text.data, sizeof word);
        hash = hash_number(hash, word);
    }
    for (size_t i = 0; i < text.size; i++)
        word = word << 8 | (uint8_t)text.data[i];
    return hash_number(hash, word);
}

static table_entry *probe(const table *numbers, uint64_t key)
{
    size_t mask = numbers->capacity - 1;
    size_t at = (size_t)(hash_number(0, key) & mask);
    while (numbers->entries[at].key != 0 && numbers->entries[at].key != key)
        at = (at + 1) & mask;
    return &numbers->entries[at];
}

static bool grow(table *numbers)
{
    table grown = {.count = numbers->count};
    grown.capacity = numbers->capacity > 0 ? numbers->capacity * 2 : 16;
    grown.entries = calloc(grown.capacity, sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (size_t i = 0; i < numbers->capacity; i++) {
        if (numbers->entries[i].key != 0)
            *probe(&grown, numbers->entries[i].key) = numbers->entries[i];
    }
    free(numbers->entries);
    *numbers = grown;
    return true;
}

uint64_t table_get(const table *numbers, uint64_t key)
{
    return numbers->count > 0 ? probe(numbers, key)->value : 0;
}

uint64_t *table_at(table *numbers, uint64_t key)
{
    if (numbers->count >= numbers->capacity / 4 * 3 && !grow(numbers))
        return NULL;
    table_entry *entry = probe(numbers, key);
    numbers->count += entry->key == 0;
    entry->key = key;
    return &entry->value;
}

void table_release(table *numbers)
{
    free(numbers->entries);
    *numbers = (table){0};
}

/* Names whose hashes collide move on to the hash of that hash. */
static size_t look_up(const name_set *names, tl_text name, uint64_t *key)
{
    for (*key = hash_text(0, name);; *key = hash_number(*key, 1)) {
        size_t position = (size_t)table_get(&names->by_hash, *key);
        if (position == 0)
            return NO_NAME;
        if (texts_equal(names->list.items[position - 1], name))
            return position - 1;
    }
}

size_t name_set_find(const name_set *names, tl_text name)
{
    uint64_t key = 0;
    return look_up(names, name, &key);
}

size_t name_set_add(name_set *names, tl_text name)
{
    uint64_t key = 0;
    size_t number = look_up(names, name, &key);
    if (number != NO_NAME)
        return number;
    uint64_t *position = table_at(&names->by_hash, key);
    char *copy = position ? calloc(name.size + 1, 1) : NULL;
    if (!copy || !PUSH(&names->list, (tl_text){copy, name.size})) {
        free(copy);
        return NO_NAME;
    }
    memcpy(copy, name.data, name.size);
    *position = names->list.count;
    return names->list.count - 1;
}

void name_set_release(name_set *names)
{
    for (size_t i = 0; i < names->list.count; i++)
        free((void *)names->list.items[i].data);
    free(names->list.items);
    table_release(&names->by_hash);
    *names = (name_set){0};
}
