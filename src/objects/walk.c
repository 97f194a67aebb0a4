/* Saving one tree in pre-order, on a stack of its own.
 *
 * Most of the time in a save goes to reading the id of each reference's target, a cache miss. So
 * the walk runs a few objects ahead of the encoding, and prefetches their targets. */
#include "objects/saver.h"

enum {
    BURST = TLI_BACKLOG / 2
};

/* Puts the path down to `last` before the error's message. Its ancestors lie `stride` bytes apart.
 */
static bool place_error(tl_saver *saver, const tli_placed *last, size_t stride)
{
    tl_call *call = &saver->call;
    tl_writer *writer = saver->writer;
    const char *field = tli_blamed(call);
    if (!field && writer->branch)
        field = tli_out_field_name(&writer->out);
    writer->branch = 0;
    /* The checks and the sink run behind, and know their own places. */
    if (writer->packer.failed || call->error->class_name[0])
        return false;
    for (unsigned steps = 0;; steps++) {
        const tli_placed *at = (const void *)((const char *)last - steps * stride);
        tli_step step = {at->known.of->description.name, at->known.id, writer->dry ? 0 : at->number,
                         at->index, at->depth > 0};
        if (steps == 0)
            tli_path_begin(call->error, &step, field);
        if (!tli_path_step(call->error, &step, steps))
            return false;
    }
}

TLI_INLINE bool encode_oldest(tl_saver *saver, const char *slot)
{
    const tli_placed *oldest = &saver->backlog[saver->encoded++ % TLI_BACKLOG];
    tli_placed *last = &saver->path.items[oldest->depth];
    *last = *oldest;
    return tli_encode(saver, oldest, slot) || place_error(saver, last, sizeof *last);
}

/* Encodes all but the newest `left`, whose targets it prefetches first. They go in bursts, because
 * a prefetch that misses the TLB holds up whatever follows it. */
static TLI_NOINLINE bool work_off(tl_saver *saver, size_t left)
{
    for (size_t n = TLI_MAX(saver->encoded, (saver->found - 1) / BURST * BURST); n < saver->found;
         n++) {
        const tli_placed *placed = &saver->backlog[n % TLI_BACKLOG];
        const tli_saved_class *saved = placed->saved;
        const char *base = tl_pointer(placed->known.object);
        for (size_t i = 0; i < saved->pointer_count; i++) {
            uint64_t target = tli_load_bits(base + saved->pointers[i].offset, sizeof base);
            if (target)
                TLI_PREFETCH(tl_pointer(target + saved->pointers[i].id_offset));
        }
    }
    while (saver->found - saver->encoded > left)
        if (!encode_oldest(saver, NULL))
            return false;
    return true;
}

bool tli_clear_backlog(tl_saver *saver)
{
    return !tli_failed(saver->call.error) && (saver->encoded == saver->found || work_off(saver, 0));
}

static TLI_NOINLINE bool encode_now(tl_saver *saver, const tli_placed *placed, const char *slot)
{
    if ((!placed->saved->branch && !tli_prepare_class(saver, placed->known.of)) ||
        !tli_clear_backlog(saver))
        return false;
    saver->backlog[saver->found++ % TLI_BACKLOG] = *placed;
    return encode_oldest(saver, slot);
}

static TLI_NOINLINE bool deepen(tl_saver *saver)
{
    tli_memory *memory = saver->call.memory;
    saver->path.count = saver->path.capacity;
    return TLI_RESERVE(memory, &saver->path, saver->open.capacity / 2 + 16) &&
           TLI_RESERVE(memory, &saver->open, saver->path.capacity - saver->open.count);
}

static TLI_NOINLINE bool open_extras(tl_saver *saver, tli_open_object *open)
{
    const tl_kept *kept = saver->options.kept;
    tli_known known = open->placed.known;
    open->kept = (tli_kept_range){0};
    if (saver->options.reachable && (known.id || open->placed.depth == 0))
        tli_mark(saver, known, saver->writer->dry ? TLI_PROBED : TLI_WRITTEN);
    saver->owner = kept ? tli_kept_find_owner(kept, known.of->kind, known.object) : 0;
    return (!saver->owner ||
            tli_list_kept_trees(saver, tli_kept_owner(kept, saver->owner)->first_tree,
                                &open->kept)) &&
           !tli_failed(saver->call.error);
}

TLI_INLINE bool open_object(tl_saver *saver, tli_known known, uint64_t index, const char *slot)
{
    if (TLI_UNLIKELY(saver->open.count >= TLI_MIN(saver->open.capacity, saver->path.capacity)) &&
        !deepen(saver))
        return false;
    uint32_t depth = (uint32_t)saver->open.count++;
    tli_open_object *open = &saver->open.items[depth];
    tli_placed placed = {known, &saver->classes[known.of->kind - 1],
                         saver->writer->nodes + (saver->found - saver->encoded) + 1, index, depth};
    open->placed = placed;
    open->children = 0;
    open->child = (tl_child){0};
    if (saver->has_extras && !open_extras(saver, open))
        return false;
    if (!saver->may_lag || !placed.saved->may_lag || slot || !known.object)
        return encode_now(saver, &open->placed, slot);
    saver->backlog[saver->found++ % TLI_BACKLOG] = placed;
    return saver->found % BURST || work_off(saver, BURST);
}

/* Gives the next child that is alive. False after the last, and on failure. */
TLI_INLINE bool next_child(tl_saver *saver, tli_open_object *open, tli_known *child)
{
    tl_call *call = &saver->call;
    const tli_class *of = open->placed.known.of;
    const tli_class *by = of->next_child.of;
    for (tl_child *at = &open->child; by;) {
        uint32_t declared = of->child_kind;
        at->slot = at->class_name = NULL;
        tli_call_begin(call, TLI_IN_OTHER, of, by);
        if (!by->description.next_child(call, call->user,
                                        open->placed.known.object + of->next_child.shift, at) ||
            tli_failed(call->error) ||
            (at->class_name && !tli_call_kind(call, at->class_name, &declared)) ||
            !tli_identify(saver, declared, at->object, false, child))
            return false;
        at->index++;
        if (!child->of)
            continue;
        return declared == of->child_kind || !of->child_kind ||
               tli_class_part(child->of, of->child_kind) ||
               tli_fail(call->error, TL_ERR_WRONG_CLASS,
                        "its children must be of class %s, but one is of class %s",
                        tli_kind_name(call->registry, of->child_kind), child->of->description.name);
    }
    return false;
}

/* Writes the kept children that come before the next one, or after the last. */
static TLI_NOINLINE bool restore_children(tl_saver *saver, tli_open_object *open, bool has_child)
{
    if (!tli_restore_trees(saver, &open->kept, open->placed.depth + 1, &open->children, !has_child))
        return false;
    if (!has_child && open->kept.end)
        saver->kept_order.count = open->kept.first;
    return true;
}

bool tli_save_tree(tl_saver *saver, tli_known root)
{
    const tl_error *error = saver->call.error;
    bool good = open_object(saver, root, 0, NULL);
    while (good && saver->open.count) {
        tli_open_object *open = &saver->open.items[saver->open.count - 1];
        tli_known child;
        bool has_child = next_child(saver, open, &child);
        good = !tli_failed(error) &&
               (!saver->options.kept || restore_children(saver, open, has_child));
        if (good && has_child)
            good = open_object(saver, child, open->children++, open->child.slot);
        else if (good)
            saver->open.count--;
    }
    if (!good && saver->open.count)
        place_error(saver, &saver->open.items[saver->open.count - 1].placed,
                    sizeof(tli_open_object));
    return good;
}
