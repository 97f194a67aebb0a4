/* What a salvage cannot keep in memory: in the engine's scratch storage, or in a temporary file. */
#ifndef TLI_SALVAGE_STORE_H
#define TLI_SALVAGE_STORE_H

#include "base/temporary.h"
#include "treeline/pending.h"

/* Failures are recorded in the account. */
typedef struct tli_salvage_store {
    tli_memory *memory;
    tl_scratch callbacks;
    tli_temporary *file; /* Without those. */
    uint64_t size;
} tli_salvage_store;

/* `scratch` may be null. Close the store even if this fails. */
bool tli_salvage_store_open(tli_salvage_store *store, tli_memory *memory,
                            const tl_scratch *scratch);
bool tli_salvage_store_append(tli_salvage_store *store, const void *data, size_t size);
bool tli_salvage_store_read(tli_salvage_store *store, uint64_t offset, void *data, size_t size);
/* Makes `rest` the room beyond what has been appended, and returns it; null for a temporary file.
 */
const tl_scratch *tli_salvage_store_rest(tli_salvage_store *store, tl_scratch *rest);
void tli_salvage_store_close(tli_salvage_store *store);

#endif
