/* One node of any kind, from its needs to its object. plain.c is the quick twin for the common
 * kind. */
#include "objects/move.h"
#include "references/faults.h"

const char *tli_loader_field_name(const tl_loader *loader, uint32_t field)
{
    const tli_member *member = loader->plan->matches[field].member;
    return member ? member->field.name : tli_loader_head(loader)->layout->shape.fields[field].name;
}

static tli_plan *make_plan(tl_loader *loader, const tli_layout *layout)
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

static void find_direct_needs(tl_loader *loader, const tli_plan *plan, const uint64_t *cells,
                              tl_object *found)
{
    for (uint32_t i = 0; i < plan->need_count; i++) {
        const tli_op *op = &plan->ops[i];
        uint64_t id = cells[op->field];
        found[i] = 0;
        if (id && !tli_find_ready(loader, id, op->target, &found[i]) &&
            !tli_require(loader, id, op->target, false, &found[i]) && loader->aside)
            tli_blame(&loader->call, op->member->field.name);
    }
}

/* ---- Fields ---- */

bool tli_move_generally(tl_loader *loader, const tli_op *op, void *base)
{
    loader->base = base;
    if (loader->options.kept)
        loader->call.spot = tli_spot_named(0, op->member->field.name);
    if (tli_call_ok(&loader->call))
        tli_get(loader, tl_node_field(tli_loader_node(loader), op->field), &op->member->field,
                base);
    loader->base = NULL;
    return tli_call_ok(&loader->call) || tli_blame(&loader->call, op->member->field.name);
}

bool tli_learn_enum(tl_loader *loader, const tli_op *op, char *base, uint64_t name)
{
    if (!tli_move_generally(loader, op, base))
        return false;
    op->remembered[name % TLI_REMEMBERED_NAMES] =
        (tli_remembered){name + 1, tli_load_bits(base + op->offset, op->size)};
    return true;
}

static bool move_present_fields(tl_loader *loader, const tli_plan *plan, void *base)
{
    for (uint32_t i = 0; i < plan->op_count; i++)
        if (!tli_move_generally(loader, &plan->ops[i], base))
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

static bool visit_and_migrate(tl_loader *loader, const tli_plan *plan)
{
    tl_call *call = &loader->call;
    const tli_class *of = plan->of;
    loader->guess = loader->read_in_order;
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

static bool fill(tl_loader *loader, const tli_plan *plan, const tli_batch *batch,
                 const tli_node_head *head, const tl_object *found)
{
    tl_call *call = &loader->call;
    const tli_class *of = plan->of;
    if (of->member_count || of->id_size) {
        char *base = tli_call_locate(call, of, loader->object);
        if (!base)
            return false;
        if (of->id_size && head->id > tli_mask(of->id_size))
            return tli_fail(call->error, TL_ERR_RANGE, "the id does not fit its field of 32 bits");
        if (of->id_size)
            tli_store_bits(base + of->id_offset, of->id_size, head->id);
        if (!(TLI_UNLIKELY(head->has_absent)
                  ? move_present_fields(loader, plan, base)
                  : tli_move_fields(loader, plan->ops, batch, batch->cells.items + head->cells,
                                    found, base)))
            return false;
    }
    return (!(of->visits || plan->migrates) || visit_and_migrate(loader, plan)) &&
           (loader->read_in_order == head->layout->shape.field_count ||
            tli_settle_strangers(loader));
}

/* ---- The node ---- */

/* Without a registry, links are only checked. */
static bool check_links(tl_loader *loader, const tli_batch *batch, const tli_node_head *head)
{
    for (uint32_t i = head->references; i < head[1].references; i++) {
        const tl_reference *link = &batch->references.items[i];
        if (link->type == TL_TYPE_LINK && !tli_find_ready(loader, link->id, 0, &(tl_object){0}) &&
            !tli_defer_link(loader, link->field, (tli_site){0}, (tli_link){.id = link->id}))
            return false;
    }
    return true;
}

void tli_turn_back(tl_loader *loader, tli_cell cell)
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
    if (loader->aside)
        schedule->waits.count = 0;
    if (loader->aside == TLI_KEPT && !loader->loose_class && !tli_await_kept_needs(loader, true))
        return;
    tli_discard_loose(loader);
    if (!schedule->waits.count) {
        tli_set_aside(loader, cell, loader->aside);
    } else {
        uint32_t place = tli_schedule_place(schedule, loader->parent);
        if (place || !tli_wants_children(loader, loader->parent) ||
            (place = tli_reserve_place(loader, loader->parent)))
            tli_schedule_hold(schedule, loader->parent, place);
    }
    loader->aside = 0;
    loader->levels.count = loader->pairs.count = 0;
    call->interrupted = call->has_blame = false;
    call->tally.node = 0;
}

/* Whether the node has its id to itself, and a parent that can take it. */
static bool admit(tl_loader *loader, const tli_node_head *head, tli_cell *cell)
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
    if (schedule->stage == TLI_DOOMED) {
        loader->fault.status = TL_OK;
        tli_fail(&loader->fault, TL_ERR_CIRCLE, "it waits on a circle of needs");
        return tli_interrupt_with_fault(loader);
    }
    if (above > TLI_MOST_CLASSES) {
        loader->aside = above;
        return false;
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

static bool make_object(tl_loader *loader, const tli_batch *batch, const tli_node_head *head)
{
    tl_call *call = &loader->call;
    const tli_plan *plan = loader->plan;
    const tli_class *of = plan->of;
    tl_object found[TLI_MOST_DIRECT_NEEDS] = {0};
    if (!head->has_absent)
        find_direct_needs(loader, plan, batch->cells.items + head->cells, found);
    if (head->has_absent || plan->waits_as_saved || plan->waits_as_tabled)
        tli_require_the_rest(loader, head->has_absent);
    if (of && plan->has_strangers && loader->options.unknown_fields == TL_UNKNOWN_KEEP &&
        !loader->aside)
        tli_await_kept_needs(loader, false);
    if (!tli_call_ok(call))
        return false;
    loader->object = 0;
    if (!of)
        return check_links(loader, batch, head);

    loader->attempt++;
    loader->read_in_order = plan->leading_fields;
    loader->finish_phase = of->phase;
    bool made = tli_create(loader, of);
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

void tli_load_node(tl_loader *loader)
{
    tli_schedule *schedule = &loader->schedule;
    const tli_batch *batch = schedule->cursor->batch;
    const tli_node_head *head = schedule->cursor->head;
    tli_ancestor *parent = loader->parent;
    tli_cell cell = {NULL, NULL};
    bool made = admit(loader, head, &cell) && make_object(loader, batch, head);
    loader->call.callback = TLI_IN_OTHER;
    if (TLI_UNLIKELY(!made)) {
        tli_turn_back(loader, cell);
        return;
    }
    const tli_class *of = loader->plan->of;
    uint32_t place = tli_schedule_place(schedule, parent);
    if (!tli_schedule_made(schedule, parent, cell, loader->plan->kind, loader->object,
                           of ? of->ready_after_children
                              : head->layout->shape.ready_after_children) ||
        (of && of->finish.of && !tli_defer_finish(loader, parent + 1)))
        return;
    tli_hand_over(loader, parent, place, head->slot);
}
