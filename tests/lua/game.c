#include "lua/game.h"

#include <lualib.h>
#include <stdlib.h>

struct scripted_game game;

static void *allocate(void *user, void *block, size_t old_size, size_t size)
{
    (void)user;
    if (size == 0) {
        free(block);
        return NULL;
    }
    if (!block || size > old_size) {
        if (game.allocations_left == 0)
            return NULL;
        game.allocations_left--;
    }
    return realloc(block, size);
}

void owner_visit(tl_call *call, void *user, tl_object object)
{
    (void)user, (void)object;
    tl_lua_visit(call, game.lua, "t", &game.table);
    if (game.has_twin)
        tl_lua_visit(call, game.lua, "twin", &game.table);
}

tl_object npc_create(tl_call *call, void *user)
{
    (void)call, (void)user;
    return tl_object_of(&game.npcs[game.npc_count++ % 2]);
}

void run(const char *script)
{
    if (luaL_dostring(game.state, script))
        fail_msg("%s", lua_tostring(game.state, -1));
}

int refer_to(const char *script)
{
    run(script);
    return luaL_ref(game.state, LUA_REGISTRYINDEX);
}

int setup(void **state)
{
    rig_setup(state);
    ADD(*state, .name = "Owner", .visit = owner_visit);
    ADD(*state, .name = "Npc", .referable = true, .create = npc_create);
    memset(&game, 0, sizeof game);
    game.allocations_left = SIZE_MAX;
    game.options.entity_class = "Npc";
    game.state = lua_newstate(allocate, NULL);
    luaL_openlibs(game.state);
    for (int i = 0; i < 2; i++) {
        lua_pushlightuserdata(game.state, &game.npcs[i]);
        lua_setglobal(game.state, i == 0 ? "a" : "b");
    }
    return 0;
}

int teardown(void **state)
{
    assert_int_equal(lua_gettop(game.state), 0);
    lua_close(game.state);
    return rig_teardown(state);
}

bool save_table(rig *r, size_t npc_count)
{
    game.lua = tl_lua_create(game.state, &game.options);
    tl_saver *saver = rig_saver(r);
    tl_saver_add_tree(saver, "Owner", &game);
    for (size_t i = 0; i < npc_count; i++)
        tl_saver_add_tree(saver, "Npc", &game.npcs[i]);
    tl_lua_destroy(game.lua);
    return tl_saver_commit(saver, &r->error);
}

bool save(rig *r, const char *script)
{
    run(script);
    lua_getglobal(game.state, "t");
    game.table = luaL_ref(game.state, LUA_REGISTRYINDEX);
    return save_table(r, 2);
}

bool load(rig *r)
{
    game.npc_count = 0;
    game.lua = tl_lua_create(game.state, &game.options);
    bool ok = rig_load(r);
    tl_lua_destroy(game.lua);
    return ok;
}

void check(const char *script)
{
    run("old = t");
    lua_rawgeti(game.state, LUA_REGISTRYINDEX, game.table);
    lua_setglobal(game.state, "t");
    run("assert(not rawequal(old, t))");
    run(script);
}

void round_trip(rig *r, const char *before, const char *after)
{
    assert_ok(save(r, before), &r->error);
    assert_ok(load(r), &r->error);
    check(after);
}
