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

/* Enters the name and the value on top of the stack under each other. Of
 * several names for one value, the one that is saved is the first in the alphabet. */
static void add_named(lua_State *state, int both_ways)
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

/* Booleans, numbers and strings are saved as they are, whatever their names. */
static void push_named(lua_State *state, int reference)
{
    lua_newtable(state);
    int both_ways = lua_gettop(state);
    if (reference > 0 && lua_rawgeti(state, LUA_REGISTRYINDEX, reference) == LUA_TTABLE)
        for (lua_pushnil(state); lua_next(state, both_ways + 1); lua_pop(state, 1))
            if (lua_type(state, -2) == LUA_TSTRING && !lua_isstring(state, -1) &&
                !lua_isboolean(state, -1))
                add_named(state, both_ways);
    lua_settop(state, both_ways);
}

static bool is_table_of_names(lua_State *state, int reference)
{
    int top = lua_gettop(state);
    bool is_good = lua_rawgeti(state, LUA_REGISTRYINDEX, reference) == LUA_TTABLE;
    for (lua_pushnil(state); is_good && lua_next(state, top + 1); lua_pop(state, 1))
        is_good = lua_type(state, -2) == LUA_TSTRING;
    lua_settop(state, top);
    return is_good;
}

typedef struct creation {
    const tl_lua_options *options;
    tl_lua *made;
} creation;

static int create(lua_State *state)
{
    enum {
        PARTS = 2
    };
    creation *request = lua_touserdata(state, 1);
    lua_newtable(state);
    tl_lua *lua = lua_newuserdata(state, sizeof *lua);
    *lua = (tl_lua){.state = state};
    lua_rawseti(state, PARTS, TLI_LUA_SELF);
    if (!lua_pushthread(state)) /* A coroutine may yield or end before this is done with. */
        lua->state = lua_newthread(state);
    lua_rawseti(state, PARTS, TLI_LUA_THREAD);
    take_options(lua, request->options);
    lua_pushstring(state, lua->options.entity_class);
    lua->options.entity_class = lua_tostring(state, -1);
    lua_rawseti(state, PARTS, TLI_LUA_ENTITY_CLASS);
    push_named(state, lua->options.metatables);
    lua_rawseti(state, PARTS, TLI_LUA_METATABLES);
    lua->has_bad_permanents =
        lua->options.permanents > 0 && !is_table_of_names(state, lua->options.permanents);
    push_named(state, lua->options.permanents);
    lua_rawseti(state, PARTS, TLI_LUA_PERMANENTS);
    for (int part = TLI_LUA_TICKETS; part <= TLI_LUA_WAITING; part++) {
        lua_newtable(state);
        lua_rawseti(state, PARTS, part);
    }
    lua_settop(state, PARTS);
    lua->parts = luaL_ref(state, LUA_REGISTRYINDEX);
    request->made = lua;
    return 0;
}

tl_lua *tl_lua_create(lua_State *state, const tl_lua_options *options)
{
    creation request = {options, NULL};
    if (tli_lua_protect(state, create, &request) > 0)
        lua_pop(state, 1);
    return request.made;
}

static int release(lua_State *state)
{
    const tl_lua *lua = lua_touserdata(state, 1);
    luaL_unref(state, LUA_REGISTRYINDEX, lua->parts);
    return 0;
}

/* With no memory even for that, the handle stays until the state is closed. */
void tl_lua_destroy(tl_lua *lua)
{
    lua_State *state = lua ? lua->state : NULL;
    if (state && tli_lua_protect(state, release, lua) > 0)
        lua_pop(state, 1);
}

bool tl_lua_visit(tl_call *call, tl_lua *lua, const char *name, int *table)
{
    if (!lua)
        tl_call_fail_as(call, TL_ERR_MEMORY, name, "tl_lua_create ran out of memory");
    else if (lua->refusal != TL_OK)
        tl_call_fail_as(
            call, lua->refusal, name,
            "tl_lua_options has a wrong struct_size, or sets a member of a later release");
    else if (lua->has_bad_permanents)
        tl_call_fail_as(call, TL_ERR_USAGE, name,
                        "tl_lua_options.permanents must refer to a table whose keys are names, as "
                        "{name = value}");
    else if (!lua->options.to_entity != !lua->options.push_entity)
        tl_call_fail_as(call, TL_ERR_USAGE, name, "set both to_entity and push_entity, or neither");
    else if (!lua->options.save_userdata != !lua->options.load_userdata)
        tl_call_fail_as(call, TL_ERR_USAGE, name,
                        "set both save_userdata and load_userdata, or neither");
    if (!lua || !tl_call_ok(call))
        return false;
    tli_lua_job job = {.call = call, .lua = lua, .name = name};
    return tl_call_is_loading(call) ? tli_lua_load(job, table) : tli_lua_save(job, *table);
}
