/* Binding a class's program to the pattern of a layout, which gives a plan its moves. */
#ifndef TLI_BIND_H
#define TLI_BIND_H

#include "load/plan.h"

typedef struct tli_binding {
    tli_memory *memory;
    const tli_names *names;
    bool skips_unknown; /* Unknown members of structs. */
    bool keeps; /* Kept data needs marks on the members around it, which moves do not make. */
} tli_binding;

/* Call it again whenever the layout's stencil has changed. */
bool tli_bind(const tli_binding *binding, tli_plan *plan, const tli_layout *layout);

#endif
