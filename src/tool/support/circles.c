/* Tarjan's strongly connected components, on a stack of its own. */
#include "support/circles.h"

typedef struct circle_vertex {
    size_t edge;   /* The next one to follow, counted from 1. */
    size_t order;  /* When it was met, from 1. */
    size_t lowest; /* The earliest open vertex that it leads to; once closed, its component's. */
    bool is_open;
} vertex;

typedef struct circle_edge {
    size_t to;
    size_t next;
} edge;

typedef struct search {
    circles *graph;
    TLI_ARRAY(vertex *) path;
    TLI_ARRAY(vertex *) open;
    size_t met;
} search;

size_t circles_add_vertex(circles *graph)
{
    PUSH(&graph->vertices, (vertex){0});
    return graph->vertices.count - 1;
}

void circles_add_edge(circles *graph, size_t from, size_t to)
{
    PUSH(&graph->edges, (edge){to, graph->vertices.items[from].edge});
    graph->vertices.items[from].edge = graph->edges.count;
}

static void enter(search *s, vertex *v)
{
    v->order = v->lowest = ++s->met;
    v->is_open = true;
    PUSH(&s->path, v);
    PUSH(&s->open, v);
}

static void leave(search *s, const vertex *v)
{
    while (v->is_open && v->lowest == v->order) {
        vertex *member = s->open.items[--s->open.count];
        member->lowest = v->order;
        member->is_open = false;
    }
    s->path.count--;
}

/* An edge to a new vertex is looked at twice: to enter it, and again once it has been left. */
static void advance(search *s)
{
    vertex *v = LAST(&s->path);
    if (v->edge == 0) {
        leave(s, v);
        return;
    }
    const edge *e = &s->graph->edges.items[v->edge - 1];
    vertex *target = &s->graph->vertices.items[e->to];
    if (target->order == 0) {
        enter(s, target);
        return;
    }
    if (target->is_open)
        v->lowest = TLI_MIN(v->lowest, target->lowest);
    v->edge = e->next;
}

void circles_find(circles *graph)
{
    search s = {.graph = graph};
    for (size_t i = 0; i < graph->vertices.count; i++) {
        if (graph->vertices.items[i].order == 0)
            enter(&s, &graph->vertices.items[i]);
        while (s.path.count > 0)
            advance(&s);
    }
    RELEASE(&s.path);
    RELEASE(&s.open);
}

bool circles_join(const circles *graph, size_t a, size_t b)
{
    return graph->vertices.items[a].lowest == graph->vertices.items[b].lowest;
}

void circles_release(circles *graph)
{
    RELEASE(&graph->vertices);
    RELEASE(&graph->edges);
}
