/* The way from a field to a value in it, such as "items[2].weight", found from the bytes. */
#ifndef TLI_FAILED_VALUE_H
#define TLI_FAILED_VALUE_H

#include "load/state.h"

/* Adds to the error where the value at fault lies, if that is inside its field. */
void tli_name_failed_value(tl_loader *loader);

#endif
