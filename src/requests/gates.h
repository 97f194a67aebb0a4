/* What the entities of a save wait for, kept only where that was not ready when they were written,
 * and the search for a circle in it. A gate opens once all that it waits for has. */
#ifndef TLI_GATES_H
#define TLI_GATES_H

#include "base/pool.h"
#include "treeline/stream.h"

typedef struct tli_gates {
    tli_memory *memory;
    tli_pool gates;
    tli_pool edges;
} tli_gates;

void tli_gates_init(tli_gates *gates, tli_memory *memory);
/* A gate for a node; zero on failure. */
uint32_t tli_gates_add(tli_gates *gates, const tl_layout *layout, uint64_t id, uint64_t number);
bool tli_gate_wait_for_id(tli_gates *gates, uint32_t gate, uint64_t id, uint32_t field);
/* `other` may be zero, for nothing. */
bool tli_gate_wait_for_gate(tli_gates *gates, uint32_t gate, uint32_t other);
/* Fails with the chain if there is a circle. `gate_of` gives zero for an id with no gate. */
bool tli_gates_check(tli_gates *gates, uint32_t (*gate_of)(const void *context, uint64_t id),
                     const void *context);
void tli_gates_release(tli_gates *gates);

#endif
