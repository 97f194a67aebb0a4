// The engine's ways: contexts, pools, handles, catalogs and private constructors.
#include "game.hpp"

#include <map>
#include <set>

namespace
{

struct Kind {
    std::string name;
};

enum class Handle : uint32_t {
    none = ~0U
};

struct Beast {
    std::string name;
    const Kind *kind = nullptr;
    Handle mate = Handle::none;
    std::set<Handle> herd;
};
TREELINE_MEMBERS(Beast, name, kind, mate, herd)

struct Bullet {
    int speed = 0;
};
TREELINE_MEMBERS(Bullet, speed)

struct World {
    std::vector<Beast> beasts; // They move as it grows.
    std::deque<Bullet> pool;
    int in_use = 0;
    int scale = 1;

    Handle spawn()
    {
        beasts.emplace_back();
        beasts.shrink_to_fit();
        return static_cast<Handle>(beasts.size() - 1);
    }
    Beast *find(Handle handle) { return &beasts.at(static_cast<size_t>(handle)); }
    Bullet *take() { return in_use++, &pool.emplace_back(); }
};

const Kind kinds[] = {{"wolf"}, {"deer"}};

const Kind *find_kind(std::string_view name)
{
    const Kind *found = std::find_if(std::begin(kinds), std::end(kinds),
                                     [&](const Kind &kind) { return kind.name == name; });
    return found == std::end(kinds) ? nullptr : found;
}

void handles_are_remapped_although_their_objects_move(void **)
{
    Release<World> game{Class<Beast>().handle(&World::spawn, &World::find, Handle::none)};
    game.classes.catalog<Kind>("kinds", find_kind, &Kind::name);
    World world;
    game.context = &world;
    std::vector herd{world.spawn(), world.spawn()};
    world.beasts = {{"Ash", &kinds[1], herd[1], {herd[0], herd[1]}},
                    {"Elm", nullptr, Handle::none, {}}};
    Save file;
    std::vector<Handle> pasted;
    assert_ok(game.save(file, herd) && game.load(file, pasted), &game.error);
    assert_true(pasted == (std::vector{Handle{2}, Handle{3}}));
    const Beast &ash = world.beasts.at(2);
    assert_true(ash.name == "Ash" && ash.kind == &kinds[1] && ash.mate == pasted[1]);
    assert_true(ash.herd == std::set(pasted.begin(), pasted.end()));
    assert_true(world.beasts.at(3).mate == Handle::none && !world.beasts[3].kind);

    game.context = nullptr;
    assert_false(game.load(file, pasted));
    assert_error(&game.error, TL_ERR_USAGE, "World", "not the context");
}

struct GiveBack {
    World *world;
    void operator()(Bullet * /*bullet*/) const { world->in_use--; }
};

struct Gun {
    std::vector<std::unique_ptr<Bullet, GiveBack>> loaded;
    std::shared_ptr<Bullet> tracer;
};

constexpr auto treeline_members(treeline::For<Gun> /*type*/)
{
    return std::make_tuple(treeline::children("loaded", &Gun::loaded),
                           treeline::field("tracer", &Gun::tracer));
}

void a_pool_gets_back_all_that_it_gave(void **)
{
    auto take = [](World &world) {
        return std::unique_ptr<Bullet, GiveBack>(world.take(), {&world});
    };
    Release<World> game{Class<Gun>(), Class<Bullet>().create(take)};
    World world;
    game.context = &world;
    Save file;
    {
        Gun gun;
        Gun back;
        gun.loaded.push_back(take(world));
        gun.loaded[0]->speed = 9;
        gun.tracer = take(world);
        assert_ok(game.save(file, gun) && game.load(file, back), &game.error);
        assert_true(back.loaded.at(0)->speed == 9 && back.tracer && world.in_use == 4);
    }
    assert_int_equal(world.in_use, 0);
    {
        Gun back;
        file.file.size -= 8;
        assert_false(game.load(file, back));
    }
    assert_int_equal(world.in_use, 0);

    auto by_new = std::make_unique<Bullet>();
    game.classes.add(Class<Script>());
    assert_false(game.save(file, field(by_new)));
    assert_error(&game.error, TL_ERR_USAGE, "cannot own a Bullet", "`create`");
}

void plain_pointers_go_back_through_destroy(void **)
{
    Release<World> game{Class<Script>(),
                        Class<Bullet>().create(&World::take).destroy([](World &world, Bullet *) {
                            world.in_use--;
                        })};
    World world;
    game.context = &world;
    auto bullet = std::make_shared<Bullet>();
    Script script = field(bullet);
    Save file;
    assert_ok(game.save(file, script) && game.load(file, script), &game.error);
    assert_true(bullet.get() == &world.pool.at(0) && world.in_use == 1);
    bullet.reset();
    assert_int_equal(world.in_use, 0);
}

class Sealed
{
public:
    static std::unique_ptr<Sealed> make(World &world, int size)
    {
        return std::unique_ptr<Sealed>(new Sealed(world, size));
    }

    World &world;
    const int size;
    int seen_scale = 0;

private:
    friend struct treeline::Access;

    Sealed(World &its_world, int its_size) : world(its_world), size(its_size) {}

    void visit(Visitor &v)
    {
        int copy = size;
        v.field("size", copy);
        seen_scale = v.context<World>()->scale;
        assert_null(v.context<Bullet>());
    }
};

void roots_need_no_common_base_and_constructors_may_be_private(void **)
{
    Release<World> game{Class<Bullet>(),
                        Class<Sealed>().constructor<World &, int>(treeline::from_context, "size")};
    World world;
    World other;
    other.scale = 3;
    Save file;
    game.context = &world;
    assert_ok(game.save(file, Bullet{1}, Sealed::make(world, 7)), &game.error);
    game.context = &other;
    std::unique_ptr<Sealed> sealed;
    std::deque<std::unique_ptr<Bullet>> bullets;
    assert_ok(game.load(file, sealed, bullets), &game.error);
    assert_true(&sealed->world == &other && sealed->size == 7 && sealed->seen_scale == 3);
    assert_int_equal(bullets.at(0)->speed, 1);

    assert_false(game.load(file, sealed));
    assert_error(&game.error, TL_ERR_WRONG_CLASS, "Bullet", "`into`");
}

struct Tile {
    uint32_t north = 0;
    int kind = 0;

    void visit(Visitor &v)
    {
        v.link<Tile>("north", north);
        v.catalog("kind", kind, "numbers");
    }
};

void integers_can_be_handles_and_catalog_entries(void **)
{
    std::map<uint32_t, Tile> tiles{{10, {20, 2}}, {20, {0, 1}}};
    uint32_t last = 20;
    Release<> game{Class<Tile>().handle<uint32_t>(
        [&] { return tiles[++last], last; }, [&](uint32_t handle) { return &tiles.at(handle); })};
    tl_catalog numbers{};
    numbers.name = "numbers";
    numbers.name_of = [](void *, tl_object entry) {
        return entry == 1 ? "one" : entry ? "two" : nullptr;
    };
    numbers.find = [](void *, const char *name, tl_object *entry) {
        return *entry = *name == 'o' ? 1 : 2, true;
    };
    tl_registry_add_catalog(game.classes.get(), &numbers);
    Save file;
    treeline::Saver saver(file.sink(), game.classes);
    tl_saver_add_handle(saver.get(), "Tile", 10);
    tl_saver_add_handle(saver.get(), "Tile", 20);
    assert_ok(saver.commit(&game.error), &game.error);
    tl_source source = file.source();
    tl_loader *loader = tl_loader_open_source(&source, game.classes.get(), nullptr, nullptr);
    tl_loader_step(loader, TL_NO_DEADLINE);
    assert_ok(tl_loader_close(loader, &game.error), &game.error);
    assert_true(tiles.at(21).north == 22 && tiles[21].kind == 2 && tiles.at(22).north == 0);
}

void handle_zero_is_not_taken_for_none_on_a_guess(void **)
{
    Release<World> game{Class<Beast>().handle<Handle>(&World::spawn, &World::find)};
    World world;
    game.context = &world;
    Save file;
    assert_false(game.save(file, std::vector{world.spawn()}));
    assert_error(&game.error, TL_ERR_USAGE, "handle 0 of Beast");
}

void each_argument_of_a_save_goes_to_the_same_argument_of_the_load(void **)
{
    Release<> game{Class<Bullet>()};
    using Bullets = std::vector<std::shared_ptr<Bullet>>;
    std::unique_ptr<Bullet> none;
    Bullets flying{std::make_shared<Bullet>(Bullet{1})};
    Bullets spent{std::make_shared<Bullet>(Bullet{2})};
    Bullet held{3};
    Save file;
    assert_ok(treeline::save(file.sink(), game.classes, &game.error, none, flying, Bullet{4}, spent,
                             held),
              &game.error);
    flying = spent = {};
    held = {};
    std::unique_ptr<Bullet> fourth;
    assert_ok(
        treeline::load(file.source(), game.classes, &game.error, none, flying, fourth, spent, held),
        &game.error);
    assert_true(!none && flying.size() == 1 && spent.at(0)->speed == 2);
    assert_true(fourth->speed == 4 && held.speed == 3);

    assert_ok(game.save(file, flying, spent), &game.error);
    assert_false(game.load(file, flying, spent));
    assert_error(&game.error, TL_ERR_USAGE, "two places", "names");
}

struct Twin {
    explicit Twin(Twin *its_other) : other(its_other) {}
    Twin *other;
};
TREELINE_MEMBERS(Twin, other)

void constructors_that_need_each_other_fail_the_save(void **)
{
    Release<> game{Class<Twin>().constructor<Twin *>("other")};
    Twin first(nullptr);
    Twin second(&first);
    Save file;
    assert_ok(game.save(file, first, second), &game.error);
    first.other = &second;
    assert_false(game.save(file, first, second));
    assert_error(&game.error, TL_ERR_CIRCLE, "Twin");
}

} // namespace

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(handles_are_remapped_although_their_objects_move),
        cmocka_unit_test(a_pool_gets_back_all_that_it_gave),
        cmocka_unit_test(plain_pointers_go_back_through_destroy),
        cmocka_unit_test(roots_need_no_common_base_and_constructors_may_be_private),
        cmocka_unit_test(integers_can_be_handles_and_catalog_entries),
        cmocka_unit_test(handle_zero_is_not_taken_for_none_on_a_guess),
        cmocka_unit_test(each_argument_of_a_save_goes_to_the_same_argument_of_the_load),
        cmocka_unit_test(constructors_that_need_each_other_fail_the_save),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
