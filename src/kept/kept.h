/* Unknown nodes and fields, between the load that met them and the saves that write them back. */
#ifndef TLI_KEPT_H
#define TLI_KEPT_H

#include "base/hash.h"
#include "base/map.h"
#include "classes/registry.h"
#include "format/node.h"
#include "references/request_queue.h"
#include "treeline/objects.h"

/* Kept data inside a known field finds its way back by its path: a hash of the names and indexes
 * that lead to it, as the class has them today. Paths are followed only while there is kept data,
 * and are zero otherwise. */
enum {
    TLI_NODE_PATH = 1
};

TLI_INLINE uint64_t tli_item_path(uint64_t outer, uint64_t index)
{
    return outer ? tli_hash(index, outer) | 1 : 0;
}

TLI_INLINE uint64_t tli_member_path(uint64_t outer, const char *name)
{
    for (; outer && name && *name; name++)
        outer = tli_item_path(outer, ~(uint64_t)(uint8_t)*name);
    return outer;
}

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
    uint32_t class_number;
    uint32_t next; /* With the same pointer or handle. */
    uint32_t first_tree;
    bool forgotten;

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

    tli_pool owners;
    tli_map owner_by_object;
    tli_pool trees;
    uint32_t first_root;
    tli_map targets;
    tli_pool mentioned; /* The ids in kept references. */
    /* References to kept entities, in group 2 * owner; unknown fields and members, in the next. */
    tli_map by_path;
};

/* The number of the object's record; zero if it has none or was forgotten. */
uint32_t tli_kept_find_owner(const tl_kept *kept, uint32_t class_number, tl_object object);

TLI_INLINE tli_owner *tli_kept_owner(const tl_kept *kept, uint32_t owner)
{
    return TLI_POOL_AT(&kept->owners, tli_owner, owner);
}

TLI_INLINE tli_kept_tree *tli_kept_tree_at(const tl_kept *kept, uint32_t tree)
{
    return TLI_POOL_AT(&kept->trees, tli_kept_tree, tree);
}

/* ---- Filling it. Failures go to the load's error. ---- */

/* What has been done inside one field of one node. */
typedef struct tli_tally {
    uint64_t node;
    uint32_t field;
    uint32_t calls; /* Of tl_call_get or tl_call_put, whose paths go by their order. */
    bool mentioned; /* The kept data knows of the field's references. */
} tli_tally;

TLI_INLINE tli_tally *tli_tally_of(tli_tally *tally, uint64_t node, uint32_t field)
{
    if (tally->node != node || tally->field != field)
        *tally = (tli_tally){.node = node, .field = field};
    return tally;
}

typedef struct tli_keeper {
    tl_kept *kept; /* Null if the load keeps nothing. */
    tli_memory *memory;
    TLI_ARRAY(const tli_layout *) layouts; /* The copies of the file's, by number. */
    tli_tally tally;
    uint32_t resolved; /* Of the ids that are mentioned. */
} tli_keeper;

/* An object; with TLI_KEPT, a kept tree; with class zero, the engine that has the roots. */
typedef struct tli_holder {
    uint32_t class_number;
    tl_object object;
} tli_holder;

void tli_keeper_init(tli_keeper *keeper, tl_kept *kept, const tl_registry *registry,
                     tli_memory *memory);
void tli_keeper_release(tli_keeper *keeper);
/* The node is child `index` of `parent`. Returns its tree. */
uint32_t tli_keep_node(tli_keeper *keeper, tli_holder parent, uint32_t index, const tl_node *node);
/* A field of the node, for TLI_NODE_PATH, or else a member of the struct at `path`. */
void tli_keep_value(tli_keeper *keeper, tli_holder owner, uint64_t path, tl_text name,
                    tl_value value, const tl_node *node);
void tli_keep_reference(tli_keeper *keeper, tli_holder owner, uint64_t path, uint64_t id);
/* Finds what one more of the ids in kept references has become. False once there is none. */
bool tli_keeper_resolve_one(tli_keeper *keeper, const tli_ids *ids);

#endif
