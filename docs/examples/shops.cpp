// C++. Virtual classes with real constructors, multiple inheritance, strings, vectors of links and
// owned children, through one `visit` function each.
#include "example.h"

#include <treeline.hpp>

struct Entity {
    virtual ~Entity() = default;
    void visit(treeline::Visitor &v) { v.field("name", name); }

    std::string name;
};

struct Employer;

struct Person : Entity {
    void visit(treeline::Visitor &v) { v.link("employer", employer); }

    Employer *employer = nullptr;
};

struct Employer {
    virtual ~Employer() = default;
    virtual int wage() const = 0;
    void visit(treeline::Visitor &v) { v.link("staff", staff); }

    std::vector<Person *> staff;
};

struct Item : Entity {
    void visit(treeline::Visitor &v) { v.field("prices", prices); }

    std::vector<int> prices;
};

class Shop : public Entity, public Employer
{
public:
    Shop(Person &owner, int wage) : owner_(&owner), wage_(wage) {}

    int wage() const override { return wage_; }
    const Person &owner() const { return *owner_; }

    std::vector<std::unique_ptr<Item>> stock;

private:
    friend struct treeline::Access;

    void visit(treeline::Visitor &v)
    {
        v.need("owner", owner_);
        v.was("pay").field("wage", wage_);
        v.children("stock", stock);
    }

    Person *owner_;
    int wage_;
};

static void describe_classes(treeline::Registry &classes)
{
    using treeline::Class;
    classes.add(Class<Entity>("Entity"));
    classes.add(Class<Employer>("Employer"));
    classes.add(Class<Person, Entity>("Person"));
    classes.add(Class<Item, Entity>("Item"));
    classes.add(Class<Shop, Entity, Employer>("Shop").constructor<Person &, int>("owner", "wage"));
}

static bool save_street(const treeline::Registry &classes, tl_error *error)
{
    Person ada;
    Person bob;
    ada.name = "Ada";
    Shop shop(ada, 12);
    shop.staff = {&bob, &ada};
    bob.employer = &shop;
    shop.stock.push_back(std::make_unique<Item>());
    shop.stock[0]->prices = {3, 4};

    treeline::Saver saver("street.tl", classes);
    saver.add_tree(shop);
    saver.add_tree(ada);
    saver.add_tree(bob);
    return saver.commit(error);
}

int main()
{
    treeline::Registry classes;
    describe_classes(classes);
    tl_error error;
    or_exit(save_street(classes, &error), &error);

    treeline::Loader<Entity> loader("street.tl", classes);
    or_exit(loader.run(&error), &error);
    const auto *shop = dynamic_cast<Shop *>(loader.roots[0].get());

    EXPECT(shop && shop->owner().name == "Ada" && shop->staff[1] == &shop->owner());
    EXPECT(shop->staff[0]->employer == shop && shop->staff[0]->employer->wage() == 12);
    EXPECT(shop->stock.size() == 1 && shop->stock[0]->prices == std::vector({3, 4}));
    return 0;
}
