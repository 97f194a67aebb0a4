/* What the entities of a save wait for, kept only where that was not ready when they were written,
 * and the search for a circle in it. A waiter is done once all that it waits for is. */
#ifndef TLI_WAIT_GRAPH_H
#define TLI_WAIT_GRAPH_H

#include "base/pool.h"
#include "references/save_log.h"

typedef struct tli_wait_graph {
    tli_memory *memory;
    const tli_class_relations *classes;
    tli_pool waiters;
    tli_pool edges;
} tli_wait_graph;

void tli_wait_graph_init(tli_wait_graph *graph, tli_memory *memory,
                         const tli_class_relations *classes);
/* A waiter for a node; zero on failure. */
uint32_t tli_wait_graph_add(tli_wait_graph *graph, const tli_logged_node *node);
bool tli_wait_for_id(tli_wait_graph *graph, uint32_t waiter, uint64_t id, uint32_t field);
/* `other` may be zero, for nothing. */
bool tli_wait_for_waiter(tli_wait_graph *graph, uint32_t waiter, uint32_t other);
/* Fails with the chain if there is a circle. `waiter_of` gives zero for an id with no waiter. */
bool tli_wait_graph_check(tli_wait_graph *graph,
                          uint32_t (*waiter_of)(const void *context, uint64_t id),
                          const void *context);
void tli_wait_graph_release(tli_wait_graph *graph);

#endif
