/* One object as a node. */
#ifndef TLI_ENCODE_H
#define TLI_ENCODE_H

#include "save/state.h"

/* A failure has no place, but for the field that the call blames. */
bool tli_encode(tl_saver *saver, const tli_known *known, uint32_t depth, const char *slot);

#endif
