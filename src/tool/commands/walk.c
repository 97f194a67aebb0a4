#include "commands/walk.h"

#include "commands/externals.h"
#include "support/escape.h"
#include "support/failure.h"

static bool has_start(const walk *w)
{
    return w->given->has[OPTION_ID] || w->given->has[OPTION_NODE];
}

bool walk_open(walk *w, const arguments *given)
{
    *w = (walk){.given = given};
    if (given->ids.count + given->has[OPTION_NODE] > 1) {
        complain("give one --id or one --node, not several");
        return false;
    }
    if (!(given->has[OPTION_NODE] ? input_open_to_rewind : input_open)(&w->in, given->paths[0]))
        return false;
    w->reader = tl_reader_open_source(&w->in.source, NULL);
    return true;
}

void walk_find_ancestors(walk *w)
{
    const tl_node *node = NULL;
    bool found = false;
    while (!found && tl_reader_next(w->reader, &node)) {
        trail_follow(&w->ancestors, node);
        found = node->number == w->given->number[OPTION_NODE];
    }
    w->ancestors.count = found ? node->depth : 0;
    tl_reader_close(w->reader, NULL);
    input_rewind(&w->in);
    w->reader = tl_reader_open_source(&w->in.source, NULL);
}

bool walk_is_ancestor(const walk *w, const tl_node *node)
{
    return node->depth < w->ancestors.count &&
           w->ancestors.items[node->depth].node.number == node->number;
}

bool walk_includes(walk *w, const tl_node *node, uint32_t *depth)
{
    if (w->inside && node->depth <= w->root_depth)
        w->inside = false;
    bool is_start = w->given->has[OPTION_ID] ? node->id == w->given->number[OPTION_ID]
                                             : node->number == w->given->number[OPTION_NODE];
    if (is_start && !w->found) {
        w->found = w->inside = true;
        w->root_depth = node->depth;
    }
    *depth = node->depth - w->root_depth;
    return w->inside || !has_start(w);
}

bool walk_shows(const walk *w, uint32_t depth)
{
    return !w->given->has[OPTION_DEPTH] || depth <= w->given->number[OPTION_DEPTH];
}

bool walk_is_over(const walk *w)
{
    return w->found && !w->inside;
}

int walk_close(walk *w)
{
    RELEASE(&w->ancestors);
    tl_error error = {0};
    option_id start = w->given->has[OPTION_ID] ? OPTION_ID : OPTION_NODE;
    bool is_outside = w->given->has[OPTION_ID] && is_external(w->reader, w->given->number[start]);
    if (tl_reader_close(w->reader, &error) && has_start(w) && !w->found)
        tli_fail(&error, TL_ERR_MISSING, "there is no %s %" PRIu64 "%s",
                 start == OPTION_ID ? "entity" : "node", w->given->number[start],
                 is_outside ? "; the id is external, so the engine provides it" : "");
    return input_close(&w->in, &error);
}

void print_label(buffer *out, const tl_node *node)
{
    if (node->slot) {
        print_plain(out, text_of(node->slot));
        buffer_add_string(out, ": ");
    }
    print_plain(out, text_of(node->class_name));
    if (node->id != 0) {
        buffer_add_char(out, ' ');
        buffer_add_uint(out, node->id);
    }
}

void print_briefly(printer *to, tl_value value, size_t limit)
{
    size_t start = to->out->size;
    print_value(to, value);
    cut_short(to->out, start, limit);
}
