/** Treeline for C++17: a thin, header-only layer over the C API. Each class has one `visit`
 *  function that both saves and loads it. An exception in any callback fails the save or load, and
 *  none crosses the library. It also works without exceptions and without RTTI.
 *
 *  The rules of treeline/base.h hold here too, and a member does what the C call of its name does.
 *  Outside callbacks, only std::bad_alloc is thrown. Nothing in `detail` is public. */
#ifndef TREELINE_HPP
#define TREELINE_HPP

#include "treeline.h"
#include "treeline/cpp/class.hpp"

#include <deque>

namespace treeline
{

/** Owns a tl_registry. It must outlive its savers and loaders. */
class Registry
{
public:
    explicit Registry(const tl_allocator *allocator = nullptr)
        : registry_(tl_registry_create(allocator))
    {
    }
    Registry(const Registry &) = delete;
    Registry &operator=(const Registry &) = delete;
    ~Registry() { tl_registry_destroy(registry_); }

    /** Add bases before the classes derived from them. */
    template <class T, class... Bases>
    void add(const Class<T, Bases...> &added)
    {
        detail::Type &type = storage_.emplace_back(added.type_);
        type.all = &types_;
        type.bases = {
            {detail::find(types_, type_key<Bases>()), detail::offset_of_base<T, Bases>()}...};
        std::array<tl_base, sizeof...(Bases)> bases{
            {{name_of<Bases>(), detail::offset_of_base<T, Bases>()}...}};
        tl_class description = added.description_;
        description.name = type.name.c_str();
        description.bases = bases.data();
        description.base_count = bases.size();
        description.data = &type;
        types_[type_key<T>()] = &type;
        type.number = tl_registry_add(registry_, &description);
    }

    /** The name that T was added under. */
    template <class T>
    const char *name_of() const
    {
        return detail::name_of<T>(types_);
    }

    tl_registry *get() const { return registry_; }

private:
    template <class Root>
    friend class Loader;

    tl_registry *registry_;
    std::deque<detail::Type> storage_;
    detail::Types types_;
};

/** Owns a tl_saver, and aborts it unless it was committed. Automatic ids are always on. */
class Saver
{
public:
    Saver(const tl_sink &sink, const Registry &classes, tl_save_options options = {})
        : classes_(classes)
    {
        options.automatic_ids = true;
        saver_ = tl_saver_open_sink(&sink, classes.get(), nullptr, &options);
    }
    Saver(const char *path, const Registry &classes, const tl_save_options &options = {})
        : Saver(detail::at_path<tl_sink>(path), classes, options)
    {
    }
    Saver(const Saver &) = delete;
    Saver &operator=(const Saver &) = delete;
    ~Saver() { tl_saver_abort(saver_); }

    /** Reads `root` and its descendants before it returns. */
    template <class T>
    void add_tree(const T &root)
    {
        tl_saver_add_tree(saver_, classes_.name_of<T>(), std::addressof(root));
    }

    /** Ends the save; `get` is null afterwards. */
    bool commit(tl_error *error) { return tl_saver_commit(std::exchange(saver_, nullptr), error); }
    tl_saver *get() const { return saver_; }

private:
    const Registry &classes_;
    tl_saver *saver_;
};

/** Owns a tl_loader, whose `user` it is, and the roots that it has loaded. */
template <class Root>
class Loader
{
public:
    /** In saved order. After a failure, destroy them without following references. */
    std::vector<std::unique_ptr<Root>> roots;
    /** What the lenient mode gave up, each with the error that it would have been. */
    std::vector<std::pair<tl_loss, std::string>> losses;

    /** The loader sets `attach_root` and `on_loss` in `options` itself. */
    Loader(const tl_source &source, const Registry &classes, tl_load_options options = {})
        : classes_(classes)
    {
        options.attach_root = attach_root;
        options.on_loss = on_loss;
        loader_ = tl_loader_open_source(&source, classes.get(), this, &options);
    }
    Loader(const char *path, const Registry &classes, const tl_load_options &options = {})
        : Loader(detail::at_path<tl_source>(path), classes, options)
    {
    }
    Loader(const Loader &) = delete;
    Loader &operator=(const Loader &) = delete;
    ~Loader() { close(nullptr); }

    tl_status step(uint32_t microseconds) { return tl_loader_step(loader_, microseconds); }
    /** Ends the load; `get` is null afterwards, and `roots` stay. */
    bool close(tl_error *error) { return tl_loader_close(std::exchange(loader_, nullptr), error); }
    tl_loader *get() const { return loader_; }

    /** Steps to the end, declining external ids that were not provided, and closes. */
    bool run(tl_error *error)
    {
        for (tl_status status = TL_MORE; status > TL_OK;) {
            status = step(TL_NO_DEADLINE);
            std::array<uint64_t, 256> ids{};
            if (status == TL_WAITING)
                tl_loader_awaited(loader_, ids.data(), ids.size());
            for (size_t i = 0; i < ids.size() && ids[i] != 0; i++)
                tl_loader_decline(loader_, ids[i]);
        }
        return close(error);
    }

private:
    static void attach_root(tl_call *call, void *user, tl_object root) noexcept
    {
        auto &self = *static_cast<Loader *>(user);
        detail::guard(call, [&] {
            detail::adopt_into(self.roots, call, self.classes_.types_, root, nullptr);
        });
    }

    /* With no memory to record it in, a loss shows only in the loader's stats. */
    static void on_loss(void *user, tl_loss loss, const tl_error *cause) noexcept
    {
        auto &self = *static_cast<Loader *>(user);
        detail::guard(nullptr, [&] { self.losses.emplace_back(loss, cause->message); });
    }

    const Registry &classes_;
    tl_loader *loader_;
};

} // namespace treeline

#endif
