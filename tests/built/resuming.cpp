// The example's engine, resumed at every tick and across patches.
#define main example_main
#include "asset_trees.cpp" // NOLINT(bugprone-suspicious-include)
#undef main

#include "cpp/game.hpp"

namespace
{

const char day[] =
    "Sequence day ( Act wake ( ) Parallel work ( Act stir ( ) Sequence oven ( Act heat ( ) "
    "Act bake ( ) ) Act stir ( ) ) Pass rest ( Act nap ( ) ) )";

struct Game : Release<> {
    Game() { describe(classes); }

    // What is done from the save to the end of the day.
    std::string resume(int ticks, const char *patched)
    {
        assets["cook"] = day;
        Agent cook("cook");
        for (; ticks > 0; ticks--)
            cook.tree->tick(cook);
        done_before = std::exchange(cook.deeds, "");
        assert_ok(save(file, cook), &error);
        assets["cook"] = patched;
        assert_ok(load(file, loaded), &error);
        while (!loaded->tree->tick(*loaded))
            continue;
        return loaded->deeds;
    }

    Save file;
    std::unique_ptr<Agent> loaded;
    std::string done_before;
};

void a_day_resumed_at_any_tick_ends_as_the_unbroken_one(void **)
{
    Game game;
    std::string whole = game.resume(0, day);
    for (int ticks = 1; ticks < 8; ticks++) {
        std::string rest = game.resume(ticks, day);
        assert_string_equal((game.done_before + rest).c_str(), whole.c_str());
    }
}

void only_the_branch_that_a_patch_has_broken_starts_again(void **)
{
    Game game;
    assert_string_equal(
        game.resume(5,
                    "Sequence day ( Act wake ( ) Parallel work ( Act stir ( ) "
                    "Sequence oven ( Act heat ( ) Pass slowly ( Act bake ( ) ) ) Act stir ( ) ) )")
            .c_str(),
        "heat2 heat1 bake2 bake1 ");
    const char inserted[] =
        "Sequence day ( Parallel work ( Act stir ( ) Sequence oven ( Act bake ( ) ) "
        "Act stir ( ) Act sing ( ) ) )";
    assert_string_equal(game.resume(5, inserted).c_str(), "bake1 sing2 sing1 ");
}

struct Gem {
    int carats = 0;
    Agent *owner = nullptr;
};
TREELINE_MEMBERS(Gem, carats, owner)

void an_unknown_type_on_a_blackboard_is_refused_skipped_or_kept(void **)
{
    assets["cook"] = day;
    Agent cook("cook");
    cook.blackboard = {{"gem", Gem{3, &cook}}, {"age", 40}, {"nothing", {}}};
    Game plain;
    Game modded;
    modded.classes.any<Gem>();
    assert_false(plain.save(plain.file, cook));
    assert_error(&plain.error, TL_ERR_USAGE, "Agent 1.blackboard", "Registry::any");
    assert_ok(modded.save(modded.file, cook), &modded.error);

    assert_false(plain.load(modded.file, plain.loaded));
    assert_error(&plain.error, TL_ERR_UNKNOWN, "Agent 1.blackboard", "\"Gem\"");
    plain.load_options.unknown_fields = TL_UNKNOWN_SKIP;
    assert_ok(plain.load(modded.file, plain.loaded), &plain.error);
    assert_false(plain.loaded->blackboard.at("gem").has_value());

    std::unique_ptr<tl_kept, void (*)(tl_kept *)> kept(tl_kept_create(nullptr), tl_kept_destroy);
    plain.load_options.unknown_fields = TL_UNKNOWN_KEEP;
    plain.save_options.kept = plain.load_options.kept = kept.get();
    assert_ok(plain.load(modded.file, plain.loaded), &plain.error);
    plain.loaded->blackboard["added"] = std::string("text");
    assert_ok(plain.save(plain.file, plain.loaded), &plain.error);
    assert_ok(modded.load(plain.file, modded.loaded), &modded.error);
    auto &board = modded.loaded->blackboard;
    assert_true(std::any_cast<Gem>(board.at("gem")).owner == modded.loaded.get());
    assert_true(std::any_cast<int>(board.at("age")) == 40 && board.size() == 4);
}

struct Leaf {
    void visit(Visitor &v) { above = v.parent<Script>(); }
    Script *above = nullptr;
};

void a_visit_finds_its_parent_and_create_may_drop_a_node(void **)
{
    int turn = 0;
    Release<> game{Class<Script>(), Class<Leaf>().create([&](tl_call *call) {
                       if (++turn == 1)
                           tl_call_drop(call, "out of season");
                       return std::make_unique<Leaf>();
                   })};
    std::vector<std::unique_ptr<Leaf>> leaves;
    Script tree{[&](Visitor &v) { v.children("leaves", leaves); }};
    leaves.push_back(std::make_unique<Leaf>());
    leaves.push_back(std::make_unique<Leaf>());
    Save file;
    assert_ok(game.save(file, tree), &game.error);
    assert_ptr_equal(leaves[1]->above, &tree);
    treeline::Loader loader(file.source(), game.classes);
    assert_ok(loader.into(tree).run(&game.error), &game.error);
    assert_true(leaves.size() == 1 && leaves[0]->above == &tree);
    assert_true(loader.losses.at(0).second.find("out of season") != std::string::npos);
}

} // namespace

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_day_resumed_at_any_tick_ends_as_the_unbroken_one),
        cmocka_unit_test(only_the_branch_that_a_patch_has_broken_starts_again),
        cmocka_unit_test(an_unknown_type_on_a_blackboard_is_refused_skipped_or_kept),
        cmocka_unit_test(a_visit_finds_its_parent_and_create_may_drop_a_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
