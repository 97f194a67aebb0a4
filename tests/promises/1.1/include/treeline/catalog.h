/** A catalog that is read from Treeline files, where later files patch earlier ones.
 *
 *  Each node of such a file is an entry. Its text field `name` is what saves store, its optional
 *  `was` holds earlier names separated by '|', and its other fields fill the engine's struct. If
 *  any of these names is known already, the node patches that entry: the entry keeps its address
 *  and the fields that the node leaves out. */
#ifndef TREELINE_CATALOG_H
#define TREELINE_CATALOG_H

#include "classes.h"
#include "stream.h"

#ifdef __cplusplus
extern "C" {
#endif

/** While no file is being added, any number of threads may look entries up. */
typedef struct tl_entries tl_entries;

typedef struct tl_entries_options {
    size_t struct_size;
    const tl_allocator *allocator;
    const tl_limits *limits;
    /** The struct that a new entry starts as, which must outlive the entries; null for zeros. */
    const void *defaults;
    /** Pass over other classes and fields, so that one file can serve several catalogs. */
    bool skip_unknown;
    void *user; /**< Goes to the class's `visit` and `migrate`. */
} tl_entries_options;

/** Starts with no entries. `entry_class` describes one, and must give its `size`; its `create` and
 *  `data` are not used. A mistake in it fails every tl_entries_add. The entries own their structs,
 *  and the strings loaded into them. */
TL_API tl_entries *tl_entries_create(const tl_class *entry_class,
                                     const tl_entries_options *options);
/** Frees `entries` and every entry. */
TL_API void tl_entries_destroy(tl_entries *entries);

/** Reads one more file, while no saver or loader uses the catalog. On false nothing has changed,
 *  and other files may still be added. A source that answers TL_AGAIN cancels the read. */
TL_API bool tl_entries_add(tl_entries *entries, const char *path, tl_error *error);
TL_API bool tl_entries_add_source(tl_entries *entries, const tl_source *source, tl_error *error);

/** The struct of the entry with this name or earlier name; null if there is none. */
TL_API const void *tl_entries_find(const tl_entries *entries, const char *name);
/** The current name of the entry whose struct is at `object`; null if there is none. */
TL_API const char *tl_entries_name(const tl_entries *entries, const void *object);

/** Sets the `find`, `name_of` and `data` of `catalog`, whose entries are then pointers to the
 *  structs. Give it a name, and add it to a registry. `entries` must outlive the registry's use. */
TL_API void tl_entries_fill_catalog(tl_entries *entries, tl_catalog *catalog);

/* ---- Passing each struct's size; see TL_SIZED_ in base.h ---- */

#ifndef TL_EXPLICIT_SIZES
typedef struct tl_entries_copies_ {
    tl_entries_options options;
    tl_allocator allocator;
    tl_limits limits;
} tl_entries_copies_;

static inline const tl_entries_options *tl_entries_options_sized_(const tl_entries_options *given_,
                                                                  tl_entries_copies_ *copies_)
{
    if (TL_SIZED_(given_, copies_->options) == given_)
        return given_;
    copies_->options.allocator = TL_SIZED_(given_->allocator, copies_->allocator);
    copies_->options.limits = TL_SIZED_(given_->limits, copies_->limits);
    return &copies_->options;
}

static inline tl_entries *tl_entries_create_sized_(const tl_class *entry_class_,
                                                   const tl_entries_options *options_)
{
    tl_class copy_;
    tl_entries_copies_ copies_;
    return tl_entries_create(TL_SIZED_(entry_class_, copy_),
                             tl_entries_options_sized_(options_, &copies_));
}

static inline bool tl_entries_add_source_sized_(tl_entries *entries_, const tl_source *source_,
                                                tl_error *error_)
{
    tl_source copy_;
    return tl_entries_add_source(entries_, TL_SIZED_(source_, copy_), error_);
}

#define tl_entries_create tl_entries_create_sized_
#define tl_entries_add_source tl_entries_add_source_sized_
#endif

#ifdef __cplusplus
}
#endif
#endif
