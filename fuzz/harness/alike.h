/* A seed for stencils. */
#ifndef FUZZ_ALIKE_H
#define FUZZ_ALIKE_H

#include "harness/target.h"

/* Many nodes of one layout, as the saver writes them: with fixed widths, nested structs, lists, a
 * union and a map. The first are alike but for their holes, and the later ones differ ever more. */
tl_buffer alike_save(void);

#endif
