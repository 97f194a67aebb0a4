/* Saving one tree in pre-order, on a stack of its own. */
#include "objects/saver.h"

/* Puts the path down to the innermost open object before the error's message. */
static bool place_error(tl_saver *saver)
{
    tl_call *call = &saver->call;
    tl_writer *writer = saver->writer;
    const char *field = tli_blamed(call);
    if (!field && writer->twig)
        field = tli_out_field_name(&writer->out);
    writer->twig = 0;
    /* The checks and the sink run behind, and know their own places. */
    if (writer->packer.failed || call->error->node)
        return false;
    for (size_t depth = saver->open.count, steps = 0; depth-- > 0; steps++) {
        const tli_open_object *open = &saver->open.items[depth];
        tli_step step = {open->known.of->description.name, open->known.id,
                         writer->dry ? 0 : open->number, open->index, depth > 0};
        if (steps == 0)
            tli_path_begin(call->error, &step, field);
        if (!tli_path_step(call->error, &step, (unsigned)steps))
            break;
    }
    return false;
}

static bool open_object(tl_saver *saver, tli_known known, uint64_t index, const char *slot)
{
    const tl_kept *kept = saver->options.kept;
    if (!TLI_RESERVE(saver->call.memory, &saver->open, 1))
        return false;
    uint32_t depth = (uint32_t)saver->open.count++;
    tli_open_object *open = &saver->open.items[depth];
    *open = (tli_open_object){.known = known, .number = saver->writer->nodes + 1, .index = index};
    if (saver->options.reachable && (known.id || depth == 0))
        tli_mark(saver, known, saver->writer->dry ? TLI_PROBED : TLI_WRITTEN);
    saver->owner = kept ? tli_kept_find_owner(kept, known.of->kind, known.object) : 0;
    if (saver->owner &&
        !tli_list_kept_trees(saver, tli_kept_owner(kept, saver->owner)->first_tree, &open->kept))
        return false;
    return !tli_failed(saver->call.error) && tli_encode(saver, known, depth, slot);
}

/* Gives the next child that is alive. False after the last, and on failure. */
static bool next_child(tl_saver *saver, tli_open_object *open, tli_known *child)
{
    tl_call *call = &saver->call;
    const tli_class *of = open->known.of;
    const tli_class *by = of->next_child.of;
    for (tl_child *at = &open->child; by;) {
        uint32_t declared = of->child_kind;
        at->slot = at->class_name = NULL;
        tli_call_begin(call, TLI_IN_OTHER, of, by);
        if (!by->description.next_child(call, call->user, open->known.object + of->next_child.shift,
                                        at) ||
            tli_failed(call->error) ||
            (at->class_name && !tli_call_kind(call, at->class_name, &declared)) ||
            !tli_identify(saver, declared, at->object, false, child))
            return false;
        at->index++;
        if (!child->of)
            continue;
        return !of->child_kind || tli_class_part(child->of, of->child_kind) ||
               tli_fail(call->error, TL_ERR_WRONG_CLASS,
                        "its children must be of class %s, but one is of class %s",
                        tli_kind_name(call->registry, of->child_kind), child->of->description.name);
    }
    return false;
}

bool tli_save_tree(tl_saver *saver, tli_known root)
{
    const tl_error *error = saver->call.error;
    bool good = open_object(saver, root, 0, NULL);
    while (good && saver->open.count) {
        uint32_t depth = (uint32_t)saver->open.count;
        tli_open_object *open = &saver->open.items[depth - 1];
        tli_known child;
        bool has_child = next_child(saver, open, &child);
        good = !tli_failed(error) &&
               (open->kept.next == open->kept.end ||
                tli_restore_trees(saver, &open->kept, depth, &open->children, !has_child));
        if (good && has_child) {
            good = open_object(saver, child, open->children++, open->child.slot);
        } else if (good) {
            if (open->kept.end)
                saver->kept_order.count = open->kept.first;
            saver->open.count--;
        }
    }
    return good || place_error(saver);
}
