/* The C++ layer is compiled into a game, so its calls are those of the release it came from. */
#include "check.h"

#include <treeline.hpp>

namespace
{

struct Entity {
    virtual ~Entity() = default;
    std::string name;
    void visit(treeline::Visitor &v) { v.was("title").field("name", name); }
};

struct Shop : Entity {
    explicit Shop(Entity &keeper) : owner(&keeper) {}
    Entity *owner;
    std::vector<Entity *> customers;
    std::map<std::string, std::vector<int>> prices;
    std::vector<std::unique_ptr<Entity>> stock;
    bool open = false;

    void visit(treeline::Visitor &v)
    {
        v.need("owner", owner);
        v.link("customers", customers);
        v.field("prices", prices);
        v.children("stock", stock);
    }
};

void save(const treeline::Registry &classes)
{
    Entity ada;
    ada.name = "Ada";
    Shop shop(ada);
    shop.customers = {&ada, &shop};
    shop.prices["tea"] = {3, 4};
    shop.stock.emplace_back(std::make_unique<Entity>())->name = "Tea";
    treeline::Saver saver("street.tl", classes);
    saver.add_tree(shop);
    saver.add_tree(ada);
    CHECK(saver.commit(&error));
}

} // namespace

int main()
{
    treeline::Registry classes;
    classes.add(treeline::Class<Entity>("Entity").version(2));
    classes.add(treeline::Class<Shop, Entity>("Shop").constructor<Entity &>("owner").finish(
        [](Shop &shop) { shop.open = true; }));
    save(classes);

    treeline::Loader<Entity> loader("street.tl", classes);
    CHECK(loader.run(&error) && loader.roots.size() == 2 && loader.losses.empty());
    auto *shop = static_cast<Shop *>(loader.roots[0].get());
    CHECK(shop->open && shop->owner == loader.roots[1].get() && shop->owner->name == "Ada");
    CHECK(shop->customers[1] == shop && shop->prices["tea"][1] == 4);
    CHECK(shop->stock.size() == 1 && shop->stock[0]->name == "Tea");
    return passed();
}
