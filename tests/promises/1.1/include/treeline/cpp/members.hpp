/** Part of treeline.hpp: describing a type by member pointers. */
#ifndef TREELINE_CPP_MEMBERS_HPP
#define TREELINE_CPP_MEMBERS_HPP

#include "pass.hpp"

namespace treeline
{

/** One member of a description. Each function below makes one that does what the Visitor's call of
 * its name does. Names must be string literals. */
template <class Owner, class T, detail::Role how>
struct Member {
    using Class = Owner;
    using Value = T;
    static constexpr detail::Role role = how;
    static constexpr bool is_field = how == detail::Role::field;

    const char *name;
    T Owner::*pointer;
    const char *earlier = nullptr;

    /** Gives it earlier names, separated by '|'. */
    constexpr Member was(const char *names) const { return {name, pointer, names}; }
};

#define TREELINE_ROLE_(function, role)                                                             \
    template <class Owner, class T>                                                                \
    constexpr Member<Owner, T, detail::Role::role> function(const char *name, T Owner::*pointer)   \
    {                                                                                              \
        return {name, pointer};                                                                    \
    }
TREELINE_ROLE_(field, field)
TREELINE_ROLE_(link, link)
TREELINE_ROLE_(weak_link, weak_link)
TREELINE_ROLE_(need, need)
TREELINE_ROLE_(weak_need, weak_need)
TREELINE_ROLE_(child, child)
TREELINE_ROLE_(children, child)
#undef TREELINE_ROLE_

} // namespace treeline

/** Defines `treeline_members` for the type, with up to 48 members that are each a `field` of its
 * own name. It stands after the type, or inside it after `friend`. */
#define TREELINE_MEMBERS(type, ...)                                                                \
    constexpr auto treeline_members(::treeline::For<type>)                                         \
    {                                                                                              \
        return ::std::make_tuple(TREELINE_EACH_(TREELINE_MEMBER_, type, __VA_ARGS__));             \
    }

/** Defines `treeline_names` for the enum, with up to 48 values that each have their own name. */
#define TREELINE_ENUM(type, ...)                                                                   \
    constexpr auto treeline_names(::treeline::For<type>)                                           \
    {                                                                                              \
        return ::std::array{TREELINE_EACH_(TREELINE_VALUE_, type, __VA_ARGS__)};                   \
    }

/* ---- The macros' insides ---- */

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define TREELINE_MEMBER_(type, name) ::treeline::field(#name, &type::name)
#define TREELINE_VALUE_(type, name) tl_enum_value{#name, static_cast<int64_t>(type::name), nullptr}
#define TREELINE_X_(x) x /* MSVC passes __VA_ARGS__ on as one argument without it. */
#define TREELINE_PICK_(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, \
    _17, _18, _19, _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, _33, _34, _35, \
    _36, _37, _38, _39, _40, _41, _42, _43, _44, _45, _46, _47, _48, count, ...) \
    TREELINE_##count##_
#define TREELINE_EACH_(f, t, ...) TREELINE_X_(TREELINE_X_(TREELINE_PICK_(__VA_ARGS__, 48, 47, \
    46, 45, 44, 43, 42, 41, 40, 39, 38, 37, 36, 35, 34, 33, 32, 31, 30, 29, 28, 27, 26, 25, 24, \
    23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0))(f, t, \
    __VA_ARGS__))
#define TREELINE_1_(f, t, a) f(t, a)
#define TREELINE_2_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_1_(f, t, __VA_ARGS__))
#define TREELINE_3_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_2_(f, t, __VA_ARGS__))
#define TREELINE_4_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_3_(f, t, __VA_ARGS__))
#define TREELINE_5_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_4_(f, t, __VA_ARGS__))
#define TREELINE_6_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_5_(f, t, __VA_ARGS__))
#define TREELINE_7_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_6_(f, t, __VA_ARGS__))
#define TREELINE_8_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_7_(f, t, __VA_ARGS__))
#define TREELINE_9_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_8_(f, t, __VA_ARGS__))
#define TREELINE_10_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_9_(f, t, __VA_ARGS__))
#define TREELINE_11_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_10_(f, t, __VA_ARGS__))
#define TREELINE_12_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_11_(f, t, __VA_ARGS__))
#define TREELINE_13_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_12_(f, t, __VA_ARGS__))
#define TREELINE_14_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_13_(f, t, __VA_ARGS__))
#define TREELINE_15_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_14_(f, t, __VA_ARGS__))
#define TREELINE_16_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_15_(f, t, __VA_ARGS__))
#define TREELINE_17_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_16_(f, t, __VA_ARGS__))
#define TREELINE_18_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_17_(f, t, __VA_ARGS__))
#define TREELINE_19_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_18_(f, t, __VA_ARGS__))
#define TREELINE_20_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_19_(f, t, __VA_ARGS__))
#define TREELINE_21_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_20_(f, t, __VA_ARGS__))
#define TREELINE_22_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_21_(f, t, __VA_ARGS__))
#define TREELINE_23_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_22_(f, t, __VA_ARGS__))
#define TREELINE_24_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_23_(f, t, __VA_ARGS__))
#define TREELINE_25_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_24_(f, t, __VA_ARGS__))
#define TREELINE_26_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_25_(f, t, __VA_ARGS__))
#define TREELINE_27_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_26_(f, t, __VA_ARGS__))
#define TREELINE_28_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_27_(f, t, __VA_ARGS__))
#define TREELINE_29_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_28_(f, t, __VA_ARGS__))
#define TREELINE_30_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_29_(f, t, __VA_ARGS__))
#define TREELINE_31_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_30_(f, t, __VA_ARGS__))
#define TREELINE_32_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_31_(f, t, __VA_ARGS__))
#define TREELINE_33_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_32_(f, t, __VA_ARGS__))
#define TREELINE_34_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_33_(f, t, __VA_ARGS__))
#define TREELINE_35_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_34_(f, t, __VA_ARGS__))
#define TREELINE_36_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_35_(f, t, __VA_ARGS__))
#define TREELINE_37_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_36_(f, t, __VA_ARGS__))
#define TREELINE_38_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_37_(f, t, __VA_ARGS__))
#define TREELINE_39_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_38_(f, t, __VA_ARGS__))
#define TREELINE_40_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_39_(f, t, __VA_ARGS__))
#define TREELINE_41_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_40_(f, t, __VA_ARGS__))
#define TREELINE_42_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_41_(f, t, __VA_ARGS__))
#define TREELINE_43_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_42_(f, t, __VA_ARGS__))
#define TREELINE_44_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_43_(f, t, __VA_ARGS__))
#define TREELINE_45_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_44_(f, t, __VA_ARGS__))
#define TREELINE_46_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_45_(f, t, __VA_ARGS__))
#define TREELINE_47_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_46_(f, t, __VA_ARGS__))
#define TREELINE_48_(f, t, a, ...) f(t, a), TREELINE_X_(TREELINE_47_(f, t, __VA_ARGS__))
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
