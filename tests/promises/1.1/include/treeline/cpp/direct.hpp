/** Part of treeline.hpp: the steps of pass.hpp for a value that holds no reference, done straight
 * on the node's bytes. They write what the library would, and read only that. At anything else they
 * give up, and the value is visited as usual. */
#ifndef TREELINE_CPP_DIRECT_HPP
#define TREELINE_CPP_DIRECT_HPP

#include "pass.hpp"

#ifdef __GNUC__
#define TREELINE_RARE_ [[gnu::noinline, gnu::cold]]
#else
#define TREELINE_RARE_
#endif

namespace treeline::detail
{

/* Initial bytes and tags, as docs/format.md has them. */
namespace wire
{
inline constexpr uint8_t negative = 0x20, bytes = 0x40, text = 0x60, list = 0x80, map = 0xa0,
                         no = 0xf4, null = 0xf6, f32 = 0xfa, f64 = 0xfb, short_tag = 0xd8;
inline constexpr uint8_t name[] = {0xd9, 0xb1, 0x04}, structure[] = {0xd9, 0xb1, 0x05};

template <size_t size>
inline constexpr uint8_t width = size == 8 ? 27 : 24 + size / 2;

template <class T>
constexpr uint8_t packed()
{
    constexpr uint8_t tags[] = {0, 64, 72, 69, 77, 70, 78, 71, 79, 85, 86};
    return tags[element_of<T>()];
}

template <class Unsigned, size_t... each>
void store(uint8_t *at, Unsigned bits, std::index_sequence<each...> /*bytes*/)
{
    const uint8_t all[] = {static_cast<uint8_t>(bits >> 8 * (sizeof bits - 1 - each))...};
    std::memcpy(at, all, sizeof all);
}

template <class Unsigned, size_t... each>
Unsigned load(const uint8_t *at, std::index_sequence<each...> /*bytes*/)
{
    return static_cast<Unsigned>(((Unsigned{at[each]} << 8 * (sizeof(Unsigned) - 1 - each)) | ...));
}
} // namespace wire

/* What the two below share. Names must be literals, and come through `key` alone. */
struct Direct {
    tl_call *call;
    State &state;
};

class DirectWriter : public Direct
{
public:
    DirectWriter(tl_call *its_call, State &its_state, uint8_t *at, const uint8_t *end)
        : Direct{its_call, its_state}, at_(at), end_(end - longest_step)
    {
    }

    static constexpr bool loads() { return false; }
    uint8_t *result() const { return end_ ? at_ : nullptr; }

    bool key(const char *name) { return has_room() && head(0, number_of(name)); }

    template <class T>
    bool number(const char * /*name*/, T value)
    {
        if (!has_room())
            return false;
        using Unsigned = Bits<sizeof(T)>;
        auto bits = static_cast<Unsigned>(bits_of(value));
        if constexpr (std::is_same_v<T, bool>)
            *at_++ = static_cast<uint8_t>(wire::no + value);
        else if constexpr (std::is_floating_point_v<T>)
            wide(sizeof(T) == 4 ? wire::f32 : wire::f64, bits);
        else if (kind_of<T> != TL_KIND_UINT && bits >> (8 * sizeof(T) - 1))
            wide(wire::negative | wire::width<sizeof(T)>, static_cast<Unsigned>(~bits));
        else
            wide(wire::width<sizeof(T)>, bits);
        return true;
    }

    template <class T>
    bool named(const char * /*name*/, T value, const tl_enum_value *values, size_t count)
    {
        for (const tl_enum_value *each = values; each < values + count; each++)
            if (each->value == static_cast<int64_t>(value))
                return has_room() && tag(wire::name) && head(0, number_of(each->name));
        return fail();
    }

    bool text(const char * /*name*/, tl_text value)
    {
        return tl_is_utf8(value.data, value.size) ? string(wire::text, value.data, value.size)
                                                  : fail();
    }

    static size_t count(const char * /*name*/, size_t own) { return own; }

    template <class T>
    bool numbers(const char * /*name*/, const T *first, size_t size)
    {
        return has_room() && wide(wire::short_tag, wire::packed<T>()) &&
               string(wire::bytes, first, size * sizeof(T));
    }

    static tl_type peek(const char * /*name*/) { return TL_TYPE_ANY; }
    bool null(const char * /*name*/) { return has_room() && (*at_++ = wire::null); }
    bool begin_list(const char * /*name*/, size_t size)
    {
        return has_room() && head(wire::list, size);
    }
    bool begin_tuple(const char *name, size_t size) { return begin_list(name, size); }
    bool begin_map(const char * /*name*/, size_t size)
    {
        return has_room() && head(wire::map, size);
    }
    bool begin_struct(size_t size)
    {
        return has_room() && tag(wire::structure) && head(wire::map, size);
    }

    bool begin_case(const char * /*name*/, const char *const *cases, size_t size, size_t index,
                    tl_unknown /*most*/)
    {
        return index < size ? begin_struct(1) && key(cases[index]) : fail();
    }

    bool end() const { return end_ != nullptr; }

    template <class... Reason>
    bool fail(const Reason &...)
    {
        end_ = nullptr;
        return false;
    }

private:
    static constexpr size_t longest_step = 16;

    bool has_room() { return tl_object_of(at_) <= tl_object_of(end_) || fail(); }

    template <class Unsigned>
    bool wide(uint8_t initial, Unsigned bits)
    {
        uint8_t *at = std::exchange(at_, at_ + 1 + sizeof bits);
        *at = initial;
        wire::store(at + 1, bits, std::make_index_sequence<sizeof bits>());
        return true;
    }

    bool head(uint8_t major, size_t argument)
    {
        if (argument >= 24)
            return argument <= UINT8_MAX ? wide(major | 24, static_cast<uint8_t>(argument))
                                         : long_head(major, argument);
        *at_++ = static_cast<uint8_t>(major | argument);
        return true;
    }

    bool long_head(uint8_t major, uint64_t argument)
    {
        return argument <= UINT16_MAX   ? wide(major | 25, static_cast<uint16_t>(argument))
               : argument <= UINT32_MAX ? wide(major | 26, static_cast<uint32_t>(argument))
                                        : fail();
    }

    bool tag(const uint8_t (&bytes)[3])
    {
        std::memcpy(std::exchange(at_, at_ + sizeof bytes), bytes, sizeof bytes);
        return true;
    }

    bool string(uint8_t major, const void *data, size_t size)
    {
        if (!has_room() || size > static_cast<size_t>(end_ - at_) || !head(major, size))
            return fail();
        if (size > 0)
            std::memcpy(std::exchange(at_, at_ + size), data, size);
        return true;
    }

    /* A case's earlier names follow its own. */
    uint32_t number_of(const char *name)
    {
        NameGuess &guess = state.guess(tl_object_of(name) * 0x9e3779b97f4a7c15U >> 55);
        return guess.name == name ? guess.number : learn(call, guess, name);
    }

    TREELINE_RARE_ static uint32_t learn(tl_call *call, NameGuess &guess, const char *name)
    {
        guess = {name, tl_call_name(call, {name, std::strcspn(name, "|")})};
        return guess.number;
    }

    uint8_t *at_;
    const uint8_t *end_; /* No step may start beyond it. */
};

/* The library has checked the bytes, so each count and each name's number is sound. */
class DirectReader : public Direct
{
public:
    DirectReader(tl_call *its_call, State &its_state, const uint8_t *at, const tl_text *names)
        : Direct{its_call, its_state}, at_(at), names_(names)
    {
    }

    static constexpr bool loads() { return true; }
    const uint8_t *result() const { return end() ? at_ : nullptr; }

    bool key(const char *name)
    {
        uint64_t number = 0;
        return (head(0, number) && is_called(number, name)) || fail();
    }

    template <class T>
    bool number(const char * /*name*/, T &value)
    {
        using Unsigned = Bits<sizeof(T)>;
        if constexpr (std::is_same_v<T, bool>) {
            if ((*at_ & 0xfe) != wire::no)
                return fail();
            value = *at_++ & 1;
        } else if constexpr (std::is_floating_point_v<T>) {
            if (*at_ != (sizeof(T) == 4 ? wire::f32 : wire::f64))
                return fail();
            set_bits(value, wide<Unsigned>());
        } else {
            constexpr bool has_sign = kind_of<T> != TL_KIND_UINT;
            uint8_t major = has_sign ? *at_ & wire::negative : 0;
            uint64_t bits = 0;
            if (*at_ == (major | wire::width<sizeof(T)>))
                bits = wide<Unsigned>();
            else if (!head(major, bits))
                return false;
            if (bits > static_cast<Unsigned>(~Unsigned{0}) >> (has_sign ? 1U : 0U))
                return fail();
            set_bits(value, major ? ~bits : bits);
        }
        return true;
    }

    template <class T>
    bool named(const char * /*name*/, T &value, const tl_enum_value *values, size_t count)
    {
        size_t index = 0;
        if (!tag(wire::name) || !find(count, index, [=](size_t i) { return values[i].name; }))
            return false;
        value = static_cast<T>(values[index].value);
        return true;
    }

    bool text(const char * /*name*/, tl_text &value)
    {
        if (!count_of(wire::text, value.size))
            return false;
        value.data = reinterpret_cast<const char *>(std::exchange(at_, at_ + value.size));
        return true;
    }

    size_t count(const char * /*name*/, size_t own) const
    {
        DirectReader ahead = *this;
        size_t size = 0;
        if (*at_ != wire::short_tag || (ahead.at_ += 2, !ahead.count_of(wire::bytes, size)))
            return own;
        return size >> ((at_[1] & 3) + (at_[1] >> 4 & 1));
    }

    template <class T>
    bool numbers(const char * /*name*/, T *first, size_t room)
    {
        size_t size = 0;
        if (*at_ != wire::short_tag || at_[1] != wire::packed<T>() ||
            (at_ += 2, !count_of(wire::bytes, size)) || size > room * sizeof(T))
            return fail();
        if (size > 0)
            std::memcpy(first, std::exchange(at_, at_ + size), size);
        return true;
    }

    /* Only for the types that a value's form depends on. */
    tl_type peek(const char * /*name*/) const
    {
        return *at_ == wire::null ? TL_TYPE_NULL

               : (*at_ & 0xe0) == wire::list ? TL_TYPE_LIST
               : (*at_ & 0xe0) == wire::map  ? TL_TYPE_MAP
                                             : TL_TYPE_ANY;
    }

    bool null(const char * /*name*/) { return *at_ == wire::null ? (at_++, true) : fail(); }
    bool begin_list(const char * /*name*/, size_t &size) { return count_of(wire::list, size); }
    bool begin_tuple(const char * /*name*/, size_t size) { return exactly(wire::list, size); }
    bool begin_map(const char * /*name*/, size_t &size) { return count_of(wire::map, size); }
    bool begin_struct(size_t size) { return tag(wire::structure) && exactly(wire::map, size); }

    bool begin_case(const char * /*name*/, const char *const *cases, size_t size, size_t &index,
                    tl_unknown /*most*/)
    {
        return begin_struct(1) && find(size, index, [=](size_t i) { return cases[i]; });
    }

    bool end() const { return !gave_up_; }

    template <class... Reason>
    bool fail(const Reason &...)
    {
        at_ = nowhere;
        gave_up_ = true;
        return false;
    }

private:
    /* No value starts so. */
    static constexpr uint8_t nowhere[16] = {0xff};

    template <class Unsigned>
    Unsigned wide()
    {
        at_ += 1 + sizeof(Unsigned);
        return wire::load<Unsigned>(at_ - sizeof(Unsigned),
                                    std::make_index_sequence<sizeof(Unsigned)>());
    }

    bool head(uint8_t major, uint64_t &argument)
    {
        argument = *at_ ^ major;
        if (argument < 24)
            at_++;
        else if (argument == 24)
            argument = wide<uint8_t>();
        else
            return long_head(argument);
        return true;
    }

    bool long_head(uint64_t &argument)
    {
        if (argument > 27)
            return fail();
        argument = argument == 25   ? wide<uint16_t>()
                   : argument == 26 ? wide<uint32_t>()
                                    : wide<uint64_t>();
        return true;
    }

    bool count_of(uint8_t major, size_t &size)
    {
        uint64_t argument = 0;
        return head(major, argument) && (size = static_cast<size_t>(argument), true);
    }

    bool exactly(uint8_t major, size_t size)
    {
        uint64_t argument = 0;
        return (head(major, argument) && argument == size) || fail();
    }

    bool tag(const uint8_t (&bytes)[3])
    {
        return std::memcmp(at_, bytes, sizeof bytes) == 0 ? (at_ += sizeof bytes, true) : fail();
    }

    bool is_called(uint64_t number, const char *name)
    {
        NameGuess &guess = state.guess(number);
        return (guess.name == name && guess.number == number) || learn(names_, guess, number, name);
    }

    TREELINE_RARE_ static bool learn(const tl_text *names, NameGuess &guess, uint64_t number,
                                     const char *name)
    {
        if (std::string_view(names[number].data, names[number].size) !=
            std::string_view(name, std::strcspn(name, "|")))
            return false;
        guess = {name, static_cast<uint32_t>(number)};
        return true;
    }

    /* Reads a name, and gives which of `count` it is. */
    template <class NameAt>
    bool find(size_t count, size_t &index, const NameAt &name_at)
    {
        uint64_t number = 0;
        if (!head(0, number))
            return false;
        NameGuess &guess = state.guess(number);
        if ((index = guess.index) < count && guess.name == name_at(index) && guess.number == number)
            return true;
        for (index = 0; index < count; index++)
            if (learn(names_, guess, number, name_at(index)))
                return guess.index = static_cast<uint32_t>(index), true;
        return fail();
    }

    const uint8_t *at_;
    const tl_text *names_;
    bool gave_up_ = false;
};

} // namespace treeline::detail

#endif
