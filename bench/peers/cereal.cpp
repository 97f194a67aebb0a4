// cereal's binary archive over a stream buffer that only copies. References are saved as ids:
// cereal's own pointer tracking needs shared_ptr, recurses along links and is far slower.
#include "peer.hpp"

#include <cereal/archives/binary.hpp>

namespace
{
class Encoder : public Output, std::streambuf
{
public:
    template <class T>
    void add(T &object, uint8_t depth)
    {
        archive(uint8_t(kind_of<T>));
        if constexpr (is_activity_class<T>)
            archive(depth);
        all_fields(*this, object);
    }

    template <class T>
    void operator()(T &number)
    {
        archive(number);
    }
    template <class T>
    void operator()(T *&target)
    {
        archive(id_of(target));
    }

    void operator()(Name &name)
    {
        auto size = uint8_t(strlen(name));
        archive(size, cereal::binary_data(&name[0], size));
    }

private:
    std::streamsize xsputn(const char *data, std::streamsize size) override
    {
        append(data, size_t(size));
        return size;
    }

    std::ostream stream{this};
    cereal::BinaryOutputArchive archive{stream};
};

template <class Builder>
class Input : std::streambuf
{
public:
    Input(std::string_view batch, Builder &builder) : unread(batch), builder(builder) {}

    bool done() const { return unread.empty(); }

    template <class T>
    T get()
    {
        T value;
        archive(value);
        return value;
    }

    template <class T>
    void operator()(T &number)
    {
        archive(number);
    }
    template <class T>
    void operator()(T *&target)
    {
        builder.link(target, get<uint64_t>());
    }

    void operator()(Name &name)
    {
        size_t size = get<uint8_t>();
        require(size < sizeof name, "a name is too long");
        archive(cereal::binary_data(&name[0], size));
    }

private:
    std::streamsize xsgetn(char *data, std::streamsize size) override
    {
        if (size_t(size) > unread.size())
            return 0;
        memcpy(data, unread.data(), size_t(size));
        unread.remove_prefix(size_t(size));
        return size;
    }

    std::string_view unread;
    Builder &builder;
    std::istream stream{this};
    cereal::BinaryInputArchive archive{stream};
};

struct Decoder {
    template <class Builder>
    [[gnu::flatten]] void decode(std::string_view batch, Builder &builder)
    {
        Input<Builder> input(batch, builder);
        while (!input.done()) {
            unsigned kind = input.template get<uint8_t>();
            unsigned depth = kind >= KIND_EAT_OUT ? input.template get<uint8_t>() : 0;
            builder.add(kind, depth, [&](auto &object) { all_fields(input, object); });
        }
    }
};

const EnrolPeer<Encoder, Decoder> enrolled("cereal");
} // namespace
