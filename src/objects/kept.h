/* Unknown nodes and fields, between the load that met them and the saves that write them back. */
#ifndef TLI_KEPT_H
#define TLI_KEPT_H

#include "base/map.h"
#include "classes/registry.h"
#include "format/node.h"
#include "treeline/objects.h"

/* A field, or a member of a struct. */
typedef struct tli_kept_value {
    const char *name;
    tl_value value;
    struct tli_kept_value *next;
} tli_kept_value;

typedef struct tli_kept_node {
    const tli_layout *layout;
    const char *slot;
    uint64_t id;
    uint64_t number; /* In the file. Nodes that were held are listed late. */
    uint32_t level;  /* Below its tree's root. */
    const tl_value *fields;
    struct tli_kept_node *next;
} tli_kept_node;

typedef struct tli_kept_tree {
    tli_kept_node *first;
    tli_kept_node *last;
    uint32_t depth; /* Of its root, as saved. */
    uint32_t index; /* Among its parent's children, as saved. */
    uint32_t owner; /* Zero for a root. */
    uint32_t next;  /* Of the same owner. */
} tli_kept_tree;

/* An object that has kept data, or that kept data refers to. */
typedef struct tli_owner {
    tl_object object;
    uint64_t old_id; /* If kept data refers to it. */
    uint32_t kind;
    uint32_t next; /* With the same pointer or handle. */
    uint32_t first_tree;
    bool forgotten;
    tli_kept_value *first_field;
    tli_kept_value *last_field;
} tli_owner;

/* What an id of the loaded file has become; it is in the `flags` of its entry in `targets`. */
typedef enum tli_fate {
    TLI_FATE_MISSING,
    TLI_FATE_OBJECT, /* The value is its owner. */
    TLI_FATE_KEPT,   /* The value is its tree. */
    TLI_FATE_EXTERNAL
} tli_fate;

/* Owners and trees are numbered from 1. */
struct tl_kept {
    tl_error error; /* Its own values are never misread, so only a load's errors come here. */
    tli_memory memory;
    tli_arena arena;
    const tl_registry *registry; /* Null until a load takes it. */
    tli_names names;
    tli_scope scope;
    uint64_t count;

    TLI_ARRAY(tli_owner) owners;
    tli_map owner_by_object;
    TLI_ARRAY(tli_kept_tree) trees;
    uint32_t first_root;
    tli_map targets;
    TLI_ARRAY(uint64_t) mentioned; /* The ids in kept references. */
    /* Inside known fields: references to kept entities, and unknown members of structs. */
    tli_map spots;
};

/* The number of the object's record; zero if it has none or was forgotten. */
uint32_t tli_kept_find_owner(const tl_kept *kept, uint32_t kind, tl_object object);

TLI_INLINE tli_owner *tli_kept_owner(const tl_kept *kept, uint32_t owner)
{
    return &kept->owners.items[owner - 1];
}

/* The id of the kept entity that the spot referred to, or zero. */
uint64_t tli_kept_reference_at(const tl_kept *kept, uint32_t owner, uint64_t spot);
/* The unknown members of the struct at the spot. */
const tli_kept_value *tli_kept_members_at(const tl_kept *kept, uint32_t owner, uint64_t spot);

/* ---- Filling it. Failures are in its own error. ---- */

/* Zero on failure, which the functions below pass on. */
uint32_t tli_kept_add_owner(tl_kept *kept, uint32_t kind, tl_object object);
uint32_t tli_kept_add_tree(tl_kept *kept, uint32_t owner, uint32_t depth, uint32_t index);
/* `*layout` is the copy of the node's layout, or null before its first node. */
bool tli_kept_add_node(tl_kept *kept, uint32_t tree, const tl_node *node,
                       const tli_layout **layout);
bool tli_kept_add_field(tl_kept *kept, uint32_t owner, const char *name, tl_value value);
bool tli_kept_add_member(tl_kept *kept, uint32_t owner, uint64_t spot, tl_text name,
                         tl_value value);
bool tli_kept_add_reference(tl_kept *kept, uint32_t owner, uint64_t spot, uint64_t id);
/* Notes the references in one field of a node, or in all if `field` is UINT32_MAX. */
bool tli_kept_mention(tl_kept *kept, const tl_node *node, uint32_t field);
/* Says what a mentioned id became, unless it is kept itself. */
bool tli_kept_resolve(tl_kept *kept, uint64_t id, tli_fate fate, uint32_t kind, tl_object object);

#endif
