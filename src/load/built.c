#include "load/needs.h"

static tl_text slot_of(const tl_loader *loader)
{
    return loader->browser.names->items[tli_loader_head(loader)->slot - 1];
}

/* Zero or a number that is no class, if the game does not know it. */
static uint32_t saved_class(const tl_loader *loader)
{
    const tli_layout *layout = tli_loader_head(loader)->layout;
    const tli_plan *plan = layout->bound;
    return plan ? plan->class_number
                : tl_registry_find(loader->call.registry, layout->shape.class_name);
}

bool tli_is_built(const tl_loader *loader)
{
    const tl_registry *registry = loader->call.registry;
    if (!tli_loader_head(loader)->slot || *slot_of(loader).data != TLI_KEY_MARK)
        return false;
    uint32_t number = saved_class(loader);
    const tli_class *of =
        number - 1 < TLI_MOST_CLASSES ? tli_registry_class(registry, number) : NULL;
    return !of || of->key.of || !of->create.of;
}

/* ---- Broods ---- */

/* Returns its number; zero on failure. */
static uint32_t add_brood(tl_loader *loader, const tli_class *of, tl_object object,
                          uint32_t changes)
{
    tli_built *built = &loader->built;
    size_t first = built->siblings.all.count;
    if (of->may_have_keys && !tli_list_siblings(&loader->call, &built->siblings, of, object))
        return 0;
    if (built->siblings.all.count >= UINT32_MAX)
        return tli_fail_limit(loader->call.error, "the number of objects with keys", "entities",
                              UINT32_MAX);
    tli_brood brood = {.object = object,
                       .class_number = of->class_number,
                       .first = (uint32_t)first,
                       .count = (uint32_t)(built->siblings.all.count - first),
                       .changes = changes};
    return TLI_PUSH(loader->call.memory, &built->broods, brood) ? (uint32_t)built->broods.count : 0;
}

tli_brood *tli_own_brood(tl_loader *loader)
{
    tli_built *built = &loader->built;
    if (!built->own)
        built->own = add_brood(loader, loader->node.plan->of, loader->attacher.unattached, 0);
    return built->own ? &built->broods.items[built->own - 1] : NULL;
}

static tli_brood *parents_brood(tl_loader *loader)
{
    tli_built *built = &loader->built;
    const tli_ancestor *parent = loader->node.parent;
    tli_entry *entry = tli_map_add(loader->call.memory, &built->by_node, parent->number, 1);
    if (entry && !entry->value)
        entry->value = add_brood(loader, loader->node.above, parent->object, 0);
    return entry && entry->value ? &built->broods.items[entry->value - 1] : NULL;
}

uint32_t tli_find_in_brood(tl_loader *loader, tli_brood *brood, tl_text slot)
{
    enum {
        FEW = 16
    };
    tli_built *built = &loader->built;
    uint32_t wanted = tli_strings_find(&built->siblings.slots, slot.data, slot.size);
    if (!wanted || !brood->count)
        return brood->count;
    const tli_sibling *first = built->siblings.all.items + brood->first;
    uint32_t index = brood->count <= FEW ? 0 : brood->next;
    for (uint32_t end = TLI_MIN(brood->count, index + FEW); index < end; index++)
        if (first[index].slot == wanted && first[index].has_key)
            return index;
    uint32_t number = (uint32_t)(brood - built->broods.items) + 1;
    for (index = 0; brood->count > FEW && !brood->is_indexed && index < brood->count; index++) {
        tli_entry *added = first[index].has_key ? tli_map_add(loader->call.memory, &built->by_slot,
                                                              first[index].slot, number)
                                                : NULL;
        if (added)
            added->value = index;
    }
    brood->is_indexed = true;
    const tli_entry *entry = tli_map_find(&built->by_slot, wanted, number);
    return entry ? (uint32_t)entry->value : brood->count;
}

/* ---- The current node ---- */

bool tli_find_built(tl_loader *loader)
{
    tli_built *built = &loader->built;
    tl_text slot = slot_of(loader);
    tli_brood *brood = parents_brood(loader);
    uint32_t index = brood ? tli_find_in_brood(loader, brood, slot) : 0;
    if (!brood || tli_failed(loader->call.error))
        return false;
    loader->fault.status = TL_OK;
    if (index == brood->count) {
        tli_fail(&loader->fault, TL_ERR_UNKNOWN, "its parent has no child \"%.63s\" any more",
                 slot.data + 1);
        return tli_drop_with_fault(loader);
    }
    const tli_sibling *found = &built->siblings.all.items[brood->first + index];
    if (found->class_number != saved_class(loader)) {
        tli_fail(&loader->fault, TL_ERR_WRONG_CLASS, "the child \"%.63s\" is now a %s",
                 slot.data + 1, tli_class_name(loader->call.registry, found->class_number));
        return tli_drop_with_fault(loader);
    }
    if (found->saved) {
        tli_fail(&loader->fault, TL_ERR_DUPLICATE, "two children have the key \"%.63s\"",
                 slot.data + 1);
        return tli_interrupt_with_fault(loader);
    }
    brood->next = index + 1;
    built->found = brood->first + index + 1;
    return true;
}

bool tli_begin_built(tl_loader *loader, const tli_class *of)
{
    tli_built *built = &loader->built;
    const tli_class *above = loader->node.above;
    if (built->found && above->key.of)
        return true;
    return built->is_top =
               TLI_PUSH(loader->call.memory, &built->tops,
                        (tli_built_object){loader->attacher.unattached, of->class_number});
}

bool tli_end_built(tl_loader *loader, const tli_class *of, bool is_filled)
{
    tli_built *built = &loader->built;
    const tli_class *wanted =
        of->child_class ? tli_registry_class(loader->call.registry, of->child_class) : NULL;
    /* Children that the file lacks are looked for only where the engine is likely to have some. */
    if (is_filled && of->may_have_keys &&
        (of->key.of || of->changed.of || (wanted && wanted->key.of)))
        is_filled = tli_own_brood(loader) != NULL;
    const tli_brood *own = built->own ? &built->broods.items[built->own - 1] : NULL;
    if (own && (!is_filled || !(own->count | own->changes))) {
        /* Its number may be in the index, so such a one stays, with no children. */
        built->siblings.all.count = own->first;
        built->broods.items[built->own - 1].count = built->broods.items[built->own - 1].changes = 0;
        built->broods.count -= !own->is_indexed;
    } else if (own) {
        tli_entry *entry =
            tli_map_add(loader->call.memory, &built->by_node, loader->schedule.cursor->number, 1);
        if ((is_filled = entry != NULL))
            entry->value = built->own;
    }
    if (is_filled && built->found)
        built->siblings.all.items[built->found - 1].saved = loader->node.parent->children + 1;
    /* One that `create` made is about to be discarded, and the load goes on. */
    built->tops.count -=
        built->is_top && !is_filled && !built->found && !tli_failed(loader->call.error);
    built->own = 0;
    built->is_top = false;
    return is_filled;
}

void tli_lose_built(tl_loader *loader)
{
    tli_brood *brood = parents_brood(loader);
    if (brood)
        brood->changes |= TL_CHANGE_LOST_CHILD;
}

/* ---- Telling the engine ---- */

static void tell(tl_loader *loader, tl_object object, uint32_t class_number, uint32_t changes)
{
    tl_call *call = &loader->call;
    const tli_class *of = tli_registry_class(call->registry, class_number);
    bool had_failed = tli_failed(call->error);
    tli_call_begin(call, TLI_IN_OTHER, of, of->changed.of);
    if (changes && of->changed.of)
        of->changed.of->description.changed(call, call->user, object + of->changed.shift, changes);
    if (!had_failed && tli_failed(call->error) && call->error->status != TL_ERR_CANCELLED)
        tli_error_place(call->error, 0, 0, of->description.name, tli_blamed(call));
}

/* Gives each child that was not filled a brood, so that its own children are found in turn. */
static void compare(tl_loader *loader, size_t index)
{
    tli_built *built = &loader->built;
    tli_brood brood = built->broods.items[index];
    uint32_t last = 0;
    for (uint32_t i = brood.first; i < brood.first + brood.count; i++) {
        tli_sibling child = built->siblings.all.items[i];
        if (child.has_key && !child.saved && !tli_failed(loader->call.error)) {
            brood.changes |=
                TL_CHANGE_NEW_CHILD | (child.has_position ? TL_CHANGE_LOST_POSITION : 0U);
            add_brood(loader, tli_registry_class(loader->call.registry, child.class_number),
                      child.object, TL_CHANGE_NEW);
        } else if (child.has_key) {
            brood.changes |= child.saved < last ? TL_CHANGE_ORDER : 0U;
            last = child.saved;
        }
    }
    built->broods.items[index].changes =
        brood.changes & TL_CHANGE_NEW ? TL_CHANGE_NEW : brood.changes;
}

bool tli_report_changes(tl_loader *loader)
{
    tli_built *built = &loader->built;
    if (built->compared < built->broods.count) {
        compare(loader, built->compared++);
    } else if (built->broods.count) {
        const tli_brood *last = &built->broods.items[--built->broods.count];
        tell(loader, last->object, last->class_number, last->changes);
    }
    return built->broods.count > 0;
}

bool tli_report_failure(tl_loader *loader)
{
    tli_built *built = &loader->built;
    if (!tli_failed(loader->call.error) || !built->tops.count)
        return false;
    const tli_built_object *last = &built->tops.items[--built->tops.count];
    tell(loader, last->object, last->class_number, TL_CHANGE_FAILED);
    return true;
}

bool tli_built_release_some(tli_memory *memory, tli_built *built)
{
    if (tli_map_release_some(memory, &built->by_node) ||
        tli_map_release_some(memory, &built->by_slot))
        return true;
    tli_siblings_release(memory, &built->siblings);
    TLI_ARRAY_RELEASE(memory, &built->broods);
    return false;
}
