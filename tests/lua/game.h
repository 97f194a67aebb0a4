/* A game with scripts. They save the global `t`, and after a load find the new table there. */
#ifndef LUA_GAME_H
#define LUA_GAME_H

#include "support/rig.h"

#include <treeline/lua.h>

#include <lauxlib.h>

/* The file has an Owner of the table, and then two Npcs: the globals `a` and `b`. */
extern struct scripted_game {
    lua_State *state;
    tl_lua_options options;
    tl_lua *lua;
    int table;
    bool has_twin; /* A second field of the Owner holds the table too. */
    int npcs[2];
    size_t npc_count;
    size_t allocations_left;
} game;

#define LUA_TEST(test) cmocka_unit_test_setup_teardown(test, setup, teardown)
int setup(void **state);
int teardown(void **state);

void owner_visit(tl_call *call, void *user, tl_object object);
tl_object npc_create(tl_call *call, void *user);

void run(const char *script);
/* A reference to what the script returns. */
int refer_to(const char *script);
bool save_table(rig *r, size_t npc_count);
bool save(rig *r, const char *script);
bool load(rig *r);
/* Runs the script with the loaded table as `t`, and the one before as `old`. */
void check(const char *script);
void round_trip(rig *r, const char *before, const char *after);

#endif
