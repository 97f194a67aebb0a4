/* Finds the edges of a directed graph that lie on a circle. Zeroed, the graph is empty. */
#ifndef TOOL_CIRCLES_H
#define TOOL_CIRCLES_H

#include "support/containers.h"

typedef struct circles {
    TLI_ARRAY(struct circle_vertex) vertices;
    TLI_ARRAY(struct circle_edge) edges;
} circles;

/* Returns its number, from 0. */
size_t circles_add_vertex(circles *graph);
void circles_add_edge(circles *graph, size_t from, size_t to);
/* Once, after the last edge. The time is linear. */
void circles_find(circles *graph);
/* Whether each of the two leads to the other. */
bool circles_join(const circles *graph, size_t a, size_t b);
void circles_release(circles *graph);

#endif
