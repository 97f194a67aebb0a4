#include "salvage/whole_trees.h"

#include "salvage/node_pass.h"

/* Nodes come in groups: a root with what follows it, or what follows a gap up to a root. */
typedef struct tree_finder {
    tli_whole_trees *trees;
    tli_salvage *salvage;
    tli_node_range group; /* There is none if `first` is zero. */
    bool has_root;
    uint32_t depth; /* Of the last node. */
    uint64_t first_id;
    const char *first_class;
} tree_finder;

static void keep_group(tree_finder *self)
{
    tli_whole_trees *trees = self->trees;
    size_t count = trees->ranges.count;
    if (count > 0 && trees->ranges.items[count - 1].last + 1 == self->group.first)
        trees->ranges.items[count - 1].last = self->group.last;
    else
        (void)TLI_PUSH(&self->salvage->memory, &trees->ranges, self->group);
}

static void drop_group(tree_finder *self)
{
    tl_error cause = {0};
    uint64_t count = self->group.last - self->group.first + 1;
    tli_fail(&cause, TL_ERR_DAMAGED, "%s; %" PRIu64 " intact node%s dropped",
             self->has_root ? "the rest of its tree may be lost" : "its root is lost", count,
             count == 1 ? " is" : "s are");
    tli_error_place(&cause, self->group.first, self->first_id, self->first_class, NULL);
    tli_salvage_report_loss(self->salvage, TL_LOSS_TREE, &cause);
}

static void end_group(tree_finder *self, bool is_complete)
{
    if (self->group.first && self->has_root && is_complete)
        keep_group(self);
    else if (self->group.first)
        drop_group(self);
    self->group.first = 0;
}

static void on_node(void *user, const tl_node *node)
{
    tree_finder *self = user;
    if (node->depth == 0 || (self->has_root && node->depth > self->depth + 1))
        end_group(self, node->depth == 0);
    if (!self->group.first) {
        self->group.first = node->number;
        self->has_root = node->depth == 0;
        self->first_id = node->id;
        self->first_class = node->class_name;
    }
    self->group.last = self->trees->node_count = node->number;
    self->depth = node->depth;
}

static void on_gap(void *user, const tli_gap *gap)
{
    tree_finder *self = user;
    end_group(self, gap->begins_tree);
    self->trees->node_count = gap->last;
    tli_salvage_report_loss(self->salvage, gap->loss, &gap->cause);
}

static void on_end(void *user)
{
    end_group(user, true);
}

bool tli_whole_trees_find(tli_whole_trees *trees, tli_intact_frames *intact)
{
    *trees = (tli_whole_trees){0};
    tree_finder self = {.trees = trees, .salvage = intact->salvage};
    return tli_node_pass_run(
        intact,
        &(tli_pass_callbacks){.node = on_node, .gap = on_gap, .end = on_end, .user = &self});
}
