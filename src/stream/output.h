/* A tl_sink, opened. One thread at a time uses it, with the account that it was opened on. Every
 * failure is recorded in that account's error. */
#ifndef TLI_OUTPUT_H
#define TLI_OUTPUT_H

#include "base/memory.h"
#include "treeline/stream.h"

typedef struct tli_output tli_output;

/* Checks and copies the sink. Of `options`, which must be the writer's own copy, it takes backups,
 * read_back and the limits to read back with. It does no I/O. Null on failure. */
tli_output *tli_output_open(tli_memory *memory, const tl_sink *sink,
                            const tl_write_options *options);
/* The first write creates the temporary file. */
bool tli_output_write(tli_output *output, const void *data, size_t size);
bool tli_output_commit(tli_output *output);
/* Without a successful commit, nothing is left behind. Null is fine. */
void tli_output_close(tli_output *output);

#endif
