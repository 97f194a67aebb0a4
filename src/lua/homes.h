/* Tables and userdata that stay one across the fields of a save.
 *
 * Each has a home: the key of the field that met it first, and its position there. Every field ends
 * with the homes of its entries, so that a load can join them in any order. A table's content is
 * written for each class and field name, so that retiring a field or skipping a class loses nothing
 * that another needs. Fields of one kind have it a few times, in case nodes are dropped, and null
 * otherwise. */
#ifndef TLI_LUA_HOMES_H
#define TLI_LUA_HOMES_H

#include "job.h"

/* A run of entries whose homes follow each other. */
typedef struct tli_home_run {
    uint64_t key, position, count;
} tli_home_run;

/* One field's. It keeps its tables on the stack, from `base` up. */
typedef struct tli_homes {
    tli_lua_job *job;
    int base;
    tl_occasion occasion;
    uint64_t kind;   /* A hash of the class's and the field's names. */
    uint64_t number; /* The field's, once it is a home. */
    tli_home_run run;
    lua_Integer run_items;
    tl_items items; /* Loading: the runs to come. */
} tli_homes;

enum {
    TLI_HOMES_SLOTS = 5
};

uint64_t tli_lua_mix(uint64_t hash, uint64_t word);
uint64_t tli_lua_mix_text(uint64_t hash, const char *text, size_t size);

/* Saving. Each call but the first and the last is about the entry on top of the stack. */
void tli_homes_begin_save(tli_homes *homes, tli_lua_job *job);
/* Whether its content is left to earlier fields of this kind. */
bool tli_homes_is_written(const tli_homes *homes);
/* Adds it as the next entry. */
void tli_homes_add(tli_homes *homes, lua_Integer position);
/* In a save in steps, false if its content had another `print` in an earlier field. */
bool tli_homes_is_unchanged(const tli_homes *homes, uint64_t print);
void tli_homes_put(tli_homes *homes, tl_out *out);

/* Loading. `runs` is absent in a field of release 1.0. */
void tli_homes_begin_load(tli_homes *homes, tli_lua_job *job, tl_value runs);
/* Moves to the next entry, and pushes what an earlier field has made of it, or nil. */
void tli_homes_next(tli_homes *homes);
/* Makes it the value on top. */
void tli_homes_set(const tli_homes *homes);
/* Says whether it still lacks its content, and returns whether it did. */
bool tli_homes_set_lacking(const tli_homes *homes, bool is_lacking);

#endif
