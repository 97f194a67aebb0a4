/* Loading nodes, each from its needs to its object. */
#ifndef TLI_CREATE_H
#define TLI_CREATE_H

#include "load/state.h"

/* Deals with at least one node of the schedule's cursor, and with up to `most` nodes and attaches.
 */
void tli_load_nodes(tl_loader *loader, size_t most);

#endif
