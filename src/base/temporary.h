/* An unnamed temporary file, which vanishes when it is closed or the process dies. */
#ifndef TLI_TEMPORARY_H
#define TLI_TEMPORARY_H

#include "base/memory.h"

typedef struct tli_temporary tli_temporary;

/* Every failure is recorded in `memory->error`, with the system's reason. */
tli_temporary *tli_temporary_open(tli_memory *memory);
bool tli_temporary_write(tli_temporary *file, uint64_t offset, const void *data, size_t size);
bool tli_temporary_read(tli_temporary *file, uint64_t offset, void *data, size_t size);
/* Frees what lies beyond `size`. Closing a large file takes long; this lets it be done in slices.
 */
bool tli_temporary_shrink(tli_temporary *file, uint64_t size);
/* Null is fine. */
void tli_temporary_close(tli_temporary *file);

#endif
