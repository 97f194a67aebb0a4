/** Part of treeline.hpp: pointers, handles and smart pointers inside fields. */
#ifndef TREELINE_CPP_REFERENCES_HPP
#define TREELINE_CPP_REFERENCES_HPP

#include "owners.hpp"

namespace treeline::detail
{

inline tl_field reference_field(const char *name, const How &how, const Type &target, tl_storage as,
                                size_t size)
{
    tl_field field = field_of(name, how.kind, size);
    field.target = target.name.c_str();
    field.weak = how.weak;
    field.as = as;
    return field;
}

/* Loads a reference by way of a record that stays in place, and has it assigned now or later. */
inline bool await(Pass &pass, const char *name, const How &how, tl_storage as, Wait wait)
{
    tl_field field = reference_field(name, how, *wait.target, as, sizeof wait.got);
    field.null_value = Wait::nothing;
    wait.node = pass.state.layer->node;
    uint64_t before = tl_call_put_off(pass.call);
    Wait &placed = pass.state.waits.emplace_back(wait);
    bool visited = tl_visit_field(pass.call, &field, &placed.got);
    if (tl_call_put_off(pass.call) == before) {
        wait.got = placed.got;
        pass.state.waits.pop_back();
        if (wait.got != Wait::nothing)
            wait.assign(pass.call, pass.state, wait);
    }
    return visited;
}

/* A pointer is sorted by the engine's id for its target, if there is one. */
template <class T>
bool order_by_id(Pass &pass, const T *pointer)
{
    tl_identity identity{};
    Object whole = pointer ? pass.state.find_whole(*pointer) : Object{};
    identity.object = whole.object;
    for (size_t i = 0; whole.type && i < whole.type->parts.size(); i++)
        if (const auto &[part, offset] = whole.type->parts[i]; part->identify)
            part->identify(tl_pointer(whole.object + offset), identity);
    return pass.note(identity.id);
}

/* The class that a pointer may lead to; null after failing. */
template <class T>
const Type *target_of(Pass &pass, const char *name)
{
    const Type *type = pass.state.find<T>();
    if (!type)
        fail_not_added<T>(pass.call, name);
    else if (type->locate)
        pass.fail(TL_ERR_USAGE, name,
                  type->name + " is a class of handles, so refer to it by handle");
    return type && !type->locate ? type : nullptr;
}

template <class T>
bool visit_pointer(Pass &pass, const char *name, T *&pointer, const How &how)
{
    const Type *target = target_of<T>(pass, name);
    if (!target || (pass.orders() && !target->is_catalog))
        return target && order_by_id(pass, pointer);
    if (pass.orders())
        return pass.note(0);
    if (!how.weak && !target->is_catalog)
        return (how.kind == TL_KIND_LINK ? tl_visit_link : tl_visit_need)(
            pass.call, name, static_cast<void *>(&pointer), target->name.c_str());
    tl_field field = reference_field(name, how, *target, TL_AS_POINTER, sizeof(void *));
    field.kind = target->is_catalog ? TL_KIND_CATALOG : field.kind;
    return tl_visit_field(pass.call, &field, static_cast<void *>(&pointer));
}

/* Links find their place by index, so the vector may move its items before they are filled. */
template <class Vector>
void load_pointers(Pass &pass, const char *name, Vector &pointers, const How &how)
{
    using Pointer = Item<Vector>;
    const Type *target =
        pointers.empty() ? nullptr : target_of<std::remove_pointer_t<Pointer>>(pass, name);
    auto assign = [](tl_call *, State &, const Wait &wait) {
        auto &vector = *static_cast<Vector *>(wait.to);
        if (wait.index < vector.size())
            vector[wait.index] = static_cast<Pointer>(tl_pointer(wait.got));
    };
    for (size_t i = 0; target && i < pointers.size(); i++)
        if (target->is_catalog)
            visit_pointer(pass, nullptr, pointers[i], how);
        else
            await(pass, nullptr, how, TL_AS_HANDLE, {assign, &pointers, target, i});
}

template <class Handle>
bool visit_handle(Pass &pass, const char *name, Handle &handle, const How &how, const Type &target)
{
    uint64_t bits = bits_of(handle);
    if (pass.orders())
        return pass.note(bits);
    if (pass.loads()) {
        auto assign = [](tl_call *, State &, const Wait &wait) {
            set_bits(*static_cast<Handle *>(wait.to), wait.got);
        };
        if (pass.peek(name) != TL_TYPE_ABSENT)
            set_bits(handle, target.none);
        return await(pass, name, how, TL_AS_HANDLE, {assign, &handle, &target});
    }
    tl_field field = reference_field(name, how, target, TL_AS_HANDLE, sizeof bits);
    field.null_value = target.none;
    return tl_visit_field(pass.call, &field, &bits);
}

/* ---- Shared ownership ---- */

template <class Pointer>
void assign_shared(tl_call *call, State &state, const Wait &wait)
{
    uint32_t number = state.shared_by_id.find(wait.got);
    const Shared *shared = number ? &state.shared[number - 1] : nullptr;
    tl_object part = shared ? tl_object_of(shared->owner.get()) : 0;
    using T = typename Pointer::element_type;
    if (part && shared->type->cast(wait.target, part))
        *static_cast<Pointer *>(wait.to) =
            std::shared_ptr<T>(shared->owner, static_cast<T *>(tl_pointer(part)));
    else
        fail(
            call, TL_ERR_WRONG_CLASS, nullptr,
            "entity " + std::to_string(wait.got) + " was not saved as a shared " +
                wait.target->name +
                ", so no std::shared_ptr can own it; provide an external one with Loader::provide");
}

template <class T>
void note_sharing(State &state, const std::shared_ptr<T> &pointer)
{
    Object whole = state.find_whole(*pointer);
    state.sharing.hold({pointer, tl_pointer(whole.object)}, whole.type);
}

template <class Pointer>
bool visit_shared(Pass &pass, const char *name, Pointer &pointer, How how)
{
    using T = typename Pointer::element_type;
    const Type *target = target_of<T>(pass, name);
    if (!target)
        return false;
    how.weak = is_a<Pointer, std::weak_ptr>;
    if (pass.loads()) {
        if (pointer.use_count() > 0 && pass.peek(name) != TL_TYPE_ABSENT)
            pointer.reset();
        return await(pass, name, how, TL_AS_ID, {assign_shared<Pointer>, &pointer, target});
    }
    std::shared_ptr<T> locked;
    const std::shared_ptr<T> *strong = &locked;
    if constexpr (is_a<Pointer, std::weak_ptr>)
        locked = pointer.lock();
    else
        strong = &pointer;
    const T *raw = strong->get();
    if (pass.orders())
        return order_by_id(pass, raw);
    if constexpr (is_a<Pointer, std::weak_ptr>)
        if (Object lost = raw ? Object{} : pass.state.sharing.find_lost(pointer);
            lost.type && lost.type->cast(target, lost.object))
            raw = static_cast<const T *>(tl_pointer(lost.object));
    tl_field field = reference_field(name, how, *target, TL_AS_SHARED, sizeof(void *));
    uint64_t before = tl_call_put_off(pass.call);
    bool visited = tl_visit_field(pass.call, &field, static_cast<void *>(&raw));
    if (tl_call_put_off(pass.call) != before &&
        may_save(pass.call, pass.state, *target, *strong, name))
        note_sharing(pass.state, *strong);
    return visited;
}

/* ---- Sole ownership. The object is a child of the node, and the field links to it. ---- */

template <class Pointer>
bool load_owned(Pass &pass, const char *name, Pointer &pointer)
{
    State &state = pass.state;
    tl_value link;
    if (!tl_visit_value(pass.call, name, &link))
        return false;
    pointer.reset();
    uint64_t id = tl_value_id(link);
    if (id && state.find_claim(id))
        return pass.fail(TL_ERR_DUPLICATE, name,
                         "entity " + std::to_string(id) + " has two owners");
    if (id) {
        state.claims.push_back({Holding<Pointer>::take, &pointer, id, state.layer->node, {}});
        state.claim_by_id.set(id, state.claims.size(), state.layer->node);
    }
    return true;
}

/* An object of no registered class is saved in the field, as an optional's is. */
template <class Pointer>
bool visit_inline(Pass &pass, const char *name, Pointer &pointer, const How &how)
{
    using T = Pointee<Pointer>;
    if constexpr (std::is_polymorphic_v<T> || form_of<T> == Form::unsupported || !has<Creates, T> ||
                  !is_a<typename Pointer::deleter_type, std::default_delete>) {
        return fail_not_added<T>(pass.call, name);
    } else {
        if (pass.loads() && !pointer)
            pointer.reset(Access::create<T>());
        return visit_value(pass, name, unconst(*pointer), how);
    }
}

template <class Pointer>
bool visit_unique(Pass &pass, const char *name, Pointer &pointer, const How &how)
{
    const Type *target = pass.state.find<Pointee<Pointer>>();
    tl_type saved = pass.peek(name);
    if (saved == TL_TYPE_NULL)
        pointer.reset();
    if (saved == TL_TYPE_NULL || saved == TL_TYPE_ABSENT ||
        (!pass.loads() && !pointer && (!target || pass.orders())))
        return pass.null(name);
    if (!target || (pass.loads() && saved != TL_TYPE_LINK))
        return visit_inline(pass, name, pointer, how);
    if (pass.loads())
        return load_owned(pass, name, pointer);
    auto *raw = pointer.get();
    if (pass.orders())
        return order_by_id(pass, raw);
    if (raw && may_save(pass.call, pass.state, *target, pointer, name))
        tl_visit_child(pass.call, TL_SLOT_OWNED, target->number, tl_object_of(raw));
    return tl_visit_link(pass.call, name, static_cast<void *>(&raw), target->name.c_str());
}

} // namespace treeline::detail

#endif
