/* Rebuilds tables from a field. Nothing in the field is trusted. */
#include "homes.h"

#include <inttypes.h>
#include <stdio.h>

/* The stack of the protected call. */
enum {
    JOB = 1,
    TABLES, /* Position to entry, from 1; its negative to true if the entry is filled already. */
    METATABLES, /* Name to metatable. */
    PERMANENTS, /* Name to value. */
    WAITING,
    TABLE, /* The one being filled. */
    KEY,
    VALUE,
    PAIR
};

typedef struct loading {
    tli_lua_job job;
    lua_State *state;
    tl_value field;
    size_t table_count;
    int *root;
    bool is_at_value; /* Whose key is at KEY. */
} loading;

typedef struct linking {
    tli_lua_job job;
    uint64_t cookie;
    tl_object target;
} linking;

/* ---- Links ---- */

/* Pushes the hidden pairs of the table at `table`, or else an empty table that now is those. */
static void push_hidden_pairs(lua_State *state, int table)
{
    tli_lua_push_hidden(state);
    lua_pushvalue(state, table);
    tli_lua_subtable(state, lua_gettop(state) - 1, false);
    lua_remove(state, -2);
}

static int fill_link(lua_State *state)
{
    enum {
        ALL_WAITING = JOB + 1,
        ITS_TABLE,
        PAIR,
        TICKET
    };
    const linking *link = lua_touserdata(state, JOB);
    const tl_lua *lua = link->job.lua;
    lua_Integer number = (lua_Integer)(link->cookie / 2);
    int side = (int)(link->cookie % 2);
    luaL_checkstack(state, 12 + LUA_MINSTACK, "");
    tli_lua_push_part(lua, TLI_LUA_WAITING);
    lua_rawgeti(state, ALL_WAITING, -number);
    lua_rawgeti(state, ALL_WAITING, number);
    bool is_hidden = lua_rawgeti(state, PAIR, TLI_PAIR_KEY_TICKET + side) != LUA_TNIL;
    lua->options.push_entity(state, lua->options.user, link->target);
    lua_settop(state, TICKET + 1);
    lua_rawseti(state, PAIR, TLI_PAIR_KEY + side);
    if (is_hidden) {
        tli_lua_push_part(lua, TLI_LUA_TICKETS);
        tli_lua_push_count(state, link->target >> 32);
        tli_lua_subtable(state, lua_gettop(state) - 1, false);
        tli_lua_push_count(state, link->target & UINT32_MAX);
        lua_pushvalue(state, TICKET);
        lua_rawset(state, -3);
    }
    if (lua_rawgeti(state, PAIR, TLI_PAIR_KEY) == LUA_TNIL ||
        lua_rawgeti(state, PAIR, TLI_PAIR_VALUE) == LUA_TNIL)
        return 0;
    lua_rawset(state, ITS_TABLE);
    lua_pushnil(state);
    lua_rawseti(state, ALL_WAITING, number);
    lua_pushnil(state);
    lua_rawseti(state, ALL_WAITING, -number);
    if (is_hidden) {
        push_hidden_pairs(state, ITS_TABLE);
        lua_pushnil(state);
        lua_rawseti(state, -2, number);
    }
    return 0;
}

static void on_link(tl_call *call, void *lua, tl_object owner, uint64_t cookie, tl_object target)
{
    (void)owner;
    linking link = {.job = {.call = call, .lua = lua}, .cookie = cookie, .target = target};
    tli_lua_run(&link.job, fill_link);
}

static bool is_reference(tl_value value)
{
    return value.type == TL_TYPE_LINK || value.type == TL_TYPE_WEAK_LINK ||
           value.type == TL_TYPE_NEED || value.type == TL_TYPE_WEAK_NEED;
}

/* Sets KEY and VALUE aside until links have taken the place of the nils among them. */
static void await_links(loading *load, tl_value key, tl_value value)
{
    lua_State *state = load->state;
    tl_lua *lua = load->job.lua;
    if (!lua->options.push_entity)
        tli_lua_raise(&load->job, TL_ERR_TYPE,
                      "a table holds an entity, but tl_lua_options "
                      "has no entity_class and no push_entity");
    lua_Integer number = ++lua->pair_count;
    lua_pushvalue(state, TABLE);
    lua_rawseti(state, WAITING, -number);
    lua_createtable(state, TLI_PAIR_VALUE, 0);
    lua_pushvalue(state, KEY);
    lua_rawseti(state, PAIR, TLI_PAIR_KEY);
    lua_pushvalue(state, VALUE);
    lua_rawseti(state, PAIR, TLI_PAIR_VALUE);
    lua_pushvalue(state, PAIR);
    lua_rawseti(state, WAITING, number);

    tl_field field = tli_lua_link_field(lua);
    field.on_link = on_link;
    field.data = lua;
    const tl_value sides[] = {key, value};
    bool is_hidden = false;
    for (unsigned side = 0; side < 2; side++) {
        if (!is_reference(sides[side]))
            continue;
        tli_lua_link unused;
        field.cookie = (uint64_t)number * 2 + side;
        tl_call_get(load->job.call, sides[side], &field, &unused);
        uint64_t ticket = tl_call_ticket(load->job.call, sides[side], false);
        if (ticket) {
            lua_pushlstring(state, (const char *)&ticket, sizeof ticket);
            lua_rawseti(state, PAIR, TLI_PAIR_KEY_TICKET + side);
            is_hidden = true;
        }
    }
    if (!is_hidden)
        return;
    tli_lua_push_part(lua, TLI_LUA_TICKETS);
    lua_rawseti(state, PAIR, TLI_PAIR_TICKETS);
    push_hidden_pairs(state, TABLE);
    lua_pushvalue(state, PAIR);
    lua_rawseti(state, -2, number);
}

/* ---- Tables ---- */

static bool is_string(tl_value value)
{
    return value.type == TL_TYPE_TEXT || value.type == TL_TYPE_BYTES;
}

/* The end of a message: where in its table the item at work lies. */
static const char *push_place(const loading *load)
{
    if (!load->is_at_value)
        return "";
    lua_pushvalue(load->state, KEY);
    tli_lua_key_to_step(load->state);
    return lua_pushfstring(load->state, ", at the key %s", lua_tostring(load->state, -1));
}

static bool push_scalar(loading *load, tl_value item)
{
    lua_State *state = load->state;
    if (item.type == TL_TYPE_BOOL) {
        lua_pushboolean(state, tl_value_bool(item));
    } else if (item.type == TL_TYPE_INT || item.type == TL_TYPE_UINT) {
        if (!tli_lua_push_integer(state, tl_value_int(item))) {
            char digits[24];
            snprintf(digits, sizeof digits, "%" PRId64, tl_value_int(item));
            tli_lua_raise(&load->job, TL_ERR_RANGE,
                          "this Lua has no integers, and would round %s%s", digits,
                          push_place(load));
        }
    } else if (item.type == TL_TYPE_F16 || item.type == TL_TYPE_F32 || item.type == TL_TYPE_F64) {
        lua_pushnumber(state, tl_value_f64(item));
    } else if (item.type == TL_TYPE_TEXT) {
        tl_text text = tl_value_text(item);
        lua_pushlstring(state, text.data, text.size);
    } else if (item.type == TL_TYPE_BYTES) {
        tl_bytes bytes = tl_value_bytes(item);
        lua_pushlstring(state, bytes.data, bytes.size);
    } else {
        return false;
    }
    return true;
}

/* `names` is METATABLES or PERMANENTS. */
static void push_named(loading *load, int names, tl_value name)
{
    lua_State *state = load->state;
    push_scalar(load, name);
    const char *shown = name.type == TL_TYPE_TEXT ? lua_tostring(state, -1) : "(bytes)";
    lua_pushvalue(state, -1);
    if (lua_rawget(state, names) == LUA_TNIL)
        tli_lua_raise(&load->job, TL_ERR_UNKNOWN, "tl_lua_options.%s has no \"%s\"%s",
                      names == METATABLES ? "metatables" : "permanents", shown, push_place(load));
    lua_remove(state, -2);
}

static void push_entry(loading *load, uint64_t position)
{
    if (position >= load->table_count)
        tli_lua_raise(&load->job, TL_ERR_RANGE, "there is no Lua table at position %f",
                      (lua_Number)position);
    lua_rawgeti(load->state, TABLES, (lua_Integer)position + 1);
}

static tl_value only_item(loading *load, tl_value list)
{
    tl_items items = tl_value_items(list);
    tl_value item;
    if (tl_value_count(list) != 1 || !tl_items_next(&items, &item))
        tli_lua_raise(&load->job, TL_ERR_TYPE,
                      "a list in a Lua table must hold one position or name");
    return item;
}

/* A reference is pushed as nil. */
static void push_item(loading *load, tl_value item)
{
    if (item.type == TL_TYPE_LIST) {
        item = only_item(load, item);
        if (is_string(item))
            push_named(load, PERMANENTS, item);
        else
            push_entry(load, tl_value_uint(item));
    } else if (item.type == TL_TYPE_NULL) {
        lua_pushlightuserdata(load->state, NULL);
    } else if (is_reference(item)) {
        lua_pushnil(load->state);
    } else if (!push_scalar(load, item)) {
        tli_lua_raise(&load->job, TL_ERR_TYPE, "a Lua table cannot hold a value of type %s",
                      tl_type_name(item.type));
    }
}

/* Finishes the pair whose key is at KEY. */
static void set_pair(loading *load, tl_value key, tl_value value)
{
    lua_State *state = load->state;
    if (!lua_rawequal(state, KEY, KEY))
        tli_lua_raise(&load->job, TL_ERR_RANGE, "a Lua table cannot have NaN as a key");
    if (key.type == TL_TYPE_LIST &&
        (lua_pushvalue(state, KEY), lua_rawget(state, TABLE) != LUA_TNIL))
        tli_lua_raise(&load->job, TL_ERR_DUPLICATE,
                      "two keys of a Lua table are now one value, such as one permanent");
    lua_settop(state, KEY);
    load->is_at_value = true;
    push_item(load, value);
    load->is_at_value = false;
    if (is_reference(key) || is_reference(value))
        await_links(load, key, value);
    else
        lua_rawset(state, TABLE);
    lua_settop(state, TABLE);
}

static void set_metatable(loading *load, tl_value name)
{
    lua_State *state = load->state;
    bool is_permanent = name.type == TL_TYPE_LIST;
    name = is_permanent ? only_item(load, name) : name;
    if (is_string(name))
        push_named(load, is_permanent ? PERMANENTS : METATABLES, name);
    if (!is_string(name) || !lua_istable(state, -1))
        tli_lua_raise(&load->job, TL_ERR_TYPE, "a metatable must be the name of a table");
    lua_setmetatable(state, TABLE);
    lua_settop(state, TABLE);
}

static void fill_from_list(loading *load, tl_items items)
{
    tl_value value;
    for (lua_Integer index = 1; tl_items_next(&items, &value); index++) {
        lua_pushinteger(load->state, index);
        set_pair(load, (tl_value){.type = TL_TYPE_ABSENT}, value);
    }
}

static void fill_from_map(loading *load, tl_items items)
{
    tl_value key;
    tl_value value;
    while (tl_items_next(&items, &key) && tl_items_next(&items, &value)) {
        if (key.type == TL_TYPE_NULL) {
            set_metatable(load, value);
        } else {
            push_item(load, key.type == TL_TYPE_LIST && !tl_value_count(key)
                                ? (tl_value){.type = TL_TYPE_NULL}
                                : key);
            set_pair(load, key, value);
        }
    }
}

static void push_userdata(loading *load, tl_value entry)
{
    lua_State *state = load->state;
    const tl_lua_options *options = &load->job.lua->options;
    tl_value type = tl_value_find(entry, "type");
    tl_value values = tl_value_find(entry, "values");
    int name = lua_gettop(state) + 1;
    if (!is_string(type) || values.type != TL_TYPE_LIST)
        tli_lua_raise(&load->job, TL_ERR_TYPE, "a userdata must have a `type` and `values`");
    push_scalar(load, type);
    tl_value value;
    for (tl_items items = tl_value_items(values); tl_items_next(&items, &value);) {
        luaL_checkstack(state, 1 + LUA_MINSTACK, "a userdata's values");
        if (!push_scalar(load, value))
            tli_lua_raise(&load->job, TL_ERR_TYPE, "a userdata cannot hold a value of type %s",
                          tl_type_name(value.type));
    }
    int top = lua_gettop(state);
    if (!options->load_userdata ||
        !options->load_userdata(state, lua_tostring(state, name), top - name, options->user))
        tli_lua_raise(&load->job, TL_ERR_UNKNOWN, "`load_userdata` does not know the type \"%s\"",
                      lua_tostring(state, name));
    if (lua_gettop(state) <= name || lua_isnil(state, -1))
        tli_lua_raise(&load->job, TL_ERR_CALLBACK, "`load_userdata` pushed nothing");
    lua_replace(state, name);
    lua_settop(state, name);
}

/* Makes the entry, empty if it is a table, unless an earlier field has. */
static void make_entry(loading *load, tli_homes *homes, tl_value entry, lua_Integer number)
{
    lua_State *state = load->state;
    bool has_content = entry.type == TL_TYPE_LIST || entry.type == TL_TYPE_MAP;
    if (!has_content && entry.type != TL_TYPE_NULL && entry.type != TL_TYPE_STRUCT)
        tli_lua_raise(&load->job, TL_ERR_TYPE, "expected a Lua table, found %s",
                      tl_type_name(entry.type));
    tli_homes_next(homes);
    if (lua_isnil(state, -1)) {
        lua_pop(state, 1);
        if (entry.type == TL_TYPE_STRUCT)
            push_userdata(load, entry);
        else
            lua_newtable(state);
        tli_homes_set(homes);
        if (entry.type == TL_TYPE_NULL)
            tli_homes_set_lacking(homes, true);
    } else if (has_content && !tli_homes_set_lacking(homes, false)) {
        lua_pushboolean(state, true);
        lua_rawseti(state, TABLES, -number);
    }
    lua_rawseti(state, TABLES, number);
}

/* An earlier field has set the table's links aside, so the loader need not keep this copy's. */
static void pass_links(const loading *load, tl_items items)
{
    for (tl_value item; tl_items_next(&items, &item);)
        if (is_reference(item))
            (void)tl_call_ticket(load->job.call, item, true);
}

static void load_entries(loading *load)
{
    lua_State *state = load->state;
    tl_value entry = {.type = TL_TYPE_ABSENT};
    tl_value runs = entry;
    for (tl_items all = tl_value_items(load->field); tl_items_next(&all, &entry);
         load->table_count++)
        runs = entry.type == TL_TYPE_STRUCT ? tl_value_find(entry, "homes")
                                            : (tl_value){.type = TL_TYPE_ABSENT};
    load->table_count -= runs.type != TL_TYPE_ABSENT;

    tli_homes homes;
    tli_homes_begin_load(&homes, &load->job, runs);
    tl_items entries = tl_value_items(load->field);
    for (size_t i = 0; i < load->table_count && tl_items_next(&entries, &entry); i++)
        make_entry(load, &homes, entry, (lua_Integer)i + 1);

    entries = tl_value_items(load->field);
    for (size_t i = 0; i < load->table_count && tl_items_next(&entries, &entry); i++) {
        lua_settop(state, WAITING);
        bool is_filled = lua_rawgeti(state, TABLES, -1 - (lua_Integer)i) != LUA_TNIL;
        lua_pop(state, 1);
        push_entry(load, i);
        if (is_filled)
            pass_links(load, tl_value_items(entry));
        else if (entry.type == TL_TYPE_LIST)
            fill_from_list(load, tl_value_items(entry));
        else if (entry.type == TL_TYPE_MAP)
            fill_from_map(load, tl_value_items(entry));
    }
    push_entry(load, 0);
}

static int load_tables(lua_State *state)
{
    loading *load = lua_touserdata(state, JOB);
    luaL_checkstack(state, PAIR + 8 + LUA_MINSTACK, "");
    lua_newtable(state);
    tli_lua_push_part(load->job.lua, TLI_LUA_METATABLES);
    tli_lua_push_part(load->job.lua, TLI_LUA_PERMANENTS);
    tli_lua_push_part(load->job.lua, TLI_LUA_WAITING);
    if (is_string(load->field))
        push_named(load, PERMANENTS, load->field);
    else if (load->field.type == TL_TYPE_LIST)
        load_entries(load);
    if (is_string(load->field) && !lua_istable(state, -1))
        tli_lua_raise(&load->job, TL_ERR_TYPE, "the permanent that it names is a %s, not a table",
                      luaL_typename(state, -1));
    if (lua_gettop(state) == WAITING || !lua_istable(state, -1))
        tli_lua_raise(&load->job, TL_ERR_TYPE, "expected a list of Lua tables, found %s",
                      tl_type_name(load->field.type));
    if (tl_call_ok(load->job.call)) {
        int old = *load->root;
        *load->root = luaL_ref(state, LUA_REGISTRYINDEX);
        if (old > 0)
            luaL_unref(state, LUA_REGISTRYINDEX, old);
    }
    return 0;
}

bool tli_lua_load(tli_lua_job job, int *table)
{
    loading load = {.job = job, .state = job.lua->state, .root = table};
    return tl_visit_value(job.call, job.name, &load.field) && load.field.type != TL_TYPE_NULL &&
           tli_lua_run(&load.job, load_tables);
}
