#include "harness/scripts.h"

#include "sweeps/zoo_things.h"

#include <treeline/lua.h>

#include <lauxlib.h>

typedef struct Script {
    Thing thing;
    int table;
} Script;

typedef struct interpreter {
    lua_State *state;
    tl_lua *lua;
} interpreter;

static void visit_script(tl_call *call, void *user, tl_object object)
{
    const interpreter *scripts = ((zoo *)user)->data;
    Script *script = tl_pointer(object);
    tl_lua_visit(call, scripts->lua, "table", &script->table);
}

void scripts_add_class(tl_registry *classes)
{
    tl_registry_add(classes, &(tl_class){.name = "Script",
                                         .size = sizeof(Script),
                                         .base = "Thing",
                                         .visit = visit_script});
}

static uint64_t id_of(void *user, tl_object thing)
{
    (void)user;
    return ((const Thing *)tl_pointer(thing))->id;
}

/* A userdata is a number: its one value, or else the count of its values. */
static const char *save_count(lua_State *state, int index, void *user)
{
    (void)user;
    lua_pushinteger(state, *(const int *)lua_touserdata(state, index));
    return "Count";
}

static bool load_count(lua_State *state, const char *type, int count, void *user)
{
    (void)user;
    int number = count == 1 ? (int)lua_tointeger(state, -1) : count;
    *(int *)lua_newuserdata(state, sizeof number) = number;
    return *type == 'C';
}

void scripts_open(zoo *park, bool weak)
{
    interpreter *scripts = park->data = must_allocate(1, sizeof *scripts);
    lua_State *state = scripts->state = luaL_newstate();
    REQUIRE(state, "Lua did not start");
    lua_newtable(state);
    lua_newtable(state);
    lua_pushvalue(state, -1);
    lua_setglobal(state, "Quest");
    lua_setfield(state, -2, "Quest");
    lua_pushvalue(state, -1);
    int permanents = luaL_ref(state, LUA_REGISTRYINDEX);
    scripts->lua =
        tl_lua_create(state, &(tl_lua_options){.entity_class = "Thing",
                                               .weak = weak,
                                               .entity_order = id_of,
                                               .save_userdata = save_count,
                                               .load_userdata = load_count,
                                               .permanents = permanents,
                                               .metatables = luaL_ref(state, LUA_REGISTRYINDEX)});
}

void scripts_close(zoo *park)
{
    interpreter *scripts = park->data;
    REQUIRE(lua_gettop(scripts->state) == 0, "something was left on Lua's stack");
    tl_lua_destroy(scripts->lua);
    lua_close(scripts->state);
    free(scripts);
}

void scripts_stock(zoo *park)
{
    lua_State *state = ((interpreter *)park->data)->state;
    Script *script = (Script *)zoo_make(park, "Script", sizeof *script);
    script->thing.id = script->thing.number;
    zoo_adopt(&park->roots, &script->thing, NULL);
    lua_pushlightuserdata(state, script);
    lua_setglobal(state, "self");
    lua_pushlightuserdata(state, park->gate);
    lua_setglobal(state, "gate");
    load_count(state, "Count", 0, NULL);
    lua_setglobal(state, "count");
    REQUIRE(luaL_dostring(
                state,
                "local t = {n = -3, f = 0.5, s = '\\255', [true] = {1, 'a', self, count, Quest}}"
                "t.t, t[t], t[gate], t[self] = t, false, self, 1.5 return t") == 0,
            "%s", lua_tostring(state, -1));
    lua_getglobal(state, "Quest");
    lua_setmetatable(state, -2);
    script->table = luaL_ref(state, LUA_REGISTRYINDEX);
}
