/* A writer's layouts, as a tree: a root is a class with no fields, and each branch adds one field.
 * Equal layouts meet at one branch however they were built, and a node that names its fields as it
 * goes finds its layout with one comparison for each. Null is failure. */
#ifndef TLI_LAYOUT_TREE_H
#define TLI_LAYOUT_TREE_H

#include "base/pool.h"
#include "base/string_set.h"
#include "format/schema.h"

/* For a class that has too many layouts; see wide_layout.h. */
typedef struct tli_wide {
    tli_strings names;
    TLI_ARRAY(tl_layout_field) fields; /* By those names. */
    struct tli_branch *branch;         /* With the first of those fields, or null. */
    size_t debt;
} tli_wide;

typedef struct tli_branch {
    const char *name; /* Of the field that it adds. */
    tl_type type;
    uint32_t handle; /* From 1; zero in a passing one, which lasts only as long as its node. */
    struct tli_branch *parent;
    struct tli_branch *root;
    tli_wide *wide;               /* In a root, from when its new branches are passing ones. */
    uint64_t declared_count;      /* In a root. */
    struct tli_branch *recent[2]; /* The children that were asked for last. */
    tli_layout *layout;           /* Made on first use, but at once for a root. */
    const tli_layout *declared;   /* The same, once the file has it and it has its number. */
    /* The layout of the last node that was begun here, and how a short one with it starts. */
    const tli_layout *likely;
    uint8_t start[16];
    size_t start_size;
} tli_branch;

typedef struct tli_layouts {
    tli_memory *memory;
    tli_strings keys;
    tli_bytes key;
    TLI_ARRAY(tli_branch *) branches;
    tli_pool passing;
    tli_arena arena;
} tli_layouts;

TLI_INLINE bool tli_branch_adds(const tli_branch *branch, const char *name, tl_type type)
{
    return branch && branch->type == type && strcmp(branch->name, name) == 0;
}

/* `shape` is complete, but not checked. */
tli_branch *tli_layouts_add(tli_layouts *layouts, const tl_layout *shape);
tli_branch *tli_layouts_add_field(tli_layouts *layouts, tli_branch *parent, const char *name,
                                  tl_type type);
/* The same, but it may give a passing branch. */
tli_branch *tli_layouts_extend(tli_layouts *layouts, tli_branch *parent, const char *name,
                               tl_type type);
tli_layout *tli_layouts_get(tli_layouts *layouts, tli_branch *branch);
void tli_layouts_release(tli_layouts *layouts);

#endif
