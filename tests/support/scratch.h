/* Scratch storage in memory that can fill up or fail, and checks what is read. */
#ifndef SUPPORT_SCRATCH_H
#define SUPPORT_SCRATCH_H

#include <treeline/pending.h>

typedef struct memory_scratch {
    tl_scratch scratch; /* Hand this to the library. */
    size_t capacity;    /* Writes past this offset fail, as on a full disk. */
    size_t fail_at;     /* The call that fails, counted from 1; zero for none. */

    size_t calls;
    bool failed;
    uint64_t written; /* Bytes in all writes. */
    uint64_t read;    /* Bytes in all reads. */
    size_t size;      /* The end of the furthest write. */
    size_t room;
    uint8_t *data;
    uint8_t *was_written;
} memory_scratch;

/* Resets `storage`, which must then stay where it is, and returns its callbacks. Reading a byte
 * that was never written ends the program. */
const tl_scratch *memory_scratch_init(memory_scratch *storage);
/* Frees the bytes and keeps the counts. */
void memory_scratch_release(memory_scratch *storage);

#endif
