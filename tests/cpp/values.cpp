// The standard library's types, and those that one does not own.
#include "game.hpp"

#include <complex>
#include <filesystem>
#include <forward_list>
#include <list>
#include <map>
#include <queue>
#include <set>
#include <stack>
#include <unordered_set>
#include <valarray>

namespace foreign
{

struct Point {
    float x = 0, y = 0;
    bool operator==(const Point &other) const { return x == other.x && y == other.y; }
};

void treeline_visit(Visitor &v, Point &point)
{
    v.field("x", point.x);
    v.field("y", point.y);
}

class Colour
{
public:
    explicit Colour(std::string text = "") : text_(std::move(text)) {}
    const std::string &text() const { return text_; }
    bool operator==(const Colour &other) const { return text_ == other.text_; }

private:
    std::string text_;
};

std::string treeline_save_as(Visitor & /*v*/, const Colour &colour)
{
    return colour.text();
}

void treeline_load_as(Visitor & /*v*/, Colour &colour, std::string &&text)
{
    colour = Colour(std::move(text));
}

} // namespace foreign

namespace
{

using namespace std::chrono_literals;

enum class Mood : int8_t {
    grim = -3,
    calm = 0,
    glad = 5
};
TREELINE_ENUM(Mood, grim, calm, glad)

struct Cell {
    int16_t row = 0;
    std::optional<Mood> mood;
    bool operator==(const Cell &other) const { return row == other.row && mood == other.mood; }
};
TREELINE_MEMBERS(Cell, row, mood)

struct CellHash {
    size_t operator()(const Cell &cell) const { return static_cast<size_t>(cell.row % 3); }
};

template <class T>
struct Counted : std::allocator<T> {
    template <class U>
    struct rebind {
        using other = Counted<U>;
    };
    Counted() = default;
    template <class U>
    Counted(const Counted<U> & /*other*/)
    {
    }
};

// With so low a limit, no value is written directly.
const tl_limits shallow = [] {
    tl_limits limits{};
    limits.struct_size = sizeof limits;
    limits.nesting = 16;
    return limits;
}();

void check_both_ways(const Script &from, const Script &to)
{
    Scripts game;
    Save indirect;
    assert_ok(game.convert(from, to), &game.error);
    game.save_options.limits = &shallow;
    assert_ok(game.save(indirect, from), &game.error);
    assert_true(indirect.bytes() == game.file.bytes());
}

template <class T>
void check(T value, T loaded = {})
{
    check_both_ways(field(value), field(loaded));
    assert_true(loaded == value);
}

void optionals_variants_and_tuples_come_back(void **)
{
    check(std::optional<int>(-7));
    check(std::optional<int>(), {3});
    check(std::optional<std::optional<bool>>(std::optional<bool>()));
    check(std::variant<std::monostate, int, std::string>("text"));
    check(std::variant<std::monostate, int, std::string>(), {4});
    check(std::pair<char, double>('\xe9', 0.1));
    check(std::tuple(INT64_MIN, UINT64_MAX, int8_t{-128}, true, std::string("\xff"), Mood::grim));
    check(std::optional(static_cast<Mood>(77)));
}

void bits_times_and_other_wrappers_come_back(void **)
{
    check(std::bitset<13>(0x1234));
    check(std::bitset<130>(1) << 129);
    check(-90min);
    check(std::chrono::duration<float, std::ratio<1, 60>>(2.5F));
    check(std::chrono::system_clock::time_point(12345s));
    check(std::complex<float>(1, -2));
    check(std::filesystem::path("mods/caf\xc3\xa9"));
    check(std::vector{std::byte{1}, std::byte{255}});
    std::atomic<int> count{4};
    std::atomic<int> loaded{0};
    check_both_ways(field(count), field(loaded));
    assert_int_equal(loaded, 4);
    std::valarray<double> numbers{1, 2};
    std::valarray<double> loaded_numbers;
    check_both_ways(field(numbers), field(loaded_numbers));
    assert_true(loaded_numbers.size() == 2 && loaded_numbers[1] == 2);
}

void arrays_come_back(void **)
{
    int grid[2][2] = {{1, 2}, {3, -4}};
    int loaded[2][2] = {};
    check_both_ways(field(grid), field(loaded));
    assert_memory_equal(grid, loaded, sizeof grid);
    char name[4] = {'f', 'u', 'l', 'l'};
    char loaded_name[4] = {};
    check_both_ways(field(name), field(loaded_name));
    assert_memory_equal(name, loaded_name, sizeof name);
    check(std::array<Cell, 2>{{{1, Mood::glad}, {2, {}}}});
}

void every_container_comes_back_in_place_of_what_was_there(void **)
{
    check(std::vector<bool>{true, false, true}, {false});
    check(std::vector<std::string, Counted<std::string>>{"a", ""}, {"b"});
    check(std::deque<float>{1.5F, 2}, {3, 4, 5});
    check(std::list<Mood>{Mood::glad, Mood::calm}, {Mood::grim});
    check(std::forward_list<Cell>{{1, {}}, {2, Mood::calm}}, {{}});
    check(std::set<int, std::greater<>>{1, 5, 3}, {9});
    check(std::multiset<std::string>{"a", "a", "b"});
    check(std::unordered_set<Cell, CellHash>{{1, {}}, {4, {}}, {2, Mood::glad}}, {{7, {}}});
    check(std::unordered_multiset<int>{2, 2, 1});
    check(std::multimap<Mood, int>{{Mood::calm, 2}, {Mood::calm, 1}});
    check(std::unordered_multimap<int, std::string>{{1, "b"}, {1, "a"}});
    check(std::queue<int>({1, 2}));
    check(std::stack<std::string>({"under", "over"}));
    check(std::u16string(u"wide"));
}

void types_nest_freely_and_may_be_large(void **)
{
    using Deep =
        std::map<std::pair<int, int>,
                 std::vector<std::variant<foreign::Point, std::optional<foreign::Colour>>>>;
    check(Deep{{{1, 2}, {foreign::Point{3, 4}, foreign::Colour("red")}}, {{0, 0}, {}}});
    check(std::vector<foreign::Colour>(3, foreign::Colour("blue")));
    check(std::vector<Cell>(70000, {300, Mood::glad}));
    check(std::vector<std::string>{std::string(70000, 'x'), std::string(300, 'y')});
}

void a_priority_queue_is_a_heap_under_its_new_order(void **)
{
    std::priority_queue<int> most({}, {3, 9, 1});
    std::priority_queue<int, std::deque<int>, std::greater<>> least;
    check_both_ways(field(most), field(least));
    assert_int_equal(least.top(), 1);
    assert_int_equal(least.size(), 3);
}

template <class Container>
void check_order(const std::vector<typename Container::value_type> &entries)
{
    Container forwards(entries.begin(), entries.end());
    Container backwards(entries.rbegin(), entries.rend(), 1000);
    assert_false(std::equal(forwards.begin(), forwards.end(), backwards.begin()));
    Scripts game;
    Save other;
    assert_ok(game.save(game.file, field(forwards)) && game.save(other, field(backwards)),
              &game.error);
    assert_true(game.file.bytes() == other.bytes());
}

void an_unordered_container_saves_alike_however_it_was_filled(void **)
{
    check_order<std::unordered_set<int>>({5, 1, 900, 32});
    check_order<std::unordered_map<std::string, int>>({{"b", 1}, {"a", 2}, {"zebra", 3}});
    check_order<std::unordered_set<Cell, CellHash>>({{1, {}}, {4, {}}, {2, Mood::glad}});
    check_order<std::unordered_multimap<int, std::string>>({{1, "b"}, {1, "a"}, {2, "c"}});
}

struct Everything {
    int plain = 0;
    std::string text;
    Mood mood = Mood::calm;
    Cell cell;
    float fixed[3] = {};
    std::vector<Cell> cells{{}};
    std::vector<std::string> words;
    std::map<Mood, foreign::Point> places;
    std::variant<int, Cell> either;
    std::chrono::seconds age{};
};
TREELINE_MEMBERS(Everything, plain, text, mood, cell, fixed, cells, words, places, either, age)

void a_table_and_a_visit_load_each_others_saves(void **)
{
    const Everything all{1,
                         "two",
                         Mood::grim,
                         {4, Mood::glad},
                         {5, 6, 7},
                         {},
                         {"a", "b"},
                         {{Mood::glad, {8, 9}}},
                         Cell{10, {}},
                         11s};
    Everything visited;
    Script script{[&](Visitor &v) {
        std::apply([&](auto... each) { (v.field(each.name, visited.*each.pointer), ...); },
                   treeline_members(treeline::For<Everything>{}));
    }};
    Release<> by_table(Class<Everything>("Script"));
    Scripts by_visit;
    Save file;
    Everything back;
    assert_ok(by_table.save(file, all), &by_table.error);
    assert_ok(by_visit.load(file, script) && by_visit.save(file, script), &by_visit.error);
    assert_ok(by_table.load(file, back), &by_table.error);
    assert_true(std::apply(
        [&](auto... each) {
            auto same = [](const auto &a, const auto &b) {
                if constexpr (std::is_array_v<std::remove_reference_t<decltype(a)>>)
                    return std::equal(a, std::end(a), b);
                else
                    return a == b;
            };
            return (same(all.*each.pointer, back.*each.pointer) && ...);
        },
        treeline_members(treeline::For<Everything>{})));
}

tl_object make_cell(tl_call * /*call*/, void *cell)
{
    return tl_object_of(cell);
}

void a_visit_of_the_c_api_can_use_a_visitor(void **)
{
    tl_class description{};
    description.name = "Cells";
    description.create = make_cell;
    description.visit = [](tl_call *call, void *, tl_object object) {
        Visitor(call).field("cells", *static_cast<std::list<Cell> *>(tl_pointer(object)));
    };
    std::unique_ptr<tl_registry, void (*)(tl_registry *)> classes(tl_registry_create(nullptr),
                                                                  tl_registry_destroy);
    tl_registry_add(classes.get(), &description);
    std::list<Cell> cells{{1, Mood::glad}};
    std::list<Cell> loaded;
    Save file;
    tl_error error;
    tl_sink sink = file.sink();
    tl_saver *saver = tl_saver_open_sink(&sink, classes.get(), nullptr, nullptr);
    tl_saver_add_tree(saver, "Cells", &cells);
    assert_ok(tl_saver_commit(saver, &error), &error);
    tl_source source = file.source();
    tl_loader *loader = tl_loader_open_source(&source, classes.get(), &loaded, nullptr);
    tl_loader_step(loader, TL_NO_DEADLINE);
    assert_ok(tl_loader_close(loader, &error), &error);
    assert_true(loaded == cells);
}

} // namespace

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(optionals_variants_and_tuples_come_back),
        cmocka_unit_test(bits_times_and_other_wrappers_come_back),
        cmocka_unit_test(arrays_come_back),
        cmocka_unit_test(every_container_comes_back_in_place_of_what_was_there),
        cmocka_unit_test(types_nest_freely_and_may_be_large),
        cmocka_unit_test(a_priority_queue_is_a_heap_under_its_new_order),
        cmocka_unit_test(an_unordered_container_saves_alike_however_it_was_filled),
        cmocka_unit_test(a_table_and_a_visit_load_each_others_saves),
        cmocka_unit_test(a_visit_of_the_c_api_can_use_a_visitor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
