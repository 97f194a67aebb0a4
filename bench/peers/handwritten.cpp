// Positional binary in the machine's byte order: no names, no tags, no way to change a class.
#include "peer.hpp"

namespace
{
struct Encoder : Output {
    template <class T>
    void add(T &object, uint8_t depth)
    {
        // A local cursor stays in a register; a member is reloaded after each byte stored.
        char *cursor = at;
        auto put = [&](const auto &value) {
            memcpy(cursor, &value, sizeof value);
            cursor += sizeof value;
        };
        auto put_field = [&](auto &field) {
            using Field = std::remove_reference_t<decltype(field)>;
            if constexpr (std::is_pointer_v<Field>) {
                put(id_of(field));
            } else if constexpr (std::is_array_v<Field>) {
                auto size = uint8_t(strlen(field));
                put(size);
                put(field);
                cursor -= sizeof field - size;
            } else {
                put(field);
            }
        };
        put(uint8_t(kind_of<T>));
        if constexpr (is_activity_class<T>)
            put(depth);
        all_fields(put_field, object);
        at = cursor;
    }
};

template <class Builder>
struct Cursor {
    template <class T>
    T get()
    {
        T value;
        memcpy(&value, at, sizeof value);
        at += sizeof value;
        return value;
    }

    template <class T>
    void operator()(T &number)
    {
        number = get<T>();
    }
    template <class T>
    void operator()(T *&target)
    {
        builder.link(target, get<uint64_t>());
    }
    void operator()(bool &flag) { flag = get<uint8_t>() != 0; }

    void operator()(Name &name)
    {
        size_t size = get<uint8_t>();
        set_name(name, {at, size});
        at += size;
    }

    const char *at;
    Builder &builder;
};

struct Decoder {
    template <class Builder>
    [[gnu::flatten]] void decode(std::string_view batch, Builder &builder)
    {
        Cursor<Builder> cursor{batch.data(), builder};
        const char *end = batch.data() + batch.size();
        while (cursor.at < end) {
            unsigned kind = cursor.template get<uint8_t>();
            unsigned depth = kind >= KIND_EAT_OUT ? cursor.template get<uint8_t>() : 0;
            builder.add(kind, depth, [&](auto &object) { all_fields(cursor, object); });
        }
        require(cursor.at == end, "a node overruns its batch");
    }
};

const EnrolPeer<Encoder, Decoder> enrolled("handwritten", "limit");
} // namespace
