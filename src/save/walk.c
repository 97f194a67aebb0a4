#include "save/walk.h"

#include "save/encode.h"
#include "save/identify.h"

void tli_place_in_save(tl_saver *saver, tl_error *error, const char *field)
{
    for (size_t depth = saver->open.count, steps = 0; depth-- > 0; steps++) {
        const tli_open_object *at = &saver->open.items[depth];
        tli_step step = {at->known.of->description.name, at->known.id,
                         saver->writer->dry ? 0 : at->number, depth ? at[-1].children - 1 : 0,
                         depth > 0};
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
    writer->branch = NULL;
    /* The checks and the sink run behind, and know their own places. */
    if (!writer->packer.failed && !call->error->class_name[0])
        tli_place_in_save(saver, call->error, field);
}

static TLI_NOINLINE bool open_extras(tl_saver *saver, tli_open_object *open)
{
    tli_known known = open->known;
    if (saver->options.reachable && (known.id || open == saver->open.items))
        tli_mark(saver, known, saver->writer->dry ? TLI_PROBED : TLI_WRITTEN);
    if (saver->restorer.kept)
        tli_restore_object(&saver->restorer, (tli_holder){known.of->class_number, known.object},
                           &open->kept);
    return !tli_failed(saver->call.error);
}

/* Gives the next child that is alive. False after the last, and on failure. */
TLI_INLINE bool next_child(tl_saver *saver, tli_open_object *open, tli_known *child)
{
    tl_call *call = &saver->call;
    tl_child *at = &open->child;
    for (const tli_class *of = open->known.of; of->next_child.of;) {
        at->slot = at->class_name = NULL;
        call->of = of;
        call->by = of->next_child.of;
        if (!call->by->description.next_child(call, call->user,
                                              open->known.object + of->next_child.shift, at))
            return false;
        uint32_t declared = of->child_class;
        if (TLI_UNLIKELY(tli_failed(call->error)) ||
            (at->class_name && !tli_call_class_number(call, at->class_name, &declared)) ||
            !tli_identify(saver, declared, at->object, false, child))
            return false;
        at->index++;
        if (!child->of)
            continue;
        return declared == of->child_class || !of->child_class ||
               tli_class_part(child->of, of->child_class) ||
               tli_fail(call->error, TL_ERR_WRONG_CLASS,
                        "its children must be of class %s, but one is of class %s",
                        tli_class_name(call->registry, of->child_class),
                        child->of->description.name);
    }
    return false;
}

/* The same for those that `visit` gave, which are the last of all such once their elders are done.
 */
static TLI_NOINLINE bool next_given(tl_saver *saver, tli_open_object *open, tli_known *child)
{
    open->next_given = open->next_given == SIZE_MAX ? open->first_given : open->next_given;
    while (open->next_given < saver->given.count) {
        const tli_given_child *given = &saver->given.items[open->next_given++];
        open->child.slot = given->slot;
        if (!tli_identify(saver, given->class_number, given->object, false, child))
            return false;
        if (child->of)
            return true;
    }
    saver->given.count = open->first_given;
    return false;
}

/* Closes the open objects that have no more children, from `open` up, and finds the next child of
 * the first that has. Returns that parent; null at the end of the tree, and on failure. */
TLI_INLINE tli_open_object *next_object(tl_saver *saver, tli_open_object *open)
{
    for (;; open--) {
        bool has_child = open->next_given == SIZE_MAX && next_child(saver, open, &open[1].known);
        if (!has_child && saver->given.count > open->first_given && !tli_failed(saver->call.error))
            has_child = next_given(saver, open, &open[1].known);
        if (TLI_UNLIKELY((!has_child && tli_failed(saver->call.error)) ||
                         (saver->restorer.kept && !tli_restore_trees(&saver->restorer, &open->kept,
                                                                     (uint32_t)saver->open.count,
                                                                     &open->children, !has_child))))
            return NULL;
        if (has_child)
            return open;
        if (--saver->open.count == 0)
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
    size_t count = saver->open.count;
    const tli_known *last = &saver->open.items[count - 1].known;
    for (size_t i = count - 1; count >= UNLIKELY_DEPTH && i-- > 0;) {
        const tli_known *above = &saver->open.items[i].known;
        if (above->object == last->object && above->of == last->of && above->id == last->id)
            return tli_fail(saver->call.error, TL_ERR_CIRCLE,
                            "it is its own ancestor, %zu levels up; `next_child` must give a tree",
                            count - 1 - i);
    }
    return TLI_RESERVE(saver->call.memory, &saver->open, 1);
}

bool tli_save_tree(tl_saver *saver, tli_known root)
{
    if (!TLI_RESERVE(saver->call.memory, &saver->open, 1))
        return false;
    tli_open_object *open = saver->open.items;
    open->known = root;
    saver->writer->trail.owner = 0;
    saver->writer->trail.owner_class = 0;
    /* Each child is identified straight into the place after its parent's. */
    for (const char *slot = saver->root_slot;; slot = open++->child.slot) {
        size_t depth = saver->open.count++;
        open->number = saver->writer->nodes + 1;
        open->children = 0;
        open->child = (tl_child){0};
        open->first_given = saver->given.count;
        open->next_given = SIZE_MAX;
        if (TLI_UNLIKELY(saver->open.count == saver->open.capacity) && !deepen(saver))
            break;
        open = &saver->open.items[depth];
        if ((TLI_UNLIKELY(saver->has_extras) && !open_extras(saver, open)) ||
            !tli_encode(saver, &open->known, (uint32_t)depth, slot) ||
            !(open = next_object(saver, open)))
            break;
        if (open->known.id)
            open->trail =
                (tli_trail){open->known.id, 0, open->known.of->class_number & INT32_MAX, false};
        else if (open->children == 0 || saver->restorer.kept)
            open->trail = open == saver->open.items ? (tli_trail){0}
                                                    : (tli_trail){open[-1].trail.owner, 0,
                                                                  open[-1].trail.owner_class, true};
        saver->writer->trail = open->trail;
        saver->writer->trail.index = (uint32_t)open->children++;
    }
    if (TLI_LIKELY(!tli_failed(saver->call.error)))
        return true;
    place_error(saver);
    return false;
}
