/** Part of treeline.hpp: what a type says about itself. */
#ifndef TREELINE_CPP_TRAITS_HPP
#define TREELINE_CPP_TRAITS_HPP

#include "../layer.h"

#include <any>
#include <array>
#include <atomic>
#include <bitset>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

/* A base of the arguments of every free function below, so that those are found in the global
 * namespace too. */
struct treeline_global_lookup {
};

namespace treeline
{

class Visitor;

/** The argument of `treeline_members` and `treeline_names`, which says whose they are. */
template <class T>
struct For : treeline_global_lookup {
    using Type = T;
};

/** Specialise it as true for a struct of up to 8 bytes that is a handle. An enum needs nothing. */
template <class T>
inline constexpr bool is_handle = false;

/** `friend struct treeline::Access;` lets a class keep its `visit` and its constructors private. */
struct Access {
    /** Runs the `visit` of T itself, even if it is virtual. */
    template <class T>
    static void visit(T &object, Visitor &visitor)
    {
        object.T::visit(visitor);
    }

    /** For a `create` function: as `new T(arguments...)`. */
    template <class T, class... Arguments>
    static auto create(Arguments &&...arguments)
        -> decltype(new T(std::forward<Arguments>(arguments)...))
    {
        return new T(std::forward<Arguments>(arguments)...);
    }

    template <class T>
    static auto make() -> decltype(T())
    {
        return T();
    }

    template <class T>
    static auto destroy(T *object) -> decltype(object->~T())
    {
        delete object;
    }

    /* The class that declares T's `visit`, or its `treeline_type`. */
    template <class T>
    static T *owner_of(void (T::*)(Visitor &));
    template <class T, class Key>
    static T *owner_of_key(Key (T::*)() const);
    template <class T>
    static auto visit_owner() -> decltype(owner_of(&T::visit));
    template <class T>
    static auto key_owner() -> decltype(owner_of_key(&T::treeline_type));
    template <class T>
    static auto key(const T &object) -> decltype(object.treeline_type())
    {
        return object.treeline_type();
    }
};

namespace detail
{

template <class...>
inline constexpr bool never = false;

template <template <class> class Probe, class T, class = void>
inline constexpr bool has = false;
template <template <class> class Probe, class T>
inline constexpr bool has<Probe, T, std::void_t<Probe<T>>> = true;

template <class T>
T &some();

/* ---- Types that describe themselves ---- */

template <class T>
using OwnVisit = std::enable_if_t<std::is_same_v<decltype(Access::visit_owner<T>()), T *>>;
template <class T>
using AnyVisit = decltype(Access::visit_owner<T>());
template <class T>
using FreeVisit = decltype(treeline_visit(some<Visitor>(), some<T>()));
template <class T>
using Members = decltype(treeline_members(For<T>{}));
template <class T>
using Names = decltype(treeline_names(For<T>{}));
template <class T>
using SavedAs = std::decay_t<decltype(treeline_save_as(some<Visitor>(), some<const T>()))>;
template <class T>
using Makes = decltype(Access::make<T>());
template <class T>
using Creates = decltype(Access::create<T>());
template <class T>
using Destroys = decltype(Access::destroy<T>(nullptr));

template <class T>
inline constexpr bool is_described = has<OwnVisit, T> || has<Members, T>;

/* ---- The standard library's, and those that look like them ---- */

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
struct ArrayOf {
};
template <class T, size_t size>
struct ArrayOf<T[size]> {
    using Item = T;
    static constexpr size_t count = size;
};
template <class T, size_t size>
struct ArrayOf<std::array<T, size>> {
    using Item = T;
    static constexpr size_t count = size;
};
template <class T>
using ArrayItem = typename ArrayOf<T>::Item;

template <class T>
inline constexpr bool is_bitset = false;
template <size_t size>
inline constexpr bool is_bitset<std::bitset<size>> = true;

template <class T>
using Item = typename T::value_type;
template <class T>
using Mapped = typename T::mapped_type;
template <class T>
using Keyed = decltype(some<T>().count(some<typename T::key_type>()));
template <class T>
using Hashed = typename T::hasher;
template <class T>
using Resizes =
    decltype(some<T>().resize(size_t{}), some<T>().clear(), std::begin(some<T>()), some<Item<T>>());
template <class T>
using Contiguous = std::enable_if_t<std::is_same_v<decltype(some<T>().data()), Item<T> *>>;
template <class T>
using Reserves = decltype(some<T>().reserve(size_t{}));
template <class T>
using Allocates = decltype(T(size_t{}, some<T>().get_allocator()));
template <class T>
using Sized = decltype(some<T>().size());
template <class T>
using Adapts = decltype(some<typename T::container_type>(), some<T>().pop());
template <class T>
using IsText = std::enable_if_t<std::is_same_v<decltype(some<T>().c_str()), const char *>,
                                decltype(some<T>().assign("", size_t{}), some<T>().size())>;
template <class T>
using IsPath = decltype(some<T>().generic_u8string(), some<T>().lexically_normal());
template <class T>
using IsComplex = decltype(some<T>().real(some<T>().imag()));
template <class T>
using IsValarray = decltype(some<T>().cshift(0), some<T>().resize(size_t{}));

template <class T>
inline constexpr bool is_number =
    std::is_arithmetic_v<T> && !std::is_same_v<T, bool> && !std::is_same_v<T, long double>;

/* How a type is saved. The first that suits is taken. */
enum class Form {
    unsupported,
    described,
    converted,
    number,
    named_enum,
    enumeration, /* Or a handle, if one is registered. */
    handle,
    pointer,
    unique,
    shared,
    text,
    array,
    sequence,
    set,
    map,
    optional,
    variant,
    tuple,
    any,
    other /* A wrapper around plain values. */
};

// NOLINTBEGIN(bugprone-branch-clone): the order of the questions matters.
template <class T>
constexpr Form find_form()
{
    if constexpr (std::is_const_v<T>)
        return Form::unsupported;
    else if constexpr (is_number<T> || std::is_same_v<T, bool>)
        return Form::number;
    else if constexpr (is_handle<T>)
        return Form::handle;
    else if constexpr (is_described<T>)
        return Form::described;
    else if constexpr (has<SavedAs, T>)
        return Form::converted;
    else if constexpr (has<FreeVisit, T>)
        return Form::described;
    else if constexpr (std::is_same_v<T, std::byte>)
        return Form::other;
    else if constexpr (std::is_enum_v<T>)
        return has<Names, T> ? Form::named_enum : Form::enumeration;
    else if constexpr (std::is_pointer_v<T>)
        return std::is_class_v<std::remove_pointer_t<T>> ? Form::pointer : Form::unsupported;
    else if constexpr (is_a<T, std::unique_ptr>)
        return std::is_same_v<T,
                              std::unique_ptr<typename T::element_type, typename T::deleter_type>>
                   ? Form::unique
                   : Form::unsupported;
    else if constexpr (is_a<T, std::shared_ptr> || is_a<T, std::weak_ptr>)
        return is_a<T, std::weak_ptr> ||
                       std::is_same_v<T, std::shared_ptr<typename T::element_type>>
                   ? Form::shared
                   : Form::unsupported;
    else if constexpr (has<AnyVisit, T>)
        return Form::unsupported;
    else if constexpr (has<IsText, T> ||
                       (std::rank_v<T> == 1 && std::is_same_v<std::remove_extent_t<T>, char>))
        return Form::text;
    else if constexpr (has<ArrayItem, T>)
        return Form::array;
    else if constexpr (has<Keyed, T>)
        return has<Mapped, T> ? Form::map : Form::set;
    else if constexpr (has<Resizes, T>)
        return Form::sequence;
    else if constexpr (is_a<T, std::optional>)
        return Form::optional;
    else if constexpr (is_a<T, std::variant>)
        return Form::variant;
    else if constexpr (is_a<T, std::pair> || is_a<T, std::tuple>)
        return Form::tuple;
    else if constexpr (std::is_same_v<T, std::any>)
        return Form::any;
    else if constexpr (is_bitset<T> || is_a<T, std::chrono::duration> ||
                       is_a<T, std::chrono::time_point> || is_a<T, std::atomic> || has<Adapts, T> ||
                       has<IsPath, T> || has<IsComplex, T> || has<IsValarray, T> ||
                       std::is_same_v<T, std::monostate>)
        return Form::other;
    else
        return std::is_empty_v<T> ? Form::described : Form::unsupported;
}
// NOLINTEND(bugprone-branch-clone)

template <class T>
inline constexpr Form form_of = find_form<T>();

/* ---- What may lie inside a value ---- */

template <class... Types>
struct List {
};

template <template <class...> class Template, class... Arguments>
List<std::remove_cv_t<Arguments>...> arguments_of(Template<Arguments...> *);
template <class... Each>
List<std::conditional_t<Each::is_field, typename Each::Value, void *>...>
values_of(std::tuple<Each...> *);

template <class T>
constexpr auto checked_members()
{
    constexpr auto members = treeline_members(For<T>{});
    constexpr bool differ = std::apply(
        [](const auto &...each) {
            const std::string_view names[] = {"", each.name...};
            size_t matches = 0;
            for (std::string_view one : names)
                for (std::string_view other : names)
                    matches += one == other;
            return matches == std::size(names);
        },
        members);
    static_assert(differ, "each member needs a name of its own");
    return members;
}

template <class T>
inline constexpr auto members_of = checked_members<T>();

/* The types that T is made of; void if that cannot be known. */
template <class T>
constexpr auto parts_of()
{
    constexpr Form form = form_of<T>;
    if constexpr (form == Form::array)
        return List<ArrayItem<T>>{};
    else if constexpr (form == Form::map)
        return List<typename T::key_type, Mapped<T>>{};
    else if constexpr (form == Form::sequence || form == Form::set || form == Form::optional ||
                       is_a<T, std::atomic> || (form == Form::other && has<Adapts, T>))
        return List<Item<T>>{};
    else if constexpr (form == Form::variant || form == Form::tuple)
        return decltype(arguments_of(static_cast<T *>(nullptr))){};
    else if constexpr (form == Form::converted)
        return List<SavedAs<T>>{};
    else if constexpr (form == Form::described && has<Members, T> && !has<OwnVisit, T>)
        return decltype(values_of(static_cast<Members<T> *>(nullptr))){};
    else if constexpr (form == Form::number || form == Form::named_enum || form == Form::text ||
                       form == Form::other ||
                       (form == Form::described && !has<OwnVisit, T> && !has<FreeVisit, T>))
        return List<>{};
}

template <class T, bool enums_too, int depth>
constexpr bool find_plain();

template <bool enums_too, int depth, class... Parts>
constexpr bool all_plain(List<Parts...> /*parts*/)
{
    return (find_plain<Parts, enums_too, depth>() && ...);
}

template <class T, bool enums_too, int depth>
constexpr bool find_plain()
{
    if constexpr (form_of<T> == Form::enumeration)
        return enums_too;
    else if constexpr (depth > 5 || std::is_void_v<decltype(parts_of<T>())>)
        return false;
    else
        return all_plain<enums_too, depth + 1>(parts_of<T>());
}

/* It surely holds no reference; the second, unless one of its enums is a handle. */
template <class T>
inline constexpr bool is_plain = find_plain<T, false, 0>();
template <class T>
inline constexpr bool is_plain_but_for_enums = find_plain<T, true, 0>();

/* ---- Bases that would be left out ---- */

template <class T>
struct ForAnyBase : treeline_global_lookup {
    template <class Base,
              class = std::enable_if_t<std::is_base_of_v<Base, T> && !std::is_same_v<Base, T>>>
    operator For<Base>() const;
};

namespace probe
{
For<void> treeline_members(...);

template <class T>
using NoBase =
    std::enable_if_t<std::is_same_v<decltype(treeline_members(ForAnyBase<T>{})), For<void>>>;
} // namespace probe

template <class T, class... Each>
constexpr bool all_its_own(std::tuple<Each...> * /*members*/)
{
    return (std::is_same_v<typename Each::Class, T> && ...);
}

/* It is described by members of its own alone, and has a base that is described too. */
template <class T>
constexpr bool hides_base()
{
    if constexpr (has<Members, T> && !has<OwnVisit, T>)
        return all_its_own<T>(static_cast<Members<T> *>(nullptr)) &&
               (has<AnyVisit, T> || !has<probe::NoBase, T>);
    else
        return false;
}

template <class T>
using Complete = decltype(sizeof(T));

template <class T>
constexpr bool points_to_incomplete()
{
    if constexpr (form_of<T> >= Form::pointer && form_of<T> <= Form::shared)
        return !has<Complete, typename std::pointer_traits<T>::element_type>;
    else
        return false;
}

/* ---- Numbers ---- */

template <class T>
inline constexpr tl_kind kind_of = std::is_same_v<T, bool>       ? TL_KIND_BOOL
                                   : std::is_same_v<T, char>     ? TL_KIND_CHAR
                                   : std::is_floating_point_v<T> ? TL_KIND_FLOAT
                                   : std::is_signed_v<T>         ? TL_KIND_INT
                                                                 : TL_KIND_UINT;

template <class T>
constexpr tl_element element_of()
{
    static_assert(sizeof(T) <= 8, "numbers have 64 bits at most");
    constexpr bool sign = std::is_signed_v<T> || std::is_same_v<T, char>;
    if (std::is_floating_point_v<T>)
        return sizeof(T) == 4 ? TL_F32 : TL_F64;
    if (sizeof(T) <= 2)
        return sizeof(T) == 1 ? (sign ? TL_I8 : TL_U8) : (sign ? TL_I16 : TL_U16);
    return sizeof(T) == 4 ? (sign ? TL_I32 : TL_U32) : (sign ? TL_I64 : TL_U64);
}

template <class T>
inline constexpr bool is_packable = is_number<T> || std::is_same_v<T, std::byte>;

/* ---- Callbacks ---- */

template <class Result, class First, class... Rest>
First first_parameter(Result (*)(First, Rest...));
template <class Result, class Owner, class First, class... Rest>
First first_of_call(Result (Owner::*)(First, Rest...) const);
template <class Result, class Owner>
Owner &first_parameter(Result Owner::*);
template <class Function>
auto first_parameter(const Function &) -> decltype(first_of_call(&Function::operator()));

} // namespace detail

} // namespace treeline

#endif
