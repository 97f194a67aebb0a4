#include "load/create.h"

#include "load/bind.h"
#include "load/failed_value.h"
#include "load/fill.h"
#include "load/keeping.h"
#include "load/left_out.h"
#include "load/needs.h"
#include "load/slots.h"

/* ---- Whether the node can be created ---- */

static bool fail_without_create(tl_loader *loader, const tli_class *of)
{
    return tli_fail(loader->call.error, TL_ERR_UNKNOWN,
                    "class %s has no `create`, so it cannot be loaded%s", of->description.name,
                    of->key.of ? " but under a parent that lists it by its key" : "");
}

static tli_plan *plan_for(tl_loader *loader, const tli_layout *layout)
{
    tl_call *call = &loader->call;
    while (loader->plans.count <= layout->number)
        if (!TLI_PUSH(call->memory, &loader->plans, NULL))
            return NULL;
    if (loader->plans.items[layout->number])
        return loader->plans.items[layout->number];
    const char *name = layout->shape.class_name;
    uint32_t number = tl_registry_find(call->registry, name);
    const tli_class *of = number ? tli_registry_class(call->registry, number) : NULL;
    tl_unknown policy = loader->options.unknown_classes;
    if (of && !of->create.of && !of->key.of)
        fail_without_create(loader, of);
    else if (!of && call->registry && policy != TL_UNKNOWN_SKIP && policy != TL_UNKNOWN_KEEP)
        tli_fail(call->error, TL_ERR_UNKNOWN, "the game does not know class \"%.63s\"", name);
    tli_plan *plan =
        tli_failed(call->error)
            ? NULL
            : tli_plan_make(call->memory, &loader->arena, call->registry, of, &layout->shape,
                            loader->options.unknown_fields == TL_UNKNOWN_KEEP);
    if (plan && !of && call->registry)
        plan->class_number = policy == TL_UNKNOWN_KEEP ? TLI_KEPT : TLI_SKIPPED;
    return loader->plans.items[layout->number] = plan;
}

/* Brings the node's plan up to date with its layout and its parent. False if it is left out. */
static TLI_NOINLINE bool prepare(tl_loader *loader, const tli_layout *layout)
{
    tli_current *node = &loader->node;
    const tli_class *above = node->above;
    const tl_registry *registry = loader->call.registry;
    loader->fault.status = TL_OK;
    if (loader->schedule.stage == TLI_DOOMED) {
        tli_fail(&loader->fault, TL_ERR_CIRCLE, "it waits on a circle of needs");
        return tli_interrupt_with_fault(loader);
    }
    if (node->parent->class_number > TLI_MOST_CLASSES) {
        node->left_out = node->parent->class_number;
        return false;
    }
    tli_plan *plan = node->plan = plan_for(loader, layout);
    if (!plan || plan->class_number > TLI_MOST_CLASSES) {
        node->left_out = plan ? plan->class_number : 0;
        return false;
    }
    tli_binding binding = {loader->call.memory, &loader->reader->schema.names,
                           loader->options.unknown_fields == TL_UNKNOWN_SKIP,
                           loader->options.kept != NULL};
    if (!layout->bound && !tli_bind(&binding, plan, layout))
        return false;
    loader->reader->schema.layouts.items[layout->number]->bound = plan;
    uint32_t wanted = above ? above->child_class : 0;
    const tli_part *part = wanted ? tli_class_part(plan->of, wanted) : NULL;
    if (wanted && !part) {
        tli_fail(&loader->fault, TL_ERR_WRONG_CLASS, "the children of %s must be of class %s",
                 above->description.name, tli_class_name(registry, wanted));
        return tli_interrupt_with_fault(loader);
    }
    if (part) {
        plan->child_class = wanted;
        plan->child_shift = part->shift;
    }
    return true;
}

/* The node is not created now: it waits, is left out, or has failed. `cell` is its claim. Returns
 * whether the next node may follow at once. */
static TLI_NOINLINE bool turn_back(tl_loader *loader, tli_cell cell)
{
    tl_call *call = &loader->call;
    tli_current *node = &loader->node;
    tli_schedule *schedule = &loader->schedule;
    bool had_failed = tli_failed(call->error);
    bool was_unseen = !node->was_seen;
    node->was_seen = false;
    call->callback = TLI_IN_OTHER;
    call->was = NULL;
    if (!had_failed && node->left_out == TLI_DROPPED && !loader->options.lenient)
        tli_fail_with(call->error, &loader->fault);
    if (call->error->status == TL_ERR_CANCELLED)
        return false;
    if (tli_failed(call->error)) {
        tli_name_failed_value(loader);
        tli_schedule_place_error(schedule, call->error, tli_blamed(call));
        if (!had_failed && call->error->status == TL_ERR_MISSING)
            tli_schedule_explain(schedule);
        return false;
    }
    if (node->left_out)
        schedule->waits.count = 0;
    if (node->left_out == TLI_KEPT && !loader->attacher.unattached_class &&
        !tli_await_kept_needs(loader))
        return false;
    if (loader->attacher.unattached_class)
        tli_discard_newest(&loader->attacher);
    if (!schedule->waits.count) {
        if (node->is_built)
            tli_lose_built(loader);
        tli_leave_out_node(loader, cell);
    } else {
        uint32_t turn = tli_schedule_turn(schedule, node->parent);
        if (turn || node->is_built ||
            !tli_wants_children(&loader->attacher, node->parent, node->above) ||
            tli_skips_attach(loader, tli_loader_head(loader)->slot) ||
            (turn =
                 tli_reserve_turn(&loader->attacher, node->parent, tli_loader_head(loader)->slot)))
            tli_schedule_hold(schedule, node->parent, turn, was_unseen);
    }
    node->left_out = loader->built.found = 0;
    node->is_loss = node->is_built = false;
    loader->browser.level = NULL;
    tli_keeper_end_node(&loader->keeper);
    call->interrupted = call->has_blame = false;
    return !loader->attacher.line && !tli_failed(call->error);
}

static TLI_NOINLINE bool refuse_duplicate(tl_loader *loader, uint64_t id)
{
    loader->fault.status = TL_OK;
    tli_schedule_fail_duplicate(&loader->schedule, &loader->fault, id);
    tli_interrupt_with_fault(loader);
    return turn_back(loader, (tli_cell){NULL, NULL});
}

/* ---- Making its object ---- */

/* One link to a target that is not ready is enough to find it missing, unless each is reported. */
static bool verify_link(tl_loader *loader, const tl_reference *link)
{
    static const tl_field nowhere;
    if (tli_find_ready(loader, &loader->node.plan->matches[link->field], link->id, 0))
        return true;
    if (!loader->options.lenient) {
        tli_cell cell = tli_ids_add(&loader->schedule.queue.ids, link->id);
        if (!cell.tag || *cell.tag & TLI_LINKED)
            return cell.tag != NULL;
        *cell.tag |= TLI_LINKED;
    }
    loader->asker.field = link->field;
    return tli_defer_link(loader, &nowhere, 0, link->id, NULL);
}

/* Without a registry, links are only checked, and a node's number stands for its object. */
static TLI_NOINLINE bool verify_node(tl_loader *loader, const tli_cursor *cursor)
{
    const tl_reference *references = cursor->batch->references.items;
    const tli_node_head *head = cursor->head;
    tli_cell cell = {NULL, NULL};
    loader->attacher.unattached = cursor->number;
    for (uint32_t i = head->references; i < head[1].references; i++)
        if (references[i].type == TL_TYPE_LINK && !verify_link(loader, &references[i]))
            return turn_back(loader, cell);
    if (head->id) /* Its claim may have moved. */
        cell = tli_ids_find(&loader->schedule.queue.ids, head->id);
    return tli_schedule_made(&loader->schedule, loader->node.parent, cell, 0, cursor->number,
                             head->layout->shape.ready_after_children);
}

static TLI_NOINLINE bool fail_unclosed(tl_loader *loader)
{
    if (tli_call_ok(&loader->call))
        tli_fail(loader->call.error, TL_ERR_USAGE,
                 "a container is still open; close it with tl_visit_end");
    return tli_blame_current_field(loader);
}

/* What the table leaves: `visit`, `migrate`, and the fields that neither reads. */
static bool read_the_rest(tl_loader *loader, const tli_plan *plan, const uint8_t *fields)
{
    tl_call *call = &loader->call;
    const tli_class *of = plan->of;

    loader->node.inside.base = NULL;
    if (!plan->has_table)
        loader->asker.at = fields;
    for (const tli_part *part = of->visitors; part && part->of; part++) {
        tli_call_begin(call, TLI_IN_VISIT, of, part->of);
        part->of->description.visit(call, call->user, loader->attacher.unattached + part->shift);
        call->was = NULL;
        if (TLI_UNLIKELY(loader->browser.level || !tli_call_ok(call)))
            return loader->browser.level && fail_unclosed(loader);
    }
    for (size_t i = 0; plan->migrates && i < of->part_count && tli_call_ok(call); i++) {
        const tl_class *part = &of->parts[i].of->description;
        tli_call_begin(call, TLI_IN_MIGRATE, of, of->parts[i].of);
        if (part->migrate && plan->saved_versions[i] < part->version)
            part->migrate(call, call->user, loader->attacher.unattached + of->parts[i].shift,
                          plan->saved_versions[i]);
        call->was = NULL;
        if (loader->browser.level)
            return fail_unclosed(loader);
    }
    call->callback = TLI_IN_OTHER;
    return tli_call_ok(call) &&
           (loader->asker.next == plan->questions.enough || tli_leave_out_fields(loader));
}

TLI_INLINE bool read_table(tl_loader *loader, const tli_plan *plan, tl_object object,
                           const uint8_t *fields, uint64_t id)
{
    const tli_class *of = plan->of;
    char *base = tli_call_locate(&loader->call, of, object);
    if (TLI_UNLIKELY(!base)) {
        if (!of->locate.of) /* There is nothing to discard. */
            loader->attacher.unattached_class = NULL;
        return false;
    }
    if (of->id_size && id) { /* A node without one keeps what `create` gave it. */
        if (of->id_size == 4 && id > UINT32_MAX)
            return tli_fail(loader->call.error, TL_ERR_RANGE,
                            "the id does not fit its field of 32 bits");
        tli_store_bits(base + of->id_offset, of->id_size == 4 ? 4 : 8, id);
    }
    loader->node.inside.base = base;
    return tli_fill_struct(loader, plan->moves.items, fields, base) != NULL;
}

/* A parent that lists its children but has no `attach` leaves it to them to join it. */
static TLI_NOINLINE bool has_joined(tl_loader *loader, const tli_cursor *cursor)
{
    return loader->node.asked_for_parent == cursor->number || loader->node.is_built ||
           tli_fail(loader->call.error, TL_ERR_USAGE,
                    "class %s has `next_child` but no `attach`, so this child would be lost; add "
                    "`attach`, or have `create` join tl_call_parent",
                    loader->node.above->description.name);
}

TLI_INLINE void begin_object(tl_loader *loader, const tli_plan *plan, const tli_cursor *cursor)
{
    loader->node.finish_phase = plan->of->phase;
    loader->call.layer.node = cursor->number;
    loader->asker.next = plan->questions.list.items;
}

TLI_INLINE bool create_object(tl_loader *loader, const tli_class *of)
{
    tl_call *call = &loader->call;
    tli_call_begin(call, TLI_IN_CREATE, of, of->create.of);
    tl_object object = loader->attacher.unattached =
        of->create.of->description.create(call, call->user);
    call->callback = TLI_IN_OTHER;
    /* Engines mostly allocate in a row. A store that misses would hold up all the stores behind it.
     */
    TLI_PREFETCH(tl_pointer(object + 512));
    TLI_PREFETCH(tl_pointer(object + 576));
    loader->attacher.unattached_class = of;
    if (TLI_LIKELY(tli_call_ok(call)))
        return true;
    loader->attacher.unattached_class = object ? of : NULL;
    return false;
}

static TLI_NOINLINE bool take_back(tl_loader *loader)
{
    tli_take_back_links(loader);
    if (loader->call.layer.take_back)
        loader->call.layer.take_back(loader->call.layer.state);
    return false;
}

/* A need that `visit` or `migrate` reveals can still turn the object back. */
TLI_INLINE bool fill_object(tl_loader *loader, const tli_plan *plan, const tli_cursor *cursor)
{
    const uint8_t *fields = cursor->batch->bytes.items + cursor->head->fields;
    const tli_class *above = loader->node.above;
    return TLI_LIKELY((!plan->has_table || read_table(loader, plan, loader->attacher.unattached,
                                                      fields, cursor->head->id)) &&
                      (!plan->browses || read_the_rest(loader, plan, fields)) &&
                      (!above || above->attach.of || !above->next_child.of ||
                       has_joined(loader, cursor)) &&
                      (TLI_LIKELY(!loader->options.kept) || tli_keep_fields(loader))) ||
           take_back(loader);
}

/* For a class that has a key, or whose children may. An object that is found is never discarded. */
static TLI_NOINLINE bool make_with_keys(tl_loader *loader, const tli_plan *plan,
                                        const tli_cursor *cursor)
{
    const tli_class *of = plan->of;
    const tli_built *built = &loader->built;
    if (built->found) {
        loader->attacher.unattached = built->siblings.all.items[built->found - 1].object;
        loader->attacher.unattached_class = of;
    } else if (!(of->create.of ? create_object(loader, of) : fail_without_create(loader, of))) {
        return false;
    }
    loader->call.layer.object = loader->attacher.unattached;
    bool is_filled = tli_end_built(loader, of,
                                   (!of->key.of || tli_begin_built(loader, of)) &&
                                       fill_object(loader, plan, cursor));
    if (built->found)
        loader->attacher.unattached_class = NULL;
    return is_filled;
}

/* ---- The node ---- */

/* Has the newest object, that of the node after `parent`, attached now or in its turn. Returns
 * whether the next node may follow at once. */
TLI_INLINE bool hand_over(tl_loader *loader, const tli_plan *plan, const tli_ancestor *parent,
                          uint32_t slot, bool may_attach)
{
    tli_attacher *attacher = &loader->attacher;
    tli_schedule *schedule = &loader->schedule;
    const tli_class *above = loader->node.above;
    if (slot && loader->node.is_built) {
        loader->node.is_built = false;
        loader->built.found = 0;
        tli_abandon_turn(attacher, parent, 0);
        return true;
    }
    if (slot && loader->call.layer.adopt && !tli_offer_to_layer(loader, slot))
        return !attacher->line && !tli_failed(loader->call.error);
    if (!tli_wants_children(attacher, parent, above)) {
        attacher->unattached_class = NULL;
        return true;
    }
    tli_family *line = parent->family ? tli_family_at(&schedule->families, parent->family) : NULL;
    if (line && line->first_turn) {
        tli_line_up(attacher, line, parent + 1, tli_schedule_turn(schedule, parent), slot);
        return !attacher->line && !tli_failed(loader->call.error);
    }
    if (TLI_UNLIKELY(!may_attach)) {
        attacher->due = parent + 1;
        attacher->due_slot = slot;
        return false;
    }
    tli_attach(attacher, above, parent->object, plan->of,
               parent[1].object + (above && above->child_class ? plan->child_shift : 0), slot);
    if (TLI_UNLIKELY(tli_failed(loader->call.error))) {
        tli_end_attach(attacher, parent + 1);
        return false;
    }
    attacher->unattached_class = NULL;
    return true;
}

/* False if the parent has no place for the node. */
static TLI_NOINLINE bool find_place(tl_loader *loader)
{
    const tli_class *above = loader->node.above;
    loader->node.is_built = above->may_have_keys && tli_is_built(loader);
    return loader->node.is_built ? tli_find_built(loader)
                                 : !above->has_slot.of || tli_check_slot(loader);
}

/* Returns likewise. */
TLI_INLINE bool load_node(tl_loader *loader, const tli_cursor *cursor, tli_ancestor *parent,
                          bool may_attach)
{
    tli_schedule *schedule = &loader->schedule;
    const tli_node_head *head = cursor->head;
    tli_plan *plan = loader->node.plan = head->layout->bound;
    uint32_t wanted = parent->class_number;
    tli_cell cell = {NULL, NULL};
    loader->node.parent = parent;
    loader->node.above = NULL;
    loader->node.shown = false;
    if (wanted - 1 < TLI_MOST_CLASSES) {
        loader->node.above = tli_registry_class(loader->call.registry, wanted);
        wanted = loader->node.above->child_class;
    }
    if (head->id &&
        TLI_UNLIKELY(!(cell = tli_schedule_claim(schedule, head->id, cursor->number)).tag))
        return refuse_duplicate(loader, head->id);
    if (loader->node.above &&
        (loader->node.above->has_slot.of || loader->node.above->may_have_keys) &&
        !find_place(loader))
        return turn_back(loader, cell);
    if (TLI_UNLIKELY(!plan || (wanted && plan->child_class != wanted) ||
                     schedule->stage == TLI_DOOMED)) {
        if (!prepare(loader, head->layout))
            return turn_back(loader, cell);
        plan = loader->node.plan;
    }
    if (plan->waits && !tli_require_needs(loader, plan, cursor->batch, head))
        return turn_back(loader, cell);
    const tli_class *of = plan->of;
    if (TLI_UNLIKELY(!of))
        return verify_node(loader, cursor);
    begin_object(loader, plan, cursor);
    if (TLI_UNLIKELY(plan->deals_in_keys
                         ? !make_with_keys(loader, plan, cursor)
                         : !create_object(loader, of) || !fill_object(loader, plan, cursor))) {
        loader->node.was_seen = true;
        return turn_back(loader, cell);
    }
    return tli_schedule_made(schedule, parent, cell, of->class_number, loader->attacher.unattached,
                             of->ready_after_children) &&
           (!of->finish.of || tli_defer_finish(&loader->finishes, loader->call.memory, parent + 1,
                                               loader->node.finish_phase)) &&
           hand_over(loader, plan, parent, head->slot, may_attach);
}

void tli_load_nodes(tl_loader *loader, size_t most)
{
    const tli_cursor *cursor = loader->schedule.cursor;
    while (loader->answers.latest.count < loader->reader->schema.names.count)
        if (!TLI_PUSH(loader->call.memory, &loader->answers.latest, (tli_meaning){0}))
            return;
    /* A node and its attach count as two. */
    for (size_t left = most - most / 2; left > 0 && cursor->head != cursor->end; left--) {
        tli_ancestor *parent = tli_schedule_enter(&loader->schedule);
        if (TLI_UNLIKELY(!parent || !load_node(loader, cursor, parent, most > 1)))
            return;
    }
}
