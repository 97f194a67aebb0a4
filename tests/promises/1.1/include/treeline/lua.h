/** Saves a Lua table as one field, with LuaJIT or Lua 5.1 to 5.4. Link with treeline::lua.
 *
 *  Keys and values may be booleans, numbers, strings of any bytes, entities, tables, permanents,
 *  userdata that the hooks know, and the null light userdata. Tables may be shared, also among
 * fields, and be cyclic and nested to any depth. Anything else fails the save with its key path.
 * Tables are read and written raw, and no Lua error leaves these calls. */
#ifndef TREELINE_LUA_H
#define TREELINE_LUA_H

#include "call.h"

#ifdef __cplusplus
extern "C" {
#endif

struct lua_State;

/** One Lua state's part in one save or load. Every call here uses that state, so no other thread
 *  may be running it. */
typedef struct tl_lua tl_lua;

typedef struct tl_lua_options {
    size_t struct_size;
    /** The class that entities in tables are, or derive from. Without the two callbacks below,
     *  setting it says that every light userdata is a pointer to one. */
    const char *entity_class;
    bool handles; /**< Entities are handles, not pointers. UINT64_MAX means none. */
    bool weak;    /**< A pair is left out if its entity is not there. */

    /** Whether the table or userdata at `index` stands for an entity, and for which. This callback
     *  and the next come together. They may raise Lua errors, and have LUA_MINSTACK free slots. */
    bool (*to_entity)(struct lua_State *state, int index, void *user, tl_object *entity);
    /** Pushes the value that stands for `entity`. */
    void (*push_entity)(struct lua_State *state, void *user, tl_object entity);
    /** Optional: a number, such as an id, that sorts entities used as keys. Without it they are
     *  sorted by handle or address. */
    uint64_t (*entity_order)(void *user, tl_object entity);
    void *user;

    /** A luaL_ref, in Lua's registry, to a table from names to metatables. These metatables are
     *  saved by name; any other is an error. */
    int metatables;

    /** Pushes the booleans, numbers and strings that make up the userdata or LuaJIT cdata at
     *  `index`, and returns a name for its type; null if it cannot be saved. It comes together with
     *  the next, and both may do what `to_entity` may. Since 1.1, like all that follow. */
    const char *(*save_userdata)(struct lua_State *state, int index, void *user);
    /** Pushes a userdata made from the `count` values on top. False if the type is unknown. */
    bool (*load_userdata)(struct lua_State *state, const char *type, int count, void *user);
    /** Like `metatables`, for functions, modules and other values that the game makes anew each
     *  run. They are saved by name. */
    int permanents;
    int reserved; /**< Zero. */
} tl_lua_options;

/** All memory comes from `state`, which may be a coroutine; callbacks then get another thread. Null
 *  if there is none left. A mistake in `options` fails tl_lua_visit. */
TL_API tl_lua *tl_lua_create(struct lua_State *state, const tl_lua_options *options);
/** Frees `lua`. Call it after closing the loader, which fills links through it, and before
 *  lua_close. */
TL_API void tl_lua_destroy(tl_lua *lua);

/** In `visit`: saves or loads the table that `*table` refers to, a luaL_ref in Lua's registry. A
 *  number below 1 means no table, and leaves the field out. Loading releases the old reference and
 *  stores one to a new table. A pair that holds an entity appears in it when links are filled.
 *  Returns as the tl_visit calls do. */
TL_API bool tl_lua_visit(tl_call *call, tl_lua *lua, const char *name, int *table);

/* ---- Passing each struct's size; see TL_SIZED_ in base.h ---- */

#ifndef TL_EXPLICIT_SIZES
static inline tl_lua *tl_lua_create_sized_(struct lua_State *state_, const tl_lua_options *options_)
{
    tl_lua_options copy_;
    return tl_lua_create(state_, TL_SIZED_(options_, copy_));
}

#define tl_lua_create tl_lua_create_sized_
#endif

#ifdef __cplusplus
}
#endif
#endif
