// A batch is one flat JSON array of kinds, depths and fields, read by simdjson's On Demand parser.
// simdjson has no writer, so saving uses std::to_chars.
#include "peer.hpp"

#include <charconv>
#include <simdjson.h>

namespace
{
static_assert(BATCH_PADDING >= simdjson::SIMDJSON_PADDING);

class Encoder : public Output
{
public:
    template <class T>
    void add(T &object, uint8_t depth)
    {
        if (size() == 0)
            *at++ = '[';
        put(unsigned(kind_of<T>));
        if constexpr (is_activity_class<T>)
            put(depth);
        all_fields(*this, object);
    }

    std::string_view take()
    {
        at[-1] = ']';
        return Output::take();
    }

    template <class T>
    void operator()(T &number)
    {
        put(+number);
    }
    template <class T>
    void operator()(T *&target)
    {
        put(id_of(target));
    }

    void operator()(Name &name)
    {
        *at++ = '"';
        for (char c : std::string_view(name)) {
            if (uint8_t(c) < ' ' || c == '"' || c == '\\')
                at += snprintf(at, longest_number, "\\u%04x", unsigned(c));
            else
                *at++ = c;
        }
        append("\",", 2);
    }

private:
    static constexpr size_t longest_number = 32;

    template <class T>
    void put(T number)
    {
        at = std::to_chars(at, at + longest_number, number).ptr;
        *at++ = ',';
    }
};

template <class Builder>
struct Items {
    template <class T>
    T get()
    {
        require(at != end, "a node overruns its batch");
        T value = (*at).template get<T>();
        ++at;
        return value;
    }

    template <class T>
    void operator()(T &integer)
    {
        integer = T(get<std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>());
    }

    template <class T>
    void operator()(T *&target)
    {
        builder.link(target, get<uint64_t>());
    }
    void operator()(float &number) { number = float(get<double>()); }
    void operator()(Name &name) { set_name(name, get<std::string_view>()); }

    simdjson::ondemand::array_iterator at, end;
    Builder &builder;
};

struct Decoder {
    template <class Builder>
    [[gnu::flatten]] void decode(std::string_view batch, Builder &builder)
    {
        simdjson::ondemand::document document =
            parser.iterate(batch.data(), batch.size(), batch.size() + BATCH_PADDING);
        simdjson::ondemand::array array = document.get_array();
        Items<Builder> items{array.begin(), array.end(), builder};
        while (items.at != items.end) {
            auto kind = unsigned(items.template get<uint64_t>());
            auto depth = unsigned(kind >= KIND_EAT_OUT ? items.template get<uint64_t>() : 0);
            builder.add(kind, depth, [&](auto &object) { all_fields(items, object); });
        }
    }

    simdjson::ondemand::parser parser;
};

const EnrolPeer<Encoder, Decoder> enrolled("simdjson");
} // namespace
