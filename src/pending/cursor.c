#include "pending/cursor.h"

enum {
    LEVELS_AT_ONCE = 256
};

/* A family that is no longer used keeps its use of its parent until its record is taken again, so
 * the end of a deep tree frees no long chain at once. */
static void drop_use(tli_families *families, uint32_t n)
{
    if (--tli_family_at(families, n)->users == 0)
        tli_pool_give(&families->pool, n);
}

static uint32_t add_family(tli_families *families, tli_ancestor *ancestor, uint32_t parent)
{
    bool is_reused = families->pool.first_free != 0;
    uint32_t n = tli_pool_take(families->queue->ids.memory, &families->pool);
    if (!n)
        return 0;
    tli_family *family = tli_family_at(families, n);
    if (is_reused)
        drop_use(families, family->parent);
    ancestor->family = n;
    *family =
        (tli_family){.ancestor = *ancestor, .end_number = UINT64_MAX, .parent = parent, .users = 1};
    if (parent)
        tli_family_at(families, parent)->users++;
    return n;
}

bool tli_families_init(tli_families *families, tli_queue *queue)
{
    *families = (tli_families){.pool = TLI_POOL(tli_family), .queue = queue};
    families->top = add_family(families, &(tli_ancestor){0}, 0);
    return families->top != 0;
}

/* Drops one use of the family, after making its entity ready if the time has come. */
static bool leave(tli_families *families, uint32_t n)
{
    tli_family *family = tli_family_at(families, n);
    bool good = true;
    if (family->awaits_children && !family->held_children && family->end_number != UINT64_MAX) {
        family->awaits_children = false;
        good = tli_queue_settle(
            families->queue, tli_ids_find(&families->queue->ids, family->ancestor.id),
            tli_ready_tag(family->ancestor.class_number), family->ancestor.object);
    }
    drop_use(families, n);
    return good;
}

bool tli_family_child_released(tli_families *families, uint32_t family)
{
    tli_family_at(families, family)->held_children--;
    return leave(families, family);
}

uint32_t tli_cursor_keep(tli_cursor *cursor, tli_families *families, tli_ancestor *ancestor)
{
    while (!ancestor->family) {
        tli_ancestor *next = &cursor->ancestors[cursor->with_family];
        if (!add_family(families, next, next[-1].family))
            return 0;
        cursor->with_family++;
    }
    return ancestor->family;
}

/* The ancestors from `first` on have no more descendants. */
static bool close_from(tli_cursor *cursor, tli_families *families, size_t first)
{
    while (cursor->with_family > first) {
        uint32_t family = cursor->ancestors[--cursor->with_family].family;
        tli_family_at(families, family)->end_number = cursor->number;
        if (!leave(families, family))
            return false;
    }
    return true;
}

/* The window is full. Its upper half stays behind in families. */
static bool slide_down(tli_cursor *cursor, tli_families *families)
{
    enum {
        HALF = TLI_WINDOW / 2
    };
    tli_ancestor *ancestors = cursor->ancestors;
    if (!tli_cursor_keep(cursor, families, &ancestors[HALF]))
        return false;
    /* The family of the roots' parent may be another cursor's too. */
    bool has_roots = cursor->base_depth == cursor->root_depth;
    if (has_roots)
        cursor->roots = ancestors[0].children;
    for (size_t i = has_roots; i < HALF; i++)
        tli_family_at(families, ancestors[i].family)->ancestor.children = ancestors[i].children;
    memcpy(ancestors, ancestors + HALF, HALF * sizeof *ancestors);
    cursor->base_depth += HALF;
    cursor->with_family -= HALF;
    return true;
}

/* Ends all that is in the window, which then has just the ancestor above. */
static bool slide_up(tli_cursor *cursor, tli_families *families)
{
    uint32_t above = tli_family_at(families, cursor->ancestors[0].family)->parent;
    if (!close_from(cursor, families, 0))
        return false;
    cursor->ancestors[0] = tli_family_at(families, above)->ancestor;
    cursor->with_family = 1;
    if (--cursor->base_depth == cursor->root_depth)
        cursor->ancestors[0].children = cursor->roots;
    return true;
}

tli_ancestor *tli_cursor_move(tli_cursor *cursor, tli_families *families, uint32_t depth)
{
    for (int i = 0; depth < cursor->base_depth; i++)
        if (i == LEVELS_AT_ONCE || !slide_up(cursor, families))
            return NULL;
    if (depth - cursor->base_depth == TLI_WINDOW - 1 && !slide_down(cursor, families))
        return NULL;
    size_t level = depth - cursor->base_depth;
    return close_from(cursor, families, level + 1) ? &cursor->ancestors[level] : NULL;
}

const tli_ancestor *tli_ancestor_parent(const tli_families *families, const tli_ancestor *ancestor)
{
    if (!ancestor->family)
        return ancestor - 1;
    uint32_t parent = tli_family_at(families, ancestor->family)->parent;
    return parent ? &tli_family_at(families, parent)->ancestor : NULL;
}

void tli_error_path(tl_error *error, const tli_families *families, const tli_ancestor *parent,
                    tli_step node, const char *field)
{
    tli_path_begin(error, &node, field);
    node.is_child = parent->layout != NULL;
    for (unsigned steps = 0; tli_path_step(error, &node, steps) && parent->layout; steps++) {
        const tli_ancestor *above = tli_ancestor_parent(families, parent);
        node = (tli_step){parent->layout->shape.class_name, parent->id, parent->number,
                          parent->index, above->layout != NULL};
        parent = above;
    }
}
