#include "salvage/whole_trees.h"

#include "salvage/node_pass.h"

/* Nodes come in stretches: a root with what follows it, or what follows a hole up to a root. */
typedef struct surveyor {
    tli_survey *survey;
    tli_rescue *rescue;
    tli_span stretch; /* There is none if `first` is zero. */
    bool has_root;
    uint32_t depth; /* Of the last node. */
    uint64_t first_id;
    const char *first_class;
} surveyor;

static void keep_stretch(surveyor *self)
{
    tli_survey *survey = self->survey;
    size_t count = survey->whole.count;
    if (count > 0 && survey->whole.items[count - 1].last + 1 == self->stretch.first)
        survey->whole.items[count - 1].last = self->stretch.last;
    else
        (void)TLI_PUSH(&self->rescue->memory, &survey->whole, self->stretch);
}

static void drop_stretch(surveyor *self)
{
    tl_error cause = {0};
    uint64_t count = self->stretch.last - self->stretch.first + 1;
    tli_fail(&cause, TL_ERR_DAMAGED, "%s; %" PRIu64 " intact node%s dropped",
             self->has_root ? "the rest of its tree may be lost" : "its root is lost", count,
             count == 1 ? " is" : "s are");
    tli_error_place(&cause, self->stretch.first, self->first_id, self->first_class, NULL);
    tli_rescue_lose(self->rescue, TL_LOSS_TREE, &cause);
}

static void end_stretch(surveyor *self, bool is_complete)
{
    if (self->stretch.first && self->has_root && is_complete)
        keep_stretch(self);
    else if (self->stretch.first)
        drop_stretch(self);
    self->stretch.first = 0;
}

static void meet_node(void *user, const tl_node *node)
{
    surveyor *self = user;
    if (node->depth == 0 || (self->has_root && node->depth > self->depth + 1))
        end_stretch(self, node->depth == 0);
    if (!self->stretch.first) {
        self->stretch.first = node->number;
        self->has_root = node->depth == 0;
        self->first_id = node->id;
        self->first_class = node->class_name;
    }
    self->stretch.last = self->survey->node_count = node->number;
    self->depth = node->depth;
}

static void meet_hole(void *user, const tli_hole *hole)
{
    surveyor *self = user;
    end_stretch(self, hole->begins_tree);
    self->survey->node_count = hole->last;
    tli_rescue_lose(self->rescue, hole->loss, &hole->cause);
}

static void meet_end(void *user)
{
    end_stretch(user, true);
}

bool tli_survey_take(tli_survey *survey, tli_remains *remains)
{
    *survey = (tli_survey){0};
    surveyor self = {.survey = survey, .rescue = remains->rescue};
    return tli_remains_walk(
        remains,
        &(tli_visitor){.node = meet_node, .hole = meet_hole, .end = meet_end, .user = &self});
}
