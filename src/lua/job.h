/* What saving and loading share. Both run inside lua_pcall, and take memory only from Lua, so an
 * error unwinds none of the core's frames and leaks nothing.
 *
 * A field is a flat list of tables, the script's own first, so that no depth of tables deepens the
 * value. A table is a list if its keys are 1 to n, and otherwise a map, where a null key gives the
 * metatable's name. Inside either, [n] stands for the table at position n, from 0. The null pointer
 * is null, or as a key []. */
#ifndef TLI_LUA_JOB_H
#define TLI_LUA_JOB_H

#include <treeline/lua.h>

#include <lauxlib.h>
#include <lua.h>

/* A userdata, with the user values below. */
struct tl_lua {
    lua_State *state; /* The main thread, or one of its own. */
    tl_lua_options options;
    tl_status refusal;      /* Of the options, for tl_lua_visit to report. */
    int self;               /* The reference that keeps this alive. */
    lua_Integer pair_count; /* Pairs that have been put in TLI_LUA_WAITING. */
};

enum {
    TLI_LUA_ENTITY_CLASS = 1, /* The string that options.entity_class points into. */
    TLI_LUA_THREAD,
    TLI_LUA_METATABLES, /* Names to metatables, and metatables to names. */
    TLI_LUA_TICKETS,    /* Entities that links have been filled with, to their tickets. */
    TLI_LUA_WAITING /* Numbers to pairs that wait for a link, and their negatives to the tables. */
};

/* The items of such a pair. A link's cookie is the pair's number times two, plus its side. */
enum {
    TLI_PAIR_KEY = 1,
    TLI_PAIR_VALUE,
    TLI_PAIR_KEY_TICKET,
    TLI_PAIR_VALUE_TICKET,
    TLI_PAIR_TICKETS /* Those of its load. */
};

typedef struct tli_lua_job {
    tl_call *call;
    tl_lua *lua;
    const char *name; /* The field, or null. */
    tl_status status; /* What a Lua error is reported as. */
} tli_lua_job;

/* A link to an entity, as it lies in memory. */
typedef union tli_lua_link {
    void *pointer;
    uint64_t handle;
} tli_lua_link;

/* Calls `body` with `job`, which may be the start of a larger struct, as its only argument. A Lua
 * error fails the job's call. Returns whether the call is still well. */
bool tli_lua_run(tli_lua_job *job, lua_CFunction body);
/* Raises a Lua error with a message in the manner of lua_pushfstring. */
_Noreturn void tli_lua_raise(tli_lua_job *job, tl_status status, const char *format, ...);
void tli_lua_push_part(const tl_lua *lua, int user_value);
/* Pushes the state's table from tables to their pairs that still wait, in a load that keeps data.
 * Those whose links lead to kept entities wait for good, and later saves write them. */
void tli_lua_push_hidden(lua_State *state);
/* The description of a tli_lua_link. */
tl_field tli_lua_link_field(const tl_lua *lua);

bool tli_lua_save(tli_lua_job job, int table);
bool tli_lua_load(tli_lua_job job, int *table);

#endif
