/* What differs among LuaJIT and Lua 5.1 to 5.4, in the words of the newest. */
#ifndef TLI_LUA_VERSIONS_H
#define TLI_LUA_VERSIONS_H

#include <lauxlib.h>
#include <lua.h>

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

_Static_assert(sizeof(lua_Number) == 8, "Lua's numbers must have 64 bits");

/* Every integer up to this is exact as a lua_Number. */
#define TLI_LUA_EXACT (INT64_C(1) << 53)

#if LUA_VERSION_NUM >= 503
_Static_assert(sizeof(lua_Integer) == 8, "Lua's integers must have 64 bits");

static inline bool tli_lua_to_integer(lua_State *state, int index, int64_t *integer)
{
    *integer = lua_tointeger(state, index);
    return lua_isinteger(state, index);
}

static inline bool tli_lua_push_integer(lua_State *state, int64_t integer)
{
    lua_pushinteger(state, integer);
    return true;
}
#else
/* Whether the number at `index` counts as one. */
static inline bool tli_lua_to_integer(lua_State *state, int index, int64_t *integer)
{
    lua_Number number = lua_tonumber(state, index);
    *integer = number >= (lua_Number)-TLI_LUA_EXACT && number <= (lua_Number)TLI_LUA_EXACT
                   ? (int64_t)number
                   : 0;
    return (lua_Number)*integer == number && (*integer || !signbit(number));
}

/* False if it is rounded. */
static inline bool tli_lua_push_integer(lua_State *state, int64_t integer)
{
    lua_Number number = (lua_Number)integer;
    lua_pushnumber(state, number);
    return number < 0x1p63 && (int64_t)number == integer;
}

static inline int tli_lua_rawget(lua_State *state, int table)
{
    lua_rawget(state, table);
    return lua_type(state, -1);
}

static inline int tli_lua_rawgeti(lua_State *state, int table, lua_Integer key)
{
    lua_rawgeti(state, table, (int)key);
    return lua_type(state, -1);
}

#define lua_rawget tli_lua_rawget
#define lua_rawgeti tli_lua_rawgeti
#define lua_rawseti(state, table, key) lua_rawseti(state, table, (int)(key))
#endif

/* Calls `body` with `data` as its argument, and returns Lua's status; after an error, that is on
 * the stack. A stack that cannot grow gives -1. */
static inline int tli_lua_protect(lua_State *state, lua_CFunction body, void *data)
{
#if LUA_VERSION_NUM == 501 /* Pushing a function would allocate. */
    return lua_cpcall(state, body, data);
#else
    if (!lua_checkstack(state, 2))
        return -1;
    lua_pushcfunction(state, body);
    lua_pushlightuserdata(state, data);
    return lua_pcall(state, 1, 0, 0);
#endif
}

/* Numbers below TLI_LUA_EXACT, as keys and as values. Nil is zero. */

static inline void tli_lua_push_count(lua_State *state, uint64_t count)
{
    lua_pushnumber(state, (lua_Number)count);
}

static inline uint64_t tli_lua_pop_count(lua_State *state)
{
    uint64_t count = (uint64_t)lua_tonumber(state, -1);
    lua_pop(state, 1);
    return count;
}

#endif
