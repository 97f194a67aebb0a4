// snapshot_loader needs an empty registry and remaps nothing, which makes it EnTT's fastest.
#include "colony.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <entt/entity/snapshot.hpp>

// clang-format off
namespace glm {
template <class A> void serialize(A &a, vec3 &v) { a(v.x, v.y, v.z); }
template <class A> void serialize(A &a, quat &q) { a(q.x, q.y, q.z, q.w); }
}
template <class A> void serialize(A &a, Transform &t) { a(t.position, t.rotation, t.scale); }
template <class A> void serialize(A &a, Velocity &v) { a(v.linear); }
template <class A> void serialize(A &a, Health &h) { a(h.now, h.most); }
template <class A> void serialize(A &a, Name &n) { a(n.text); }
template <class A> void serialize(A &a, Sprite &s) { a(s.image, s.tint, s.layer, s.flipped); }
template <class A> void serialize(A &a, Parent &p) { a(p.entity); }
template <class A> void serialize(A &a, Stack &s) { a(s.kind, s.count); }
template <class A> void serialize(A &a, Inventory &i) { a(i.stacks); }
template <class A> void serialize(A &a, Job &j) { a(j.task, j.target, j.progress); }

template <class... T, class S, class A> void each(S &&s, A &&a) { (s.template get<T>(a), ...); }
template <class S, class A> void all(S &&s, A &&a) {
    each<entt::entity, Transform, Velocity, Health, Name, Sprite, Parent, Inventory, Job, Sleeping,
         Hostile>(s, a); }
// clang-format on

template <>
void save_by_cereal(const Colony &game, std::ostream &stream)
{
    all(entt::snapshot{game}, cereal::BinaryOutputArchive{stream});
}

template <>
void load_by_cereal(Colony &game, std::istream &stream)
{
    all(entt::snapshot_loader{game}, cereal::BinaryInputArchive{stream});
}
