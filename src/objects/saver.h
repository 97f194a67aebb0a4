/* The saver's insides. Its files:
 *
 *     saver.c     opening and committing, and the order of trees
 *     walk.c      one tree, without recursion
 *     identify.c  objects to classes and ids
 *     prepare.c   what is worked out once for each class
 *     encode.c    one object's fields
 *     put.c       fields into values
 *     restore.c   writing kept data back
 */
#ifndef TLI_SAVER_H
#define TLI_SAVER_H

#include "classes/plan.h"
#include "objects/call.h"
#include "objects/kept.h"
#include "stream/writer.h"

/* An object whose class and id are known. */
typedef struct tli_known {
    const tli_class *of; /* Null if it is dead or external. */
    tl_object object;
    uint64_t id;
} tli_known;

/* How a field of a table is written. The numbers are in the order of their sizes. */
typedef enum tli_stroke {
    TLI_WRITE_GENERALLY,
    TLI_WRITE_U8,
    TLI_WRITE_U16,
    TLI_WRITE_U32,
    TLI_WRITE_U64,
    TLI_WRITE_SIGNED,
    TLI_WRITE_BOOL,
    TLI_WRITE_F32,
    TLI_WRITE_F64,
    TLI_WRITE_CHARS,
    TLI_WRITE_ENUM,
    TLI_WRITE_POINTER, /* To a struct with a 64-bit id in it. */
    TLI_WRITE_REFERENCE,
    TLI_WRITE_END
} tli_stroke;

typedef struct tli_saved_field {
    tli_stroke stroke;
    size_t offset;
    size_t size;                 /* For a pointer: where the id is in its target. */
    tli_logged_reference logged; /* But for the id. */
    tli_remembered *remembered;
} tli_saved_field;

enum {
    TLI_PREFETCHED_POINTERS = 4
};

typedef struct tli_pointer_field {
    size_t offset;
    size_t id_offset; /* In its target. */
} tli_pointer_field;

/* What the saver keeps for each class that it has met. */
typedef struct tli_saved_class {
    uint32_t branch;
    uint32_t is_a;            /* The last base that it was found to have. */
    bool may_lag;             /* It is a plain struct: the engine cannot tell when it is read. */
    bool is_plain;            /* And so are all its fields. */
    const tli_layout *layout; /* Of a plain class, once the file has it. */
    size_t direct_size;       /* The most bytes that its start and its plain fields take. */
    const tli_saved_field *fields; /* With a TLI_WRITE_END after them. */
    size_t pointer_count;
    tli_pointer_field pointers[TLI_PREFETCHED_POINTERS];
} tli_saved_class;

/* The kept children of one parent that are still to be written: a range of `kept_order`. */
typedef struct tli_kept_range {
    size_t first;
    size_t next;
    size_t end;
} tli_kept_range;

/* An object with its position in its tree. */
typedef struct tli_placed {
    tli_known known;
    tli_saved_class *saved;
    uint64_t number;
    uint64_t index; /* Among its parent's children. */
    uint32_t depth;
} tli_placed;

typedef struct tli_open_object {
    tli_placed placed;
    uint64_t children; /* Found so far, kept ones too. */
    tl_child child;
    tli_kept_range kept;
} tli_open_object;

enum {
    TLI_BACKLOG = 64
};

/* A tree that waits for those that it needs to be written. */
typedef struct tli_waiting_tree {
    tli_known root;
    bool probed;
} tli_waiting_tree;

/* The `flags` of an object in `objects`. */
enum {
    TLI_QUEUED = 1,
    TLI_PROBED = 2,
    TLI_WRITTEN = 4
};

typedef struct tli_visit_level {
    tl_type type;
    uint64_t expected; /* Items, for a list or a map. */
    uint64_t spot;
} tli_visit_level;

struct tl_saver {
    tl_call call;
    tl_writer *writer;
    tl_save_options options;
    bool busy;       /* A tree is being saved. */
    bool has_extras; /* Kept data, automatic ids or `reachable`. */
    tli_saved_class *classes;
    tli_arena arena;

    TLI_ARRAY(tli_open_object) open;
    /* Objects that have been found and not yet encoded, while their targets come from memory. */
    tli_placed backlog[TLI_BACKLOG];
    size_t found;
    size_t encoded;
    bool may_lag; /* The caller has promised that its objects stay as they are. */
    TLI_ARRAY(tli_placed)
    path; /* Of the object being encoded, by depth. Only the capacity is kept. */
    uint64_t roots;
    uint32_t owner; /* The current object's, in the kept data. */
    TLI_ARRAY(tli_visit_level) levels;
    uint32_t
        name_guesses[64]; /* By the address of an enum value: its name's number in the writer. */

    tli_map
        objects; /* By object and kind, with automatic ids or `reachable`. The value is its id. */
    uint64_t last_id;
    TLI_ARRAY(tli_known) reached;
    TLI_ARRAY(tli_known) needed; /* By the tree being probed. */
    TLI_ARRAY(tli_waiting_tree) waiting;

    TLI_ARRAY(const tli_kept_tree *) kept_order;
    TLI_ARRAY(const tli_kept_node *) kept_nodes; /* Of the tree being written. */
    tli_kept_range kept_roots;
    tli_map kept_ids;
    uint64_t next_kept_id;
};

/* ---- walk.c ---- */

/* Writes the tree, or only goes through the motions if the writer is dry. Its last objects may be
 * left in the backlog. */
bool tli_save_tree(tl_saver *saver, tli_known root);
bool tli_clear_backlog(tl_saver *saver);

/* ---- identify.c ---- */

/* The rest of tli_identify, once any `identify` has been asked about `object` plus `shift`. */
bool tli_take_identity(tl_saver *saver, uint32_t declared, tl_object object, size_t shift,
                       const tl_identity *identity, bool referred, tli_known *known);

/* `declared` may be zero. With `referred`, the object must have an id. */
TLI_INLINE bool tli_identify(tl_saver *saver, uint32_t declared, tl_object object, bool referred,
                             tli_known *known)
{
    tl_call *call = &saver->call;
    const tl_registry *registry = call->registry;
    const tli_class *of = declared ? tli_registry_class(registry, declared) : NULL;
    const tli_class *by = of ? of->identify.of : NULL;
    void (*identify)(tl_call *, void *, tl_identity *) = by   ? by->description.identify
                                                         : of ? NULL
                                                              : saver->options.identify;
    size_t shift = by ? of->identify.shift : 0;
    tl_identity identity = {.object = object + shift};
    if (identify) {
        tli_call_begin(call, TLI_IN_OTHER, of, by);
        identify(call, call->user, &identity);
    }
    /* The common answer is a class's number alone, for an object that needs no id. */
    size_t index = identity.class_number - 1U;
    if (index < registry->classes.count && (!declared || saver->classes[index].is_a == declared) &&
        !shift && !referred && !identity.dead && !identity.external && !saver->has_extras &&
        !registry->classes.items[index]->id_size && !tli_failed(call->error)) {
        *known = (tli_known){registry->classes.items[index], identity.object, identity.id};
        return true;
    }
    return tli_take_identity(saver, declared, object, shift, &identity, referred, known);
}
/* The id to save for a reference to `object`, which is not null; zero if it is dead or on failure.
 */
uint64_t tli_refer(tl_saver *saver, uint32_t target, tl_object object, bool is_need);
/* The next automatic id. */
uint64_t tli_new_id(tl_saver *saver);
/* Sets `flag` on the object, and returns the flags it had. */
uint32_t tli_mark(tl_saver *saver, tli_known known, uint32_t flag);
bool tli_has_mark(const tl_saver *saver, tli_known known, uint32_t flags);
/* The root of the tree that the object is in. */
bool tli_find_root(tl_saver *saver, tli_known *known);

/* ---- prepare.c ---- */

bool tli_prepare_class(tl_saver *saver, const tli_class *of);
/* The class, if the id of an object of this kind is simply there to be read. */
const tli_class *tli_plain_target(const tl_saver *saver, uint32_t kind);

/* ---- encode.c ---- */

bool tli_encode(tl_saver *saver, const tli_placed *placed, const char *slot);

/* For `visit`. These write at `at` and return the end, or return null if it is not that simple. */
uint8_t *tli_write_plain_pointer(tl_saver *saver, const char *target, tl_type type,
                                 tl_object object, uint8_t *at);
uint8_t *tli_write_known_enum(tl_saver *saver, const tl_enum_value *values, size_t count,
                              const void *from, size_t size, uint8_t *at);

/* ---- put.c ---- */

/* The first of the values that equals the integer at `from`, or null. */
const tl_enum_value *tli_enum_find(const tl_enum_value *values, size_t count, const void *from,
                                   size_t size);

bool tli_put(tl_saver *saver, const tl_field *field, const void *base);
/* The id in a reference field; zero for null, and on failure. */
uint64_t tli_reference_id(tl_saver *saver, const tl_field *field, uint32_t target, uint64_t stored);
bool tli_put_begin(tl_saver *saver, tl_type type, uint64_t items);
bool tli_put_end(tl_saver *saver);

/* ---- restore.c ---- */

/* Lists the trees from `first` on in their saved order, at the end of `kept_order`. */
bool tli_list_kept_trees(tl_saver *saver, uint32_t first, tli_kept_range *range);
/* Writes those that belong before child `*children`, or with `all` the rest, and counts them. */
bool tli_restore_trees(tl_saver *saver, tli_kept_range *range, uint32_t depth, uint64_t *children,
                       bool all);
bool tli_restore_fields(tl_saver *saver);
/* At a spot of the current object: */
bool tli_restore_members(tl_saver *saver, uint64_t spot);
uint64_t tli_restore_reference(tl_saver *saver, uint64_t spot);
/* Today's id for one from the loaded file that the engine knows nothing of. */
uint64_t tli_kept_id(tl_saver *saver, uint64_t old_id);

#endif
