/** What every layer shares: statuses, errors, memory, limits and background work.
 *
 *  These rules hold for every function and struct, unless its own comment says otherwise.
 *
 *  Ownership
 *  - A handle from `open` or `create` is the caller's, until the one call that frees it.
 *  - Options, descriptors and their strings are copied by the call that takes them. What a `user`
 *    or `data` pointer leads to is never copied, and must last as long as its callbacks can run.
 *  - A pointer that the library returns is borrowed from the handle, and never freed by the caller.
 *    It lasts as long as the handle. One that a callback is given lasts until the callback returns.
 *
 *  Failure
 *  - The first error sticks to its handle. Later calls on it do nothing, and give zero, false, null
 *    or empty, but for those that report the error or free the handle.
 *  - `open` and `create` return null only when memory ran out. Every function takes that null as
 *    a handle that failed with TL_ERR_MEMORY, so one check at the end is enough.
 *  - A `tl_error *` parameter may be null, and is otherwise overwritten, on success too. Null
 *    options and zero members mean the defaults. No other pointer may be null.
 *
 *  Threads and callbacks
 *  - One thread at a time uses a handle and what is borrowed from it; it need not always be the
 *    same thread. Separate handles share nothing. A function that takes no handle, and nothing
 *    borrowed from one, can run on any number of threads.
 *  - A callback runs on the caller's thread, inside a call on its handle; tl_jobs has the
 *    exceptions. It must not call that handle, and must return: no exception or longjmp may leave.
 *
 *  Data
 *  - Names and paths are UTF-8 and end with a NUL. A `size` is in bytes, and a `count` in items.
 *  - Enums have the size of an int. A later release may add values, so expect unknown ones.
 *
 *  Structs that start with `struct_size`, and may grow
 *  - Leave it zero: these headers pass the size that the calling code was compiled with. Setting a
 *    member that the running library does not have is TL_ERR_VERSION.
 *  - Set it to the struct's `sizeof` in a binding, since to an exported function zero means the
 *    members of 1.0; and in a plug-in whose host, built with other headers, passes the struct on.
 *  - In a struct that the library gives out it is zero, so a copy can go back in.
 *  - The names of calls that take one are macros for inline functions. If TL_EXPLICIT_SIZES is
 *    defined before the first of these headers is included, they are the exported functions.
 */
#ifndef TREELINE_BASE_H
#define TREELINE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(TL_BUILDING_SHARED)
#define TL_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define TL_API __attribute__((visibility("default")))
#else
#define TL_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** The number of items in an array. */
#define TL_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/** The release that these headers belong to; tl_version tells which one is running. */
#define TL_VERSION_MAJOR 1
#define TL_VERSION_MINOR 1
#define TL_VERSION_PATCH 0

/** The newest file format that this release reads, and the one it writes. */
#define TL_FORMAT_VERSION 1

/** The library's version, such as "1.0.0". The text is static. */
TL_API const char *tl_version(void);

/** How a call went. Errors are negative. */
typedef enum tl_status {
    TL_OK = 0,
    TL_MORE = 1,    /**< Work remains: call again. */
    TL_AGAIN = 2,   /**< The source has nothing yet: call again later. */
    TL_WAITING = 3, /**< External ids must be provided or declined. */

    TL_ERR_USAGE = -1,        /**< The calls or descriptors break a rule of this API. */
    TL_ERR_MEMORY = -2,       /**< The allocator refused. */
    TL_ERR_LIMIT = -3,        /**< A limit was reached; the message names its option. */
    TL_ERR_IO = -4,           /**< A source, a sink or scratch storage failed. */
    TL_ERR_NOT_TREELINE = -5, /**< A file of another kind. */
    TL_ERR_VERSION = -6,      /**< The format or a class is newer than this program. */
    TL_ERR_TRUNCATED = -7,    /**< The file stops before its end record. */
    TL_ERR_DAMAGED = -8,      /**< A checksum fails, or chunks are out of order. */
    TL_ERR_MALFORMED = -9,    /**< The bytes are intact but break the format's rules. */
    TL_ERR_MISSING = -10,     /**< A reference or a catalog name has no target. */
    TL_ERR_DUPLICATE = -11,   /**< Two entities have one id. */
    TL_ERR_CIRCLE = -12,      /**< Needs form a circle. */
    TL_ERR_WRONG_CLASS = -13, /**< A target or a child is not of the class asked for. */
    TL_ERR_TYPE = -14,        /**< A value is not of the type asked for. */
    TL_ERR_RANGE = -15,       /**< A value does not fit its field. */
    TL_ERR_UNKNOWN = -16,     /**< The game does not know a class, a field or an enum name. */
    TL_ERR_CALLBACK = -17,    /**< One of the engine's callbacks reported a failure. */
    TL_ERR_CANCELLED = -18,   /**< The caller gave up. */
    TL_ERR_BUSY = -19         /**< Another save is still running. */
} tl_status;

/** A few static words for `status`, such as "missing entity"; never null. */
TL_API const char *tl_status_name(tl_status status);

/** What went wrong, and where. A member that does not apply is zero or empty. The struct owns
 *  nothing and never changes size. Its text may quote a file, so it is kept free of control
 *  characters. */
typedef struct tl_error {
    tl_status status;
    int32_t system_error; /**< errno, or GetLastError() on Windows. */
    uint64_t offset;      /**< Where in the file the frame at fault starts. */
    uint64_t node;        /**< The node's number in the file, counted from 1. */
    uint64_t id;          /**< That node's id. */
    uint64_t target;      /**< The id that a reference at fault points to. */
    char class_name[64];
    char field[64];
    char message[1024]; /**< The place and the cause in one sentence. */
} tl_error;

/** Text, which need not be UTF-8. It may hold NULs and need not end with one. The struct owns
 *  nothing and never changes size. */
typedef struct tl_text {
    const char *data;
    size_t size;
} tl_text;

/** Whether these bytes are UTF-8, and so are stored as text and not as bytes. */
TL_API bool tl_is_utf8(const void *text, size_t size);

/** Any bytes. The struct owns nothing and never changes size. */
typedef struct tl_bytes {
    const void *data;
    size_t size;
} tl_bytes;

/** What the engine made of a node: a pointer or a 64-bit handle. Handle zero is a valid handle. */
typedef uint64_t tl_object;

/** A pointer as an object, and back. Both are plain casts. */
static inline tl_object tl_object_of(const void *pointer)
{
    return (tl_object)(uintptr_t)pointer;
}

static inline void *tl_pointer(tl_object object)
{
    return (void *)(uintptr_t)object; /* NOLINT(performance-no-int-to-ptr) */
}

/** Where memory comes from; the default is malloc. LZ4 allocates its own contexts. A handle that
 *  has `tl_jobs` also calls its allocator from the jobs, so it must then be thread-safe. */
typedef struct tl_allocator {
    size_t struct_size;
    /** Returns `size` bytes aligned as malloc's are, or null. `size` is never zero. */
    void *(*allocate)(void *user, size_t size);
    /** Takes back a block, never null, with the size it was allocated with. An arena needs none. */
    void (*release)(void *user, void *block, size_t size);
    void *user;
} tl_allocator;

/** Bounds on what a file may ask for. Writers apply them too, so that with equal limits nothing is
 *  written that cannot be read; but a load may take more `memory` than its save. */
typedef struct tl_limits {
    size_t struct_size;
    uint64_t node_size;   /**< Bytes in a node, header or thumbnail: 256 MiB, 1 GiB at most. */
    uint64_t depth;       /**< Levels below a root: 2^24. */
    uint64_t nesting;     /**< Containers and tags inside one value: 256, 1,024 at most. */
    uint64_t entities;    /**< Nodes with an id: 2^28. */
    uint64_t layouts;     /**< Layouts in a file: 2^18. */
    uint64_t names;       /**< Enum, catalog, slot and struct member names in a file: 2^20. */
    uint64_t schema_size; /**< Bytes of layouts, names and external ids: 64 MiB, 512 MiB at most. */
    uint64_t memory;      /**< Bytes that one handle has allocated at a time: 16 GiB. */
} tl_limits;

/** Moves I/O, compression and checking off the calling thread. Without it no thread is used.
 *  Results are the same either way. Sources and sinks are then called from the jobs, one call at a
 *  time; class callbacks never are. */
typedef struct tl_jobs {
    size_t struct_size;
    /** Has `job(argument)` run exactly once, on any thread, at any later time: work that a job has
     *  not started is done by the thread that waits for it. A job may outlive its handle, and then
     *  only frees a small block, so the allocator must outlive the job. Null selects the built-in
     *  worker, one thread that lives as long as the handle. */
    void (*submit)(void *user, void (*job)(void *argument), void *argument);
    void *user;
} tl_jobs;

/* ---- Passing each struct's size ----
 *
 * Each header ends with an inline function for each of its calls that takes a struct that may grow.
 * It passes a copy with `struct_size` set, and likewise for the structs that options point to. The
 * call's name is a macro for it, without parameters so that its address leads there too.
 * Variables end in an underscore, so that they shadow none of the program's. */

/* A pointer to `copy`, which becomes `*given` with its size set. It is `given` itself if that is
 * null or states another size, since what another release laid out cannot be read as this one's. */
#define TL_SIZED_(given, copy)                                                                     \
    ((given) && ((given)->struct_size == 0 || (given)->struct_size == sizeof(copy))                \
         ? ((copy) = *(given), (copy).struct_size = sizeof(copy), &(copy))                         \
         : (given))

/* Two arguments, of which the first does not compile if it is a typed pointer to anything but
 * pointers or bytes. Where a list in braces makes more than two of them, they pass as they are. */
/* clang-format off */
#if !defined(__cplusplus) && __STDC_VERSION__ >= 201112L && !defined(TL_EXPLICIT_SIZES)
#define TL_TO_POINTERS_(...)                                                                       \
    TL_SECOND_(TL_THIRD_(__VA_ARGS__, TL_ARE_TWO_, ~)(), TL_AS_GIVEN_, ~)(__VA_ARGS__)
#define TL_THIRD_(a, b, c, ...) c
#define TL_SECOND_(...) TL_THIRD_(~, __VA_ARGS__)
#define TL_ARE_TWO_() ~, TL_CHECKED_
#define TL_AS_GIVEN_(...) __VA_ARGS__
#define TL_CHECKED_(p, other) _Generic(&**_Generic((p), default: (p), int: (char **)0,             \
    TL_UNTYPED_(void), TL_UNTYPED_(char), TL_UNTYPED_(unsigned char), TL_UNTYPED_(uintptr_t),      \
    TL_UNTYPED_(void *), TL_UNTYPED_(const void *)), default: (p)), other
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define TL_UNTYPED_(type) type *: (char **)0, type const *: (char **)0
#endif
/* clang-format on */

#ifdef __cplusplus
}
#endif
#endif
