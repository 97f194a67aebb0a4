/* Slots that a parent lacks, and those whose nodes go to the layer instead of a parent. */
#ifndef TLI_SLOTS_H
#define TLI_SLOTS_H

#include "load/state.h"

/* Asks the parent, which has `has_slot`. False if the node is left out or has failed. */
bool tli_check_slot(tl_loader *loader);
/* Whether the current node, which has a slot, goes to the layer alone. */
bool tli_skips_attach(const tl_loader *loader, uint32_t slot);
/* Gives the newest object to the layer if it belongs there. False if it is then not attached. */
bool tli_offer_to_layer(tl_loader *loader, uint32_t slot);

#endif
