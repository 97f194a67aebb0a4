/** Files as streams of nodes: sources, sinks, the header, the writer and the pull reader. */
#ifndef TREELINE_STREAM_H
#define TREELINE_STREAM_H

#include "value.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Sources and sinks ---- */

/** Where a file's bytes come from. Set one of `path`, `data` and `read`. */
typedef struct tl_source {
    size_t struct_size;
    const char *path; /**< A file or a named pipe. */
    const void *data; /**< `size` bytes of memory, which must outlive the handle. */
    uint64_t size;    /**< With `read`: the file's size if known, for progress and table sizes. */
    /** Reads up to `capacity` bytes and sets `*size`; short reads are fine. Returns TL_OK, with a
     *  size of zero at the end; TL_AGAIN when there is nothing yet; or an error. */
    tl_status (*read)(void *user, void *buffer, size_t capacity, size_t *size);
    void *user;
} tl_source;

/** A file in memory. It is the caller's, to be freed with tl_buffer_release, and the writer's
 *  allocator must last until then. The struct never changes size. */
typedef struct tl_buffer {
    void *data;
    size_t size;
    size_t private_capacity;
    void (*private_release)(void *user, void *block, size_t size);
    void *private_user;
} tl_buffer;

/** Frees the bytes and zeroes `buffer`. A zeroed buffer is fine. */
TL_API void tl_buffer_release(tl_buffer *buffer);

/** Where a file's bytes go. Set one of `path`, `buffer` and `write`. */
typedef struct tl_sink {
    size_t struct_size;
    /** Replaced atomically by a successful commit, and otherwise left as it was. A pipe or a device
     *  is written directly. */
    const char *path;
    /** Overwritten, not freed, by a successful commit; untouched otherwise. It must outlive the
     *  handle. */
    tl_buffer *buffer;
    /** Writes all `size` bytes, or returns false. */
    bool (*write)(void *user, const void *data, size_t size);
    /** Optional. With `path`, it takes the place of the rename, for platforms without one: it must
     *  make the complete file at `temporary` the save at `path`. With `write`, it is called after
     *  the last byte, with null paths. False fails the save. */
    bool (*commit)(void *user, const char *temporary, const char *path);
    void *user;
} tl_sink;

/** Ready-made `read` and `write` callbacks whose `user` is a `FILE *` in binary mode, such as stdin
 *  or a pipe. The caller closes it. It must come from the C runtime that the library uses. */
TL_API tl_status tl_stdio_read(void *file, void *buffer, size_t capacity, size_t *size);
TL_API bool tl_stdio_write(void *file, const void *data, size_t size);

/* ---- The header ---- */

/** Something that a save cannot load without: a map, a mod, a catalog. It never changes size. */
typedef struct tl_dependency {
    const char *name;
    const char *version; /**< A version or a fingerprint, compared as text. */
} tl_dependency;

/** What a load menu shows. Every member is optional. When read, a string is never null. */
typedef struct tl_header {
    size_t struct_size;
    const char *game;
    uint32_t save_version; /**< The game's own number for its saves. */
    uint32_t kind;         /**< The game's own number for single player, mission and so on. */
    uint64_t build;
    const char *title;
    int64_t date;       /**< Seconds since 1970, UTC. The library never reads the clock for it. */
    uint64_t play_time; /**< Seconds. */
    const char *map;
    /** About how many entities follow, so that a load can size its id table once. */
    uint64_t entity_count;
    const tl_dependency *dependencies;
    size_t dependency_count;
    tl_value fields;  /**< The game's own; build it with tl_out_create. */
    tl_value restart; /**< What the game needs to restart the level, likewise. */
    /** A PNG. When read, `data` stays null until tl_reader_thumbnail, but `size` is set. */
    tl_bytes thumbnail;
} tl_header;

/* ---- Layouts and nodes ---- */

/** One field of a layout. It never changes size. */
typedef struct tl_layout_field {
    const char *name;
    tl_type type;
} tl_layout_field;

/** One base class of a layout. It never changes size. */
typedef struct tl_layout_base {
    const char *name;
    uint32_t version;
} tl_layout_base;

/** A class as one file wrote it. */
typedef struct tl_layout {
    size_t struct_size;
    const char *class_name;
    uint32_t version;
    /** Its entities are ready only once their direct children are attached. */
    bool ready_after_children;
    const tl_layout_field *fields;
    size_t field_count;
    const tl_layout_base *bases; /**< The base classes whose version is not zero. */
    size_t base_count;
} tl_layout;

/** One saved object. It and its values last until the next node is asked for. Its layout and names
 *  last as long as the reader. The library owns the struct, and may add members at its end; the
 *  calls below take the pointer that it gave, not a copy. */
typedef struct tl_node {
    const tl_layout *layout;
    const char *class_name;
    const char *slot;       /**< The slot it fills in its parent, or null. */
    uint64_t id;            /**< Zero for none. */
    uint64_t number;        /**< Its position in the file, from 1. */
    uint32_t depth;         /**< Zero for a root. */
    uint32_t layout_number; /**< From 0, in the order of first use. */
    size_t size;            /**< The bytes of its record, before compression. */
} tl_node;

/** The node's field at `index` in its layout; absent if left out or past the last. */
TL_API tl_value tl_node_field(const tl_node *node, size_t index);
/** The node's field called `name`; absent if there is none. */
TL_API tl_value tl_node_find(const tl_node *node, const char *name);

/** A reference somewhere in a node. It never changes size. */
typedef struct tl_reference {
    uint64_t id;
    uint32_t field; /**< The index of the field it is in, at any depth. */
    tl_type type;
} tl_reference;

/** Points `*references` at all of the node's references that are not null, in the order stored,
 *  and returns their count. They last as long as the node. */
TL_API size_t tl_node_references(const tl_node *node, const tl_reference **references);

/* ---- The writer ---- */

typedef struct tl_writer tl_writer;

typedef struct tl_write_options {
    size_t struct_size;
    const tl_header *header;
    const tl_allocator *allocator;
    const tl_limits *limits;
    const tl_jobs *jobs;
    /** LZ4's level: 0 is its fast default, below 0 is faster still, 3 to 12 are slow and small. */
    int32_t compression;
    /** For a path: how many earlier saves to keep, as PATH.1 (the newest), PATH.2 and so on. */
    uint32_t backups;
    /** For a path: read the new file through before it replaces the old. */
    bool read_back;
    /** Never wait for the sink: chunks queue in memory for `jobs`, or for the built-in worker. */
    bool background;
    /** Skip the search for duplicate ids, missing targets and circles of needs. */
    bool unchecked;
} tl_write_options;

/** Starts a file, and writes its header. It must end with tl_writer_commit or tl_writer_abort. */
TL_API tl_writer *tl_writer_open(const char *path, const tl_write_options *options);
TL_API tl_writer *tl_writer_open_sink(const tl_sink *sink, const tl_write_options *options);

/** Returns a handle for `layout`, the same for equal layouts, or zero after an error. The file gets
 *  the layout when a node first uses it. */
TL_API uint32_t tl_writer_add_layout(tl_writer *writer, const tl_layout *layout);

/** Starts the next node in pre-order: `depth` is at most one more than the last node's. `id` may be
 *  zero and `slot` null. Put the layout's fields into the result in order; it belongs to the
 *  writer, and serves until the node ends. Further fields may follow, each after tl_put_key; the
 *  writer then derives a layout that has them, so a layout of just a class name serves for any
 *  node. */
TL_API tl_out *tl_writer_begin_node(tl_writer *writer, uint32_t layout, uint32_t depth, uint64_t id,
                                    const char *slot);
/** Ends the node. Fields of its layout that were not put are absent. */
TL_API void tl_writer_end_node(tl_writer *writer);

/** Writes a node from a reader as it is, at `depth`. */
TL_API void tl_writer_copy_node(tl_writer *writer, const tl_node *node, uint32_t depth);

/** Marks `id` as one that the engine provides when loading. Marking it again does nothing. */
TL_API void tl_writer_add_external(tl_writer *writer, uint64_t id);

/** TL_OK or the first error. The checks run a chunk behind, so the commit may still fail. */
TL_API tl_status tl_writer_status(const tl_writer *writer);

/** Ends the file and starts to commit it without waiting; nothing more can be added. Returns
 *  TL_MORE while jobs are still at work, and then the outcome. Call it as often as you like. */
TL_API tl_status tl_writer_poll(tl_writer *writer);
/** Ends the file, waits until it is checked and stored, and frees the writer. On false, a file at
 *  the path is as it was, unless the message says otherwise. */
TL_API bool tl_writer_commit(tl_writer *writer, tl_error *error);
/** Frees the writer and leaves a file at the path as it was, unless tl_writer_poll has been
 *  called: that commit runs to its end first. */
TL_API void tl_writer_abort(tl_writer *writer);

/* ---- The pull reader ---- */

typedef struct tl_reader tl_reader;

typedef struct tl_read_options {
    size_t struct_size;
    const tl_allocator *allocator;
    const tl_limits *limits;
    const tl_jobs *jobs;
} tl_read_options;

/** Opens a file and reads nothing yet. It must end with tl_reader_close. */
TL_API tl_reader *tl_reader_open(const char *path, const tl_read_options *options);
TL_API tl_reader *tl_reader_open_source(const tl_source *source, const tl_read_options *options);

/** Reads the header and no byte beyond it. It works on a file whose body is damaged or of a newer
 *  format, and lasts as long as the reader. Null on an error or TL_AGAIN. */
TL_API const tl_header *tl_reader_header(tl_reader *reader);
/** Reads the thumbnail, which lasts as long as the reader. Empty if there is none, and on an error
 *  or TL_AGAIN. */
TL_API tl_bytes tl_reader_thumbnail(tl_reader *reader);

/** Gives the next node in pre-order, from a chunk that has passed every check. False at the end,
 *  on an error, and when the source has nothing yet: tl_reader_status tells which. */
TL_API bool tl_reader_next(tl_reader *reader, const tl_node **node);
/** Makes the next tl_reader_next pass over the descendants of the node just given. */
TL_API void tl_reader_skip(tl_reader *reader);

/** Points `*ids` at the external ids marked before the node just given, or at all of them after
 *  the end, and returns their count. They last until the next call to tl_reader_next. */
TL_API size_t tl_reader_externals(const tl_reader *reader, const uint64_t **ids);
/** The bytes of the file consumed so far. */
TL_API uint64_t tl_reader_offset(const tl_reader *reader);
/** TL_MORE before the end, TL_AGAIN if the last call found nothing yet, TL_OK once the whole file
 *  is read and verified, or the first error. */
TL_API tl_status tl_reader_status(const tl_reader *reader);
/** Frees the reader. False if it failed; stopping early is no failure. */
TL_API bool tl_reader_close(tl_reader *reader, tl_error *error);

/* ---- Passing each struct's size; see TL_SIZED_ in base.h ---- */

#ifndef TL_EXPLICIT_SIZES
typedef struct tl_write_copies_ {
    tl_write_options options;
    tl_header header;
    tl_allocator allocator;
    tl_limits limits;
    tl_jobs jobs;
} tl_write_copies_;

static inline const tl_write_options *tl_write_options_sized_(const tl_write_options *given_,
                                                              tl_write_copies_ *copies_)
{
    if (TL_SIZED_(given_, copies_->options) == given_)
        return given_;
    copies_->options.header = TL_SIZED_(given_->header, copies_->header);
    copies_->options.allocator = TL_SIZED_(given_->allocator, copies_->allocator);
    copies_->options.limits = TL_SIZED_(given_->limits, copies_->limits);
    copies_->options.jobs = TL_SIZED_(given_->jobs, copies_->jobs);
    return &copies_->options;
}

typedef struct tl_read_copies_ {
    tl_read_options options;
    tl_allocator allocator;
    tl_limits limits;
    tl_jobs jobs;
} tl_read_copies_;

static inline const tl_read_options *tl_read_options_sized_(const tl_read_options *given_,
                                                            tl_read_copies_ *copies_)
{
    if (TL_SIZED_(given_, copies_->options) == given_)
        return given_;
    copies_->options.allocator = TL_SIZED_(given_->allocator, copies_->allocator);
    copies_->options.limits = TL_SIZED_(given_->limits, copies_->limits);
    copies_->options.jobs = TL_SIZED_(given_->jobs, copies_->jobs);
    return &copies_->options;
}

static inline tl_writer *tl_writer_open_sized_(const char *path_, const tl_write_options *options_)
{
    tl_write_copies_ copies_;
    return tl_writer_open(path_, tl_write_options_sized_(options_, &copies_));
}

static inline tl_writer *tl_writer_open_sink_sized_(const tl_sink *sink_,
                                                    const tl_write_options *options_)
{
    tl_sink copy_;
    tl_write_copies_ copies_;
    return tl_writer_open_sink(TL_SIZED_(sink_, copy_),
                               tl_write_options_sized_(options_, &copies_));
}

static inline uint32_t tl_writer_add_layout_sized_(tl_writer *writer_, const tl_layout *layout_)
{
    tl_layout copy_;
    return tl_writer_add_layout(writer_, TL_SIZED_(layout_, copy_));
}

static inline tl_reader *tl_reader_open_sized_(const char *path_, const tl_read_options *options_)
{
    tl_read_copies_ copies_;
    return tl_reader_open(path_, tl_read_options_sized_(options_, &copies_));
}

static inline tl_reader *tl_reader_open_source_sized_(const tl_source *source_,
                                                      const tl_read_options *options_)
{
    tl_source copy_;
    tl_read_copies_ copies_;
    return tl_reader_open_source(TL_SIZED_(source_, copy_),
                                 tl_read_options_sized_(options_, &copies_));
}

#define tl_writer_open tl_writer_open_sized_
#define tl_writer_open_sink tl_writer_open_sink_sized_
#define tl_writer_add_layout tl_writer_add_layout_sized_
#define tl_reader_open tl_reader_open_sized_
#define tl_reader_open_source tl_reader_open_source_sized_
#endif

#ifdef __cplusplus
}
#endif
#endif
