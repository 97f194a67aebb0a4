#include "commands/entities.h"

#include "shell/console.h"

void entities_note(entities *all, const tl_node *node)
{
    if (node->id == 0)
        return;
    while (all->class_by_layout.count <= node->layout_number)
        PUSH(&all->class_by_layout, NULL);
    all->class_by_layout.items[node->layout_number] = node->class_name;
    uint64_t *layout = map_at(&all->layout_by_id, node->id);
    *layout = (uint64_t)node->layout_number + 1;
}

const char *entities_class(const entities *all, uint64_t id)
{
    size_t layout = (size_t)map_get(&all->layout_by_id, id);
    return layout > 0 ? all->class_by_layout.items[layout - 1] : NULL;
}

void entities_release(entities *all)
{
    tli_map_release(account(), &all->layout_by_id);
    RELEASE(&all->class_by_layout);
}
