/** The request queue and held subtrees over a pull reader, with no classes involved: nodes come out
 *  in an order in which each one's parent and needs exist. */
#ifndef TREELINE_PENDING_H
#define TREELINE_PENDING_H

#include "stream.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Storage for what a load cannot keep in memory. Both callbacks move all `size` bytes or return
 *  false. Only bytes that were written are read, and space is reused. With both null there is no
 *  scratch storage, and passing the budget is TL_ERR_LIMIT. */
typedef struct tl_scratch {
    size_t struct_size;
    bool (*write)(void *user, uint64_t offset, const void *data, size_t size);
    bool (*read)(void *user, uint64_t offset, void *data, size_t size);
    void *user;
} tl_scratch;

/** Counts so far. The library owns the struct, and may add members at its end. */
typedef struct tl_stats {
    uint64_t nodes;       /**< Read from the file. */
    uint64_t entities;    /**< Of those, with an id. */
    uint64_t holds;       /**< How often a subtree was held. */
    uint64_t held;        /**< Bytes held now, in memory or spilled. */
    uint64_t peak_held;   /**< The most bytes held at once. */
    uint64_t spilled;     /**< Bytes written to scratch storage. */
    uint64_t read_back;   /**< Bytes read from it. */
    uint64_t memory;      /**< Bytes allocated now, with the reader's. */
    uint64_t peak_memory; /**< The most bytes allocated at once. */
    uint64_t losses;      /**< Subtrees dropped and links nulled by the lenient mode. */
    uint64_t externals;   /**< Ids that the file marks as the engine's. Since 1.1. */
} tl_stats;

typedef struct tl_pending tl_pending;

typedef struct tl_pending_options {
    size_t struct_size;
    /** Memory for held bytes, in blocks of 64 KiB: one block at least. The default is 64 MiB, and
     *  less in a load that takes much memory besides. It shrinks to fit tl_limits.memory. */
    uint64_t hold_budget;
    /** By default, an unnamed temporary file that is made when first needed. */
    const tl_scratch *scratch;
    /** Optional. Told that `id` was the last thing that `size` held bytes waited for. */
    void (*on_release)(void *user, uint64_t id, uint64_t size);
    void *user;
} tl_pending_options;

/** Takes over the nodes of `reader`, which must not have given any, and shares its allocator,
 *  limits and error. The two count as one handle. Call tl_pending_close first, and then close the
 *  reader. */
TL_API tl_pending *tl_pending_open(tl_reader *reader, const tl_pending_options *options);

/** Gives the next node whose parent was made and whose needs are ready; others are held with their
 *  subtrees and come later, in batches between chunks. Links are not looked at. Answer with
 *  tl_pending_made, tl_pending_hold or tl_pending_skip; no answer counts as made, with object zero.
 *  False at the end, on an error, on TL_AGAIN and on TL_WAITING: tl_pending_status tells which.
 *  The node lasts until the next is asked for. */
TL_API bool tl_pending_next(tl_pending *pending, const tl_node **node);

/** The node became `object`: the parent of its children and, if it has an id, a ready entity. */
TL_API void tl_pending_made(tl_pending *pending, tl_object object);
/** Holds the node and its subtree until `id` is ready too. Returns false, and is no answer, if it
 *  is ready already. */
TL_API bool tl_pending_hold(tl_pending *pending, uint64_t id);
/** Passes over the node and its subtree. Needs on entities in it find them missing. */
TL_API void tl_pending_skip(tl_pending *pending);

/** The object of the node's parent; false for a root. */
TL_API bool tl_pending_parent(const tl_pending *pending, tl_object *object);
/** The node's position among its parent's children as saved, from 0. Siblings may come in any
 *  order, so this is where it belongs. */
TL_API uint64_t tl_pending_index(const tl_pending *pending);
/** The object of entity `id`; false unless it is ready or an ancestor of the node. */
TL_API bool tl_pending_find(const tl_pending *pending, uint64_t id, tl_object *object);

/** Reports ready an id that is not in the file. It counts from the next node on. */
TL_API void tl_pending_provide(tl_pending *pending, uint64_t id, tl_object object);
/** Reports that an external id will never come. */
TL_API void tl_pending_decline(tl_pending *pending, uint64_t id);
/** On TL_WAITING: copies up to `capacity` of the external ids that are neither provided nor
 *  declined, and returns how many there are. `ids` may be null if `capacity` is zero. */
TL_API size_t tl_pending_awaited(tl_pending *pending, uint64_t *ids, size_t capacity);

/** Valid until the next call on `pending`; never null. */
TL_API const tl_stats *tl_pending_stats(tl_pending *pending);
/** TL_MORE, TL_AGAIN, TL_WAITING, TL_OK once every node has been given, or the first error. */
TL_API tl_status tl_pending_status(const tl_pending *pending);
/** Frees `pending`, not its reader. False if either failed. */
TL_API bool tl_pending_close(tl_pending *pending, tl_error *error);

/* ---- Passing each struct's size; see TL_SIZED_ in base.h ---- */

#ifndef TL_EXPLICIT_SIZES
typedef struct tl_pending_copies_ {
    tl_pending_options options;
    tl_scratch scratch;
} tl_pending_copies_;

static inline const tl_pending_options *tl_pending_options_sized_(const tl_pending_options *given_,
                                                                  tl_pending_copies_ *copies_)
{
    if (TL_SIZED_(given_, copies_->options) == given_)
        return given_;
    copies_->options.scratch = TL_SIZED_(given_->scratch, copies_->scratch);
    return &copies_->options;
}

static inline tl_pending *tl_pending_open_sized_(tl_reader *reader_,
                                                 const tl_pending_options *options_)
{
    tl_pending_copies_ copies_;
    return tl_pending_open(reader_, tl_pending_options_sized_(options_, &copies_));
}

#define tl_pending_open tl_pending_open_sized_
#endif

#ifdef __cplusplus
}
#endif
#endif
