// Classes, their constructors and their children.
#include <treeline.hpp>

#include <stdexcept>

#include "support/check.h"

namespace
{

using treeline::Class;
using treeline::Visitor;

int alive = 0;

struct Thing {
    Thing() { alive++; }
    Thing(const Thing &) = delete;
    Thing &operator=(const Thing &) = delete;
    virtual ~Thing() { alive--; }
    virtual void visit(Visitor &v) { v.field("name", name); }

    std::string name;
};

struct Holder {
    virtual ~Holder() = default;
    void visit(Visitor &v) { v.was("stuff").children("items", items); }

    std::vector<std::unique_ptr<Thing>> items;
};

// Thing is not at the start of a Chest.
struct Chest : Holder, Thing {
    void visit(Visitor &v) override
    {
        v.child("lock", lock);
        v.link("key", key);
    }

    std::unique_ptr<Thing> lock;
    Thing *key = nullptr;
};

// Its `visit` runs whichever script the test has set.
struct Probe : Thing {
    void visit(Visitor &v) override { script(*this, v); }

    static inline std::function<void(Probe &, Visitor &)> script;
    int number = 0;
    std::vector<Thing *> links;
    std::vector<std::unique_ptr<Thing>> items;
};

struct Game {
    Game()
    {
        classes.add(Class<Thing>("Thing"));
        classes.add(Class<Holder>("Holder"));
        classes.add(Class<Chest, Holder, Thing>("Chest"));
        classes.add(Class<Probe, Thing>("Probe"));
    }
    Game(const Game &) = delete;
    Game &operator=(const Game &) = delete;
    ~Game() { tl_buffer_release(&file); }

    template <class... Roots>
    bool save(const Roots &...trees)
    {
        tl_buffer_release(&file);
        tl_sink sink{};
        sink.buffer = &file;
        treeline::Saver saver(sink, classes, save_options);
        (saver.add_tree(trees), ...);
        return saver.commit(&error);
    }

    tl_source source() const
    {
        tl_source source{};
        source.data = file.data;
        source.size = file.size;
        return source;
    }

    bool load()
    {
        treeline::Loader<Thing> loader(source(), classes);
        bool ok = loader.run(&error);
        roots = std::move(loader.roots);
        return ok;
    }

    template <class T>
    T &root(size_t index)
    {
        return dynamic_cast<T &>(*roots.at(index));
    }

    treeline::Registry classes;
    tl_save_options save_options{};
    tl_buffer file{};
    tl_error error{};
    std::vector<std::unique_ptr<Thing>> roots;
};

template <class T = Thing>
std::unique_ptr<T> make(const char *name)
{
    auto thing = std::make_unique<T>();
    thing->name = name;
    return thing;
}

enum class Mood : uint8_t {
    calm,
    wild = 200
};
const tl_enum_value moods[] = {{"calm", 0, nullptr}, {"wild", 200, nullptr}};

struct Step {
    void visit(Visitor &v)
    {
        v.field("words", words);
        v.link("to", to);
    }

    std::vector<std::string> words;
    const Thing *to = nullptr;
};

struct Values : Thing {
    void visit(Visitor &v) override
    {
        v.field("flag", flag);
        v.field("big", big);
        v.field("numbered", numbered);
        v.field("named", named, moods);
        v.bytes("blob", blob);
        v.field("floats", floats);
        v.field("grid", grid);
        v.field("steps", steps);
        v.weak_link("friends", friends);
        v.weak_need("needs", needs);
    }

    bool flag = false;
    uint64_t big = 0;
    Mood numbered = Mood::calm, named = Mood::calm;
    std::string blob;
    std::vector<float> floats{9, 9, 9};
    std::array<std::array<int8_t, 2>, 2> grid{};
    std::vector<Step> steps;
    std::map<std::string, std::vector<Thing *>> friends{{"default", {}}};
    std::vector<Thing *> needs;
};

void values_and_containers_come_back(void **)
{
    Game game;
    game.classes.add(Class<Values, Thing>("Values"));
    Values saved;
    Chest chest;
    Thing unsaved;
    saved.name = std::string("a\0b", 3);
    saved.flag = true;
    saved.big = UINT64_MAX;
    saved.numbered = saved.named = Mood::wild;
    saved.blob = "\xff\xfe";
    saved.floats = {0.5F};
    saved.grid = {{{1, -2}, {3, -4}}};
    saved.steps = {{{"to", "the"}, &chest}, {{}, nullptr}};
    saved.friends = {{"old", {&unsaved, &chest, &saved}}};
    saved.needs = {&chest, &unsaved};
    assert_ok(game.save(saved, chest) && game.load(), &game.error);

    auto &got = game.root<Values>(0);
    Thing *new_chest = game.roots[1].get();
    assert_true(got.name == saved.name && got.flag && got.big == saved.big &&
                got.blob == saved.blob);
    assert_true(got.numbered == Mood::wild && got.named == Mood::wild);
    assert_true(got.floats == saved.floats && got.grid == saved.grid);
    assert_true(got.steps.at(0).words == saved.steps[0].words && got.steps[0].to == new_chest);
    assert_true(got.friends.size() == 1);
    assert_true((got.friends["old"] == std::vector<Thing *>{nullptr, new_chest, &got}));
    assert_true((got.needs == std::vector<Thing *>{new_chest, nullptr}));
}

void children_return_to_their_members_in_order(void **)
{
    Game game;
    Chest chest;
    chest.lock = make("lock");
    chest.items.push_back(make("first"));
    chest.items.push_back(nullptr);
    chest.items.push_back(make<Chest>("box"));
    chest.key = chest.items[2].get();
    dynamic_cast<Chest &>(*chest.key).items.push_back(make("inner"));
    assert_ok(game.save(static_cast<const Thing &>(chest)) && game.load(), &game.error);

    auto &got = game.root<Chest>(0);
    assert_true(got.lock->name == "lock" && got.items.size() == 2 && got.items[0]->name == "first");
    assert_ptr_equal(got.key, got.items[1].get());
    assert_true(dynamic_cast<Chest &>(*got.key).items.at(0)->name == "inner");
}

void a_vector_of_links_may_grow_before_they_are_filled(void **)
{
    Game game;
    Probe::script = [](Probe &probe, Visitor &v) {
        if (v.link("links", probe.links) && v.loading())
            probe.links.resize(1000);
    };
    Probe probe;
    Thing later;
    probe.links = {&later};
    assert_ok(game.save(probe, later) && game.load(), &game.error);
    assert_ptr_equal(game.root<Probe>(0).links[0], game.roots[1].get());
}

void a_visit_that_reads_what_it_did_not_write_is_an_error_at_that_field(void **)
{
    Game game;
    Probe::script = [](Probe &probe, Visitor &v) { v.field("size", probe.number); };
    assert_ok(game.save(Probe()), &game.error);
    Probe::script = [](Probe &probe, Visitor &v) { v.field("size", probe.name); };
    assert_false(game.load());
    assert_error(&game.error, TL_ERR_TYPE, "Probe 1.size");
    Probe::script = [](Probe &probe, Visitor &v) { v.field("sise", probe.number); };
    assert_false(game.load());
    assert_error(&game.error, TL_ERR_UNKNOWN, "Probe 1.size");
}

void a_map_with_a_key_twice_is_an_error(void **)
{
    Game game;
    Probe::script = [](Probe &probe, Visitor &v) {
        std::map<int, int> pairs;
        size_t count = 2;
        if (v.loading())
            v.field("map", pairs);
        if (v.saving() && tl_visit_begin_map(v.call(), "map", &count)) {
            for (size_t i = 0; i < 2 * count; i++)
                v.field(nullptr, probe.number);
            tl_visit_end(v.call());
        }
    };
    assert_ok(game.save(Probe()), &game.error);
    assert_false(game.load());
    assert_error(&game.error, TL_ERR_DUPLICATE, "Probe 1.map");
}

int countdown = 0;

void maybe_throw()
{
    if (--countdown == 0)
        throw std::runtime_error("bang");
}

struct Fragile : Probe {
    Fragile() { maybe_throw(); }
    void visit(Visitor & /*v*/) override { maybe_throw(); }
};

void an_exception_anywhere_is_an_error_and_leaks_nothing(void **)
{
    Game game;
    game.classes.add(Class<Fragile, Probe>("Fragile")
                         .finish([](Fragile &) { maybe_throw(); })
                         .identify([](const Fragile &, tl_identity &) { maybe_throw(); }));
    Probe::script = [](Probe &probe, Visitor &v) { v.children("items", probe.items); };
    countdown = 0;
    Fragile root;
    root.items.push_back(make<Fragile>("a"));
    root.items.push_back(make<Fragile>("b"));
    for (bool loading : {false, true}) {
        int point = 1;
        for (; countdown = point, !(loading ? game.load() : game.save(root)); point++) {
            assert_error(&game.error, TL_ERR_CALLBACK, "bang");
            game.roots.clear();
            assert_int_equal(alive, 3);
        }
        assert_true(point > 6);
    }
    countdown = 0;
    Probe::script = [](Probe &, Visitor &) { throw std::bad_alloc(); };
    assert_false(game.load());
    assert_status(game.error.status, TL_ERR_MEMORY);
    Probe::script = [](Probe &, Visitor &) { throw 5; };
    assert_false(game.load());
    assert_error(&game.error, TL_ERR_CALLBACK, "exception");
}

struct Pet : Thing {
    Pet(Thing &owner, const Thing *toy, const std::string &tag, uint8_t age)
        : owner(&owner), toy(toy), given(owner.name + tag + std::to_string(age))
    {
    }
    void visit(Visitor &v) override
    {
        v.link("owner", owner);
        v.link("toy", toy);
        v.field("tag", tag);
        v.field("age", age);
    }

    Thing *owner;
    const Thing *toy;
    std::string given, tag = "/";
    int age = 3;
};

void a_constructor_gets_its_needs_and_values(void **)
{
    Game game;
    game.classes.add(
        Class<Pet, Thing>("Pet").constructor<Thing &, const Thing *, const std::string &, uint8_t>(
            "owner", "toy", "tag", "age"));
    auto owner = make<Chest>("Ada");
    Pet pet(*owner, nullptr, "", 0);
    assert_ok(game.save(pet, *owner) && game.load(), &game.error);
    assert_string_equal(game.root<Pet>(0).given.c_str(), "Ada/3");
    pet.age = 300;
    assert_ok(game.save(pet, *owner), &game.error);
    assert_false(game.load());
    assert_error(&game.error, TL_ERR_RANGE, "Pet 1.age");
    pet.owner = nullptr;
    assert_false(game.save(pet));
    assert_error(&game.error, TL_ERR_MISSING, "Pet 1.owner");
}

void what_could_not_be_loaded_is_not_saved(void **)
{
    Game game;
    Thing owner;
    Pet pet(owner, nullptr, "", 0);
    assert_false(game.save(static_cast<const Thing &>(pet), owner));
    assert_error(&game.error, TL_ERR_USAGE, "has not been added");
    game.classes.add(Class<Pet, Thing>("Pet"));
    assert_false(game.save(pet, owner));
    assert_error(&game.error, TL_ERR_USAGE, "Pet", "constructor");

    Probe::script = [](Probe &probe, Visitor &v) {
        v.children("items", probe.items);
        v.children("items", probe.items);
    };
    Probe probe;
    probe.items.push_back(make("a"));
    assert_false(game.save(probe));
    assert_error(&game.error, TL_ERR_USAGE, "items", "two members");
    Probe::script = [](Probe &, Visitor &v) {
        Holder nested;
        v.field("nested", nested);
    };
    assert_false(game.save(probe));
    assert_error(&game.error, TL_ERR_USAGE, "nested struct");
}

void a_base_must_be_added_first(void **)
{
    treeline::Registry classes;
    classes.add(Class<Probe, Thing>("Probe"));
    classes.add(Class<Thing>("Thing"));
    tl_error error;
    assert_false(tl_registry_check(classes.get(), &error));
    assert_error(&error, TL_ERR_USAGE, "Probe", "has not been added");
}

void a_child_must_suit_a_slot(void **)
{
    Game game;
    Probe probe;
    probe.items.push_back(make("a"));
    probe.items.push_back(make("b"));
    Probe::script = [](Probe &self, Visitor &v) { v.children("old", self.items); };
    assert_ok(game.save(probe), &game.error);
    Probe::script = [](Probe &self, Visitor &v) { v.was("older|old").children("new", self.items); };
    assert_ok(game.load(), &game.error);
    assert_int_equal(game.root<Probe>(0).items.size(), 2);

    Probe::script = [](Probe &self, Visitor &v) { v.children("new", self.items); };
    assert_false(game.load());
    assert_error(&game.error, TL_ERR_UNKNOWN, "old", "Probe");
    std::unique_ptr<Chest> chest;
    Probe::script = [&](Probe &, Visitor &v) { v.child("old", chest); };
    assert_false(game.load());
    assert_error(&game.error, TL_ERR_WRONG_CLASS, "Chest");
    std::unique_ptr<Thing> one;
    Probe::script = [&](Probe &, Visitor &v) { v.child("old", one); };
    assert_false(game.load());
    assert_error(&game.error, TL_ERR_RANGE, "only one child");

    assert_ok(game.save(Holder()), &game.error);
    assert_false(game.load());
    assert_error(&game.error, TL_ERR_WRONG_CLASS, "Holder", "Thing");
}

void a_class_can_be_renamed_migrated_and_made_by_a_function(void **)
{
    Game old;
    Probe::script = [](Probe &probe, Visitor &v) {
        v.field("half", probe.number);
        v.field("luck", probe.number);
    };
    Probe probe;
    probe.number = 21;
    assert_ok(old.save(probe), &old.error);

    Probe::script = [](Probe &, Visitor &) {};
    treeline::Registry classes;
    classes.add(Class<Thing>("Thing").finish([](Thing &thing) { thing.name += "finished"; }));
    classes.add(Class<Probe, Thing>("Sonde")
                    .was("Probe")
                    .retired("luck")
                    .version(1)
                    .create([](tl_call *) {
                        auto made = std::make_unique<Probe>();
                        made->number = 2;
                        return made;
                    })
                    .migrate([](Probe &self, tl_call *call, uint32_t) {
                        self.number *= static_cast<int>(tl_value_int(tl_call_field(call, "half")));
                    }));
    treeline::Loader<Probe> loader(old.source(), classes);
    assert_ok(loader.run(&old.error), &old.error);
    assert_true(loader.roots.at(0)->number == 42 && loader.roots[0]->name == "finished");
}

void a_lenient_loader_lists_its_losses(void **)
{
    Game game;
    Thing unsaved;
    Chest chest;
    chest.key = &unsaved;
    game.save_options.unchecked = true;
    assert_ok(game.save(chest), &game.error);
    tl_load_options options{};
    options.lenient = true;
    treeline::Loader<Thing> loader(game.source(), game.classes, options);
    assert_ok(loader.run(&game.error), &game.error);
    assert_true(loader.losses.size() == 1 && loader.losses[0].first == TL_LOSS_LINK);
    assert_non_null(std::strstr(loader.losses[0].second.c_str(), "Chest 1.key"));
}

void a_loader_that_goes_out_of_scope_frees_what_it_made(void **)
{
    Game game;
    Chest chest;
    chest.lock = make("lock");
    assert_ok(game.save(chest), &game.error);
    tl_status status = TL_MORE;
    for (int steps = 0; status == TL_MORE; steps++) {
        assert_int_equal(alive, 2);
        treeline::Loader<Thing> loader(game.source(), game.classes);
        for (int i = 0; i < steps; i++)
            status = loader.step(0);
    }
    assert_status(status, TL_OK);
}

void an_external_is_provided_or_else_declined(void **)
{
    Game game;
    Probe::script = [](Probe &probe, Visitor &v) { v.weak_link("links", probe.links); };
    game.classes.add(Class<Fragile, Probe>("Asset").identify([](const Fragile &, tl_identity &it) {
        it.id = 900;
        it.external = true;
    }));
    countdown = 0;
    Fragile asset;
    Probe probe;
    probe.links = {&asset};
    assert_ok(game.save(probe) && game.load(), &game.error);
    assert_null(game.root<Probe>(0).links.at(0));

    treeline::Loader<Probe> loader(game.source(), game.classes);
    tl_loader_provide(loader.get(), 900, "Asset", tl_object_of(&asset));
    assert_ok(loader.run(&game.error), &game.error);
    assert_ptr_equal(loader.roots.at(0)->links.at(0), &asset);
}

} // namespace

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_and_containers_come_back),
        cmocka_unit_test(children_return_to_their_members_in_order),
        cmocka_unit_test(a_vector_of_links_may_grow_before_they_are_filled),
        cmocka_unit_test(a_visit_that_reads_what_it_did_not_write_is_an_error_at_that_field),
        cmocka_unit_test(a_map_with_a_key_twice_is_an_error),
        cmocka_unit_test(an_exception_anywhere_is_an_error_and_leaks_nothing),
        cmocka_unit_test(a_constructor_gets_its_needs_and_values),
        cmocka_unit_test(what_could_not_be_loaded_is_not_saved),
        cmocka_unit_test(a_base_must_be_added_first),
        cmocka_unit_test(a_child_must_suit_a_slot),
        cmocka_unit_test(a_class_can_be_renamed_migrated_and_made_by_a_function),
        cmocka_unit_test(a_lenient_loader_lists_its_losses),
        cmocka_unit_test(a_loader_that_goes_out_of_scope_frees_what_it_made),
        cmocka_unit_test(an_external_is_provided_or_else_declined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
