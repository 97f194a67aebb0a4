#include "load/left_out.h"

void tli_report_loss(tl_loader *loader, tl_loss loss)
{
    loader->schedule.stats.losses++;
    if (loader->call.layer.on_loss)
        loader->call.layer.on_loss(loader->call.layer.state, loss, &loader->fault);
    if (loader->options.on_loss)
        loader->options.on_loss(loader->call.user, loss, &loader->fault);
}

/* The nodes of many agents' trees are alike, so their own place says little. */
static void name_the_root(tl_loader *loader, const tli_ancestor *root)
{
    enum {
        MOST_STEPS = 64
    };
    for (unsigned steps = 0; steps < MOST_STEPS; steps++) {
        const tli_ancestor *above = tli_ancestor_parent(&loader->schedule.families, root);
        if (!above->layout && root->id)
            tli_error_append(&loader->fault, " (in the tree of %.63s %" PRIu64 ")",
                             root->layout->shape.class_name, root->id);
        if (!above->layout)
            return;
        root = above;
    }
}

void tli_leave_out_node(tl_loader *loader, tli_cell cell)
{
    tli_schedule *schedule = &loader->schedule;
    tli_ancestor *parent = loader->node.parent;
    uint32_t how = loader->node.left_out;

    if (loader->node.is_loss || (how == TLI_DROPPED && parent->class_number != TLI_DROPPED)) {
        tli_schedule_place_error(schedule, &loader->fault, tli_blamed(&loader->call));
        if (loader->node.is_built)
            name_the_root(loader, parent);
        tli_report_loss(loader, TL_LOSS_SUBTREE);
    }
    tli_abandon_turn(&loader->attacher, parent, tli_schedule_turn(schedule, parent));
    if (how == TLI_KEPT) {
        const tl_node *node = tli_loader_node(loader);
        uint32_t kept =
            tli_keep_node(&loader->keeper, (tli_holder){parent->class_number, parent->object},
                          parent->children, node);
        tli_schedule_made(schedule, parent, cell, how, kept, node->layout->ready_after_children);
        return;
    }
    tli_schedule_pass(schedule, parent, how, 0);
    if (cell.tag)
        tli_queue_settle(&schedule->queue, cell, how == TLI_DROPPED ? TLI_GONE : tli_ready_tag(how),
                         0);
}

bool tli_run_late_check(tl_loader *loader)
{
    if (!loader->checks.count)
        return false;
    tli_late_check check = loader->checks.items[--loader->checks.count];
    tli_call_begin(&loader->call, TLI_IN_OTHER, NULL, NULL);
    const char *lack = check.run(&loader->call, check.data);
    if (lack) {
        loader->fault = (tl_error){0};
        tli_fail(&loader->fault, TL_ERR_MISSING, "%s", lack);
        if (loader->options.on_loss || loader->options.lenient)
            tli_report_loss(loader, TL_LOSS_FIELD);
        else
            tli_fail(loader->call.memory->error, TL_ERR_MISSING, "%s; set `on_loss` to accept that",
                     lack);
    }
    return true;
}

/* It is an integer field, and the class has a fixed array with a count, which it may have been. */
static bool may_be_a_count(const tl_loader *loader, tli_item item)
{
    const tli_class *of = loader->node.plan->of;
    for (const tli_op *op = of->ops; op < of->ops + of->op_count; op++)
        if (op->field->count && op->field->count_type)
            return item.declared == TL_TYPE_INT || item.declared == TL_TYPE_UINT;
    return false;
}

static void refuse(tl_loader *loader, const char *what, tl_text name, tli_item item)
{
    tli_fail(loader->call.error, TL_ERR_UNKNOWN,
             "the class does not read the saved %s \"%.*s\"; list it as `retired`, or set "
             "unknown_fields%s",
             what, (int)TLI_MIN(name.size, 63), name.data,
             may_be_a_count(loader, item)
                 ? "; if it counted an array's items, set the count from it in `migrate`"
                 : "");
    tli_blame_current_field(loader);
}

bool tli_leave_out_fields(tl_loader *loader)
{
    tli_plan *plan = loader->node.plan;
    const tl_layout *layout = &tli_loader_head(loader)->layout->shape;
    for (const tli_question *asked = plan->questions.list.items; asked < loader->asker.next;
         asked++)
        if (asked->field < layout->field_count && asked->taking != TLI_PEEK)
            plan->matches[asked->field].was_read = true;
    plan->questions.enough = loader->asker.next;
    for (uint32_t i = 0; i < layout->field_count; i++) {
        bool is_left = plan->matches[i].is_unknown && !plan->matches[i].was_read;
        plan->matches[i].was_read = false;
        if (!is_left || loader->options.unknown_fields == TL_UNKNOWN_SKIP ||
            loader->options.unknown_fields == TL_UNKNOWN_KEEP || tli_failed(loader->call.error))
            continue;
        tli_item item = tli_loader_item(loader, loader->asker.field = i);
        plan->questions.enough = NULL;
        if (*item.at != TLI_UNDEFINED)
            refuse(loader, "field",
                   (tl_text){layout->fields[i].name, strlen(layout->fields[i].name)}, item);
    }
    return !tli_failed(loader->call.error);
}

void tli_leave_out_member(tl_loader *loader, const tli_member *member)
{
    tl_unknown policy = loader->options.unknown_fields;
    if (!loader->attacher.unattached_class) /* In `create` the struct is only being looked at. */
        return;
    if (policy == TL_UNKNOWN_SKIP || tli_class_retired(loader->node.plan->of, member->name))
        tli_keep_mark(&loader->keeper, member->at, TLI_MARK_PASSED);
    else if (policy == TL_UNKNOWN_KEEP)
        tli_keep_mark(&loader->keeper, member->at, TLI_MARK_UNKNOWN);
    else
        refuse(loader, "member", member->name, (tli_item){member->at, TL_TYPE_ABSENT});
}
