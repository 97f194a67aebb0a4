#include "homes.h"

#include <string.h>

/* The stack in a save, from `base`. */
enum {
    SHARING, /* Holds the next three, and the WRITTEN of each kind. */
    HOMES,   /* Entry to its field's number times MOST_POSITIONS, plus its position. */
    PRINTS,
    WRITTEN, /* How often fields of this kind have met each entry away from home. */
    RUNS
};

/* In SHARING, beside those: for a field's number times two its key, and after that its WRITTEN if
 * it is sure to be in the file. The negative of each key is true.
 *
 * In a load, SHARING maps each key to a table from positions, counted from 1, to entries. The
 * negative of the position of one that lacks its content has the message for that. */

#define COPY_SPACING                                                                               \
    64 /* The 1st and 2nd meetings write the content, then the 64th, the 4096th... */
#define MOST_POSITIONS (UINT64_C(1) << 27)
#define MOST_FIELDS ((uint64_t)TLI_LUA_EXACT / MOST_POSITIONS)

uint64_t tli_lua_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return (hash ^ hash >> 29) + 1;
}

uint64_t tli_lua_mix_text(uint64_t hash, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = tli_lua_mix(hash, (unsigned char)text[i]);
    return hash;
}

/* Pushes SHARING, and returns whether it is new. */
static bool begin(tli_homes *homes, tli_lua_job *job)
{
    tl_lua *lua = job->lua;
    *homes = (tli_homes){
        .job = job, .base = lua_gettop(lua->state) + 1, .occasion = tl_call_occasion(job->call)};
    bool is_new = lua->handle != homes->occasion.handle;
    if (is_new) {
        lua_rawgeti(lua->state, LUA_REGISTRYINDEX, lua->parts);
        lua_newtable(lua->state);
        lua_rawseti(lua->state, -2, TLI_LUA_SHARING);
        lua_pop(lua->state, 1);
        lua->handle = homes->occasion.handle;
        lua->field_count = lua->lacking = 0;
    }
    tli_lua_push_part(lua, TLI_LUA_SHARING);
    return is_new;
}

static lua_State *state_of(const tli_homes *homes)
{
    return homes->job->lua->state;
}

/* Pushes what `slot` has for the entry on top. */
static int look_up(const tli_homes *homes, int slot)
{
    lua_pushvalue(state_of(homes), -1);
    return lua_rawget(state_of(homes), homes->base + slot);
}

static void note(const tli_homes *homes, int slot, uint64_t count)
{
    lua_pushvalue(state_of(homes), -1);
    tli_lua_push_count(state_of(homes), count);
    lua_rawset(state_of(homes), homes->base + slot);
}

/* ---- Saving ---- */

void tli_homes_begin_save(tli_homes *homes, tli_lua_job *job)
{
    lua_State *state = job->lua->state;
    begin(homes, job);
    lua_pushliteral(state, "homes");
    tli_lua_subtable(state, homes->base, true);
    lua_pushliteral(state, "prints");
    tli_lua_subtable(state, homes->base, true);
    const tl_class *of = tl_call_class(job->call);
    const char *kind =
        lua_pushfstring(state, "%s.%s", of ? of->name : "", job->name ? job->name : "");
    homes->kind = tli_lua_mix_text(0, kind, strlen(kind));
    tli_lua_subtable(state, homes->base, true);
    lua_newtable(state);
}

bool tli_homes_is_written(const tli_homes *homes)
{
    lua_State *state = state_of(homes);
    look_up(homes, HOMES);
    uint64_t field = tli_lua_pop_count(state) / MOST_POSITIONS;
    if (!field || field == homes->number)
        return false;
    look_up(homes, WRITTEN);
    uint64_t meeting = tli_lua_pop_count(state) + 1;
    lua_rawgeti(state, homes->base, 2 * (lua_Integer)field + 1);
    meeting += (uint64_t)lua_rawequal(state, -1, homes->base + WRITTEN);
    lua_pop(state, 1);
    if (meeting == 2)
        return false;
    while (meeting % COPY_SPACING == 0)
        meeting /= COPY_SPACING;
    return meeting != 1;
}

/* A key comes from the owner's id where there is one, so that it is the same in the next save. The
 * lineage sets it apart from those in kept fields. */
static void become_a_home(tli_homes *homes)
{
    lua_State *state = state_of(homes);
    const tl_occasion *occasion = &homes->occasion;
    homes->number = ++homes->job->lua->field_count;
    uint64_t hash = tli_lua_mix(tli_lua_mix(homes->kind, occasion->lineage),
                                occasion->id ? occasion->id : ~homes->number);
    for (bool is_taken = true; is_taken; lua_pop(state, 1)) {
        hash = tli_lua_mix(hash, 0);
        lua_pushnumber(state, -1 - (lua_Number)(hash >> 12));
        is_taken = lua_rawget(state, homes->base) != LUA_TNIL;
    }
    lua_pushnumber(state, -1 - (lua_Number)(hash >> 12));
    lua_pushboolean(state, true);
    lua_rawset(state, homes->base);
    tli_lua_push_count(state, hash >> 12);
    lua_rawseti(state, homes->base, 2 * (lua_Integer)homes->number);
    if (occasion->is_tentative)
        lua_pushboolean(state, false);
    else
        lua_pushvalue(state, homes->base + WRITTEN);
    lua_rawseti(state, homes->base, 2 * (lua_Integer)homes->number + 1);
}

static void end_run(tli_homes *homes)
{
    const uint64_t items[] = {homes->run.key, homes->run.position, homes->run.count};
    for (size_t i = 0; homes->run.count && i < TL_COUNT(items); i++) {
        tli_lua_push_count(state_of(homes), items[i]);
        lua_rawseti(state_of(homes), homes->base + RUNS, ++homes->run_items);
    }
}

void tli_homes_add(tli_homes *homes, lua_Integer position)
{
    lua_State *state = state_of(homes);
    look_up(homes, HOMES);
    uint64_t home = tli_lua_pop_count(state);
    if (!home) {
        if (!homes->number)
            become_a_home(homes);
        if (homes->number >= MOST_FIELDS || (uint64_t)position >= MOST_POSITIONS)
            tli_lua_raise(homes->job, TL_ERR_LIMIT,
                          "a save has fewer than 2^26 Lua fields, of fewer than 2^27 tables each");
        note(homes, HOMES, home = homes->number * MOST_POSITIONS + (uint64_t)position);
    } else if (!homes->occasion.is_tentative) {
        look_up(homes, WRITTEN);
        note(homes, WRITTEN, tli_lua_pop_count(state) + 1);
    }
    lua_rawgeti(state, homes->base, 2 * (lua_Integer)(home / MOST_POSITIONS));
    tli_home_run own = {tli_lua_pop_count(state), home % MOST_POSITIONS, 1};
    if (homes->run.count && own.key == homes->run.key &&
        own.position == homes->run.position + homes->run.count) {
        homes->run.count++;
    } else {
        end_run(homes);
        homes->run = own;
    }
}

bool tli_homes_is_unchanged(const tli_homes *homes, uint64_t print)
{
    if (!homes->occasion.is_in_steps)
        return true;
    look_up(homes, PRINTS);
    uint64_t before = tli_lua_pop_count(state_of(homes));
    print = (print >> 12) + 1;
    if (!before)
        note(homes, PRINTS, print);
    return !before || before == print;
}

void tli_homes_put(tli_homes *homes, tl_out *out)
{
    end_run(homes);
    tl_put_begin_struct(out);
    tl_put_begin_list(tl_put_key(out, "homes"));
    for (lua_Integer i = 1; i <= homes->run_items; i++) {
        lua_rawgeti(state_of(homes), homes->base + RUNS, i);
        tl_put_uint(out, tli_lua_pop_count(state_of(homes)));
    }
    tl_put_end(out);
    tl_put_end(out);
}

/* ---- Loading. After SHARING, the stack has the table for the key of the run. ---- */

/* It is outside lua_pcall, so it makes no Lua object. */
static const char *describe_lack(tl_call *call, void *data)
{
    const tl_lua *lua = data;
    lua_State *state = lua->state;
    (void)call;
    if (!lua->lacking || !lua_checkstack(state, 8))
        return lua->lacking ? "a Lua table that fields share has lost its content" : NULL;
    int top = lua_gettop(state);
    const char *message = NULL;
    tli_lua_push_part(lua, TLI_LUA_SHARING);
    for (lua_pushnil(state); !message && lua_next(state, top + 1); lua_settop(state, top + 2))
        for (lua_pushnil(state); !message && lua_next(state, top + 3); lua_pop(state, 1))
            message = lua_type(state, -1) == LUA_TSTRING ? lua_tostring(state, -1) : NULL;
    lua_settop(state, top);
    return message;
}

static void push_lack(const tli_homes *homes)
{
    const tli_lua_job *job = homes->job;
    const tl_class *of = tl_call_class(job->call);
    lua_pushfstring(state_of(homes),
                    "%s.%s: a Lua table that fields share is empty, as no node with its content "
                    "was loaded",
                    of ? of->name : "", job->name ? job->name : "(item)");
}

void tli_homes_begin_load(tli_homes *homes, tli_lua_job *job, tl_value runs)
{
    if (begin(homes, job))
        tl_call_check_at_end(job->call, describe_lack, job->lua);
    lua_newtable(job->lua->state);
    if (runs.type == TL_TYPE_ABSENT)
        homes->run.count = UINT64_MAX;
    else
        homes->items = tl_value_items(runs);
}

static uint64_t next_number(tli_homes *homes, uint64_t limit)
{
    tl_value item;
    uint64_t number = tl_call_ok(homes->job->call) && tl_items_next(&homes->items, &item)
                          ? tl_value_uint(item)
                          : limit;
    if (number >= limit)
        tli_lua_raise(homes->job, TL_ERR_RANGE,
                      "the homes of its Lua tables are cut short, or out of range");
    return number;
}

void tli_homes_next(tli_homes *homes)
{
    lua_State *state = state_of(homes);
    while (!homes->run.count) {
        tli_lua_push_count(state, next_number(homes, TLI_LUA_EXACT));
        tli_lua_subtable(state, homes->base, false);
        lua_replace(state, homes->base + 1);
        homes->run.position = next_number(homes, MOST_POSITIONS);
        homes->run.count = next_number(homes, MOST_POSITIONS);
    }
    homes->run.count--;
    lua_rawgeti(state, homes->base + 1, (lua_Integer)++homes->run.position);
}

void tli_homes_set(const tli_homes *homes)
{
    lua_pushvalue(state_of(homes), -1);
    lua_rawseti(state_of(homes), homes->base + 1, (lua_Integer)homes->run.position);
}

bool tli_homes_set_lacking(const tli_homes *homes, bool is_lacking)
{
    lua_State *state = state_of(homes);
    lua_Integer flag = -(lua_Integer)homes->run.position;
    lua_rawgeti(state, homes->base + 1, flag);
    bool was_lacking = lua_toboolean(state, -1);
    lua_pop(state, 1);
    if (is_lacking != was_lacking) {
        if (is_lacking)
            push_lack(homes);
        else
            lua_pushboolean(state, false);
        lua_rawseti(state, homes->base + 1, flag);
        homes->job->lua->lacking += is_lacking ? 1 : UINT64_MAX;
    }
    return was_lacking;
}
