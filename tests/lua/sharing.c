/* Tables that several fields share. Scripts find each agent's two in `mind` and `diary`. */
#include "lua/game.h"

#include <stdio.h>

enum {
    AGENTS = 40
};

typedef struct Agent {
    int mind, diary;
} Agent;

static Agent agents[AGENTS];
static size_t made;
static bool reads_minds;
static uint64_t dropped; /* A bit for each agent. */

static tl_object create(tl_call *call, void *user)
{
    (void)user;
    if (dropped >> made & 1)
        tl_call_drop(call, "it has retired");
    agents[made] = (Agent){0};
    return tl_object_of(&agents[made++]);
}

static void visit(tl_call *call, void *user, tl_object object)
{
    (void)user;
    Agent *agent = tl_pointer(object);
    if (reads_minds)
        tl_lua_visit(call, game.lua, "mind", &agent->mind);
    tl_lua_visit(call, game.lua, "diary", &agent->diary);
}

/* Each mind has a friend, and all diaries have one world. */
static void begin_game(rig *r)
{
    ADD(r, .name = "Agent", .create = create, .visit = visit, .referable = true);
    reads_minds = true;
    dropped = 0;
    run("mind, diary, world = {}, {}, {day = 1, king = a, lore = ('x'):rep(500)}\n"
        "for i = 1, 40 do mind[i] = {number = i, world = world} diary[i] = {world} end\n"
        "for i = 1, 40 do mind[i].friend = mind[i % 40 + 1] end");
    for (size_t i = 0; i < AGENTS; i++) {
        char script[32];
        snprintf(script, sizeof script, "return mind[%zu]", i + 1);
        agents[i].mind = refer_to(script);
        snprintf(script, sizeof script, "return diary[%zu]", i + 1);
        agents[i].diary = refer_to(script);
    }
    game.lua = tl_lua_create(game.state, &game.options);
}

static tl_saver *list_all(rig *r, bool in_steps)
{
    tl_saver *saver = rig_saver(r);
    for (size_t i = 0; i < AGENTS; i++)
        (in_steps ? tl_saver_begin_trees
                  : tl_saver_add_trees)(saver, "Agent", (const void *)&(Agent *){&agents[i]}, 1);
    tl_saver_add_tree(saver, "Npc", &game.npcs[0]);
    return saver;
}

static void load_and_run(rig *r, const char *script)
{
    made = game.npc_count = 0;
    assert_loads(r);
    run("mind, diary = {}, {}");
    for (int i = 0; i < 2 * AGENTS; i++) {
        int table = i % 2 ? agents[i / 2].diary : agents[i / 2].mind;
        if (table <= 0)
            continue;
        lua_getglobal(game.state, i % 2 ? "diary" : "mind");
        lua_rawgeti(game.state, LUA_REGISTRYINDEX, table);
        lua_rawseti(game.state, -2, i / 2 + 1);
        lua_pop(game.state, 1);
    }
    run(script);
}

static const char as_at_first[] =
    "local world = diary[1][1] assert(world.day == 1 and world.king == a)\n"
    "for i = 1, 40 do\n"
    "  assert(mind[i].number == i and mind[i].friend == mind[i % 40 + 1])\n"
    "  assert(mind[i].world == world and diary[i][1] == world)\n"
    "end";

static size_t bytes_of_nodes(rig *r)
{
    tl_reader *reader =
        tl_reader_open_source(&(tl_source){.data = r->file.data, .size = r->file.size}, NULL);
    size_t size = 0;
    for (const tl_node *node; tl_reader_next(reader, &node);)
        for (size_t i = 0; i < node->layout->field_count; i++)
            size += tl_value_cbor(tl_node_field(node, i)).size;
    assert_ok(tl_reader_close(reader, &r->error), &r->error);
    return size;
}

/* The one tl_lua serves them all. */
static void tables_stay_one_and_take_little_room(void **state)
{
    rig *r = *state;
    begin_game(r);
    for (int round = 0; round < 2; round++) {
        assert_ok(tl_saver_commit(list_all(r, false), &r->error), &r->error);
        assert_at_most(bytes_of_nodes(r), 4 * 500 + 200 * AGENTS);
        load_and_run(r, as_at_first);
    }
}

static void note_loss(void *user, tl_loss loss, const tl_error *cause)
{
    if (loss == TL_LOSS_FIELD)
        rig_log(user, "%s", cause->message);
}

static void a_field_that_is_not_read_costs_the_others_nothing(void **state)
{
    rig *r = *state;
    begin_game(r);
    assert_ok(tl_saver_commit(list_all(r, false), &r->error), &r->error);
    reads_minds = false;
    r->load.unknown_fields = TL_UNKNOWN_KEEP;
    r->save.kept = r->load.kept = tl_kept_create(NULL);
    load_and_run(r, "assert(diary[40][1].day == 1 and diary[40][1] == diary[1][1])\n"
                    "diary[1][1] = {day = 2}");
    assert_ok(tl_saver_commit(list_all(r, false), &r->error), &r->error);
    tl_kept_destroy(r->load.kept);
    r->save.kept = r->load.kept = NULL;
    reads_minds = true;
    r->load.unknown_fields = TL_UNKNOWN_REFUSE;
    load_and_run(r, "assert(diary[1][1].day == 2 and diary[2][1].day == 1)\n"
                    "assert(mind[7].world.day == 1 and mind[7].friend == mind[8])");
}

static void a_table_that_went_with_dropped_nodes_is_never_silently_empty(void **state)
{
    rig *r = *state;
    begin_game(r);
    assert_ok(tl_saver_commit(list_all(r, false), &r->error), &r->error);
    for (dropped = 1; dropped <= 2; dropped++)
        load_and_run(r, "assert(mind[3].number == 3 and diary[9][1].day == 1)");
    made = game.npc_count = 0;
    assert_load_fails(r, TL_ERR_MISSING, "Agent.", "set `on_loss`");
    r->load.on_loss = note_loss;
    load_and_run(r, "assert(next(mind[3]) == nil)");
    assert_non_null(strstr(r->log, "table that fields share is empty"));
}

static void a_save_in_steps_has_them_as_they_were(void **state)
{
    rig *r = *state;
    begin_game(r);
    for (int steps = 0; steps < 60; steps += 3) {
        r->save.check_notices = steps % 2;
        tl_saver *saver = list_all(r, true);
        for (int i = 0; i < steps; i++)
            tl_saver_step(saver, 0);
        for (size_t i = AGENTS; i-- > 0;)
            tl_saver_touch(saver, "Agent", &agents[i]);
        run("diary[1][1].day, mind[40].friend = 2, nil");
        assert_ok(tl_saver_commit(saver, &r->error), &r->error);
        load_and_run(r, as_at_first);
    }
    r->save.check_notices = false;
    tl_saver *saver = list_all(r, true);
    tl_saver_touch(saver, "Agent", &agents[9]);
    run("diary[1][1].day = 2");
    assert_save_fails(r, tl_saver_commit(saver, &r->error), TL_ERR_USAGE, "mind.world has changed",
                      "touch every");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LUA_TEST(tables_stay_one_and_take_little_room),
        LUA_TEST(a_field_that_is_not_read_costs_the_others_nothing),
        LUA_TEST(a_table_that_went_with_dropped_nodes_is_never_silently_empty),
        LUA_TEST(a_save_in_steps_has_them_as_they_were),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
