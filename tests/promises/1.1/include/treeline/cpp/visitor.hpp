/** Part of treeline.hpp: the Visitor. */
#ifndef TREELINE_CPP_VISITOR_HPP
#define TREELINE_CPP_VISITOR_HPP

#include "members.hpp"
#include "values.hpp"

namespace treeline
{

class Registry;

namespace detail
{

inline Pass &pass_of(Visitor &visitor);

template <class T>
void look_inside(Pass &pass, T &value)
{
    constexpr Form form = form_of<T>;
    auto look = [&](auto &...parts) { (look_inside(pass, unconst(parts)), ...); };
    if constexpr (form == Form::described)
        visit_bases(pass, pass.state.find<T>(), std::addressof(value));
    if constexpr (is_plain_but_for_enums<T> || points_to_incomplete<T>())
        return;
    else if constexpr (form == Form::unique || is_a<T, std::shared_ptr>)
        (*pass.look)(nullptr, nullptr, &value, &Holding<T>::holder);
    else if constexpr (form == Form::described)
        visit_inside(pass, value);
    else if constexpr (form >= Form::array && form <= Form::map)
        std::for_each(std::begin(value), std::end(value), look);
    else if constexpr (form == Form::optional)
        value ? look(*value) : look();
    else if constexpr (form == Form::variant)
        value.valueless_by_exception() ? look() : std::visit(look, value);
    else if constexpr (form == Form::tuple)
        std::apply(look, value);
    else if constexpr (form == Form::any)
        for (const AnyType &type : pass.state.types->any_types)
            type.is_in(value) ? type.visit(pass, value, plainly) : look();
}

/* Whether there is a value to visit. */
inline bool begin_member(Pass &pass, const char *name)
{
    if (pass.mode == Mode::look)
        (*pass.look)(name, pass.was, nullptr, nullptr);
    else if (pass.was && pass.loads())
        tl_visit_was(pass.call, pass.was);
    pass.was = nullptr;
    return pass.mode != Mode::look;
}

/* Integers that are handles of `target`, alone or in a sequence. */
template <class T>
bool visit_ids(Pass &pass, const char *name, T &value, const How &how, const Type &target)
{
    if constexpr (std::is_integral_v<T>) {
        return visit_handle(pass, name, value, how, target);
    } else {
        static_assert(form_of<T> == Form::sequence,
                      "name the target only for an integer, or a sequence of them");
        size_t count = size_of(value);
        if (!pass.begin_list(name, count))
            return false;
        if (pass.loads())
            refill(value, count);
        for (auto &item : value)
            visit_ids(pass, nullptr, item, how, target);
        return pass.end();
    }
}

template <Role role, class Target = void, class T>
bool visit_as(Pass &pass, const char *name, T &value)
{
    if constexpr (role == Role::child) {
        visit_slot(pass, name, value);
        return true;
    } else if constexpr (!std::is_void_v<Target>) {
        const Type *target = pass.state.find<Target>();
        return !begin_member(pass, name) ||
               (target && target->locate
                    ? visit_in_place(
                          pass, name, value,
                          [&](T &at) { return visit_ids(pass, name, at, how_of(role), *target); })
                    : pass.fail(TL_ERR_USAGE, name,
                                name_of_type<Target>() +
                                    " has not been added as a class of handles"));
    } else {
        if (!begin_member(pass, name)) {
            if (pass.looks_inside)
                look_inside(pass, value);
            return true;
        }
        if constexpr (role != Role::field && is_plain_but_for_enums<T>)
            if (!has_handle<T>(pass.state))
                return pass.fail(TL_ERR_USAGE, name,
                                 "a " + name_of_type<T>() +
                                     " holds no reference; save it with `field`, or add its "
                                     "handles with Class::handle");
        static constexpr How how = how_of(role);
        return visit_value(pass, name, value, how);
    }
}

} // namespace detail

/** What a `visit` function talks to. Each call returns false if its value is absent, or anything
 * failed.
 *
 *  Now and then `visit` runs only so that its members can be found. `saving()` and `loading()` are
 * both false then, and the calls touch nothing and return true. */
class Visitor : private detail::Pass, treeline_global_lookup
{
public:
    /** For a `visit` of the C API, which must let no exception out. Pointers and handles need
     * `classes`. */
    explicit Visitor(tl_call *call) : Visitor(call, detail::State::of(call, nullptr)) {}
    Visitor(tl_call *call, const Registry &classes);

    /* For the layer's own use. */
    Visitor(tl_call *call, detail::State &its_state, detail::Mode its_mode)
        : Pass{call, its_state, its_mode}
    {
    }
    Visitor(tl_call *call, detail::State &its_state)
        : Visitor(call, its_state,
                  tl_call_is_loading(call) ? detail::Mode::load : detail::Mode::save)
    {
    }

    bool saving() const { return mode == detail::Mode::save || orders(); }
    bool loading() const { return loads(); }
    /** For the C API. Use it only while `saving()` or `loading()`. */
    tl_call *call() const { return Pass::call; }
    /** The saver's or loader's context; null if it has none, or one of another type. */
    template <class T>
    T *context() const
    {
        return state.context.as<T>();
    }

    /** The object's parent, if that is a T; otherwise null. */
    template <class T>
    T *parent() const
    {
        const detail::Type *type = mode <= detail::Mode::load ? state.find<T>() : nullptr;
        tl_object object = 0;
        return type && tl_call_parent(call(), type->name.c_str(), &object)
                   ? static_cast<T *>(state.locate(call(), {type, object}))
                   : nullptr;
    }

    /** Gives the next field or slot earlier names, separated by '|'. */
    Visitor &was(const char *names)
    {
        Pass::was = names;
        return *this;
    }

    /** Any type that docs/cpp.md lists. A pointer or handle in it is a link. */
    template <class T>
    bool field(const char *name, T &value)
    {
        return detail::visit_as<detail::Role::field>(pass(), name, value);
    }

    /** The same, with names for an enum or an integer, or for the enums inside a container. */
    template <class T, size_t count>
    bool field(const char *name, T &value, const tl_enum_value (&values)[count])
    {
        if (!detail::begin_member(*this, name))
            return true;
        if constexpr (std::is_integral_v<T> || std::is_enum_v<T>)
            return named(name, value, values, count);
        else
            return detail::visit_value(pass(), name, value,
                                       {TL_KIND_LINK, false, values, nullptr, count});
    }

    /** The same, with a name for each alternative of a variant, and any earlier ones after '|'. */
    template <class T, size_t count>
    bool field(const char *name, T &value, const char *const (&cases)[count])
    {
        return !detail::begin_member(*this, name) ||
               detail::visit_value(pass(), name, value,
                                   {TL_KIND_LINK, false, nullptr, cases, count});
    }

    /** A std::string, always saved as bytes. */
    bool bytes(const char *name, std::string &value)
    {
        tl_bytes bytes{value.data(), value.size()};
        if (!detail::begin_member(*this, name))
            return true;
        if (orders())
            return detail::visit_text(pass(), name, value);
        bool visited = tl_visit_bytes(call(), name, &bytes);
        if (visited && loading())
            value.assign(static_cast<const char *>(bytes.data), bytes.size);
        return visited;
    }

    /** A pointer, an integer or an enum that is an entry of the catalog called `catalog`. */
    template <class T>
    bool catalog(const char *name, T &entry, const char *catalog)
    {
        static_assert(std::is_scalar_v<T>, "an entry is a pointer, an integer or an enum");
        tl_field field = detail::field_of(name, TL_KIND_CATALOG, sizeof(T));
        field.target = catalog;
        return !detail::begin_member(*this, name) || orders() ||
               tl_visit_field(call(), &field, static_cast<void *>(&entry));
    }

    /** The index of one of the children that the engine has built, as tl_visit_position has it. */
    template <class Integer>
    bool position(const char *name, Integer &index, bool has_begun)
    {
        static_assert(std::is_integral_v<Integer> && !std::is_same_v<Integer, bool>,
                      "a position is an index; turn flags for each child into a set of indexes");
        auto wide = static_cast<int64_t>(index);
        if (!detail::begin_member(*this, name) || orders())
            return true;
        bool visited = tl_visit_position(call(), name, &wide, has_begun);
        if (loading())
            index = static_cast<Integer>(wide);
        return visited;
    }

    /** A set or a sequence of them. Those whose children are gone are left out. */
    template <class Indexes>
    bool positions(const char *name, Indexes &indexes)
    {
        size_t count = indexes.size();
        if (!detail::begin_member(*this, name) || orders())
            return true;
        if (!begin_list(name, count))
            return false;
        if (loading())
            indexes.clear();
        for (auto index : std::as_const(indexes))
            position(nullptr, index, true);
        for (typename Indexes::value_type index{}; loading() && count > 0; count--)
            if (position(nullptr, index, true))
                indexes.insert(indexes.end(), index);
        return end();
    }

    /** Pointers and handles, alone or anywhere in a container. Name the `Target` class if they are
     * plain integers. What holds a link must stay where it is until the load ends; a std::vector of
     * pointers may grow meanwhile. */
    template <class Target = void, class T>
    bool link(const char *name, T &value)
    {
        return detail::visit_as<detail::Role::link, Target>(pass(), name, value);
    }
    template <class Target = void, class T>
    bool weak_link(const char *name, T &value)
    {
        return detail::visit_as<detail::Role::weak_link, Target>(pass(), name, value);
    }
    template <class Target = void, class T>
    bool need(const char *name, T &value)
    {
        return detail::visit_as<detail::Role::need, Target>(pass(), name, value);
    }
    template <class Target = void, class T>
    bool weak_need(const char *name, T &value)
    {
        return detail::visit_as<detail::Role::weak_need, Target>(pass(), name, value);
    }

    /** A std::unique_ptr, a pointer or a handle whose object is saved as a child in `slot`: a
     * string literal that no other member of the class or its bases uses. Loading replaces what the
     * constructor put there, unless the slot is new since the save. */
    template <class Owner>
    void child(const char *slot, Owner &owner)
    {
        detail::visit_slot(pass(), slot, owner);
    }

    /** The same for a sequence of them, in order. Null ones are left out. */
    template <class Owners>
    void children(const char *slot, Owners &owners)
    {
        detail::visit_slot(pass(), slot, owners);
    }

private:
    friend detail::Pass &detail::pass_of(Visitor &visitor);
    friend Visitor &detail::visitor_of(detail::Pass &pass);

    Pass &pass() { return *this; }
};

/** The context of the saver or loader that `call` belongs to, as Visitor::context gives it. */
template <class T>
T *context(tl_call *call)
{
    return detail::State::of(call, nullptr).context.as<T>();
}

namespace detail
{

inline Pass &pass_of(Visitor &visitor)
{
    return visitor;
}

inline Visitor &visitor_of(Pass &pass)
{
    return static_cast<Visitor &>(pass);
}

template <class Action>
void with_visitor(tl_call *call, State &state, Mode mode, const Action &action)
{
    Visitor visitor(call, state, mode);
    action(pass_of(visitor));
}

template <class... Each>
constexpr bool any_child(std::tuple<Each...> * /*members*/)
{
    return ((Each::role == Role::child) || ...);
}

template <class T>
inline constexpr bool has_children = any_child(static_cast<Members<T> *>(nullptr));

/* With `all` false, only those that a table leaves. */
template <bool all, class T>
void visit_members(Pass &pass, T &value)
{
    auto visit = [&](const auto &member) {
        constexpr Role role = std::decay_t<decltype(member)>::role;
        if constexpr (all || role == Role::child) {
            pass.was = member.earlier;
            visit_as<role>(pass, member.name, value.*member.pointer);
        }
    };
    if constexpr (has<Members, T>)
        std::apply([&](const auto &...each) { (visit(each), ...); }, members_of<T>);
    if constexpr (has<OwnVisit, T>)
        Access::visit(value, visitor_of(pass));
    else if constexpr (has<FreeVisit, T> && !has<Members, T>)
        treeline_visit(visitor_of(pass), value);
}

template <class T>
void visit_inside(Pass &pass, T &value)
{
    visit_members<true>(pass, value);
}

template <class T>
void Converted<T>::land(tl_call *call, State &state)
{
    Visitor visitor(call, state);
    treeline_load_as(visitor, value, std::move(other));
}

} // namespace detail

} // namespace treeline

#endif
