/* A file that takes the place of the one at its path all at once, or not at all. */
#ifndef TLI_ATOMIC_FILE_H
#define TLI_ATOMIC_FILE_H

#include "base/file.h"
#include "base/memory.h"
#include "treeline/stream.h"

typedef struct tli_atomic tli_atomic;

/* For a sink that has a path. It does no I/O. Every failure is recorded in `memory->error`. */
tli_atomic *tli_atomic_open(tli_memory *memory, const tl_sink *sink, uint32_t backups);
const char *tli_atomic_path(const tli_atomic *atomic);
/* The first write creates the draft. */
bool tli_atomic_write(tli_atomic *atomic, const void *data, size_t size);
/* Syncs and closes the draft. The two calls below need a sealed one. */
bool tli_atomic_seal(tli_atomic *atomic);
/* Drops the draft from the system's cache, so that reading it tests the disk, and gives it.
 * Null for a pipe or a device, which has no draft. */
tli_file *tli_atomic_uncached_draft(tli_atomic *atomic);
bool tli_atomic_commit(tli_atomic *atomic);
/* Removes a draft that was not committed. Null is fine. */
void tli_atomic_close(tli_atomic *atomic);

#endif
