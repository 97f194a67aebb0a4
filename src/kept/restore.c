#include "kept/restore.h"

#include <stdlib.h>

/* ---- Ids ---- */

/* Today's id for one from the loaded file that the engine knows nothing of. */
static uint64_t renumber(tli_restorer *restorer, uint64_t old_id)
{
    if (!restorer->next_id && !restorer->ids.new_id)
        return old_id;
    tli_entry *entry = tli_map_add(&restorer->writer->memory, &restorer->new_ids, old_id, 1);
    if (entry && !entry->value)
        entry->value =
            restorer->next_id ? restorer->next_id++ : restorer->ids.new_id(restorer->ids.saver);
    return entry ? entry->value : 0;
}

static uint64_t map_id(void *context, uint64_t old_id)
{
    tli_restorer *restorer = context;
    const tl_kept *kept = restorer->kept;
    const tli_entry *target = tli_map_find(&kept->targets, old_id, 1);
    tli_fate fate = target ? (tli_fate)target->flags : TLI_FATE_MISSING;
    if (fate == TLI_FATE_EXTERNAL) {
        tl_writer_add_external(restorer->writer, old_id);
        return old_id;
    }
    if (fate == TLI_FATE_KEPT) {
        uint32_t owner = tli_kept_tree_at(kept, (uint32_t)target->value)->owner;
        return owner && tli_kept_owner(kept, owner)->forgotten ? 0 : renumber(restorer, old_id);
    }
    const tli_owner *owner =
        fate == TLI_FATE_OBJECT ? tli_kept_owner(kept, (uint32_t)target->value) : NULL;
    return owner && !owner->forgotten
               ? restorer->ids.id_of(restorer->ids.saver, owner->class_number, owner->object)
               : 0;
}

uint64_t tli_restore_id(tli_restorer *restorer, tli_holder object)
{
    const tl_kept *kept = restorer->kept;
    uint32_t owner = kept ? tli_kept_find_owner(kept, object.class_number, object.object) : 0;
    uint64_t old_id = owner ? tli_kept_owner(kept, owner)->old_id : 0;
    return old_id ? renumber(restorer, old_id) : 0;
}

bool tli_restorer_has_external(const tli_restorer *restorer, uint64_t id)
{
    const tli_entry *target = restorer->kept ? tli_map_find(&restorer->kept->targets, id, 1) : NULL;
    return target && target->flags == TLI_FATE_EXTERNAL;
}

/* ---- Trees ---- */

static int by_index(const void *a, const void *b)
{
    uint32_t first = (*(const tli_kept_tree *const *)a)->index;
    uint32_t second = (*(const tli_kept_tree *const *)b)->index;
    return (first > second) - (first < second);
}

/* Lists the trees from `first` on in their saved order, at the end of `order`. */
static bool list_trees(tli_restorer *restorer, uint32_t first, tli_kept_range *range)
{
    const tl_kept *kept = restorer->kept;
    size_t start = restorer->order.count;
    for (uint32_t n = first; n; n = tli_kept_tree_at(kept, n)->next)
        if (!TLI_PUSH(&restorer->writer->memory, &restorer->order, tli_kept_tree_at(kept, n)))
            return false;
    *range = (tli_kept_range){start, start, restorer->order.count};
    if (first)
        qsort((void *)(restorer->order.items + start), range->end - start,
              sizeof(const tli_kept_tree *), by_index);
    return true;
}

void tli_restorer_init(tli_restorer *restorer, tl_writer *writer, const tl_registry *registry,
                       const tl_save_options *options, tli_id_source ids)
{
    const tl_kept *kept = options->kept;
    *restorer = (tli_restorer){.kept = kept && kept->count ? kept : NULL,
                               .writer = writer,
                               .ids = ids,
                               .next_id = options->first_kept_id};
    if (kept && kept->registry && kept->registry != registry)
        tli_fail(&writer->error, TL_ERR_USAGE, "the kept data was loaded with another registry");
    else if (restorer->kept)
        list_trees(restorer, restorer->kept->first_root, &restorer->roots);
}

void tli_restorer_release(tli_restorer *restorer)
{
    tli_memory *memory = &restorer->writer->memory;
    tli_map_release(memory, &restorer->new_ids);
    TLI_ARRAY_RELEASE(memory, &restorer->order);
    TLI_ARRAY_RELEASE(memory, &restorer->nodes);
}

bool tli_restore_object(tli_restorer *restorer, tli_holder object, tli_kept_range *children)
{
    restorer->owner = tli_kept_find_owner(restorer->kept, object.class_number, object.object);
    restorer->tally.node = 0;
    return list_trees(
        restorer, restorer->owner ? tli_kept_owner(restorer->kept, restorer->owner)->first_tree : 0,
        children);
}

static bool write_node(tli_restorer *restorer, const tli_kept_node *node, uint32_t depth)
{
    tl_writer *writer = restorer->writer;
    const tl_layout *shape = &node->layout->shape;
    tli_branch *branch = tli_layouts_add(&writer->layouts, shape);
    uint64_t id = node->id ? renumber(restorer, node->id) : 0;
    if (branch && tli_writer_begin(writer, branch, depth + node->level, id, node->slot)) {
        tli_out_start(&writer->out, shape->fields, shape->field_count);
        for (size_t i = 0; i < shape->field_count; i++)
            tli_put_mapped(&writer->out, node->fields[i], map_id, restorer);
    }
    if (!tli_failed(&writer->error) && tli_out_finish(&writer->out) && tli_writer_end(writer, 0))
        return true;
    if (!writer->packer.failed)
        tli_error_place(&writer->error, writer->nodes + 1, id, shape->class_name,
                        tli_writer_field_name(writer));
    writer->branch = NULL;
    return false;
}

static int by_number(const void *a, const void *b)
{
    uint64_t first = (*(const tli_kept_node *const *)a)->number;
    uint64_t second = (*(const tli_kept_node *const *)b)->number;
    return (first > second) - (first < second);
}

static bool write_tree(tli_restorer *restorer, const tli_kept_tree *tree, uint32_t depth)
{
    restorer->nodes.count = 0;
    for (const tli_kept_node *node = tree->first; node; node = node->next)
        if (!TLI_PUSH(&restorer->writer->memory, &restorer->nodes, node))
            return false;
    if (restorer->nodes.count > 1)
        qsort((void *)restorer->nodes.items, restorer->nodes.count, sizeof(const tli_kept_node *),
              by_number);
    for (size_t i = 0; i < restorer->nodes.count; i++)
        if (!write_node(restorer, restorer->nodes.items[i], depth))
            return false;
    return true;
}

bool tli_restore_trees(tli_restorer *restorer, tli_kept_range *range, uint32_t depth,
                       uint64_t *children, bool all)
{
    for (; range->next < range->end; range->next++, ++*children) {
        const tli_kept_tree *tree = restorer->order.items[range->next];
        if (!all && tree->index > *children)
            break;
        if (!write_tree(restorer, tree, depth))
            return false;
    }
    if (all)
        restorer->order.count = range->first;
    return true;
}

/* ---- Inside an object ---- */

static uint64_t kept_at(const tli_restorer *restorer, uint64_t path, bool values)
{
    const tli_entry *entry =
        tli_map_find(&restorer->kept->by_path, path, 2 * restorer->owner + values);
    return entry ? entry->value : 0;
}

/* Whether today's class has written a field or a member of this name; its value then wins. */
static bool is_written(tl_writer *writer, const tli_branch *fields, const tli_name_numbers *members,
                       const char *name)
{
    for (; fields && fields->parent; fields = fields->parent)
        if (strcmp(fields->name, name) == 0)
            return true;
    for (size_t i = 0; !writer->dry && i < members->count; i++)
        if (strcmp(writer->names.texts.items[members->items[i]].data, name) == 0)
            return true;
    return false;
}

bool tli_restore_values(tli_restorer *restorer, uint64_t path)
{
    tl_writer *writer = restorer->writer;
    const tli_kept_value *last = tl_pointer(kept_at(restorer, path, true));
    const tli_branch *fields = writer->out.open.count ? NULL : writer->branch;
    tli_name_numbers members = {0};
    const tli_kept_value *value =
        last && (fields || tli_out_list_members(&writer->out, &members)) ? last->next : NULL;
    for (; value; value = value == last ? NULL : value->next)
        if (!is_written(writer, fields, &members, value->name))
            tli_put_mapped(tl_put_key(&writer->out, value->name), value->value, map_id, restorer);
    TLI_ARRAY_RELEASE(&writer->memory, &members);
    return !tli_failed(&writer->error);
}

uint64_t tli_restore_reference(tli_restorer *restorer, uint64_t path)
{
    uint64_t old_id = kept_at(restorer, path, false);
    return old_id ? map_id(restorer, old_id) : 0;
}
