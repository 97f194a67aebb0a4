/* Writes tables breadth first, numbering each when it is first met, with its keys sorted. While it
 * goes through a table it makes no Lua object, since that can run a finalizer, which may change it.
 */
#include "saving.h"

#include <stdlib.h>
#include <string.h>

/* ---- Numbering tables and sorting keys ---- */

static bool is_null_pointer(lua_State *state, int index)
{
    return lua_islightuserdata(state, index) && !lua_touserdata(state, index);
}

/* Null data if the value has none. */
static tl_text permanent_name(lua_State *state, int index)
{
    tl_text name = {NULL, 0};
    lua_pushvalue(state, index);
    if (lua_rawget(state, PERMANENTS) == LUA_TSTRING)
        name.data = lua_tolstring(state, -1, &name.size);
    lua_pop(state, 1);
    return name;
}

static value_kind classify(const saving *save, int index, tl_object *entity)
{
    lua_State *state = save->state;
    const tl_lua_options *options = &save->job.lua->options;
    int type = lua_type(state, index);
    if (type == LUA_TBOOLEAN)
        return BOOLEAN;
    if (type == LUA_TNUMBER)
        return tli_lua_to_integer(state, index, &(int64_t){0}) ? INTEGER : FLOAT;
    if (type == LUA_TSTRING)
        return STRING;
    if (options->permanents && permanent_name(state, index).data)
        return PERMANENT;
    if (type == LUA_TFUNCTION || type == LUA_TTHREAD)
        return UNSAVABLE;
    if (options->to_entity) {
        int top = lua_gettop(state);
        bool found =
            options->to_entity(state, index < 0 ? top + 1 + index : index, options->user, entity);
        lua_settop(state, top);
        if (found && (*entity || options->handles || !is_null_pointer(state, index)))
            return ENTITY;
    }
    if (is_null_pointer(state, index))
        return NULL_POINTER;
    return type == LUA_TTABLE || options->save_userdata ? TABLE : UNSAVABLE;
}

/* Zero if the table at `index` has not been met. */
static lua_Integer find_number(lua_State *state, int index)
{
    lua_pushvalue(state, index);
    lua_rawget(state, NUMBERS);
    lua_Integer number = lua_tointeger(state, -1);
    lua_pop(state, 1);
    return number;
}

/* The number of the table on top, which lies in the current table at PAIRS[place]'s key. */
static lua_Integer number_table(saving *save, lua_Integer place)
{
    lua_State *state = save->state;
    lua_Integer number = find_number(state, -1);
    if (number != 0)
        return number;
    number = ++save->table_count;
    lua_pushvalue(state, -1);
    lua_rawseti(state, TABLES, number);
    lua_pushvalue(state, -1);
    lua_pushinteger(state, number);
    lua_rawset(state, NUMBERS);
    lua_pushinteger(state, save->current);
    lua_rawseti(state, PARENTS, number);
    lua_rawgeti(state, PAIRS, place);
    lua_rawseti(state, STEPS, number);
    lua_rawgeti(state, PAIRS, place + 2);
    lua_rawseti(state, TICKETS, number);
    return number;
}

#define SIGN_BIT (UINT64_C(1) << 63)

static uint64_t float_bits(lua_State *state, int index)
{
    lua_Number number = lua_tonumber(state, index);
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static int64_t integer_at(lua_State *state, int index)
{
    int64_t integer;
    tli_lua_to_integer(state, index, &integer);
    return integer;
}

static uint64_t mix_value(uint64_t hash, lua_State *state, int index)
{
    size_t size;
    int type = lua_type(state, index);
    if (type != LUA_TSTRING)
        return tli_lua_mix(hash, type == LUA_TNUMBER
                                     ? float_bits(state, index) + (uint64_t)integer_at(state, index)
                                     : (uintptr_t)lua_topointer(state, index) +
                                           (unsigned)lua_toboolean(state, index));
    const char *text = lua_tolstring(state, index, &size);
    return tli_lua_mix_text(hash, text, size);
}

/* Completes `key`, which lies at `index`. */
static sort_key sort_key_of(saving *save, int index, sort_key key)
{
    lua_State *state = save->state;
    const tl_lua_options *options = &save->job.lua->options;
    tl_object entity = 0;
    key.kind = key.ids[0] ? REDEEMED : classify(save, index, &entity);
    switch (key.kind) {
    case BOOLEAN:
        key.order = (uint64_t)lua_toboolean(state, index);
        break;
    case INTEGER:
        key.order = (uint64_t)integer_at(state, index) ^ SIGN_BIT;
        break;
    case FLOAT:
        key.order = float_bits(state, index);
        key.order ^= key.order & SIGN_BIT ? UINT64_MAX : SIGN_BIT;
        break;
    case STRING:
        key.string.data = lua_tolstring(state, index, &key.string.size);
        break;
    case PERMANENT:
        key.string = permanent_name(state, index);
        break;
    case ENTITY:
        key.order = options->entity_order ? options->entity_order(options->user, entity) : entity;
        break;
    case NULL_POINTER:
    case REDEEMED:
        key.order = key.ids[0];
        break;
    case TABLE:
        key.order = (uint64_t)find_number(state, index) - 1; /* Wraps to UNNUMBERED. */
        break;
    case UNSAVABLE: {
        const char *problem = lua_pushfstring(state, "has a %s as a key, which cannot be saved",
                                              luaL_typename(state, index));
        lua_pushliteral(state, "");
        tli_lua_refuse(save, TL_ERR_TYPE, problem);
    }
    }
    return key;
}

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_keys(const void *left, const void *right)
{
    const sort_key *a = left;
    const sort_key *b = right;
    if (a->kind != b->kind)
        return compare(a->kind, b->kind);
    if (a->kind != STRING && a->kind != PERMANENT)
        return compare(a->order, b->order);
    size_t common = a->string.size < b->string.size ? a->string.size : b->string.size;
    int order = memcmp(a->string.data, b->string.data, common);
    return order != 0 ? order : compare(a->string.size, b->string.size);
}

/* The keys are no Lua object, but come from Lua's allocator. False if it refuses. */
static bool resize_keys(saving *save, size_t capacity)
{
    void *user;
    lua_Alloc allocate = lua_getallocf(save->state, &user);
    sort_key *keys =
        allocate(user, save->keys, save->key_capacity * sizeof *keys, capacity * sizeof *keys);
    if (keys || !capacity) {
        save->keys = keys;
        save->key_capacity = capacity;
    }
    return keys != NULL;
}

static void add_key(saving *save, sort_key key)
{
    if (save->key_count == save->key_capacity && (save->key_capacity > SIZE_MAX / 4 / sizeof key ||
                                                  !resize_keys(save, save->key_capacity * 2 + 16)))
        tli_lua_raise(&save->job, TL_ERR_MEMORY, "no memory is left to sort a table");
    lua_rawgeti(save->state, PAIRS, key.place);
    save->keys[save->key_count++] = sort_key_of(save, -1, key);
    lua_pop(save->state, 1);
}

/* Takes a ticket, or nil, off the stack. False if its entity is gone. */
static bool redeem(const saving *save, uint64_t *id)
{
    uint64_t ticket = 0;
    if (lua_type(save->state, -1) == LUA_TSTRING)
        memcpy(&ticket, lua_tostring(save->state, -1), sizeof ticket);
    lua_pop(save->state, 1);
    return !ticket || (*id = tl_call_redeem(save->job.call, ticket)) != 0;
}

/* No script could clear a destroyed entity out of a table that it cannot see. */
static bool redeem_entities(const saving *save, sort_key *key)
{
    lua_State *state = save->state;
    int top = lua_gettop(state);
    bool is_whole = true;
    bool has_tickets = lua_rawgeti(state, PAIRS, key->place + 2) == LUA_TTABLE;
    for (int side = 0; has_tickets && is_whole && side < 2; side++) {
        tl_object entity;
        lua_rawgeti(state, PAIRS, key->place + side);
        if (classify(save, -1, &entity) != ENTITY)
            continue;
        tli_lua_push_count(state, entity >> 32);
        if (lua_rawget(state, top + 1) != LUA_TTABLE)
            continue;
        tli_lua_push_count(state, entity & UINT32_MAX);
        lua_rawget(state, -2);
        is_whole = redeem(save, &key->ids[side]);
    }
    lua_settop(state, top);
    return is_whole;
}

/* Adds the hidden pair on top, unless a script has used its key or one of its entities is gone. */
static void add_hidden_pair(saving *save, int table, lua_Integer place)
{
    lua_State *state = save->state;
    int pair = lua_gettop(state);
    sort_key key = {.place = place};
    bool key_is_known = lua_rawgeti(state, pair, TLI_PAIR_KEY) != LUA_TNIL;
    bool is_whole = !key_is_known || lua_rawget(state, table) == LUA_TNIL;
    for (int i = 0; is_whole && i < 2; i++) { /* The link that never came is redeemed last. */
        int side = key_is_known ? i : 1 - i;
        lua_rawgeti(state, pair, TLI_PAIR_KEY + side);
        lua_rawseti(state, PAIRS, place + side);
        lua_rawgeti(state, pair, TLI_PAIR_KEY_TICKET + side);
        is_whole = redeem(save, &key.ids[side]);
    }
    lua_rawgeti(state, pair, TLI_PAIR_TICKETS);
    lua_rawseti(state, PAIRS, place + 2);
    lua_settop(state, pair - 1);
    if (is_whole)
        add_key(save, key);
}

static bool has_hidden_pairs(const saving *save, lua_Integer table)
{
    lua_State *state = save->state;
    lua_rawgeti(state, TABLES, table);
    bool has_any = lua_rawget(state, HIDDEN) == LUA_TTABLE;
    if (has_any) {
        lua_pushnil(state);
        has_any = lua_next(state, -2);
    }
    lua_settop(state, PAIRS);
    return has_any;
}

/* Makes `table` the current one: copies its pairs into PAIRS, and sorts their keys. The engine's
 * callbacks, which may change it, run only once it is copied. */
static void gather(saving *save, lua_Integer table, bool with_hidden)
{
    lua_State *state = save->state;
    lua_Integer end = 1;
    save->current = table;
    save->print = save->key_count = 0;
    lua_rawgeti(state, TABLES, table);
    for (lua_pushnil(state); lua_next(state, PAIRS + 1); end += 3) {
        if (save->homes.occasion.is_in_steps)
            save->print += mix_value(mix_value(0, state, -2), state, -1);
        lua_rawseti(state, PAIRS, end + 1);
        lua_pushvalue(state, -1);
        lua_rawseti(state, PAIRS, end);
        if (lua_rawgeti(state, TICKETS, table) == LUA_TNIL) { /* A hole would slow PAIRS down. */
            lua_pop(state, 1);
            lua_pushboolean(state, false);
        }
        lua_rawseti(state, PAIRS, end + 2);
    }
    for (lua_Integer place = 1; place < end; place += 3) {
        sort_key key = {.place = place};
        if (redeem_entities(save, &key))
            add_key(save, key);
    }
    if (with_hidden) {
        lua_pushvalue(state, PAIRS + 1);
        lua_rawget(state, HIDDEN);
        for (lua_pushnil(state); lua_next(state, PAIRS + 2); end += 3)
            add_hidden_pair(save, PAIRS + 1, end);
    }
    lua_settop(state, PAIRS);
    if (save->key_count > 1)
        qsort(save->keys, save->key_count, sizeof *save->keys, compare_keys);
}

static bool is_unnumbered(const sort_key *key)
{
    return key->kind == TABLE && key->order == UNNUMBERED;
}

/* Whether the entry is a table whose content is to be in this field. */
static bool is_due(const saving *save, lua_Integer entry)
{
    bool is_table = lua_rawgeti(save->state, TABLES, entry) == LUA_TTABLE &&
                    !tli_homes_is_written(&save->homes);
    lua_pop(save->state, 1);
    return is_table;
}

/* A table that is a key is sorted by its number. So that the number does not depend on addresses,
 * this first numbers every table that can be reached through keys that do have an order. */
static void explore(saving *save, lua_Integer from)
{
    if (save->explored < from)
        save->explored = from - 1;
    while (save->explored < save->table_count) {
        if (!is_due(save, ++save->explored))
            continue;
        gather(save, save->explored, false);
        for (size_t i = 0; i < save->key_count && !is_unnumbered(&save->keys[i]); i++) {
            tl_object entity;
            lua_rawgeti(save->state, PAIRS, save->keys[i].place + 1);
            if (classify(save, -1, &entity) == TABLE)
                number_table(save, save->keys[i].place);
            lua_pop(save->state, 1);
        }
    }
}

/* ---- Writing ---- */

static void put_text(saving *save, tl_text text)
{
    if (tl_is_utf8(text.data, text.size))
        tl_put_text(save->out, text.data, text.size);
    else
        tl_put_bytes(save->out, text.data, text.size);
}

/* Writes the value on top if it is a boolean, a number or a string. */
static bool put_scalar(saving *save)
{
    lua_State *state = save->state;
    int type = lua_type(state, -1);
    int64_t integer;
    tl_text text;
    if (type == LUA_TBOOLEAN) {
        tl_put_bool(save->out, lua_toboolean(state, -1));
    } else if (type == LUA_TNUMBER && tli_lua_to_integer(state, -1, &integer)) {
        tl_put_int(save->out, integer);
    } else if (type == LUA_TNUMBER) {
        tl_put_float_bits(save->out, TL_TYPE_F64, float_bits(state, -1));
    } else if (type == LUA_TSTRING) {
        text.data = lua_tolstring(state, -1, &text.size);
        put_text(save, text);
    }
    return type == LUA_TBOOLEAN || type == LUA_TNUMBER || type == LUA_TSTRING;
}

static void put_permanent(saving *save)
{
    tl_put_begin_list(save->out);
    put_text(save, permanent_name(save->state, -1));
    tl_put_end(save->out);
}

static void put_entity(saving *save, tl_object entity)
{
    tl_field field = tli_lua_link_field(save->job.lua);
    tli_lua_link link = {.handle = entity};
    if (field.as == TL_AS_POINTER)
        link.pointer = tl_pointer(entity);
    tl_call_put(save->job.call, &field, &link);
}

/* About the value on top. */
static const char *push_complaint(lua_State *state)
{
    return lua_pushfstring(
        state, "is a %s, which cannot be saved unless it is among the `permanents`%s",
        luaL_typename(state, -1),
        lua_isfunction(state, -1) || lua_isthread(state, -1) ? ""
                                                             : ", or `save_userdata` knows it");
}

/* Writes a pair's key, or for side 1 its value. */
static void put_item(saving *save, const sort_key *pair, int side)
{
    lua_State *state = save->state;
    tl_object entity = 0;
    lua_Integer place = pair->place;
    lua_rawgeti(state, PAIRS, place + side);
    switch (pair->ids[side] ? REDEEMED : classify(save, -1, &entity)) {
    case BOOLEAN:
    case INTEGER:
    case FLOAT:
    case STRING:
        put_scalar(save);
        break;
    case PERMANENT:
        put_permanent(save);
        break;
    case ENTITY:
        put_entity(save, entity);
        break;
    case REDEEMED:
        tl_put_reference(save->out, save->job.lua->options.weak ? TL_TYPE_WEAK_LINK : TL_TYPE_LINK,
                         pair->ids[side]);
        break;
    case NULL_POINTER:
        (side ? tl_put_null : tl_put_begin_list)(save->out);
        if (!side)
            tl_put_end(save->out);
        break;
    case TABLE:
        tl_put_begin_list(save->out);
        tl_put_int(save->out, number_table(save, place) - 1);
        tl_put_end(save->out);
        break;
    case UNSAVABLE: {
        const char *problem = push_complaint(state);
        lua_rawgeti(state, PAIRS, place);
        tli_lua_key_to_step(state);
        tli_lua_refuse(save, TL_ERR_TYPE, problem);
    }
    }
    lua_pop(state, 1);
}

/* Of the metatable on top. */
static void put_metatable(saving *save)
{
    lua_State *state = save->state;
    tl_put_null(save->out);
    lua_pushvalue(state, -1);
    if (lua_rawget(state, METATABLES) == LUA_TSTRING) {
        put_scalar(save);
    } else if (lua_pop(state, 1), permanent_name(state, -1).data) {
        put_permanent(save);
    } else {
        lua_pushliteral(state, "");
        tli_lua_refuse(save, TL_ERR_TYPE,
                       "has a metatable that is not in tl_lua_options.metatables");
    }
}

/* Of the entry on top. */
static void check_print(saving *save)
{
    if (tli_homes_is_unchanged(&save->homes, save->print))
        return;
    lua_pushliteral(save->state, "");
    tli_lua_refuse(save, TL_ERR_USAGE,
                   "has changed since the save began; first touch every object that leads to it");
}

static void put_userdata(saving *save)
{
    lua_State *state = save->state;
    const tl_lua_options *options = &save->job.lua->options;
    const int userdata = PAIRS + 1;
    const char *type = options->save_userdata(state, userdata, options->user);
    int top = lua_gettop(state);
    luaL_checkstack(state, 8, "");
    if (!type) {
        lua_settop(state, userdata);
        const char *problem = push_complaint(state);
        lua_pushliteral(state, "");
        tli_lua_refuse(save, TL_ERR_TYPE, problem);
    }
    tl_put_begin_struct(save->out);
    tl_put_text(tl_put_key(save->out, "type"), type, strlen(type));
    tl_put_begin_list(tl_put_key(save->out, "values"));
    save->print = 0;
    for (int i = userdata + 1; i <= top; i++, lua_pop(state, 1)) {
        lua_pushvalue(state, i);
        save->print = mix_value(save->print, state, -1);
        if (!put_scalar(save)) {
            lua_pushliteral(state, "");
            tli_lua_refuse(save, TL_ERR_TYPE,
                           "must be given by `save_userdata` as booleans, numbers and strings");
        }
    }
    tl_put_end(save->out);
    tl_put_end(save->out);
    lua_settop(state, userdata);
    check_print(save);
}

static bool is_sequence(const saving *save)
{
    size_t count = save->key_count;
    if (count == 0)
        return true;
    const sort_key *first = &save->keys[0];
    const sort_key *last = &save->keys[count - 1];
    return first->kind == INTEGER && first->order == (SIGN_BIT | 1) && last->kind == INTEGER &&
           last->order == (SIGN_BIT | count);
}

static void put_table(saving *save, lua_Integer table)
{
    bool with_hidden = has_hidden_pairs(save, table);
    if (with_hidden) /* What scripts can see is numbered first, and so is not taken for hidden. */
        explore(save, table);
    gather(save, table, with_hidden);
    if (save->key_count > 0 && is_unnumbered(&save->keys[save->key_count - 1])) {
        explore(save, table);
        gather(save, table, with_hidden);
    }
    lua_rawgeti(save->state, TABLES, table);
    check_print(save);
    bool has_metatable = lua_getmetatable(save->state, -1);
    bool as_list = !has_metatable && is_sequence(save);
    (as_list ? tl_put_begin_list : tl_put_begin_map)(save->out);
    if (has_metatable)
        put_metatable(save);
    lua_settop(save->state, PAIRS);
    for (size_t i = 0; i < save->key_count; i++) {
        if (!as_list)
            put_item(save, &save->keys[i], 0);
        put_item(save, &save->keys[i], 1);
    }
    tl_put_end(save->out);
}

static void put_entry(saving *save, lua_Integer entry)
{
    lua_State *state = save->state;
    save->current = entry;
    bool is_table = lua_rawgeti(state, TABLES, entry) == LUA_TTABLE;
    bool is_written = is_table && tli_homes_is_written(&save->homes);
    if (!is_table)
        put_userdata(save);
    lua_settop(state, PAIRS);
    if (is_written)
        tl_put_null(save->out);
    else if (is_table)
        put_table(save, entry);
    lua_rawgeti(state, TABLES, entry);
    tli_homes_add(&save->homes, entry - 1);
    lua_settop(state, PAIRS);
}

static int save_tables(lua_State *state)
{
    saving *save = lua_touserdata(state, JOB);
    luaL_checkstack(state, PAIRS + 12 + LUA_MINSTACK, "");
    for (int slot = TABLES; slot <= STEPS; slot++)
        lua_newtable(state);
    tli_lua_push_part(save->job.lua, TLI_LUA_METATABLES);
    tli_lua_push_part(save->job.lua, TLI_LUA_PERMANENTS);
    tli_lua_push_hidden(state);
    lua_newtable(state);
    tli_homes_begin_save(&save->homes, &save->job);
    lua_newtable(state);

    if (lua_rawgeti(state, LUA_REGISTRYINDEX, save->root) != LUA_TTABLE)
        tli_lua_raise(&save->job, TL_ERR_TYPE, "the reference is to a %s, not to a table",
                      luaL_typename(state, -1));
    save->out = tl_visit_out(save->job.call, save->job.name);
    tl_text name = permanent_name(state, -1);
    if (name.data) {
        put_text(save, name);
        return 0;
    }
    number_table(save, 0);
    lua_pop(state, 1);

    tl_put_begin_list(save->out);
    for (lua_Integer entry = 1; entry <= save->table_count && tl_call_ok(save->job.call); entry++)
        put_entry(save, entry);
    tli_homes_put(&save->homes, save->out);
    tl_put_end(save->out);
    return 0;
}

bool tli_lua_save(tli_lua_job job, int table)
{
    if (table > 0) {
        saving save = {.job = job, .state = job.lua->state, .root = table};
        bool saved = tli_lua_run(&save.job, save_tables);
        resize_keys(&save, 0);
        return saved;
    }
    if (!job.name) /* An item cannot be left out of its list. */
        tl_put_null(tl_visit_out(job.call, NULL));
    return false;
}
