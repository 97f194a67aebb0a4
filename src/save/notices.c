#include "save/notices.h"

#include "save/changes.h"
#include "save/identify.h"
#include "save/walk.h"

const tli_root_run *tli_run_of(const tli_instant *instant, size_t index)
{
    const tli_root_run *first = instant->runs.items;
    for (size_t count = instant->runs.count; count > 1; count -= count / 2)
        first += first[count / 2 - 1].end <= index ? count / 2 : 0;
    return first;
}

static bool add_to_census(tl_saver *saver, tli_sighting whole)
{
    return tli_census_add(saver->call.memory, &saver->instant->census, saver->call.registry, whole);
}

/* Returns its subject; zero on failure. A shared object can go with its last owner and without a
 * notice of its own, so those that the tree leads to are wanted too. */
static uint32_t take(tl_saver *saver, tli_known root, bool is_listed)
{
    tli_instant *instant = saver->instant;
    uint32_t n = tli_pool_take(saver->call.memory, &instant->subjects);
    if (!n)
        return 0;
    tli_subject *subject = tli_subject_at(instant, n);
    *subject = (tli_subject){.root = root, .is_listed = is_listed};
    instant->taking = is_listed ? 0 : n;
    tli_begin_holding(saver);
    if (is_listed || add_to_census(saver, tli_sighting_of(root, TLI_TAKEN, n)))
        tli_hold_tree(saver, root);
    instant->taking = 0;
    const tli_held *held = subject->held = tli_end_holding(saver, !is_listed);
    for (size_t i = 0; held && i < held->effect_count; i++) {
        const tli_effect *effect = &tli_held_effects(held)[i];
        if (effect->kind == TLI_SHARES ||
            (effect->kind == TLI_REACHES && saver->options.check_notices))
            (void)TLI_PUSH(saver->call.memory, &instant->wanted, effect->known);
    }
    return tli_failed(saver->call.error) ? 0 : n;
}

static const tli_sighting *find(const tl_saver *saver, tli_known known)
{
    return tli_census_find(&saver->instant->census, saver->call.registry, known.object,
                           known.of->class_number);
}

static bool take_the_wanted(tl_saver *saver)
{
    tli_instant *instant = saver->instant;
    const tli_identities *met = &saver->identities;
    instant->shared_taken = TLI_MAX(instant->shared_taken, met->shared_written);
    while (!tli_failed(saver->call.error) &&
           (instant->wanted.count || instant->shared_taken < met->shared.count)) {
        tli_known known = instant->wanted.count ? instant->wanted.items[--instant->wanted.count]
                                                : met->shared.items[instant->shared_taken++];
        if (!find(saver, known) && tli_find_root(saver, &known) && !find(saver, known))
            take(saver, known, false);
    }
    return !tli_failed(saver->call.error);
}

uint32_t tli_take_at_once(tl_saver *saver, uint32_t declared, tl_object root)
{
    tli_known known;
    if (!tli_identify(saver, declared, root, false, &known) || !known.of)
        return 0;
    /* With `check_notices` it has been taken if an earlier tree leads to it. */
    const tli_sighting *seen = saver->options.check_notices && known.id ? find(saver, known) : NULL;
    if (seen && seen->standing == TLI_TAKEN && seen->id == known.id)
        return seen->tree;
    uint32_t n = take(saver, known, false);
    return take_the_wanted(saver) ? n : 0;
}

/* ---- One notice ---- */

static void note_subject(tl_saver *saver, uint32_t n)
{
    tli_subject *subject = tli_subject_at(saver->instant, n);
    if (saver->options.check_notices && !subject->had_notice && !subject->was_added)
        tli_check_unchanged(saver, subject);
    subject->had_notice = true;
}

static void note_root(tl_saver *saver, size_t index)
{
    tli_instant *instant = saver->instant;
    tli_known root;
    if (instant->walked == index + 1) {
        instant->walked = 0;
        tli_walk_on(saver);
    } else if (instant->subject_of[index]) {
        if (saver->options.check_notices)
            note_subject(saver, instant->subject_of[index]);
    } else if ((instant->phase == TLI_INDEXING ||
                (instant->phase == TLI_WRITING && index >= instant->next)) &&
               tli_identify(saver, tli_run_of(instant, index)->class_number,
                            instant->roots.items[index], false, &root) &&
               root.of) {
        instant->subject_of[index] = take(saver, root, true);
    }
}

/* What the census has at that address, or null. Roots there have had their notice. */
static const tli_sighting *note_known(tl_saver *saver, uint32_t declared, tl_object object)
{
    const tli_census *census = &saver->instant->census;
    const tli_sighting *found = NULL;
    size_t probes = 0;
    for (const tli_sighting *root;
         !tli_failed(saver->call.error) &&
         (root = tli_census_next_root(census, saver->call.registry, object, declared, &probes));) {
        if ((found = root)->standing == TLI_LISTED)
            note_root(saver, root->tree);
    }
    if (found || !(found = tli_census_find_other(census, saver->call.registry, object, declared)))
        return found;
    if (found->standing == TLI_LISTED)
        note_root(saver, found->tree);
    else if (found->standing == TLI_TAKEN)
        note_subject(saver, found->tree);
    return found;
}

/* An object that may have been born since, and may be in any state. What goes wrong with it now
 * would go wrong again if the save came to it. */
static bool identify_stranger(tl_saver *saver, uint32_t declared, tl_object object, tli_known *own,
                              tli_known *root)
{
    tli_begin_holding(saver);
    if (tli_identify(saver, declared, object, false, own)) {
        *root = *own;
        for (uint64_t depth = 0; root->of && tli_climb(saver, root, depth);)
            depth++;
    }
    bool is_sound = !tli_failed(saver->call.error);
    if (is_sound)
        saver->writer->hold = NULL;
    else
        tli_held_release(saver->call.memory, tli_end_holding(saver, true));
    return is_sound;
}

static void note_stranger(tl_saver *saver, uint32_t declared, tl_object object, bool is_in_census)
{
    const tli_instant *instant = saver->instant;
    tli_known own;
    tli_known root;
    if (!identify_stranger(saver, declared, object, &own, &root))
        return;
    if (!own.of) {
        add_to_census(saver, (tli_sighting){object, own.id, 0, declared & 0xfffffff,
                                            own.id ? TLI_OUTSIDE : TLI_DEAD});
        return;
    }
    bool is_itself = root.object == object && root.of == own.of;
    if (is_itself ? is_in_census : note_known(saver, root.of->class_number, root.object) != NULL)
        return;
    if (!saver->options.check_notices && (instant->may_want_any || instant->phase < TLI_WRITING)) {
        uint32_t n = take(saver, root, false);
        tli_sighting given = tli_sighting_of(root, TLI_TAKEN, n);
        given.address = object;
        if (n && own.object == root.object && own.object != object)
            add_to_census(saver, given);
    } else if (own.id) {
        add_to_census(saver, tli_sighting_of(own, TLI_INSIDE, 0));
    }
}

bool tli_take_notice(tl_saver *saver, uint32_t declared, tl_object object)
{
    saver->instant->fuel = SIZE_MAX;
    const tli_sighting *seen = note_known(saver, declared, object);
    if (!tli_failed(saver->call.error) &&
        (!seen || (seen->standing == TLI_INSIDE &&
                   tli_registry_class(saver->call.registry, seen->class_number)->parent.of)))
        note_stranger(saver, declared, object, seen != NULL);
    return take_the_wanted(saver);
}
