#include "save/walk.h"

#include "save/encode.h"
#include "save/identify.h"
#include "save/instant.h"

void tli_place_in_save(tl_saver *saver, tl_error *error, const char *field)
{
    for (size_t depth = saver->walk.open.count, steps = 0; depth-- > 0; steps++) {
        const tli_open_object *at = &saver->walk.open.items[depth];
        tli_step step = {at->known.of->description.name, at->known.id,
                         saver->writer->dry || saver->writer->hold ? 0 : at->number,
                         depth ? at[-1].children - 1 : 0, depth > 0};
        if (steps == 0)
            tli_path_begin(error, &step, field);
        if (!tli_path_step(error, &step, (unsigned)steps))
            return;
    }
}

static void place_error(tl_saver *saver)
{
    tl_call *call = &saver->call;
    tl_writer *writer = saver->writer;
    const char *field = tli_blamed(call);
    if (!field && writer->branch)
        field = tli_writer_field_name(writer);
    writer->abandoned = writer->branch != NULL;
    writer->branch = NULL;
    /* The checks and the sink run behind, and know their own places. */
    if (!writer->packer.failed && !call->error->class_name[0])
        tli_place_in_save(saver, call->error, field);
}

static TLI_NOINLINE bool open_extras(tl_saver *saver, tli_open_object *open)
{
    tli_known known = open->known;
    const char *slot = open > saver->walk.open.items ? open[-1].child.slot : NULL;
    saver->has_listed = false;
    if (known.of->key.of && !known.of->create.of && !(slot && *slot == TLI_KEY_MARK))
        return tli_fail(saver->call.error, TL_ERR_USAGE,
                        "a load could not find it, as no `next_child` gives it with a declared "
                        "class; save it under its owner, or give it a `create`");
    if (saver->options.reachable && (known.id || open == saver->walk.open.items))
        tli_have_effect(saver, TLI_WRITES, known);
    if (saver->restorer.kept &&
        tli_restore_object(&saver->restorer, (tli_holder){known.of->class_number, known.object},
                           &open->kept))
        tli_have_effect(saver, TLI_RESTORES, known);
    return !tli_failed(saver->call.error);
}

bool tli_list_own_children(tl_saver *saver)
{
    const tli_known *own = &saver->walk.open.items[saver->walk.open.count - 1].known;
    if (saver->has_listed)
        return true;
    saver->has_listed = true;
    saver->siblings.all.count = 0;
    return tli_list_siblings(&saver->call, &saver->siblings, own->of, own->object);
}

/* Prepares for the children of an object that has just been written. Those that may have keys are
 * all needed at once, and then go the way of those that `visit` gave. */
static TLI_NOINLINE bool begin_children(tl_saver *saver, tli_open_object *open)
{
    tl_call *call = &saver->call;
    const tli_class *of = open->known.of;
    const tli_siblings *siblings = &saver->siblings;
    if (of->may_have_keys) {
        open->next_given = open->first_given;
        for (size_t i = 0; tli_list_own_children(saver) && i < siblings->all.count; i++) {
            const tli_sibling *each = &siblings->all.items[i];
            if (each->class_number != TLI_SKIPPED &&
                !TLI_PUSH(call->memory, &saver->walk.given,
                          (tli_given_child){each->object, tli_sibling_slot(siblings, each),
                                            each->class_number}))
                break;
        }
        return !tli_failed(call->error);
    }
    size_t size = of->next_child.of->description.iterator_size;
    while (size && saver->walk.iterators.count < saver->walk.open.count)
        if (!TLI_PUSH(call->memory, &saver->walk.iterators, NULL))
            return false;
    void **room = size ? &saver->walk.iterators.items[saver->walk.open.count - 1] : NULL;
    if (room && !*room && !(*room = tli_allocate_iterator(call, &saver->arena)))
        return false;
    open->child.iterator = room ? memset(*room, 0, size) : NULL;
    return open->iterates = true;
}

static TLI_NOINLINE void end_children(tl_saver *saver, tli_open_object *open)
{
    open->iterates = false;
    tli_end_children(&saver->call, open->known.of, open->known.object, &open->child);
}

/* Gives the next child that is alive. False after the last, and on failure. */
TLI_INLINE bool next_child(tl_saver *saver, tli_open_object *open, tli_known *child)
{
    tl_call *call = &saver->call;
    tl_child *at = &open->child;
    const tli_class *of = open->known.of;
    while (of->next_child.of && tli_step_to_child(call, of, open->known.object, at)) {
        uint32_t declared = of->child_class;
        if (TLI_UNLIKELY(tli_failed(call->error)) ||
            (at->class_name && !tli_call_class_number(call, at->class_name, &declared)) ||
            !tli_identify(saver, declared, at->object, false, child))
            return false;
        at->index++;
        if (child->of)
            return declared == of->child_class || tli_check_child_class(call, of, child->of);
    }
    if (TLI_UNLIKELY(open->iterates))
        end_children(saver, open);
    return false;
}

/* The same for those that `visit` gave, which are the last of all such once their elders are done.
 */
static TLI_NOINLINE bool next_given(tl_saver *saver, tli_open_object *open, tli_known *child)
{
    open->next_given = open->next_given == SIZE_MAX ? open->first_given : open->next_given;
    while (open->next_given < saver->walk.given.count) {
        const tli_given_child *given = &saver->walk.given.items[open->next_given++];
        open->child.slot = given->slot;
        if (!tli_identify(saver, given->class_number, given->object, false, child))
            return false;
        if (child->of)
            return true;
    }
    saver->walk.given.count = open->first_given;
    return false;
}

/* Closes the open objects that have no more children, from `open` up, and finds the next child of
 * the first that has. Returns that parent; null at the end of the tree, and on failure. */
TLI_INLINE tli_open_object *next_object(tl_saver *saver, tli_open_object *open)
{
    for (;; open--) {
        bool has_child = open->next_given == SIZE_MAX && next_child(saver, open, &open[1].known);
        if (!has_child && saver->walk.given.count > open->first_given &&
            !tli_failed(saver->call.error))
            has_child = next_given(saver, open, &open[1].known);
        if (TLI_UNLIKELY(
                (!has_child && tli_failed(saver->call.error)) ||
                (saver->restorer.kept &&
                 !tli_restore_trees(&saver->restorer, &open->kept, (uint32_t)saver->walk.open.count,
                                    &open->children, !has_child))))
            return NULL;
        if (has_child)
            return open;
        if (--saver->walk.open.count == 0)
            return NULL;
    }
}

/* Makes room for one more level. A circle of children would ask for that without end, so this is
 * where one is looked for. A struct that `next_child` reuses also comes again and again, so without
 * an id an object counts as its own ancestor only at a depth that no such tree is likely to have.
 */
static TLI_NOINLINE bool deepen(tl_saver *saver)
{
    enum {
        UNLIKELY_DEPTH = 1 << 18
    };
    size_t count = saver->walk.open.count;
    const tli_known *last = &saver->walk.open.items[count - 1].known;
    for (size_t i = count - 1; count >= UNLIKELY_DEPTH && i-- > 0;) {
        const tli_known *above = &saver->walk.open.items[i].known;
        if (above->object == last->object && above->of == last->of && above->id == last->id)
            return tli_fail(saver->call.error, TL_ERR_CIRCLE,
                            "it is its own ancestor, %zu levels up; `next_child` must give a tree",
                            count - 1 - i);
    }
    return TLI_RESERVE(saver->call.memory, &saver->walk.open, 1);
}

/* A notice for a child alone has left its tree open to change. */
static bool check_untouched(tl_saver *saver, tli_known child)
{
    const tli_sighting *seen = tli_census_find_other(&saver->instant->census, saver->call.registry,
                                                     child.object, child.of->class_number);
    tli_subject *subject =
        seen && seen->standing == TLI_TAKEN ? tli_subject_at(saver->instant, seen->tree) : NULL;
    /* A check has taken it as soon as it was reached, but now it goes with this tree. */
    if (subject && !subject->is_listed && saver->instant->phase == TLI_LISTING)
        subject->is_written = subject->had_notice = true;
    return !seen || !(subject ? subject->is_stranger : seen->standing == TLI_STRANGER) ||
           tli_fail(saver->call.error, TL_ERR_USAGE,
                    "it was touched in place of its root; touch that");
}

/* In a save in steps: notes who a descendant is, and returns whether to go on with the tree. */
static TLI_NOINLINE bool note_in_step(tl_saver *saver, const tli_open_object *open)
{
    tli_instant *instant = saver->instant;
    if (open > saver->walk.open.items && check_untouched(saver, open->known) && open->known.id)
        tli_census_add(&instant->census, saver->call.registry,
                       tli_sighting_of(open->known, TLI_INSIDE, instant->taking));
    instant->fuel -= instant->fuel > 0;
    return !tli_failed(saver->call.error) && (instant->fuel || saver->writer->hold);
}

/* Writes the object after the open ones, and opens it. Null on failure, and to stop for now. */
TLI_INLINE tli_open_object *write_object(tl_saver *saver, tli_open_object *open, const char *slot)
{
    size_t depth = saver->walk.open.count++;
    open->number = saver->writer->nodes + 1;
    open->children = 0;
    open->child = (tl_child){0};
    open->iterates = false;
    open->first_given = saver->walk.given.count;
    open->next_given = SIZE_MAX;
    if (TLI_UNLIKELY(saver->walk.open.count == saver->walk.open.capacity) && !deepen(saver))
        return NULL;
    open = &saver->walk.open.items[depth];
    return (TLI_UNLIKELY(saver->has_extras) && !open_extras(saver, open)) ||
                   !tli_encode(saver, &open->known, (uint32_t)depth, slot) ||
                   (TLI_UNLIKELY(open->known.of->prepares_children) &&
                    !begin_children(saver, open)) ||
                   (saver->instant && !note_in_step(saver, open))
               ? NULL
               : open;
}

void tli_end_walk(tl_saver *saver)
{
    for (; saver->walk.open.count > 0; saver->walk.open.count--)
        if (saver->walk.open.items[saver->walk.open.count - 1].iterates)
            end_children(saver, &saver->walk.open.items[saver->walk.open.count - 1]);
    saver->walk.given.count = 0;
}

/* Each child is identified straight into the place after its parent's. */
TLI_INLINE bool walk(tl_saver *saver, tli_open_object *open)
{
    for (; open && (open = next_object(saver, open));
         open = write_object(saver, open + 1, open->child.slot)) {
        if (open->known.id)
            open->trail =
                (tli_trail){open->known.id, 0, open->known.of->class_number & INT32_MAX, false};
        else if (open->children == 0 || saver->restorer.kept)
            open->trail =
                open == saver->walk.open.items
                    ? (tli_trail){0}
                    : (tli_trail){open[-1].trail.owner, 0, open[-1].trail.owner_class, true};
        saver->writer->trail = open->trail;
        saver->writer->trail.index = (uint32_t)open->children++;
    }
    if (TLI_LIKELY(!tli_failed(saver->call.error)))
        return true;
    assert(saver->walk.open.items);
    place_error(saver);
    tli_end_walk(saver);
    return false;
}

bool tli_save_tree(tl_saver *saver, tli_known root)
{
    if (!TLI_RESERVE(saver->call.memory, &saver->walk.open, 1))
        return false;
    saver->walk.open.items->known = root;
    saver->writer->trail.owner = 0;
    saver->writer->trail.owner_class = 0;
    return walk(saver, write_object(saver, saver->walk.open.items, saver->root_slot));
}

bool tli_walk_on(tl_saver *saver)
{
    return walk(saver, &saver->walk.open.items[saver->walk.open.count - 1]);
}

void tli_walk_release(tli_memory *memory, tli_walk *walk)
{
    TLI_ARRAY_RELEASE(memory, &walk->open);
    TLI_ARRAY_RELEASE(memory, &walk->given);
    TLI_ARRAY_RELEASE(memory, &walk->iterators);
}
