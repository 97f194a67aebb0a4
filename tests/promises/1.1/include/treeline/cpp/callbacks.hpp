/** Part of treeline.hpp: the functions that the C library calls for a class. */
#ifndef TREELINE_CPP_CALLBACKS_HPP
#define TREELINE_CPP_CALLBACKS_HPP

#include "roots.hpp"
#include "table.hpp"

namespace treeline::detail
{

using Look = std::function<void(const char *name, const char *was, void *member, const Holder *)>;

/* Runs the object's `visit` functions only to be told of its members. Without a `call`, that
 * is to destroy it. */
inline void look_at(tl_call *call, State &state, const Type &type, void *at, Look look)
{
    Visitor visitor(call, state, Mode::look);
    pass_of(visitor).look = &look;
    pass_of(visitor).looks_inside = !call;
    for (const auto &[part, offset] : type.parts)
        if (part->visit_all)
            part->visit_all(static_cast<char *>(at) + offset, visitor);
}

/* A destructor recurses through children, so a deep tree is cut into parts that are not. They are
 * destroyed here, deepest first, and what is left of the trees is shallow. */
inline void cut_down(State &state, std::vector<Object> level, uint32_t deepest) noexcept
{
    constexpr uint32_t most = 128;
    std::vector<Cut> cuts;
    guard(nullptr, [&] {
        for (uint32_t depth = 1; deepest > most && !level.empty(); depth++) {
            std::vector<Object> next;
            for (Object each : level) {
                if (!each.type || each.type->locate)
                    continue;
                look_at(nullptr, state, *each.type, tl_pointer(each.object),
                        [&](const char *, const char *, void *member, const Holder *holder) {
                            size_t before = next.size();
                            if (holder)
                                holder->list(state, member, next);
                            if (next.size() > before && depth % most == 0)
                                cuts.emplace_back() = holder->cut(member);
                        });
            }
            level = std::move(next);
        }
    });
    while (!cuts.empty())
        cuts.pop_back();
}

/* Empties the std::shared_ptrs in a tree, so that a failed load leaves no circle of owners. */
inline void untie(State &state, Object root) noexcept
{
    guard(nullptr, [&] {
        for (std::vector<Object> left{root}; !left.empty();) {
            Object next = left.back();
            left.pop_back();
            if (next.type && !next.type->locate)
                look_at(nullptr, state, *next.type, tl_pointer(next.object),
                        [&](const char *, const char *, void *member, const Holder *holder) {
                            if (holder && holder->shares)
                                holder->cut(member);
                            else if (holder)
                                holder->list(state, member, left);
                        });
        }
    });
}

/* Runs `action(state, type)` for the class whose callback is running. */
template <class Action>
void run(tl_call *call, const Action &action) noexcept
{
    const Type &type = *static_cast<const Type *>(tl_call_data(call));
    guard(call, [&] { action(State::of(call, type.all), type); });
}

inline bool fail_to_construct(tl_call *call)
{
    return fail(call, TL_ERR_USAGE, nullptr, "the class has no constructor to load it with");
}

/* Refuses a save that the class's constructor could not be given again. */
inline void check_parameters(tl_call *call, const Type &type)
{
    for (const Parameter &parameter : type.parameters) {
        std::string name(parameter.names, std::strcspn(parameter.names, "|"));
        tl_value saved = tl_call_field(call, name.c_str());
        bool refers = saved.type >= TL_TYPE_LINK && saved.type <= TL_TYPE_WEAK_NEED;
        if (saved.type == TL_TYPE_ABSENT)
            fail(call, TL_ERR_USAGE, name.c_str(),
                 "the constructor takes this field, but the class does not save it");
        else if (!parameter.takes_null && (!refers || !tl_value_id(saved)))
            fail(call, TL_ERR_MISSING, name.c_str(),
                 "the constructor cannot take null, so the save could not be loaded");
        else
            tl_call_need(call, name.c_str(), nullptr);
    }
}

inline const Slot *find_slot(State &state, const Type &type, const char *name)
{
    if (!name || state.slots.size() <= type.number)
        return nullptr;
    for (const Slot &slot : state.slots[type.number])
        if (std::strcmp(slot.name, name) == 0)
            return &slot;
    for (const Slot &slot : state.slots[type.number])
        if (slot.was && is_among(name, slot.was))
            return &slot;
    return nullptr;
}

struct Callbacks {
    static tl_object create(tl_call *call, void * /*user*/) noexcept
    {
        tl_object object = 0;
        run(call, [&](State &state, const Type &type) {
            if (state.objects_to_fill > 0)
                object = find_object_for_root(call, state, type);
            if (!object && type.create)
                object = type.create(call, state, type);
            else if (!object)
                fail_to_construct(call);
            state.set_current({&type, object});
        });
        return object;
    }

    static void discard(tl_call *call, void * /*user*/, tl_object object) noexcept
    {
        run(call, [&](State &state, const Type &type) {
            if (state.layer->depth > 1 && !state.is_bound(object))
                guard(nullptr, [&] { cut_down(state, {{&type, object}}, state.layer->depth); });
            state.dispose({&type, object});
        });
    }

    static void *locate(tl_call *call, void * /*user*/, tl_object object) noexcept
    {
        void *at = nullptr;
        run(call, [&](State &state, const Type &type) { at = type.locate(call, state, object); });
        return at;
    }

    /* Runs `action(state, type, address)`, unless a handle leads nowhere. */
    template <class Action>
    static void run_at(tl_call *call, tl_object object, const Action &action) noexcept
    {
        run(call, [&](State &state, const Type &type) {
            if (void *at = state.locate(call, {&type, object}))
                action(state, type, at);
            else
                fail(call, TL_ERR_CALLBACK, nullptr, "`locate` returned null");
        });
    }

    static void visit(tl_call *call, void * /*user*/, tl_object object) noexcept
    {
        run_at(call, object, [&](State &state, const Type &type, void *at) {
            Visitor visitor(call, state);
            state.follow(call);
            if (type.locate && visitor.loading())
                pass_of(visitor).moving = static_cast<const char *>(at);
            if (type.visit)
                type.visit(at, visitor);
            if (visitor.saving() && (!type.create || !type.parameters.empty()) &&
                tl_call_class(call)->data == &type) {
                if (!type.create && !type.has_key())
                    fail_to_construct(call);
                check_parameters(call, type);
            }
        });
    }

    static void migrate(tl_call *call, void * /*user*/, tl_object object, uint32_t saved) noexcept
    {
        run_at(call, object, [&](State &state, const Type &type, void *at) {
            Visitor visitor(call, state);
            pass_of(visitor).moving = type.locate ? static_cast<const char *>(at) : nullptr;
            type.migrate(at, visitor, saved);
        });
    }

    static void finish(tl_call *call, void * /*user*/, tl_object object) noexcept
    {
        run_at(call, object,
               [&](State &state, const Type &type, void *at) { type.finish(call, state, at); });
    }

    static bool has_slot(tl_call *call, void * /*user*/, tl_object /*parent*/, const char *slot,
                         uint64_t id) noexcept
    {
        bool is_known = false;
        run(call, [&](State &state, const Type &type) {
            is_known = slot && *slot == 't' && std::strcmp(slot, TL_SLOT_OWNED) == 0
                           ? state.find_claim(id) != nullptr
                           : find_slot(state, type, slot) != nullptr;
        });
        return is_known;
    }

    /* The child changes hands only after `visit` has returned, since that may yet throw. */
    static void attach(tl_call *call, void * /*user*/, tl_object parent, tl_object child,
                       const char *name) noexcept
    {
        run_at(call, parent, [&](State &state, const Type &type, void *at) {
            Slot slot = *find_slot(state, type, name);
            void *member =
                slot.offset == SIZE_MAX ? nullptr : static_cast<char *>(at) + slot.offset;
            if (!member)
                look_at(call, state, type, at,
                        [&](const char *own, const char *, void *found, const Holder *holder) {
                            if (holder && std::strcmp(own, slot.name) == 0) {
                                member = found;
                                slot.holder = holder;
                            }
                        });
            if (!member)
                fail(call, TL_ERR_UNKNOWN, name, type.name + " has no such slot for a child");
            else if (tl_call_ok(call))
                slot.holder->take(call, state, member, {state.class_at_work(call), child}, name);
        });
    }

    template <class T>
    static void identify(tl_call *call, void * /*user*/, tl_identity *identity) noexcept
    {
        run(call, [&](State &state, const Type &declared) {
            if ((identity->dead = identity->object == declared.none && !declared.none_is_assumed))
                return;
            Object whole{&declared, identity->object};
            Object actual = whole;
            if constexpr (std::is_polymorphic_v<T>)
                if (!declared.locate)
                    actual =
                        state.find_whole(*static_cast<const T *>(tl_pointer(identity->object)));
            if (actual.type && actual.type != &declared) {
                whole = actual;
                identity->object = actual.object;
                identity->class_number = actual.type->number;
            }
            auto *at = static_cast<const char *>(state.locate(call, whole));
            identity->dead = !at;
            for (size_t i = 0; at && state.types->has_identify && i < whole.type->parts.size(); i++)
                if (const auto &[part, offset] = whole.type->parts[i]; part->identify)
                    part->identify(at + offset, *identity);
            if (identity->external || identity->dead)
                return;
            if (!actual.type)
                fail(call, TL_ERR_USAGE, nullptr,
                     "the object is of a class that is derived from " + declared.name +
                         " and has not been added" +
                         hint_at_class(*static_cast<const T *>(tl_pointer(identity->object))));
            else if (tl_object part = 0; !actual.type->cast(&declared, part))
                fail(call, TL_ERR_WRONG_CLASS, nullptr,
                     "an object is of class " + actual.type->name + ", not " + declared.name +
                         "; list its bases, as in Class<Derived, Base>");
            if (whole.type->is_held_by_value && *whole.type->is_held_by_value &&
                !tl_call_is_loading(call))
                state.by_pointer.emplace_back(whole.object, whole.type);
        });
    }
};

} // namespace treeline::detail

#endif
