/** Part of treeline.hpp: how C++ types map to classes, kinds and errors. */
#ifndef TREELINE_CPP_TYPES_HPP
#define TREELINE_CPP_TYPES_HPP

#include "../call.h"

#include <cstring>
#include <exception>
#include <functional>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeindex>
#include <unordered_map>
#include <utility>
#include <vector>

namespace treeline
{

class Visitor;

/** `friend struct treeline::Access;` lets a class keep its `visit` private. */
struct Access {
    /** Runs the `visit` of T itself, even if it is virtual. */
    template <class T>
    static void visit(T &object, Visitor &visitor)
    {
        static_assert(std::is_same_v<decltype(owner_of(&T::visit)), T *>,
                      "each class needs a visit function of its own, even an empty one");
        object.T::visit(visitor);
    }

private:
    template <class T>
    static T *owner_of(void (T::*)(Visitor &));
};

/** Stands for a C++ type. Without RTTI, each polymorphic class must give its own:
 *  `TypeKey treeline_type() const override { return type_key<Shop>(); }`. */
#if defined(__cpp_rtti) || defined(_CPPRTTI)
using TypeKey = std::type_index;
template <class T>
TypeKey type_key()
{
    return typeid(T);
}
#else
using TypeKey = const void *;
template <class T>
TypeKey type_key()
{
    static char tag;
    return std::is_const_v<T> ? type_key<std::remove_const_t<T>>() : &tag;
}
#endif

namespace detail
{

struct Type;
using Types = std::unordered_map<TypeKey, const Type *>;

/* The C++ side of a registered class: its tl_class.data. */
struct Type {
    std::string name;
    uint32_t number = 0;
    const Types *all = nullptr;
    std::vector<std::pair<const Type *, size_t>> bases;
    void (*visit)(void *, Visitor &) = nullptr;
    std::function<void *(tl_call *, const Types &)> create;
    std::function<void(void *, tl_call *, uint32_t)> migrate;
    std::function<void(void *)> finish;
    std::function<void(const void *, tl_identity &)> identify;

    /* Calls `action` on each base's part of `object`, and then on its own. */
    template <class Action>
    void each_part(tl_object object, const Action &action) const
    {
        for (const auto &[base, offset] : bases)
            base->each_part(object + offset, action);
        action(*this, tl_pointer(object));
    }
};

inline const Type *find(const Types &types, TypeKey key)
{
    auto found = types.find(key);
    return found == types.end() ? nullptr : found->second;
}

/* No registry has the name that stands in for a missing class, so the library reports it. */
template <class T>
const char *name_of(const Types &types)
{
    const Type *type = find(types, type_key<T>());
    return type ? type->name.c_str() : "(a C++ class that has not been added)";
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

/* The object at work as a T that may be deleted through that pointer; null after failing. */
template <class T>
T *adopt(tl_call *call, const Types &types, tl_object object, const char *slot)
{
    const char *name = name_of<T>(types);
    bool deletable =
        std::has_virtual_destructor_v<T> || std::strcmp(tl_call_class(call)->name, name) == 0;
    if (deletable && tl_call_cast(call, name, &object))
        return static_cast<T *>(tl_pointer(object));
    tl_call_fail_as(call, TL_ERR_WRONG_CLASS, slot,
                    (std::string("only a ") + name + " can go here").c_str());
    return nullptr;
}

template <class T>
void adopt_into(std::vector<std::unique_ptr<T>> &owners, tl_call *call, const Types &types,
                tl_object object, const char *slot)
{
    if (T *adopted = adopt<T>(call, types, object, slot))
        owners.emplace_back().reset(adopted); /* Owned only once nothing can throw. */
}

template <class T>
constexpr tl_kind kind_of = std::is_same_v<T, bool>       ? TL_KIND_BOOL
                            : std::is_same_v<T, char>     ? TL_KIND_CHAR
                            : std::is_floating_point_v<T> ? TL_KIND_FLOAT
                            : std::is_signed_v<T>         ? TL_KIND_INT
                                                          : TL_KIND_UINT;

template <class T>
constexpr tl_element element_of()
{
    static_assert(sizeof(T) <= 8, "numbers have 64 bits at most");
    constexpr bool sign = std::is_signed_v<T>;
    if (std::is_floating_point_v<T>)
        return sizeof(T) == 4 ? TL_F32 : TL_F64;
    if (sizeof(T) <= 2)
        return sizeof(T) == 1 ? (sign ? TL_I8 : TL_U8) : (sign ? TL_I16 : TL_U16);
    return sizeof(T) == 4 ? (sign ? TL_I32 : TL_U32) : (sign ? TL_I64 : TL_U64);
}

template <class T>
constexpr bool is_number = std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;

inline tl_field field_of(const char *name, tl_kind kind, size_t size)
{
    tl_field field{};
    field.member = name;
    field.kind = kind;
    field.size = size;
    return field;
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

template <class T>
struct Callbacks;

} // namespace detail

} // namespace treeline

#endif
