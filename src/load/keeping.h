/* Which of an object's fields go into the load's kept data. */
#ifndef TLI_KEEPING_H
#define TLI_KEEPING_H

#include "load/state.h"

/* The current node's fields have all been read, and its object stays. */
bool tli_keep_fields(tl_loader *loader);

#endif
