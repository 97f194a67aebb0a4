#include "pending/cursor.h"

static uint32_t add_family(tli_families *families, tli_ancestor *ancestor, uint32_t parent)
{
    uint32_t n = tli_pool_take(families->queue->ids.memory, &families->pool);
    if (!n)
        return 0;
    ancestor->family = n;
    *tli_family_at(families, n) =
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
    while (--family->users == 0) {
        uint32_t parent = family->parent;
        tli_pool_give(&families->pool, n);
        n = parent;
        family = tli_family_at(families, n);
    }
    return good;
}

bool tli_family_child_released(tli_families *families, uint32_t family)
{
    tli_family_at(families, family)->held_children--;
    return leave(families, family);
}

bool tli_cursor_reserve(tli_cursor *cursor, tli_memory *memory, size_t levels)
{
    if (levels + 2 <= cursor->ancestors.capacity)
        return true;
    cursor->ancestors.count = cursor->ancestors.capacity;
    return TLI_RESERVE(memory, &cursor->ancestors, levels + 2 - cursor->ancestors.count);
}

void tli_cursor_start(tli_cursor *cursor, const tli_families *families, uint32_t family,
                      uint32_t index)
{
    cursor->ancestors.items[0] = tli_family_at(families, family)->ancestor;
    cursor->ancestors.items[0].children = index;
    cursor->with_family = 1;
}

uint32_t tli_cursor_keep(tli_cursor *cursor, tli_families *families, tli_ancestor *ancestor)
{
    while (!ancestor->family) {
        tli_ancestor *next = &cursor->ancestors.items[cursor->with_family];
        if (!add_family(families, next, next[-1].family))
            return 0;
        cursor->with_family++;
    }
    return ancestor->family;
}

bool tli_cursor_close(tli_cursor *cursor, tli_families *families, size_t first)
{
    while (cursor->with_family > first) {
        uint32_t family = cursor->ancestors.items[--cursor->with_family].family;
        tli_family_at(families, family)->end_number = cursor->number;
        if (!leave(families, family))
            return false;
    }
    return true;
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
