// Smart pointers, children, and references in containers.
#include "game.hpp"
#include "support/small_stack.h"

#include <list>
#include <map>

#include <set>
#include <unordered_set>

namespace
{

int alive = 0;

struct Counted {
    Counted() { alive++; }
    Counted(const Counted &) = delete;
    Counted &operator=(const Counted &) = delete;
    ~Counted() { alive--; }
};

struct Tagged {
    virtual ~Tagged() = default;
    int tag = 0;
};
TREELINE_MEMBERS(Tagged, tag)

struct Node : Counted {
    virtual ~Node() = default;
    int number = 0;
    std::shared_ptr<Node> next;
    std::weak_ptr<Node> back;
};
TREELINE_MEMBERS(Node, number, next, back)

// Node is not at its start.
struct Junction : Tagged, Node {
    std::map<std::string, std::shared_ptr<const Node>> ways;
};
TREELINE_MEMBERS(Junction, ways)

struct Nodes : Scripts {
    Nodes() { classes.add(Class<Tagged>(), Class<Node>(), Class<Junction, Tagged, Node>()); }
};

std::shared_ptr<Node> node(int number)
{
    auto made = std::make_shared<Node>();
    made->number = number;
    return made;
}

void sharing_cycles_and_derived_classes_survive(void **)
{
    Nodes game;
    {
        auto junction = std::make_shared<Junction>();
        junction->next = node(2);
        junction->next->back = junction;
        junction->ways = {{"a", junction->next}, {"b", nullptr}};
        auto unsaved = node(3);
        junction->back = unsaved;
        std::tuple<std::shared_ptr<Node>, std::shared_ptr<Tagged>> both(junction, junction);
        decltype(both) loaded;
        assert_ok(game.convert(field(both), field(loaded)), &game.error);
        auto *back = dynamic_cast<Junction *>(std::get<0>(loaded).get());
        assert_non_null(back);
        assert_ptr_equal(std::get<1>(loaded).get(), static_cast<Tagged *>(back));
        assert_int_equal(std::get<0>(loaded).use_count(), 2);
        assert_true(back->ways.at("a") == back->next && !back->ways.at("b"));
        assert_true(back->next->number == 2 && back->next->back.lock() == std::get<0>(loaded));
        assert_true(back->back.expired());
        assert_int_equal(alive, 5);
    }
    assert_int_equal(alive, 0);
}

void shared_roots_keep_their_order_and_the_rest_are_no_roots(void **)
{
    Nodes game;
    std::vector roots{node(1), node(2)};
    roots[0]->next = roots[1];
    roots[1]->next = node(3);
    std::vector<std::shared_ptr<Node>> loaded;
    assert_ok(game.save(game.file, roots) && game.load(game.file, loaded), &game.error);
    assert_true(loaded.size() == 2 && loaded[0]->next == loaded[1]);
    assert_int_equal(loaded[1]->next->number, 3);

    std::vector<std::unique_ptr<Node>> unique;
    assert_false(game.load(game.file, unique));
    assert_error(&game.error, TL_ERR_WRONG_CLASS, "std::shared_ptr");
    assert_false(game.save(game.file, *roots[0], *roots[1]));
    assert_error(&game.error, TL_ERR_USAGE, "Node", "shared");
}

size_t take_apart(std::shared_ptr<Node> &first)
{
    size_t count = 0;
    for (; first; count++)
        first = std::move(first->next);
    return count;
}

void a_long_chain_takes_no_stack_even_when_its_load_fails(void **)
{
    on_a_small_stack([] {
        Nodes game;
        std::shared_ptr<Node> first;
        std::shared_ptr<Node> loaded;
        for (int i = 0; i < 100000; i++) {
            auto added = node(i);
            added->next = std::exchange(first, added);
        }
        assert_ok(game.convert(field(first), field(loaded)), &game.error);
        {
            Save chain;
            assert_ok(game.save(chain, *first), &game.error);
            treeline::Loader<Node> keeps_its_roots(chain.source(), game.classes);
            assert_ok(keeps_its_roots.run(&game.error), &game.error);
        }
        assert_int_equal(take_apart(loaded), take_apart(first));
        Script script = field(loaded);
        game.file.file.size -= 8;
        assert_false(game.load(game.file, script));
        assert_int_equal(take_apart(loaded), 0);
    });
    assert_int_equal(alive, 0);
}

struct Link : Counted {
    std::vector<std::unique_ptr<Link>> below;
};
TREELINE_MEMBERS(Link, below)

size_t take_apart(std::unique_ptr<Link> &top)
{
    size_t count = 0;
    for (; top; count++)
        top = top->below.empty() ? nullptr : std::move(top->below[0]);
    return count;
}

void a_deep_tree_in_fields_takes_no_stack_even_when_its_load_fails(void **)
{
    on_a_small_stack([] {
        Release<> game{Class<Link>()};
        Save file;
        auto top = std::make_unique<Link>();
        Link *last = top.get();
        for (int i = 0; i < 50000; i++)
            last = last->below.emplace_back(std::make_unique<Link>()).get();
        std::unique_ptr<Link> loaded;
        assert_ok(game.save(file, top) && game.load(file, loaded), &game.error);
        assert_int_equal(take_apart(loaded), take_apart(top));
        {
            treeline::Loader<Link> keeps_its_roots(file.source(), game.classes);
            assert_ok(keeps_its_roots.run(&game.error), &game.error);
        }
        file.file.size -= 8;
        assert_false(game.load(file, loaded));
        loaded.reset();
    });
    assert_int_equal(alive, 0);
}

struct Plain {
    int number = 0;
};
TREELINE_MEMBERS(Plain, number)

void a_unique_pointer_owns_anywhere_in_a_field(void **)
{
    Nodes game;
    struct Holdings {
        std::map<int, std::unique_ptr<Node>> nodes;
        std::optional<std::unique_ptr<Plain>> unregistered;
        Node *favourite = nullptr;

        void visit(Visitor &v)
        {
            v.link("favourite", favourite);
            v.field("nodes", nodes);
            v.field("unregistered", unregistered);
        }
    } own, loaded;
    own.favourite = (own.nodes[1] = std::make_unique<Junction>()).get();
    own.nodes[2];
    own.unregistered = std::make_unique<Plain>(Plain{4});
    assert_ok(game.convert(field(own), field(loaded)), &game.error);
    assert_non_null(dynamic_cast<Junction *>(loaded.nodes.at(1).get()));
    assert_true(loaded.favourite == loaded.nodes.at(1).get() && !loaded.nodes.at(2));
    assert_int_equal((*loaded.unregistered)->number, 4);
}

struct Web {
    std::set<Node *> near;
    std::unordered_set<const Node *> seen;
    std::map<Node *, std::pair<int, Node *>> debts;
    std::set<std::weak_ptr<Node>, std::owner_less<>> watched;
};

void sets_and_keys_of_references_are_filled_whether_links_or_needs(void **)
{
    for (bool needs : {false, true}) {
        Nodes game;
        auto script = [needs](Web &web) -> Script {
            return {[needs, &web](Visitor &v) {
                auto refer = [&](const char *name, auto &member) {
                    needs ? v.need(name, member) : v.link(name, member);
                };
                refer("near", web.near);
                refer("seen", web.seen);
                refer("debts", web.debts);
                v.field("watched", web.watched);
            }};
        };
        std::vector nodes{node(1), node(2)};
        Node *a = nodes[0].get();
        Node *b = nodes[1].get();
        Web web{{a, b, nullptr}, {b}, {{a, {5, b}}, {b, {6, a}}}, {nodes[1]}};
        Web loaded;
        std::vector<std::shared_ptr<Node>> back;
        Script into = script(loaded);
        assert_ok(game.save(game.file, script(web), nodes) && game.load(game.file, into, back),
                  &game.error);
        a = back.at(0).get();
        b = back.at(1).get();
        assert_true(loaded.near == (std::set<Node *>{a, b, nullptr}));
        assert_true(loaded.seen.size() == 1 && loaded.seen.count(b));
        assert_true(loaded.debts == (decltype(loaded.debts){{a, {5, b}}, {b, {6, a}}}));
        assert_true(loaded.watched.begin()->lock() == back[1]);
    }
}

void a_key_whose_weak_target_was_not_saved_is_left_out(void **)
{
    Nodes game;
    Node saved;
    Node unsaved;
    Node back;
    std::map<Node *, int> own{{&saved, 1}, {&unsaved, 2}};
    std::map<Node *, int> loaded;
    Script into{[&](Visitor &v) { v.weak_link("value", loaded); }};
    assert_ok(game.save(game.file, Script{[&](Visitor &v) { v.weak_link("value", own); }}, saved) &&
                  game.load(game.file, into, back),
              &game.error);
    assert_true(loaded == (std::map<Node *, int>{{&back, 1}}));
}

void a_link_into_a_temporary_is_refused(void **)
{
    Nodes game;
    Node target;
    Node back;
    std::vector<Node *> links{&target};
    assert_ok(game.save(game.file, field(links), target), &game.error);
    Script as_list{[](Visitor &v) {
        std::list<Node *> temporary;
        v.link("value", temporary);
    }};
    assert_false(game.load(game.file, as_list, back));
    assert_error(&game.error, TL_ERR_USAGE, "Script 1.value", "a temporary");

    assert_false(game.save(game.file, Script{[](Visitor &v) {
                               auto temporary = std::make_unique<Node>();
                               v.field("value", temporary);
                           }}));
    assert_error(&game.error, TL_ERR_USAGE, "Script 1.value", "a temporary");
}

struct Parent {
    void visit(Visitor &v)
    {
        visits++;
        v.children("young", young);
    }

    static inline int visits = 0;
    std::vector<std::unique_ptr<Plain>> young;
};

void a_parent_is_visited_once_however_many_children_it_has(void **)
{
    Release<> game{Class<Parent>(), Class<Plain>()};
    Parent parent;
    Parent loaded;
    for (int i = 0; i < 1000; i++)
        parent.young.push_back(std::make_unique<Plain>(Plain{i}));
    Save file;
    assert_ok(game.save(file, parent) && game.load(file, loaded), &game.error);
    assert_int_equal(Parent::visits, 2);
    assert_int_equal(loaded.young.at(999)->number, 999);
}

} // namespace

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sharing_cycles_and_derived_classes_survive),
        cmocka_unit_test(shared_roots_keep_their_order_and_the_rest_are_no_roots),
        cmocka_unit_test(a_long_chain_takes_no_stack_even_when_its_load_fails),
        cmocka_unit_test(a_deep_tree_in_fields_takes_no_stack_even_when_its_load_fails),
        cmocka_unit_test(a_unique_pointer_owns_anywhere_in_a_field),
        cmocka_unit_test(sets_and_keys_of_references_are_filled_whether_links_or_needs),
        cmocka_unit_test(a_key_whose_weak_target_was_not_saved_is_left_out),
        cmocka_unit_test(a_link_into_a_temporary_is_refused),
        cmocka_unit_test(a_parent_is_visited_once_however_many_children_it_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
