#include "load/attach.h"

/* A turn is that of the child after the last turn's, in no slot, unless a note comes before it. */
typedef struct turn {
    tl_object object;           /* In a note, the index and the slot. */
    uint32_t hint;              /* Of its id, or else its node's number if that fits. */
    uint32_t sequence;          /* Of creation. Zero if there is no object, and in a free record. */
    unsigned class_number : 31; /* Zero while the child is held. */
    unsigned has_id : 1;
    uint32_t next;
} turn;

enum {
    NOTE = TLI_DROPPED + 1,
    TURNS_AHEAD = 16
};

static turn *turn_at(const tli_attacher *attacher, uint32_t n)
{
    return TLI_POOL_AT(&attacher->turns, turn, n);
}

void tli_attacher_init(tli_attacher *attacher, tl_call *call, tli_schedule *schedule,
                       const tl_load_options *options)
{
    *attacher = (tli_attacher){
        .call = call, .schedule = schedule, .options = options, .turns = TLI_POOL(turn)};
}

TLI_INLINE turn *append(tli_attacher *attacher, tli_family *line)
{
    uint32_t n = tli_pool_take(attacher->call->memory, &attacher->turns);
    if (TLI_UNLIKELY(!n))
        return NULL;
    *(line->first_turn ? &turn_at(attacher, line->last_turn)->next : &line->first_turn) = n;
    line->last_turn = n;
    attacher->turn_count++;
    turn *added = turn_at(attacher, n);
    *added = (turn){0};
    return added;
}

static TLI_NOINLINE bool add_note(tli_attacher *attacher, tli_family *line, uint32_t index,
                                  uint32_t slot)
{
    line->has_gap = false;
    if (!line->first_turn) {
        line->first_index = index;
        line->first_slot = slot;
        return true;
    }
    turn *note = append(attacher, line);
    if (note)
        *note = (turn){.object = (uint64_t)index << 32 | slot, .class_number = NOTE};
    return note != NULL;
}

/* Null on failure. */
TLI_INLINE turn *add_turn(tli_attacher *attacher, tli_family *line, uint32_t index, uint32_t slot)
{
    bool follows = line->first_turn && !slot && !line->has_gap;
    return follows || add_note(attacher, line, index, slot) ? append(attacher, line) : NULL;
}

uint32_t tli_reserve_turn(tli_attacher *attacher, tli_ancestor *parent, uint32_t slot)
{
    tli_schedule *schedule = attacher->schedule;
    uint32_t family = tli_cursor_keep(schedule->cursor, &schedule->families, parent);
    tli_family *line = tli_family_at(&schedule->families, family);
    return family && add_turn(attacher, line, parent->children, slot) ? line->last_turn : 0;
}

void tli_line_up(tli_attacher *attacher, tli_family *line, const tli_ancestor *child, uint32_t n,
                 uint32_t slot)
{
    turn *at = n ? turn_at(attacher, n) : add_turn(attacher, line, child->index, slot);
    if (!at)
        return;
    attacher->lined_up += attacher->lined_up < UINT32_MAX;
    at->object = child->object;
    at->hint = child->id ? tli_ids_hint(&attacher->schedule->queue.ids, child->id)
               : child->number <= UINT32_MAX ? (uint32_t)child->number
                                             : 0;
    at->sequence = attacher->lined_up;
    at->class_number = child->class_number & INT32_MAX;
    at->has_id = child->id != 0;
    attacher->unattached_class = NULL;
    if (line->first_turn == n)
        attacher->line = line;
}

void tli_abandon_turn(tli_attacher *attacher, const tli_ancestor *parent, uint32_t n)
{
    if (!parent->family)
        return;
    tli_family *line = tli_family_at(&attacher->schedule->families, parent->family);
    line->has_gap |= !n;
    if (n)
        turn_at(attacher, n)->class_number = TLI_DROPPED;
    if (n && line->first_turn == n)
        attacher->line = line;
}

TLI_INLINE void attach(tli_attacher *attacher, const tli_ancestor *parent, const tli_class *of,
                       tl_object child, uint32_t slot)
{
    const tli_class *above =
        parent->layout ? tli_registry_class(attacher->call->registry, parent->class_number) : NULL;
    if (above && above->child_class)
        child += tli_class_part(of, above->child_class)->shift;
    tli_attach(attacher, above, parent->object, of, child, slot);
}

/* After an attach. False if the callback failed, in which case the child is still the attacher's.
 * One that cancels the load has taken the child all the same. */
static bool was_taken(tli_attacher *attacher, const tli_ancestor *parent, tli_step child)
{
    tl_error *error = attacher->call->error;
    if (!tli_failed(error) || error->status == TL_ERR_CANCELLED)
        return true;
    tli_error_path(error, &attacher->schedule->families, parent, child, tli_blamed(attacher->call));
    return false;
}

void tli_end_attach(tli_attacher *attacher, const tli_ancestor *child)
{
    const char *name = attacher->unattached_class->description.name;
    if (was_taken(attacher, child - 1,
                  (tli_step){name, child->id, child->number, child->index, false}))
        attacher->unattached_class = NULL;
}

/* False if the child is still the attacher's. */
TLI_INLINE bool attach_first(tli_attacher *attacher, const tli_family *line, const turn *first)
{
    const tli_class *of = tli_registry_class(attacher->call->registry, first->class_number);
    attach(attacher, &line->ancestor, of, first->object, line->first_slot);
    if (TLI_LIKELY(!tli_failed(attacher->call->error)))
        return true;
    tli_step child = {.class_name = of->description.name, .index = line->first_index};
    if (first->has_id)
        child.id = tli_ids_recall(&attacher->schedule->queue.ids, first->hint, first->object);
    else
        child.number = first->hint;
    return was_taken(attacher, &line->ancestor, child);
}

static void run_line(tli_attacher *attacher, tli_family *line, size_t most)
{
    turn *first = turn_at(attacher, line->first_turn);
    for (; most > 0 && !tli_failed(attacher->call->error); most--) {
        uint32_t n = line->first_turn;
        /* A long line mostly lies in a row, and its objects were made long ago. */
        if (n % TLI_PAGE_ITEMS < TLI_PAGE_ITEMS - 2 * TURNS_AHEAD &&
            n + TURNS_AHEAD <= attacher->turns.last) {
            TLI_PREFETCH(tl_pointer(first[TURNS_AHEAD].object));
            TLI_PREFETCH(&first[2 * (size_t)TURNS_AHEAD]);
        }
        if (first->class_number <= TLI_MOST_CLASSES && !attach_first(attacher, line, first))
            return;
        line->first_index++;
        line->first_slot = 0;
        if (TLI_UNLIKELY(first->class_number == NOTE)) {
            line->first_index = (uint32_t)(first->object >> 32);
            line->first_slot = (uint32_t)first->object;
        }
        line->first_turn = first->next;
        first->sequence = 0;
        tli_pool_give(&attacher->turns, n);
        if (--attacher->turn_count == 0) /* The next lines will lie in a row too. */
            attacher->lined_up = attacher->turns.last = attacher->turns.first_free = 0;
        if (!line->first_turn || !(first = turn_at(attacher, line->first_turn))->class_number) {
            attacher->line = NULL;
            return;
        }
    }
}

void tli_attach_some(tli_attacher *attacher, size_t most)
{
    const tli_ancestor *due = attacher->due;
    if (!due) {
        run_line(attacher, attacher->line, most);
        return;
    }
    attacher->due = NULL;
    attach(attacher, due - 1, attacher->unattached_class, due->object, attacher->due_slot);
    tli_end_attach(attacher, due);
}

/* ---- Discarding ---- */

static void discard(tli_attacher *attacher, const tli_class *of, tl_object object)
{
    tl_call *call = attacher->call;
    tl_kept_forget(attacher->options->kept, of->description.name, object);
    if (!of->discard.of)
        return;
    tli_call_begin(call, TLI_IN_OTHER, of, of->discard.of);
    of->discard.of->description.discard(call, call->user, object + of->discard.shift);
}

void tli_discard_newest(tli_attacher *attacher)
{
    const tli_class *of = attacher->unattached_class;
    attacher->unattached_class = NULL;
    if (of)
        discard(attacher, of, attacher->unattached);
}

static bool is_newer(const void *a, const void *b)
{
    return ((const turn *)a)->sequence > ((const turn *)b)->sequence;
}

/* The lines no longer matter, so the turns are sorted where they lie, with no memory to ask for.
 */
bool tli_discard_some(tli_attacher *attacher)
{
    tli_pool *turns = &attacher->turns;
    if (attacher->unattached_class) {
        tli_discard_newest(attacher);
        return true;
    }
    if (!tli_failed(attacher->call->error))
        return false;
    if (tli_heap_build_some(turns, &attacher->heap, is_newer))
        return true;
    if (attacher->heap.count == 0 || turn_at(attacher, 1)->sequence == 0)
        return false;
    turn newest = *turn_at(attacher, 1);
    tli_heap_pop(turns, &attacher->heap, is_newer);
    discard(attacher, tli_registry_class(attacher->call->registry, newest.class_number),
            newest.object);
    return true;
}
