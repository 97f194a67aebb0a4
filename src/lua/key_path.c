/* Naming the place of what cannot be saved or loaded. */
#include "saving.h"

#include <stdio.h>
#include <string.h>

static void push_string_step(lua_State *state, int key)
{
    enum {
        MOST_BYTES = 32
    };
    static const char name_bytes[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    size_t size;
    const char *text = lua_tolstring(state, key, &size);
    char shown[MOST_BYTES * 4 + 1] = "";
    size_t used = 0;
    for (size_t i = 0; i < size && i < MOST_BYTES; i++) {
        unsigned char byte = (unsigned char)text[i];
        bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
        used +=
            (size_t)snprintf(shown + used, sizeof shown - used, is_plain ? "%c" : "\\x%02x", byte);
    }
    bool is_name = size > 0 && text[0] > '9' && strspn(text, name_bytes) == size;
    lua_pushfstring(state, is_name ? ".%s%s" : "[\"%s%s\"]", shown, size > MOST_BYTES ? "..." : "");
}

void tli_lua_key_to_step(lua_State *state)
{
    int key = lua_gettop(state);
    if (lua_type(state, key) == LUA_TSTRING)
        push_string_step(state, key);
    else if (lua_isboolean(state, key))
        lua_pushstring(state, lua_toboolean(state, key) ? "[true]" : "[false]");
    else if (lua_type(state, key) == LUA_TNUMBER)
        lua_pushfstring(state, "[%s]", lua_tostring(state, key));
    else
        lua_pushfstring(state, "[<%s>]", luaL_typename(state, key));
    lua_replace(state, key);
}

void tli_lua_refuse(saving *save, tl_status status, const char *problem)
{
    enum {
        MOST_STEPS = 16
    };
    lua_State *state = save->state;
    lua_Integer table = save->current;
    for (int steps = 0; table > 1 && steps < MOST_STEPS; steps++) {
        lua_rawgeti(state, STEPS, table);
        tli_lua_key_to_step(state);
        lua_insert(state, -2);
        lua_concat(state, 2);
        lua_rawgeti(state, PARENTS, table);
        table = lua_tointeger(state, -1);
        lua_pop(state, 1);
    }
    tli_lua_raise(&save->job, status, "%s%s%s %s", save->job.name ? save->job.name : "table",
                  table > 1 ? "[...]" : "", lua_tostring(state, -1), problem);
}
