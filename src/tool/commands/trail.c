#include "commands/trail.h"

#include "support/escape.h"

enum {
    MAX_STEPS = 8
};

void trail_follow(trail *way, const tl_node *node)
{
    way->count = node->depth;
    trail_step step = {
        {node->class_name, node->id, node->number, 0, node->depth > 0}, node->depth, 0};
    if (node->depth > 0)
        step.node.index = LAST(way).children++;
    if (node->depth > 0 && node->id == 0)
        step.anchor = LAST(way).anchor;
    PUSH(way, step);
}

void trail_print(buffer *out, const trail *way, const char *field)
{
    size_t depth = LAST(way).anchor;
    const tli_step *anchor = &way->items[depth++].node;
    print_plain(out, text_of(anchor->class_name));
    if (anchor->id != 0)
        buffer_format(out, " %" PRIu64, anchor->id);
    if (way->count - depth > MAX_STEPS) {
        buffer_add_string(out, " > ...");
        depth = way->count - MAX_STEPS;
    }
    for (; depth < way->count; depth++) {
        buffer_add_string(out, " > ");
        print_plain(out, text_of(way->items[depth].node.class_name));
        buffer_format(out, "[%" PRIu64 "]", way->items[depth].node.index);
    }
    if (field) {
        buffer_add_char(out, '.');
        print_plain(out, text_of(field));
    }
}
