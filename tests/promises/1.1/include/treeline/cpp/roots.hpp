/** Part of treeline.hpp: the places that a load's roots go to. */
#ifndef TREELINE_CPP_ROOTS_HPP
#define TREELINE_CPP_ROOTS_HPP

#include "owners.hpp"

namespace treeline::detail
{

/* The name that a root was added under, from its slot; empty if it has none. */
inline std::string_view name_in(const char *slot)
{
    const char *colon = slot ? std::strchr(slot, ':') : nullptr;
    return colon ? colon + 1 : "";
}

/* The place of that name if there is one that suits, or else the first that suits and has room. */
inline Place *find_place(State &state, const Type &type, std::string_view name)
{
    auto suits = [&](const Place &place) {
        return !place.is_full &&
               (place.holder ? place.holder->suits(state, type) : place.type == &type);
    };
    auto found = std::find_if(state.places.begin(), state.places.end(), [&](const Place &place) {
        return !name.empty() && place.name == name && suits(place);
    });
    if (found == state.places.end())
        found = std::find_if(state.places.begin(), state.places.end(), suits);
    return found == state.places.end() ? nullptr : &*found;
}

/* The game's own object for the current node, if it is a root that one waits for. */
inline tl_object find_object_for_root(tl_call *call, State &state, const Type &type)
{
    const tl_node *node = tl_call_node(call);
    if (node->depth > 0 || (node->slot && std::strstr(node->slot, "treeline.shared") == node->slot))
        return 0;
    std::string_view name = name_in(node->slot);
    Place *place = find_place(state, type, name);
    if (!place || (place->holder && (name.empty() || place->name != name))) {
        auto own = std::find_if(state.places.begin(), state.places.end(), [&](const Place &each) {
            return !each.holder && !each.is_full && each.type == &type;
        });
        place = own == state.places.end() ? nullptr : &*own;
    }
    if (!place || place->holder)
        return 0;
    place->is_full = true;
    state.objects_to_fill--;
    return tl_object_of(place->at);
}

/* False if it has no place. */
inline bool place_root(tl_call *call, State &state, Object root)
{
    Place *place = root.type ? find_place(state, *root.type, name_in(state.layer->slot)) : nullptr;
    if (!place || !place->holder)
        return false;
    /* Without names, the file cannot say which of two sequences a root was in. */
    for (const Place *later = place + 1; name_in(state.layer->slot).empty() && !place->clear &&
                                         later < state.places.data() + state.places.size();
         later++)
        if (later->holder && later->holder->suits(state, *root.type) && later->type &&
            place->holder->suits(state, *later->type))
            return !fail(
                call, TL_ERR_USAGE, nullptr,
                "two places could take this root; give them names, in `add_tree` and `into`");
    if (place->clear)
        place->clear(state, place->at);
    place->holder->take(call, state, place->at, root, nullptr);
    place->is_full = place->clear != nullptr;
    return true;
}

} // namespace treeline::detail

#endif
