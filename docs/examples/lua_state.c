/* Lua state. A script's table is one field of its owner, with links to entities inside it. */
#include "example.h"

#include <treeline/lua.h>

#include <lauxlib.h>
#include <lualib.h>

typedef struct Npc {
    int memory; /* A luaL_ref to the script's table. */
} Npc;

typedef struct Game {
    lua_State *state;
    tl_lua_options options;
    tl_lua *lua; /* During a save or a load. */
    Npc npcs[2];
    size_t count;
} Game;

static tl_object npc_create(tl_call *call, void *user)
{
    Game *game = user;
    if (game->count < TL_COUNT(game->npcs))
        return tl_object_of(&game->npcs[game->count++]);
    tl_call_fail(call, "the game is full");
    return 0;
}

static void npc_visit(tl_call *call, void *user, tl_object object)
{
    const Game *game = user;
    Npc *npc = tl_pointer(object);
    tl_lua_visit(call, game->lua, "memory", &npc->memory);
}

/* Scripts hold an Npc as a light userdata. The functions that their tables may hold have names. */
static void start_scripts(Game *game)
{
    luaL_openlibs(game->state);
    EXPECT(!luaL_dostring(game->state, "function cheer() end return {cheer = cheer}"));
    game->options = (tl_lua_options){.entity_class = "Npc",
                                     .permanents = luaL_ref(game->state, LUA_REGISTRYINDEX)};
}

static bool save(Game *game, tl_registry *classes, tl_error *error)
{
    game->lua = tl_lua_create(game->state, &game->options);
    tl_saver *saver =
        tl_saver_open("scripts.tl", classes, game, &(tl_save_options){.automatic_ids = true});
    for (size_t i = 0; i < game->count; i++)
        tl_saver_add_tree(saver, "Npc", &game->npcs[i]);
    bool ok = tl_saver_commit(saver, error);
    tl_lua_destroy(game->lua);
    return ok;
}

static bool load(Game *game, tl_registry *classes, tl_error *error)
{
    game->lua = tl_lua_create(game->state, &game->options);
    bool ok = tl_load("scripts.tl", classes, game, NULL, error);
    tl_lua_destroy(game->lua);
    return ok;
}

/* Runs `script` with the first Npc's table as `memory` and the second Npc as `smith`. */
static void run(Game *game, const char *script)
{
    lua_rawgeti(game->state, LUA_REGISTRYINDEX, game->npcs[0].memory);
    lua_setglobal(game->state, "memory");
    lua_pushlightuserdata(game->state, &game->npcs[1]);
    lua_setglobal(game->state, "smith");
    if (luaL_dostring(game->state, script)) {
        fprintf(stderr, "%s\n", lua_tostring(game->state, -1));
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(
        classes,
        &(tl_class){.name = "Npc", .referable = true, .create = npc_create, .visit = npc_visit});

    Game game = {.state = luaL_newstate(), .count = 2};
    start_scripts(&game);
    lua_newtable(game.state);
    game.npcs[0].memory = luaL_ref(game.state, LUA_REGISTRYINDEX);
    run(&game, "local quest = {giver = smith, steps = 3, on_done = cheer}\n"
               "memory.quests, memory.active, quest.log = {quest}, quest, memory\n"
               "memory.debts = {[smith] = 12}");

    Game loaded = {.state = luaL_newstate()};
    start_scripts(&loaded);
    tl_error error;
    or_exit(save(&game, classes, &error) && load(&loaded, classes, &error), &error);
    run(&loaded, "local quest = memory.active\n"
                 "assert(quest == memory.quests[1] and quest.log == memory)\n"
                 "assert(quest.steps == 3 and quest.on_done == cheer)\n"
                 "assert(quest.giver == smith and memory.debts[smith] == 12)");

    run(&loaded, "memory.active.on_done = print");
    EXPECT(!save(&loaded, classes, &error));
    EXPECT(strstr(error.message, "memory.active.on_done is a function") != NULL);
    puts(error.message);

    lua_close(loaded.state);
    lua_close(game.state);
    tl_registry_destroy(classes);
    return 0;
}
