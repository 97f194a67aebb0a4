/** Part of treeline.hpp: describing a class. */
#ifndef TREELINE_CPP_CLASS_HPP
#define TREELINE_CPP_CLASS_HPP

#include "built.hpp"
#include "making.hpp"

namespace treeline
{

namespace detail
{

/* Only a base that is not virtual can be cast down from, and lies at a fixed offset. */
template <class T, class Base, class = decltype(static_cast<T *>(std::declval<Base *>()))>
size_t offset_of_base()
{
    return offset_in(specimen<T>(), static_cast<const Base *>(specimen<T>()));
}

/* This is chosen over a function for a base of T, and over no other. */
namespace probe
{
template <class T>
For<void> treeline_visit(Visitor &, T &);

template <class T>
using NoOwnFreeVisit = std::enable_if_t<
    std::is_same_v<decltype(treeline_visit(some<Visitor>(), some<T>())), For<void>>>;
} // namespace probe

template <class T>
using OwnKey = std::enable_if_t<std::is_same_v<decltype(Access::key_owner<T>()), T *>>;

inline void add_class(Types &types, Type &type, tl_class description,
                      const std::vector<tl_base> &bases)
{
    Table table(types);
    std::vector<tl_field> fields = type.describe ? type.describe(table) : std::vector<tl_field>();
    description.name = type.name.c_str();
    description.data = &type;
    description.bases = bases.empty() ? nullptr : bases.data();
    description.base_count = bases.size();
    description.fields = fields.empty() ? nullptr : fields.data();
    description.field_count = fields.size();
    type.number = tl_registry_add(types.registry, &description);
    types.by_address[tl_registry_class(types.registry, type.number)] =
        type.number ? &type : nullptr;
}

inline void add_when_used(Types &types, std::function<void()> add)
{
    if (types.in_use)
        add();
    else
        types.waiting.push_back(std::move(add));
}

} // namespace detail

/** Describes the class T, derived from `Bases`, for Registry::add. Objects are made with `new`, by
 *  the default constructor unless another is named. A base cannot be a virtual one.
 *
 *  Each function below that is given to it may also take a `tl_call *` or a reference to the
 * context, as its first parameter. */
template <class T, class... Bases>
class Class
{
    static constexpr bool has_free_visit =
        detail::has<detail::FreeVisit, T> && (!detail::has<detail::probe::NoOwnFreeVisit, T> ||
                                              !(detail::has<detail::FreeVisit, Bases> || ...));
    static constexpr bool has_visit =
        detail::has<detail::OwnVisit, T> || (has_free_visit && !detail::has<detail::Members, T>);
    static constexpr bool is_described = has_visit || detail::has<detail::Members, T>;
    static constexpr bool is_bare =
        !is_described &&
        (std::is_empty_v<T> || (std::is_polymorphic_v<T> && sizeof(T) == sizeof(void *)));

    static_assert(detail::has_rtti || !std::is_polymorphic_v<T> || std::is_abstract_v<T> ||
                      detail::has<detail::OwnKey, T>,
                  "without RTTI, each polymorphic class needs its own `treeline::TypeKey "
                  "treeline_type() const` "
                  "that returns treeline::type_key<ThatClass>()");

public:
    /** Without a name, it has that of the type. */
    explicit Class(const char *name = nullptr) : Class(name, detail::Nothing{})
    {
        static_assert(is_described || is_bare || sizeof...(Bases) == 0,
                      "each class needs a `visit` or TREELINE_MEMBERS of its own; add one that has "
                      "nothing more to save with treeline::Stateless");
        static_assert(
            sizeof...(Bases) > 0 || !detail::hides_base<T>(),
            "the members of its base would be lost; list that, as in Class<Derived, Base>");
    }

    /* For Stateless. */
    Class(const char *name, detail::Nothing /*unchecked*/)
    {
        using detail::Callbacks;
        type_.name = name ? name : detail::default_name<T>();
        type_.is_held_by_value = &detail::is_held_by_value<T>;
        type_.size = sizeof(T);
        type_.untie = detail::untie;
        describe();
        made_as<detail::Unique<T, detail::Delete<T>>>(detail::Made::by_new);
        if constexpr (detail::has<detail::Creates, T>)
            constructor<>();
        is_made_by_default_ = true;
        description_.struct_size = sizeof description_;
        description_.child_class = "*";
        description_.referable = true;
        description_.create = Callbacks::create;
        description_.attach = Callbacks::attach;
        description_.discard = Callbacks::discard;
        description_.has_slot = Callbacks::has_slot;
        description_.identify = Callbacks::identify<T>;
    }

    /** Loads with T(Parameters...), each read from the field named at its position, or
     * `from_context`. A pointer, a handle or a reference to a class is a need. The names must be
     * string literals, and the class must save those fields. */
    template <class... Parameters, class... Names>
    Class &constructor(Names... names)
    {
        static_assert(sizeof...(Parameters) == sizeof...(Names), "name a field for each parameter");
        made_as<detail::Unique<T, detail::Delete<T>>>(detail::Made::by_new);
        (detail::ArgumentFor<Parameters, Names>::note(type_, names), ...);
        type_.create = [=](tl_call *call, detail::State &state,
                           const detail::Type &type) -> tl_object {
            if constexpr (sizeof...(Parameters) == 0)
                return tl_object_of(Access::create<T>());
            auto construct = [&]([[maybe_unused]] bool is_trial) -> T * {
                std::tuple arguments{
                    detail::ArgumentFor<Parameters, Names>(call, state, names, is_trial)...};
                auto make = [](auto &...each) { return Access::create<T>(each.pass()...); };
                return tl_call_ok(call) ? std::apply(make, arguments) : nullptr;
            };
            if (detail::lacks_parameter(call, state, type))
                if (std::unique_ptr<T, detail::Delete<T>> trial{construct(true)})
                    detail::learn_earlier_names(call, state, type, trial.get());
            return tl_call_ok(call) ? tl_object_of(construct(false)) : 0;
        };
        return *this;
    }

    /** Loads with `make()`, which may use the C API as a `create` does. It returns a
     * std::unique_ptr with any deleter, a std::shared_ptr, or a pointer that `destroy` takes back:
     * null if it waits or has failed. */
    template <class Make>
    Class &create(Make make)
    {
        using Made = typename decltype(detail::result_of<Make>())::Type;
        if constexpr (std::is_pointer_v<Made> || detail::is_a<Made, std::shared_ptr>)
            made_as<detail::Pooled<T>>(std::is_pointer_v<Made> ? detail::Made::by_engine
                                                               : detail::Made::shared);
        else if constexpr (detail::is_a<typename Made::deleter_type, std::default_delete>)
            made_as<detail::Unique<T, detail::Delete<T>>>(detail::Made::by_new);
        else
            made_as<detail::Unique<T, typename Made::deleter_type>>(detail::Made::with_deleter)
                .deleter = type_key<typename Made::deleter_type>();
        type_.create = [make](tl_call *call, detail::State &state, const detail::Type &) {
            tl_object object = 0;
            detail::invoke(make, call, state.context,
                           [&](Made made) { object = hand_over(call, state, std::move(made)); });
            if (!object && tl_call_ok(call))
                tl_call_fail(call, "create made nothing");
            return object;
        };
        return *this;
    }

    /** Makes it a class of handles, whose objects may move. `make()` returns a new one's handle,
     * and `locate(handle)` a pointer to its T, or null if it is stale. `none` is the handle of no
     * object. */
    template <class Handle, class Make, class Locate>
    Class &handle(Make make, Locate locate, Handle none)
    {
        static_assert(sizeof...(Bases) == 0,
                      "a class of handles has no bases; visit them in its own `visit`");
        static_assert(
            std::is_enum_v<Handle> || std::is_integral_v<Handle> || is_handle<Handle>,
            "a handle is an enum, an integer, or a struct for which treeline::is_handle is true");
        made_as<detail::Pooled<T>>(detail::Made::by_engine);
        type_.none = detail::bits_of(none);
        type_.create = [make](tl_call *call, detail::State &state, const detail::Type &) {
            tl_object object = 0;
            detail::invoke(make, call, state.context,
                           [&](Handle made) { object = detail::bits_of(made); });
            return object;
        };
        type_.locate = [locate](tl_call *call, detail::State &state, tl_object object) {
            const void *at = nullptr;
            Handle handle{};
            detail::set_bits(handle, object);
            detail::invoke(
                locate, call, state.context, [&](const T *found) { at = found; }, handle);
            return const_cast<void *>(at);
        };
        if constexpr (!std::is_integral_v<Handle>)
            handle_ = type_key<Handle>();
        description_.locate = detail::Callbacks::locate;
        return *this;
    }

    /** The same where no object has the handle zero. */
    template <class Handle, class Make, class Locate>
    Class &handle(Make make, Locate locate)
    {
        type_.none_is_assumed = true;
        return handle<Handle>(make, locate, Handle{});
    }

    /** The same, with `destroy(handle)` for an object that nothing has taken. */
    template <class Handle, class Make, class Locate, class Destroy>
    Class &handle(Make make, Locate locate, Handle none, Destroy destroy)
    {
        type_.destroy = [destroy](const detail::Context &context, tl_object object) {
            Handle handle{};
            detail::set_bits(handle, object);
            detail::invoke(destroy, nullptr, context, nullptr, handle);
        };
        return handle<Handle>(make, locate, none);
    }

    /** Runs `action(pointer)` for an object that `create` returned by pointer, if nothing has taken
     * it or its last std::shared_ptr has gone. */
    template <class Action>
    Class &destroy(Action action)
    {
        type_.destroy = [action](const detail::Context &context, tl_object object) {
            detail::invoke(action, nullptr, context, nullptr, detail::as<T>(object));
        };
        return *this;
    }

    /** Runs `action(object)` in `phase`, once every link is filled. It may be a member function. */
    template <class Action>
    Class &finish(Action action, int32_t phase = 0)
    {
        type_.finish = [action](tl_call *call, detail::State &state, void *at) {
            detail::invoke(action, call, state.context, nullptr, as_t(at));
        };
        description_.finish = detail::Callbacks::finish;
        description_.phase = phase;
        return *this;
    }

    /** Runs `action(object, visitor, saved_version)` after loading an older version. The Visitor
     * reads the old fields; a `tl_call *` will do in its place. */
    template <class Action>
    Class &migrate(Action action)
    {
        constexpr bool takes_call = std::is_invocable_v<const Action &, T &, tl_call *, uint32_t>;
        constexpr bool takes_visitor =
            std::disjunction_v<std::bool_constant<takes_call>,
                               std::is_invocable<const Action &, T &, Visitor &, uint32_t>>;
        static_assert(
            takes_visitor,
            "`migrate` takes (T &object, treeline::Visitor &old, uint32_t saved_version)");
        type_.migrate = [action](void *at, Visitor &visitor, uint32_t saved_version) {
            if constexpr (takes_call)
                std::invoke(action, as_t(at), visitor.call(), saved_version);
            else if constexpr (takes_visitor)
                std::invoke(action, as_t(at), visitor, saved_version);
        };
        description_.migrate = detail::Callbacks::migrate;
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

    /** Makes it a class that the engine builds, as tl_class.key does. `name_of(object)` gives text.
     * A load then makes none, unless it is given a `constructor` or `create` too. */
    template <class NameOf>
    Class &key(NameOf name_of)
    {
        type_.key = [name_of](tl_call *call, detail::State &state, void *at) {
            detail::invoke(
                name_of, call, state.context, [&](const auto &text) { state.last_key = text; },
                as_t(at));
        };
        return set(&tl_class::key, &detail::BuiltCallbacks::key);
    }

    /** `list(object)` gives children that the engine builds: an object, a pointer of any kind, a
     * handle, or a range or map of these. They follow those of its bases and of earlier calls. A
     * null one counts in positions. */
    template <class List>
    Class &children(List list)
    {
        type_.children.push_back([list](tl_call *call, detail::State &state, void *at) {
            auto gather = [&](auto &&given) {
                detail::gather<std::is_lvalue_reference_v<decltype(given)>>(call, state, given);
            };
            detail::invoke(list, call, state.context, gather, as_t(at));
        });
        return *this;
    }

    /** Runs `action(object, changes)` as tl_class.changed does. */
    template <class Action>
    Class &changed(Action action)
    {
        type_.changed = [action](tl_call *call, detail::State &state, void *at, uint32_t changes) {
            detail::invoke(action, call, state.context, nullptr, as_t(at), changes);
        };
        return set(&tl_class::changed, &detail::BuiltCallbacks::changed);
    }

    /** These set the members of tl_class with the same names. */
    Class &version(uint32_t number) { return set(&tl_class::version, number); }
    Class &was(const char *names) { return detail::add_names(was_, names), *this; }
    Class &retired(const char *names) { return detail::add_names(retired_, names), *this; }
    Class &ready_after_children() { return set(&tl_class::ready_after_children, true); }

    /* For Registry::add. */
    void add_to(detail::Types &types) const
    {
        detail::Type &type = types.storage.emplace_back(type_);
        std::vector<tl_base> bases;
        type.all = &types;
        (add_base(type, bases, types.find(type_key<Bases>()), detail::offset_of_base<T, Bases>()),
         ...);
        type.parts.emplace_back(&type, 0);
        types.file(type_key<T>(), type);
        if (handle_)
            types.file(*handle_, type);
        types.has_handles |= type.locate != nullptr;
        types.has_identify |= type.identify != nullptr;
        types.has_factories |= type.made != detail::Made::by_new || type.key;
        tl_class description = description_;
        if (type.lists_children())
            description.next_child = detail::BuiltCallbacks::next_child;
        if (type.has_key() && is_made_by_default_)
            type.create = nullptr;
        if (type.visit || !type.create || !type.parameters.empty())
            description.visit = detail::Callbacks::visit;
        auto add = [&types, &type, description, bases, was = was_, retired = retired_]() mutable {
            description.was = was.empty() ? nullptr : was.c_str();
            description.retired = retired.empty() ? nullptr : retired.c_str();
            detail::add_class(types, type, description, bases);
        };
        type.describe ? detail::add_when_used(types, add) : add();
    }

private:
    static T &as_t(void *at) { return *static_cast<T *>(at); }

    template <bool all>
    static void visit(void *at, Visitor &visitor)
    {
        if constexpr (is_described)
            detail::visit_members<all>(detail::pass_of(visitor), as_t(at));
        else if constexpr (sizeof...(Bases) == 0 && !is_bare)
            visitor.field("value", as_t(at));
    }

    void describe()
    {
        type_.visit_all = visit<true>;
        if constexpr (detail::has<detail::Members, T>) {
            type_.describe = [](detail::Table &table) { return table.fields<T>(); };
            if (has_visit || detail::has_children<T>)
                type_.visit = visit<false>;
        } else if constexpr (!is_bare) {
            type_.visit = visit<true>;
        }
    }

    template <class Maker>
    detail::Type &made_as(detail::Made made)
    {
        is_made_by_default_ = false;
        type_.made = made;
        type_.parameters.clear();
        type_.dispose = Maker::dispose;
        type_.share = Maker::share;
        return type_;
    }

    /* Gives the object, and notes what else came with it. */
    template <class Made>
    static tl_object hand_over(tl_call *call, [[maybe_unused]] detail::State &state, Made made)
    {
        if constexpr (std::is_pointer_v<Made>) {
            return tl_object_of(static_cast<T *>(made));
        } else {
            tl_object object =
                made && tl_call_ok(call) ? tl_object_of(static_cast<T *>(made.get())) : 0;
            if (!object)
                return 0;
            if constexpr (detail::is_a<Made, std::shared_ptr>) {
                state.owners[object] = std::shared_ptr<T>(std::move(made));
            } else {
                using Deleter = typename Made::deleter_type;
                if constexpr (!std::is_empty_v<Deleter> ||
                              !std::is_default_constructible_v<Deleter>) {
                    auto &place = state.deleters[object];
                    place = std::make_shared<Deleter>(std::move(made.get_deleter()));
                }
                (void)made.release();
            }
            return object;
        }
    }

    static void add_base(detail::Type &type, std::vector<tl_base> &bases, const detail::Type *base,
                         size_t offset)
    {
        bases.push_back({base ? base->name.c_str() : detail::not_added, offset});
        if (base && base->locate)
            type.all->mistake = type.name + " derives from a class of handles, which it cannot";
        for (size_t i = 0; base && i < base->parts.size(); i++)
            type.parts.emplace_back(base->parts[i].first, offset + base->parts[i].second);
    }

    template <class Member, class Value>
    Class &set(Member tl_class::*member, Value value)
    {
        description_.*member = value;
        return *this;
    }

    detail::Type type_;
    std::optional<TypeKey> handle_;
    std::string was_, retired_;
    tl_class description_{};
    bool is_made_by_default_ = false;
};

/** For Registry::add: classes derived from `Base` that have nothing more to save than it has. */
template <class Base, class... Derived>
struct Stateless {
    void add_to(detail::Types &types) const
    {
        (Class<Derived, Base>(nullptr, detail::Nothing{}).add_to(types), ...);
    }
};

} // namespace treeline

#endif
