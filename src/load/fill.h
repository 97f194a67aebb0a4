/* A plan's moves at work: from a node's bytes straight into its struct. */
#ifndef TLI_FILL_H
#define TLI_FILL_H

#include "load/state.h"

/* Makes the moves up to their end. Returns where that leaves `at`; null if the node has failed or
 * is left out. */
const uint8_t *tli_fill_struct(tl_loader *loader, const tli_move *move, const uint8_t *at,
                               char *base);

#endif
