/* Reads a save through the public API, and checks on the way what must hold for any file. */
#ifndef FUZZ_READING_H
#define FUZZ_READING_H

#include "harness/target.h"
#include "support/allocator.h"
#include "support/jobs.h"
#include "support/source.h"

/* How a file arrives, which must make no difference. Zeroed, it is whole and in memory. */
typedef struct delivery {
    size_t read_size;
    size_t again_every;
    job_style jobs;
} delivery;

/* Never one that starts a thread. */
delivery delivery_pick(rng *choices);
/* A source for `file`, which lasts as long as `script`. */
tl_source delivery_source(delivery how, scripted_source *script, tl_bytes file);

/* The defaults, or one limit that is tiny. */
tl_limits limits_pick(rng *choices);

/* Digests are of meaning alone, so they are equal for files that are encoded differently. */
typedef struct reading {
    tl_error error;
    uint64_t header; /* Zero if it cannot be read. */
    uint64_t thumbnail;
    uint64_t nodes;
    uint64_t externals;
    uint64_t node_count;
    uint64_t root_count;
} reading;

/* `limits` may be null. */
reading read_save(tl_bytes file, const tl_limits *limits, delivery how);
uint64_t digest_header(const tl_header *header);
/* Leaves out the node's place in the file. */
uint64_t digest_node(const tl_node *node);

/* Reads `file` with a loader that has no registry. */
bool verify_save(tl_bytes file, tl_error *error);

static inline tl_bytes bytes_of(tl_buffer buffer)
{
    return (tl_bytes){buffer.data, buffer.size};
}

/* The checks below end the program unless they hold. `what` names the case. */
void require_same_content(const reading *first, const reading *second, const char *what);
void require_same_error(const tl_error *first, const tl_error *second, const char *what);
void require_same_bytes(tl_buffer first, tl_buffer second, const char *what);
/* If it is an error, it blames the file, in one line of UTF-8. */
void require_clear_error(const tl_error *error);
/* All memory is back, and it was in proportion to a file of `size` bytes. */
void require_thrift(const counting_allocator *counter, size_t size);

#endif
