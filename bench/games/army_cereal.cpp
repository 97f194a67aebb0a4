#include "army.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/bitset.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/list.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/polymorphic.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/tuple.hpp>
#include <cereal/types/unordered_map.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

// clang-format off
namespace glm {
template <class A> void serialize(A &a, vec3 &v) { a(v.x, v.y, v.z); }
template <class A> void serialize(A &a, quat &q) { a(q.x, q.y, q.z, q.w); }
}
template <class A> void serialize(A &a, Item &i) { a(i.kind, i.count, i.wear); }
template <class A> void serialize(A &, Idle &) {}
template <class A> void serialize(A &a, March &m) { a(m.goal, m.pace); }
template <class A> void serialize(A &a, Attack &k) { a(k.enemy, k.blows); }
template <class A> void serialize(A &a, Effect &e) { a(e.left); }
template <class A> void serialize(A &a, Poison &p) { a(cereal::base_class<Effect>(&p), p.damage); }
template <class A> void serialize(A &a, Shield &s) { a(cereal::base_class<Effect>(&s), s.charges); }
template <class A> void serialize(A &a, Squad &s) { a(s.name, s.leader, s.formation); }
template <class A> void serialize(A &a, Unit &u) {
    a(u.id, u.name, u.faction, u.position, u.facing, u.health, u.cell, u.stats, u.flags, u.cooldown,
      u.rally, u.order, u.path, u.items, u.skills, u.memories, u.explored, u.squad, u.effects); }
// clang-format on
CEREAL_REGISTER_TYPE(Poison)
CEREAL_REGISTER_TYPE(Shield)

template <>
void save_by_cereal(const Army &game, std::ostream &stream)
{
    cereal::BinaryOutputArchive{stream}(game.units);
}

template <>
void load_by_cereal(Army &game, std::istream &stream)
{
    cereal::BinaryInputArchive{stream}(game.units);
}
