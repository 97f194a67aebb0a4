// What a member's type may become between releases.
#include "game.hpp"

#include <list>
#include <map>
#include <set>
#include <unordered_set>

namespace
{

using namespace std::chrono_literals;

template <class From, class To>
void check(From from, const To &expected, To to = {})
{
    Scripts game;
    assert_ok(game.convert(field(from), field(to)), &game.error);
    assert_true(to == expected);
}

template <class To, class From>
void check_refused(From from, tl_status status, const char *text)
{
    Scripts game;
    To to{};
    assert_false(game.convert(field(from), field(to)));
    assert_error(&game.error, status, "Script 1.value", text);
}

void one_container_becomes_another(void **)
{
    check(std::vector{3, 1}, std::set<int64_t>{1, 3});
    check(std::unordered_set<std::string>{"b", "a"}, std::list<std::string>{"a", "b"});
    check(std::array<uint8_t, 2>{1, 2}, std::deque<double>{1, 2});
    check(std::vector{1, 2}, std::vector<std::optional<int>>{1, 2});
    check(std::vector<std::optional<int>>{1, 2}, std::set{1, 2});
    check(std::map<int, bool>{{1, true}}, std::vector<std::pair<int, bool>>{{1, true}});
    check(std::vector<std::pair<int, bool>>{{1, true}}, std::unordered_map<int, bool>{{1, true}});
    check_refused<std::set<int>>(std::vector{2, 2}, TL_ERR_DUPLICATE, "a key comes twice");
    check_refused<std::map<int, bool>>(std::vector<std::pair<int, bool>>(2), TL_ERR_DUPLICATE,
                                       "a key comes twice");
    check_refused<std::vector<int8_t>>(std::vector{300}, TL_ERR_RANGE, "300");
    check_refused<std::vector<std::optional<uint8_t>>>(std::vector<std::optional<int>>{-1},
                                                       TL_ERR_RANGE, "-1");
}

void a_value_is_wrapped_and_an_array_lengthened(void **)
{
    check(5, std::optional<int64_t>(5));
    check(std::string("a"), std::optional<std::string>("a"));
    check(std::vector{1}, std::optional(std::vector{1}));
    check(std::array{1, 2}, std::array{1, 2, 9}, {0, 0, 9});
    check(std::array<std::string, 1>{"a"}, std::array<std::string, 2>{"a", "z"}, {"", "z"});
    check(std::pair(1, 2.5), std::tuple(1, 2.5, true), {0, 0, true});
    check(std::bitset<4>(9), std::bitset<70>(9));
    check_refused<std::array<int, 1>>(std::array{1, 2}, TL_ERR_RANGE, "2 numbers");
    check_refused<std::bitset<3>>(std::bitset<4>(9), TL_ERR_RANGE, "a bit is set beyond");
    check_refused<int>(std::optional<int>(), TL_ERR_TYPE, "null");
}

void a_duration_changes_its_unit(void **)
{
    check(2s, 2000ms);
    check(1500ms, std::chrono::duration<double>(1.5));
    check_refused<std::chrono::seconds>(1500ms, TL_ERR_RANGE, "no whole number");
}

struct Walk {
    int steps = 0;
    bool operator==(const Walk &other) const { return steps == other.steps; }
};
TREELINE_MEMBERS(Walk, steps)

struct Run : Walk {
};

constexpr auto treeline_members(treeline::For<Run> /*type*/)
{
    return std::make_tuple(treeline::field("strides", &Run::steps).was("steps"));
}

void an_alternative_is_found_by_its_name(void **)
{
    check(std::variant<int, Walk>(Walk{3}), std::variant<Run, int, Walk>(Walk{3}));
    check_refused<std::variant<int, Run>>(std::variant<int, Walk>(Walk{3}), TL_ERR_UNKNOWN, "Walk");

    Scripts game;
    std::variant<int, int> old(std::in_place_index<1>, 7);
    std::variant<int, int, int> now;
    assert_false(game.save(game.file, field(old)));
    assert_error(&game.error, TL_ERR_USAGE, "value", "two alternatives", "pass a name for each");
    assert_ok(game.convert({[&](Visitor &v) {
                               v.field("value", old, {"idle", "busy"});
                           }},
                           {[&](Visitor &v) {
                               v.field("value", now, {"idle", "new", "working|busy"});
                           }}),
              &game.error);
    assert_true(now.index() == 2 && std::get<2>(now) == 7);
}

void a_member_is_renamed_inside_a_container(void **)
{
    check(std::vector<Walk>{{1}, {2}}, std::list<Run>{{{1}}, {{2}}});
    check_refused<std::vector<Walk>>(std::vector<Run>(1), TL_ERR_UNKNOWN, "strides");
}

enum class Fruit {
    apple,
    pear
};
TREELINE_ENUM(Fruit, apple, pear)

enum class Food {
    bread,
    quince,
    apple
};
const tl_enum_value foods[] = {{"bread", 0, nullptr}, {"quince", 1, "pear"}, {"apple", 2, nullptr}};

void enums_in_containers_go_by_name(void **)
{
    std::map<Fruit, std::vector<Fruit>> old{{Fruit::apple, {Fruit::pear}}};
    std::map<Food, std::vector<Food>> now;
    Scripts game;
    assert_ok(game.convert(field(old), {[&](Visitor &v) { v.field("value", now, foods); }}),
              &game.error);
    assert_true(now.at(Food::apple) == std::vector{Food::quince});
}

struct Part {
    int wear = 0;
};
TREELINE_MEMBERS(Part, wear)

struct OldCart {
    std::unique_ptr<Part> wheel, spare;
    std::shared_ptr<Part> flag;
    std::vector<Walk> trips;
};
TREELINE_MEMBERS(OldCart, wheel, spare, flag, trips)

struct Cart {
    std::unique_ptr<Part> wheel;
};
TREELINE_MEMBERS(Cart, wheel)

OldCart make_old_cart()
{
    OldCart cart;
    cart.wheel = std::make_unique<Part>(Part{1});
    cart.spare = std::make_unique<Part>(Part{2});
    cart.flag = std::make_shared<Part>(Part{3});
    cart.trips = {{4}};
    return cart;
}

void an_owning_member_that_has_gone_is_refused_or_retired(void **)
{
    Release<> old{Class<OldCart>("Cart"), Class<Part>()};
    Release<> strict{Class<Cart>(), Class<Part>()};
    Release<> patched{Class<Cart>().retired("spare|flag|trips"), Class<Part>()};
    Save file;
    Cart cart;
    assert_ok(old.save(file, make_old_cart()), &old.error);
    assert_false(strict.load(file, cart));
    assert_error(&strict.error, TL_ERR_UNKNOWN, "spare", "retired");
    assert_ok(patched.load(file, cart), &patched.error);
    assert_int_equal(cart.wheel->wear, 1);
}

void what_a_release_does_not_know_is_kept_for_one_that_does(void **)
{
    Release<> modded{Class<OldCart>("Cart"), Class<Part>()};
    Release<> plain{Class<Cart>(), Class<Part>()};
    Save file;
    assert_ok(modded.save(file, make_old_cart()), &modded.error);
    {
        std::unique_ptr<tl_kept, void (*)(tl_kept *)> kept(tl_kept_create(nullptr),
                                                           tl_kept_destroy);
        Cart cart;
        plain.save_options.kept = plain.load_options.kept = kept.get();
        plain.load_options.unknown_fields = TL_UNKNOWN_KEEP;
        assert_ok(plain.load(file, cart), &plain.error);
        cart.wheel->wear = 9;
        assert_ok(plain.save(file, cart), &plain.error);
    }
    OldCart back;
    assert_ok(modded.load(file, back), &modded.error);
    assert_true(back.wheel->wear == 9 && back.spare->wear == 2 && back.flag->wear == 3);
    assert_int_equal(back.trips.at(0).steps, 4);
}

struct Axle : Part {
    int length = 0;
};
TREELINE_MEMBERS(Axle, length)

void a_value_is_saved_with_its_bases_or_refused(void **)
{
    std::vector<Axle> axles{{{3}, 4}};
    std::vector<Axle> loaded;
    Scripts unaware;
    assert_false(unaware.save(unaware.file, field(axles)));
    assert_error(&unaware.error, TL_ERR_USAGE, "the base of Axle would be lost");
    Scripts game;
    game.classes.add(Class<Part>(), Class<Axle, Part>());
    assert_ok(game.convert(field(axles), field(loaded)), &game.error);
    assert_true(loaded.at(0).wear == 3 && loaded[0].length == 4);

    Axle *first = axles.data();
    assert_false(game.save(game.file, field(axles),
                           Script{[&](Visitor &v) { v.weak_link("first", first); }}));
    assert_error(&game.error, TL_ERR_USAGE, "Axle", "holds by value");
}

void a_migration_reads_old_fields_with_a_visitor_and_only_for_a_node(void **)
{
    Scripts old;
    std::list<std::string> scratches{"a", "b"};
    assert_ok(old.save(old.file, field(scratches)), &old.error);
    auto count_scratches = [](Part &part, Visitor &v, uint32_t) {
        std::vector<std::string> saved;
        v.field("value", saved);
        part.wear = static_cast<int>(saved.size());
    };
    Release<> game{Class<Part>("Script").version(1).migrate(count_scratches),
                   Class<Script>("Other")};
    Part part;
    assert_ok(game.load(old.file, part), &game.error);
    assert_int_equal(part.wear, 2);
    assert_false(game.save(old.file, field(part)));
    assert_error(&game.error, TL_ERR_USAGE, "held by value", "`migrate`");
}

template <class T, int count>
struct Sized {
};
template <class T>
struct Tag {
};

void a_default_name_is_the_same_under_every_compiler(void **)
{
    Release<> game{Class<Tag<uint64_t>>(), Class<Sized<unsigned long, 3>>(),
                   Class<Sized<float, 2>>()};
    assert_string_equal(game.classes.name_of<Tag<uint64_t>>(), "Tag<u64>");
    assert_string_equal((game.classes.name_of<Sized<unsigned long, 3>>()), "Sized<3>");
    assert_string_equal((game.classes.name_of<Sized<float, 2>>()), "Sized<float,2>");
}

} // namespace

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_container_becomes_another),
        cmocka_unit_test(a_value_is_wrapped_and_an_array_lengthened),
        cmocka_unit_test(a_duration_changes_its_unit),
        cmocka_unit_test(an_alternative_is_found_by_its_name),
        cmocka_unit_test(a_member_is_renamed_inside_a_container),
        cmocka_unit_test(enums_in_containers_go_by_name),
        cmocka_unit_test(an_owning_member_that_has_gone_is_refused_or_retired),
        cmocka_unit_test(what_a_release_does_not_know_is_kept_for_one_that_does),
        cmocka_unit_test(a_value_is_saved_with_its_bases_or_refused),
        cmocka_unit_test(a_migration_reads_old_fields_with_a_visitor_and_only_for_a_node),
        cmocka_unit_test(a_default_name_is_the_same_under_every_compiler),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
