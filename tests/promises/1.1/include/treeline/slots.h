/** A folder of saves: the load menu, dependencies, autosave, backups and salvage. To peek at one
 *  file, use tl_reader_header. */
#ifndef TREELINE_SLOTS_H
#define TREELINE_SLOTS_H

#include "objects.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Listing a folder ---- */

typedef struct tl_listing tl_listing;

/** Ties go by file name. Unreadable files come last in every order. */
typedef enum tl_order {
    TL_ORDER_NEWEST = 0,   /**< By the header's date, or the file's where that is zero or equal. */
    TL_ORDER_TITLE = 1,    /**< Ignoring the case of A to Z, and with "Day 9" before "Day 10". */
    TL_ORDER_NAME = 2,     /**< By file name, likewise. */
    TL_ORDER_PLAY_TIME = 3 /**< The longest first. */
} tl_order;

typedef struct tl_list_options {
    size_t struct_size;
    const tl_allocator *allocator;
    const tl_limits *limits;
    /** Only names that end so, such as ".tl", ignoring the case of A to Z. Set it if the folder
     *  holds other files too, which would be listed as unreadable. */
    const char *suffix;
    /* These filters apply to the files whose header can be read. */
    const char *game;
    const uint32_t *kinds; /**< Any of these `kind_count` kinds. */
    size_t kind_count;
    uint32_t min_save_version;
    uint32_t max_save_version; /**< Zero for no bound. */
    tl_order order;
    bool reversed;
    /** Also list recorded backups, and with a suffix every NAME.1, NAME.2... where NAME has it. */
    bool backups;
} tl_list_options;

/** One file of a listing. The library owns the struct, and may add members at its end. */
typedef struct tl_save_info {
    const char *name; /**< Without the folder. */
    const char *path;
    uint64_t size;
    int64_t modified; /**< Seconds since 1970, UTC. */
    uint32_t backup;  /**< Its number if it is a backup, or zero. */
    /** TL_OK, or why the header cannot be read. It says nothing of the body. */
    tl_status status;
    const char *problem;     /**< The same as a sentence; empty for TL_OK. */
    const tl_header *header; /**< Never null: empty if unreadable. It has no thumbnail's data. */
} tl_save_info;

/** Reads the header of every file in `folder`, and nothing beyond it. A file that cannot be read is
 *  marked, and fails nothing. Subfolders, pipes and unfinished saves are left out. A folder that
 *  does not exist yet is empty. */
TL_API tl_listing *tl_listing_open(const char *folder, const tl_list_options *options);
/** How many files are listed; zero after an error. */
TL_API size_t tl_listing_count(const tl_listing *listing);
/** The file at `index`, which lasts as long as the listing. Null past the last. */
TL_API const tl_save_info *tl_listing_at(const tl_listing *listing, size_t index);
/** Reads one save's thumbnail, which lasts until the next is asked for. Empty if there is none or
 *  it cannot be read, which does not fail the listing. */
TL_API tl_bytes tl_listing_thumbnail(tl_listing *listing, size_t index);
/** Frees the listing. False if the folder could not be read, memory ran out, or a value in a header
 *  was asked for as the wrong type. */
TL_API bool tl_listing_close(tl_listing *listing, tl_error *error);

/* ---- Dependencies ---- */

/** A dependency that is not met. It never changes size. */
typedef struct tl_mismatch {
    const char *name;
    const char *saved;     /**< The version in the save. */
    const char *installed; /**< The version installed, or null if it is missing. */
} tl_mismatch;

/** Compares a save's dependencies with those `installed`, and returns how many are missing or
 *  changed. It copies up to `capacity` of them to `mismatches`, in saved order, pointing into its
 *  arguments. Any one of several installed versions will do, and any at all if the save names no
 *  version. A null header has no dependencies. */
TL_API size_t tl_header_check_dependencies(const tl_header *header, const tl_dependency *installed,
                                           size_t installed_count, tl_mismatch *mismatches,
                                           size_t capacity);

/* ---- Autosave ---- */

/** Runs one save at a time in the background. Unlike other handles it outlives its errors: each
 *  save has its own outcome. */
typedef struct tl_autosave tl_autosave;

/** An idle one, to be freed with tl_autosave_destroy. `allocator` may be null. */
TL_API tl_autosave *tl_autosave_create(const tl_allocator *allocator);

/** Opens a saver as tl_saver_open does, with `background` on, and calls `add` to add the game's
 *  trees to it; `add` must neither commit nor keep the saver. When this returns they are encoded in
 *  memory and the game may go on; `registry` must outlive the save. Returns TL_MORE, or the outcome
 *  if it is known already. If `add` calls tl_saver_begin_trees, the save is one in steps, and
 * `user` must outlive it too.
 *
 *  While an earlier save runs, it returns TL_ERR_BUSY at once, calls nothing and leaves that save
 *  alone. Try again later, or call tl_autosave_wait first. */
TL_API tl_status tl_autosave_start(tl_autosave *autosave, const char *path, tl_registry *registry,
                                   void *user, const tl_save_options *options,
                                   void (*add)(tl_saver *saver, void *user));
TL_API tl_status tl_autosave_start_sink(tl_autosave *autosave, const tl_sink *sink,
                                        tl_registry *registry, void *user,
                                        const tl_save_options *options,
                                        void (*add)(tl_saver *saver, void *user));

/** The saver of the save that runs, for its notices, its progress and steps of any length; null if
 *  there is none. It lasts until the next call on `autosave`, which commits it. Since 1.1, like the
 *  next. */
TL_API tl_saver *tl_autosave_saver(tl_autosave *autosave);
/** Ends a save in steps that runs, with TL_ERR_CANCELLED unless its last bytes are on their way. */
TL_API void tl_autosave_cancel(tl_autosave *autosave);

/** Never waits. TL_MORE while a save runs, and then its outcome until the next one starts. TL_OK
 *  before the first. The save goes on whether or not it is polled, unless it is one in steps or the
 *  system has no threads: then each poll works for 2 ms. */
TL_API tl_status tl_autosave_poll(tl_autosave *autosave, tl_error *error);
/** Waits for the latest save to end. False if it failed. */
TL_API bool tl_autosave_wait(tl_autosave *autosave, tl_error *error);
/** Waits likewise, so that quitting loses no save, and frees `autosave`. */
TL_API bool tl_autosave_destroy(tl_autosave *autosave, tl_error *error);

/* ---- Backups ---- */

/** The file to load. It owns nothing and never changes size. */
typedef struct tl_good_save {
    char path[4096];
    uint32_t backup;  /**< Zero for the save itself, or the backup's number. */
    tl_error problem; /**< If it is a backup: what is wrong with the save itself. */
} tl_good_save;

/** Finds the newest file that verifies among the save at `path` and its backups, and changes none.
 *  Each is read through by a loader with these options and `verify_only`. If none is good, `error`
 *  says what is wrong with the save itself. Running out of memory or scratch storage, or into a
 *  limit, is a failure, never a reason to go back to an older file. */
TL_API bool tl_find_good_save(const char *path, const tl_load_options *options, tl_good_save *found,
                              tl_error *error);

/** Deletes the save at `path` and its recorded backups, the oldest first, and stops at the first
 *  failure. It is fine if there is none. A symbolic link is followed, and stays. */
TL_API bool tl_remove_save(const char *path, tl_error *error);

/* ---- Salvage ---- */

typedef struct tl_salvage_options {
    size_t struct_size;
    /* As in tl_load_options and tl_write_options. */
    const tl_allocator *allocator;
    const tl_limits *limits;
    uint64_t hold_budget;
    int32_t compression;
    uint32_t backups;
    /** Optional. Told of each loss in a sentence. Node numbers are those of the damaged file. */
    void (*on_loss)(void *user, tl_loss loss, const tl_error *cause);
    void *user;
    /** In place of temporary files. It gets twice the file's size, and what a load would spill.
     *  Since 1.1. */
    const tl_scratch *scratch;
} tl_salvage_options;

/** What a salvage did; all zero if it failed. It never changes size. */
typedef struct tl_salvage_report {
    uint64_t trees;      /**< Kept. */
    uint64_t nodes;      /**< Kept. */
    uint64_t nodes_lost; /**< A lower bound, unless `end_found`. */
    uint64_t links_lost;
    uint64_t losses; /**< How many `on_loss` was told of; zero for a sound file. */
    bool end_found;
} tl_salvage_report;

/** Writes to `output` a save that verifies, with every whole tree that can be recovered from the
 *  one at `path`. It streams, through scratch storage. Losses are no failure, unless they leave no
 *  tree: that is TL_ERR_DAMAGED, and `output` stays as it was. `output` may be `path`: after
 *  any loss the original then stays as PATH.damaged. `report` may be null. */
TL_API bool tl_salvage(const char *path, const char *output, const tl_salvage_options *options,
                       tl_salvage_report *report, tl_error *error);
/** The same for a source, which is read once and must not answer TL_AGAIN. */
TL_API bool tl_salvage_source(const tl_source *source, const tl_sink *output,
                              const tl_salvage_options *options, tl_salvage_report *report,
                              tl_error *error);

/* ---- Passing each struct's size; see TL_SIZED_ in base.h ---- */

#ifndef TL_EXPLICIT_SIZES
typedef struct tl_list_copies_ {
    tl_list_options options;
    tl_allocator allocator;
    tl_limits limits;
} tl_list_copies_;

static inline const tl_list_options *tl_list_options_sized_(const tl_list_options *given_,
                                                            tl_list_copies_ *copies_)
{
    if (TL_SIZED_(given_, copies_->options) == given_)
        return given_;
    copies_->options.allocator = TL_SIZED_(given_->allocator, copies_->allocator);
    copies_->options.limits = TL_SIZED_(given_->limits, copies_->limits);
    return &copies_->options;
}

typedef struct tl_salvage_copies_ {
    tl_salvage_options options;
    tl_scratch scratch;
    tl_allocator allocator;
    tl_limits limits;
} tl_salvage_copies_;

static inline const tl_salvage_options *tl_salvage_options_sized_(const tl_salvage_options *given_,
                                                                  tl_salvage_copies_ *copies_)
{
    if (TL_SIZED_(given_, copies_->options) == given_)
        return given_;
    copies_->options.allocator = TL_SIZED_(given_->allocator, copies_->allocator);
    copies_->options.limits = TL_SIZED_(given_->limits, copies_->limits);
    copies_->options.scratch = TL_SIZED_(given_->scratch, copies_->scratch);
    return &copies_->options;
}

static inline tl_listing *tl_listing_open_sized_(const char *folder_,
                                                 const tl_list_options *options_)
{
    tl_list_copies_ copies_;
    return tl_listing_open(folder_, tl_list_options_sized_(options_, &copies_));
}

static inline tl_autosave *tl_autosave_create_sized_(const tl_allocator *allocator_)
{
    tl_allocator copy_;
    return tl_autosave_create(TL_SIZED_(allocator_, copy_));
}

static inline tl_status tl_autosave_start_sized_(tl_autosave *autosave_, const char *path_,
                                                 tl_registry *registry_, void *user_,
                                                 const tl_save_options *options_,
                                                 void (*add_)(tl_saver *, void *))
{
    tl_save_copies_ copies_;
    return tl_autosave_start(autosave_, path_, registry_, user_,
                             tl_save_options_sized_(options_, &copies_), add_);
}

static inline tl_status tl_autosave_start_sink_sized_(tl_autosave *autosave_, const tl_sink *sink_,
                                                      tl_registry *registry_, void *user_,
                                                      const tl_save_options *options_,
                                                      void (*add_)(tl_saver *, void *))
{
    tl_sink copy_;
    tl_save_copies_ copies_;
    return tl_autosave_start_sink(autosave_, TL_SIZED_(sink_, copy_), registry_, user_,
                                  tl_save_options_sized_(options_, &copies_), add_);
}

static inline bool tl_find_good_save_sized_(const char *path_, const tl_load_options *options_,
                                            tl_good_save *found_, tl_error *error_)
{
    tl_load_copies_ copies_;
    return tl_find_good_save(path_, tl_load_options_sized_(options_, &copies_), found_, error_);
}

static inline bool tl_salvage_sized_(const char *path_, const char *output_,
                                     const tl_salvage_options *options_, tl_salvage_report *report_,
                                     tl_error *error_)
{
    tl_salvage_copies_ copies_;
    return tl_salvage(path_, output_, tl_salvage_options_sized_(options_, &copies_), report_,
                      error_);
}

static inline bool tl_salvage_source_sized_(const tl_source *source_, const tl_sink *output_,
                                            const tl_salvage_options *options_,
                                            tl_salvage_report *report_, tl_error *error_)
{
    tl_source source_copy_;
    tl_sink output_copy_;
    tl_salvage_copies_ copies_;
    return tl_salvage_source(TL_SIZED_(source_, source_copy_), TL_SIZED_(output_, output_copy_),
                             tl_salvage_options_sized_(options_, &copies_), report_, error_);
}

#define tl_listing_open tl_listing_open_sized_
#define tl_autosave_create tl_autosave_create_sized_
#define tl_autosave_start tl_autosave_start_sized_
#define tl_autosave_start_sink tl_autosave_start_sink_sized_
#define tl_find_good_save tl_find_good_save_sized_
#define tl_salvage tl_salvage_sized_
#define tl_salvage_source tl_salvage_source_sized_
#endif

#ifdef __cplusplus
}
#endif
#endif
