/* One node, from its needs to its object. This is the hot path: whatever is not the common case is
 * handed to the general code in the other files. */
#include "objects/loader.h"
#include "requests/faults.h"

const char *tli_loader_field_name(const tl_loader *loader, uint32_t field)
{
    const tli_member *member = loader->plan->matches[field].member;
    return member ? member->field.name : tli_loader_head(loader)->layout->shape.fields[field].name;
}

static TLI_NOINLINE tli_plan *make_plan(tl_loader *loader, const tli_layout *layout)
{
    tl_call *call = &loader->call;
    const char *name = layout->shape.class_name;
    uint32_t kind = tl_registry_find(call->registry, name);
    const tli_class *of = kind ? tli_registry_class(call->registry, kind) : NULL;
    tl_unknown policy = loader->options.unknown_classes;
    if (of && !of->create.of)
        tli_fail(call->error, TL_ERR_UNKNOWN, "class %s has no `create`, so it cannot be loaded",
                 name);
    else if (!of && call->registry && policy != TL_UNKNOWN_SKIP && policy != TL_UNKNOWN_KEEP)
        tli_fail(call->error, TL_ERR_UNKNOWN, "the game does not know class \"%.63s\"", name);
    while (loader->read_in.count < layout->shape.field_count &&
           TLI_PUSH(call->memory, &loader->read_in, 0))
        continue;
    tli_plan *plan = tli_failed(call->error) ? NULL
                                             : tli_plan_make(call->memory, &loader->arena,
                                                             call->registry, of, &layout->shape);
    if (plan && !of && call->registry)
        plan->kind = policy == TL_UNKNOWN_KEEP ? TLI_KEPT : TLI_SKIPPED;
    loader->plans.items[layout->number] = plan;
    return plan;
}

/* ---- Needs ---- */

TLI_INLINE bool find_ready(const tl_loader *loader, uint64_t id, uint32_t target, tl_object *object)
{
    tli_cell cell = tli_ids_find(&loader->schedule.queue.ids, id);
    if (!cell.tag)
        return false;
    *object = *cell.value;
    if (TLI_LIKELY(*cell.tag == tli_ready_tag(target)))
        return true;
    return tli_cell_state(cell) == TLI_READY && tli_cell_kind(cell) <= TLI_MOST_CLASSES &&
           tli_cast(loader->call.registry, tli_cell_kind(cell), target, object);
}

TLI_INLINE void find_direct_needs(tl_loader *loader, const tli_plan *plan, const uint64_t *cells,
                                  tl_object *found)
{
    for (uint32_t i = 0; i < plan->need_count; i++) {
        const tli_op *op = &plan->ops[i];
        uint64_t id = cells[op->field];
        if (id && !find_ready(loader, id, op->target, &found[i]) &&
            !tli_require(loader, id, op->target, false, &found[i]) && loader->aside)
            tli_blame(&loader->call, op->member->field.name);
    }
}

/* ---- Fields ---- */

static TLI_NOINLINE bool move_generally(tl_loader *loader, const tli_op *op, void *base)
{
    tl_value value = tl_node_field(tli_loader_node(loader), op->field);
    tli_get(loader, value, &op->member->field, base);
    return tli_call_ok(&loader->call) || tli_blame(&loader->call, op->member->field.name);
}

/* False if it does not fit. */
TLI_INLINE bool store_target(const tli_op *op, void *at, uint64_t id, tl_object object)
{
    const tl_field *field = &op->member->field;
    uint64_t bits = !id ? field->null_value : field->as == TL_AS_ID ? id : object;
    tli_store_bits(at, op->size == 8 ? 8 : 4, bits);
    return op->size == 8 || bits <= UINT32_MAX || !id;
}

static bool move_chars(const tli_op *op, const tli_batch *batch, char *at, uint64_t cell)
{
    const uint8_t *text = batch->bytes.items + (cell >> 32);
    size_t size = (uint32_t)cell;
    if (size >= op->size || memchr(text, 0, size))
        return false;
    memcpy(at, text, size);
    memset(at + size, 0, op->size - size);
    return true;
}

static TLI_NOINLINE bool learn_enum(tl_loader *loader, const tli_op *op, char *base, uint64_t name)
{
    if (!move_generally(loader, op, base))
        return false;
    op->remembered[name % TLI_REMEMBERED_NAMES] =
        (tli_remembered){name + 1, tli_load_bits(base + op->offset, op->size)};
    return true;
}

TLI_INLINE bool move_fields(tl_loader *loader, const tli_plan *plan, const tli_batch *batch,
                            const uint64_t *cells, const tl_object *found, char *base)
{
    const tli_op *end = plan->ops + plan->op_count;
    for (const tli_op *op = plan->ops; op < end; op++) {
        uint64_t cell = cells[op->field];
        char *at = base + op->offset;
        bool moved = cell - op->least <= op->range;
        tl_object target = 0;
        switch (op->move) {
        case TLI_MOVE_8:
            tli_store_bits(at, 1, cell);
            break;
        case TLI_MOVE_16:
            tli_store_bits(at, 2, cell);
            break;
        case TLI_MOVE_32:
            tli_store_bits(at, 4, cell);
            break;
        case TLI_MOVE_64:
            tli_store_bits(at, 8, cell);
            break;
        case TLI_MOVE_CHARS:
            moved = move_chars(op, batch, at, cell);
            break;
        case TLI_MOVE_ENUM: {
            const tli_remembered *known = &op->remembered[cell % TLI_REMEMBERED_NAMES];
            if (TLI_LIKELY(known->name == cell + 1))
                tli_store_bits(at, op->size, known->value);
            else if (!learn_enum(loader, op, base, cell))
                return false;
            break;
        }
        case TLI_MOVE_NEED:
            moved = store_target(op, at, cell, cell ? found[op - plan->ops] : 0);
            break;
        case TLI_MOVE_LINK:
            if (cell &&
                (loader->options.delay_links || !find_ready(loader, cell, op->target, &target))) {
                store_target(op, at, 0, 0);
                if (!tli_defer_direct_link(loader, op, cell))
                    return false;
            } else {
                moved = store_target(op, at, cell, target);
            }
            break;
        default:
            moved = false;
        }
        if (TLI_UNLIKELY(!moved) && !move_generally(loader, op, base))
            return false;
    }
    return true;
}

static TLI_NOINLINE bool move_present_fields(tl_loader *loader, const tli_plan *plan, void *base)
{
    for (uint32_t i = 0; i < plan->op_count; i++)
        if (!move_generally(loader, &plan->ops[i], base))
            return false;
    return true;
}

static bool check_closed(tl_loader *loader)
{
    if (loader->levels.count) {
        if (tli_call_ok(&loader->call))
            tli_fail(loader->call.error, TL_ERR_USAGE,
                     "a container is still open; close it with tl_visit_end");
        tli_blame(&loader->call, tli_loader_field_name(loader, loader->levels.items->field));
    }
    loader->levels.count = loader->pairs.count = 0;
    loader->call.was = NULL;
    return tli_call_ok(&loader->call);
}

static TLI_NOINLINE bool visit_and_migrate(tl_loader *loader, const tli_plan *plan)
{
    tl_call *call = &loader->call;
    const tli_class *of = plan->of;
    loader->guess = plan->op_count;
    for (size_t i = 0; of->visits && i < of->part_count; i++) {
        const tli_part *part = &of->parts[i];
        if (!part->of->description.visit)
            continue;
        tli_call_begin(call, TLI_IN_VISIT, of, part->of);
        part->of->description.visit(call, call->user, loader->object + part->shift);
        if (!check_closed(loader))
            return false;
    }
    for (size_t i = 0; plan->migrates && i < of->part_count; i++) {
        const tl_class *part = &of->parts[i].of->description;
        if (!part->migrate || plan->saved_versions[i] == part->version)
            continue;
        tli_call_begin(call, TLI_IN_MIGRATE, of, of->parts[i].of);
        part->migrate(call, call->user, loader->object + of->parts[i].shift,
                      plan->saved_versions[i]);
        if (!tli_call_ok(call))
            return false;
    }
    return true;
}

TLI_INLINE bool fill(tl_loader *loader, const tli_plan *plan, const tli_batch *batch,
                     const tli_head *head, const tl_object *found)
{
    tl_call *call = &loader->call;
    const tli_class *of = plan->of;
    if (of->member_count || of->id_size) {
        char *base = loader->base = tli_call_locate(call, of, loader->object);
        if (!base)
            return false;
        if (of->id_size && head->id > tli_mask(of->id_size))
            return tli_fail(call->error, TL_ERR_RANGE, "the id does not fit its field of 32 bits");
        if (of->id_size)
            tli_store_bits(base + of->id_offset, of->id_size, head->id);
        if (!(TLI_UNLIKELY(head->has_absent)
                  ? move_present_fields(loader, plan, base)
                  : move_fields(loader, plan, batch, batch->cells.items + head->cells, found,
                                base)))
            return false;
        loader->base = NULL;
    }
    return (!(of->visits || plan->migrates) || visit_and_migrate(loader, plan)) &&
           (!plan->has_strangers || tli_settle_strangers(loader));
}

/* ---- The node ---- */

/* Without a registry, links are only checked. */
static bool check_links(tl_loader *loader, const tli_batch *batch, const tli_head *head)
{
    for (uint32_t i = head->references; i < head[1].references; i++) {
        const tl_reference *link = &batch->references.items[i];
        if (link->type == TL_TYPE_LINK && !find_ready(loader, link->id, 0, &(tl_object){0}) &&
            !tli_defer_link(loader, link->field, (tli_site){0}, (tli_link){.id = link->id}))
            return false;
    }
    return true;
}

/* The node is not created now: it waits, is set aside, or has failed. */
static TLI_NOINLINE void turn_back(tl_loader *loader, tli_cell cell)
{
    tl_call *call = &loader->call;
    tli_schedule *schedule = &loader->schedule;
    bool had_failed = tli_failed(call->error);
    if (!had_failed && loader->aside == TLI_DROPPED && !loader->options.lenient)
        tli_fail_with(call->error, &loader->fault);
    if (call->error->status == TL_ERR_CANCELLED)
        return;
    if (tli_failed(call->error)) {
        tli_schedule_place_error(schedule, call->error, tli_blamed(call));
        if (!had_failed && call->error->status == TL_ERR_MISSING)
            tli_schedule_explain(schedule);
        return;
    }
    tli_discard_loose(loader);
    if (loader->aside) {
        schedule->waits.count = 0;
        tli_set_aside(loader, cell, loader->aside);
    } else {
        uint32_t place = tli_schedule_place(schedule, loader->parent);
        if (place || !tli_wants_children(loader, loader->parent) ||
            (place = tli_reserve_place(loader, loader->parent)))
            tli_schedule_hold(schedule, loader->parent, place);
    }
    loader->aside = 0;
    loader->base = NULL;
    loader->levels.count = loader->pairs.count = 0;
    call->interrupted = call->has_blame = false;
    call->ordinals.node = 0;
}

/* Whether the node has its id to itself, and a parent that can take it. */
TLI_INLINE bool admit(tl_loader *loader, const tli_head *head, tli_cell *cell)
{
    tl_call *call = &loader->call;
    tli_schedule *schedule = &loader->schedule;
    uint32_t above = loader->parent->kind;
    if (head->id &&
        !(*cell = tli_schedule_claim(schedule, head->id, schedule->cursor->number)).tag) {
        loader->fault.status = TL_OK;
        tli_schedule_fail_duplicate(schedule, &loader->fault, head->id);
        return tli_interrupt_with_fault(loader);
    }
    if (TLI_UNLIKELY(above > TLI_MOST_CLASSES)) {
        loader->aside = above;
        return false;
    }
    if (TLI_UNLIKELY(schedule->stage == TLI_DOOMED)) {
        loader->fault.status = TL_OK;
        tli_fail(&loader->fault, TL_ERR_CIRCLE, "it waits on a circle of needs");
        return tli_interrupt_with_fault(loader);
    }
    if (!loader->plan && !(loader->plan = make_plan(loader, head->layout)))
        return false;
    const tli_plan *plan = loader->plan;
    if (TLI_UNLIKELY(plan->kind > TLI_MOST_CLASSES)) {
        loader->aside = plan->kind;
        return false;
    }
    uint32_t wanted = above ? tli_registry_class(call->registry, above)->child_kind : 0;
    if (!wanted || tli_class_part(plan->of, wanted))
        return true;
    loader->fault.status = TL_OK;
    tli_fail(&loader->fault, TL_ERR_WRONG_CLASS, "the children of %s must be of class %s",
             tli_kind_name(call->registry, above), tli_kind_name(call->registry, wanted));
    return tli_interrupt_with_fault(loader);
}

TLI_INLINE bool make_object(tl_loader *loader, const tli_batch *batch, const tli_head *head)
{
    tl_call *call = &loader->call;
    const tli_plan *plan = loader->plan;
    const tli_class *of = plan->of;
    tl_object found[TLI_MOST_DIRECT_NEEDS];
    if (!head->has_absent)
        find_direct_needs(loader, plan, batch->cells.items + head->cells, found);
    if (head->has_absent || plan->waits_as_saved || plan->waits_as_tabled)
        tli_require_the_rest(loader, head->has_absent);
    if (!tli_call_ok(call))
        return false;
    loader->object = 0;
    if (!of)
        return check_links(loader, batch, head);

    loader->attempt++;
    loader->finish_phase = of->phase;
    tli_call_begin(call, TLI_IN_CREATE, of, of->create.of);
    loader->object = of->create.of->description.create(call, call->user);
    call->callback = TLI_IN_OTHER;
    bool made = tli_call_ok(call);
    if (made || loader->object) {
        loader->loose_class = of;
        loader->loose_object = loader->object;
    }
    uint32_t links_before = loader->links.words.last;
    if (made && fill(loader, plan, batch, head, found))
        return true;
    /* Only a need that `visit` or `migrate` revealed turns back an object that exists. */
    loader->links.words.last = links_before;
    loader->links.owner_unknown = true;
    if (made && !loader->object && !of->locate.of && (of->member_count || of->id_size))
        loader->loose_class = NULL;
    return false;
}

TLI_INLINE void load_node(tl_loader *loader)
{
    tli_schedule *schedule = &loader->schedule;
    const tli_batch *batch = schedule->cursor->batch;
    const tli_head *head = schedule->cursor->head;
    tli_frame *parent = loader->parent = tli_schedule_enter(schedule);
    if (!parent)
        return;
    tli_cell cell = {NULL, NULL};
    loader->shown = false;
    loader->plan = loader->plans.items[head->layout->number];
    bool made = admit(loader, head, &cell) && make_object(loader, batch, head);
    loader->call.callback = TLI_IN_OTHER;
    if (TLI_UNLIKELY(!made)) {
        turn_back(loader, cell);
        return;
    }
    const tli_class *of = loader->plan->of;
    uint32_t place = tli_schedule_place(schedule, parent);
    if (!tli_schedule_made(schedule, parent, cell, loader->plan->kind, loader->object,
                           of ? of->ready_after_children
                              : head->layout->shape.ready_after_children) ||
        (of && of->finish.of && !tli_defer_finish(loader, parent + 1)))
        return;
    if (!tli_wants_children(loader, parent)) {
        loader->loose_class = NULL;
    } else if (parent->family &&
               (place || tli_family_at(&schedule->families, parent->family)->first_place)) {
        tli_line_up(loader, parent + 1, place, head->slot);
    } else {
        loader->due = parent + 1;
        loader->due_slot = head->slot;
    }
}

void tli_load_nodes(tl_loader *loader, size_t most)
{
    const tli_cursor *cursor = loader->schedule.cursor;
    const tl_error *error = loader->call.error;
    while (loader->plans.count < loader->reader->schema.layouts.count)
        if (!TLI_PUSH(loader->call.memory, &loader->plans, NULL))
            return;
    for (; most > 0 && cursor->head != cursor->end && !loader->run && !tli_failed(error); most--) {
        load_node(loader);
        if (loader->due && most > 1) {
            tli_attach_due(loader);
            most--;
        }
    }
}
