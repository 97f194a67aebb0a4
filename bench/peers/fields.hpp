/** The town's fields in order, for the peers. All of it is resolved when compiling, so the code is
 *  what one would write out for each class. */
#pragma once

#include "system.hpp"

#include <string_view>
#include <type_traits>

template <class T>
inline constexpr Kind kind_of = KIND_COUNT;
#define KIND_OF(type, kind)                                                                        \
    template <>                                                                                    \
    inline constexpr Kind kind_of<type> = kind;
TOWN_CLASSES(KIND_OF)
#undef KIND_OF

template <class T>
constexpr bool is_activity_class = kind_of<T> >= KIND_EAT_OUT;
template <class T>
constexpr bool is_entity_class = kind_of<T> != KIND_CLOCK && !is_activity_class<T>;

/** Calls `action` with `object` as a pointer to the class of `kind`. */
template <class Action>
inline void as_class(unsigned kind, void *object, Action &&action)
{
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CASE(type, kind)                                                                           \
    case kind:                                                                                     \
        return action(static_cast<std::add_pointer_t<type>>(object));
    // NOLINTEND(bugprone-macro-parentheses)
    switch (kind) {
        TOWN_CLASSES(CASE)
    default:
        fail("unknown class");
    }
#undef CASE
}

using Name = char[TOWN_NAME_SIZE];

inline void set_name(Name &name, std::string_view text)
{
    require(text.size() < sizeof name, "a name is too long");
    memcpy(name, text.data(), text.size());
}

template <class T>
inline uint64_t id_of(const T *target)
{
    return target ? target->entity.id : 0;
}

template <class Visitor, class... Fields>
inline void each(Visitor &visitor, Fields &...fields)
{
    (visitor(fields), ...);
}

/** Gives `v` the fields that the class of `o` adds to Entity or Activity. */
template <class Visitor, class T>
inline void own_fields(Visitor &v, T &o)
{
    constexpr Kind kind = kind_of<T>;
    if constexpr (kind == KIND_CLOCK)
        each(v, o.tick, o.random);
    if constexpr (kind == KIND_BUILDING)
        each(v, o.owner, o.till, o.tables, o.guests, o.use);
    if constexpr (kind == KIND_CAR)
        each(v, o.driver, o.fuel, o.trips, o.electric);
    if constexpr (kind == KIND_PERSON)
        each(v, o.home, o.workplace, o.car, o.money, o.hunger, o.mood, o.age);
    if constexpr (kind == KIND_EAT_OUT)
        each(v, o.plan.person, o.plan.place, o.budget);
    if constexpr (kind == KIND_WORKDAY)
        each(v, o.plan.person, o.plan.place, o.wage);
    if constexpr (kind == KIND_WALK)
        each(v, o.destination, o.progress);
    if constexpr (kind == KIND_DRIVE)
        each(v, o.car, o.destination, o.progress);
    if constexpr (kind == KIND_WAIT_FOR_TABLE)
        each(v, o.restaurant, o.patience);
    if constexpr (kind == KIND_ORDER)
        each(v, o.restaurant, o.waiter, o.dish);
    if constexpr (kind == KIND_EAT)
        each(v, o.restaurant, o.waiter, o.courses_left);
    if constexpr (kind == KIND_PAY)
        each(v, o.restaurant, o.amount);
    if constexpr (kind == KIND_WORK)
        each(v, o.office, o.hours_left);
    if constexpr (kind == KIND_CHAT)
        each(v, o.companion, o.warmth);
    if constexpr (kind == KIND_REST)
        each(v, o.length);
}

template <class T>
inline Activity &as_activity(T &object)
{
    return reinterpret_cast<Activity &>(object);
}

/** Gives `visitor` every field: numbers, a Name, and pointers to entities. */
template <class Visitor, class T>
inline void all_fields(Visitor &visitor, T &object)
{
    if constexpr (is_entity_class<T>)
        each(visitor, object.entity.id, object.entity.name, object.entity.x, object.entity.y);
    if constexpr (is_activity_class<T>)
        each(visitor, as_activity(object).state, as_activity(object).ticks);
    own_fields(visitor, object);
}
