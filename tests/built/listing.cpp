// The ways in which a C++ engine holds the nodes that it builds.
#include "cpp/game.hpp"

#include <map>

namespace
{

struct Node {
    virtual ~Node() = default;
    void visit(Visitor &v)
    {
        v.field("count", count);
        v.need("partner", partner);
    }

    std::string name;
    int count = 0;
    Node *partner = nullptr;
    std::vector<std::unique_ptr<Node>> kids;
};

template <class T = Node>
std::unique_ptr<T> grow(const char *name, std::initializer_list<const char *> kids = {})
{
    auto node = std::make_unique<T>();
    node->name = name;
    node->kids.resize(kids.size());
    for (size_t i = 0; i < kids.size(); i++) {
        if (const char *kid = kids.begin()[i]) {
            node->kids[i] = std::make_unique<Node>();
            node->kids[i]->name = kid;
        }
    }
    return node;
}

struct Guarded : Node {
    void visit(Visitor &v) { v.position("current", current, true); }

    int current = 0;
    std::unique_ptr<Node> condition = grow("condition");
};

struct Game : Release<> {
    template <class... More>
    explicit Game(const More &...more)
        : Release(
              Class<Node>().key(&Node::name).children(&Node::kids).changed([](Node &, uint32_t) {}),
              Class<Guarded, Node>().children(&Guarded::condition), more...)
    {
    }

    Save file;
};

struct Brain {
    int age = 0;
    Node own;
    std::map<int, std::unique_ptr<Node>> spare;
};
TREELINE_MEMBERS(Brain, age)

void lists_of_children_add_up(void **)
{
    Game game(Class<Brain>().children(&Brain::own).children(&Brain::spare));
    Brain brains[2];
    for (Brain &brain : brains)
        brain.spare[7] = grow<Guarded>("guarded", {"a"});
    auto counts = [](Brain &brain) {
        auto &guarded = static_cast<Guarded &>(*brain.spare[7]);
        return std::tie(brain.own.count, guarded.kids[0]->count, guarded.condition->count);
    };
    counts(brains[0]) = std::tuple(1, 2, 3);
    assert_ok(game.save(game.file, brains[0]) && game.load(game.file, brains[1]), &game.error);
    assert_true(counts(brains[1]) == std::tuple(1, 2, 3));
}

void a_null_child_counts_in_a_position(void **)
{
    Game game;
    auto saved = grow<Guarded>("top", {nullptr, "a", "b"});
    auto loaded = grow<Guarded>("top", {nullptr, nullptr, "a", "b"});
    saved->current = 1;
    assert_ok(game.save(game.file, *saved) && game.load(game.file, *loaded), &game.error);
    assert_int_equal(loaded->current, 2);
}

void a_node_whose_need_is_dropped_keeps_its_defaults(void **)
{
    Game game;
    auto saved = grow("top", {"a", "b"});
    auto loaded = grow("top", {"a"});
    saved->kids[0]->count = 5;
    saved->kids[0]->partner = saved->kids[1].get();
    assert_ok(game.save(game.file, *saved), &game.error);
    treeline::Loader loader(game.file.source(), game.classes);
    assert_ok(loader.into(*loaded).run(&game.error), &game.error);
    assert_int_equal(loaded->kids[0]->count, 0);
    assert_non_null(strstr(loader.losses.at(0).second.c_str(), "in the tree of Node 1"));
}

struct Head {
    Brain brain;
};
TREELINE_MEMBERS(Head, brain)

void what_a_load_would_not_find_again_is_refused(void **)
{
    Game game(Class<Brain>().children(&Brain::spare), Class<Head>(), Class<Script>());
    assert_false(game.save(game.file, Head{}));
    assert_error(&game.error, TL_ERR_USAGE, "Head 1.brain", "`children` would be lost");

    std::unique_ptr<Node> owned = grow("top");
    std::shared_ptr<Node> shared = grow("top");
    for (const Script &script :
         {field(owned), field(shared), Script{[&](Visitor &v) { v.child("value", owned); }}}) {
        assert_false(game.save(game.file, script));
        assert_error(&game.error, TL_ERR_USAGE, "Script 1.value", "Class::children");
    }
}

} // namespace

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_of_children_add_up),
        cmocka_unit_test(a_null_child_counts_in_a_position),
        cmocka_unit_test(a_node_whose_need_is_dropped_keeps_its_defaults),
        cmocka_unit_test(what_a_load_would_not_find_again_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
