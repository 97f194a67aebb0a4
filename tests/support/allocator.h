/* An allocator that counts, can fail, and checks the size given with each release. */
#ifndef SUPPORT_ALLOCATOR_H
#define SUPPORT_ALLOCATOR_H

#include <treeline/base.h>

/* Any thread may allocate. Read the counts once no job is running. */
typedef struct counting_allocator {
    tl_allocator allocator; /* Hand this to the library. */
    size_t fail_at;         /* The call to refuse, counted from 1; zero for none. */
    bool keep_failing;      /* Refuse every later call too. */

    size_t calls;    /* Requests so far, refused or not. */
    size_t failures; /* Requests refused. */
    size_t blocks;   /* Allocated now. */
    size_t bytes;    /* Allocated now. */
    size_t peak;     /* The most bytes allocated at once. */
} counting_allocator;

/* Resets `counter`, which must then stay where it is, and returns its allocator. New blocks are
 * filled with a pattern. A request for nothing, or a release of null or with the wrong size, ends
 * the program. */
const tl_allocator *counting_allocator_init(counting_allocator *counter);

#endif
