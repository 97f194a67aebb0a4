/* A position among nodes, with the ancestors of the node there.
 *
 * The nearest ancestors lie in a window, and cost nothing once passed. One that must outlast its
 * place there is copied into a family: because a descendant is held, because it waits for its
 * children, or because the tree is deeper than the window. */
#ifndef TLI_CURSOR_H
#define TLI_CURSOR_H

#include "format/batch.h"
#include "references/request_queue.h"

typedef struct tli_ancestor {
    tl_object object;
    uint64_t id;
    uint64_t number;
    const tli_layout *layout; /* Null in the ancestor above the roots. */
    uint32_t class_number;
    uint32_t index;    /* Among its parent's children. */
    uint32_t children; /* Passed so far. */
    uint32_t family;
} tli_ancestor;

typedef struct tli_family {
    tli_ancestor ancestor;
    uint64_t end_number; /* Of the node after its subtree; UINT64_MAX until that is known. */
    uint32_t parent;
    uint32_t users; /* Its open ancestor, its children's families, and holds. */
    uint32_t held_children;
    bool awaits_children; /* Its id is TLI_MADE. */
    /* The user's: a line of children that wait to be attached. */
    bool has_gap; /* A child was left out since the last joined it. */
    uint32_t first_index;
    uint32_t first_slot;
    uint32_t first_turn;
    uint32_t last_turn;
} tli_family;

typedef struct tli_families {
    tli_pool pool;
    tli_queue *queue;
    uint32_t top; /* The family of the roots. */
} tli_families;

enum {
    TLI_WINDOW = 128
};

typedef struct tli_cursor {
    const tli_batch *batch;
    const tli_node_head *head;
    const tli_node_head *end;        /* Nodes up to here can be given without further ado. */
    uint64_t number;                 /* Of `head`. */
    const tli_node_head *looked_at;  /* Ids have been prefetched up to here, */
    const tli_node_head *look_again; /* and more will be from here. */
    uint32_t base_depth;
    uint32_t root_depth; /* The first `base_depth`, which no node is above. */
    uint32_t roots;      /* Passed so far, while their parent is out of the window. */
    size_t with_family;  /* The ancestors before this one have families. */
    /* Ancestor n + 1 is the last node at `base_depth` + n. Ancestor 0 is their parent's. */
    tli_ancestor ancestors[TLI_WINDOW];
} tli_cursor;

TLI_INLINE tli_family *tli_family_at(const tli_families *families, uint32_t n)
{
    return TLI_POOL_AT(&families->pool, tli_family, n);
}

/* Steps through the needs that the file marks in the current node, from `*index` zero. Null after
 * the last. */
TLI_INLINE const tl_reference *tli_cursor_next_need(const tli_cursor *cursor, uint32_t *index)
{
    const tli_node_head *head = cursor->head;
    while (head->references + *index < head[1].references) {
        const tl_reference *reference =
            &cursor->batch->references.items[head->references + (*index)++];
        if (reference->type >= TL_TYPE_NEED)
            return reference;
    }
    return NULL;
}

bool tli_families_init(tli_families *families, tli_queue *queue);
/* A held child of `family` has been dealt with. */
bool tli_family_child_released(tli_families *families, uint32_t family);

/* Puts the cursor at child `index` of `family`, which is at `depth`. */
TLI_INLINE void tli_cursor_start(tli_cursor *cursor, const tli_families *families, uint32_t family,
                                 uint32_t index, uint32_t depth)
{
    cursor->ancestors[0] = tli_family_at(families, family)->ancestor;
    cursor->ancestors[0].children = index;
    cursor->with_family = 1;
    cursor->base_depth = cursor->root_depth = depth;
}

/* Gives `ancestor` and its ancestors families. Returns the ancestor's; zero on failure. */
uint32_t tli_cursor_keep(tli_cursor *cursor, tli_families *families, tli_ancestor *ancestor);
/* The next node is at `depth`: ends the subtrees that it is not in, and returns its parent. Null on
 * failure, and if there were so many that it has to be called again. */
tli_ancestor *tli_cursor_move(tli_cursor *cursor, tli_families *families, uint32_t depth);

/* Whether the subtrees that the cursor has passed are all ended. */
TLI_INLINE bool tli_cursor_is_at_rest(const tli_cursor *cursor)
{
    return cursor->with_family == 1 && cursor->base_depth == cursor->root_depth;
}

/* Ends them. False as tli_cursor_move gives null. */
TLI_INLINE bool tli_cursor_rest(tli_cursor *cursor, tli_families *families)
{
    return tli_cursor_is_at_rest(cursor) || tli_cursor_move(cursor, families, cursor->root_depth);
}

/* The parent of the node at `head`, once the cursor has moved there. */
TLI_INLINE const tli_ancestor *tli_cursor_parent(const tli_cursor *cursor)
{
    return &cursor->ancestors[cursor->head->depth - cursor->base_depth];
}

/* Steps from an ancestor, on a cursor or in a family, to its parent's; null above the roots. */
const tli_ancestor *tli_ancestor_parent(const tli_families *families, const tli_ancestor *ancestor);
/* Puts the path down to `node`, a child of `parent`, before the error's message. */
void tli_error_path(tl_error *error, const tli_families *families, const tli_ancestor *parent,
                    tli_step node, const char *field);

#endif
