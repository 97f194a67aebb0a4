/** What every peer shares: walking the town into batches, and building it from them.
 *
 *  A peer supplies an encoder, with `add(object, depth)`, `size()` and `take()`, and a decoder,
 *  with `decode(batch, builder)`. Trees are flattened in pre-order, each node with its depth. */
#pragma once

#include "frames.hpp"
#include "linking.hpp"

#include <utility>
#include <vector>

template <class Linker>
class Builder
{
public:
    Builder(Town &town, size_t entity_count) : town(town), linker(entity_count) {}

    /** Makes a T, has `read` fill it in, and gives it to the town or to its parent. */
    template <class T, class Read>
    void add(unsigned depth, Read &&read)
    {
        auto *object = static_cast<T *>(town_new(&town, kind_of<T>, sizeof(T)));
        require(object != nullptr, "out of memory");
        read(*object);
        if constexpr (is_entity_class<T>)
            linker.declare({object->entity.id, {object, kind_of<T>}});
        if constexpr (is_activity_class<T>)
            place(as_activity(*object), depth);
        else
            add_root(object);
    }

    /** The same for a class known only by its kind. */
    template <class Read>
    void add(unsigned kind, unsigned depth, Read &&read)
    {
        as_class(kind, nullptr,
                 [&](auto *type) { add<std::remove_pointer_t<decltype(type)>>(depth, read); });
    }

    template <class T>
    void link(T *&field, uint64_t id)
    {
        if (id != 0)
            linker.link({id, {&field, kind_of<T>}});
    }

    void finish() { linker.finish(); }

private:
    void add_root(void *root)
    {
        if (const char *refusal = town_add_root(&town, static_cast<Object *>(root)))
            fail(refusal);
    }

    void place(Activity &activity, unsigned depth)
    {
        require(depth <= open && depth < ancestors.size(), "a node without a parent");
        if (depth == 0)
            add_root(&activity);
        else
            activity_add_child(ancestors[depth - 1], &activity);
        ancestors[depth] = &activity;
        open = depth + 1;
    }

    Town &town;
    Linker linker;
    std::array<Activity *, 256> ancestors{};
    unsigned open = 0;
};

template <class Encoder>
void save_with(Town &town, int file)
{
    FrameWriter frames(file);
    uint64_t count = town.entity_count;
    frames.write({reinterpret_cast<const char *>(&count), sizeof count});

    Encoder encoder;
    auto add = [&](Object *object, uint32_t depth) {
        if (encoder.size() >= BATCH_SIZE)
            frames.write(encoder.take());
        as_class(object->kind, object, [&](auto *typed) { encoder.add(*typed, uint8_t(depth)); });
    };
    for (size_t i = 0, nodes = 0, lines = 0; i < town.root_count; i++) {
        // Roots are scattered in memory. Treeline fetches them ahead, a line for each node that
        // recent trees have had, so the peers do too.
        if (i % 8 == 0)
            lines = std::min<size_t>(std::exchange(nodes, 0) / 8 + 1, 12);
        for (size_t line = 0; line < lines && i + 6 < town.root_count; line++)
            __builtin_prefetch(reinterpret_cast<const char *>(town.roots[i + 6]) + 64 * line);
        uint32_t depth = 0;
        for (Object *at = town.roots[i]; at; nodes++) {
            add(at, depth);
            at = is_activity(at)
                     ? reinterpret_cast<Object *>(activity_after(&as_activity(*at), &depth))
                     : nullptr;
        }
    }
    frames.write(encoder.take());
}

template <class Decoder, class Linker>
void load_with(Town &town, const char *path)
{
    FrameReader frames(path);
    uint64_t count = 0;
    std::string_view header = frames.next();
    require(header.size() == sizeof count, "the header is missing");
    memcpy(&count, header.data(), sizeof count);

    Builder<Linker> builder(town, count);
    Decoder decoder;
    for (std::string_view batch = frames.next(); !batch.empty(); batch = frames.next())
        decoder.decode(batch, builder);
    builder.finish();
}

/** Enrols a peer twice: with plain linking, and with the limit's. */
template <class Encoder, class Decoder>
struct EnrolPeer {
    explicit EnrolPeer(const std::string &name) : EnrolPeer(name, name + "-prefetched") {}

    EnrolPeer(const std::string &name, const std::string &prefetched_name)
        : plain(name, {name, save_with<Encoder>, load_with<Decoder, PlainLinker>}),
          prefetched(prefetched_name,
                     {name, save_with<Encoder>, load_with<Decoder, PrefetchingLinker>})
    {
    }

    Enrol plain, prefetched;
};

/** The batch that an encoder writes straight into. */
class Output
{
public:
    size_t size() const { return size_t(at - bytes.data()); }

    /** The bytes so far, valid until more are written; the batch starts anew. */
    std::string_view take()
    {
        std::string_view batch(bytes.data(), size());
        at = bytes.data();
        return batch;
    }

    void append(const void *data, size_t size)
    {
        memcpy(at, data, size);
        at += size;
    }

private:
    std::vector<char> bytes = std::vector<char>(BATCH_ROOM);

protected:
    char *at = bytes.data();
};
