// Classes that a program and a shared library both know.
#ifndef CPP_PLUGIN_HPP
#define CPP_PLUGIN_HPP

#include <treeline.hpp>

struct Spell {
    virtual ~Spell() = default;
    virtual treeline::TypeKey treeline_type() const = 0;
};

struct Fireball : Spell {
    treeline::TypeKey treeline_type() const override { return treeline::type_key<Fireball>(); }

    int heat = 0;
};
TREELINE_MEMBERS(Fireball, heat)

[[gnu::visibility("default")]] std::unique_ptr<Spell> cast_in_plugin(int heat);

#endif
