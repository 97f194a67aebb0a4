/** Describing the engine's classes, once for both directions, and the registry that holds them. */
#ifndef TREELINE_CLASSES_H
#define TREELINE_CLASSES_H

#include "value.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The saver or loader as a callback sees it; see call.h. Valid only during that callback. */
typedef struct tl_call tl_call;

/* ---- Fields ---- */

/** What lies in memory at a field. */
typedef enum tl_kind {
    TL_KIND_BOOL = 1,
    TL_KIND_INT = 2,   /**< Signed, of 1, 2, 4 or 8 bytes. */
    TL_KIND_UINT = 3,  /**< Unsigned, likewise. */
    TL_KIND_FLOAT = 4, /**< Of 4 or 8 bytes. */
    TL_KIND_CHARS = 5, /**< A char array that holds text and a NUL. */
    /** A `char *`, or null. Loading overwrites it with a copy of strlen + 1 bytes from the load's
     *  allocator, which the object then owns. */
    TL_KIND_STRING = 6,
    TL_KIND_BYTES = 7, /**< `size` raw bytes. Fewer are loaded with zeros after them. */
    TL_KIND_ENUM = 8,  /**< An integer, saved as its name in `values`, or else its number. */
    TL_KIND_CATALOG =
        9, /**< An entry, pointer or integer, saved as its name in catalog `target`. */
    TL_KIND_LINK = 10,
    TL_KIND_NEED = 11,
    TL_KIND_STRUCT = 12, /**< A nested struct, described by `fields`. */
    TL_KIND_ID = 13,     /**< The object's own id, of 4 or 8 bytes: the node's id, not a field. */
    /** An integer tag that says which of `fields` is in use. Since 1.1, like the rest. */
    TL_KIND_UNION = 14,
    TL_KIND_EMPTY = 15, /**< A case of a union that holds nothing. */
    TL_KIND_FLAGS = 16, /**< An integer, saved as the names in `values` of the bits that are set. */
    TL_KIND_CHAR = 17,  /**< One plain char: saved as signed, and loaded from -128 to 255. */
    TL_KIND_TEXT = 18,  /**< A string that a tl_adapter opens; see layer.h. */
    TL_KIND_CUSTOM = 19 /**< Anything that one saves and loads. */
} tl_kind;

/** How a link or a need is held in memory. */
typedef enum tl_storage {
    TL_AS_POINTER = 0,
    TL_AS_HANDLE = 1, /**< The target's object, in 4 or 8 bytes. */
    TL_AS_ID = 2,     /**< The target's id, in 4 or 8 bytes. */
    /** For a layer: a pointer whose target is saved too, once, unless the reference is weak. It
     *  must be no tree's ordinary root or child. Since 1.1. */
    TL_AS_SHARED = 3
} tl_storage;

/** One name of an enum. It never changes size. */
typedef struct tl_enum_value {
    const char *name;
    int64_t value;
    const char *was; /**< Earlier names, separated by '|'; or null. */
} tl_enum_value;

/** One field. The macros below fill in the first members; the rest follow their arguments, as in
 *  `TL_FIELD(Eat, courses_left, .was = "courses")`. The macros are for C; from C++ or a binding,
 *  zero the struct and set its members. It never changes size. */
typedef struct tl_field {
    const char *member; /**< The name in memory, and in files unless `name` is set. */
    tl_kind kind;
    size_t offset;
    size_t size;        /**< Of the field, or of one item of an array. */
    size_t count;       /**< The items in a fixed array; zero for a single value. */
    const char *target; /**< The class referred to (null for any), or the catalog. */
    const tl_enum_value *values;
    size_t value_count;
    const struct tl_field *fields;
    size_t field_count;

    const char *name;
    const char *was; /**< Earlier names, separated by '|'. */
    bool weak;       /**< The reference becomes null if its target is not there. */
    tl_storage as;   /**< How the reference is held. */
    /** The handle, id or catalog entry that means none. Set it if zero is a handle in use.
     *  Zero is an entry if the catalog names it, and the field is narrower than a pointer or is
     *  TL_AS_HANDLE. */
    uint64_t null_value;
    /** For a link in memory that moves. The field is set to null, and when links are filled this is
     *  called instead of writing to it. It is not called for a link that stays null. */
    void (*on_link)(tl_call *call, void *data, tl_object owner, uint64_t cookie, tl_object target);
    void *data; /**< Passed to `on_link`. */
    /** Passed to `on_link`, plus the link's index in an array or list of links. */
    uint64_t cookie;

    /* Since 1.1. A field with a `count_type` is a list. Its items are the first of a fixed array,
     * or lie behind a pointer. */
    uint32_t count_offset;    /**< Of the integer that counts the items. */
    uint32_t capacity_offset; /**< Of an integer that a load sets to the items allocated. */
    int32_t when;             /**< For a case of a union: the tag that selects it. */
    uint8_t count_type;       /**< A tl_element, or zero. */
    uint8_t capacity_type;    /**< Likewise. */
    bool behind_pointer;      /**< The member points to the items, and `count` is zero. */
    uint8_t reserved[1];      /**< Zero. Later releases put their options here. */
} tl_field;

/** A bool, an integer, a float, a char array or a `char *`. */
#define TL_FIELD(type, ...) TL_FIELD_(type, __VA_ARGS__, )
/** A fixed array of those. Numbers are saved packed. A shorter saved one leaves the rest alone. */
#define TL_ARRAY(type, ...) TL_ARRAY_(type, __VA_ARGS__, )
/** (type, member, "Class"): a reference, or a fixed array of them. */
#define TL_LINK(type, ...) TL_TARGET_(TL_KIND_LINK, TL_ONE_, type, __VA_ARGS__, )
#define TL_NEED(type, ...) TL_TARGET_(TL_KIND_NEED, TL_ONE_, type, __VA_ARGS__, )
#define TL_LINKS(type, ...) TL_TARGET_(TL_KIND_LINK, TL_MANY_, type, __VA_ARGS__, )
#define TL_NEEDS(type, ...) TL_TARGET_(TL_KIND_NEED, TL_MANY_, type, __VA_ARGS__, )
/** (type, member, "catalog") */
#define TL_CATALOG(type, ...) TL_TARGET_(TL_KIND_CATALOG, TL_ONE_, type, __VA_ARGS__, )
/** (type, member, array of tl_enum_value) */
#define TL_ENUM(type, ...) TL_ENUM_(TL_KIND_ENUM, type, __VA_ARGS__, )
#define TL_FLAGS(type, ...) TL_ENUM_(TL_KIND_FLAGS, type, __VA_ARGS__, )
/** (type, member, array of tl_field): a nested struct, or a fixed array of them. */
#define TL_STRUCT(type, ...) TL_STRUCT_(TL_INLINE_, type, __VA_ARGS__, )
#define TL_STRUCTS(type, ...) TL_STRUCT_(TL_MANY_, type, __VA_ARGS__, )
/** A member of any type, as its raw bytes. */
#define TL_BYTES(type, ...) TL_PLAIN_(TL_KIND_BYTES, type, __VA_ARGS__, )
/** The member that holds the object's own id. */
#define TL_ID(type, ...) TL_PLAIN_(TL_KIND_ID, type, __VA_ARGS__, )

/** Makes a fixed array a list, of which only the first `count` items are saved:
 *  `TL_STRUCTS(Hero, items, item_fields, TL_COUNTED_BY(Hero, item_count))`. The count is saved with
 *  the list, so the table does not name it again. */
#define TL_COUNTED_BY(type, count)                                                                 \
    .count_offset = offsetof(type, count), .count_type = TL_INTEGER_OF_(TL_AT_(type, count))
/** (type, pointer, count): a list of what TL_FIELD takes, behind a pointer. Loading overwrites the
 *  pointer with zeroed memory for exactly that many items, from the load's allocator, which the
 *  object then owns; for no items it is null. */
#define TL_LIST(type, ...) TL_LIST_(type, __VA_ARGS__, )
/** (type, pointer, count, array of tl_field): the same for structs. */
#define TL_STRUCT_LIST(type, ...) TL_STRUCT_LIST_(type, __VA_ARGS__, )
/** (type, pointer, count, "Class"): the same for references. */
#define TL_LINK_LIST(type, ...) TL_TARGET_LIST_(TL_KIND_LINK, type, __VA_ARGS__, )
#define TL_NEED_LIST(type, ...) TL_TARGET_LIST_(TL_KIND_NEED, type, __VA_ARGS__, )
/** For a list that grows: loading also sets `capacity`, to the count. */
#define TL_CAPACITY_IN(type, capacity)                                                             \
    .capacity_offset = offsetof(type, capacity),                                                   \
    .capacity_type = TL_INTEGER_OF_(TL_AT_(type, capacity))

/** (type, tag, array of tl_field): a tagged union. Each case is a field of the same `type`, with
 *  the tag's value in `when`: `TL_FIELD(Shape, radius, .when = CIRCLE)`. A file holds the case's
 *  name, so tags can be renumbered. */
#define TL_UNION(type, ...) TL_UNION_(type, __VA_ARGS__, )
/** ("name", .when = tag): a case that holds nothing. */
#define TL_EMPTY(...) TL_EMPTY_(__VA_ARGS__, )

/* ---- Classes ---- */

/** Which object this is. The library fills in what it knows and `identify` corrects it. The library
 *  owns the struct, and may add members at its end. */
typedef struct tl_identity {
    tl_object object; /**< Move it if a pointer to a base is not the object's address. */
    uint64_t id;      /**< Leave it zero to use the class's TL_ID field, or an automatic id. */
    const char *class_name; /**< Set this or `class_number` if the object is of a derived class. */
    uint32_t class_number;  /**< What tl_registry_add returned; quicker than the name. */
    bool external;          /**< Not saved: the engine provides `id` when loading. */
    bool dead;              /**< Gone: a reference to it is saved as null, a child is left out. */
} tl_identity;

/** A position among an object's children. It starts zeroed and is kept between calls. The library
 *  owns the struct, and may add members at its end. */
typedef struct tl_child {
    uint64_t index;         /**< How many children were given before. */
    uint64_t cursor;        /**< The engine's own. */
    tl_object object;       /**< Set it to the next child; on entry it is the last one. */
    const char *slot;       /**< Optional: the slot that the child fills. */
    const char *class_name; /**< Optional: the child's class or a base, if not `child_class`. */
    /** The class's `iterator_size` bytes, aligned for any type. They start zeroed, and stay in
     *  place until `end_children`. Since 1.1. */
    void *iterator;
} tl_child;

/** How an object differs from the one that was saved; `changed` gets a sum of these. */
typedef enum tl_change {
    TL_CHANGE_NEW = 1,            /**< It got no saved state. This comes alone. */
    TL_CHANGE_NEW_CHILD = 2,      /**< One of its children is new. */
    TL_CHANGE_LOST_CHILD = 4,     /**< One of its saved children was dropped. */
    TL_CHANGE_ORDER = 8,          /**< Its children have another order. */
    TL_CHANGE_LOST_POSITION = 16, /**< The child at a saved position is gone, or is new. */
    /** The load has failed, and the tree from here down is partly filled. This comes alone. */
    TL_CHANGE_FAILED = 32
} tl_change;

/** A further base class, and where it lies in the derived object. It never changes size. */
typedef struct tl_base {
    const char *name;
    size_t offset;
} tl_base;

/** One kind of node. `user` in each callback is what the saver or loader was opened with.
 *
 *  Fields, `visit` and `migrate` add up along the bases, base first. Every other callback, and
 *  `phase`, `child_class` and the two flags, come from the nearest base unless set here. A base's
 *  callback gets the object as a pointer to that base. */
typedef struct tl_class {
    size_t struct_size;
    const char *name;
    size_t size; /**< Optional: the struct's size. Fields are checked against it. */
    const tl_field *fields;
    size_t field_count;

    const char *was;     /**< Earlier names, separated by '|'. */
    const char *retired; /**< Fields of earlier releases to pass over, separated by '|'. */
    uint32_t version;    /**< A node of a newer version is refused; an older one is migrated. */
    const char *base;    /**< The base class at the start of the object. */
    const tl_base *bases;
    size_t base_count;
    /** What children must be, or derive from; "*" for any. By default, the class that sets
     *  `next_child` or `attach`. Those callbacks see children as pointers to it. */
    const char *child_class;
    int32_t phase;             /**< `finish` runs in lower phases first. */
    bool ready_after_children; /**< Others that need it wait until its children are attached. */
    /** Gets an automatic id although no field table names it as a target. */
    bool referable;
    void *data; /**< The engine's own; see tl_call_data. */

    /** Makes the object, with its defaults. Its fields are read afterwards. If it fails or waits
     *  (see tl_call_await), it makes nothing and returns zero. */
    tl_object (*create)(tl_call *call, void *user);
    /** Saves or loads what the table cannot describe, with the tl_visit calls. */
    void (*visit)(tl_call *call, void *user, tl_object object);
    /** Runs once the fields of a node with an older version are read; see tl_call_field. */
    void (*migrate)(tl_call *call, void *user, tl_object object, uint32_t saved_version);
    /** Gives `parent` its next child in saved order, and ownership of it, unless the call fails.
     *  `slot` may be null. The child's own children and links may still be missing. Without this
     *  callback a child counts as attached once its fields are read. */
    void (*attach)(tl_call *call, void *user, tl_object parent, tl_object child, const char *slot);
    /** Runs after the whole file is verified and every link filled. */
    void (*finish)(tl_call *call, void *user, tl_object object);
    /** Destroys an object that was never attached, with the children it owns, after an error or a
     *  cancel, or when its `visit` meets a need that cannot be met. It must not follow
     *  references. */
    void (*discard)(tl_call *call, void *user, tl_object object);
    /** Where the struct that the table describes is now, for objects that are handles. It is asked
     *  again whenever a link is filled, so the struct may move. */
    void *(*locate)(tl_call *call, void *user, tl_object object);

    /** Says what an object is that is known only to be of this class or a derived one. */
    void (*identify)(tl_call *call, void *user, tl_identity *identity);
    /** Steps to the next child of `parent`; false after the last. */
    bool (*next_child)(tl_call *call, void *user, tl_object parent, tl_child *child);
    /** For saving what is reachable: sets `parent->object`, and its `class_name` unless it is this
     *  class, if `object` is somebody's child. Its whole tree is then saved. */
    bool (*parent)(tl_call *call, void *user, tl_object object, tl_identity *parent);

    /* Since 1.1. */
    /** Whether `parent` has a place for the child with this slot and id, which may be null and
     *  zero. If not, the child is not created: it is passed over if the slot is `retired`, and is
     *  otherwise unknown. */
    bool (*has_slot)(tl_call *call, void *user, tl_object parent, const char *slot, uint64_t id);
    /** These go with this class's `next_child`: room for an iterator, and a call that follows its
     *  last, also after a failure. */
    size_t iterator_size;
    void (*end_children)(tl_call *call, void *user, tl_object parent, tl_child *child);
    /** Makes it a class that the engine builds, and gives the object's name among its siblings,
     *  which need only last until the next callback. As a child, such an object is not created,
     *  attached or discarded. A load finds it with its parent's `next_child`, `identify` and this,
     *  and drops a saved one that has no counterpart. */
    const char *(*key)(tl_call *call, void *user, tl_object object);
    /** Told of each object with a key, and of each parent of one, that differs from what was saved:
     *  children first, once links are filled and before any `finish`. It must destroy nothing that
     *  was loaded. `changes` is a sum of tl_change. */
    void (*changed)(tl_call *call, void *user, tl_object object, uint32_t changes);
} tl_class;

/** Starts a tl_class named after its struct: `&(tl_class){TL_CLASS(Eat, eat_fields), ...}`. */
#define TL_CLASS(type, table)                                                                      \
    .struct_size = sizeof(tl_class), .name = #type, .size = sizeof(type), .fields = (table),       \
    .field_count = TL_COUNT(table)

/* ---- Catalogs ---- */

/** What to do with a saved name that a catalog no longer has. */
typedef enum tl_missing {
    TL_MISSING_REFUSE = 0,  /**< Fail with TL_ERR_MISSING. */
    TL_MISSING_NULL = 1,    /**< Give the field its null value. */
    TL_MISSING_FALLBACK = 2 /**< Use the entry called `fallback`. */
} tl_missing;

/** Things that never change in play, which saves refer to by name. */
typedef struct tl_catalog {
    size_t struct_size;
    const char *name;
    /** Finds the entry with this name or alias. Answers are remembered for the length of a load. */
    bool (*find)(void *data, const char *name, tl_object *entry);
    /** The entry's current name, valid until the next call; null if it is no entry. Answers are
     *  remembered for the length of a save. */
    const char *(*name_of)(void *data, tl_object entry);
    void *data;
    tl_missing missing;
    const char *fallback;
} tl_catalog;

/* ---- The registry ---- */

typedef struct tl_registry tl_registry;

/** An empty registry, to be freed with tl_registry_destroy. `allocator` may be null. */
TL_API tl_registry *tl_registry_create(const tl_allocator *allocator);
/** Frees the registry. Close its savers and loaders, and destroy its kept data, first. */
TL_API void tl_registry_destroy(tl_registry *registry);

/** Copies a class into the registry, and returns its number (1, 2, 3...) or zero after an error.
 *  Classes may come in any order, but not while a saver or loader uses the registry. */
TL_API uint32_t tl_registry_add(tl_registry *registry, const tl_class *description);
/** Copies a catalog into the registry, likewise. Threads that share the registry call its callbacks
 *  at the same time. */
TL_API void tl_registry_add_catalog(tl_registry *registry, const tl_catalog *catalog);
/** The number of the class with this name or earlier name; zero if there is none. */
TL_API uint32_t tl_registry_find(const tl_registry *registry, const char *name);

/** The registry's copy of class `number`, which lasts as long as it does; null if there is none. */
TL_API const tl_class *tl_registry_class(const tl_registry *registry, uint32_t number);

/** Resolves bases and targets, and reports the first mistake in any description. Opening a saver or
 *  loader does this too. Once it has succeeded, any number of threads may share the registry until
 *  something is added. */
TL_API bool tl_registry_check(tl_registry *registry, tl_error *error);

/* ---- The macros' insides ---- */

/* clang-format off */
/* Most releases of MSVC take `char` and `signed char` for one type, and refuse both in one list. */
#define TL_KIND_OF_(lvalue) _Generic(&(lvalue), char *: TL_KIND_CHAR, default: _Generic(         \
    _Generic(&(lvalue), char *: (int *)0, default: &(lvalue)),                                     \
    bool *: TL_KIND_BOOL, char (*)[sizeof(lvalue)]: TL_KIND_CHARS, char **: TL_KIND_STRING,        \
    const char **: TL_KIND_STRING, float *: TL_KIND_FLOAT, double *: TL_KIND_FLOAT,                \
    signed char *: TL_KIND_INT, short *: TL_KIND_INT, int *: TL_KIND_INT, long *: TL_KIND_INT,     \
    long long *: TL_KIND_INT, unsigned char *: TL_KIND_UINT, unsigned short *: TL_KIND_UINT,       \
    unsigned *: TL_KIND_UINT, unsigned long *: TL_KIND_UINT, unsigned long long *: TL_KIND_UINT))
#define TL_INTEGER_OF_(lvalue) (uint8_t)(_Generic(&(lvalue),                                       \
    signed char *: TL_I8, short *: TL_I16, int *: TL_I32, long long *: TL_I64,                     \
    long *: sizeof(long) == 4 ? TL_I32 : TL_I64, unsigned char *: TL_U8, unsigned short *: TL_U16, \
    unsigned *: TL_U32, unsigned long long *: TL_U64,                                              \
    unsigned long *: sizeof(long) == 4 ? TL_U32 : TL_U64))
/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression) */
#define TL_AT_(type, m) (((type *)0)->m)
#define TL_ONE_(type, m) .member = #m, .offset = offsetof(type, m), .size = sizeof(TL_AT_(type, m))
#ifdef __GNUC__ /* The size is negative for a pointer, whose type class is 5 like an array's. */
#define TL_INLINE_(type, m) .member = #m, .offset = offsetof(type, m),                             \
    .size = sizeof(char[__builtin_classify_type(TL_AT_(type, m)) == 5 &&                           \
        __builtin_types_compatible_p(__typeof__(TL_AT_(type, m)),                                  \
                                     __typeof__((void)0, TL_AT_(type, m)))                         \
        ? -1 : (int)sizeof(TL_AT_(type, m))])
#else
#define TL_INLINE_ TL_ONE_
#endif
/* The first does not compile for a pointer, nor the second for an array. */
#define TL_MANY_(type, m) .member = #m, .offset = offsetof(type, m[0]),                            \
    .size = sizeof(TL_AT_(type, m)[0]), .count = TL_COUNT(TL_AT_(type, m))
#define TL_BEHIND_(type, m, n) .member = #m, .offset = offsetof(type, m), TL_COUNTED_BY(type, n),  \
    .behind_pointer = true,                                                                        \
    .size = sizeof(*_Generic(0, default: TL_AT_(type, m), char: TL_AT_(type, m) = 0))
#define TL_PLAIN_(k, type, m, ...) {TL_ONE_(type, m), .kind = (k), __VA_ARGS__}
#define TL_FIELD_(type, m, ...) {TL_ONE_(type, m), .kind = TL_KIND_OF_(TL_AT_(type, m)), __VA_ARGS__}
#define TL_ARRAY_(type, m, ...)                                                                    \
    {TL_MANY_(type, m), .kind = TL_KIND_OF_(TL_AT_(type, m)[0]), __VA_ARGS__}
#define TL_TARGET_(k, shape, type, m, to, ...) {shape(type, m), .kind = (k), .target = (to), __VA_ARGS__}
#define TL_ENUM_(k, type, m, table, ...) {TL_ONE_(type, m), .kind = (k),                           \
    .values = (table), .value_count = TL_COUNT(table), __VA_ARGS__}
#define TL_STRUCT_(shape, type, m, table, ...) {shape(type, m), .kind = TL_KIND_STRUCT,            \
    .fields = (table), .field_count = TL_COUNT(table), __VA_ARGS__}
#define TL_LIST_(type, m, n, ...)                                                                  \
    {TL_BEHIND_(type, m, n), .kind = TL_KIND_OF_(TL_AT_(type, m)[0]), __VA_ARGS__}
#define TL_STRUCT_LIST_(type, m, n, table, ...) {TL_BEHIND_(type, m, n), .kind = TL_KIND_STRUCT,   \
    .fields = (table), .field_count = TL_COUNT(table), __VA_ARGS__}
#define TL_TARGET_LIST_(k, type, m, n, to, ...)                                                    \
    {TL_BEHIND_(type, m, n), .kind = (k), .target = (to), __VA_ARGS__}
#define TL_UNION_(type, m, table, ...) {TL_ONE_(type, m), .kind = TL_KIND_UNION,                   \
    .fields = (table), .field_count = TL_COUNT(table), __VA_ARGS__}
#define TL_EMPTY_(case_name, ...) {.member = (case_name), .kind = TL_KIND_EMPTY, __VA_ARGS__}
/* NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression) */
/* clang-format on */

/* ---- Passing each struct's size; see TL_SIZED_ in base.h ---- */

#ifndef TL_EXPLICIT_SIZES
static inline tl_registry *tl_registry_create_sized_(const tl_allocator *allocator_)
{
    tl_allocator copy_;
    return tl_registry_create(TL_SIZED_(allocator_, copy_));
}

static inline uint32_t tl_registry_add_sized_(tl_registry *registry_, const tl_class *description_)
{
    tl_class copy_;
    return tl_registry_add(registry_, TL_SIZED_(description_, copy_));
}

static inline void tl_registry_add_catalog_sized_(tl_registry *registry_,
                                                  const tl_catalog *catalog_)
{
    tl_catalog copy_;
    tl_registry_add_catalog(registry_, TL_SIZED_(catalog_, copy_));
}

#define tl_registry_create tl_registry_create_sized_
#define tl_registry_add tl_registry_add_sized_
#define tl_registry_add_catalog tl_registry_add_catalog_sized_
#endif

#ifdef __cplusplus
}
#endif
#endif
