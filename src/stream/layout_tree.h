/* A writer's layouts, as a tree: a root is a class with no fields, and each branch adds one field.
 * Equal layouts meet at one branch however they were built, and a node that names its fields as it
 * goes finds its layout with one comparison for each. Branches are numbered from 1; zero is
 * failure.
 */
#ifndef TLI_LAYOUT_TREE_H
#define TLI_LAYOUT_TREE_H

#include "base/string_set.h"
#include "format/schema.h"

typedef struct tli_branch {
    tl_text name; /* Of the field that it adds. */
    tl_type type;
    uint32_t parent;
    uint32_t last_taken; /* The child that was asked for last. */
    bool declared;       /* The file has the layout, and it has its number. */
    tli_layout *layout;  /* Made on first use, but at once for a root. */
} tli_branch;

typedef struct tli_layouts {
    tli_memory *memory;
    tli_strings keys;
    tli_bytes key;
    TLI_ARRAY(tli_branch) branches;
    tli_arena arena;
} tli_layouts;

TLI_INLINE tli_branch *tli_layouts_branch(const tli_layouts *layouts, uint32_t branch)
{
    return &layouts->branches.items[branch - 1];
}

/* `shape` is complete, but not checked. */
uint32_t tli_layouts_add(tli_layouts *layouts, const tl_layout *shape);
uint32_t tli_layouts_extend(tli_layouts *layouts, uint32_t parent, tl_text name, tl_type type);
/* The branch's layout; null on failure. */
tli_layout *tli_layouts_get(tli_layouts *layouts, uint32_t branch);
void tli_layouts_release(tli_layouts *layouts);

#endif
