// A batch is a CBOR sequence with an array for each node. Loading one small array at a time keeps
// cbor_load within malloc's fastest path. Saving uses libcbor's encoders, which allocate nothing.
#include "peer.hpp"

#include <cbor.h>

namespace
{
class Encoder : public Output
{
public:
    template <class T>
    void add(T &object, uint8_t depth)
    {
        size_t count = is_activity_class<T> ? 2 : 1;
        auto count_field = [&](auto &) { count++; };
        all_fields(count_field, object);
        at += cbor_encode_array_start(count, cursor(), longest_head);
        at += cbor_encode_uint(kind_of<T>, cursor(), longest_head);
        if constexpr (is_activity_class<T>)
            (*this)(depth);
        all_fields(*this, object);
    }

    template <class T>
    void operator()(T &integer)
    {
        bool negative = std::is_signed_v<T> && int64_t(integer) < 0;
        at += negative ? cbor_encode_negint(~uint64_t(integer), cursor(), longest_head)
                       : cbor_encode_uint(uint64_t(integer), cursor(), longest_head);
    }

    template <class T>
    void operator()(T *&target)
    {
        at += cbor_encode_uint(id_of(target), cursor(), longest_head);
    }

    void operator()(float &number) { at += cbor_encode_single(number, cursor(), longest_head); }

    void operator()(Name &name)
    {
        size_t size = strlen(name);
        at += cbor_encode_string_start(size, cursor(), longest_head);
        append(name, size);
    }

private:
    static constexpr size_t longest_head = 9;

    unsigned char *cursor() { return reinterpret_cast<unsigned char *>(at); }
};

template <class Builder>
struct Items {
    const cbor_item_t *next(bool (*is_expected)(const cbor_item_t *))
    {
        require(at != end && is_expected(*at), "an item of the wrong type");
        return *at++;
    }

    uint64_t integer()
    {
        const cbor_item_t *item = next(cbor_is_int);
        return cbor_isa_uint(item) ? cbor_get_int(item) : ~cbor_get_int(item);
    }

    template <class T>
    void operator()(T &number)
    {
        number = T(integer());
    }
    template <class T>
    void operator()(T *&target)
    {
        builder.link(target, integer());
    }
    void operator()(float &number) { number = float(cbor_float_get_float(next(cbor_is_float))); }

    void operator()(Name &name)
    {
        const cbor_item_t *item = next(cbor_isa_string);
        set_name(name,
                 {reinterpret_cast<char *>(cbor_string_handle(item)), cbor_string_length(item)});
    }

    cbor_item_t **at, **end;
    Builder &builder;
};

struct Decoder {
    template <class Builder>
    void decode(std::string_view batch, Builder &builder)
    {
        for (cbor_load_result result{}; !batch.empty(); batch.remove_prefix(result.read)) {
            std::unique_ptr<cbor_item_t, void (*)(cbor_item_t *)> node(
                cbor_load(reinterpret_cast<cbor_data>(batch.data()), batch.size(), &result),
                cbor_intermediate_decref);
            require(node && cbor_isa_array(node.get()), "a node is no CBOR array");

            cbor_item_t **first = cbor_array_handle(node.get());
            Items<Builder> items{first, first + cbor_array_size(node.get()), builder};
            auto kind = unsigned(items.integer());
            auto depth = unsigned(kind >= KIND_EAT_OUT ? items.integer() : 0);
            builder.add(kind, depth, [&](auto &object) { all_fields(items, object); });
        }
    }
};

const EnrolPeer<Encoder, Decoder> enrolled("libcbor");
} // namespace
