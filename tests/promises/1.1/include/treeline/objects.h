/** The saver and the loader: the engine's objects to a file and back. */
#ifndef TREELINE_OBJECTS_H
#define TREELINE_OBJECTS_H

#include "call.h"
#include "pending.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- What the game does not know ---- */

/** What a load does with a class or a field that the registry lacks. A node that is skipped or kept
 *  takes along its subtree and whatever needs an entity in it; links to those become null. */
typedef enum tl_unknown {
    TL_UNKNOWN_REFUSE = 0, /**< Fail with TL_ERR_UNKNOWN. */
    TL_UNKNOWN_SKIP = 1,
    TL_UNKNOWN_KEEP = 2 /**< Put it in the load's `kept`. */
} tl_unknown;

/** The unknown nodes and fields of one load, for later saves to write back in place. It knows
 *  objects by their pointer or handle. */
typedef struct tl_kept tl_kept;

/** Empty, for one load to fill. While nothing is changing it, any number of savers may read it.
 *  `allocator` may be null. */
TL_API tl_kept *tl_kept_create(const tl_allocator *allocator);
/** Frees it, after the loader and the savers that were given it. */
TL_API void tl_kept_destroy(tl_kept *kept);
/** Call this whenever a loaded object is destroyed. What was kept for it is dropped, and so is
 *  what needs it; kept links to it are saved as null. `class_name` is its class or a base, or null
 *  for any class; it tells apart objects that share a pointer or handle. */
TL_API void tl_kept_forget(tl_kept *kept, const char *class_name, tl_object object);
/** Likewise whenever one gets another pointer or handle, which must be free: forget its last object
 *  first, and swap two by way of a third. Since 1.1. */
TL_API void tl_kept_move(tl_kept *kept, const char *class_name, tl_object from, tl_object to);
/** How many nodes and fields the load kept. */
TL_API uint64_t tl_kept_count(const tl_kept *kept);

/** What was given up. A load or a save reports the first two and the last, and a salvage all
 *  but the last. */
typedef enum tl_loss {
    TL_LOSS_LINK = 1,    /**< A link is null. */
    TL_LOSS_SUBTREE = 2, /**< A node could never be created, and went with its descendants. */
    TL_LOSS_TREE = 3,    /**< Intact nodes of a tree that damage has cut, or may have cut. */
    TL_LOSS_NODES = 4,   /**< Nodes that cannot be read. */
    TL_LOSS_END = 5,     /**< The end record, and perhaps nodes before it. */
    TL_LOSS_HEADER = 6,
    TL_LOSS_THUMBNAIL = 7,
    TL_LOSS_BYTES = 8, /**< Damaged or foreign bytes. What they held is told separately. */
    TL_LOSS_FIELD = 9  /**< Kept or shared data inside an object. Since 1.1. */
} tl_loss;

/* ---- The saver ---- */

typedef struct tl_saver tl_saver;

typedef struct tl_save_options {
    size_t struct_size;
    /* As in tl_write_options. */
    const tl_header *header;
    const tl_allocator *allocator;
    const tl_limits *limits;
    const tl_jobs *jobs;
    int32_t compression;
    uint32_t backups;
    bool read_back;
    bool background;
    bool unchecked;

    /** Number the objects that have no id, in order of first mention, if their class can be
     *  referred to: it is `referable`, or it or a base is some field table's target. */
    bool automatic_ids;
    /** Also save every object that is referred to and never added, as roots after the others. */
    bool reachable;
    /** With `reachable`: write the trees that a tree needs before it, so that a load holds little.
     *  It changes the order of the roots, and runs the saving callbacks twice. */
    bool needs_first;
    /** Identifies objects whose class is not declared: a null `target` or `class_name`. */
    void (*identify)(tl_call *call, void *user, tl_identity *identity);
    /** Data to write back. It is not changed, and must outlive the saver. */
    const tl_kept *kept;
    /** If not zero, kept entities are numbered from here, clear of the engine's ids. Otherwise they
     *  keep the ids they had, and automatic ids pass over those. */
    uint64_t first_kept_id;
    /** Where automatic ids start; 1 by default. They do not pass over the ids that other objects
     *  have, so set it above those, counting any that a load has put in a TL_ID field. */
    uint64_t first_automatic_id;
    /** Told of kept data that has no place any more, which is left out. Without this callback, a
     *  save fails unless the data's owner is surely gone, and otherwise says so in the message of
     *  the commit's `error`. Since 1.1. */
    void (*on_loss)(void *user, tl_loss loss, const tl_error *cause);
    /** For debugging a save in steps: read every tree at the start, and fail with the path of a
     *  field that has changed without a notice. Since 1.1. */
    bool check_notices;
    uint8_t reserved[7]; /**< Zero. */
} tl_save_options;

/** Starts a save, which must end with tl_saver_commit or tl_saver_abort. `registry` must outlive
 *  the saver. `user` goes to every callback. */
TL_API tl_saver *tl_saver_open(const char *path, tl_registry *registry, void *user,
                               const tl_save_options *options);
TL_API tl_saver *tl_saver_open_sink(const tl_sink *sink, tl_registry *registry, void *user,
                                    const tl_save_options *options);

/** Saves `root`, which is a `class_name` or of a class derived from it, and all its descendants.
 *  Trees may come in any order, and be of any depth. The objects are read before this returns, and
 *  must stay in place until then. */
TL_API void tl_saver_add_tree(tl_saver *saver, const char *class_name, const void *root);
/** The same for an array of `count` pointers to roots. It is quicker than a call for each, because
 *  the saver fetches objects from memory ahead of their turn, and reads the ids of their targets
 *  after it. So every root and every target must stay as it is until this returns. */
TL_API void tl_saver_add_trees(tl_saver *saver, const char *class_name, const void *roots,
                               size_t count);
/** The same for one root that is a handle. */
TL_API void tl_saver_add_handle(tl_saver *saver, const char *class_name, tl_object root);
/** Marks `id` as one that the engine provides when loading. */
TL_API void tl_saver_add_external(tl_saver *saver, uint64_t id);

/** These four act as the writer's do. The first poll, or the commit, also saves what is reachable
 *  and kept; after that no object is read and no class callback runs. */
TL_API tl_status tl_saver_status(const tl_saver *saver);
TL_API tl_status tl_saver_poll(tl_saver *saver);
TL_API bool tl_saver_commit(tl_saver *saver, tl_error *error);
TL_API void tl_saver_abort(tl_saver *saver);

/* ---- A save in steps. Since 1.1. ---- */

/** Lists roots as tl_saver_add_trees does, but reads them in later steps, as they are now. Until a
 *  step gives the outcome, the game must give notice before it changes or destroys one of their
 *  trees. Call these before any tree is added, and neither after the first step or notice. */
TL_API void tl_saver_begin_trees(tl_saver *saver, const char *class_name, const void *roots,
                                 size_t count);
TL_API void tl_saver_begin_handles(tl_saver *saver, const char *class_name, const tl_object *roots,
                                   size_t count);
/** Works for about `microseconds`, and never waits for a job unless that is TL_NO_DEADLINE. Returns
 *  TL_MORE, or the outcome: after TL_OK the file is stored, and the commit only frees the saver. A
 *  poll is a step of 2 ms. An earlier commit does the rest at once, and an abort cancels the save
 *  unless its last bytes are on their way. */
TL_API tl_status tl_saver_step(tl_saver *saver, uint32_t microseconds);
/** The notice, for a root, or for a descendant whose class has `parent`. An object in no tree needs
 *  one too, if the save may refer to it. One that was born since needs none; it may get one once it
 *  is whole, since it may be read. They do nothing for a null saver, and in a save that is not in
 *  steps. */
TL_API void tl_saver_touch(tl_saver *saver, const char *class_name, const void *root);
TL_API void tl_saver_touch_handle(tl_saver *saver, const char *class_name, tl_object root);
/** The same for an array of pointers, which is faster in a large world. Null ones are passed
 *  over. */
TL_API void tl_saver_touch_trees(tl_saver *saver, const char *class_name, const void *roots,
                                 size_t count);
/** From 0 to 1; it never falls, and is 1 only when the save is stored. */
TL_API double tl_saver_progress(tl_saver *saver);

/* ---- The loader ---- */

typedef struct tl_loader tl_loader;

typedef struct tl_load_options {
    size_t struct_size;
    /* As in tl_read_options and tl_pending_options. */
    const tl_allocator *allocator;
    const tl_limits *limits;
    const tl_jobs *jobs;
    uint64_t hold_budget;
    const tl_scratch *scratch;

    /** Gives the engine each root in saved order, and ownership of it, unless the call fails.
     *  Without it a root counts as attached once its fields are read. */
    void (*attach_root)(tl_call *call, void *user, tl_object root);
    tl_unknown unknown_classes;
    tl_unknown unknown_fields;
    /** For TL_UNKNOWN_KEEP: a new tl_kept, which must outlive the loader. */
    tl_kept *kept;
    /** Go on past a missing target, a target of the wrong class, a circle of needs and a duplicate
     *  id: null the link, or drop the subtree (for a duplicate, the later one). */
    bool lenient;
    /** Optional. Told of each loss, with the error that it would have been. */
    void (*on_loss)(void *user, tl_loss loss, const tl_error *cause);
    /** Fill no link before the stream has ended, to expose code that relies on luck. */
    bool delay_links;
    /** Create nothing, and verify the file: every checksum, id and reference, as its layouts
     *  describe them, with external ids taken as provided. The registry is not used. */
    bool verify_only;
} tl_load_options;

/** Opens a file and reads nothing yet. It must end with tl_loader_close. `registry` must outlive
 *  the loader, and may be null with `verify_only`. `user` goes to every callback. */
TL_API tl_loader *tl_loader_open(const char *path, tl_registry *registry, void *user,
                                 const tl_load_options *options);
TL_API tl_loader *tl_loader_open_source(const tl_source *source, tl_registry *registry, void *user,
                                        const tl_load_options *options);

/** As tl_reader_header. */
TL_API const tl_header *tl_loader_header(tl_loader *loader);

/** A step's budget that never runs out. */
#define TL_NO_DEADLINE UINT32_MAX

/** Works for about `microseconds`; zero does one small piece, such as one node or one attach.
 *  Returns TL_MORE, TL_AGAIN, TL_WAITING, TL_OK when the load is complete, or its error. Cleaning
 *  up is sliced as well, so a load that failed returns TL_MORE until that is done. */
TL_API tl_status tl_loader_step(tl_loader *loader, uint32_t microseconds);
/** From 0 to 1; it never falls, and is 1 only when the load is complete. */
TL_API double tl_loader_progress(tl_loader *loader);
/** Valid until the next call on `loader`; never null. */
TL_API const tl_stats *tl_loader_stats(tl_loader *loader);
/** Fails an unfinished load with TL_ERR_CANCELLED. Further steps, or the close, clean up. */
TL_API void tl_loader_cancel(tl_loader *loader);

/** Provides an id that is not in the file, as a `class_name` (null suits any target). The object
 *  stays the engine's. After the first step it takes effect once the stream has ended. This and the
 *  next two may be called from the loader's callbacks. */
TL_API void tl_loader_provide(tl_loader *loader, uint64_t id, const char *class_name,
                              tl_object object);
/** Says that an external id will never come. References to it find it missing. */
TL_API void tl_loader_decline(tl_loader *loader, uint64_t id);
/** Treats `id` as external although the file does not mark it. Call it before the stream ends. */
TL_API void tl_loader_add_external(tl_loader *loader, uint64_t id);
/** As tl_pending_awaited. */
TL_API size_t tl_loader_awaited(tl_loader *loader, uint64_t *ids, size_t capacity);

/** Frees the loader. True if the load was complete; one that is unfinished is cancelled. After a
 *  failure the engine still owns whatever was attached, with null in its unfilled links, and must
 *  destroy it without following references. */
TL_API bool tl_loader_close(tl_loader *loader, tl_error *error);

/** Opens, loads and closes in one call, declining every external id. `on_loss` is told of each weak
 *  reference that this makes null. It fails as tl_loader_close does. */
TL_API bool tl_load(const char *path, tl_registry *registry, void *user,
                    const tl_load_options *options, tl_error *error);

/* ---- Passing each struct's size; see TL_SIZED_ in base.h ---- */

#ifndef TL_EXPLICIT_SIZES
typedef struct tl_save_copies_ {
    tl_save_options options;
    tl_header header;
    tl_allocator allocator;
    tl_limits limits;
    tl_jobs jobs;
} tl_save_copies_;

static inline const tl_save_options *tl_save_options_sized_(const tl_save_options *given_,
                                                            tl_save_copies_ *copies_)
{
    if (TL_SIZED_(given_, copies_->options) == given_)
        return given_;
    copies_->options.header = TL_SIZED_(given_->header, copies_->header);
    copies_->options.allocator = TL_SIZED_(given_->allocator, copies_->allocator);
    copies_->options.limits = TL_SIZED_(given_->limits, copies_->limits);
    copies_->options.jobs = TL_SIZED_(given_->jobs, copies_->jobs);
    return &copies_->options;
}

typedef struct tl_load_copies_ {
    tl_load_options options;
    tl_allocator allocator;
    tl_limits limits;
    tl_jobs jobs;
    tl_scratch scratch;
} tl_load_copies_;

static inline const tl_load_options *tl_load_options_sized_(const tl_load_options *given_,
                                                            tl_load_copies_ *copies_)
{
    if (TL_SIZED_(given_, copies_->options) == given_)
        return given_;
    copies_->options.allocator = TL_SIZED_(given_->allocator, copies_->allocator);
    copies_->options.limits = TL_SIZED_(given_->limits, copies_->limits);
    copies_->options.jobs = TL_SIZED_(given_->jobs, copies_->jobs);
    copies_->options.scratch = TL_SIZED_(given_->scratch, copies_->scratch);
    return &copies_->options;
}

static inline tl_kept *tl_kept_create_sized_(const tl_allocator *allocator_)
{
    tl_allocator copy_;
    return tl_kept_create(TL_SIZED_(allocator_, copy_));
}

static inline tl_saver *tl_saver_open_sized_(const char *path_, tl_registry *registry_, void *user_,
                                             const tl_save_options *options_)
{
    tl_save_copies_ copies_;
    return tl_saver_open(path_, registry_, user_, tl_save_options_sized_(options_, &copies_));
}

static inline tl_saver *tl_saver_open_sink_sized_(const tl_sink *sink_, tl_registry *registry_,
                                                  void *user_, const tl_save_options *options_)
{
    tl_sink copy_;
    tl_save_copies_ copies_;
    return tl_saver_open_sink(TL_SIZED_(sink_, copy_), registry_, user_,
                              tl_save_options_sized_(options_, &copies_));
}

static inline tl_loader *tl_loader_open_sized_(const char *path_, tl_registry *registry_,
                                               void *user_, const tl_load_options *options_)
{
    tl_load_copies_ copies_;
    return tl_loader_open(path_, registry_, user_, tl_load_options_sized_(options_, &copies_));
}

static inline tl_loader *tl_loader_open_source_sized_(const tl_source *source_,
                                                      tl_registry *registry_, void *user_,
                                                      const tl_load_options *options_)
{
    tl_source copy_;
    tl_load_copies_ copies_;
    return tl_loader_open_source(TL_SIZED_(source_, copy_), registry_, user_,
                                 tl_load_options_sized_(options_, &copies_));
}

static inline bool tl_load_sized_(const char *path_, tl_registry *registry_, void *user_,
                                  const tl_load_options *options_, tl_error *error_)
{
    tl_load_copies_ copies_;
    return tl_load(path_, registry_, user_, tl_load_options_sized_(options_, &copies_), error_);
}

#define tl_kept_create tl_kept_create_sized_
#define tl_saver_open tl_saver_open_sized_
#define tl_saver_open_sink tl_saver_open_sink_sized_
#define tl_loader_open tl_loader_open_sized_
#define tl_loader_open_source tl_loader_open_source_sized_
#define tl_load tl_load_sized_
#endif

#ifdef TL_TO_POINTERS_
#define tl_saver_add_trees(saver, class_name, ...)                                                 \
    tl_saver_add_trees(saver, class_name, TL_TO_POINTERS_(__VA_ARGS__))
#define tl_saver_touch_trees(saver, class_name, ...)                                               \
    tl_saver_touch_trees(saver, class_name, TL_TO_POINTERS_(__VA_ARGS__))
#define tl_saver_begin_trees(saver, class_name, ...)                                               \
    tl_saver_begin_trees(saver, class_name, TL_TO_POINTERS_(__VA_ARGS__))
#endif

#ifdef __cplusplus
}
#endif
#endif
