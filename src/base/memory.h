/* The caller's allocator, with an account of what one handle has taken. */
#ifndef TLI_MEMORY_H
#define TLI_MEMORY_H

#include "base/sized.h"

typedef struct tli_memory {
    tl_allocator allocator;
    tl_error *error; /* Where a refusal is recorded. */
    uint64_t limit;
    uint64_t used;
    uint64_t peak;
    /* Optional. Called before `size` more bytes are taken, to free what can be done without. */
    void (*reclaim)(void *context, size_t size);
    void *reclaim_context;
    struct tli_joint *joint; /* Optional. It shares its limit with another thread's account. */
    /* While this is set, tli_release_bulk leaves its blocks to tli_release_deferred. */
    bool defers;
    struct tli_deferred *deferred;
} tli_memory;

/* `allocator` may be null. An account belongs to one thread at a time. */
void tli_memory_init(tli_memory *memory, const tl_allocator *allocator, uint64_t limit,
                     tl_error *error);

uint64_t tli_memory_left(const tli_memory *memory);

/* These return null, with the error recorded, on failure. Zero bytes are fine. */
void *tli_allocate(tli_memory *memory, size_t size);
void *tli_allocate_zeroed(tli_memory *memory, size_t count, size_t size);

/* A larger block in place of `block`, which may be null, with the first `kept` of its bytes. */
void *tli_enlarge(tli_memory *memory, void *block, size_t old_size, size_t kept, size_t size);

/* Null is fine. */
void tli_release(tli_memory *memory, void *block, size_t size);
enum {
    TLI_HUGE_PAGE = 2 << 20
};
/* For a block that is read at random, or filled in haste. Unless the engine has given an allocator,
 * a large one gets huge pages. */
void *tli_allocate_large(tli_memory *memory, size_t size);
void tli_release_large(tli_memory *memory, void *block, size_t size);

/* For one of the very many blocks that a large load frees. */
void tli_release_bulk(tli_memory *memory, void *block, size_t size);
/* Frees one of those. False once none is left. */
bool tli_release_deferred(tli_memory *memory);

/* A zeroed handle, which may contain its own account. Null on failure. */
void *tli_handle_allocate(const tl_allocator *allocator, size_t size);
/* Puts a handle on an account once there is one, which may record that it is over the limit. */
void tli_handle_count(tli_memory *memory, size_t size);
void tli_handle_release(const tli_memory *memory, void *handle, size_t size);

/* `given`, which may be null, with its defaults filled in and its ceilings applied. */
tl_limits tli_limits(const tl_limits *given, tl_error *error);
/* Records TL_ERR_LIMIT: "`what` exceeds the limit of N (tl_limits.`option`)". Returns false. */
bool tli_fail_limit(tl_error *error, const char *what, const char *option, uint64_t limit);

#define TLI_MAX_NESTING 1024

#endif
