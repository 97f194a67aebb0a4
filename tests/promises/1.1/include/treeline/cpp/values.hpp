/** Part of treeline.hpp: any value, by its form. */
#ifndef TREELINE_CPP_VALUES_HPP
#define TREELINE_CPP_VALUES_HPP

#include "choices.hpp"
#include "containers.hpp"
#include "direct.hpp"

namespace treeline::detail
{

/* ---- Text ---- */

template <class Text>
tl_text text_of(const Text &value)
{
    if constexpr (std::is_array_v<Text>)
        return {value, static_cast<size_t>(std::find(value, value + sizeof value, '\0') - value)};
    else
        return {value.c_str(), value.size()};
}

template <class Text>
bool set_text(tl_call *call, const char *name, Text &value, tl_text text)
{
    if constexpr (std::is_array_v<Text>) {
        if (text.size > sizeof value)
            return fail(call, TL_ERR_RANGE, name,
                        "text of " + std::to_string(text.size) + " bytes does not fit char[" +
                            std::to_string(sizeof value) + "]");
        std::fill(std::copy_n(text.data, text.size, value), value + sizeof value, '\0');
    } else {
        value.assign(text.data, text.size);
    }
    return true;
}

template <class Text, class P>
bool visit_text(P &pass, const char *name, Text &value)
{
    tl_text text = text_of(value);
    return pass.text(name, text) &&
           (!pass.loads() || set_text(is_direct<P> ? nullptr : pass.call, name, value, text) ||
            pass.fail(TL_ERR_RANGE, name, ""));
}

/* ---- A type that is saved as another ---- */

template <class T>
struct Converted : Staged {
    explicit Converted(T &to) : value(to) {}

    void land(tl_call *call, State &state) override;

    T &value;
    SavedAs<T> other = make<SavedAs<T>>();
};

template <class P, class T>
bool convert_plain(P &pass, Visitor &visitor, const char *name, T &value, const How &how)
{
    SavedAs<T> other =
        pass.loads() ? make<SavedAs<T>>() : treeline_save_as(visitor, std::as_const(value));
    bool visited = visit_value(pass, name, other, how);
    if (visited && pass.loads())
        treeline_load_as(visitor, value, std::move(other));
    return visited;
}

template <class T>
bool visit_converted(Pass &pass, const char *name, T &value, const How &how)
{
    using Other = SavedAs<T>;
    Visitor &visitor = visitor_of(pass);
    if constexpr (is_plain<Other>) {
        return convert_plain(pass, visitor, name, value, how);
    } else if (!pass.loads()) {
        auto other = std::make_shared<Other>(treeline_save_as(visitor, std::as_const(value)));
        uint64_t before = tl_call_put_off(pass.call);
        bool visited = visit_value(pass, name, *other, how);
        if (tl_call_put_off(pass.call) != before)
            pass.state.temporaries.push_back(std::move(other));
        return visited;
    } else {
        auto converted = std::make_unique<Converted<T>>(value);
        uint64_t before = pass.state.put_off(pass.call);
        bool visited = visit_value(pass, name, converted->other, how);
        if (pass.state.put_off(pass.call) != before)
            pass.state.stage(std::move(converted));
        else if (visited)
            treeline_load_as(visitor, value, std::move(converted->other));
        return visited;
    }
}

/* ---- The rest ---- */

template <class P, class Tuple, size_t... indexes>
bool visit_tuple(P &pass, const char *name, Tuple &values, const How &how,
                 std::index_sequence<indexes...> /*all*/)
{
    size_t count = sizeof...(indexes);
    if (!pass.begin_list(name, count))
        return false;
    if (count > sizeof...(indexes))
        return pass.fail(TL_ERR_RANGE, name,
                         std::to_string(count) + " items do not fit a tuple of " +
                             std::to_string(sizeof...(indexes)));
    ((indexes < count && visit_value(pass, nullptr, unconst(std::get<indexes>(values)), how)), ...);
    return pass.end();
}

/* Eight bits to a byte, from the lowest. */
template <size_t size, class P>
bool visit_bitset(P &pass, const char *name, std::bitset<size> &bits)
{
    std::array<uint8_t, (size + 7) / 8> bytes{};
    if constexpr (size <= 64)
        for (size_t i = 0; i < bytes.size(); i++)
            bytes[i] = static_cast<uint8_t>(bits.to_ullong() >> 8 * i);
    else
        for (size_t i = 0; i < size; i++)
            bytes[i / 8] |= static_cast<uint8_t>(unsigned{bits[i]} << i % 8);
    if (pass.loads())
        bytes = {};
    bool visited = pass.numbers(name, bytes.data(), bytes.size());
    if (!visited || !pass.loads())
        return visited;
    if constexpr (size <= 64)
        bits =
            std::accumulate(bytes.rbegin(), bytes.rend(), 0ULL,
                            [](unsigned long long all, uint8_t byte) { return all << 8 | byte; });
    else
        for (size_t i = 0; i < size; i++)
            bits[i] = bytes[i / 8] >> i % 8 & 1;
    if constexpr (size % 8 != 0)
        if (bytes.back() >> size % 8)
            return pass.fail(TL_ERR_RANGE, name,
                             "a bit is set beyond the " + std::to_string(size) + " of the bitset");
    return true;
}

/* Visits `copy`, and hands it to `assign` if it was loaded. */
template <class Copy, class Assign, class P>
bool visit_copy(P &pass, const char *name, Copy copy, const How &how, const Assign &assign)
{
    bool visited = visit_value(pass, name, copy, how);
    if (visited && pass.loads())
        assign(copy);
    return visited;
}

template <class T, class P>
bool visit_other(P &pass, const char *name, T &value, const How &how)
{
    if constexpr (std::is_same_v<T, std::monostate>) {
        return pass.null(name);
    } else if constexpr (std::is_same_v<T, std::byte>) {
        return visit_copy(pass, name, static_cast<uint8_t>(value), how,
                          [&](uint8_t byte) { value = std::byte{byte}; });
    } else if constexpr (is_bitset<T>) {
        return visit_bitset(pass, name, value);
    } else if constexpr (is_a<T, std::chrono::duration>) {
        return visit_duration(pass, name, value);
    } else if constexpr (is_a<T, std::chrono::time_point>) {
        return visit_copy(pass, name, value.time_since_epoch(), how,
                          [&](auto since) { value = T(since); });
    } else if constexpr (is_a<T, std::atomic>) {
        static_assert(is_plain_but_for_enums<Item<T>>, "a std::atomic cannot hold a reference");
        return visit_copy(pass, name, value.load(), how, [&](auto plain) { value.store(plain); });
    } else if constexpr (has<Adapts, T>) {
        return visit_adaptor(pass, name, value, how);
    } else if constexpr (has<IsPath, T>) {
        auto text = value.generic_u8string();
        return visit_copy(pass, name, std::string(text.begin(), text.end()), how,
                          [&](const std::string &saved) {
                              value = T(decltype(text)(saved.begin(), saved.end()));
                          });
    } else if constexpr (has<IsComplex, T>) {
        return visit_copy(pass, name, std::array{value.real(), value.imag()}, how,
                          [&](auto parts) { value = T(parts[0], parts[1]); });
    } else {
        std::vector<Item<T>> items(value.size());
        for (size_t i = 0; i < items.size(); i++)
            items[i] = value[i];
        return visit_copy(pass, name, std::move(items), how,
                          [&](const auto &saved) { value = T(saved.data(), saved.size()); });
    }
}

inline void visit_bases(Pass &pass, const Type *type, void *at)
{
    for (size_t i = 0; type && i + 1 < type->parts.size(); i++)
        type->parts[i].first->visit_all(static_cast<char *>(at) + type->parts[i].second,
                                        visitor_of(pass));
}

template <class P, class T>
bool visit_struct(P &pass, const char * /*name*/, T &value)
{
    if constexpr (has<Members, T>)
        return std::apply(
            [&](const auto &...each) {
                return pass.begin_struct(sizeof...(each)) &&
                       ((pass.key(each.name) &&
                         visit_value(pass, nullptr, value.*each.pointer, plainly)) &&
                        ...);
            },
            members_of<T>);
    else
        return pass.begin_struct(0);
}

template <class T>
bool visit_struct(Pass &pass, const char *name, T &value)
{
    const Type *type = held_by_value<T> ? pass.state.find<T>() : nullptr;
    if (!type && hides_base<T>())
        return pass.fail(TL_ERR_USAGE, name,
                         "the base of " + name_of_type<T>() +
                             " would be lost; add both, as in Class<Derived, Base>");
    if (type && type->lists_children())
        return pass.fail(TL_ERR_USAGE, name,
                         "a " + type->name +
                             " is held by value, so its `children` would be lost; list them in the "
                             "class that holds it");
    if (type && type->any_part([](const Type &part) { return part.migrate != nullptr; }))
        return pass.fail(TL_ERR_USAGE, name,
                         "a " + type->name +
                             " is held by value, so it has no version for `migrate`; hold it by "
                             "std::unique_ptr, or save a version in its `visit`");
    if (!pass.begin_struct(name))
        return false;
    if (type && pass.mode == Mode::save && !tl_call_is_local(pass.call, std::addressof(value)))
        pass.state.by_value.emplace_back(tl_object_of(std::addressof(value)), type);
    visit_bases(pass, type, std::addressof(value));
    visit_inside(pass, value);
    return pass.end();
}

template <class T, class P>
bool visit_form(P &pass, const char *name, T &value, [[maybe_unused]] const How &how)
{
    constexpr Form form = form_of<T>;
    static_assert(
        form != Form::unsupported || !std::is_const_v<T>,
        "Treeline cannot load a const member: visit a copy of it, and pass it to a `constructor`");
    static_assert(form != Form::unsupported || std::is_const_v<T>,
                  "Treeline does not know how to save this type. Give it a `void "
                  "visit(treeline::Visitor &)` of its own (if private, with `friend struct "
                  "treeline::Access;`), or TREELINE_MEMBERS; "
                  "or write `void treeline_visit(treeline::Visitor &, T &)`, or `treeline_save_as` "
                  "and `treeline_load_as`");
    if constexpr (points_to_incomplete<T>()) {
        static_assert(never<T>,
                      "Treeline needs the definition of what this pointer points to; include it");
        return false;
    } else if constexpr (form == Form::number) {
        return pass.number(name, value);
    } else if constexpr (form == Form::described) {
        return visit_struct(pass, name, value);
    } else if constexpr (form == Form::converted && is_direct<P>) {
        with_visitor(
            pass.call, pass.state, pass.loads() ? Mode::load : Mode::save,
            [&](Pass &outer) { convert_plain(pass, visitor_of(outer), name, value, how); });
        return pass.end();
    } else if constexpr (form == Form::converted) {
        return visit_converted(pass, name, value, how);
    } else if constexpr (form == Form::named_enum || form == Form::enumeration) {
        return visit_enum(pass, name, value, how);
    } else if constexpr (form == Form::handle) {
        const Type *target = pass.state.template find_handle<T>();
        return target ? visit_handle(pass, name, value, how, *target)
                      : fail_not_added<T>(pass.call, name);
    } else if constexpr (form == Form::pointer) {
        return visit_pointer(pass, name, value, how);
    } else if constexpr (form == Form::unique) {
        return visit_unique(pass, name, value, how);
    } else if constexpr (form == Form::shared) {
        return visit_shared(pass, name, value, how);
    } else if constexpr (form == Form::text) {
        return visit_text(pass, name, value);
    } else if constexpr (form == Form::array) {
        return visit_array(pass, name, value, how);
    } else if constexpr (form == Form::sequence) {
        return visit_sequence(pass, name, value, how);
    } else if constexpr (form == Form::set || form == Form::map) {
        return visit_keyed(pass, name, value, how);
    } else if constexpr (form == Form::optional) {
        return visit_optional(pass, name, value, how);
    } else if constexpr (form == Form::variant) {
        return visit_variant(pass, name, value, how,
                             std::make_index_sequence<std::variant_size_v<T>>());
    } else if constexpr (form == Form::tuple) {
        return visit_tuple(pass, name, value, how,
                           std::make_index_sequence<std::tuple_size_v<T>>());
    } else if constexpr (form == Form::any) {
        return visit_any(pass, name, value, how);
    } else if constexpr (form == Form::other) {
        return visit_other(pass, name, value, how);
    } else {
        return false;
    }
}

/* ---- A value that is written to later, and may not stay where it is ---- */

/* One in a handle's object, which is found anew when its links are filled. */
template <class T>
struct Moved : Staged {
    Moved(T &from, Object its_owner, size_t its_offset)
        : value(std::move(from)), owner(its_owner), offset(its_offset)
    {
    }

    void land(tl_call *call, State &state) override
    {
        if (void *at = state.locate(call, owner))
            *reinterpret_cast<T *>(static_cast<char *>(at) + offset) = std::move(value);
    }

    T value;
    Object owner;
    size_t offset;
};

template <class T, class Visit>
bool visit_unsteady(Pass &pass, const char *name, T &value, const Visit &visit)
{
    State &state = pass.state;
    size_t offset = offset_in(pass.moving, std::addressof(value));
    bool moves = pass.moving && offset < state.current.type->size;
    if (!moves && !tl_call_is_local(pass.call, std::addressof(value)))
        return visit(value);
    size_t sharing = state.sharing.size();
    uint64_t before = state.put_off(pass.call);
    if constexpr (std::is_nothrow_move_assignable_v<T> && std::is_move_constructible_v<T>) {
        if (moves) {
            auto moved = std::make_unique<Moved<T>>(value, state.current, offset);
            bool visited = visit(moved->value);
            if (state.put_off(pass.call) != before)
                state.stage(std::move(moved));
            else
                value = std::move(moved->value);
            return visited;
        }
    }
    bool visited = visit(value);
    if (state.put_off(pass.call) - before == state.sharing.size() - sharing)
        return visited;
    return pass.fail(TL_ERR_USAGE, name,
                     pass.loads()
                         ? "a link is loaded into a temporary, which will be gone when it is "
                           "filled; load it into the member, or make it a need"
                         : "a temporary owns an object, which will be gone when it is saved");
}

template <class T, class Visit>
bool visit_in_place(Pass &pass, const char *name, T &value, const Visit &visit)
{
    constexpr size_t near = 1 << 16;
    bool may_be_local = offset_in(&pass, std::addressof(value)) + near < 2 * near;
    return pass.moving || may_be_local ? visit_unsteady(pass, name, value, visit) : visit(value);
}

/* The parts of the first few forms lie in the value itself, and are dealt with one by one. */
template <class T>
bool visit_usually(Pass &pass, const char *name, T &value, const How &how)
{
    constexpr Form form = form_of<T>;
    if constexpr (form == Form::described || form == Form::array || form == Form::optional ||
                  form == Form::variant || form == Form::tuple || form == Form::unsupported ||
                  is_a<T, std::atomic> || is_plain<T>)
        return visit_form(pass, name, value, how);
    else
        return visit_in_place(pass, name, value,
                              [&](T &at) { return visit_form(pass, name, at, how); });
}

/* ---- The direct way ---- */

/* Whether a type that holds only plain values and enums has a handle among them. */
template <class T>
bool has_handle(State &state);

template <class... Parts>
bool any_handle([[maybe_unused]] State &state, List<Parts...> /*parts*/)
{
    return (has_handle<Parts>(state) || ...);
}

template <class T>
bool has_handle(State &state)
{
    if constexpr (form_of<T> == Form::enumeration)
        return state.find_handle<T>() != nullptr;
    else
        return any_handle(state, parts_of<T>());
}

/* Likewise a handle, or a class that has been added, or has to be. */
template <class T>
bool needs_library(State &state);

template <class... Parts>
bool any_needs_library([[maybe_unused]] State &state, List<Parts...> /*parts*/)
{
    return (needs_library<Parts>(state) || ...);
}

template <class T>
bool needs_library(State &state)
{
    if constexpr (form_of<T> == Form::enumeration)
        return has_handle<T>(state);
    else
        return (form_of<T> == Form::described && (hides_base<T>() || state.find<T>())) ||
               any_needs_library(state, parts_of<T>());
}

/* It takes several steps, none of which is likely to be a reference. */
template <class T>
inline constexpr bool gains_directly =
    is_plain_but_for_enums<T> &&form_of<T> != Form::number &&form_of<T> != Form::text &&
    !std::is_enum_v<T>;

/* The callbacks of a tl_adapter. Those for the direct way wait for the state to be there. */
template <class T>
struct Adapter {
    static State *state_for(void *state, void *types)
    {
        auto *own = static_cast<State *>(state);
        if (!own || (types && own->types != types))
            return nullptr;

        return own->remember(&adapter, [&] { return needs_library<T>(*own); }) ? nullptr : own;
    }

    static uint8_t *put(tl_call *call, void *state, void *types, const void *value, uint8_t *at,
                        const uint8_t *end) noexcept
    {
        return go<DirectWriter>(call, state_for(state, types), const_cast<void *>(value), at, end);
    }

    static const uint8_t *get(tl_call *call, void *state, void *types, void *value,
                              const uint8_t *at, const tl_text *names) noexcept
    {
        return go<DirectReader>(call, state_for(state, types), value, at, names);
    }

    template <class P, class Byte, class More>
    static Byte *go(tl_call *call, State *state, void *value, Byte *at, More more)
    {
        Byte *end = nullptr;
        if (state)
            guard(call, [&] {
                P pass(call, *state, at, more);
                visit_form(pass, nullptr, *static_cast<T *>(value), plainly);
                end = pass.result();
            });
        return end;
    }

    static void visit(tl_call *call, void * /*types*/, void *value) noexcept
    {
        guard(call, [&] {
            with_visitor(call, State::of(call, nullptr),
                         tl_call_is_loading(call) ? Mode::load : Mode::save, [&](Pass &pass) {
                             visit_usually(pass, nullptr, *static_cast<T *>(value), plainly);
                         });
        });
    }

    static constexpr tl_adapter adapter{{}, {}, {}, {}, {}, {}, visit, put, get};
};

template <class P, class T>
bool visit_value(P &pass, const char *name, T &value, const How &how)
{
    if constexpr (is_direct<P>) {
        return visit_form(pass, name, value, how);
    } else {
        if constexpr (gains_directly<T>)
            if (!pass.orders() && !how.count && Adapter<T>::state_for(&pass.state, nullptr))
                return tl_visit_adapted(pass.call, name, &Adapter<T>::adapter,
                                        std::addressof(value));
        return visit_usually(pass, name, value, how);
    }
}

} // namespace treeline::detail

#endif
