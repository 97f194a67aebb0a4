/* Nodes and fields that are not loaded: skipped, kept, or dropped by the lenient mode. */
#include "objects/loader.h"

bool tli_kept_outcome(tl_loader *loader, bool good)
{
    return good || tli_fail_with(loader->call.error, &loader->options.kept->error);
}

void tli_report_loss(tl_loader *loader, tl_loss loss)
{
    loader->schedule.stats.losses++;
    if (loader->options.on_loss)
        loader->options.on_loss(loader->call.user, loss, &loader->fault);
}

/* Returns the node's tree; zero on failure. */
static uint32_t keep_node(tl_loader *loader)
{
    tl_kept *kept = loader->options.kept;
    const tli_ancestor *parent = loader->parent;
    const tl_node *node = tli_loader_node(loader);
    uint32_t tree = (uint32_t)parent->object;
    if (parent->kind != TLI_KEPT) {
        uint32_t owner =
            parent->layout ? tli_kept_add_owner(kept, parent->kind, parent->object) : 0;
        tree = tli_kept_add_tree(kept, owner, node->depth, parent->children);
    }
    while (loader->kept_layouts.count <= node->layout_number)
        if (!TLI_PUSH(loader->call.memory, &loader->kept_layouts, NULL))
            return 0;
    const tli_layout **layout = &loader->kept_layouts.items[node->layout_number];
    return tli_kept_outcome(loader, tree && tli_kept_add_node(kept, tree, node, layout)) ? tree : 0;
}

void tli_set_aside(tl_loader *loader, tli_cell cell, uint32_t kind)
{
    tli_schedule *schedule = &loader->schedule;
    tli_ancestor *parent = loader->parent;
    if (kind == TLI_DROPPED && parent->kind != TLI_DROPPED) {
        tli_schedule_place_error(schedule, &loader->fault, tli_blamed(&loader->call));
        tli_report_loss(loader, TL_LOSS_SUBTREE);
    }
    uint32_t tree = kind == TLI_KEPT ? keep_node(loader) : 0;
    tli_abandon_place(loader, parent, tli_schedule_place(schedule, parent));
    if (kind == TLI_KEPT) {
        bool after_children = tli_loader_head(loader)->layout->shape.ready_after_children;
        tli_schedule_made(schedule, parent, cell, kind, tree, after_children);
        return;
    }
    tli_schedule_pass(schedule, parent, kind, 0);
    if (cell.tag)
        tli_queue_settle(&schedule->queue, cell,
                         kind == TLI_DROPPED ? TLI_GONE : tli_ready_tag(kind), 0);
}

static bool refuse(tl_loader *loader, uint32_t field, const char *what, tl_text name)
{
    tli_fail(loader->call.error, TL_ERR_UNKNOWN,
             "the class does not read the saved %s \"%.*s\"; list it as `retired`, or set "
             "unknown_fields",
             what, (int)TLI_MIN(name.size, 63), name.data);
    return tli_blame(&loader->call, tli_loader_field_name(loader, field));
}

static uint32_t current_owner(tl_loader *loader)
{
    return tli_kept_add_owner(loader->options.kept, loader->plan->kind, loader->object);
}

static bool settle_field(tl_loader *loader, uint32_t field)
{
    const tl_node *node = tli_loader_node(loader);
    const char *name = node->layout->fields[field].name;
    tl_value value = tl_node_field(node, field);
    tl_kept *kept = loader->options.kept;
    if (value.type == TL_TYPE_ABSENT)
        return true;
    if (loader->options.unknown_fields != TL_UNKNOWN_KEEP)
        return refuse(loader, field, "field", (tl_text){name, strlen(name)});
    return tli_kept_outcome(loader, tli_kept_add_field(kept, current_owner(loader), name, value) &&
                                        tli_kept_mention(kept, node, field));
}

bool tli_settle_strangers(tl_loader *loader)
{
    if (loader->options.unknown_fields == TL_UNKNOWN_SKIP)
        return true;
    const tli_match *matches = loader->plan->matches;
    size_t count = tli_loader_head(loader)->layout->shape.field_count;
    for (uint32_t i = loader->read_in_order; i < count; i++)
        if (loader->read_in.items[i] != loader->attempt && !matches[i].member &&
            !matches[i].retired && !settle_field(loader, i))
            return false;
    return true;
}

bool tli_settle_member(tl_loader *loader, const tli_level *level, const tli_pair *pair)
{
    tl_unknown policy = loader->options.unknown_fields;
    /* In `create` there is no owner yet, and the struct is only being looked at. */
    if (policy == TL_UNKNOWN_SKIP || !loader->loose_class ||
        tli_class_retired(loader->plan->of, pair->name))
        return true;
    if (policy != TL_UNKNOWN_KEEP)
        return refuse(loader, level->field, "member", pair->name);
    tl_kept *kept = loader->options.kept;
    tli_tally *tally = tli_call_tally(&loader->call, loader->schedule.cursor->number, level->field);
    bool mentioned = tally->mentioned;
    tally->mentioned = true;
    return tli_kept_outcome(
        loader,
        tli_kept_add_member(kept, current_owner(loader), level->spot, pair->name, pair->value) &&
            (mentioned || tli_kept_mention(kept, tli_loader_node(loader), level->field)));
}
