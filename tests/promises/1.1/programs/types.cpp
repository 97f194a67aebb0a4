// What 1.1 added for C++: the standard types, ownership and named roots. Given a file, it loads
// that in place of its own save.
#include "check.h"

#include <treeline.hpp>

#include <any>
#include <bitset>
#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <variant>

enum class Skill {
    melee,
    archery
};

struct Squad {
    std::string name;
    std::weak_ptr<Squad> self;
};

struct Order {
    void visit(treeline::Visitor &v)
    {
        v.field("turns", turns);
        v.children("then", then);
    }

    int turns = 0;
    std::vector<std::unique_ptr<Order>> then;
};

struct Unit {
    std::optional<std::chrono::milliseconds> stunned;
    std::optional<std::optional<int>> maybe;
    std::map<Skill, std::pair<int, float>> skills;
    std::tuple<bool, std::string> mark;
    std::bitset<10> seen;
    std::variant<std::monostate, Unit *> target;
    std::any note;
    std::set<Unit *> friends;
    std::shared_ptr<Squad> squad;
    std::unique_ptr<Order> order;
};

TREELINE_ENUM(Skill, melee, archery)
TREELINE_MEMBERS(Squad, name, self)
TREELINE_MEMBERS(Unit, stunned, maybe, skills, mark, seen, target, note, friends, squad, order)

static void save(treeline::Registry &classes)
{
    Unit ada;
    Unit bo;
    ada.stunned = std::chrono::milliseconds(1500);
    ada.maybe.emplace();
    ada.skills[Skill::archery] = {3, 0.5F};
    ada.mark = {true, "scar"};
    ada.seen[9] = true;
    ada.target = &bo;
    ada.note = std::string("late");
    ada.friends = {&bo};
    ada.squad = bo.squad = std::make_shared<Squad>();
    ada.squad->name = "Red";
    ada.squad->self = ada.squad;
    ada.order = std::make_unique<Order>();
    ada.order->then.push_back(std::make_unique<Order>());
    ada.order->then[0]->turns = 4;
    treeline::Saver saver("types.tl", classes);
    saver.add_tree("second", bo);
    saver.add_tree("first", ada);
    saver.add_tree(ada.squad);
    CHECK(saver.commit(&error));
}

int main(int argc, char **argv) // NOLINT(bugprone-exception-escape)
{
    treeline::Registry classes;
    classes.add(treeline::Class<Unit>(), treeline::Class<Squad>(), treeline::Class<Order>());
    classes.any<int, std::string>();
    if (argc < 2)
        save(classes);
    Unit ada;
    Unit bo;
    std::shared_ptr<Squad> squad;
    treeline::Loader loader(argc < 2 ? "types.tl" : argv[1], classes);
    CHECK(loader.into("first", ada).into("second", bo).into(squad).run(&error));

    CHECK(ada.stunned == std::chrono::milliseconds(1500) && !bo.stunned);
    CHECK(ada.maybe && !*ada.maybe && !bo.maybe);
    CHECK(ada.skills[Skill::archery] == std::pair(3, 0.5F) && std::get<1>(ada.mark) == "scar");
    CHECK(ada.seen == 512 && bo.target.index() == 0 && !bo.note.has_value());
    CHECK(ada.target == decltype(ada.target)(&bo) && ada.friends == std::set{&bo});
    const auto *note = std::any_cast<std::string>(&ada.note);
    CHECK(note && *note == "late");
    CHECK(squad && squad->name == "Red" && squad->self.lock() == squad);
    CHECK(ada.squad == squad && bo.squad == squad);
    CHECK(ada.order && ada.order->then.size() == 1 && ada.order->then[0]->turns == 4 && !bo.order);
    return passed();
}
