/* Saves a table to the first file named, and requires that it and all the others load as that
 * table. tests/platforms/run names those that other versions of Lua have saved. */
#include "lua/game.h"
#include "support/files.h"

#include <stdlib.h>

static char **paths;

static const char table[] =
    "local quest = {giver = a, steps = {1, 2.5, -2^53, 1e300}, done = print}\n"
    "t = {quest, quest, [b] = '\\0\\255', [0.5] = true, [-7] = 2^40}\n"
    "quest.log = t";

static void a_save_crosses_between_versions(void **state)
{
    rig *r = *state;
    game.options.permanents = refer_to("return {print = print}");
    assert_ok(save(r, table), &r->error);
    write_file(paths[0], r->file.data, r->file.size);
    for (char **path = paths; *path; path++) {
        game.npc_count = 0;
        game.lua = tl_lua_create(game.state, &game.options);
        assert_ok(tl_load(*path, r->classes, r, NULL, &r->error), &r->error);
        tl_lua_destroy(game.lua);
        check("local quest = t[1] assert(#t == 2 and t[2] == quest and quest.log == t)\n"
              "assert(quest.giver == a and quest.done == print and t[b] == '\\0\\255' and t[0.5])\n"
              "assert(t[-7] == 2^40 and #quest.steps == 4)\n"
              "for i, step in ipairs(old[1].steps) do assert(quest.steps[i] == step) end");
    }
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {LUA_TEST(a_save_crosses_between_versions)};
    paths = arguments + 1;
    return count < 2 ? EXIT_FAILURE : cmocka_run_group_tests(tests, NULL, NULL);
}
