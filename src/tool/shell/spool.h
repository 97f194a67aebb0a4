/* Bytes with random access that take a fixed amount of memory. The rest goes to an unnamed
 * temporary file, made when first needed. If that fails, the program ends. Zeroed, it is empty. */
#ifndef TOOL_SPOOL_H
#define TOOL_SPOOL_H

#include "base/temporary.h"
#include "support/buffer.h"

typedef struct spool {
    uint64_t size; /* Lower it to drop the end. */
    struct page *pages;
    tli_temporary *file;
} spool;

void spool_append(spool *s, const void *data, size_t size);
void spool_append_buffer(spool *s, const buffer *bytes);
void spool_overwrite(spool *s, uint64_t offset, const void *data, size_t size);
void spool_read(spool *s, uint64_t offset, void *data, size_t size);
/* Replaces the content of `bytes`. */
void spool_read_buffer(spool *s, uint64_t offset, buffer *bytes, size_t size);
void spool_release(spool *s);

#endif
