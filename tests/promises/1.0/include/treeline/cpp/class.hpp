/** Part of treeline.hpp: describing a class, and the callbacks that stand behind it. */
#ifndef TREELINE_CPP_CLASS_HPP
#define TREELINE_CPP_CLASS_HPP

#include "visitor.hpp"

#include <tuple>

namespace treeline
{

namespace detail
{

/* The functions that the C library calls for the class T. */
template <class T>
struct Callbacks {
    static const Type &type(tl_call *call) { return *static_cast<Type *>(tl_call_data(call)); }

    static void fail_to_construct(tl_call *call)
    {
        tl_call_fail_as(call, TL_ERR_USAGE, nullptr,
                        "the class has no constructor to load it with");
    }

    static tl_object create(tl_call *call, void * /*user*/) noexcept
    {
        void *object = nullptr;
        if (type(call).create)
            guard(call, [&] { object = type(call).create(call, *type(call).all); });
        else
            fail_to_construct(call);
        return tl_object_of(object);
    }

    static void discard(tl_call *call, void * /*user*/, [[maybe_unused]] tl_object object) noexcept
    {
        if constexpr (std::is_destructible_v<T> && !std::is_abstract_v<T>)
            guard(call, [&] { delete static_cast<T *>(tl_pointer(object)); });
    }

    static void visit(tl_call *call, void * /*user*/, tl_object object) noexcept
    {
        const Type &self = type(call);
        if (!self.create && tl_call_class(call)->data == &self)
            return fail_to_construct(call); /* The save could not be loaded. */
        Visitor visitor(call, *self.all, Visitor::Mode::fields);
        guard(call, [&] { self.visit(tl_pointer(object), visitor); });
    }

    static void migrate(tl_call *call, void * /*user*/, tl_object object, uint32_t saved) noexcept
    {
        guard(call, [&] { type(call).migrate(tl_pointer(object), call, saved); });
    }

    static void finish(tl_call *call, void * /*user*/, tl_object object) noexcept
    {
        guard(call, [&] { type(call).finish(tl_pointer(object)); });
    }

    static void visit_slots(tl_call *call, tl_object parent, Visitor &visitor)
    {
        type(call).each_part(parent, [&](const Type &part, void *at) { part.visit(at, visitor); });
    }

    static bool next_child(tl_call *call, void * /*user*/, tl_object parent,
                           tl_child *next) noexcept
    {
        Visitor visitor(call, *type(call).all, Visitor::Mode::next_child);
        visitor.next_ = next;
        guard(call, [&] { visit_slots(call, parent, visitor); });
        return visitor.found_;
    }

    static void attach(tl_call *call, void * /*user*/, tl_object parent, tl_object child,
                       const char *slot) noexcept
    {
        Visitor visitor(call, *type(call).all, Visitor::Mode::attach);
        visitor.slot_ = slot;
        guard(call, [&] {
            visit_slots(call, parent, visitor);
            if (!visitor.hand_over_)
                tl_call_fail_as(call, TL_ERR_UNKNOWN, slot,
                                (type(call).name + " has no such slot for a child").c_str());
            else if (tl_call_ok(call))
                visitor.hand_over_(visitor, child);
        });
    }

    /* The most derived class of `object`; null if it has not been added. */
    static const Type *dynamic_type(const Types &types, const T &object)
    {
#if defined(__cpp_rtti) || defined(_CPPRTTI)
        return find(types, typeid(object));
#else
        return find(types, object.treeline_type());
#endif
    }

    static void identify(tl_call *call, void * /*user*/, tl_identity *identity) noexcept
    {
        const Type *known = &type(call);
        bool is_added = true;
        if constexpr (std::is_polymorphic_v<T>) {
            const T *object = static_cast<const T *>(tl_pointer(identity->object));
            const Type *actual = dynamic_type(*known->all, *object);
            is_added = actual != nullptr;
            if (actual) {
                known = actual;
                identity->object = tl_object_of(dynamic_cast<const void *>(object));
                identity->class_number = actual->number;
            }
        }
        guard(call, [&] {
            known->each_part(identity->object, [&](const Type &part, void *at) {
                if (part.identify)
                    part.identify(at, *identity);
            });
        });
        if (!is_added && !identity->external && !identity->dead)
            tl_call_fail_as(call, TL_ERR_USAGE, nullptr,
                            "the object is of a derived C++ class that has not been added");
    }
};

/* A constructor's parameter, read from the field `name`. */
template <class Parameter, class Plain = std::decay_t<Parameter>>
auto argument(tl_call *call, const Types &types, const char *name)
{
    if constexpr (std::is_same_v<Plain, std::string>) {
        tl_value value = tl_call_field(call, name);
        tl_text text = value.type == TL_TYPE_ABSENT ? tl_text{"", 0} : tl_value_text(value);
        return std::string(text.data, text.size);
    } else if constexpr (std::is_arithmetic_v<Plain>) {
        Plain number{};
        tl_field field = field_of(name, kind_of<Plain>, sizeof number);
        tl_call_get(call, tl_call_field(call, name), &field, &number);
        return number;
    } else {
        static_assert(
            std::is_pointer_v<Plain> || std::is_lvalue_reference_v<Parameter>,
            "a parameter must be a number, a string, or a pointer or reference to a need");
        using Target = std::remove_pointer_t<Plain>;
        auto *need = static_cast<Target *>(tl_call_need(call, name, name_of<Target>(types)));
        if (!std::is_pointer_v<Plain> && !need && tl_call_ok(call))
            tl_call_fail_as(call, TL_ERR_MISSING, name, "the constructor cannot take null");
        return need;
    }
}

template <class Parameter, class Argument>
decltype(auto) pass(Argument &argument)
{
    if constexpr (std::is_pointer_v<Argument> && !std::is_pointer_v<std::decay_t<Parameter>>)
        return *argument;
    else
        return std::move(argument);
}

/* Only a base that is not virtual can be cast down from, and lies at a fixed offset. */
template <class T, class Base, class = decltype(static_cast<T *>(std::declval<Base *>()))>
size_t offset_of_base()
{
    alignas(T) static char room[sizeof(T)];
    const Base *base = reinterpret_cast<const T *>(room);
    return static_cast<size_t>(reinterpret_cast<const char *>(base) - room);
}

template <class SourceOrSink>
SourceOrSink at_path(const char *path)
{
    SourceOrSink place{};
    place.struct_size = sizeof place;
    place.path = path;
    return place;
}

} // namespace detail

/** Describes the class T, derived from `Bases`, for Registry::add. Objects are made with `new`, by
 *  the default constructor unless another is named. A base cannot be a virtual one. */
template <class T, class... Bases>
class Class
{
public:
    explicit Class(const char *name)
    {
        using Callbacks = detail::Callbacks<T>;
        type_.name = name;
        type_.visit = [](void *at, Visitor &visitor) { Access::visit(as_t(at), visitor); };
        if constexpr (std::is_default_constructible_v<T>)
            constructor<>();
        description_.struct_size = sizeof description_;
        description_.child_class = "*";
        description_.referable = true;
        description_.create = Callbacks::create;
        description_.visit = Callbacks::visit;
        description_.attach = Callbacks::attach;
        description_.discard = Callbacks::discard;
        description_.identify = Callbacks::identify;
        description_.next_child = Callbacks::next_child;
    }

    /** Loads with T(Parameters...), each read from the field named at its position: a number, a
     *  std::string, or a pointer or reference to a need. The names must be string literals, and
     *  `visit` must still visit those fields, the references with `need`. */
    template <class... Parameters, class... Names>
    Class &constructor(Names... names)
    {
        static_assert(sizeof...(Parameters) == sizeof...(Names), "name a field for each parameter");
        type_.create = [=](tl_call *call, [[maybe_unused]] const detail::Types &types) -> void * {
            std::tuple<decltype(detail::argument<Parameters>(call, types, names))...> arguments{
                detail::argument<Parameters>(call, types, names)...};
            auto make = [](auto &...each) { return new T(detail::pass<Parameters>(each)...); };
            return tl_call_ok(call) ? std::apply(make, arguments) : nullptr;
        };
        return *this;
    }

    /** Loads with `make(call)`, which may use the C API as a `create` does and returns a
     *  std::unique_ptr<T>: null if it waits or has failed. */
    template <class Make>
    Class &create(Make make)
    {
        type_.create = [make](tl_call *call, const detail::Types &) -> void * {
            std::unique_ptr<T> object = make(call);
            if (!object && tl_call_ok(call))
                tl_call_fail(call, "create made nothing");
            return tl_call_ok(call) ? object.release() : nullptr;
        };
        return *this;
    }

    /** Runs `action(object)` in `phase`, once every link is filled. It may be a member function. */
    template <class Action>
    Class &finish(Action action, int32_t phase = 0)
    {
        type_.finish = [action](void *at) { std::invoke(action, as_t(at)); };
        description_.finish = detail::Callbacks<T>::finish;
        description_.phase = phase;
        return *this;
    }

    /** Runs `action(object, call, saved_version)` after loading an older version. */
    template <class Action>
    Class &migrate(Action action)
    {
        type_.migrate = [action](void *at, tl_call *call, uint32_t saved_version) {
            std::invoke(action, as_t(at), call, saved_version);
        };
        description_.migrate = detail::Callbacks<T>::migrate;
        return *this;
    }

    /** Runs `action(object, identity)` when saving, to set its `id`, `external` or `dead`. */
    template <class Action>
    Class &identify(Action action)
    {
        type_.identify = [action](const void *at, tl_identity &identity) {
            std::invoke(action, *static_cast<const T *>(at), identity);
        };
        return *this;
    }

    /** These set the members of tl_class with the same names. */
    Class &version(uint32_t number) { return set(&tl_class::version, number); }
    Class &was(const char *names) { return set(&tl_class::was, names); }
    Class &retired(const char *names) { return set(&tl_class::retired, names); }
    Class &ready_after_children() { return set(&tl_class::ready_after_children, true); }

private:
    friend class Registry;

    static T &as_t(void *at) { return *static_cast<T *>(at); }

    template <class Value>
    Class &set(Value tl_class::*member, Value value)
    {
        description_.*member = value;
        return *this;
    }

    detail::Type type_;
    tl_class description_{};
};

} // namespace treeline

#endif
