/** Treeline for C++17: a header-only layer over the C API. An exception in any callback fails the
 * save or load, and none crosses the library. It also works without exceptions and without RTTI.
 *
 *  The rules of treeline/base.h hold here too, and a member does what the C call of its name does.
 *  Outside callbacks, only std::bad_alloc is thrown. Nothing in `detail` is public. */
#ifndef TREELINE_HPP
#define TREELINE_HPP

#include "treeline.h"
#include "treeline/cpp/registry.hpp"

namespace treeline
{

namespace detail
{

template <class SourceOrSink>
SourceOrSink at_path(const char *path)
{
    SourceOrSink place{};
    place.struct_size = sizeof place;
    place.path = path;
    return place;
}

/* A sink or a source as it is, or the text of a path. */
template <class Given>
decltype(auto) end_of(const Given &given)
{
    if constexpr (has<IsPath, Given>) {
        auto text = given.u8string();
        return std::string(text.begin(), text.end());
    } else {
        return (given);
    }
}

/* For a handle that has ended. */
inline bool fail_ended(tl_error *error)
{
    constexpr std::string_view message = "the save or load has ended already";
    if (error) {
        *error = {};
        error->status = TL_ERR_USAGE;
        message.copy(error->message, message.size());
    }
    return false;
}

enum class Giving {
    add,
    begin,
    touch
};

/* Another header specialises it, with a `save` and a `load`, for a type that holds many roots. */
template <class T>
struct World {
};
template <class T>
using IsWorld = decltype(&World<T>::save);

/* A context of any type. */
struct AnyContext : Context {
    AnyContext(std::nullptr_t /*none*/ = nullptr) {}
    template <class T>
    AnyContext(T *given) : Context{const_cast<std::remove_cv_t<T> *>(given), type_key<T>()}
    {
    }
};

} // namespace detail

/** Owns a tl_saver, and aborts it unless it was committed. Automatic ids are always on. */
class Saver
{
public:
    /** `context` is a pointer of any type, for the callbacks. It is also their `user`. */
    Saver(const tl_sink &sink, const Registry &classes, tl_save_options options = {},
          detail::AnyContext context = {})
        : classes_(classes)
    {
        auto state = std::make_unique<detail::State>();
        state->context = context;

        options.automatic_ids = true;
        options.first_automatic_id =
            std::max(options.first_automatic_id, classes.types().first_automatic_id);
        saver_ = tl_saver_open_sink(&sink, classes.get(), context.pointer, &options);
        state_ = detail::State::join(std::move(state),
                                     saver_ ? tl_call_layer(tl_saver_call(saver_)) : nullptr);
    }
    Saver(const char *path, const Registry &classes, const tl_save_options &options = {},
          detail::AnyContext context = {})
        : Saver(detail::at_path<tl_sink>(path), classes, options, context)
    {
    }
    Saver(const std::string &path, const Registry &classes, const tl_save_options &options = {},
          detail::AnyContext context = {})
        : Saver(path.c_str(), classes, options, context)
    {
    }
    Saver(const Saver &) = delete;
    Saver &operator=(const Saver &) = delete;
    ~Saver() { tl_saver_abort(saver_); }

    /** Saves an object, or the object of a pointer, a smart pointer or a handle, with its
     * descendants; or each of those in a container. They are read before this returns, and what
     * they share by `commit`. */
    template <class T>
    void add_tree(const T &root)
    {
        give<detail::Giving::add>(root);
    }

    /** The same, for the place that a load has under this name. */
    template <class T>
    void add_tree(const std::string &name, const T &root)
    {
        give_named<detail::Giving::add>(name, root);
    }

    /** Begins a save in steps of what `add_tree` takes, which must stay where it is. */
    template <class T>
    void begin_trees(const T &roots)
    {
        give<detail::Giving::begin>(roots);
        flush();
    }
    template <class T>
    void begin_trees(const std::string &name, const T &roots)
    {
        give_named<detail::Giving::begin>(name, roots);
    }

    /** The notice, for anything that `add_tree` takes. A shared object needs its own, unless it
     *  only goes with its last owner. */
    template <class T>
    void touch(const T &root)
    {
        give<detail::Giving::touch>(root);
    }

    tl_status step(uint32_t microseconds) { return tl_saver_step(saver_, microseconds); }
    double progress() { return tl_saver_progress(saver_); }

    /** Ends the save; `get` is null afterwards. */
    bool commit(tl_error *error)
    {
        return std::exchange(has_ended_, true)
                   ? detail::fail_ended(error)
                   : tl_saver_commit(std::exchange(saver_, nullptr), error);
    }
    tl_saver *get() const { return saver_; }

private:
    static const char *name_of(const detail::Type *type)
    {
        return type ? type->name.c_str() : detail::not_added;
    }

    const char *slot(bool is_shared) const
    {
        return slots_[is_shared].empty() ? nullptr : slots_[is_shared].c_str();
    }

    template <class T>
    const detail::Type *find()
    {
        if (last_.first != detail::address_of(type_key<T>()))
            last_ = {detail::address_of(type_key<T>()), classes_.types().find(type_key<T>())};
        return last_.second;
    }

    template <detail::Giving how, class T>
    void give(const T &root)
    {
        if (!saver_)
            return;
        const detail::Type *type = find<T>();
        if constexpr (detail::has<detail::IsWorld, T>) {
            detail::World<T>::save(saver_, *state_, classes_.types(), root, how);
        } else if constexpr (std::is_enum_v<T> || is_handle<T>) {
            if (type && detail::bits_of(root) == type->none)
                detail::check_none(tl_saver_call(saver_), type, nullptr);
            else
                give_root<how>(type, detail::bits_of(root), false);
        } else if constexpr (detail::is_a<T, std::shared_ptr>) {
            if (root)
                give_shared<how>(root);
        } else if constexpr (detail::is_pointer_like<T>) {
            if (root)
                give<how>(*root);
        } else if constexpr (detail::form_of<T> == detail::Form::sequence ||
                             detail::form_of<T> == detail::Form::array) {
            if (type)
                give_object<how>(type, root);
            else
                for (const auto &each : root)
                    give<how>(each);
        } else {
            give_object<how>(type, root);
        }
    }

    template <detail::Giving how, class T>
    void give_named(const std::string &name, const T &root)
    {
        slots_ = {TL_SLOT_ROOT ":" + name, TL_SLOT_SHARED_ROOT ":" + name};
        give<how>(root);
        if constexpr (how == detail::Giving::begin)
            flush();
        slots_ = {"", TL_SLOT_SHARED_ROOT};
    }

    template <detail::Giving how, class T>
    void give_object(const detail::Type *type, const T &root)
    {
        if (!type)
            detail::fail_not_added<T>(tl_saver_call(saver_), nullptr);
        else if (type->locate)
            detail::fail(tl_saver_call(saver_), TL_ERR_USAGE, nullptr,
                         type->name + " is a class of handles, so add the handle");
        else
            give_root<how>(type, tl_object_of(std::addressof(root)), false);
    }

    template <detail::Giving how, class T>
    void give_shared(const std::shared_ptr<T> &root)
    {
        detail::Sharing &sharing = state_->sharing;
        if constexpr (how == detail::Giving::begin)
            sharing.list(root);
        else if (how == detail::Giving::add || sharing.has_roots())
            detail::note_sharing(detail::State::of(tl_saver_call(saver_), &classes_.types()), root);
        if constexpr (how == detail::Giving::touch)
            sharing.pause(tl_saver_call(saver_));
        give_root<how>(find<T>(), tl_object_of(root.get()), true);
    }

    template <detail::Giving how>
    void give_root(const detail::Type *type, tl_object root, bool is_shared)
    {
        if constexpr (how == detail::Giving::add) {
            tl_saver_add_root(saver_, name_of(type), root, slot(is_shared), is_shared);
        } else if constexpr (how == detail::Giving::touch) {
            tl_saver_touch_handle(saver_, name_of(type), root);
        } else {
            if (!listed_.empty() && listed_as_ != std::pair(type, is_shared))
                flush();
            listed_as_ = {type, is_shared};
            listed_.push_back(root);
        }
    }

    void flush()
    {
        auto [type, is_shared] = listed_as_;
        tl_saver_begin_roots(saver_, listed_.empty() ? nullptr : name_of(type), listed_.data(),
                             listed_.size(), slot(is_shared), is_shared);
        listed_ = {};
    }

    const Registry &classes_;
    tl_saver *saver_;
    detail::State *state_;
    std::pair<const void *, const detail::Type *> last_;
    std::array<std::string, 2> slots_{"", TL_SLOT_SHARED_ROOT};
    std::vector<tl_object> listed_; /* Roots of one class, for a save in steps. */
    std::pair<const detail::Type *, bool> listed_as_;
    bool has_ended_ = false;
};

/** Owns a tl_loader, and the roots that it has loaded. Each root goes to the first place given to
 * `into` that suits its class, and otherwise to `roots`. Without a context, the Loader is the
 * callbacks' `user`. */
template <class Root = void>
class Loader
{
    using Roots = std::vector<
        std::unique_ptr<std::conditional_t<std::is_void_v<Root>, detail::Nothing, Root>>>;

public:
    /** In saved order. After a failure, destroy them without following references. */
    Roots roots;
    /** What was given up, each with the error that it would have been. */
    std::vector<std::pair<tl_loss, std::string>> losses;

    /** The loader sets `attach_root` in `options` itself. `context` is as for a Saver. */
    Loader(const tl_source &source, const Registry &classes, tl_load_options options = {},
           detail::AnyContext context = {})
        : classes_(classes)
    {
        auto state = std::make_unique<detail::State>();
        state->context = context;
        state->roots = this;
        options.attach_root = attach_root;
        loader_ = tl_loader_open_source(&source, classes.get(),
                                        context.pointer ? context.pointer : this, &options);
        if ((state_ = detail::State::join(
                 std::move(state), loader_ ? tl_call_layer(tl_loader_call(loader_)) : nullptr)))
            state_->layer->on_loss = on_loss;
    }
    Loader(const char *path, const Registry &classes, const tl_load_options &options = {},
           detail::AnyContext context = {})
        : Loader(detail::at_path<tl_source>(path), classes, options, context)
    {
    }
    Loader(const std::string &path, const Registry &classes, const tl_load_options &options = {},
           detail::AnyContext context = {})
        : Loader(path.c_str(), classes, options, context)
    {
    }
    Loader(const Loader &) = delete;
    Loader &operator=(const Loader &) = delete;

    ~Loader()
    {
        if (loader_)
            close(nullptr);
        if constexpr (!std::is_void_v<Root>) {
            detail::guard(nullptr, [&] {
                detail::State state;
                std::vector<detail::Object> trees;
                state.types = &classes_.types();
                if (depth_ > 1)
                    detail::Holding<Roots>::list(state, &roots, trees);
                detail::cut_down(state, std::move(trees), depth_);
            });
        }
    }

    /** Before the first step: gives roots a place, which must stay where it is. That is a smart
     * pointer, a pointer or a handle, which takes one in place of what it has; a sequence of these,
     * which gets them at its end; or an object of a registered class, into which the file's first
     * root of that class is loaded. */
    template <class Given>
    Loader &into(Given &&place)
    {
        return into("", std::forward<Given>(place));
    }

    /** The same, first of all for the roots that were added under this name. */
    template <class Given, class Place = std::remove_reference_t<Given>>
    Loader &into(const std::string &name, Given &&place)
    {
        static_assert(std::is_lvalue_reference_v<Given> || detail::has<detail::IsWorld, Place>,
                      "a temporary cannot take roots");
        if (!loader_)
            return *this;
        detail::State &state = detail::State::of(tl_loader_call(loader_), &classes_.types());
        if constexpr (detail::has<detail::IsWorld, Place>) {
            detail::World<Place>::load(tl_loader_call(loader_), state, place);
        } else if constexpr (is_holder<Place>()) {
            using Held = detail::Holding<Place>;
            state.places.push_back(
                {name, &place, detail::class_of_owner<typename Held::Owner>(state), &Held::holder});
            if constexpr (!Held::is_many)
                state.places.back().clear = [](detail::State &its_state, void *at) {
                    Held::clear(its_state, *static_cast<Place *>(at));
                };
        } else if (const detail::Type *type = state.find<Place>(); type && !type->locate) {
            state.places.push_back({name, std::addressof(place), type});
            state.objects_to_fill++;
        } else if (detail::form_of<Place> == detail::Form::sequence) {
            detail::fail(tl_loader_call(loader_), TL_ERR_USAGE, nullptr,
                         "roots cannot go to a sequence of values, where they would move; hold "
                         "them by std::unique_ptr, or add the sequence as a Class");
        } else {
            detail::fail_not_added<Place>(tl_loader_call(loader_), nullptr);
        }
        return *this;
    }

    /** Provides an external id, with an object or a std::shared_ptr to one. */
    template <class T>
    void provide(uint64_t id, T &object)
    {
        if constexpr (detail::is_a<std::remove_cv_t<T>, std::shared_ptr>) {
            provide(id, *object);
            if (detail::Object whole = find_whole(*object); loader_ && whole.type) {
                state_->shared.push_back(
                    {std::shared_ptr<void>(object, tl_pointer(whole.object)), whole.type, true});
                state_->shared_by_id.set(id, state_->shared.size(), 0);
            }
        } else {
            detail::Object whole = find_whole(object);
            tl_loader_provide(loader_, id,
                              whole.type ? whole.type->name.c_str() : detail::not_added,
                              whole.object);
        }
    }

    tl_status step(uint32_t microseconds)
    {
        if (loader_)
            state_->in_slices |= microseconds != TL_NO_DEADLINE;
        return tl_loader_step(loader_, microseconds);
    }

    /** Ends the load; `get` is null afterwards, and `roots` stay. */
    bool close(tl_error *error)
    {
        if (std::exchange(has_ended_, true))
            return detail::fail_ended(error);
        if (loader_)
            depth_ = state_->layer->depth + static_cast<uint32_t>(state_->shared.size());
        return tl_loader_close(std::exchange(loader_, nullptr), error);
    }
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
    template <class Place>
    static constexpr bool is_holder()
    {
        if constexpr (detail::form_of<Place> == detail::Form::sequence)
            return is_holder<detail::Item<Place>>();
        else
            return detail::is_pointer_like<Place> || std::is_enum_v<Place> || is_handle<Place>;
    }

    template <class T>
    detail::Object find_whole(const T &object) const
    {
        detail::State state;
        state.types = &classes_.types();
        return state.find_whole(object);
    }

    void take(tl_call *call, detail::State &state, detail::Object root)
    {
        if (detail::place_root(call, state, root) || (root.type && root.type->stays_with_engine))
            return;
        if constexpr (!std::is_void_v<Root>)
            detail::Holding<Roots>::take(call, state, &roots, root, nullptr);
        else
            detail::fail(call, TL_ERR_WRONG_CLASS, nullptr,
                         "the loader has no place for this root; give it one with `into`");
    }

    static void attach_root(tl_call *call, void * /*user*/, tl_object root) noexcept
    {
        auto &self =
            *static_cast<Loader *>(static_cast<detail::State *>(tl_call_layer(call)->state)->roots);
        if (self.state_->places.empty() && self.state_->current.type &&
            self.state_->current.type->stays_with_engine &&
            tl_call_class(call)->data == self.state_->current.type)
            return;
        detail::guard(call, [&] {
            detail::State &state = detail::State::of(call, &self.classes_.types());
            if (!state.is_bound(root))
                self.take(call, state, {state.class_at_work(call), root});
        });
    }

    /* With no memory to record it in, a loss shows only in the loader's stats. */
    static void on_loss(void *state, tl_loss loss, const tl_error *cause) noexcept
    {
        auto &self = *static_cast<Loader *>(static_cast<detail::State *>(state)->roots);
        detail::guard(nullptr, [&] { self.losses.emplace_back(loss, cause->message); });
    }

    const Registry &classes_;

    tl_loader *loader_;
    detail::State *state_;
    bool has_ended_ = false;
    uint32_t depth_ = 0; /* Of the trees, at most. */
};

/** Saves each of `roots` as Saver::add_tree does. */
template <class PathOrSink, class... Roots>
bool save(const PathOrSink &to, const Registry &classes, tl_error *error, const Roots &...roots)
{
    Saver saver(detail::end_of(to), classes);
    [[maybe_unused]] int place = 0;
    ((sizeof...(Roots) > 1 ? saver.add_tree(std::to_string(++place), roots)
                           : saver.add_tree(roots)),
     ...);
    return saver.commit(error);
}

/** Loads the roots into `places`, as Loader::into takes them. What was one argument of `save` goes
 * to the same argument here, if that suits it. */
template <class PathOrSource, class... Places>
bool load(const PathOrSource &from, const Registry &classes, tl_error *error, Places &&...places)
{
    Loader<> loader(detail::end_of(from), classes);
    [[maybe_unused]] int place = 0;
    (loader.into(std::to_string(++place), std::forward<Places>(places)), ...);
    return loader.run(error);
}

} // namespace treeline

#endif
