/** Part of treeline.hpp: making a class's objects, and destroying those that nothing has taken. */
#ifndef TREELINE_CPP_MAKING_HPP
#define TREELINE_CPP_MAKING_HPP

#include "callbacks.hpp"

namespace treeline
{

/** In place of a field's name in Class::constructor: the parameter is a reference to the context.
 */
inline constexpr struct FromContext {
} from_context;

namespace detail
{

/* ---- Destroying and sharing ---- */

template <class T>
T *as(tl_object object)
{
    return static_cast<T *>(tl_pointer(object));
}

/* If this throws, the object is not destroyed. */
template <class T, class Deleter>
std::shared_ptr<void> share_with(tl_object object, Deleter deleter)
{
    struct Owner {
        std::unique_ptr<T, Deleter> unique;
        ~Owner() { (void)unique.release(); }
    } owner{{as<T>(object), std::move(deleter)}};
    return std::shared_ptr<T>(std::move(owner.unique));
}

template <class T, class Deleter>
struct Unique {
    static void dispose(State &state, const Type &type, tl_object object)
    {
        (*take_deleter<Deleter>(state, {&type, object}))(as<T>(object));
    }

    static std::shared_ptr<void> share(State &state, const Type &type, tl_object object)
    {
        return share_with<T>(object, std::move(*take_deleter<Deleter>(state, {&type, object})));
    }
};

template <class T>
struct Delete {
    void operator()([[maybe_unused]] T *object) const
    {
        if constexpr (has<Destroys, T> && !std::is_abstract_v<T>)
            Access::destroy(object);
    }
};

/* For what the engine's own `destroy` takes back, if the class has one. */
template <class T>
struct Pooled {
    struct Deleter {
        std::function<void(const Context &, tl_object)> destroy;
        Context context;

        void operator()(T *object) const
        {
            if (destroy)
                destroy(context, tl_object_of(object));
        }
    };

    static void dispose(State &state, const Type &type, tl_object object)
    {
        if (type.destroy)
            type.destroy(state.context, object);
    }

    static std::shared_ptr<void> share(State &state, const Type &type, tl_object object)
    {
        return share_with<T>(object, Deleter{type.destroy, state.context});
    }
};

/* ---- Constructors ---- */

inline tl_value find_argument(tl_call *call, std::string_view names)
{
    tl_value value{};
    for (size_t start = 0; start <= names.size() && value.type == TL_TYPE_ABSENT;) {
        size_t end = std::min(names.find('|', start), names.size());
        value = tl_call_field(call, end == names.size()
                                        ? &names[start]
                                        : std::string(names.substr(start, end - start)).c_str());
        start = end + 1;
    }
    return value;
}

/* Any entity that the node refers to and that is a `target`. */
inline void *find_stand_in(tl_call *call, const Type &target)
{
    const tl_reference *references;
    size_t count = tl_node_references(tl_call_node(call), &references);
    tl_object found = 0;
    for (size_t i = 0; i < count && !found; i++)
        tl_call_peek(call, references[i].id, target.name.c_str(), &found);
    return tl_pointer(found);
}

/* How one parameter is read and passed. A reference to a registered class is read as a pointer. */
template <class Declared>
struct Argument {
    using Plain = std::decay_t<Declared>;
    static constexpr bool is_target =
        std::is_lvalue_reference_v<Declared> && std::is_class_v<Plain> &&
        (form_of<Plain> == Form::described || form_of<Plain> == Form::unsupported);
    static constexpr bool is_either = is_target &&
                                      std::is_const_v<std::remove_reference_t<Declared>> &&
                                      form_of<Plain> == Form::described && has<Makes, Plain> &&
                                      std::is_move_constructible_v<Plain>;

    std::conditional_t<!is_target || is_either, std::optional<Plain>, Nothing> value{};
    Plain *target = nullptr;

    template <class T>
    static void read(tl_call *call, State &state, tl_value saved, T &into)
    {
        constexpr Role role = is_plain_but_for_enums<T> ? Role::field : Role::need;
        constexpr Role weak_role = is_plain<T> ? Role::field : Role::weak_need;
        tl_adapter adapter{};
        adapter.data = const_cast<Types *>(state.types);
        adapter.visit = visit_custom<T, role>;
        if constexpr (form_of<T> == Form::enumeration)
            if (state.find_handle<T>())
                adapter.visit = visit_custom<T, Role::need>;
        if (saved.type == TL_TYPE_WEAK_LINK || saved.type == TL_TYPE_WEAK_NEED)
            adapter.visit = visit_custom<T, weak_role>;
        // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
        tl_field field = field_of(nullptr, TL_KIND_CUSTOM, sizeof into);
        field.data = &adapter;
        tl_call_get(call, saved, &field, static_cast<void *>(std::addressof(into)));
    }

    Argument(tl_call *call, State &state, const char *names, bool is_trial)
    {
        auto known = state.earlier_names.find(names);
        tl_value saved =
            find_argument(call, known == state.earlier_names.end() ? names : known->second.c_str());
        if constexpr (!is_target || is_either) {
            if (!is_target || !state.find<Plain>()) {
                value.emplace(make<Plain>());
                read(call, state, saved, *value);
                return;
            }
        }
        if constexpr (is_target) {
            read(call, state, saved, target);
            if (const Type *type = state.find<Plain>();
                is_trial && !target && type && tl_call_ok(call))
                target = static_cast<Plain *>(find_stand_in(call, *type));
            if (!target)
                fail(call, TL_ERR_MISSING, names, "the constructor cannot take null");
        }
    }

    decltype(auto) pass()
    {
        if constexpr (is_either)
            return target ? *target : *value;
        else if constexpr (is_target)
            return *target;
        else if constexpr (std::is_lvalue_reference_v<Declared>)
            return *value;
        else
            return std::move(*value);
    }

    static void note(Type &type, const char *names)
    {
        type.parameters.push_back({names, !is_target || is_either});
    }
};

template <class Declared>
struct ContextArgument {
    using Plain = std::remove_pointer_t<std::remove_reference_t<Declared>>;
    Plain *context;

    ContextArgument(tl_call *call, State &state, FromContext /*name*/, bool /*is_trial*/)
        : context(state.context.as<Plain>())
    {
        if (!context)
            fail(call, TL_ERR_USAGE, nullptr,
                 "the constructor takes a " + name_of_type<Plain>() +
                     ", but that is not the context");
    }

    Declared pass()
    {
        if constexpr (std::is_pointer_v<Declared>)
            return context;
        else
            return *context;
    }

    static void note(Type & /*type*/, FromContext /*name*/) {}
};

template <class Declared, class Name>
using ArgumentFor = std::conditional_t<std::is_same_v<Name, FromContext>, ContextArgument<Declared>,
                                       Argument<Declared>>;

/* Whether the node lacks a parameter whose earlier names are not known yet. */
inline bool lacks_parameter(tl_call *call, const State &state, const Type &type)
{
    return std::any_of(type.parameters.begin(), type.parameters.end(), [&](const Parameter &each) {
        return !state.earlier_names.count(each.names) &&
               find_argument(call, each.names).type == TL_TYPE_ABSENT;
    });
}

/* Only `visit` knows those names, so it is asked on an object that is made for the purpose. */
inline void learn_earlier_names(tl_call *call, State &state, const Type &type, void *trial)
{
    for (const Parameter &parameter : type.parameters)
        state.earlier_names.try_emplace(parameter.names, parameter.names);
    look_at(call, state, type, trial,
            [&](const char *name, const char *was, void *, const Holder *) {
                for (const Parameter &parameter : type.parameters)
                    if (was && name && is_among(name, parameter.names))
                        (state.earlier_names[parameter.names] += '|') += was;
            });
}

} // namespace detail

} // namespace treeline

#endif
