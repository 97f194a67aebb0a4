/* Steps through the trees that --id, --node and --depth choose, for the commands that draw them. */
#ifndef TOOL_WALK_H
#define TOOL_WALK_H

#include "commands/trail.h"
#include "shell/arguments.h"
#include "shell/files.h"
#include "text/print.h"

typedef struct walk {
    input in;
    tl_reader *reader;
    const arguments *given;
    bool found;
    bool inside;
    uint32_t root_depth;
    trail ancestors;
} walk;

/* Complains and is false if the file cannot be opened. */
bool walk_open(walk *w, const arguments *given);
/* Reads ahead to the node that --node names, and rewinds. */
void walk_find_ancestors(walk *w);
bool walk_is_ancestor(const walk *w, const tl_node *node);
/* Takes each node of the file in turn. If it is in a chosen tree, sets its depth in that tree. */
bool walk_includes(walk *w, const tl_node *node, uint32_t *depth);
bool walk_shows(const walk *w, uint32_t depth);
/* Whether no more nodes can be chosen. */
bool walk_is_over(const walk *w);
/* Complains of a bad file or a choice that matched nothing, and returns the exit status. */
int walk_close(walk *w);

/* Prints "Person 812", or "condition: Eat" for a node in a slot. */
void print_label(buffer *out, const tl_node *node);
/* Prints a field's value for people, in about `limit` bytes. */
void print_briefly(printer *to, tl_value value, size_t limit);

/* clang-format off */
#define WALK_OPTIONS                                                                               \
    {OPTION_ID, "start at this entity"},                                                           \
    {OPTION_NODE, "start at this node, counted from 1 as in errors"},                              \
    {OPTION_DEPTH, "show only this many levels below the start"}
/* clang-format on */

#endif
