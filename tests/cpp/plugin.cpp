// Its symbols are hidden, so it has its own copy of each type's key.
#include "plugin.hpp"

std::unique_ptr<Spell> cast_in_plugin(int heat)
{
    auto spell = std::make_unique<Fireball>();
    spell->heat = heat;
    return spell;
}
