/* What a save in steps knows of the instant that it saves.
 *
 *     steps.c    the public calls, and the order of the work
 *     notices.c  what a notice does, and changes.c: finding one that was forgotten
 *     held.c     trees that are encoded ahead of their turn
 *     census.c   identities, by address
 *     reserve.c  memory for these */
#ifndef TLI_INSTANT_H
#define TLI_INSTANT_H

#include "save/census.h"
#include "save/reserve.h"
#include "save/state.h"

/* Roots that were listed alike, up to `end`. */
typedef struct tli_root_run {
    size_t end;
    const char *slot;
    uint32_t class_number;
    uint32_t subject; /* Of a single root that was read at once. */
    bool is_shared;
} tli_root_run;

/* A tree as it was encoded. Its effects follow, and then its nodes. */
typedef struct tli_held {
    size_t size; /* Of it all. */
    size_t effect_count;
    tl_error *fault; /* It fails the save only if the tree turns out to belong to it. */
    bool has_opaque_bytes;
} tli_held;

/* A tree that is not simply written in its turn. */
typedef struct tli_subject {
    tli_held *held; /* Null once it is written. */
    tli_known root;
    bool is_stranger; /* It was taken for a notice of its own, and not known as a root then. */
    bool had_notice;
    bool is_listed;
    bool was_added; /* So the game owes no notice for it. */
    bool is_written;
} tli_subject;

/* In place of a subject, for a root that is dead or external. */
#define TLI_NO_TREE UINT32_MAX

typedef enum tli_instant_phase {
    TLI_LISTING,
    TLI_PREPARING,
    TLI_INDEXING,
    TLI_SETTLING, /* The notices that came before their roots were indexed. */
    TLI_WRITING,
    TLI_WRITING_THE_REST,
    TLI_COMPARING_ALL,
    TLI_ENDING,
    TLI_FREEING,
    TLI_OVER
} tli_instant_phase;

typedef struct tli_instant {
    tli_instant_phase phase;
    TLI_ARRAY(tl_object) roots; /* A large block. */
    TLI_ARRAY(tli_root_run) runs;
    uint32_t *subject_of; /* For each root; zero for none, or TLI_NO_TREE. */
    size_t prepared;
    uint64_t chore;      /* That which is clearing some of that and of the census, or zero. */
    bool is_idle;        /* The step can only wait for a chore. */
    size_t next;         /* The root to index or to write, or the subject to compare. */
    size_t run;          /* That root's. */
    size_t fuel;         /* Nodes until the clock is read. */
    tli_reserve reserve; /* Holds the subjects, their trees, and the census's others. */
    tli_census census;
    tli_pool subjects;
    uint32_t freed;  /* Of those. */
    uint32_t taking; /* The one whose tree is being held, if it is not known to be a root. */

    /* A tree that a step has left half written. */
    size_t walked; /* Its index plus one, if it is read from the game. */
    tli_walk spare_walk;
    uint32_t replayed; /* Or its subject. */
    const uint8_t *replay_at;

    size_t shared_taken; /* The shared objects up to here are safe from the game. */
    tli_known external;  /* The last that was identified, as its own class if that was given. */
    tli_bytes draft;
    TLI_ARRAY(tli_known) wanted; /* By the trees that one notice has taken. */
    double progress;
} tli_instant;

TLI_INLINE tli_subject *tli_subject_at(const tli_instant *instant, uint32_t n)
{
    return TLI_POOL_AT(&instant->subjects, tli_subject, n);
}

TLI_INLINE tli_sighting tli_sighting_of(tli_known known, tli_standing standing, uint32_t tree)
{
    return (tli_sighting){known.object, known.id, tree, known.of->class_number & 0xfffffff,
                          standing & 15};
}

#endif
