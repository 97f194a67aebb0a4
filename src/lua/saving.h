/* The state of saving one field. */
#ifndef TLI_LUA_SAVING_H
#define TLI_LUA_SAVING_H

#include "homes.h"

/* The stack of the protected call. */
enum {
    JOB = 1,
    TABLES,     /* Number to table, from 1. */
    NUMBERS,    /* Table to number. */
    PARENTS,    /* Number to the number of the table it was first met in. */
    STEPS,      /* Number to the key it was first met under. */
    METATABLES, /* Metatable to name. */
    PERMANENTS, /* Value to name. */
    HIDDEN,     /* Table to its hidden pairs. */
    TICKETS,    /* Number to the tickets of its entities, if only a hidden pair leads to it. */
    PAIRS = TICKETS + TLI_HOMES_SLOTS +
            1 /* Each key and value of the table at work, and the tickets for a table in them. */
};

/* In the order that keys are written. */
typedef enum value_kind {
    BOOLEAN,
    INTEGER,
    FLOAT,
    STRING,
    NULL_POINTER,
    PERMANENT,
    ENTITY,
    REDEEMED, /* An entity that is known by its ticket. */
    TABLE,    /* Or a userdata for the hooks. */
    UNSAVABLE
} value_kind;

#define UNNUMBERED UINT64_MAX

typedef struct sort_key {
    value_kind kind;
    uint64_t order; /* For all but strings and permanents. */
    tl_text string;
    lua_Integer place; /* The key's index in PAIRS; its value follows. */
    uint64_t ids[2];   /* For a key or a value that is redeemed. */
} sort_key;

typedef struct saving {
    tli_lua_job job;
    lua_State *state;
    tl_out *out;
    tli_homes homes;
    uint64_t print; /* Of the current table's content, in a save in steps. */
    int root;
    lua_Integer table_count;
    lua_Integer explored; /* The tables up to here have had their values numbered. */
    lua_Integer current;  /* The table whose keys are in `keys`. */
    sort_key *keys;
    size_t key_count;
    size_t key_capacity;
} saving;

/* Fails with the path to the current table, the text on top of the stack, and `problem`. */
_Noreturn void tli_lua_refuse(saving *save, tl_status status, const char *problem);

#endif
