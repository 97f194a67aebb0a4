/* Attaching in saved order. A child is attached at once unless an earlier sibling is held; then
 * each takes a place in its family's line. What is in a place after a failure is discarded. */
#include "objects/loader.h"

typedef struct place {
    tl_object object;
    uint64_t id;
    uint64_t sequence; /* Of creation. Zero if there is no object, and in a free record. */
    uint32_t kind;     /* Zero while the child is held. */
    uint32_t slot;
    uint32_t index;
    uint32_t next;
} place;

static place *place_at(const tl_loader *loader, uint32_t n)
{
    return TLI_POOL_AT(&loader->places, place, n);
}

void tli_places_init(tl_loader *loader)
{
    loader->places = TLI_POOL(place);
}

static uint32_t add_place(tl_loader *loader, uint32_t family)
{
    uint32_t n = family ? tli_pool_take(loader->call.memory, &loader->places) : 0;
    if (!n)
        return 0;
    tli_family *line = tli_family_at(&loader->schedule.families, family);
    *place_at(loader, n) = (place){0};
    *(line->first_place ? &place_at(loader, line->last_place)->next : &line->first_place) = n;
    line->last_place = n;
    return n;
}

uint32_t tli_reserve_place(tl_loader *loader, tli_ancestor *parent)
{
    tli_schedule *schedule = &loader->schedule;
    return add_place(loader, tli_cursor_keep(schedule->cursor, &schedule->families, parent));
}

static void run_if_first(tl_loader *loader, uint32_t family, uint32_t n)
{
    if (tli_family_at(&loader->schedule.families, family)->first_place == n)
        loader->run = family;
}

bool tli_line_up(tl_loader *loader, const tli_ancestor *child, uint32_t n, uint32_t slot)
{
    uint32_t family = child[-1].family;
    if (!n && !(n = add_place(loader, family)))
        return false;
    place *at = place_at(loader, n);
    *at = (place){child->object, child->id,    ++loader->placed, child->kind,
                  slot,          child->index, at->next};
    loader->loose_class = NULL;
    run_if_first(loader, family, n);
    return true;
}

void tli_abandon_place(tl_loader *loader, const tli_ancestor *parent, uint32_t n)
{
    if (!n)
        return;
    place_at(loader, n)->kind = TLI_DROPPED;
    run_if_first(loader, parent->family, n);
}

TLI_INLINE void attach(tl_loader *loader, const tli_ancestor *parent, const tli_class *of,
                       tl_object child, uint32_t slot)
{
    tl_call *call = &loader->call;
    if (parent->layout) {
        const tli_class *above = tli_registry_class(call->registry, parent->kind);
        if (above->child_kind)
            child += tli_class_part(of, above->child_kind)->shift;
        tli_attach_child(loader, above, parent, of, child, slot);
    } else {
        tli_call_begin(call, TLI_IN_OTHER, of, NULL);
        loader->options.attach_root(call, call->user, child);
    }
}

/* After an attach. False if the callback failed, in which case the child is still the loader's. One
 * that cancels the load has taken the child all the same. */
static bool was_taken(tl_loader *loader, const tli_ancestor *parent, tli_step child)
{
    tl_error *error = loader->call.error;
    if (!tli_failed(error) || error->status == TL_ERR_CANCELLED)
        return true;
    tli_error_path(error, &loader->schedule.families, parent, child, tli_blamed(&loader->call));
    return false;
}

void tli_end_failed_attach(tl_loader *loader, const tli_ancestor *child)
{
    const char *name = loader->loose_class->description.name;
    if (was_taken(loader, child - 1,
                  (tli_step){name, child->id, child->number, child->index, false}))
        loader->loose_class = NULL;
}

void tli_attach_due(tl_loader *loader)
{
    const tli_ancestor *child = loader->due;
    loader->due = NULL;
    attach(loader, child - 1, loader->loose_class, child->object, loader->due_slot);
    tli_end_attach(loader, child);
}

void tli_attach_next(tl_loader *loader)
{
    if (loader->due) {
        tli_attach_due(loader);
        return;
    }
    tli_family *line = tli_family_at(&loader->schedule.families, loader->run);
    uint32_t n = line->first_place;
    place *first = place_at(loader, n);
    if (first->next)
        TLI_PREFETCH(place_at(loader, first->next));
    if (first->kind != TLI_DROPPED) {
        const tli_class *of = tli_registry_class(loader->call.registry, first->kind);
        attach(loader, &line->ancestor, of, first->object, first->slot);
        if (!was_taken(loader, &line->ancestor,
                       (tli_step){.class_name = of->description.name,
                                  .id = first->id,
                                  .index = first->index}))
            return;
    }
    line->first_place = first->next;
    first->sequence = 0;
    tli_pool_give(&loader->places, n);
    if (!line->first_place || !place_at(loader, line->first_place)->kind)
        loader->run = 0;
}

/* ---- Discarding ---- */

static void discard(tl_loader *loader, const tli_class *of, tl_object object)
{
    tl_call *call = &loader->call;
    tl_kept_forget(loader->options.kept, of->description.name, object);
    if (!of->discard.of)
        return;
    tli_call_begin(call, TLI_IN_OTHER, of, of->discard.of);
    of->discard.of->description.discard(call, call->user, object + of->discard.shift);
}

void tli_discard_loose(tl_loader *loader)
{
    const tli_class *of = loader->loose_class;
    loader->loose_class = NULL;
    if (of)
        discard(loader, of, loader->loose_object);
}

static bool is_newer(const void *a, const void *b)
{
    return ((const place *)a)->sequence > ((const place *)b)->sequence;
}

/* The lines no longer matter, so the places are sorted where they lie, with no memory to ask for.
 */
bool tli_discard_some(tl_loader *loader)
{
    tli_pool *places = &loader->places;
    if (loader->loose_class) {
        tli_discard_loose(loader);
        return true;
    }
    if (!tli_failed(loader->call.error))
        return false;
    if (tli_heap_build_some(places, &loader->heap, is_newer))
        return true;
    if (loader->heap.count == 0 || place_at(loader, 1)->sequence == 0)
        return false;
    place newest = *place_at(loader, 1);
    tli_heap_pop(places, &loader->heap, is_newer);
    discard(loader, tli_registry_class(loader->call.registry, newest.kind), newest.object);
    return true;
}
