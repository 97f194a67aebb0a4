#include "load/left_out.h"

void tli_report_loss(tl_loader *loader, tl_loss loss)
{
    loader->schedule.stats.losses++;
    if (loader->options.on_loss)
        loader->options.on_loss(loader->call.user, loss, &loader->fault);
}

void tli_leave_out_node(tl_loader *loader, tli_cell cell)
{
    tli_schedule *schedule = &loader->schedule;
    tli_ancestor *parent = loader->node.parent;
    uint32_t how = loader->node.left_out;
    if (how == TLI_DROPPED && parent->class_number != TLI_DROPPED) {
        tli_schedule_place_error(schedule, &loader->fault, tli_blamed(&loader->call));
        tli_report_loss(loader, TL_LOSS_SUBTREE);
    }
    tli_abandon_turn(&loader->attacher, parent, tli_schedule_turn(schedule, parent));
    if (how == TLI_KEPT) {
        const tl_node *node = tli_loader_node(loader);
        uint32_t tree =
            tli_keep_node(&loader->keeper, (tli_holder){parent->class_number, parent->object},
                          parent->children, node);
        tli_schedule_made(schedule, parent, cell, how, tree, node->layout->ready_after_children);
        return;
    }
    tli_schedule_pass(schedule, parent, how, 0);
    if (cell.tag)
        tli_queue_settle(&schedule->queue, cell, how == TLI_DROPPED ? TLI_GONE : tli_ready_tag(how),
                         0);
}

/* `path` is that of the struct that has the member, or of the node. */
static void keep_or_refuse(tl_loader *loader, const char *what, tl_text name, tli_item item,
                           uint64_t path)
{
    if (loader->options.unknown_fields == TL_UNKNOWN_KEEP) {
        tli_keep_value(&loader->keeper,
                       (tli_holder){loader->node.plan->class_number, loader->node.object}, path,
                       name, tli_loader_value(loader, item), tli_loader_node(loader));
        return;
    }
    tli_fail(loader->call.error, TL_ERR_UNKNOWN,
             "the class does not read the saved %s \"%.*s\"; list it as `retired`, or set "
             "unknown_fields",
             what, (int)TLI_MIN(name.size, 63), name.data);
    tli_blame_current_field(loader);
}

bool tli_leave_out_fields(tl_loader *loader)
{
    tli_browser *browser = &loader->browser;
    const tli_match *matches = loader->node.plan->matches;
    const tli_member *unread;
    for (size_t i = 0;
         loader->options.unknown_fields != TL_UNKNOWN_SKIP && !tli_failed(loader->call.error);
         i++) {
        for (i = TLI_MAX(i, browser->level->next);
             i < browser->level->count && !matches[i].is_unknown;)
            i++;
        if (!(unread = tli_browse_unread(browser, &i)))
            break;
        browser->field = (uint32_t)i;
        if (matches[i].is_unknown && *unread->at != TLI_UNDEFINED)
            keep_or_refuse(loader, "field", unread->name,
                           (tli_item){unread->at, browser->layout->fields[i].type}, TLI_NODE_PATH);
    }
    return !tli_failed(loader->call.error);
}

void tli_leave_out_member(tl_loader *loader, const tli_member *member, uint64_t path)
{
    /* In `create` there is no owner yet, and the struct is only being looked at. */
    if (loader->options.unknown_fields != TL_UNKNOWN_SKIP && loader->attacher.unattached_class &&
        !tli_class_retired(loader->node.plan->of, member->name))
        keep_or_refuse(loader, "member", member->name, (tli_item){member->at, TL_TYPE_ABSENT},
                       path);
}
