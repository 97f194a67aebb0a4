/* A file that takes the place of the one at its path all at once, or not at all. */
#ifndef TLI_ATOMIC_H
#define TLI_ATOMIC_H

#include "base/file.h"
#include "base/memory.h"
#include "treeline/stream.h"

typedef struct tli_atomic tli_atomic;

/* These four are as tli_output's, for a sink that has a path. */
tli_atomic *tli_atomic_open(tli_memory *memory, const tl_sink *sink,
                            const tl_write_options *options);
bool tli_atomic_write(tli_atomic *atomic, const void *data, size_t size);
bool tli_atomic_commit(tli_atomic *atomic);
void tli_atomic_close(tli_atomic *atomic);

/* Whether `name`, without its folder, belongs to a save in progress or to one that was killed. */
bool tli_atomic_owns(const char *name);
/* The path of a save's backup. Number zero is the save itself. */
tli_code tli_backup_path(tli_path *backup, const char *path, uint32_t number);

#endif
