#include "load/attach.h"

/* A turn is that of the child after the last turn's, in no slot, unless a note comes before it. */
typedef struct turn {
    tl_object object;      /* In a note, the index and the slot. */
    uint32_t hint;         /* Of its id. */
    uint32_t sequence;     /* Of creation. Zero if there is no object, and in a free record. */
    uint32_t class_number; /* Zero while the child is held. */
    uint32_t next;
} turn;

enum {
    NOTE = TLI_DROPPED + 1,
    TURNS_AHEAD = 12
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

static uint32_t append(tli_attacher *attacher, tli_family *line, turn added)
{
    uint32_t n = tli_pool_take(attacher->call->memory, &attacher->turns);
    if (!n)
        return 0;
    *turn_at(attacher, n) = added;
    *(line->first_turn ? &turn_at(attacher, line->last_turn)->next : &line->first_turn) = n;
    line->last_turn = n;
    attacher->turn_count++;
    return n;
}

static uint32_t add_turn(tli_attacher *attacher, uint32_t family, uint32_t index, uint32_t slot)
{
    tli_family *line = tli_family_at(&attacher->schedule->families, family);
    if (!line->first_turn) {
        line->first_index = index;
        line->first_slot = slot;
    } else if ((slot || line->has_gap) &&
               !append(attacher, line,
                       (turn){.object = (uint64_t)index << 32 | slot, .class_number = NOTE})) {
        return 0;
    }
    line->has_gap = false;
    return append(attacher, line, (turn){0});
}

uint32_t tli_reserve_turn(tli_attacher *attacher, tli_ancestor *parent, uint32_t slot)
{
    tli_schedule *schedule = attacher->schedule;
    uint32_t family = tli_cursor_keep(schedule->cursor, &schedule->families, parent);
    return family ? add_turn(attacher, family, parent->children, slot) : 0;
}

static void run_if_first(tli_attacher *attacher, uint32_t family, uint32_t n)
{
    if (tli_family_at(&attacher->schedule->families, family)->first_turn == n)
        attacher->line = family;
}

void tli_line_up(tli_attacher *attacher, const tli_ancestor *child, uint32_t n, uint32_t slot)
{
    uint32_t family = child[-1].family;
    if (!n && !(n = add_turn(attacher, family, child->index, slot)))
        return;
    turn *at = turn_at(attacher, n);
    attacher->lined_up += attacher->lined_up < UINT32_MAX;
    *at = (turn){child->object, tli_ids_hint(&attacher->schedule->queue.ids, child->id),
                 attacher->lined_up, child->class_number, at->next};
    attacher->unattached_class = NULL;
    run_if_first(attacher, family, n);
}

void tli_abandon_turn(tli_attacher *attacher, const tli_ancestor *parent, uint32_t n)
{
    if (n) {
        turn_at(attacher, n)->class_number = TLI_DROPPED;
        run_if_first(attacher, parent->family, n);
    } else if (parent->family) {
        tli_family_at(&attacher->schedule->families, parent->family)->has_gap = true;
    }
}

static void attach(tli_attacher *attacher, const tli_ancestor *parent, const tli_class *of,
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
static bool attach_first(tli_attacher *attacher, const tli_family *line, const turn *first)
{
    const tli_class *of = tli_registry_class(attacher->call->registry, first->class_number);
    attach(attacher, &line->ancestor, of, first->object, line->first_slot);
    return TLI_LIKELY(!tli_failed(attacher->call->error)) ||
           was_taken(attacher, &line->ancestor,
                     (tli_step){.class_name = of->description.name,
                                .id = tli_ids_recall(&attacher->schedule->queue.ids, first->hint,
                                                     first->object),
                                .index = line->first_index});
}

void tli_attach_next(tli_attacher *attacher)
{
    const tli_ancestor *due = attacher->due;
    if (due) {
        attacher->due = NULL;
        attach(attacher, due - 1, attacher->unattached_class, due->object, attacher->due_slot);
        tli_end_attach(attacher, due);
        return;
    }
    tli_family *line = tli_family_at(&attacher->schedule->families, attacher->line);
    uint32_t n = line->first_turn;
    turn *first = turn_at(attacher, n);
    /* A long line mostly lies in a row, and its objects were made long ago. */
    if (n + TURNS_AHEAD <= attacher->turns.last)
        TLI_PREFETCH(tl_pointer(turn_at(attacher, n + TURNS_AHEAD)->object));
    if (first->class_number <= TLI_MOST_CLASSES && !attach_first(attacher, line, first))
        return;
    bool is_note = first->class_number == NOTE;
    line->first_index = is_note ? (uint32_t)(first->object >> 32) : line->first_index + 1;
    line->first_slot = is_note ? (uint32_t)first->object : 0;
    line->first_turn = first->next;
    first->sequence = 0;
    tli_pool_give(&attacher->turns, n);
    if (--attacher->turn_count == 0) /* The next lines will lie in a row too. */
        attacher->lined_up = attacher->turns.last = attacher->turns.first_free = 0;
    if (!line->first_turn || !turn_at(attacher, line->first_turn)->class_number)
        attacher->line = 0;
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
