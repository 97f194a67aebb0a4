#include "job.h"

#include <string.h>

static bool light_to_entity(lua_State *state, int index, void *user, tl_object *entity)
{
    (void)user;
    *entity = tl_object_of(lua_touserdata(state, index));
    return lua_islightuserdata(state, index);
}

static void push_light_entity(lua_State *state, void *user, tl_object entity)
{
    (void)user;
    lua_pushlightuserdata(state, tl_pointer(entity));
}

/* As far as a `struct_size` of zero reaches. It never changes. */
#define TLI_LAST_tl_lua_options metatables

/* The core's rules for a struct that may be of another release. */
static tl_status copy_options(tl_lua_options *to, const tl_lua_options *from)
{
    size_t first_size =
        offsetof(tl_lua_options, TLI_LAST_tl_lua_options) + sizeof to->TLI_LAST_tl_lua_options;
    size_t size = from->struct_size ? from->struct_size : first_size;
    if (size < first_size)
        return TL_ERR_USAGE;
    for (size_t i = sizeof *to; i < size; i++)
        if (((const char *)from)[i] != 0)
            return TL_ERR_VERSION;
    memcpy(to, from, size < sizeof *to ? size : sizeof *to);
    return TL_OK;
}

static void take_options(tl_lua *lua, const tl_lua_options *given)
{
    tl_lua_options *options = &lua->options;
    lua->refusal = given ? copy_options(options, given) : TL_OK;
    if (options->entity_class && !options->to_entity && !options->push_entity) {
        options->to_entity = light_to_entity;
        options->push_entity = push_light_entity;
    }
}

/* Enters the name and the metatable on top of the stack under each other. Of
 * several names for one metatable, the one that is saved is the first in the alphabet. */
static void add_metatable(lua_State *state, int both_ways)
{
    lua_pushvalue(state, -2);
    lua_pushvalue(state, -2);
    lua_rawset(state, both_ways);

    lua_pushvalue(state, -1);
    bool is_first = lua_rawget(state, both_ways) == LUA_TNIL ||
                    strcmp(lua_tostring(state, -3), lua_tostring(state, -1)) < 0;
    lua_pop(state, 1);
    if (is_first) {
        lua_pushvalue(state, -1);
        lua_pushvalue(state, -3);
        lua_rawset(state, both_ways);
    }
}

static void push_metatables(lua_State *state, int reference)
{
    lua_newtable(state);
    int both_ways = lua_gettop(state);
    if (reference > 0 && lua_rawgeti(state, LUA_REGISTRYINDEX, reference) == LUA_TTABLE)
        for (lua_pushnil(state); lua_next(state, both_ways + 1); lua_pop(state, 1))
            if (lua_type(state, -2) == LUA_TSTRING && lua_istable(state, -1))
                add_metatable(state, both_ways);
    lua_settop(state, both_ways);
}

static int create(lua_State *state)
{
    const tl_lua_options *options = lua_touserdata(state, 1);
    tl_lua *lua = lua_newuserdatauv(state, sizeof *lua, TLI_LUA_WAITING);
    *lua = (tl_lua){.state = state};
    if (!lua_pushthread(state)) { /* A coroutine may yield or end before this is done with. */
        lua_pop(state, 1);
        lua->state = lua_newthread(state);
    }
    lua_setiuservalue(state, -2, TLI_LUA_THREAD);
    lua_newtable(state);
    lua_setiuservalue(state, -2, TLI_LUA_TICKETS);
    take_options(lua, options);
    lua->options.entity_class = lua_pushstring(state, lua->options.entity_class);
    lua_setiuservalue(state, -2, TLI_LUA_ENTITY_CLASS);
    push_metatables(state, lua->options.metatables);
    lua_setiuservalue(state, -2, TLI_LUA_METATABLES);
    lua_newtable(state);
    lua_setiuservalue(state, -2, TLI_LUA_WAITING);
    lua_pushvalue(state, -1);
    lua->self = luaL_ref(state, LUA_REGISTRYINDEX);
    return 1;
}

tl_lua *tl_lua_create(lua_State *state, const tl_lua_options *options)
{
    if (!lua_checkstack(state, 2))
        return NULL;
    lua_pushcfunction(state, create);
    lua_pushlightuserdata(state, (void *)options);
    tl_lua *lua = lua_pcall(state, 1, 1, 0) == LUA_OK ? lua_touserdata(state, -1) : NULL;
    lua_pop(state, 1);
    return lua;
}

void tl_lua_destroy(tl_lua *lua)
{
    /* With no room on the stack, the handle stays until the state is closed. */
    if (lua && lua_checkstack(lua->state, 2))
        luaL_unref(lua->state, LUA_REGISTRYINDEX, lua->self);
}

bool tl_lua_visit(tl_call *call, tl_lua *lua, const char *name, int *table)
{
    if (!lua)
        tl_call_fail_as(call, TL_ERR_MEMORY, name, "tl_lua_create ran out of memory");
    else if (lua->refusal != TL_OK)
        tl_call_fail_as(
            call, lua->refusal, name,
            "tl_lua_options has a wrong struct_size, or sets a member of a later release");
    else if (!lua->options.to_entity != !lua->options.push_entity)
        tl_call_fail_as(call, TL_ERR_USAGE, name, "set both to_entity and push_entity, or neither");
    if (!lua || !tl_call_ok(call))
        return false;
    tli_lua_job job = {.call = call, .lua = lua, .name = name};
    return tl_call_is_loading(call) ? tli_lua_load(job, table) : tli_lua_save(job, *table);
}
