#include "save/steps.h"

#include "base/platform.h"
#include "save/changes.h"
#include "save/identify.h"
#include "save/notices.h"
#include "save/order.h"
#include "save/walk.h"

enum {
    AHEAD = 16,
    TREE_LINES = 8,
    MANY_ROOTS = 1 << 12, /* Fewer are not worth a chore. */
    QUICK_PER_FUEL = 4    /* Roots that are indexed in the time of a node. */
};

static bool is_well(const tl_saver *saver)
{
    return !tli_failed(saver->call.error);
}

/* ---- Listing the roots ---- */

/* A late id is the address of its target here. */
static void read_late_ids(void *context, tli_logged_reference *references, const tli_late_id *late,
                          size_t count)
{
    const tl_saver *saver = context;
    const tli_census *census = &saver->instant->census;
    for (size_t i = 0; i < count + AHEAD; i++) {
        if (i < count) {
            tli_census_prefetch(census, references[late[i].reference].id);
            TLI_PREFETCH(tl_pointer(references[late[i].reference].id));
        }
        if (i < AHEAD)
            continue;
        tli_logged_reference *each = &references[late[i - AHEAD].reference];
        const tli_sighting *seen =
            tli_census_find(census, saver->call.registry, each->id, each->target);
        seen = seen && seen->standing != TLI_UNREAD ? seen : NULL;
        const tli_class *of = seen ? NULL : tli_registry_class(saver->call.registry, each->target);
        each->id =
            seen ? seen->id
                 : tli_load_bits((const char *)tl_pointer(each->id) + of->id_offset, of->id_size);
    }
}

static bool begin_instant(tl_saver *saver)
{
    if (saver->options.needs_first)
        return tli_fail(
            saver->call.error, TL_ERR_USAGE,
            "a save in steps keeps the order of its roots, so it cannot have needs_first");
    if (saver->writer->nodes)
        return tli_fail(saver->call.error, TL_ERR_USAGE,
                        "a save in steps must begin its trees before any is added");
    if (!(saver->instant = tli_allocate_zeroed(saver->call.memory, 1, sizeof *saver->instant)))
        return false;
    saver->instant->subjects = TLI_POOL(tli_subject);

    saver->instant->fuel = SIZE_MAX;
    saver->ids_stay = !saver->has_extras && !saver->options.check_notices;
    saver->writer->read_late_ids = read_late_ids;
    saver->writer->holder = saver;

    tli_packer_never_wait(&saver->writer->packer);
    tli_reserve_init(&saver->instant->reserve, &saver->writer->packer);
    saver->instant->census.reserve = &saver->instant->reserve.memory;
    return tli_restorer_watch(&saver->restorer);
}

static bool make_room(tli_memory *memory, tli_instant *instant, size_t more)
{
    size_t count = instant->roots.count;
    if (more <= instant->roots.capacity - count)
        return true;
    size_t capacity = TLI_MIN(count + TLI_MAX(more, count), SIZE_MAX / sizeof(tl_object));
    tl_object *larger = tli_allocate_large(memory, capacity * sizeof *larger);
    if (!larger)
        return false;
    if (count)
        memcpy(larger, instant->roots.items, count * sizeof *larger);
    tli_release_large(memory, instant->roots.items, instant->roots.capacity * sizeof *larger);
    instant->roots.items = larger;
    instant->roots.capacity = capacity;
    return true;
}

/* Returns the first of `count` new roots; null on failure. */
static tl_object *add_roots(tl_saver *saver, tli_root_run run, size_t count)
{
    tli_memory *memory = saver->call.memory;
    if (!saver->instant && !begin_instant(saver))
        return NULL;
    tli_instant *instant = saver->instant;
    assert(instant && (instant->runs.items || !instant->runs.capacity));
    if (instant->phase != TLI_LISTING)
        tli_fail(
            memory->error, TL_ERR_USAGE,
            "the instant that is saved has passed; give all trees before the first step or touch");
    else if (count > INT32_MAX - instant->roots.count)
        tli_fail(memory->error, TL_ERR_LIMIT, "a save in steps has fewer than 2^31 roots");
    tli_root_run *last = instant->runs.count ? &instant->runs.items[instant->runs.count - 1] : NULL;
    bool continues =
        last && last->class_number == run.class_number && !last->subject && !run.subject &&
        last->is_shared == run.is_shared &&
        (run.slot && last->slot ? strcmp(run.slot, last->slot) == 0 : run.slot == last->slot);
    if (!is_well(saver) || !make_room(memory, instant, count + 1) ||
        (!continues && !(tli_arena_adopt(memory, &saver->arena, &run.slot) &&
                         TLI_PUSH(memory, &instant->runs, run))))
        return NULL;
    if (count / 16 >= MANY_ROOTS)
        tli_reserve_stock(&instant->reserve);
    tl_object *first = instant->roots.items + instant->roots.count;

    instant->runs.items[instant->runs.count - 1].end = instant->roots.count += count;
    return first;
}

static bool take_and_list(tl_saver *saver, tli_root_run run, tl_object root, bool was_added)
{
    if (saver->instant->phase != TLI_LISTING)
        return add_roots(saver, run, 0) != NULL;
    tl_object *place = (run.subject = tli_take_at_once(saver, run.class_number, root))
                           ? add_roots(saver, run, 1)
                           : NULL;
    if (place) {
        *place = root;
        tli_subject_at(saver->instant, run.subject)->was_added = was_added;
        tli_subject_at(saver->instant, run.subject)->is_listed = true;
    }
    return is_well(saver);
}

bool tli_list_at_once(tl_saver *saver, uint32_t declared, tl_object root, const char *slot,
                      bool is_shared)
{
    return take_and_list(saver, (tli_root_run){0, slot, declared, 0, is_shared}, root, true);
}

TLI_INLINE tl_object pointer_at(const void *pointers, size_t index)
{
    return tli_load_bits((const char *)pointers + index * sizeof(void *), sizeof(void *));
}

static void begin_roots(tl_saver *saver, const char *class_name, const void *roots, size_t count,
                        bool are_pointers, tli_root_run run)
{
    if (!tli_enter_saver(saver))
        return;
    if (count && !roots) {
        tli_fail(saver->call.error, TL_ERR_USAGE, "the array of roots is null");
        count = 0;
    }
    tl_object *to =
        is_well(saver) && tli_call_class_number(&saver->call, class_name, &run.class_number)
            ? add_roots(saver, run, saver->options.check_notices ? 0 : count)
            : NULL;
    for (size_t i = 0; to && i < count; i++) {
        tl_object root = are_pointers ? pointer_at(roots, i) : ((const tl_object *)roots)[i];
        if (TLI_UNLIKELY(!root) && are_pointers && !tli_fail_null_root(saver))
            break;
        if (!saver->options.check_notices)
            to[i] = root;
        else if (!take_and_list(saver, run, root, false))
            break;
    }
    tli_leave_saver(saver);
}

void tl_saver_begin_trees(tl_saver *saver, const char *class_name, const void *roots, size_t count)
{
    begin_roots(saver, class_name, roots, count, true, (tli_root_run){0});
}

void tl_saver_begin_handles(tl_saver *saver, const char *class_name, const tl_object *roots,
                            size_t count)
{
    begin_roots(saver, class_name, roots, count, false, (tli_root_run){0});
}

void tl_saver_begin_roots(tl_saver *saver, const char *class_name, const tl_object *roots,
                          size_t count, const char *slot, bool is_shared)
{
    begin_roots(saver, class_name, roots, count, false,
                (tli_root_run){.slot = slot, .is_shared = is_shared});
}

/* ---- The work. Each phase does a little, and returns false once it is done. ---- */

static bool end_listing(tl_saver *saver)
{
    tli_instant *instant = saver->instant;
    size_t count = instant->roots.count;

    if (tli_census_plan(saver->call.memory, &instant->census, count))
        instant->subject_of =
            tli_allocate_large(saver->call.memory, count * sizeof *instant->subject_of);
    return false;
}

static void clear(tli_instant *instant, size_t most)
{
    size_t more = TLI_MIN(instant->roots.count - instant->prepared, most);
    memset(instant->subject_of + instant->prepared, 0, more * sizeof *instant->subject_of);
    instant->prepared += more;
    tli_census_clear(&instant->census, most);
}

static void clear_much(void *instant)
{
    clear(instant, (size_t)1 << TLI_SEGMENT_BITS);
}

static bool awaits(tl_saver *saver, uint64_t chore)
{
    return saver->instant->is_idle = !tli_packer_has_done(&saver->writer->packer, chore);
}

/* Fresh memory is slow at its first touch, so the jobs take that. The census has more cells than
 * there are roots. */
static bool prepare_some(tl_saver *saver)
{
    tli_instant *instant = saver->instant;
    tli_census *census = &instant->census;
    if (awaits(saver, instant->chore))
        return true;
    if (census->cleared == census->planned) {
        census->cells = census->planned;
        return false;
    }
    if (instant->roots.count < MANY_ROOTS ||
        !(instant->chore = tli_packer_delegate(&saver->writer->packer, clear_much, instant)))
        clear(instant, MANY_ROOTS);
    return true;
}

static const tli_root_run *next_run(tli_instant *instant)
{
    while (instant->runs.items[instant->run].end <= instant->next)
        instant->run++;
    return &instant->runs.items[instant->run];
}

static bool index_some(tl_saver *saver)
{
    tli_instant *instant = saver->instant;
    const tl_object *roots = instant->roots.items;
    size_t count = instant->roots.count;
    for (size_t left = QUICK_PER_FUEL * instant->fuel; left > 0 && instant->next < count; left--) {
        if (instant->next + 2 * (size_t)AHEAD < count)
            tli_census_prefetch(&instant->census, roots[instant->next + 2 * (size_t)AHEAD]);
        const tli_root_run *run = next_run(instant);
        tli_sighting root = {0, 0, (uint32_t)instant->next, run->class_number & 0xfffffff,
                             TLI_UNREAD};
        if (run->subject) {
            instant->subject_of[instant->next] = run->subject;
            root =
                tli_sighting_of(tli_subject_at(instant, run->subject)->root, TLI_LISTED, root.tree);
        }
        root.address = roots[instant->next++];
        tli_census_list(&instant->census, root);
    }
    return instant->next < count;
}

static bool settle_some(tl_saver *saver)
{
    tli_instant *instant = saver->instant;
    tli_census *census = &instant->census;
    for (; instant->fuel > 0 && instant->next < census->others.last; instant->fuel--) {
        if (instant->next + AHEAD < census->others.last)
            tli_census_prefetch(census,
                                tli_census_other(census, (uint32_t)instant->next + AHEAD)->address);
        const tli_sighting *early = tli_census_other(census, (uint32_t)++instant->next);
        size_t probes = 0;
        for (tli_sighting *cell;
             (cell = tli_census_next_root(census, saver->call.registry, early->address,
                                          early->class_number, &probes));)
            if (cell->standing == TLI_UNREAD)
                tli_settle_root(saver, cell, early);
    }
    return !(census->is_settled = instant->next == census->others.last);
}

static void replay_some(tl_saver *saver)
{
    tli_instant *instant = saver->instant;
    tli_subject *subject = tli_subject_at(instant, instant->replayed);
    do {
        saver->writer->out.has_opaque_bytes |= subject->held->has_opaque_bytes;
        instant->replay_at = tli_held_write_node(saver, instant->replay_at);
        saver->writer->out.has_opaque_bytes |= subject->held->has_opaque_bytes;
        instant->fuel -= instant->fuel > 0;
    } while (instant->replay_at && instant->replay_at < tli_held_end(subject->held) &&
             instant->fuel);
    if (instant->replay_at == tli_held_end(subject->held)) {
        instant->replayed = 0;
        if (!saver->options.check_notices) {
            tli_held_release(saver, subject->held);
            subject->held = NULL;
        }
    }
}

static void begin_replay(tl_saver *saver, uint32_t n, const char *slot, bool is_shared)
{
    tli_instant *instant = saver->instant;
    tli_subject *subject = tli_subject_at(instant, n);
    if (subject->is_written) {
        tli_fail(saver->call.error, TL_ERR_DUPLICATE, "it is in the list of roots twice");
        tli_error_place(saver->call.error, 0, subject->root.id, subject->root.of->description.name,
                        NULL);
    } else if (tli_begin_root(saver) && tli_held_take_effect(saver, subject->held)) {
        subject->is_written = true;
        instant->replayed = n;
        instant->replay_at = tli_held_nodes(subject->held);
        saver->root_slot = slot;
        saver->root_is_shared = is_shared;
        replay_some(saver);
        saver->root_slot = NULL;
        saver->root_is_shared = false;
    }
}

/* Writes a tree that is in the save for a reference's sake, all at once. */
static void write_referred(tl_saver *saver, tli_known known, bool is_shared)
{
    tli_instant *instant = saver->instant;
    const char *slot = is_shared ? TLI_SLOT_SHARED : NULL;
    const tli_sighting *seen =
        tli_census_find_whole(&instant->census, saver->call.registry, known.of, known.object);
    if (!seen && !is_shared && tli_find_reached_root(saver, &known))
        seen =
            tli_census_find_whole(&instant->census, saver->call.registry, known.of, known.object);
    uint32_t n = !seen ? 0
                 : seen->standing == TLI_TAKEN || (seen->standing == TLI_INSIDE && !is_shared)
                     ? seen->tree
                     : 0;
    size_t fuel = instant->fuel;
    uint64_t nodes = saver->writer->nodes;
    instant->fuel = SIZE_MAX;
    if (n && !tli_subject_at(instant, n)->is_listed && !tli_subject_at(instant, n)->is_written) {
        begin_replay(saver, n, slot, is_shared);
    } else if (!seen && is_well(saver) &&
               tli_census_add(&instant->census, saver->call.registry,
                              tli_sighting_of(known, TLI_INSIDE, 0))) {
        tli_write_in_slot(saver, known, slot, is_shared);
    }
    instant->fuel = fuel - (size_t)TLI_MIN(fuel, saver->writer->nodes - nodes + 1);
}

/* A root's descendants often follow it in memory. */
TLI_INLINE void prefetch_tree(tl_object tree, size_t lines)
{
    for (size_t line = 0; line < lines; line++)
        TLI_PREFETCH(tl_pointer(tree + line * 64));
}

TLI_INLINE void prefetch_roots(const tl_saver *saver)
{
    const tli_instant *instant = saver->instant;
    if (instant->next + AHEAD >= instant->roots.count)
        return;
    uint32_t far = instant->subject_of[instant->next + AHEAD];
    uint32_t near = instant->subject_of[instant->next + AHEAD / 2];
    if (far - 1 < TLI_NO_TREE - 1)
        TLI_PREFETCH(tli_subject_at(instant, far));
    tl_object tree = near - 1 < TLI_NO_TREE - 1 ? tl_object_of(tli_subject_at(instant, near)->held)
                                                : instant->roots.items[instant->next + AHEAD / 2];
    prefetch_tree(tree, TREE_LINES);
}

/* References may come by any of its addresses. */
static void learn_addresses(tl_saver *saver, size_t index, tli_known root)
{
    tli_instant *instant = saver->instant;
    size_t probes = 0;
    for (tli_sighting *cell;
         (cell = tli_census_next_root(&instant->census, saver->call.registry,
                                      instant->roots.items[index], 0, &probes));)
        if (cell->standing == TLI_UNREAD && cell->tree == index)
            tli_read_root(saver, cell, root);
}

static void write_next_root(tl_saver *saver)
{
    tli_instant *instant = saver->instant;
    prefetch_roots(saver);
    const tli_root_run *run = next_run(instant);
    size_t index = instant->next++;
    uint32_t subject = instant->subject_of[index];
    tli_known root;
    instant->fuel--;
    if (subject) {
        if (subject != TLI_NO_TREE)
            begin_replay(saver, subject, run->slot, run->is_shared);
        return;
    }
    if (!tli_identify(saver, run->class_number, instant->roots.items[index], false, &root)) {
        tli_error_prepend(saver->call.error, "root %zu: ", index);
        return;
    }
    if (root.of && root.object != instant->roots.items[index])
        learn_addresses(saver, index, root);
    if (root.of && tli_write_in_slot(saver, root, run->slot, run->is_shared) &&
        saver->walk.open.count)
        instant->walked = index + 1;
}

/* The tree that is half written, and the shared objects of the last. False if there are none. */
static bool go_on(tl_saver *saver)
{
    tli_instant *instant = saver->instant;
    tli_identities *met = &saver->identities;
    if (instant->replayed)
        replay_some(saver);
    else if (instant->walked)
        instant->walked = tli_walk_on(saver) && saver->walk.open.count ? instant->walked : 0;
    else if (met->shared_written < met->shared.count)
        write_referred(saver, met->shared.items[met->shared_written++], true);
    else
        return false;
    return true;
}

static bool write_some(tl_saver *saver)
{
    tli_instant *instant = saver->instant;
    while (instant->fuel > 0 && is_well(saver)) {
        if (go_on(saver))
            continue;
        if (instant->next == instant->roots.count)
            return tli_write_kept_roots(saver), false;
        write_next_root(saver);
    }
    return true;
}

static bool write_the_rest(tl_saver *saver)
{
    tli_identities *met = &saver->identities;
    if (go_on(saver))
        return true;
    if (met->reached_written == met->reached.count)
        return false;
    write_referred(saver, met->reached.items[met->reached_written++], false);
    return true;
}

static bool compare_some(tl_saver *saver)
{
    tli_instant *instant = saver->instant;
    if (!saver->options.check_notices || instant->next == instant->subjects.last)
        return tli_writer_read_late_ids(saver->writer), false;
    tli_subject *subject = tli_subject_at(instant, (uint32_t)++instant->next);
    instant->fuel = SIZE_MAX;
    if (!subject->had_notice && subject->is_written && !subject->was_added)
        tli_check_unchanged(saver, subject);
    subject->had_notice = true;
    instant->fuel = 0;
    return true;
}

bool tli_instant_release_some(tl_saver *saver)
{
    enum {
        AT_ONCE = 256
    };
    tli_memory *memory = saver->call.memory;
    tli_instant *instant = saver->instant;
    tli_end_walk(saver);
    if (awaits(saver, saver->writer->packer.last_chore))
        return true;
    for (size_t left = AT_ONCE; instant->freed < instant->subjects.last; left--) {
        if (left == 0)
            return true;
        tli_held_release(saver, tli_subject_at(instant, ++instant->freed)->held);
    }
    if (tli_pool_release_page(&instant->reserve.memory, &instant->subjects) ||
        tli_census_release_some(memory, &instant->census) ||
        tli_reserve_release_some(&instant->reserve) ||
        tli_identities_release_some(memory, &saver->identities))
        return true;
    if (instant->subject_of) {
        tli_release_large(memory, instant->subject_of,
                          instant->roots.count * sizeof *instant->subject_of);
        instant->subject_of = NULL;
        return true;
    }
    tli_release_large(memory, instant->roots.items, instant->roots.capacity * sizeof(tl_object));
    instant->roots.items = NULL;
    TLI_ARRAY_RELEASE(memory, &instant->runs);
    TLI_ARRAY_RELEASE(memory, &instant->draft);
    TLI_ARRAY_RELEASE(memory, &instant->wanted);
    tli_walk_release(memory, &instant->spare_walk);
    return false;
}

static bool end_some(tl_saver *saver)
{
    saver->instant->fuel = 0;
    return tli_end_some(saver);
}

static void work(tl_saver *saver, size_t fuel)
{
    static bool (*const phases[])(tl_saver *) = {
        end_listing,  prepare_some, index_some,
        settle_some,  write_some,   write_the_rest,
        compare_some, end_some,     tli_instant_release_some};
    tli_instant *instant = saver->instant;
    instant->fuel = fuel;
    if (!is_well(saver) && instant->phase < TLI_FREEING) {
        instant->phase = TLI_FREEING;
    } else if (!phases[instant->phase](saver)) {
        instant->phase = (tli_instant_phase)(instant->phase + 1);
        instant->next = instant->run = 0;
    }
}

static void finish_steps(tl_saver *saver)
{
    enum {
        PLENTY = 256
    };
    while (saver->instant->phase != TLI_OVER) {
        work(saver, PLENTY);
        if (saver->instant->is_idle)
            tli_packer_collect(&saver->writer->packer, 0);
        tli_packer_keep_pace(&saver->writer->packer, true);
    }
}

/* As in a load, the clock is read after more nodes while they prove quick. */
static void work_for(tl_saver *saver, uint64_t nanoseconds)
{
    enum {
        MOST_FUEL = 256,
        QUICK = 1000 /* ns a node */
    };
    uint64_t start = tli_now();
    uint64_t before = start;
    for (size_t fuel = 1; saver->instant->phase != TLI_OVER &&
                          (saver->instant->phase >= TLI_FREEING || !is_well(saver) ||
                           tli_packer_keep_pace(&saver->writer->packer, false));) {
        work(saver, fuel);
        uint64_t now = tli_now();
        if (now - start >= nanoseconds || saver->instant->is_idle)
            return;
        fuel = now - before <= QUICK * fuel ? TLI_MIN(2 * fuel, MOST_FUEL) : TLI_MAX(fuel / 4, 1);
        before = now;
    }
}

/* ---- The game's calls ---- */

tl_status tl_saver_step(tl_saver *saver, uint32_t microseconds)
{
    if (saver && !saver->instant && !saver->writer->ended)
        tli_fail(saver->call.error, TL_ERR_USAGE,
                 "a save in steps must begin its trees before the first step");
    return tli_step_saver(saver, microseconds);
}

tl_status tli_step_saver(tl_saver *saver, uint32_t microseconds)
{
    if (!saver)
        return TL_ERR_MEMORY;
    if (saver->busy)
        return tli_enter_saver(saver), saver->call.error->status;
    (void)tli_packer_is_forsaken(&saver->writer->packer);
    if (saver->instant && saver->instant->phase != TLI_OVER) {
        tli_check_registry(saver);
        saver->busy = true;
        saver->call.stack = (uintptr_t)&saver;
        if (microseconds == TL_NO_DEADLINE)
            finish_steps(saver);
        else
            work_for(saver, (uint64_t)microseconds * 1000);
        tli_leave_saver(saver);
        if (microseconds != TL_NO_DEADLINE)
            return TL_MORE;
    }
    tli_conclude(saver);
    return tli_writer_poll(saver->writer, microseconds == TL_NO_DEADLINE);
}

/* False if there is nothing to take notice of. If not, leave the saver again. */
static bool begin_notices(tl_saver *saver, const char *class_name, uint32_t *number)
{
    if (!tli_enter_saver(saver))
        return false;
    if (saver->instant->phase == TLI_LISTING)
        work(saver, 0);
    saver->busy = tli_call_class_number(&saver->call, class_name, number) &&
                  (*number || saver->options.identify ||
                   tli_fail(saver->call.error, TL_ERR_USAGE,
                            "a notice names no class, and the options have no `identify`"));
    return saver->busy;
}

static bool takes_notices(const tl_saver *saver)
{
    return saver && saver->instant && saver->instant->phase < TLI_ENDING;
}

void tl_saver_touch_handle(tl_saver *saver, const char *class_name, tl_object root)
{
    uint32_t number;
    if (!takes_notices(saver))
        return;
    tli_census_prefetch(&saver->instant->census, root);
    if (begin_notices(saver, class_name, &number)) {
        tli_take_notice(saver, number, root);
        tli_leave_saver(saver);
    }
}

void tl_saver_touch(tl_saver *saver, const char *class_name, const void *root)
{
    if (root)
        tl_saver_touch_handle(saver, class_name, tl_object_of(root));
}

void tl_saver_touch_trees(tl_saver *saver, const char *class_name, const void *roots, size_t count)
{
    uint32_t number;
    if (!takes_notices(saver) || !begin_notices(saver, class_name, &number))
        return;
    if (count && !roots) {
        tli_fail(saver->call.error, TL_ERR_USAGE, "the array of roots is null");
        count = 0;
    }
    const tli_census *census = &saver->instant->census;
    for (size_t i = 0; i < count + 2 * (size_t)AHEAD && is_well(saver); i++) {
        if (i < count) {
            tli_census_prefetch(census, pointer_at(roots, i));
            tli_census_prefetch_other(census, pointer_at(roots, i));
        }
        if (i - AHEAD < count) {
            tl_object root = pointer_at(roots, i - AHEAD);
            const tli_sighting *cell =
                tli_census_next_root(census, saver->call.registry, root, 0, &(size_t){0});
            if (!cell || cell->standing == TLI_UNREAD)
                prefetch_tree(root,
                              !cell || cell->tree >= saver->instant->next || !census->is_settled
                                  ? TREE_LINES
                                  : 1);
        }
        if (i - 2 * (size_t)AHEAD < count && pointer_at(roots, i - 2 * (size_t)AHEAD))
            tli_take_notice(saver, number, pointer_at(roots, i - 2 * (size_t)AHEAD));
    }
    tli_leave_saver(saver);
}

double tl_saver_progress(tl_saver *saver)
{
    tli_instant *instant = saver ? saver->instant : NULL;
    if (!saver || !is_well(saver))
        return instant ? instant->progress : 0;
    if (saver->writer->ended && !saver->writer->packer.in_flight)
        return 1;
    if (!instant || instant->phase < TLI_INDEXING)
        return 0;
    double share = (double)instant->next / (double)(instant->roots.count + 1);
    instant->progress = instant->phase == TLI_INDEXING   ? 0.1 * share
                        : instant->phase == TLI_SETTLING ? 0.1
                        : instant->phase == TLI_WRITING  ? 0.1 + 0.85 * share
                                                         : 0.95;
    return instant->progress;
}
