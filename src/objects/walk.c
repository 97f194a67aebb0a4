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
    if (!field && writer->twig)
        field = tli_out_field_name(&writer->out);
    writer->twig = 0;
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

static bool encode_oldest(tl_saver *saver, const char *slot)
{
    const tli_placed *oldest = &saver->backlog[saver->encoded++ % TLI_BACKLOG];
    tli_placed *last = &saver->path.items[oldest->depth];
    *last = *oldest;
    return tli_encode(saver, oldest->known, oldest->depth, slot) ||
           place_error(saver, last, sizeof *last);
}

/* In bursts, because a prefetch that misses the TLB holds up whatever follows it. */
static void prefetch_targets(const tl_saver *saver, size_t first, size_t end)
{
    for (size_t n = first; n < end; n++) {
        const tli_known *known = &saver->backlog[n % TLI_BACKLOG].known;
        const tli_saved_class *saved = &saver->classes[known->of->kind - 1];
        for (size_t i = 0; i < TLI_PREFETCHED_POINTERS && saved->pointers[0]; i++) {
            uintptr_t target;
            memcpy(&target, (const char *)tl_pointer(known->object) + saved->pointers[i]->offset,
                   sizeof target);
            TLI_PREFETCH(tl_pointer((target ? target : known->object) + saved->pointers[i]->size));
        }
    }
}

bool tli_clear_backlog(tl_saver *saver)
{
    if (tli_failed(saver->call.error))
        return false;
    prefetch_targets(saver, TLI_MAX(saver->encoded, saver->found - saver->found % BURST),
                     saver->found);
    while (saver->encoded < saver->found)
        if (!encode_oldest(saver, NULL))
            return false;
    return true;
}

/* Only a plain struct waits in the backlog, since with any other the engine could tell. */
static bool encode_in_turn(tl_saver *saver, const tli_placed *placed, const char *slot)
{
    const tli_class *of = placed->known.of;
    if (!saver->classes[of->kind - 1].twig && !tli_prepare_class(saver, of))
        return false;
    bool lags = saver->may_lag && !slot && !of->visits && !of->locate.of && placed->known.object;
    if (!lags && saver->encoded < saver->found && !tli_clear_backlog(saver))
        return false;
    saver->backlog[saver->found++ % TLI_BACKLOG] = *placed;
    if (!lags)
        return encode_oldest(saver, slot);
    if (saver->found % BURST)
        return true;
    prefetch_targets(saver, TLI_MAX(saver->encoded, saver->found - BURST), saver->found);
    while (saver->found - saver->encoded > BURST)
        if (!encode_oldest(saver, NULL))
            return false;
    return true;
}

static TLI_NOINLINE bool deepen(tl_saver *saver)
{
    tli_memory *memory = saver->call.memory;
    saver->path.count = saver->path.capacity;
    return TLI_RESERVE(memory, &saver->path, saver->open.capacity / 2 + 16) &&
           TLI_RESERVE(memory, &saver->open, saver->path.capacity - saver->open.count);
}

static bool open_object(tl_saver *saver, tli_known known, uint64_t index, const char *slot)
{
    const tl_kept *kept = saver->options.kept;
    if (saver->open.count >= TLI_MIN(saver->open.capacity, saver->path.capacity) && !deepen(saver))
        return false;
    uint32_t depth = (uint32_t)saver->open.count++;
    tli_open_object *open = &saver->open.items[depth];
    uint64_t number = saver->writer->nodes + (saver->found - saver->encoded) + 1;
    open->placed = (tli_placed){known, number, index, depth};
    open->children = 0;
    open->child = (tl_child){0};
    open->kept = (tli_kept_range){0};
    if (saver->options.reachable && (known.id || depth == 0))
        tli_mark(saver, known, saver->writer->dry ? TLI_PROBED : TLI_WRITTEN);
    saver->owner = kept ? tli_kept_find_owner(kept, known.of->kind, known.object) : 0;
    if (saver->owner &&
        !tli_list_kept_trees(saver, tli_kept_owner(kept, saver->owner)->first_tree, &open->kept))
        return false;
    return !tli_failed(saver->call.error) && encode_in_turn(saver, &open->placed, slot);
}

/* Gives the next child that is alive. False after the last, and on failure. */
static bool next_child(tl_saver *saver, tli_open_object *open, tli_known *child)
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
    if (!good && saver->open.count)
        place_error(saver, &saver->open.items[saver->open.count - 1].placed,
                    sizeof(tli_open_object));
    return good;
}
