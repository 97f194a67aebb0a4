#include "job.h"

#include <stdarg.h>

bool tli_lua_run(tli_lua_job *job, lua_CFunction body)
{
    lua_State *state = job->lua->state;
    job->status = TL_ERR_CALLBACK;
    int outcome = tli_lua_protect(state, body, job);
    if (outcome < 0) {
        tl_call_fail_as(job->call, TL_ERR_MEMORY, job->name, "Lua's stack cannot grow");
    } else if (outcome > 0) {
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

void tli_lua_push_part(const tl_lua *lua, int part)
{
    lua_rawgeti(lua->state, LUA_REGISTRYINDEX, lua->parts);
    lua_rawgeti(lua->state, -1, part);
    lua_remove(lua->state, -2);
}

void tli_lua_subtable(lua_State *state, int table, bool is_weak)
{
    lua_pushvalue(state, -1);
    if (lua_rawget(state, table) == LUA_TNIL) {
        lua_pop(state, 1);
        lua_newtable(state);
        if (is_weak) {
            lua_newtable(state);
            lua_pushliteral(state, "k");
            lua_setfield(state, -2, "__mode");
            lua_setmetatable(state, -2);
        }
        lua_pushvalue(state, -2);
        lua_pushvalue(state, -2);
        lua_rawset(state, table);
    }
    lua_remove(state, -2);
}

void tli_lua_push_hidden(lua_State *state)
{
    lua_pushliteral(state, "treeline.hidden");
    tli_lua_subtable(state, LUA_REGISTRYINDEX, true);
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
