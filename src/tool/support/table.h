/* Hashes, a table of numbers and a set of names. Zeroed, both containers are empty. */
#ifndef TOOL_TABLE_H
#define TOOL_TABLE_H

#include "support/array.h"
#include "support/buffer.h"

/* These fold more into a hash, which starts from any number. They never give zero. */
uint64_t hash_number(uint64_t hash, uint64_t number);
uint64_t hash_text(uint64_t hash, tl_text text);

typedef struct table_entry {
    uint64_t key; /* Zero in a free entry. */
    uint64_t value;
} table_entry;

typedef struct table {
    table_entry *entries;
    size_t count;
    size_t capacity;
} table;

/* The value under `key`, or zero. */
uint64_t table_get(const table *numbers, uint64_t key);
/* Where the value under a non-zero `key` lies until the next addition; a new one is zero. Null
 * when memory ran out. */
uint64_t *table_at(table *numbers, uint64_t key);
void table_release(table *numbers);

/* Copies of names, numbered from 0 in the order added. Each ends with a NUL and never moves. */
typedef struct name_set {
    ARRAY(tl_text) list;
    table by_hash;
} name_set;

#define NO_NAME SIZE_MAX

/* The name's number; NO_NAME if it is not there, or if memory ran out while adding it. */
size_t name_set_find(const name_set *names, tl_text name);
size_t name_set_add(name_set *names, tl_text name);
void name_set_release(name_set *names);

#endif
