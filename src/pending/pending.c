/* The schedule for callers of the pull reader: it goes by the needs that the file marks. */
#include "pending/schedule.h"
#include "references/faults.h"

enum {
    MADE = 0,
    SKIPPED = 1
};

struct tl_pending {
    tli_schedule schedule;
    tl_status status;
    tli_ancestor *parent; /* Of the node that was given, until the next is asked for. */
    uint64_t index;
    bool answered;
};

tl_pending *tl_pending_open(tl_reader *reader, const tl_pending_options *given)
{
    tl_pending *pending = reader ? tli_allocate_zeroed(&reader->memory, 1, sizeof *pending) : NULL;
    if (!pending)
        return NULL;
    tl_pending_options options;
    TLI_COPY_SIZED(tl_pending_options, &options, given, &reader->error);
    tli_schedule_init(&pending->schedule, reader, options.hold_budget, options.scratch);
    pending->schedule.on_release = options.on_release;
    pending->schedule.user = options.user;
    pending->status = TL_MORE;
    pending->answered = true;
    if (reader->section >= TLI_IN_BODY)
        tli_fail(&reader->error, TL_ERR_USAGE,
                 "tl_pending_open takes a reader that has given no node");
    return pending;
}

static tl_error *error_of(const tl_pending *pending)
{
    return &pending->schedule.reader->error;
}

static bool usable(const tl_pending *pending)
{
    return pending && !tli_failed(error_of(pending));
}

static bool may_answer(const tl_pending *pending)
{
    return usable(pending) && (!pending->answered || tli_fail(error_of(pending), TL_ERR_USAGE,
                                                              "no node awaits an answer"));
}

/* The claim of the current node, which has been taken. Providing an id may have moved it. */
static tli_cell claim_of(const tli_schedule *schedule)
{
    uint64_t id = schedule->cursor->head->id;
    return id ? tli_ids_find(&schedule->queue.ids, id) : (tli_cell){NULL, NULL};
}

void tl_pending_made(tl_pending *pending, tl_object object)
{
    if (!may_answer(pending))
        return;
    tli_schedule *schedule = &pending->schedule;
    pending->answered = true;
    tli_schedule_made(schedule, pending->parent, claim_of(schedule), MADE, object,
                      schedule->cursor->head->layout->shape.ready_after_children);
}

static void skip(tli_schedule *schedule, tli_ancestor *parent)
{
    tli_cell cell = claim_of(schedule);
    tli_schedule_pass(schedule, parent, SKIPPED, 0);
    if (cell.tag)
        tli_queue_settle(&schedule->queue, cell, TLI_GONE, 0);
}

void tl_pending_skip(tl_pending *pending)
{
    if (!may_answer(pending))
        return;
    pending->answered = true;
    skip(&pending->schedule, pending->parent);
}

/* Notes a need that is not ready, or fails if it never will be. */
static bool require(tli_schedule *schedule, uint64_t id, bool weak, const char *field)
{
    uint32_t class_number;
    tl_object object;
    tli_answer answer = tli_schedule_find(schedule, id, &class_number, &object);
    if (answer == TLI_NOT_YET)
        return tli_schedule_wait(schedule, id);
    if (answer == TLI_FOUND || weak)
        return true;
    tli_fail_missing(&schedule->reader->error, id);
    tli_schedule_place_error(schedule, &schedule->reader->error, field);
    tli_schedule_explain(schedule);
    while (tli_schedule_explain_some(schedule))
        continue;
    return false;
}

bool tl_pending_hold(tl_pending *pending, uint64_t id)
{
    if (!may_answer(pending) || id == 0 || !require(&pending->schedule, id, false, NULL) ||
        pending->schedule.waits.count == 0)
        return false;
    pending->answered = true;
    return tli_schedule_hold(&pending->schedule, pending->parent, 0, false);
}

/* True if the current node can be given; otherwise it has been dealt with, or has failed. */
static bool admit(tli_schedule *schedule, tli_ancestor *parent)
{
    const tli_cursor *cursor = schedule->cursor;
    const tli_node_head *head = cursor->head;
    tl_error *error = &schedule->reader->error;
    if (head->id && !tli_schedule_claim(schedule, head->id, cursor->number).tag) {
        tli_schedule_fail_duplicate(schedule, error, head->id);
        tli_schedule_place_error(schedule, error, NULL);
        return false;
    }
    if (parent->class_number == SKIPPED) {
        skip(schedule, parent);
        return false;
    }
    const tl_reference *need;
    for (uint32_t i = 0; (need = tli_cursor_next_need(cursor, &i));)
        if (!require(schedule, need->id, need->type == TL_TYPE_WEAK_NEED,
                     head->layout->shape.fields[need->field].name))
            return false;
    if (schedule->waits.count == 0)
        return true;
    tli_schedule_hold(schedule, parent, 0, true);
    return false;
}

bool tl_pending_next(tl_pending *pending, const tl_node **node)
{
    *node = NULL;
    if (!usable(pending))
        return false;
    if (!pending->answered)
        tl_pending_made(pending, 0);
    tli_schedule *schedule = &pending->schedule;
    pending->parent = NULL;
    pending->status = TL_MORE;
    while (pending->status == TL_MORE && usable(pending)) {
        const tli_cursor *cursor = schedule->cursor;
        if (cursor->head == cursor->end) {
            pending->status = tli_schedule_advance(schedule);
            continue;
        }
        tli_ancestor *parent = tli_schedule_enter(schedule);
        if (parent && admit(schedule, parent)) {
            pending->parent = parent;
            pending->index = parent->children;
            pending->answered = false;
            *node =
                tli_node_show(&schedule->reader->node, cursor->batch, cursor->head, cursor->number);
            return true;
        }
    }
    return false;
}

bool tl_pending_parent(const tl_pending *pending, tl_object *object)
{
    bool has_parent = usable(pending) && pending->parent && pending->parent->layout;
    *object = has_parent ? pending->parent->object : 0;
    return has_parent;
}

uint64_t tl_pending_index(const tl_pending *pending)
{
    return pending ? pending->index : 0;
}

bool tl_pending_find(const tl_pending *pending, uint64_t id, tl_object *object)
{
    uint32_t class_number;
    if (usable(pending) && id && pending->schedule.stage != TLI_STARTING &&
        tli_schedule_find(&pending->schedule, id, &class_number, object) == TLI_FOUND)
        return true;
    *object = 0;
    return false;
}

void tl_pending_provide(tl_pending *pending, uint64_t id, tl_object object)
{
    if (usable(pending))
        tli_schedule_offer(&pending->schedule, (tli_offer){id, object, MADE, TLI_READY}, true);
}

void tl_pending_decline(tl_pending *pending, uint64_t id)
{
    if (usable(pending))
        tli_schedule_offer(&pending->schedule, (tli_offer){.id = id, .state = TLI_GONE}, true);
}

size_t tl_pending_awaited(tl_pending *pending, uint64_t *ids, size_t capacity)
{
    return usable(pending) ? tli_schedule_awaited(&pending->schedule, ids, capacity) : 0;
}

const tl_stats *tl_pending_stats(tl_pending *pending)
{
    static const tl_stats none;
    return pending ? tli_schedule_stats(&pending->schedule) : &none;
}

tl_status tl_pending_status(const tl_pending *pending)
{
    return !pending ? TL_ERR_MEMORY : usable(pending) ? pending->status : error_of(pending)->status;
}

bool tl_pending_close(tl_pending *pending, tl_error *error)
{
    if (!pending)
        return tli_error_report(NULL, error);
    tl_reader *reader = pending->schedule.reader;
    while (tli_schedule_release_block(&pending->schedule))
        continue;
    tli_release(&reader->memory, pending, sizeof *pending);
    return tli_error_report(&reader->error, error);
}
