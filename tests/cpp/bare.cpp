// treeline.hpp as many engines would compile it: without exceptions and without RTTI.
#include "game.hpp"
#include "plugin.hpp"

namespace
{

struct Shape {
    virtual ~Shape() = default;
    virtual treeline::TypeKey treeline_type() const = 0;
    virtual int area() const = 0;
    void visit(treeline::Visitor &v) { v.link("next", next); }

    const Shape *next = nullptr;
};

struct Painted {
    virtual ~Painted() = default;
    virtual treeline::TypeKey treeline_type() const = 0;
    void visit(treeline::Visitor &v) { v.field("colour", colour); }

    int colour = 0;
};

struct Square : Painted, Shape {
    treeline::TypeKey treeline_type() const override { return treeline::type_key<Square>(); }
    int area() const override { return side * side; }
    void visit(treeline::Visitor &v) { v.field("side", side); }

    int side = 0;
};

void a_class_that_gives_its_own_type_is_saved_through_a_base(void **)
{
    treeline::Registry classes;
    classes.add(treeline::Class<Shape>("Shape"));
    classes.add(treeline::Class<Painted>("Painted"));
    classes.add(treeline::Class<Square, Painted, Shape>("Square"));
    Square square;
    square.side = 3;
    square.next = &square;
    tl_error error;
    treeline::Saver saver("shapes.tl", classes);
    saver.add_tree(*square.next);
    assert_ok(saver.commit(&error), &error);

    treeline::Loader<Shape> loader("shapes.tl", classes);
    assert_ok(loader.run(&error), &error);
    assert_ptr_equal(loader.roots[0]->next, loader.roots[0].get());
    assert_int_equal(loader.roots[0]->area(), 9);
}

void a_type_is_the_same_in_a_shared_library(void **)
{
    Release<> game{Class<Spell>(), Class<Fireball, Spell>()};
    Save file;
    std::unique_ptr<Fireball> loaded;
    assert_ok(game.save(file, cast_in_plugin(4)) && game.load(file, loaded), &game.error);
    assert_int_equal(loaded->heat, 4);
}

} // namespace

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_class_that_gives_its_own_type_is_saved_through_a_base),
        cmocka_unit_test(a_type_is_the_same_in_a_shared_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
