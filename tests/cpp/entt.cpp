// treeline/entt.hpp. It is also built without exceptions and RTTI.
#include <treeline/entt.hpp>

#include "game.hpp"

#include <map>

namespace
{

using treeline::Components;

struct Name {
    std::string text;
};
TREELINE_MEMBERS(Name, text)

struct Follows {
    entt::entity leader = entt::null;
    std::map<entt::entity, int> grudges;
    std::vector<entt::entity> friends;
};
TREELINE_MEMBERS(Follows, leader, grudges, friends)

struct Asleep {
};

struct Step {
    virtual ~Step() = default;
    virtual treeline::TypeKey treeline_type() const { return treeline::type_key<Step>(); }
    void visit(Visitor &v) { v.children("steps", steps); }

    std::vector<std::unique_ptr<Step>> steps;
};

struct Visit : Step {
    treeline::TypeKey treeline_type() const override { return treeline::type_key<Visit>(); }
    void visit(Visitor &v) { v.need("place", place); }

    entt::entity place = entt::null;
};

struct Plan {
    std::unique_ptr<Step> root;
};
TREELINE_MEMBERS(Plan, root)

struct Game : Release<> {
    Game()
        : Release(Components<Name, Follows, Asleep, Plan, int>(), Class<Step>(),
                  Class<Visit, Step>())
    {
        world.destroy(world.create());
        ada = world.create();
        inn = world.create();
        world.emplace<Name>(ada, "Ada");
        world.emplace<Name>(inn, "Inn");
        world.emplace<Asleep>(ada);
        world.emplace<int>(inn, 7);
        world.emplace<Follows>(ada, Follows{inn, {{inn, 3}, {ada, 4}}, {ada, inn}});
        auto visit = std::make_unique<Visit>();
        visit->place = inn;
        world.emplace<Plan>(ada, std::make_unique<Step>()).root->steps.push_back(std::move(visit));
    }

    entt::registry world;
    entt::entity ada, inn;
    Save file;
};

void check_copy(const entt::registry &world, const std::vector<entt::entity> &copy)
{
    assert_int_equal(copy.size(), 2);
    entt::entity ada = copy[0];
    entt::entity inn = copy[1];
    assert_true(world.get<Name>(ada).text == "Ada" && world.get<int>(inn) == 7);
    assert_true(world.all_of<Asleep>(ada) && !(world.any_of<Asleep, Follows, Plan>(inn)));
    const Follows &follows = world.get<Follows>(ada);
    assert_true(follows.leader == inn && follows.friends == copy);
    assert_true(follows.grudges == (std::map<entt::entity, int>{{inn, 3}, {ada, 4}}));
    assert_true(static_cast<Visit &>(*world.get<Plan>(ada).root->steps.at(0)).place == inn);
}

size_t count_of(const entt::registry &world)
{
    return world.storage<entt::entity>()->free_list();
}

void a_blueprint_is_pasted_many_times_into_a_running_world(void **)
{
    Game game;
    assert_ok(game.save(game.file, game.world), &game.error);
    for (size_t pastes = 1; pastes <= 3; pastes++) {
        std::vector<entt::entity> copy;
        assert_ok(game.load(game.file, treeline::entities(game.world, copy)), &game.error);
        check_copy(game.world, copy);
        assert_int_equal(count_of(game.world), 2 + 2 * pastes);
    }
    check_copy(game.world, {game.ada, game.inn});
}

void a_reference_to_a_destroyed_entity_is_null(void **)
{
    Game game;
    game.world.destroy(game.inn);
    (void)game.world.create(); // It has the inn's index.
    entt::registry loaded;
    assert_ok(game.save(game.file, game.world) && game.load(game.file, loaded), &game.error);
    const Follows &follows = *loaded.storage<Follows>().begin();
    assert_true(follows.leader == entt::null && follows.friends.at(1) == entt::null);
    assert_int_equal(follows.grudges.size(), 1);
}

void a_part_that_refers_outside_itself_is_refused(void **)
{
    Game game;
    assert_false(game.save(game.file, treeline::entities(game.world, std::array{game.ada})));
    assert_error(&game.error, TL_ERR_MISSING, "Entity 1", "Follows");
}

void a_failed_load_leaves_the_world_as_it_was(void **)
{
    Game game;
    assert_ok(game.save(game.file, game.world), &game.error);
    game.file.file.size -= 8;
    assert_false(game.load(game.file, game.world));
    assert_int_equal(count_of(game.world), 2);
    assert_int_equal(game.world.storage<Name>().size(), 2);
}

void check_follower(int &calls, entt::registry &world, entt::entity entity)
{
    calls += world.valid(world.get<Follows>(entity).leader);
}

void listeners_and_systems_see_only_whole_components(void **)
{
    Game game;
    assert_ok(game.save(game.file, game.world), &game.error);
    entt::registry watched;
    int calls = 0;
    watched.on_construct<Follows>().connect<check_follower>(calls);
    assert_ok(game.load(game.file, watched), &game.error);
    assert_int_equal(calls, 1);

    entt::registry running;
    std::vector<entt::entity> copy;
    treeline::Loader loader(game.file.source(), game.classes);
    loader.into(treeline::entities(running, copy));
    while (loader.step(0) == TL_MORE)
        for (auto [entity, follows] : running.view<Follows>().each())
            assert_true(running.valid(follows.leader));
    assert_ok(loader.close(&game.error), &game.error);
    check_copy(running, copy);
}

struct Title {
    std::string text;
    int rank = 5;
};
TREELINE_MEMBERS(Title, text, rank)

struct Hunger {
    float level = 0;
};
TREELINE_MEMBERS(Hunger, level)

void components_are_added_changed_and_removed(void **)
{
    Game game;
    assert_ok(game.save(game.file, game.world), &game.error);
    auto next = Components<Hunger, Title, Asleep, Follows>().name<Title>("Title", "Name");
    Release<> strict{next};
    Release<> patched{next.retired("Plan").retired("i32")};
    entt::registry world;
    assert_false(strict.load(game.file, world));
    assert_error(&strict.error, TL_ERR_UNKNOWN, "Plan", "retired");
    std::vector<entt::entity> copy;
    assert_ok(patched.load(game.file, treeline::entities(world, copy)), &patched.error);
    assert_true(world.get<Title>(copy.at(0)).text == "Ada" && world.get<Title>(copy[0]).rank == 5);
    assert_true(world.get<Follows>(copy[0]).leader == copy.at(1) && world.view<Hunger>().empty());
}

struct Camera {
    entt::entity focus = entt::null;
};
TREELINE_MEMBERS(Camera, focus)

void other_roots_may_refer_to_entities(void **)
{
    Game game;
    game.classes.add(Class<Camera>());
    entt::registry world;
    Camera camera;
    assert_ok(game.save(game.file, game.world, Camera{game.inn}) &&
                  game.load(game.file, camera, world),
              &game.error);
    assert_int_equal(world.get<int>(camera.focus), 7);
    assert_false(game.save(game.file, Camera{game.inn}, game.world));
    assert_error(&game.error, TL_ERR_USAGE, "Camera", "focus", "give that to `add_tree`");
}

void a_pool_that_was_not_listed_is_not_lost_in_silence(void **)
{
    Game game;
    game.world.emplace<Hunger>(game.ada);
    assert_false(game.save(game.file, game.world));
    assert_error(&game.error, TL_ERR_USAGE, "Hunger", "`transient`");
    Release<> aware{Components<Name, Asleep, int>().transient<Hunger, Follows, Plan>()};
    assert_ok(aware.save(game.file, game.world), &aware.error);
}

void a_save_in_steps_has_the_entities_that_die_meanwhile(void **)
{
    for (int steps = 0; steps < 24; steps++) {
        Game game;
        game.save_options.check_notices = steps % 2;
        treeline::Saver saver(game.file.sink(), game.classes, game.save_options);
        saver.begin_trees(game.world);
        for (int i = 0; i < steps / 2; i++)
            saver.step(0);
        saver.touch(game.inn);
        game.world.destroy(game.inn);
        entt::entity newcomer = game.world.create();
        game.world.emplace<Name>(newcomer, "Newcomer");
        saver.touch(newcomer);
        saver.step(0);
        saver.touch(game.ada);
        game.world.remove<Plan, Asleep>(game.ada);
        assert_ok(saver.commit(&game.error), &game.error);
        std::vector<entt::entity> copy;
        assert_ok(game.load(game.file, treeline::entities(game.world, copy)), &game.error);
        check_copy(game.world, copy);
    }
}

} // namespace

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blueprint_is_pasted_many_times_into_a_running_world),
        cmocka_unit_test(a_reference_to_a_destroyed_entity_is_null),
        cmocka_unit_test(a_part_that_refers_outside_itself_is_refused),
        cmocka_unit_test(a_failed_load_leaves_the_world_as_it_was),
        cmocka_unit_test(listeners_and_systems_see_only_whole_components),
        cmocka_unit_test(components_are_added_changed_and_removed),
        cmocka_unit_test(other_roots_may_refer_to_entities),
        cmocka_unit_test(a_pool_that_was_not_listed_is_not_lost_in_silence),
        cmocka_unit_test(a_save_in_steps_has_the_entities_that_die_meanwhile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
