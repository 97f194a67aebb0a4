/** Part of treeline.hpp: the C++ side of a registry. */
#ifndef TREELINE_CPP_TYPES_HPP
#define TREELINE_CPP_TYPES_HPP

#include "traits.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <exception>
#include <functional>
#include <new>
#include <string_view>
#include <typeindex>
#include <unordered_map>
#include <vector>

namespace treeline
{

namespace detail
{

template <class T>
const char *signature()
{
#ifdef _MSC_VER
    return __FUNCSIG__;
#else
    return __PRETTY_FUNCTION__;
#endif
}

/* The type's name as it is written, without namespaces and spaces. */
inline std::string plain_name(std::string_view name)
{
    std::string_view known = signature<double>();
    size_t before = known.rfind("double");
    name = name.substr(before, name.size() - known.size() + std::strlen("double"));
    std::string plain;
    std::vector<size_t> starts{0};
    for (size_t i = 0; i < name.size(); i++) {
        std::string_view word = std::string_view(plain).substr(starts.back());
        if (name[i] == ':' ||
            (name[i] == ' ' && (word == "struct" || word == "class" || word == "enum")))
            plain.resize(starts.back());
        else if (name[i] != ' ')
            plain += name[i];
        if (name[i] == '<' || name[i] == '(')
            starts.push_back(plain.size());
        else if (name[i] == ',')
            starts.back() = plain.size();
        else if ((name[i] == '>' || name[i] == ')') && starts.size() > 1)
            starts.pop_back();
    }
    return plain;
}

template <class T>
std::string name_of_type()
{
    return plain_name(signature<std::remove_cv_t<T>>());
}

} // namespace detail

/** Stands for a C++ type. Without RTTI, each polymorphic class must give its own:
 *  `TypeKey treeline_type() const override { return type_key<Shop>(); }`. */
#if defined(__cpp_rtti) || defined(_CPPRTTI)
using TypeKey = std::type_index;

template <class T>
TypeKey type_key()
{
    return typeid(T);
}

namespace detail
{
inline constexpr bool has_rtti = true;

inline const void *address_of(TypeKey key)
{
    return key.name();
}

template <class T>
TypeKey key_of_object(const T &object)
{
    return typeid(object);
}

template <class T>
std::string hint_at_class(const T &object)
{
    return std::string(": ") + typeid(object).name();
}

inline std::string hint_at_type(const std::any &value)
{
    return std::string(": ") + value.type().name();
}
} // namespace detail
#else
class TypeKey
{
public:
    /* Each shared library may have a copy of its own, so names are compared, unless they are local
     * to a file or a function. */
    bool operator==(TypeKey other) const
    {
        return tag_ == other.tag_ ||
               (std::strcmp(name(), other.name()) == 0 && !std::strstr(name(), "anonymous") &&
                !std::strstr(name(), ")::"));
    }
    bool operator!=(TypeKey other) const { return !(*this == other); }
    const char *name() const { return (*tag_)(); }
    size_t hash_code() const { return std::hash<std::string_view>()(name()); }
    const void *address() const { return tag_; }

    template <class T>
    static TypeKey of()
    {
        static Signature tag = detail::signature<T>;
        return TypeKey(&tag);
    }

private:
    using Signature = const char *(*)();
    explicit TypeKey(const Signature *tag) : tag_(tag) {}

    const Signature *tag_;
};

template <class T>
TypeKey type_key()
{
    return TypeKey::of<std::remove_cv_t<T>>();
}

namespace detail
{
inline constexpr bool has_rtti = false;

inline const void *address_of(TypeKey key)
{
    return key.address();
}

template <class T>
TypeKey key_of_object(const T &object)
{
    return Access::key(object);
}

template <class T>
std::string hint_at_class(const T &object)
{
    if constexpr (std::is_polymorphic_v<T>)
        return ": " + plain_name(key_of_object(object).name());
    return "";
}

inline std::string hint_at_type(const std::any & /*value*/)
{
    return "";
}
} // namespace detail
#endif

namespace detail
{

struct State;
struct Types;
struct Type;
class Table;

/* A loaded object and its class. */
struct Object {
    const Type *type = nullptr;
    tl_object object = 0;
};

/* The engine's pointer for one save or load. */
struct Context {
    void *pointer = nullptr;
    std::optional<TypeKey> type; /* Unknown under the C calls. */

    template <class T>
    T *as() const
    {
        return !type || *type == type_key<T>() ? static_cast<T *>(pointer) : nullptr;
    }
};

/* Who can destroy what a class's `create` makes. */
enum class Made {
    by_new,
    with_deleter,
    shared,
    by_engine
};

struct Parameter {
    const char *names;
    bool takes_null;
};

/* A registered class, which has it as its tl_class.data; or a catalog. */
struct Type {
    std::string name;
    uint32_t number = 0;
    size_t size = 0;
    Types *all = nullptr;
    std::vector<std::pair<const Type *, size_t>> parts; /* With their offsets; itself last. */
    bool is_catalog = false;
    const bool *is_held_by_value = nullptr;

    void (*visit)(void *, Visitor &) = nullptr; /* All that its table leaves. */
    void (*visit_all)(void *, Visitor &) = nullptr;
    std::function<std::vector<tl_field>(Table &)> describe;

    Made made = Made::by_new;
    std::optional<TypeKey> deleter;
    std::vector<Parameter> parameters;
    std::function<tl_object(tl_call *, State &, const Type &)> create;
    void (*dispose)(State &, const Type &, tl_object) = nullptr;
    std::shared_ptr<void> (*share)(State &, const Type &, tl_object) = nullptr;
    std::function<void(const Context &, tl_object)> destroy;
    void (*untie)(State &, Object) noexcept = nullptr;

    /* For a class of handles. */
    std::function<void *(tl_call *, State &, tl_object)> locate;
    uint64_t none = 0;
    bool none_is_assumed = false;
    bool stays_with_engine = false;    /* As a root, it needs no place. */
    std::vector<uint64_t> known_pools; /* Of an ECS. */

    std::function<void(void *, Visitor &, uint32_t)> migrate;
    std::function<void(tl_call *, State &, void *)> finish;
    std::function<void(const void *, tl_identity &)> identify;

    /* For objects that the engine builds. */
    std::function<void(tl_call *, State &, void *)> key;
    std::vector<std::function<void(tl_call *, State &, void *)>> children;
    std::function<void(tl_call *, State &, void *, uint32_t)> changed;

    template <class Test>
    bool any_part(const Test &test) const
    {
        return std::any_of(parts.begin(), parts.end(),
                           [&](auto part) { return test(*part.first); });
    }
    bool has_key() const
    {
        return any_part([](const Type &part) { return part.key != nullptr; });
    }
    bool lists_children() const
    {
        return any_part([](const Type &part) { return !part.children.empty(); });
    }

    /* Makes `object`, of this class, a pointer to its `base`. */
    bool cast(const Type *base, tl_object &object) const
    {
        for (const auto &[part, offset] : parts) {
            if (part == base) {
                object += offset;
                return true;
            }
        }
        return false;
    }
};

/* The program has code that saves a T inside a field. Mentioning the second sets the first. */
template <class T>
inline bool is_held_by_value = false;
template <class T>
inline const bool held_by_value = is_held_by_value<T> = true;

struct KeyHash {
    size_t operator()(TypeKey key) const { return key.hash_code(); }
};

struct Pass;
struct How;

/* A type that a std::any may hold. */
struct AnyType {
    bool (*is_in)(const std::any &);
    void (*visit)(Pass &, std::any &, const How &);
};

struct Types {
    tl_registry *registry = nullptr;
    std::deque<Type> storage;
    std::unordered_map<const void *, const Type *> by_address; /* Of its key, or of its tl_class. */
    std::unordered_map<TypeKey, const Type *, KeyHash> by_key;
    bool has_handles = false;
    bool has_factories = false;
    bool has_identify = false;
    uint64_t first_automatic_id = 0; /* At least. */
    std::string mistake;             /* It fails every save and load. */

    /* A table can name only the classes that are known, so it is made at the registry's first use.
     */
    bool in_use = false;
    std::vector<std::function<void()>> waiting;
    std::vector<TypeKey> plain_enums; /* Those that a table has as numbers. */
    std::deque<tl_adapter> adapters;
    std::vector<std::shared_ptr<void>> owned;
    std::vector<AnyType> any_types;
    std::vector<const char *> any_names;

    const Type *find(TypeKey key) const
    {
        auto exact = by_address.find(address_of(key));
        if (exact != by_address.end())
            return exact->second;
        auto found = by_key.find(key);
        return found == by_key.end() ? nullptr : found->second;
    }

    void file(TypeKey key, const Type &type)
    {
        for (TypeKey plain : plain_enums)
            if (plain == key && type.locate)
                mistake = "add " + type.name +
                          " before the registry's first use, since other classes hold its handles";
        by_address[address_of(key)] = by_key[key] = &type;
    }
};

/* No registry has this name, so the library reports it. */
inline constexpr const char *not_added = "(a C++ class that has not been added)";

inline bool fail(tl_call *call, tl_status status, const char *field, const std::string &message)
{
    if (call)
        tl_call_fail_as(call, status, field, message.c_str());
    return false;
}

template <class T>
bool fail_not_added(tl_call *call, const char *field)
{
    return fail(call, TL_ERR_USAGE, field,
                "the C++ class " + name_of_type<T>() + " has not been added to the registry");
}

/* Runs `action`, and turns an exception into the failure of `call`, which may be null. */
template <class Action>
void guard([[maybe_unused]] tl_call *call, const Action &action) noexcept
{
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    auto fail = [call](tl_status status, const char *message) {
        if (call)
            tl_call_fail_as(call, status, nullptr, message);
    };
    try {
        action();
    } catch (const std::bad_alloc &) {
        fail(TL_ERR_MEMORY, "out of memory");
    } catch (const std::exception &exception) {
        fail(TL_ERR_CALLBACK, exception.what());
    } catch (...) {
        fail(TL_ERR_CALLBACK, "an exception was thrown");
    }
#else
    action();
#endif
}

inline tl_field field_of(const char *name, tl_kind kind, size_t size)
{
    tl_field field{};
    field.member = name;
    field.kind = kind;
    field.size = size;
    return field;
}

inline void add_names(std::string &list, const char *names)
{
    if (names)
        (list += list.empty() ? "" : "|") += names;
}

/* Whether `name` is one of `names`, which '|' separates. */
inline bool is_among(std::string_view name, std::string_view names)
{
    for (size_t bar; (bar = names.find('|')) != std::string_view::npos;
         names.remove_prefix(bar + 1))
        if (names.substr(0, bar) == name)
            return true;
    return names == name;
}

/* A handle as the library has it, and back. */
template <size_t size>
using Bits = std::conditional_t<
    size == 1, uint8_t,
    std::conditional_t<size == 2, uint16_t, std::conditional_t<size == 4, uint32_t, uint64_t>>>;

template <class Handle>
uint64_t bits_of(const Handle &handle)
{
    static_assert(std::is_trivially_copyable_v<Handle> &&
                      sizeof(Handle) == sizeof(Bits<sizeof(Handle)>),
                  "a handle must be trivially copyable, and of 1, 2, 4 or 8 bytes");
    Bits<sizeof(Handle)> bits;
    std::memcpy(&bits, &handle, sizeof bits);
    return bits;
}

template <class Handle>
void set_bits(Handle &handle, uint64_t wide)
{
    auto bits = static_cast<Bits<sizeof(Handle)>>(wide);
    std::memcpy(static_cast<void *>(&handle), &bits, sizeof bits);
}

/* An address in room for a T, from which offsets can be worked out. Nothing is read there. */
template <class T>
const T *specimen()
{
    alignas(T) static char room[sizeof(T)];
    return reinterpret_cast<const T *>(room);
}

template <class T>
size_t offset_in(const T *whole, const void *part)
{
    return static_cast<size_t>(tl_object_of(part) - tl_object_of(whole));
}

} // namespace detail

} // namespace treeline

#endif
