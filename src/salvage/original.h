/* Keeps the damaged file that a salvage is about to replace, as PATH.damaged, or PATH.damaged-2 and
 * so on. */
#ifndef TLI_ORIGINAL_H
#define TLI_ORIGINAL_H

#include "base/file.h"
#include "base/memory.h"
#include "treeline/stream.h"

/* Leaves the new name in `kept`, which is empty if the sink replaces nothing that could be the
 * source. */
bool tli_original_keep(tli_path *kept, tli_memory *memory, const tl_source *source,
                       const tl_sink *sink);

#endif
