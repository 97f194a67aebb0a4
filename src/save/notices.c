#include "save/notices.h"

#include "save/changes.h"
#include "save/identify.h"
#include "save/walk.h"

static bool add_to_census(tl_saver *saver, tli_sighting whole)
{
    return tli_census_add(&saver->instant->census, saver->call.registry, whole);
}

/* Returns its subject; zero on failure. A shared object can go with its last owner and without a
 * notice of its own, so those that the tree leads to are wanted too. */
static uint32_t take(tl_saver *saver, tli_known root, bool is_listed)
{
    tli_instant *instant = saver->instant;
    uint32_t n = tli_pool_take(&instant->reserve.memory, &instant->subjects);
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
            (effect->kind == TLI_REACHES && saver->options.check_notices &&
             instant->phase == TLI_LISTING))
            (void)TLI_PUSH(saver->call.memory, &instant->wanted, effect->known);
    }
    return tli_failed(saver->call.error) ? 0 : n;
}

static const tli_sighting *find(const tl_saver *saver, tli_known known)
{
    return tli_census_find_whole(&saver->instant->census, saver->call.registry, known.of,
                                 known.object);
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

/* The shared objects that it leads to are as safe from now on as it is. */
static void note_subject(tl_saver *saver, uint32_t n)
{
    tli_instant *instant = saver->instant;
    for (tli_subject *subject = tli_subject_at(instant, n); subject;) {
        bool is_due = saver->options.check_notices && !subject->had_notice;
        subject->had_notice = true;
        if (is_due && !subject->was_added)
            tli_check_unchanged(saver, subject);
        for (size_t i = 0; is_due && i < subject->held->effect_count; i++)
            if (tli_held_effects(subject->held)[i].kind == TLI_SHARES)
                (void)TLI_PUSH(saver->call.memory, &instant->wanted,
                               tli_held_effects(subject->held)[i].known);
        for (subject = NULL;
             is_due && !subject && instant->wanted.count && !tli_failed(saver->call.error);) {
            const tli_sighting *seen = find(saver, instant->wanted.items[--instant->wanted.count]);
            subject =
                seen && seen->standing == TLI_TAKEN ? tli_subject_at(instant, seen->tree) : NULL;
            subject = subject && !subject->is_listed && !subject->had_notice ? subject : NULL;
        }
    }
}

static void fail_as_base(tl_saver *saver, uint32_t given, uint32_t listed)
{
    tli_fail(
        saver->call.error, TL_ERR_USAGE,
        "a root that was listed as a %s was touched as a plain %s; give that class an `identify`",
        tli_class_name(saver->call.registry, listed), tli_class_name(saver->call.registry, given));
}

void tli_settle_root(tl_saver *saver, tli_sighting *cell, const tli_sighting *early)
{
    tli_instant *instant = saver->instant;
    const tl_registry *registry = saver->call.registry;
    if (early->standing == TLI_TAKEN && cell->class_number &&
        !tli_class_part(tli_registry_class(registry, early->class_number), cell->class_number)) {
        fail_as_base(saver, early->class_number, cell->class_number);
    } else if (early->standing == TLI_TAKEN) {
        tli_subject_at(instant, instant->subject_of[cell->tree] = early->tree)->is_listed = true;
        *cell =
            (tli_sighting){cell->address, early->id, cell->tree, early->class_number, TLI_LISTED};
    } else if (early->standing == TLI_STRANGER) {
        tli_fail(saver->call.error, TL_ERR_USAGE,
                 "root %" PRIu32 " could not be identified when it was touched", cell->tree);
    } else if (early->standing >= TLI_OUTSIDE) {
        instant->subject_of[cell->tree] = TLI_NO_TREE;
        if (early->id)
            tl_writer_add_external(saver->writer, early->id);
        *cell = *early;
    }
}

void tli_read_root(tl_saver *saver, tli_sighting *cell, tli_known root)
{
    if (!root.of) {
        saver->instant->subject_of[cell->tree] = TLI_NO_TREE;
        cell->id = root.id;
        cell->standing = root.id ? TLI_OUTSIDE : TLI_DEAD;
        if (root.id && saver->instant->external.of)
            add_to_census(saver, tli_sighting_of(saver->instant->external, TLI_OUTSIDE, 0));
        return;
    }
    tli_sighting listed = tli_sighting_of(root, TLI_LISTED, cell->tree);
    tl_object address = cell->address;
    *cell = listed;
    cell->address = address;
    if (root.object != address || root.of->has_shifts)
        add_to_census(saver, listed);
}

static void note_listed(tl_saver *saver, size_t index)
{
    tli_instant *instant = saver->instant;
    if (instant->walked == index + 1) {
        instant->walked = 0;
        tli_walk_on(saver);
    } else if (saver->options.check_notices) {
        note_subject(saver, instant->subject_of[index]);
    }
}

static void note_unread(tl_saver *saver, tli_sighting *cell, uint32_t declared)
{
    tli_instant *instant = saver->instant;
    const tl_registry *registry = saver->call.registry;
    /* One that had its notice before it was indexed may be gone. */
    const tli_sighting *early =
        instant->census.is_settled
            ? NULL
            : tli_census_find_other(&instant->census, registry, cell->address, cell->class_number);
    if (early)
        tli_settle_root(saver, cell, early);
    size_t index = cell->tree;
    tli_known root;
    if (cell->standing != TLI_UNREAD ||
        !tli_identify(saver, cell->class_number, cell->address, false, &root))
        return;
    if (root.of && declared && declared != root.of->class_number &&
        !tli_registry_class(registry, declared)->identify.of && tli_class_part(root.of, declared))
        fail_as_base(saver, declared, root.of->class_number);
    tli_read_root(saver, cell, root);
    if (root.of && !tli_failed(saver->call.error) &&
        (instant->phase < TLI_WRITING || (instant->phase == TLI_WRITING && index >= instant->next)))
        instant->subject_of[index] = take(saver, root, true);
}

/* What the census has at that address, or null. Roots there have had their notice. */
static const tli_sighting *note_known(tl_saver *saver, uint32_t declared, tl_object object)
{
    const tli_census *census = &saver->instant->census;
    const tl_registry *registry = saver->call.registry;
    const tli_sighting *found = NULL;
    size_t probes = 0;
    for (tli_sighting *root;
         !tli_failed(saver->call.error) &&
         (root = tli_census_next_root(census, registry, object, declared, &probes));) {
        if (root->standing == TLI_UNREAD)
            note_unread(saver, root, declared);
        if (root->standing == TLI_LISTED && !tli_failed(saver->call.error))
            note_listed(saver, root->tree);
        found = tli_may_be_a(registry, root, declared) ? root : found;
    }
    if (found || !(found = tli_census_find_other(census, registry, object, declared)))
        return found;
    if (found->standing == TLI_LISTED)
        note_listed(saver, found->tree);
    else if (found->standing == TLI_TAKEN)
        note_subject(saver, found->tree);
    return found;
}

/* It may have been listed as a base that lies elsewhere. */
static bool note_by_bases(tl_saver *saver, tli_known root)
{
    for (size_t i = 0; root.of->has_shifts && i < root.of->part_count; i++)
        if (root.of->parts[i].shift &&
            note_known(saver, root.of->class_number, root.object + root.of->parts[i].shift))
            return true;
    return false;
}

/* An object that may have been born since, and may be in any state. What goes wrong with it
 * matters only if the save comes to it. */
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
        tli_held_release(saver, tli_end_holding(saver, true));
    return is_sound;
}

/* One that is dead or external may be listed, or referred to, by any address that it has. */
static void note_outsider(tl_saver *saver, tli_known given)
{
    tli_known whole = given.id && saver->instant->external.of ? saver->instant->external : given;
    if (whole.of) {
        note_known(saver, whole.of->class_number, whole.object);
        note_by_bases(saver, whole);
    }
    for (int i = 0; i < 2; i++, given = whole)
        add_to_census(saver, (tli_sighting){given.object, given.id, 0,
                                            given.of ? given.of->class_number & 0xfffffff : 0,
                                            given.id ? TLI_OUTSIDE : TLI_DEAD});
}

static void note_stranger(tl_saver *saver, uint32_t declared, tl_object object, bool is_in_census)
{
    const tli_instant *instant = saver->instant;
    tli_known own = {0};
    tli_known root = {0};
    if (!identify_stranger(saver, declared, object, &own, &root)) {
        add_to_census(saver, (tli_sighting){object, 0, 0, declared & 0xfffffff, TLI_STRANGER});
        return;
    }
    if (!own.of) {
        note_outsider(
            saver, (tli_known){declared ? tli_registry_class(saver->call.registry, declared) : NULL,
                               object, own.id});
        return;
    }
    assert(root.of);
    bool is_itself = root.object == object && root.of == own.of;
    if ((is_itself ? is_in_census
                   : note_known(saver, root.of->class_number, root.object) != NULL) ||
        note_by_bases(saver, root) || tli_failed(saver->call.error))
        return;
    bool may_be_wanted = saver->options.reachable || instant->phase < TLI_SETTLING ||
                         (saver->call.layer.state && !root.of->locate.of);
    /* A check reads it too, so that it shows whether that is safe. */
    if (!may_be_wanted && !saver->options.check_notices) {
        add_to_census(saver, tli_sighting_of(own, TLI_STRANGER, 0));
        return;
    }
    uint32_t n = take(saver, root, false);
    tli_sighting given = tli_sighting_of(root, TLI_TAKEN, n);
    given.address = object;
    if (n)
        tli_subject_at(instant, n)->is_stranger = tli_subject_at(instant, n)->had_notice = true;
    if (n && own.object == root.object && own.object != object)
        add_to_census(saver, given);
}

/* Whether the object may be one of those whose children are being written. */
static bool may_be_open(const tl_saver *saver, tl_object object)
{
    enum {
        MOST_TRIED = 64
    };
    for (size_t i = 0; i < TLI_MIN(saver->walk.open.count, MOST_TRIED); i++)
        if (saver->walk.open.items[i].known.object == object)
            return true;
    return saver->walk.open.count > MOST_TRIED;
}

bool tli_take_notice(tl_saver *saver, uint32_t declared, tl_object object)
{
    saver->instant->fuel = SIZE_MAX;
    if (saver->instant->walked && may_be_open(saver, object))
        note_listed(saver, saver->instant->walked - 1);
    const tli_sighting *seen = note_known(saver, declared, object);
    if (!tli_failed(saver->call.error) &&
        (!seen || (seen->standing == TLI_INSIDE &&
                   tli_registry_class(saver->call.registry, seen->class_number)->parent.of)))
        note_stranger(saver, declared, object, seen != NULL);
    return take_the_wanted(saver);
}
