/* A tl_source, opened. */
#ifndef TLI_INPUT_H
#define TLI_INPUT_H

#include "base/memory.h"
#include "treeline/stream.h"

typedef struct tli_input tli_input;

/* Null on failure, which is recorded in `memory->error`. */
tli_input *tli_input_open(tli_memory *memory, const tl_source *source);
/* As tl_source.read, but a failure is recorded in `error`, with the path if there is one. It
 * allocates nothing, so a job may call it. */
tl_status tli_input_read(tli_input *input, void *buffer, size_t capacity, size_t *size,
                         tl_error *error);
/* The whole size, or zero if it is not known. */
uint64_t tli_input_size(const tli_input *input);
/* Null is fine. */
void tli_input_close(tli_input *input);

#endif
