/* One run of an operation in which one call fails, and the sweep that tries every call in turn. */
#ifndef SWEEPS_TRIAL_H
#define SWEEPS_TRIAL_H

#include "support/allocator.h"
#include "support/scratch.h"
#include "support/source.h"
#include "sweeps/zoo.h"

typedef enum fault {
    FAULT_ALLOCATION,
    FAULT_ALL_ALLOCATIONS, /* The Nth and every later one. */
    FAULT_READ,
    FAULT_WRITE, /* The sink's `commit` counts as its last write. */
    FAULT_SPILL,
    FAULT_CALLBACK,
    FAULT_CANCEL
} fault;

typedef struct trial {
    fault kind;
    size_t turn; /* The call that fails, counted from 1; zero for none. */
    bool struck; /* The turn came. An operation sets it for callbacks and cancels. */

    /* An operation must use these. */
    const tl_allocator *allocator;
    const tl_scratch *scratch;
    tl_sink sink;
    tl_error error;
    uint64_t digest; /* Of the result. The sink adds what it is given. */

    counting_allocator counter;
    scripted_source script;
    memory_scratch storage;
    size_t writes;
    bool committed;
} trial;

/* A source for the trial's one file, with short reads. */
const tl_source *trial_source(trial *test, tl_buffer file);
/* The trial's turn if its fault is of this kind, or zero. */
size_t trial_turn(const trial *test, fault kind);

typedef bool operation(trial *test);

/* Fails each call of this kind in turn, of which there must be `fewest` at least. Every run must
 * give the fault's own error and leak nothing. The run after the last must succeed. */
void sweep(operation *run, fault kind, size_t fewest);
/* Both kinds of failed allocation. */
void sweep_allocations(operation *run, size_t fewest);

#endif
