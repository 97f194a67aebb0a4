/** Part of treeline.hpp: one run of a `visit` function, and the plain steps that values are made
 * of. */
#ifndef TREELINE_CPP_PASS_HPP
#define TREELINE_CPP_PASS_HPP

#include "state.hpp"

namespace treeline::detail
{

/* What a member's call says about the values inside it. */
struct How {
    tl_kind kind = TL_KIND_LINK;
    bool weak = false;
    const tl_enum_value *values = nullptr;
    const char *const *cases = nullptr;
    size_t count = 0; /* Of either. */
};

inline constexpr How plainly;

enum class Role {
    field,
    link,
    weak_link,
    need,
    weak_need,
    child
};

constexpr How how_of(Role role)
{
    return {role >= Role::need ? TL_KIND_NEED : TL_KIND_LINK,
            role == Role::weak_link || role == Role::weak_need};
}

enum class Mode {
    save,
    load,
    order, /* Spells a key out, to sort by. */
    look   /* Only names the members. */
};

struct Pass {
    tl_call *call;
    State &state;
    Mode mode;
    const char *was = nullptr;
    /* Where the object lies, if it is a handle's and so may move. */
    const char *moving = nullptr;
    std::string *order = nullptr;
    /* The holder is null for a field. */
    std::function<void(const char *name, const char *was, void *member, const Holder *)> *look =
        nullptr;

    bool looks_inside = false; /* Of fields too, for the smart pointers there. */

    Pass(tl_call *its_call, State &its_state, Mode its_mode)
        : call(its_call), state(its_state), mode(its_mode)
    {
    }

    bool loads() const { return mode == Mode::load; }
    bool orders() const { return mode == Mode::order; }

    bool note(uint64_t number) const
    {
        for (int shift = 56; shift >= 0; shift -= 8)
            *order += static_cast<char>(number >> shift);
        return true;
    }

    template <class T>
    bool number(const char *name, T &value) const
    {
        return orders() ? note(bits_of(value))
                        : tl_visit_plain(call, name, kind_of<T>, &value, sizeof value);
    }

    template <class T>
    bool named(const char *name, T &value, const tl_enum_value *values, size_t count) const
    {
        tl_field field = field_of(name, TL_KIND_ENUM, sizeof value);
        field.values = values;
        field.value_count = count;
        return orders() ? note(bits_of(value)) : tl_visit_field(call, &field, &value);
    }

    bool text(const char *name, tl_text &value) const
    {
        if (orders())
            order->append(value.data, value.size).append(1, '\0');
        return orders() || tl_visit_text(call, name, &value);
    }

    /* How many numbers to make room for. */
    size_t count(const char *name, size_t own) const
    {
        return loads() ? tl_visit_count(call, name, own) : own;
    }

    template <class T>
    bool numbers(const char *name, T *first, size_t size) const
    {
        for (size_t i = 0; orders() && i < size; i++)
            note(bits_of(first[i]));
        tl_value saved;
        if (!std::is_same_v<T, char> || !loads())
            return orders() || tl_visit_packed(call, name, element_of<T>(), first, size);
        if (!tl_visit_value(call, name, &saved)) /* Its chars may have been unsigned. */
            return false;
        bool is_unsigned = saved.type == TL_TYPE_PACKED && tl_value_element(saved) == TL_U8;
        tl_value_unpack(saved, is_unsigned ? TL_U8 : TL_I8, first, size);
        return tl_call_ok(call);
    }

    /* The type of the next value when loading, and otherwise TL_TYPE_ANY. */
    tl_type peek(const char *name) const
    {
        return loads() ? tl_visit_type(call, name) : TL_TYPE_ANY;
    }
    bool null(const char *name) const { return orders() ? note(0) : tl_visit_null(call, name); }

    bool begin_list(const char *name, size_t &size) const
    {
        return orders() ? note(size) : tl_visit_begin_list(call, name, &size);
    }
    /* `end` fails if it has another size. */
    bool begin_tuple(const char *name, size_t size) const { return begin_list(name, size); }
    bool begin_map(const char *name, size_t &size) const
    {
        return orders() ? note(size) : tl_visit_begin_map(call, name, &size);
    }
    bool begin_struct(const char *name) const
    {
        return orders() || tl_visit_begin_struct(call, name);
    }
    bool begin_case(const char *name, const char *const *cases, size_t size, size_t &index,
                    tl_unknown most) const
    {
        return orders() ? note(index) : tl_visit_begin_case(call, name, cases, size, &index, most);
    }
    bool end() const
    {
        if (!orders())
            tl_visit_end(call);
        return tl_call_ok(call);
    }

    bool fail(tl_status status, const char *name, const std::string &message) const
    {
        return detail::fail(call, status, name, message);
    }
};

template <class P>
inline constexpr bool is_direct = !std::is_same_v<P, Pass>;

/* Saves or loads any value. A `P` is a Pass, or one of direct.hpp. */
template <class P, class T>
bool visit_value(P &pass, const char *name, T &value, const How &how);
/* Runs its `visit`, or goes through its members. */
template <class T>
void visit_inside(Pass &pass, T &value);
inline Visitor &visitor_of(Pass &pass);
/* Runs `action(pass)` with a Pass that is a Visitor. */
template <class Action>
void with_visitor(tl_call *call, State &state, Mode mode, const Action &action);

/* A new item, whose constructor may be private. */
template <class T>
T make()
{
    static_assert(has<Makes, T>,
                  "a type inside a container, an optional or a variant needs a default "
                  "constructor; a private one will do, with `friend struct treeline::Access;`");
    if constexpr (has<Makes, T>)
        return Access::make<T>();
}

/* Saving changes nothing. */
template <class T>
T &unconst(const T &value)
{
    return const_cast<T &>(value);
}

} // namespace treeline::detail

#endif
