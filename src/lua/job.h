/* What saving and loading share. Both run inside lua_pcall, and take memory only from Lua, so an
 * error unwinds none of the core's frames and leaks nothing.
 *
 * A field is a flat list of entries, the script's own table first, so that no depth of tables
 * deepens the value. docs/lua.md has its forms. */
#ifndef TLI_LUA_JOB_H
#define TLI_LUA_JOB_H

#include "versions.h"

#include <treeline/layer.h>
#include <treeline/lua.h>

/* A userdata, and the first of the parts below. */
struct tl_lua {
    lua_State *state; /* The main thread, or one of its own. */
    tl_lua_options options;
    tl_status refusal; /* Of the options, for tl_lua_visit to report. */
    bool has_bad_permanents;
    int parts;              /* The reference to their table. */
    lua_Integer pair_count; /* Pairs that have been put in TLI_LUA_WAITING. */
    uint64_t handle;        /* The saver or loader that TLI_LUA_SHARING is for. */
    uint64_t field_count;   /* Saving: the fields that are homes. */
    uint64_t lacking;       /* Loading: the tables that are referred to, and not yet filled. */
};

enum {
    TLI_LUA_SELF = 1,
    TLI_LUA_ENTITY_CLASS, /* The string that options.entity_class points into. */
    TLI_LUA_THREAD,
    TLI_LUA_METATABLES, /* Names to metatables, and metatables to names. */
    TLI_LUA_PERMANENTS, /* Likewise. */
    TLI_LUA_TICKETS, /* Entities that links have been filled with, by halves, to their tickets. */
    TLI_LUA_WAITING, /* Numbers to pairs that wait for a link, and their negatives to the tables. */
    TLI_LUA_SHARING  /* What homes.h knows. */
};

/* The items of such a pair. A link's cookie is the pair's number times two, plus its side. */
enum {
    TLI_PAIR_KEY = 1,
    TLI_PAIR_VALUE,
    TLI_PAIR_KEY_TICKET, /* A ticket is a string of its bytes. */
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
void tli_lua_push_part(const tl_lua *lua, int part);
/* Replaces the key on top with the table under it in `table`, which is made if there is none. With
 * `is_weak`, such a one does not keep its keys alive. */
void tli_lua_subtable(lua_State *state, int table, bool is_weak);
/* Pushes the state's table from tables to their pairs that still wait, in a load that keeps data.
 * Those whose links lead to kept entities wait for good, and later saves write them. */
void tli_lua_push_hidden(lua_State *state);
/* Replaces the key on top with its part of a path, such as `.name` or `[3]`. */
void tli_lua_key_to_step(lua_State *state);
/* The description of a tli_lua_link. */
tl_field tli_lua_link_field(const tl_lua *lua);

bool tli_lua_save(tli_lua_job job, int table);
bool tli_lua_load(tli_lua_job job, int *table);

#endif
