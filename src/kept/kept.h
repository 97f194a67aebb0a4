/* Unknown nodes and fields, between the load that met them and the saves that write them back.
 *
 *     kept.c       the store, and what the game tells it
 *     keeper.c     filling it during a load
 *     restore.c    a save's kept trees, ids and losses
 *     merge.c      kept data back into an object's fields
 *     recognise.c  which of a list's items is which */
#ifndef TLI_KEPT_H
#define TLI_KEPT_H

#include "base/map.h"
#include "base/pool.h"
#include "classes/registry.h"
#include "format/node.h"
#include "treeline/layer.h"

/* What the class made of one value inside a field. */
enum {
    TLI_MARK_UNKNOWN, /* A member to keep. */
    TLI_MARK_PASSED,  /* Given up on purpose, or in the game's own care. */
    TLI_MARK_SPARSE,  /* On the last byte of the head of a container that lacks its kept keys, or of
                         the key of a union's unknown case. */
    TLI_MARK_NONE     /* Beyond this, a member that is now called word number `meaning` - this. */
};

typedef struct tli_value_mark {
    uint32_t offset;
    uint32_t meaning;
} tli_value_mark;

/* A field as it was loaded: one that the class does not know, or one with unknown members or
 * references to kept entities inside. Its marks follow in order, and then its bytes, in which a
 * reference always has its tag. */
typedef struct tli_kept_field {
    const struct tli_kept_field *next;
    const tli_layout *layout; /* Of its node, if it is unknown and that has versions of bases. */
    uint64_t id;              /* Of its node. */
    tl_object object;
    uint32_t class_number;
    uint32_t name; /* A word. */
    uint32_t mark_count;
    uint32_t size;
    tl_type declared;
    uint32_t is_unknown;
} tli_kept_field;

TLI_INLINE const tli_value_mark *tli_kept_marks(const tli_kept_field *field)
{
    return (const tli_value_mark *)(field + 1);
}

TLI_INLINE const uint8_t *tli_kept_bytes(const tli_kept_field *field)
{
    return (const uint8_t *)(tli_kept_marks(field) + field->mark_count);
}

typedef struct tli_kept_node {
    const tli_layout *layout;
    const char *slot;
    uint64_t id;
    uint64_t number; /* In the file. Nodes that were held are listed late. */
    const tl_value *fields;
    uint32_t level; /* Below its tree's root. */
    uint32_t tree;
    uint32_t parent; /* Zero for that root. */
    uint32_t next;   /* Of the same tree. */
} tli_kept_node;

typedef struct tli_kept_tree {
    uint32_t newest; /* Node. */
    uint32_t index;  /* Among its parent's children, as saved. */
    uint32_t owner;  /* Zero for a root. */
    uint32_t next;   /* Of the same owner. */
} tli_kept_tree;

/* An object that has kept data, or that kept data refers to. */
typedef struct tli_owner {
    tl_object object;
    uint64_t old_id; /* In the loaded file, if kept data refers to it. */
    const tli_kept_field *first_field;
    tli_kept_field *last_field;
    uint32_t class_number;
    uint32_t next; /* With the same pointer or handle. */
    uint32_t first_tree;
    bool forgotten;
    bool is_shared;
} tli_owner;

/* What an id of the loaded file has become; it is in the `flags` of its entry in `targets`. */
typedef enum tli_fate {
    TLI_FATE_MISSING,
    TLI_FATE_OBJECT, /* The value is its owner. */
    TLI_FATE_KEPT,   /* The value is its node. */
    TLI_FATE_EXTERNAL
} tli_fate;

/* Owners, trees, nodes, words and tickets are numbered from 1. */
struct tl_kept {
    tl_error error; /* Its own values are never misread, so only a lack of memory or a wrong call
                       comes here. */
    tli_memory memory;
    tli_arena arena;
    const tl_registry *registry; /* Null until a load takes it. */
    uint64_t secret;
    tli_names names;
    tli_scope scope;
    tli_strings words; /* Today's names of fields and members. */
    tli_map renamed; /* From the hash of an enum's or a catalog's saved name to that of today's. */
    uint64_t count;

    tli_pool owners;
    tli_map owner_by_object;
    tli_pool trees;
    tli_pool nodes; /* Each comes after its parent, and mostly after what it needs. */
    uint32_t first_root;
    tli_map targets;
    tli_pool tickets;           /* Their ids. */
    uint64_t digest;            /* Of the file that it was loaded from. */
    struct tli_kept_past *past; /* Null unless a save in steps is reading it. */
    tl_layer layer; /* The load's, which may own objects that only kept data refers to. */
};

/* What the owners that have since been moved or forgotten were when a save in steps began. */
typedef struct tli_kept_past {
    tli_memory *memory; /* The save's. */
    tli_map objects;    /* By owner. */
    tli_map owners;     /* By object and class. */
} tli_kept_past;

/* An object; with TLI_KEPT, a kept node; with class zero, the engine that has the roots. */
typedef struct tli_holder {
    uint32_t class_number;
    tl_object object;
} tli_holder;

/* The number of the object's record; zero if it has none or was forgotten. */
uint32_t tli_kept_find_owner(const tl_kept *kept, tli_holder holder);
/* The same, old or new; zero on failure. */
uint32_t tli_kept_add_owner(tl_kept *kept, tli_holder holder);

TLI_INLINE tli_owner *tli_kept_owner(const tl_kept *kept, uint32_t owner)
{
    return TLI_POOL_AT(&kept->owners, tli_owner, owner);
}

TLI_INLINE tli_kept_tree *tli_kept_tree_at(const tl_kept *kept, uint32_t tree)
{
    return TLI_POOL_AT(&kept->trees, tli_kept_tree, tree);
}

TLI_INLINE tli_kept_node *tli_kept_node_at(const tl_kept *kept, uint32_t node)
{
    return TLI_POOL_AT(&kept->nodes, tli_kept_node, node);
}

TLI_INLINE const char *tli_kept_word(const tl_kept *kept, uint32_t word)
{
    return kept->words.texts.items[word - 1].data;
}

/* Gives the number of the id's owner or node, if `number` is not null. */
tli_fate tli_kept_fate(const tl_kept *kept, uint64_t id, uint32_t *number);
/* The meaning of the mark on the field's value at `at`. */
uint32_t tli_kept_mark_at(const tli_kept_field *field, const uint8_t *at);
/* Whether the list or map whose first item lies at `first` has TLI_MARK_SPARSE. */
bool tli_kept_is_sparse(const tli_kept_field *field, const uint8_t *first);
/* The kept entity that the value refers to; zero if it does not. */
uint64_t tli_kept_target(const tl_kept *kept, const uint8_t *at);
/* Whether this part of the field has an unknown member, or refers to a kept entity. */
bool tli_has_kept_data(const tl_kept *kept, const tli_kept_field *field, const uint8_t *at,
                       const uint8_t *end);
uint64_t tli_kept_hash(const tl_kept *kept, const void *data, size_t size);

/* Moves `*at` past the next tagged reference before `end`, and gives it. False if there is none. */
bool tli_next_reference(const uint8_t **at, const uint8_t *end, tl_reference *reference);

#endif
