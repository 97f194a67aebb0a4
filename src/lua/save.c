/* Writes tables breadth first, numbering each when it is first met, with its keys sorted. Once it
 * has begun it makes no Lua object, since that can run a finalizer, which may change the tables. */
#include "job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The stack of the protected call. */
enum {
    JOB = 1,
    TABLES,     /* Number to table, from 1. */
    NUMBERS,    /* Table to number. */
    PARENTS,    /* Number to the number of the table it was first met in. */
    STEPS,      /* Number to the key it was first met under. */
    METATABLES, /* Metatable to name. */
    HIDDEN,     /* Table to its hidden pairs. */
    TICKETS,    /* Number to the tickets of its entities, if only a hidden pair leads to it. */
    PAIRS       /* Each key and value of the table at work, and the tickets for a table in them. */
};

/* In the order that keys are written. */
typedef enum value_kind {
    BOOLEAN,
    INTEGER,
    FLOAT,
    STRING,
    NULL_POINTER,
    ENTITY,
    REDEEMED, /* An entity that is known by its ticket. */
    TABLE,
    UNSAVABLE
} value_kind;

#define UNNUMBERED UINT64_MAX

typedef struct sort_key {
    value_kind kind;
    uint64_t order; /* For all but strings. */
    tl_text string;
    lua_Integer place; /* The key's index in PAIRS; its value follows. */
    uint64_t ids[2];   /* For a key or a value that is redeemed. */
} sort_key;

typedef struct saving {
    tli_lua_job job;
    lua_State *state;
    tl_out *out;
    int root;
    lua_Integer table_count;
    lua_Integer explored; /* The tables up to here have had their values numbered. */
    lua_Integer current;  /* The table whose keys are in `keys`. */
    sort_key *keys;
    size_t key_count;
    size_t key_capacity;
} saving;

/* ---- Errors ---- */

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

/* Replaces the key on top with its part of a path, such as `.name` or `[3]`. */
static void key_to_step(lua_State *state)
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

/* Fails with the path to the current table, the text on top of the stack, and `problem`. */
static _Noreturn void refuse(saving *save, const char *problem)
{
    enum {
        MOST_STEPS = 16
    };
    lua_State *state = save->state;
    lua_Integer table = save->current;
    for (int steps = 0; table > 1 && steps < MOST_STEPS; steps++) {
        lua_rawgeti(state, STEPS, table);
        key_to_step(state);
        lua_insert(state, -2);
        lua_concat(state, 2);
        lua_rawgeti(state, PARENTS, table);
        table = lua_tointeger(state, -1);
        lua_pop(state, 1);
    }
    tli_lua_raise(&save->job, TL_ERR_TYPE, "%s%s%s %s", save->job.name ? save->job.name : "table",
                  table > 1 ? "[...]" : "", lua_tostring(state, -1), problem);
}

/* ---- Numbering tables and sorting keys ---- */

static bool is_null_pointer(lua_State *state, int index)
{
    return lua_islightuserdata(state, index) && !lua_touserdata(state, index);
}

static value_kind classify(const saving *save, int index, tl_object *entity)
{
    lua_State *state = save->state;
    int type = lua_type(state, index);
    if (type == LUA_TBOOLEAN)
        return BOOLEAN;
    if (type == LUA_TNUMBER)
        return lua_isinteger(state, index) ? INTEGER : FLOAT;
    if (type == LUA_TSTRING)
        return STRING;
    const tl_lua_options *options = &save->job.lua->options;
    if (options->to_entity && (type == LUA_TTABLE || lua_isuserdata(state, index))) {
        int top = lua_gettop(state);
        bool found = options->to_entity(state, lua_absindex(state, index), options->user, entity);
        lua_settop(state, top);
        if (found && (*entity || options->handles || !is_null_pointer(state, index)))
            return ENTITY;
    }
    if (is_null_pointer(state, index))
        return NULL_POINTER;
    return type == LUA_TTABLE ? TABLE : UNSAVABLE;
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
        key.order = (uint64_t)lua_tointeger(state, index) ^ SIGN_BIT;
        break;
    case FLOAT:
        key.order = float_bits(state, index);
        key.order ^= key.order & SIGN_BIT ? UINT64_MAX : SIGN_BIT;
        break;
    case STRING:
        key.string.data = lua_tolstring(state, index, &key.string.size);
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
        refuse(save, problem);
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
    if (a->kind != STRING)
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
    uint64_t ticket = (uint64_t)lua_tointeger(save->state, -1);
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
        lua_rawgeti(state, top + 1, (lua_Integer)entity);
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
    save->key_count = 0;
    lua_rawgeti(state, TABLES, table);
    for (lua_pushnil(state); lua_next(state, PAIRS + 1); end += 3) {
        lua_rawseti(state, PAIRS, end + 1);
        lua_pushvalue(state, -1);
        lua_rawseti(state, PAIRS, end);
        if (lua_rawgeti(state, TICKETS, table) == LUA_TNIL) /* A hole would slow PAIRS down. */
            lua_copy(state, JOB, -1);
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

/* A table that is a key is sorted by its number. So that the number does not depend on addresses,
 * this first numbers every table that can be reached through keys that do have an order. */
static void explore(saving *save, lua_Integer from)
{
    if (save->explored < from)
        save->explored = from - 1;
    while (save->explored < save->table_count) {
        gather(save, ++save->explored, false);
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

static void put_string(saving *save)
{
    size_t size;
    const char *text = lua_tolstring(save->state, -1, &size);
    if (tl_is_utf8(text, size))
        tl_put_text(save->out, text, size);
    else
        tl_put_bytes(save->out, text, size);
}

static void put_entity(saving *save, tl_object entity)
{
    tl_field field = tli_lua_link_field(save->job.lua);
    tli_lua_link link = {.handle = entity};
    if (field.as == TL_AS_POINTER)
        link.pointer = tl_pointer(entity);
    tl_call_put(save->job.call, &field, &link);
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
        tl_put_bool(save->out, lua_toboolean(state, -1));
        break;
    case INTEGER:
        tl_put_int(save->out, lua_tointeger(state, -1));
        break;
    case FLOAT:
        tl_put_float_bits(save->out, TL_TYPE_F64, float_bits(state, -1));
        break;
    case STRING:
        put_string(save);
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
        const char *problem =
            lua_pushfstring(state, "is a %s, which cannot be saved", luaL_typename(state, -1));
        lua_rawgeti(state, PAIRS, place);
        key_to_step(state);
        refuse(save, problem);
    }
    }
    lua_pop(state, 1);
}

/* Pushes the name of the current table's metatable and returns true, if it has one. */
static bool push_metatable_name(saving *save)
{
    lua_State *state = save->state;
    lua_rawgeti(state, TABLES, save->current);
    if (!lua_getmetatable(state, -1))
        return false;
    if (lua_rawget(state, METATABLES) != LUA_TSTRING) {
        lua_pushliteral(state, "");
        refuse(save, "has a metatable that is not in tl_lua_options.metatables");
    }
    return true;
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
    bool has_metatable = push_metatable_name(save);
    bool as_list = !has_metatable && is_sequence(save);
    (as_list ? tl_put_begin_list : tl_put_begin_map)(save->out);
    if (has_metatable) {
        tl_put_null(save->out);
        put_string(save);
    }
    lua_settop(save->state, PAIRS);
    for (size_t i = 0; i < save->key_count; i++) {
        if (!as_list)
            put_item(save, &save->keys[i], 0);
        put_item(save, &save->keys[i], 1);
    }
    tl_put_end(save->out);
}

static int save_tables(lua_State *state)
{
    saving *save = lua_touserdata(state, JOB);
    luaL_checkstack(state, PAIRS + 12 + LUA_MINSTACK, NULL);
    for (int slot = TABLES; slot <= STEPS; slot++)
        lua_newtable(state);
    tli_lua_push_part(save->job.lua, TLI_LUA_METATABLES);
    tli_lua_push_hidden(state);
    lua_newtable(state);
    lua_newtable(state);

    if (lua_rawgeti(state, LUA_REGISTRYINDEX, save->root) != LUA_TTABLE)
        tli_lua_raise(&save->job, TL_ERR_TYPE, "the reference is to a %s, not to a table",
                      luaL_typename(state, -1));
    number_table(save, 0);
    lua_pop(state, 1);

    save->out = tl_visit_out(save->job.call, save->job.name);
    tl_put_begin_list(save->out);
    for (lua_Integer table = 1; table <= save->table_count && tl_call_ok(save->job.call); table++)
        put_table(save, table);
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
