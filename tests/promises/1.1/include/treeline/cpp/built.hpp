/** Part of treeline.hpp: the callbacks for objects that the engine builds. */
#ifndef TREELINE_CPP_BUILT_HPP
#define TREELINE_CPP_BUILT_HPP

#include "callbacks.hpp"

namespace treeline::detail
{

template <class T>
using Begins = decltype(std::begin(some<const T>()));

/* Notes the children in `given`. A null one keeps its place, so that positions stay right. */
template <bool stays, class Given>
void gather(tl_call *call, State &state, const Given &given)
{
    if constexpr (is_pointer_like<Given> || std::is_enum_v<Given> || is_handle<Given>) {
        const Type *type = class_of_owner<Given>(state);
        if (!type)
            fail_not_added<Given>(call, nullptr);
        else if (!type->has_key())
            fail(call, TL_ERR_USAGE, nullptr,
                 "`children` gives a " + type->name +
                     ", which has no `key`; save children that it owns in `visit`");
        else if (state.listed.push_back({type, object_of(given)}); is_null(state, given))
            check_none(call, type, nullptr);
    } else if constexpr (is_a<Given, std::pair>) {
        gather<stays>(call, state, given.second);
    } else if constexpr (has<Begins, Given>) {
        for (const auto &each : given)
            gather<stays>(call, state, each);
    } else {
        static_assert(stays, "`children` gives copies; return a reference, or pointers");
        gather<stays>(call, state, std::addressof(given));
    }
}

/* The library takes all of one object's children before it asks for another's. */
struct BuiltCallbacks {
    static bool next_child(tl_call *call, void * /*user*/, tl_object parent, tl_child *at) noexcept
    {
        if (at->index == 0)
            Callbacks::run_at(call, parent, [&](State &state, const Type &type, void *address) {
                state.listed.clear();
                for (const auto &[part, offset] : type.parts)
                    for (const auto &list : part->children)
                        list(call, state, static_cast<char *>(address) + offset);
            });
        if (!tl_call_ok(call) || at->index == State::of(call, nullptr).listed.size())
            return false;
        Object child = State::of(call, nullptr).listed[static_cast<size_t>(at->index)];
        at->object = child.object;
        at->class_name = child.type->name.c_str();
        return true;
    }

    static const char *key(tl_call *call, void * /*user*/, tl_object object) noexcept
    {
        const char *text = nullptr;
        Callbacks::run_at(call, object, [&](State &state, const Type &type, void *address) {
            type.key(call, state, address);
            text = state.last_key.c_str();
        });
        return text;
    }

    static void changed(tl_call *call, void * /*user*/, tl_object object, uint32_t changes) noexcept
    {
        Callbacks::run_at(call, object, [&](State &state, const Type &type, void *address) {
            type.changed(call, state, address, changes);
        });
    }
};

} // namespace treeline::detail

#endif
