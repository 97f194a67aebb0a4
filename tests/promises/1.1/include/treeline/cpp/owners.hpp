/** Part of treeline.hpp: members that hold children, and the places that take roots. */
#ifndef TREELINE_CPP_OWNERS_HPP
#define TREELINE_CPP_OWNERS_HPP

#include "pass.hpp"

namespace treeline::detail
{

/* An owner is a std::unique_ptr, a std::shared_ptr, a pointer or a handle. */
template <class Owner>
inline constexpr bool is_pointer_like =
    std::is_pointer_v<Owner> || is_a<Owner, std::unique_ptr> || is_a<Owner, std::shared_ptr>;

template <class Owner>
using Pointee = std::remove_cv_t<typename std::pointer_traits<Owner>::element_type>;

template <class Owner>
const Type *class_of_owner(State &state)
{
    if constexpr (is_pointer_like<Owner>)
        return state.find<Pointee<Owner>>();
    else
        return state.find_handle<Owner>();
}

/* Zero for null. */
template <class Owner>
tl_object object_of(const Owner &owner)
{
    if constexpr (std::is_pointer_v<Owner>)
        return tl_object_of(owner);
    else if constexpr (is_pointer_like<Owner>)
        return tl_object_of(owner.get());
    else
        return bits_of(owner);
}

template <class Owner>
bool is_null(State &state, const Owner &owner)
{
    if constexpr (is_pointer_like<Owner>) {
        return !owner;
    } else {
        const Type *type = class_of_owner<Owner>(state);
        return type && bits_of(owner) == type->none;
    }
}

/* Among roots or children, a handle that is only assumed to mean none may well be an object. */
inline void check_none(tl_call *call, const Type *type, const char *slot)
{
    if (type && type->none_is_assumed)
        fail(call, TL_ERR_USAGE, slot,
             "handle 0 of " + type->name +
                 " may be an object or none; pass the handle for none to Class::handle");
}

/* Whether the owner could destroy what the class makes. */
template <class Owner>
bool can_own(const Type &wanted, const Type &actual)
{
    if (!actual.locate != is_pointer_like<Owner>)
        return false;
    if constexpr (is_a<Owner, std::unique_ptr>) {
        using Deleter = typename Owner::deleter_type;
        if constexpr (is_a<Deleter, std::default_delete>)
            return actual.made == Made::by_new &&
                   (std::has_virtual_destructor_v<Pointee<Owner>> || &actual == &wanted);
        if (actual.made == Made::with_deleter && *actual.deleter == type_key<Deleter>())
            return true;
        return actual.made != Made::shared && std::is_empty_v<Deleter> &&
               std::is_default_constructible_v<Deleter>;
    }
    return is_a<Owner, std::shared_ptr> || actual.made != Made::shared;
}

template <class Owner>
bool suits(State &state, const Type &actual)
{
    tl_object ignored = 0;
    return actual.cast(class_of_owner<Owner>(state), ignored);
}

template <class Owner>
bool fail_to_own(tl_call *call, const char *slot, const Type &actual)
{
    return fail(call, tl_call_is_loading(call) ? TL_ERR_WRONG_CLASS : TL_ERR_USAGE, slot,
                "a " + name_of_type<Owner>() + " cannot own a " + actual.name +
                    " as its class makes it; have `create` return the same kind of pointer");
}

/* Refuses to save what a load could not give back to its owner. */
template <class Owner>
bool may_save(tl_call *call, State &state, const Type &wanted, const Owner &owner, const char *slot)
{
    if constexpr (is_pointer_like<Owner>) {
        constexpr bool is_usual =
            is_a<Owner, std::shared_ptr> ||
            std::is_same_v<Owner,
                           std::unique_ptr<typename std::pointer_traits<Owner>::element_type>>;
        const Type *actual =
            is_usual && !state.types->has_factories ? nullptr : state.find_whole(*owner).type;
        if (actual && !actual->create && actual->has_key())
            return fail(call, TL_ERR_USAGE, slot,
                        "a " + actual->name +
                            " has no constructor to load it with; list it with Class::children");
        return !actual || can_own<Owner>(wanted, *actual) ||
               fail_to_own<Owner>(call, slot, *actual);
    }
    return true;
}

/* The deleter that `create` gave with the object, or else a new one. */
template <class Deleter>
std::optional<Deleter> take_deleter(State &state, Object made)
{
    std::optional<Deleter> deleter;
    auto box = made.type->made == Made::with_deleter && *made.type->deleter == type_key<Deleter>()
                   ? state.deleters.find(made.object)
                   : state.deleters.end();
    if (box != state.deleters.end()) {
        deleter.emplace(std::move(*static_cast<Deleter *>(box->second.get())));
        state.deleters.erase(box);
    } else if constexpr (std::is_default_constructible_v<Deleter>) {
        deleter.emplace();
    }
    return deleter;
}

/* Checks the object, and gives `place` an owner of it. That must not throw. */
template <class Owner, class Place>
bool adopt(tl_call *call, State &state, Object made, const char *slot, const Place &place)
{
    const Type *wanted = class_of_owner<Owner>(state);
    tl_object part = made.object;
    if (!made.type || !made.type->cast(wanted, part))
        return fail(call, TL_ERR_WRONG_CLASS, slot,
                    "only a " + (wanted ? wanted->name : not_added) + " can go here");

    if (!can_own<Owner>(*wanted, *made.type))
        return fail_to_own<Owner>(call, slot, *made.type);
    if (!is_a<Owner, std::shared_ptr> && state.is_shared(made.object))
        return fail(call, TL_ERR_WRONG_CLASS, slot,
                    "a std::shared_ptr was saved here, so only one can take it");
    if constexpr (!is_pointer_like<Owner>) {
        Owner handle{};
        set_bits(handle, part);
        place(std::move(handle));
    } else {
        auto *pointer = static_cast<Pointee<Owner> *>(tl_pointer(part));
        if constexpr (std::is_pointer_v<Owner>)
            place(Owner{pointer});
        else if constexpr (is_a<Owner, std::unique_ptr>)
            place(Owner(pointer,
                        std::move(*take_deleter<typename Owner::deleter_type>(state, made))));
        else
            place(Owner(state.share(made), pointer));
    }
    return true;
}

/* A member is one owner, or a sequence of them. */
template <class Member>
struct Holding {
    static constexpr bool is_many = has<Resizes, Member>;
    using Owner = typename std::conditional_t<is_many, Member, std::optional<Member>>::value_type;

    static constexpr bool is_smart = is_pointer_like<Owner> && !std::is_pointer_v<Owner>;

    static_assert(is_pointer_like<Owner> || std::is_enum_v<Owner> || is_handle<Owner>,
                  "children and roots go to a std::unique_ptr, a pointer or a handle, or to a "
                  "std::vector, std::deque or std::list of these");

    template <class Action>
    static void each(Member &member, const Action &action)
    {
        if constexpr (is_many)
            for (auto &owner : member)
                action(owner);
        else
            action(member);
    }

    static void clear(State &state, Member &member)
    {
        if constexpr (is_many)
            member.clear();
        else if constexpr (is_pointer_like<Owner>)
            member = nullptr;
        else if (const Type *type = class_of_owner<Owner>(state))
            set_bits(member, type->none);
    }

    static bool take(tl_call *call, State &state, void *at, Object made, const char *slot)
    {
        auto &member = *static_cast<Member *>(at);
        if constexpr (!is_many) {
            return is_null(state, member)
                       ? adopt<Owner>(call, state, made, slot,
                                      [&](Owner &&owner) { member = std::move(owner); })
                       : fail(call, TL_ERR_RANGE, slot, "the slot takes only one child");
        } else if constexpr (has<Reserves, Member>) {
            if (member.size() == member.capacity())
                member.reserve(std::max<size_t>(2 * member.size(), 2));
            return adopt<Owner>(call, state, made, slot,
                                [&](Owner &&owner) { member.push_back(std::move(owner)); });
        } else {
            member.emplace_back();
            bool taken = adopt<Owner>(call, state, made, slot,
                                      [&](Owner &&owner) { member.back() = std::move(owner); });
            if (!taken)
                member.pop_back();
            return taken;
        }
    }

    static void list(State &state, void *at, std::vector<Object> &children)
    {
        if constexpr (is_smart)
            each(*static_cast<Member *>(at), [&](const Owner &owner) {
                if constexpr (is_a<Owner, std::shared_ptr>)
                    if (owner.use_count() > 1)
                        return;
                if (owner)
                    children.push_back(state.find_whole(*owner));
            });
    }

    static Cut cut([[maybe_unused]] void *at)
    {
        if constexpr (is_smart)
            return std::make_shared<Member>(std::move(*static_cast<Member *>(at)));
        return nullptr;
    }

    static constexpr Holder holder{suits<Owner>, take, list, cut, is_a<Owner, std::shared_ptr>};
};

/* Notes where the current object's slot lies, so that its children need not run `visit` to find it.
 */
inline void learn_slot(Pass &pass, Slot slot, const void *member)
{
    State &state = pass.state;
    const Type *type = state.current.type;
    if (!type || type != state.class_at_work(pass.call)) {
        pass.fail(TL_ERR_USAGE, slot.name,
                  "only a class that treeline::Class describes can have children");
        return;
    }
    slot.offset = offset_in(state.locate(pass.call, state.current), member);
    slot.offset = slot.offset < type->size ? slot.offset : SIZE_MAX;
    if (state.slots.size() <= type->number)
        state.slots.resize(type->number + size_t{1});
    for (Slot &known : state.slots[type->number]) {
        if (known.name == slot.name || std::strcmp(known.name, slot.name) == 0) {
            known.offset =
                known.offset == slot.offset && known.holder == slot.holder ? slot.offset : SIZE_MAX;
            return;
        }
    }
    state.slots[type->number].push_back(slot);
}

template <class Member>
void visit_slot(Pass &pass, const char *slot, Member &member)
{
    using Held = Holding<Member>;
    using Owner = typename Held::Owner;
    static_assert(!is_a<Owner, std::shared_ptr>, "save a std::shared_ptr with `field`");
    const char *was = std::exchange(pass.was, nullptr);
    if (pass.mode == Mode::look)
        (*pass.look)(slot, was, &member, &Held::holder);
    if (pass.mode > Mode::load)
        return;
    bool was_saved = tl_visit_slot(pass.call, slot, was);
    if (pass.loads()) {
        if (was_saved)
            Held::clear(pass.state, member);
        learn_slot(pass, {slot, was, &Held::holder, 0}, &member);
        return;
    }
    const Type *wanted = class_of_owner<Owner>(pass.state);
    Held::each(member, [&](const Owner &owner) {
        if (is_null(pass.state, owner))
            return check_none(pass.call, Held::is_many ? wanted : nullptr, slot);
        if (!wanted)
            fail_not_added<Owner>(pass.call, slot);
        else if (may_save(pass.call, pass.state, *wanted, owner, slot))
            tl_visit_child(pass.call, slot, wanted->number, object_of(owner));
    });
}

} // namespace treeline::detail

#endif
