/** Part of treeline.hpp: what the layer holds during one save or load. */
#ifndef TREELINE_CPP_STATE_HPP
#define TREELINE_CPP_STATE_HPP

#include "id_map.hpp"
#include "sharing.hpp"

namespace treeline::detail
{

/* A reference that its member cannot take as the library gives it. */
struct Wait {
    static constexpr uint64_t nothing = UINT64_MAX;

    void (*assign)(tl_call *, State &, const Wait &);
    void *to;
    const Type *target;
    size_t index = 0;
    uint64_t node = 0;
    uint64_t got = nothing; /* The library writes the target's id or object here. */
};

/* A std::unique_ptr in a field, and the child that it will own. */
struct Claim {
    bool (*take)(tl_call *, State &, void *member, Object, const char *slot);
    void *to;
    uint64_t id;
    uint64_t node;
    Object child;
};

/* A value that is moved to its member once its links are filled. */
struct Staged {
    Staged() = default;
    Staged(const Staged &) = delete;
    Staged &operator=(const Staged &) = delete;
    virtual ~Staged() = default;
    virtual void land(tl_call *call, State &state) = 0;

    uint64_t node = 0;
};

/* A subtree that has been cut off, so that it is destroyed by itself. */
using Cut = std::shared_ptr<void>;

/* What can be done with a member that holds children, or takes roots. */
struct Holder {
    bool (*suits)(State &, const Type &);
    bool (*take)(tl_call *, State &, void *member, Object, const char *slot);
    void (*list)(State &, void *member, std::vector<Object> &children);
    Cut (*cut)(void *member);
    bool shares;
};

struct Slot {
    const char *name;
    const char *was;
    const Holder *holder;
    size_t offset; /* In the object; SIZE_MAX if `visit` has to be asked each time. */
};

/* Where roots go: to a holder, or else into one of the game's own objects. */
struct Place {
    std::string name;
    void *at;
    const Type *type;
    const Holder *holder = nullptr;
    void (*clear)(State &, void *) = nullptr; /* For a holder of one. */
    bool is_full = false;
};

/* What another header adds to a save or load. */
struct Extension {
    Extension() = default;
    Extension(const Extension &) = delete;
    Extension &operator=(const Extension &) = delete;
    virtual ~Extension() = default;
    /* As in tl_layer. */
    virtual bool linked(tl_call *call) = 0;
    virtual bool end(tl_call *call) = 0;
    virtual void pause() = 0;
};

struct Shared {
    std::shared_ptr<void> owner;
    const Type *type;
    bool is_provided = false;
};

/* The number that a literal has in the file, and which of an enum's or a union's names it is. */
struct NameGuess {
    const char *name = nullptr;
    uint32_t number = 0;
    uint32_t index = 0;
};

struct State {
    const Types *types = nullptr;
    tl_layer *layer = nullptr;
    Context context;
    std::unique_ptr<Extension> extension;
    std::optional<TypeKey> extension_key;

    /* Saving. */
    Sharing sharing;
    std::vector<std::shared_ptr<void>> temporaries; /* Whose children are still to be read. */

    /* An object that another holds by value is no node, so nothing can link to it. */
    std::vector<std::pair<tl_object, const Type *>> by_value, by_pointer;

    std::vector<Object> listed; /* The children that the engine has built for one object. */
    std::string last_key;

    /* Loading. */
    Object current;
    uint64_t current_node = 0;
    std::vector<std::vector<Slot>> slots; /* By class number, as far as `visit` has shown them. */
    std::unordered_map<const char *, std::string> earlier_names; /* Of constructors' parameters. */
    std::deque<Wait> waits;
    std::deque<Claim> claims;
    IdMap claim_by_id;
    std::deque<std::unique_ptr<Staged>> staged;
    std::vector<Shared> shared;
    IdMap shared_by_id;
    std::unordered_map<tl_object, std::shared_ptr<void>>
        deleters; /* That `create` gave with its objects. */
    std::unordered_map<tl_object, std::shared_ptr<void>>
        owners;             /* Of objects that are shared but not yet attached. */
    bool in_slices = false; /* The game runs between steps. */
    void *roots = nullptr;  /* The Loader. */
    std::vector<Place> places;
    size_t objects_to_fill = 0; /* Among them. */
    static State &of(tl_call *call, const Types *types)
    {
        tl_layer *layer = tl_call_layer(call);
        auto *state = static_cast<State *>(layer->state);
        return state && (state->types == types || !types) ? *state : start(call, types);
    }

    /* Makes the library the owner. */
    static State *join(std::unique_ptr<State> state, tl_layer *layer)
    {
        if (!layer)
            return nullptr;
        state->layer = layer;
        layer->adopt = [](tl_call *call, void *self, uint64_t id, tl_object object, tl_storage as,
                          bool is_root) noexcept {
            guard(call, [&] { static_cast<State *>(self)->adopt(call, id, object, as, is_root); });
        };
        layer->take_back = [](void *self) noexcept { static_cast<State *>(self)->take_back(); };
        layer->linked = run<&State::linked>;
        layer->end = run<&State::end>;
        layer->pause = [](tl_call *call, void *self) noexcept { run<&State::pause>(call, self); };
        layer->release = [](void *self) noexcept { delete static_cast<State *>(self); };
        layer->state = state.get();
        return state.release();
    }

    NameGuess &guess(uint64_t place)
    {
        return guesses_[static_cast<size_t>(place) % guesses_.size()];
    }

    /* What `find` said of the same `question` before. */
    template <class Find>
    bool remember(const void *question, const Find &find)
    {
        static const Type yes;
        if (cached(question).first != question) {
            const Type *answer = find() ? &yes : nullptr;
            cached(question) = {question, answer};
        }
        return cached(question).second != nullptr;
    }

    const Type *find(TypeKey key)
    {
        auto &entry = cached(address_of(key));
        if (entry.first != address_of(key))
            entry = {address_of(key), types ? types->find(key) : nullptr};
        return entry.second;
    }

    template <class T>
    const Type *find()
    {
        return find(type_key<T>());
    }

    /* Null unless the enum or struct is some class's handle. */
    template <class Handle>
    const Type *find_handle()
    {
        const Type *type = types && types->has_handles ? find<Handle>() : nullptr;
        return type && type->locate ? type : nullptr;
    }

    /* The most derived class of `object`, and where that starts. The class is null if it was not
     * added. */
    template <class T>
    Object find_whole(const T &object)
    {
        if constexpr (std::is_polymorphic_v<T>)
            return {find(key_of_object(object)),
                    tl_object_of(dynamic_cast<const void *>(std::addressof(object)))};
        else
            return {find<T>(), tl_object_of(std::addressof(object))};
    }

    /* The class at work; null for one that was added through the C API. */
    const Type *class_at_work(tl_call *call)
    {
        const tl_class *description = tl_call_class(call);
        auto &entry = cached(description);
        if (entry.first != description) {
            auto found = types->by_address.find(description);
            entry = {description, found == types->by_address.end() ? nullptr : found->second};
        }
        return entry.second;
    }

    void set_current(Object made)
    {
        current = made;
        current_node = layer->node;
    }

    /* An object that the engine has built comes by no `create`. */
    void follow(tl_call *call)
    {
        if (current_node != layer->node)
            set_current({class_at_work(call), layer->object});
    }

    void *locate(tl_call *call, Object at)
    {
        return at.type->locate ? at.type->locate(call, *this, at.object) : tl_pointer(at.object);
    }

    /* Grows with each thing that will be written to, or read from, a value later. */
    uint64_t put_off(tl_call *call) const { return tl_call_put_off(call) + claims.size(); }

    void stage(std::unique_ptr<Staged> value)
    {
        value->node = layer->node;
        staged.push_back(std::move(value));
    }

    Claim *find_claim(uint64_t id)
    {
        uint32_t number = claim_by_id.find(id);
        return number && number <= claims.size() && claims[number - 1].id == id
                   ? &claims[number - 1]
                   : nullptr;
    }

    bool is_shared(tl_object object) const { return !owners.empty() && owners.count(object); }

    /* If this throws, the object is still the caller's. With `stays`, it is to be asked for again.
     */
    std::shared_ptr<void> share(Object made, bool stays = false)
    {
        if (!stays && !is_shared(made.object))
            return made.type->share(*this, *made.type, made.object);
        auto found = owners.try_emplace(made.object).first;
        if (!found->second)
            found->second = made.type->share(*this, *made.type, made.object);
        std::shared_ptr<void> owner = found->second;
        if (!stays)
            owners.erase(found);
        return owner;
    }

    /* Destroys an object that nothing owns. */
    void dispose(Object made)
    {
        auto found = owners.find(made.object);
        bool was_shared = found != owners.end() && found->second;
        if (found != owners.end())
            owners.erase(found);
        if (!was_shared && !is_bound(made.object))
            made.type->dispose(*this, *made.type, made.object);
    }

    bool is_bound(tl_object object) const
    {
        return std::any_of(places.begin(), places.end(), [&](const Place &each) {
            return !each.holder && tl_object_of(each.at) == object;
        });
    }

private:
    static constexpr size_t at_once = 256;

    std::array<std::pair<const void *, const Type *>, 128> cache_{};
    std::array<NameGuess, 512> guesses_{};
    size_t claims_done_ = 0;
    size_t shared_done_ = 0;
    size_t untied_ = 0;
    bool was_linked_ = false;

    std::pair<const void *, const Type *> &cached(const void *address)
    {
        return cache_[static_cast<size_t>(tl_object_of(address) * 0x9e3779b97f4a7c15U >> 57)];
    }

    static State &start(tl_call *call, const Types *types)
    {
        tl_layer *layer = tl_call_layer(call);
        auto *state = static_cast<State *>(layer->state);
        if (!state) {
            state = join(std::make_unique<State>(), layer);
            state->context.pointer = tl_call_user(call);
        }
        state->types = types;
        state->cache_ = {};
        if (types && !types->mistake.empty())
            fail(call, TL_ERR_USAGE, nullptr, types->mistake);
        return *state;
    }

    template <bool (State::*step)(tl_call *)>
    static bool run(tl_call *call, void *self) noexcept
    {
        bool more = false;
        guard(call, [&] { more = (static_cast<State *>(self)->*step)(call); });
        return more;
    }

    void adopt(tl_call *call, uint64_t id, tl_object object, tl_storage as, bool is_root)
    {
        const Type *type = types ? class_at_work(call) : nullptr;
        Claim *claim = as == TL_AS_SHARED ? nullptr : find_claim(id);
        if (!type || type->locate || (as != TL_AS_SHARED && !claim) || is_bound(object)) {
            fail(call, TL_ERR_WRONG_CLASS, nullptr, "no smart pointer can own this object");
        } else if (claim) {
            claim->child = {type, object};
        } else {
            shared_by_id.set(id, shared.size() + 1, layer->node);
            Shared &added = shared.emplace_back(Shared{nullptr, type});

            added.owner = share({type, object}, is_root);
        }
    }

    void take_back()
    {
        while (!staged.empty() && staged.back()->node == layer->node)
            staged.pop_back();
        while (!claims.empty() && claims.back().node == layer->node)
            claims.pop_back();
        while (!waits.empty() && waits.back().node == layer->node)
            waits.pop_back();
    }

    /* Staged values come last, since the others may lie in them. */
    bool linked(tl_call *call)
    {
        was_linked_ = true;
        for (size_t left = at_once; left > 0 && tl_call_ok(call); left--) {
            if (claims_done_ < claims.size()) {
                Claim &claim = claims[claims_done_++];
                if (claim.child.type && claim.take(call, *this, claim.to, claim.child, nullptr))
                    claim.child = {};
            } else if (!waits.empty()) {
                if (waits.front().got != Wait::nothing)
                    waits.front().assign(call, *this, waits.front());
                waits.pop_front();
            } else if (!staged.empty()) {
                staged.front()->land(call, *this);
                staged.pop_front();
            } else {
                return extension && extension->linked(call);
            }
        }
        return true;
    }

    /* After a failure, the newest go first: an older one that they own is then not destroyed from
     * within them. A shared object that nothing has claimed stays, since kept data may refer to it.
     */
    bool end_load(tl_call *call)
    {
        for (size_t left = at_once; left > 0; left--) {
            if (!staged.empty()) {
                staged.pop_back();
            } else if (!claims.empty()) {
                Object child = claims.back().child;
                claims.pop_back();
                if (child.type)
                    dispose(child);
            } else if (was_linked_ && !tl_call_ok(call) && untied_ < shared.size()) {
                if (const Shared &each = shared[untied_++]; each.owner && !each.is_provided)
                    each.type->untie(*this, {each.type, tl_object_of(each.owner.get())});
            } else if (!owners.empty()) {
                owners.erase(owners.begin());
            } else if (shared_done_ < shared.size()) {
                auto &owner = shared[shared.size() - ++shared_done_].owner;
                if (!tl_call_ok(call) || owner.use_count() > 1)
                    owner.reset();
            } else {
                for (const Place &place : places)
                    if (!place.holder && !place.is_full)
                        fail(call, TL_ERR_MISSING, nullptr,
                             "the file has no root of class " + place.type->name +
                                 " to load into an object");
                return extension && extension->end(call);
            }
        }
        return true;
    }

    /* Addresses mean one thing only until the game goes on. */
    bool check_values(tl_call *call)
    {
        std::sort(by_value.begin(), by_value.end());
        for (const auto &object : by_pointer)
            if (std::binary_search(by_value.begin(), by_value.end(), object))
                return fail(call, TL_ERR_USAGE, nullptr,
                            "a " + object.second->name +
                                " that another object holds by value is also a root or the target "
                                "of a pointer; save its index, or hold it by std::unique_ptr");
        by_value.clear();
        by_pointer.clear();
        return true;
    }

    bool pause(tl_call *call)
    {
        if (extension)
            extension->pause();
        return check_values(call) && sharing.pause(call);
    }

    bool end(tl_call *call)
    {
        return tl_call_is_loading(call) ? end_load(call) : check_values(call) && sharing.end(call);
    }
};

/* Calls `function` with the arguments, after the tl_call or the context if it takes one, and then
 * `use` with its result if it has one. */
template <class Function, class Use, class... Arguments>
void invoke(const Function &function, tl_call *call, const Context &context, const Use &use,
            Arguments &&...arguments)
{
    auto run = [&](auto &&...first) {
        if constexpr (std::is_null_pointer_v<Use>)
            std::invoke(function, first..., std::forward<Arguments>(arguments)...);
        else
            use(std::invoke(function, first..., std::forward<Arguments>(arguments)...));
    };
    if constexpr (std::is_invocable_v<const Function &, Arguments...>) {
        run();
    } else if constexpr (std::is_invocable_v<const Function &, tl_call *&, Arguments...>) {
        run(call);
    } else {
        using Wanted = std::remove_reference_t<decltype(first_parameter(function))>;
        if (auto *given = context.as<Wanted>())
            run(*given);
        else
            fail(call, TL_ERR_USAGE, nullptr,
                 "a callback takes a " + name_of_type<Wanted>() + ", but that is not the context");
    }
}

/* What it returns when it is called so, without arguments. */
template <class Function>
constexpr auto result_of()
{
    if constexpr (std::is_invocable_v<const Function &>)
        return For<std::invoke_result_t<const Function &>>{};
    else if constexpr (std::is_invocable_v<const Function &, tl_call *&>)
        return For<std::invoke_result_t<const Function &, tl_call *&>>{};
    else
        return For<
            std::invoke_result_t<const Function &, decltype(first_parameter(some<Function>()))>>{};
}

} // namespace treeline::detail

#endif
