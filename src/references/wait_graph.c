#include "references/wait_graph.h"

#include "references/faults.h"

enum {
    NO_FIELD = INT32_MAX
};
typedef enum progress {
    UNVISITED,
    ON_PATH,
    DONE
} progress;

typedef struct waiter {
    const tl_layout *layout;
    uint64_t id; /* With a class, that of its owner. */
    uint64_t number;
    uint32_t owner_class;
    uint32_t edge;   /* The first; during the search, the one being followed. */
    uint32_t before; /* During the search, the waiter that led here. */
    progress progress;
} waiter;

typedef struct edge {
    uint64_t target; /* An id, or with NO_FIELD a waiter. */
    uint32_t field;
    uint32_t next;
} edge;

static waiter *waiter_at(const tli_wait_graph *graph, uint32_t n)
{
    return TLI_POOL_AT(&graph->waiters, waiter, n);
}

static edge *edge_at(const tli_wait_graph *graph, uint32_t n)
{
    return TLI_POOL_AT(&graph->edges, edge, n);
}

void tli_wait_graph_init(tli_wait_graph *graph, tli_memory *memory,
                         const tli_class_relations *classes)
{
    *graph = (tli_wait_graph){memory, classes, TLI_POOL(waiter), TLI_POOL(edge)};
}

uint32_t tli_wait_graph_add(tli_wait_graph *graph, const tli_logged_node *node)
{
    uint32_t n = tli_pool_take(graph->memory, &graph->waiters);
    if (n)
        *waiter_at(graph, n) = (waiter){.layout = node->layout,
                                        .id = node->id ? node->id : node->trail.owner,
                                        .number = node->number,
                                        .owner_class = node->id ? 0 : node->trail.owner_class};
    return n;
}

bool tli_wait_for_id(tli_wait_graph *graph, uint32_t waiter, uint64_t id, uint32_t field)
{
    uint32_t n = tli_pool_take(graph->memory, &graph->edges);
    if (!n)
        return false;
    *edge_at(graph, n) = (edge){id, field, waiter_at(graph, waiter)->edge};
    waiter_at(graph, waiter)->edge = n;
    return true;
}

bool tli_wait_for_waiter(tli_wait_graph *graph, uint32_t waiter, uint32_t other)
{
    return !other || tli_wait_for_id(graph, waiter, other, NO_FIELD);
}

/* The path runs from `first` to `last`, whose edge leads back to `first`. */
static bool report_circle(const tli_wait_graph *graph, uint32_t first, uint32_t last)
{
    uint64_t length = 0;
    tli_wait waits[TLI_CHAIN_SHOWN] = {{0}};
    for (uint32_t n = last;; n = waiter_at(graph, n)->before) {
        const waiter *at = waiter_at(graph, n);
        const edge *need = edge_at(graph, at->edge);
        if (need->field != NO_FIELD) {
            memmove(waits + 1, waits, sizeof waits - sizeof *waits);
            tli_trail trail = {at->owner_class ? at->id : 0, 0, at->owner_class & INT32_MAX, false};
            waits[0] = (tli_wait){at->layout->class_name,
                                  at->layout->fields[need->field].name,
                                  trail.owner ? 0 : at->id,
                                  at->number,
                                  need->target,
                                  trail.owner,
                                  tli_owner_class(graph->classes, trail)};
            length++;
        }
        if (n == first)
            return tli_fail_circle(graph->memory->error, waits, length);
    }
}

bool tli_wait_graph_check(tli_wait_graph *graph,
                          uint32_t (*waiter_of)(const void *context, uint64_t id),
                          const void *context)
{
    /* Depth first, with the path threaded through the waiters. */
    for (uint32_t start = 1; start <= graph->waiters.last; start++) {
        for (uint32_t n = start; n;) {
            waiter *at = waiter_at(graph, n);
            if (!at->edge) {
                uint32_t before = at->progress == DONE ? 0 : at->before;
                at->progress = DONE;
                n = before;
                continue;
            }
            at->progress = ON_PATH;
            const edge *way = edge_at(graph, at->edge);
            uint32_t next =
                way->field == NO_FIELD ? (uint32_t)way->target : waiter_of(context, way->target);
            if (!next || waiter_at(graph, next)->progress == DONE) {
                at->edge = way->next;
            } else if (waiter_at(graph, next)->progress == ON_PATH) {
                return report_circle(graph, next, n);
            } else {
                waiter_at(graph, next)->before = n;
                n = next;
            }
        }
    }
    return true;
}

void tli_wait_graph_release(tli_wait_graph *graph)
{
    tli_pool_release(graph->memory, &graph->waiters);
    tli_pool_release(graph->memory, &graph->edges);
}
