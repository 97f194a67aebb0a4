// C++ in an engine with ways of its own: foreign types, a context, a pool, handles and a catalog.
#include "example.h"

#include <glm/vec2.hpp>
#include <treeline.hpp>

#include <map>

void treeline_visit(treeline::Visitor &v, glm::ivec2 &cell)
{
    v.field("x", cell.x);
    v.field("y", cell.y);
}

enum class Word : uint32_t {
}; // An index into the world's words, which differs from run to run.
enum class Handle : uint32_t {
}; // Of a Crate, from 1.

struct Recipe {
    std::string name;
};

struct Crate {
    glm::ivec2 cell{};
    Word label{};
    const Recipe *recipe = nullptr;
    Handle below{};
};

constexpr auto treeline_members(treeline::For<Crate> /*type*/)
{
    return std::make_tuple(
        treeline::field("cell", &Crate::cell).was("place"), treeline::field("label", &Crate::label),
        treeline::field("recipe", &Crate::recipe), treeline::weak_link("below", &Crate::below));
}

struct Spark {
    float heat = 0;
};
TREELINE_MEMBERS(Spark, heat)

struct World {
    Word intern(const std::string &text) { return words.push_back(text), Word(words.size() - 1); }
    Handle add_crate() { return crates.emplace_back(), Handle(crates.size()); }
    Crate *find_crate(Handle handle) { return &crates[size_t(handle) - 1]; }
    Spark *take_spark() { return &sparks.emplace_back(); }
    void return_spark(Spark *spark) { free_sparks.push_back(spark); }

    std::vector<std::string> words{""};
    std::vector<Crate> crates;
    std::deque<Spark> sparks;
    std::vector<Spark *> free_sparks;
};

std::string treeline_save_as(treeline::Visitor &v, const Word &word)
{
    return v.context<World>()->words[size_t(word)];
}

void treeline_load_as(treeline::Visitor &v, Word &word, std::string &&text)
{
    word = v.context<World>()->intern(text);
}

static const Recipe bread{"bread"};

static const Recipe *find_recipe(std::string_view name)
{
    return name == bread.name ? &bread : nullptr;
}

int main()
{
    using treeline::Class;
    treeline::Registry classes;
    classes.add(Class<Spark>().create(&World::take_spark).destroy(&World::return_spark));
    classes.add(Class<Crate>().handle<Handle>(&World::add_crate, &World::find_crate));
    classes.catalog<Recipe>("recipes", find_recipe, &Recipe::name);

    World world;
    std::vector pile{world.add_crate(), world.add_crate()};
    world.crates[1] = {{3, 4}, world.intern("fragile"), &bread, pile[0]};
    tl_error error;
    treeline::Saver saver("yard.tl", classes, {}, &world);
    saver.add_tree(pile);
    saver.add_tree(Spark{7});
    or_exit(saver.commit(&error), &error);

    std::vector<Handle> crates;
    std::vector<Spark *> sparks;
    treeline::Loader loader("yard.tl", classes, {}, &world);
    or_exit(loader.into(crates).into(sparks).run(&error), &error);

    const Crate &top = *world.find_crate(crates[1]);
    EXPECT(top.below == crates[0] && crates[0] != pile[0] && top.recipe == &bread);
    EXPECT(top.cell.y == 4 && world.words[size_t(top.label)] == "fragile" && sparks[0]->heat == 7);
    return 0;
}
