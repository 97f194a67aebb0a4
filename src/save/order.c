#include "save/order.h"

#include "save/identify.h"
#include "save/walk.h"

bool tli_begin_root(tl_saver *saver)
{
    if (saver->restorer.kept &&
        !tli_restore_trees(&saver->restorer, &saver->restorer.roots, 0, &saver->roots, false))
        return false;
    saver->roots++;
    return true;
}

static bool write_root(tl_saver *saver, tli_known root)
{
    return tli_begin_root(saver) && tli_save_tree(saver, root);
}

/* Finds what the tree needs, and puts the trees of those that are not dealt with in line before it.
 */
static bool probe(tl_saver *saver, tli_known root)
{
    saver->identities.needed.count = 0;
    saver->writer->dry = true;
    bool good = tli_save_tree(saver, root);
    saver->writer->dry = false;
    for (size_t i = saver->identities.needed.count; good && i-- > 0;) {
        tli_known needed = saver->identities.needed.items[i];
        if (!tli_has_mark(saver, needed, TLI_PROBED | TLI_WRITTEN))
            good = tli_find_root(saver, &needed) &&
                   TLI_PUSH(saver->call.memory, &saver->waiting, (tli_waiting_tree){needed, false});
    }
    return good;
}

/* Depth first along needs. In a circle, which the checks will report, a tree is met again once
 * probed. */
static bool write_needs_first(tl_saver *saver, tli_known root)
{
    if (tli_has_mark(saver, root, TLI_EARLY))
        return tli_redeem_early(saver, root);
    bool good = TLI_PUSH(saver->call.memory, &saver->waiting, (tli_waiting_tree){root, true}) &&
                probe(saver, root);
    while (good && saver->waiting.count) {
        tli_waiting_tree *top = &saver->waiting.items[saver->waiting.count - 1];
        if (top->probed || tli_has_mark(saver, top->root, TLI_PROBED | TLI_WRITTEN)) {
            saver->waiting.count--;
            if (top->probed && saver->waiting.count)
                tli_mark(saver, top->root, TLI_EARLY);
            good = !top->probed || write_root(saver, top->root);
        } else {
            top->probed = true;
            good = probe(saver, top->root);
        }
    }
    return good;
}

bool tli_add_root(tl_saver *saver, tli_known root)
{
    return saver->options.needs_first ? write_needs_first(saver, root) : write_root(saver, root);
}

bool tli_check_registry(tl_saver *saver)
{
    return tli_failed(saver->call.error) ||
           saver->class_count == saver->call.registry->classes.count ||
           tli_fail(saver->call.error, TL_ERR_USAGE,
                    "a class was added to the registry during the save");
}

bool tli_enter_saver(tl_saver *saver)
{
    if (!saver || !tli_writer_usable(saver->writer))
        return false;
    if (saver->busy)
        return tli_fail(saver->call.error, TL_ERR_USAGE,
                        "the saver was called from one of its callbacks");
    if (!tli_check_registry(saver))
        return false;
    saver->busy = true;
    saver->call.stack = (uintptr_t)&saver;
    if (saver->restorer.kept && !saver->restorer.flags)
        saver->busy = tli_restorer_start(&saver->restorer);
    return saver->busy;
}

void tli_leave_saver(tl_saver *saver)
{
    if (saver->instant && saver->call.layer.pause)
        saver->call.layer.pause(&saver->call, saver->call.layer.state);
    saver->busy = false;
    if (saver->instant)
        return;
    if (saver->ids_stay && !tli_failed(saver->call.error))
        tli_writer_read_late_ids(saver->writer);
    saver->ids_stay = false;
}

bool tli_fail_null_root(tl_saver *saver)
{
    return tli_fail(saver->call.error, TL_ERR_USAGE, "the root of a tree is a null pointer");
}

bool tli_write_in_slot(tl_saver *saver, tli_known root, const char *slot, bool is_shared)
{

    saver->root_slot = slot;
    saver->root_is_shared = is_shared;
    bool good = write_root(saver, root);
    saver->root_slot = NULL;
    saver->root_is_shared = false;
    return good;
}

bool tli_find_reached_root(tl_saver *saver, tli_known *known)
{
    if (!known->of->key.of || known->of->parent.of)
        return tli_find_root(saver, known);
    tli_fail(saver->call.error, TL_ERR_MISSING,
             "it is referred to, but the object that builds it is not saved; add that one's tree");
    tli_error_place(saver->call.error, 0, known->id, known->of->description.name, NULL);
    return false;
}

static bool write_reached(tl_saver *saver, tli_known known)
{
    return tli_has_mark(saver, known, TLI_WRITTEN) ||
           (tli_find_reached_root(saver, &known) &&
            (tli_has_mark(saver, known, TLI_WRITTEN) || tli_add_root(saver, known)));
}

static bool write_shared(tl_saver *saver, tli_known known)
{
    return tli_mark(saver, known, TLI_WRITTEN) & TLI_WRITTEN ||
           tli_write_in_slot(saver, known, TLI_SLOT_SHARED, true);
}

bool tli_write_kept_roots(tl_saver *saver)
{
    return !saver->restorer.kept ||
           tli_restore_trees(&saver->restorer, &saver->restorer.roots, 0, &saver->roots, true);
}

bool tli_end_some(tl_saver *saver)
{
    const tl_layer *layer = &saver->call.layer;
    tli_call_begin(&saver->call, TLI_IN_OTHER, NULL, NULL);
    if (layer->end && layer->end(&saver->call, layer->state))
        return true;
    if (!tli_failed(saver->call.error) && tli_check_own_ids(saver) && saver->restorer.kept)
        tli_restorer_finish(&saver->restorer);
    return false;
}

/* Each may add to the last two. */
void tli_conclude(tl_saver *saver)
{
    if (saver->instant || saver->writer->ended || !tli_enter_saver(saver))
        return;
    tli_identities *met = &saver->identities;
    bool good = tli_write_kept_roots(saver);
    while (good &&
           met->shared_written + met->reached_written < met->shared.count + met->reached.count)
        good = met->shared_written < met->shared.count
                   ? write_shared(saver, met->shared.items[met->shared_written++])
                   : write_reached(saver, met->reached.items[met->reached_written++]);
    while (good && tli_end_some(saver))
        continue;
    saver->busy = false;
}
