#include "job.h"

#include <stdarg.h>

_Static_assert(LUA_VERSION_NUM == 504, "treeline::lua is for Lua 5.4");
_Static_assert(sizeof(lua_Integer) == 8 && sizeof(lua_Number) == 8, "numbers must have 64 bits");

bool tli_lua_run(tli_lua_job *job, lua_CFunction body)
{
    lua_State *state = job->lua->state;
    if (!lua_checkstack(state, 2)) {
        tl_call_fail_as(job->call, TL_ERR_MEMORY, job->name, "Lua's stack cannot grow");
        return false;
    }
    job->status = TL_ERR_CALLBACK;
    lua_pushcfunction(state, body);
    lua_pushlightuserdata(state, job);
    int outcome = lua_pcall(state, 1, 0, 0);
    if (outcome != LUA_OK) {
        /* Turning anything else into a string could raise again, with nothing to catch it. */
        bool is_string = lua_type(state, -1) == LUA_TSTRING;
        tl_call_fail_as(job->call, outcome == LUA_ERRMEM ? TL_ERR_MEMORY : job->status, job->name,
                        is_string ? lua_tostring(state, -1) : "Lua raised an error");
        lua_pop(state, 1);
    }
    return tl_call_ok(job->call);
}

void tli_lua_raise(tli_lua_job *job, tl_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    lua_pushvfstring(job->lua->state, format, arguments);
    va_end(arguments);
    job->status = status;
    for (;;) /* Lua does not declare that this never returns. */
        lua_error(job->lua->state);
}

void tli_lua_push_part(const tl_lua *lua, int user_value)
{
    lua_rawgeti(lua->state, LUA_REGISTRYINDEX, lua->self);
    lua_getiuservalue(lua->state, -1, user_value);
    lua_remove(lua->state, -2);
}

void tli_lua_push_hidden(lua_State *state)
{
    if (luaL_getsubtable(state, LUA_REGISTRYINDEX, "treeline.hidden"))
        return;
    lua_newtable(state);
    lua_pushliteral(state, "k");
    lua_setfield(state, -2, "__mode");
    lua_setmetatable(state, -2);
}

tl_field tli_lua_link_field(const tl_lua *lua)
{
    tl_field field = {.kind = TL_KIND_LINK,
                      .size = sizeof(void *),
                      .target = lua->options.entity_class,
                      .weak = lua->options.weak};
    if (lua->options.handles) {
        field.size = sizeof(uint64_t);
        field.as = TL_AS_HANDLE;
        field.null_value = UINT64_MAX;
    }
    return field;
}
