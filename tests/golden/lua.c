/* The golden saves of Lua tables load as the tables that they were made from. */
#include "golden.h"

#include <treeline/lua.h>

#include <lauxlib.h>
#include <lualib.h>

typedef struct Game {
    lua_State *state;
    tl_lua *lua;
    int npcs[4]; /* Each is a luaL_ref to its table. */
    size_t count;
} Game;

static tl_object create(tl_call *call, void *user)
{
    (void)call;
    Game *game = user;
    assert_true(game->count < TL_COUNT(game->npcs));
    return tl_object_of(&game->npcs[game->count++]);
}

static void visit(tl_call *call, void *user, tl_object object)
{
    tl_lua_visit(call, ((const Game *)user)->lua, "memory", tl_pointer(object));
}

static void run(lua_State *state, const char *script)
{
    if (luaL_dostring(state, script))
        fail_msg("%s", lua_tostring(state, -1));
}

static const char *save_length(lua_State *state, int index, void *user)
{
    (void)user;
    lua_pushnumber(state, *(const double *)lua_touserdata(state, index));
    return "Length";
}

/* A table stands in for it, so that a script can look inside. */
static bool load_length(lua_State *state, const char *type, int count, void *user)
{
    (void)user, (void)count;
    lua_newtable(state);
    lua_pushvalue(state, -2);
    lua_setfield(state, -2, type);
    return true;
}

static void load(Game *game, const char *path)
{
    *game = (Game){.state = luaL_newstate()};
    luaL_openlibs(game->state);
    run(game->state, "Quest = {} return {say = print, Quest = Quest}, {Quest = Quest}");
    tl_lua_options options = {
        .entity_class = "Npc", .save_userdata = save_length, .load_userdata = load_length};
    options.metatables = luaL_ref(game->state, LUA_REGISTRYINDEX);
    options.permanents = luaL_ref(game->state, LUA_REGISTRYINDEX);
    game->lua = tl_lua_create(game->state, &options);
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(
        classes, &(tl_class){.name = "Npc", .referable = true, .create = create, .visit = visit});
    tl_error error;
    assert_ok(tl_load(path, classes, game, NULL, &error), &error);
    tl_registry_destroy(classes);
    tl_lua_destroy(game->lua);
}

static void shared_tables_permanents_and_userdata_are_read(void **state)
{
    (void)state;
    Game game;
    load(&game, GOLDEN("lua_shared"));
    assert_int_equal(game.count, 4);
    for (size_t i = 0; i < game.count; i++) {
        lua_rawgeti(game.state, LUA_REGISTRYINDEX, game.npcs[i]);
        const char name[] = {(char)('a' + i), '\0'};
        lua_setglobal(game.state, name);
    }
    run(game.state, "assert(a.town.day == 7 and a.town == b.town and a.town == c.town)\n"
                    "assert(a.greet == print and a[print] and a.reach.Length == 1.5)\n"
                    "assert(a.reach == b.reach and type(a.null) == 'userdata' and a[a.null])\n"
                    "assert(d == Quest)");
    lua_close(game.state);
}

static void every_convention_for_tables_is_read(void **state)
{
    (void)state;
    Game game;
    load(&game, GOLDEN("lua"));
    assert_true(game.count == 2 && game.npcs[1] < 1);
    lua_rawgeti(game.state, LUA_REGISTRYINDEX, game.npcs[0]);
    lua_setglobal(game.state, "memory");
    lua_pushlightuserdata(game.state, &game.npcs[1]);
    lua_setglobal(game.state, "smith");
    run(game.state,
        "local quest = memory.active\n"
        "assert(getmetatable(quest) == Quest and getmetatable(memory) == nil)\n"
        "assert(#memory.quests == 2 and memory.quests[1] == quest and memory.quests[2] == smith)\n"
        "assert(quest.log == memory and quest.giver == smith and quest.done == false)\n"
        "assert(quest.steps == 3 and (not math.type or math.type(quest.steps) == 'integer'))\n"
        "assert(quest.reward == 3 and (not math.type or math.type(quest.reward) == 'float'))\n"
        "assert(quest.title == '\\230\\176\\180' and quest.seal == '\\0\\255')\n"
        "assert(memory.keys[smith] == -2^63 and memory.keys[quest] == 'table')\n"
        "assert(memory.keys[true] == math.huge and memory.keys[0.5] and memory.keys[7] == 0)\n"
        "assert(next(memory.empty) == nil)");
    lua_close(game.state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_convention_for_tables_is_read),
        cmocka_unit_test(shared_tables_permanents_and_userdata_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
