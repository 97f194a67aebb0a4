#include "load/attach.h"

typedef struct turn {
    tl_object object;
    uint64_t id;
    uint64_t sequence;     /* Of creation. Zero if there is no object, and in a free record. */
    uint32_t class_number; /* Zero while the child is held. */
    uint32_t slot;
    uint32_t index;
    uint32_t next;
} turn;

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

static uint32_t add_turn(tli_attacher *attacher, uint32_t family)
{
    uint32_t n = family ? tli_pool_take(attacher->call->memory, &attacher->turns) : 0;
    if (!n)
        return 0;
    tli_family *line = tli_family_at(&attacher->schedule->families, family);
    *turn_at(attacher, n) = (turn){0};
    *(line->first_turn ? &turn_at(attacher, line->last_turn)->next : &line->first_turn) = n;
    line->last_turn = n;
    return n;
}

uint32_t tli_reserve_turn(tli_attacher *attacher, tli_ancestor *parent)
{
    tli_schedule *schedule = attacher->schedule;
    return add_turn(attacher, tli_cursor_keep(schedule->cursor, &schedule->families, parent));
}

static void run_if_first(tli_attacher *attacher, uint32_t family, uint32_t n)
{
    if (tli_family_at(&attacher->schedule->families, family)->first_turn == n)
        attacher->line = family;
}

void tli_line_up(tli_attacher *attacher, const tli_ancestor *child, uint32_t n, uint32_t slot)
{
    uint32_t family = child[-1].family;
    if (!n && !(n = add_turn(attacher, family)))
        return;
    turn *at = turn_at(attacher, n);
    *at = (turn){child->object, child->id, ++attacher->lined_up, child->class_number, slot,
                 child->index,  at->next};
    attacher->unattached_class = NULL;
    run_if_first(attacher, family, n);
}

void tli_abandon_turn(tli_attacher *attacher, const tli_ancestor *parent, uint32_t n)
{
    if (!n)
        return;
    turn_at(attacher, n)->class_number = TLI_DROPPED;
    run_if_first(attacher, parent->family, n);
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
    if (first->next)
        TLI_PREFETCH(turn_at(attacher, first->next));
    if (first->class_number != TLI_DROPPED) {
        const tli_class *of = tli_registry_class(attacher->call->registry, first->class_number);
        attach(attacher, &line->ancestor, of, first->object, first->slot);
        if (!was_taken(attacher, &line->ancestor,
                       (tli_step){.class_name = of->description.name,
                                  .id = first->id,
                                  .index = first->index}))
            return;
    }
    line->first_turn = first->next;
    first->sequence = 0;
    tli_pool_give(&attacher->turns, n);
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
