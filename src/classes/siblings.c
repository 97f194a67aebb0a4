#include "classes/siblings.h"

#include <stdio.h>

void *tli_allocate_iterator(tl_call *call, tli_arena *arena)
{
    const size_t alignment = _Alignof(max_align_t);
    char *room =
        tli_arena_allocate(call->memory, arena, 1, call->registry->iterator_size + alignment);
    return room ? room + (0 - (uintptr_t)room) % alignment : NULL;
}

void tli_end_children(tl_call *call, const tli_class *of, tl_object parent, tl_child *at)
{
    const tli_class *by = of->next_child.of;
    tli_call_begin(call, TLI_IN_OTHER, of, by);
    if (by->description.end_children)
        by->description.end_children(call, call->user, parent + of->next_child.shift, at);
}

bool tli_check_child_class(tl_call *call, const tli_class *of, const tli_class *child)
{
    return !of->child_class || tli_class_part(child, of->child_class) ||
           tli_fail(call->error, TL_ERR_WRONG_CLASS,
                    "its children must be of class %s, but one is of class %s; see `child_class`",
                    tli_class_name(call->registry, of->child_class), child->description.name);
}

/* Gives the child its own class, and the object that goes with that. */
static bool identify(tl_call *call, tli_sibling *child)
{
    const tli_class *of = tli_registry_class(call->registry, child->class_number);
    if (!of->identify.of)
        return true;
    tl_identity identity = {.object = child->object + of->identify.shift};
    tli_call_begin(call, TLI_IN_OTHER, of, of->identify.of);
    of->identify.of->description.identify(call, call->user, &identity);
    uint32_t number;
    if (identity.dead || identity.external) {
        child->class_number = TLI_SKIPPED;
    } else if (!tli_failed(call->error) &&
               tli_identity_class(call, &identity, of->class_number, &number) &&
               (number != of->class_number ||
                identity.object != child->object + of->identify.shift)) {
        child->class_number = number;
        child->object = identity.object;
    }
    return !tli_failed(call->error);
}

static bool append(tl_call *call, tli_siblings *siblings, const char *text)
{
    return tli_bytes_append(call->memory, &siblings->text, text, strlen(text));
}

/* Makes the text a slot. */
static uint32_t add_slot(tl_call *call, tli_siblings *siblings)
{
    uint32_t slot = tli_failed(call->error)
                        ? 0
                        : tli_strings_add(call->memory, &siblings->slots, siblings->text.items,
                                          siblings->text.count);
    siblings->text.count = 0;
    return slot > siblings->namesakes.count &&
                   !TLI_PUSH(call->memory, &siblings->namesakes, (tli_namesakes){0})
               ? 0
               : slot;
}

static bool add_sibling(tl_call *call, tli_siblings *siblings, const tli_class *above,
                        const tl_child *at)
{
    tli_sibling child = {at->object, above->child_class, 0, 0, false, false};
    if ((at->class_name && !tli_call_class_number(call, at->class_name, &child.class_number)) ||
        (child.class_number && !identify(call, &child)))
        return false;
    const tli_class *of = child.class_number - 1 < TLI_MOST_CLASSES
                              ? tli_registry_class(call->registry, child.class_number)
                              : NULL;
    if (of && !tli_check_child_class(call, above, of))
        return false;
    const char *slot = at->slot;
    if ((child.has_key = of && of->key.of)) {
        tli_call_begin(call, TLI_IN_OTHER, of, of->key.of);
        slot = of->key.of->description.key(call, call->user, child.object + of->key.shift);
        if (!tli_call_ok(call))
            return false;
        if (!slot || !tl_is_utf8(slot, strlen(slot)))
            return tli_fail(call->error, TL_ERR_USAGE,
                            "the `key` of its child %" PRIu64 ", a %s, is null or not UTF-8",
                            at->index, of->description.name);
        append(call, siblings, (char[]){TLI_KEY_MARK, '\0'});
    }
    if (slot && append(call, siblings, slot))
        child.slot = add_slot(call, siblings);
    return !tli_failed(call->error) && TLI_PUSH(call->memory, &siblings->all, child);
}

/* Children with one key get their place among their namesakes, the number of those, and the key
 * before them. So a patch that could make one pass for another changes the slot. */
static bool tell_apart(tl_call *call, tli_siblings *siblings, size_t first)
{
    tli_sibling *const end = siblings->all.items + siblings->all.count;
    for (tli_sibling *each = siblings->all.items + first; each < end; each++)
        if (each->has_key)
            siblings->namesakes.items[each->slot - 1].count++;
    const char *before = "";
    for (tli_sibling *each = siblings->all.items + first; each < end; each++) {
        if (!each->has_key)
            continue;
        tli_namesakes *namesakes = &siblings->namesakes.items[each->slot - 1];
        tli_namesakes seen = {namesakes->count, ++namesakes->passed};
        const char *own = tli_sibling_slot(siblings, each);
        if (seen.passed == seen.count)
            *namesakes = (tli_namesakes){0};
        if (seen.count > 1) {
            char place[48];
            (void)snprintf(place, sizeof place, " (%" PRIu32 " of %" PRIu32 "%s", seen.passed,
                           seen.count, *before ? ", after " : "");
            (void)(append(call, siblings, own) && append(call, siblings, place) &&
                   append(call, siblings, before + (*before != '\0')) &&
                   append(call, siblings, ")"));
            each->slot = add_slot(call, siblings);
        }
        before = own;
    }
    return !tli_failed(call->error);
}

bool tli_list_siblings(tl_call *call, tli_siblings *siblings, const tli_class *of, tl_object parent)
{
    const tli_class *at_work = call->of;
    const tli_class *by = call->by;
    tli_callback callback = call->callback;
    size_t first = siblings->all.count;
    size_t size = of->next_child.of->description.iterator_size;
    if (size && !siblings->iterator &&
        !(siblings->iterator = tli_allocate_iterator(call, &siblings->arena)))
        return false;
    tl_child at = {.iterator = size ? memset(siblings->iterator, 0, size) : NULL};
    call->callback = TLI_IN_OTHER;
    while (tli_step_to_child(call, of, parent, &at) && !tli_failed(call->error) &&
           add_sibling(call, siblings, of, &at))
        at.index++;
    tli_end_children(call, of, parent, &at);
    tli_call_begin(call, callback, at_work, by);
    return !tli_failed(call->error) &&
           (siblings->all.count == first || tell_apart(call, siblings, first));
}

void tli_siblings_release(tli_memory *memory, tli_siblings *siblings)
{
    TLI_ARRAY_RELEASE(memory, &siblings->all);
    TLI_ARRAY_RELEASE(memory, &siblings->namesakes);
    TLI_ARRAY_RELEASE(memory, &siblings->text);
    tli_strings_release(memory, &siblings->slots);
    tli_arena_release(memory, &siblings->arena);
}
