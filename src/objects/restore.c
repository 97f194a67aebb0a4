/* Writing kept data back in its place, with its references mapped to today's ids. */
#include "objects/saver.h"

#include <stdlib.h>

uint64_t tli_kept_id(tl_saver *saver, uint64_t old_id)
{
    const tl_save_options *options = &saver->options;
    if (!options->first_kept_id && !options->automatic_ids)
        return old_id;
    tli_entry *entry = tli_map_add(saver->call.memory, &saver->kept_ids, old_id, 1);
    if (entry && !entry->value)
        entry->value = options->first_kept_id ? saver->next_kept_id++ : tli_new_id(saver);
    return entry ? entry->value : 0;
}

static uint64_t map_id(void *context, uint64_t old_id)
{
    tl_saver *saver = context;
    const tl_kept *kept = saver->options.kept;
    const tli_entry *target = tli_map_find(&kept->targets, old_id, 1);
    tli_fate fate = target ? (tli_fate)target->flags : TLI_FATE_MISSING;
    if (fate == TLI_FATE_EXTERNAL) {
        tl_writer_add_external(saver->writer, old_id);
        return old_id;
    }
    if (fate == TLI_FATE_KEPT) {
        uint32_t owner = kept->trees.items[target->value - 1].owner;
        return owner && tli_kept_owner(kept, owner)->forgotten ? 0 : tli_kept_id(saver, old_id);
    }
    const tli_owner *owner =
        fate == TLI_FATE_OBJECT ? tli_kept_owner(kept, (uint32_t)target->value) : NULL;
    return owner && !owner->forgotten ? tli_refer(saver, owner->kind, owner->object, false) : 0;
}

static int by_index(const void *a, const void *b)
{
    uint32_t first = (*(const tli_kept_tree *const *)a)->index;
    uint32_t second = (*(const tli_kept_tree *const *)b)->index;
    return (first > second) - (first < second);
}

bool tli_list_kept_trees(tl_saver *saver, uint32_t first, tli_kept_range *range)
{
    const tli_kept_tree *trees = saver->options.kept->trees.items;
    size_t start = saver->kept_order.count;
    if (!first)
        return true;
    for (uint32_t n = first; n; n = trees[n - 1].next)
        if (!TLI_PUSH(saver->call.memory, &saver->kept_order, &trees[n - 1]))
            return false;
    *range = (tli_kept_range){start, start, saver->kept_order.count};
    qsort((void *)(saver->kept_order.items + start), range->end - start,
          sizeof(const tli_kept_tree *), by_index);
    return true;
}

static bool write_node(tl_saver *saver, const tli_kept_node *node, uint32_t depth)
{
    tl_writer *writer = saver->writer;
    const tl_layout *shape = &node->layout->shape;
    uint32_t branch = tli_layouts_add(&writer->layouts, shape);
    uint64_t id = node->id ? tli_kept_id(saver, node->id) : 0;
    writer->kind = 0;
    bool good = !tli_failed(&writer->error) &&
                tli_writer_begin(writer, branch, depth + node->level, id, node->slot);
    for (size_t i = 0; good && i < shape->field_count; i++)
        tli_put_mapped(&writer->out, node->fields[i], map_id, saver);
    if (good && !tli_failed(&writer->error) && tli_writer_end(writer))
        return true;
    if (!writer->packer.failed)
        tli_error_place(&writer->error, writer->nodes + 1, id, shape->class_name,
                        tli_out_field_name(&writer->out));
    writer->branch = 0;
    return false;
}

static int by_number(const void *a, const void *b)
{
    uint64_t first = (*(const tli_kept_node *const *)a)->number;
    uint64_t second = (*(const tli_kept_node *const *)b)->number;
    return (first > second) - (first < second);
}

static bool write_tree(tl_saver *saver, const tli_kept_tree *tree, uint32_t depth)
{
    saver->kept_nodes.count = 0;
    for (const tli_kept_node *node = tree->first; node; node = node->next)
        if (!TLI_PUSH(saver->call.memory, &saver->kept_nodes, node))
            return false;
    if (saver->kept_nodes.count > 1)
        qsort((void *)saver->kept_nodes.items, saver->kept_nodes.count,
              sizeof(const tli_kept_node *), by_number);
    for (size_t i = 0; i < saver->kept_nodes.count; i++)
        if (!write_node(saver, saver->kept_nodes.items[i], depth))
            return false;
    return true;
}

bool tli_restore_trees(tl_saver *saver, tli_kept_range *range, uint32_t depth, uint64_t *children,
                       bool all)
{
    for (; range->next < range->end; range->next++, ++*children) {
        const tli_kept_tree *tree = saver->kept_order.items[range->next];
        if (!all && tree->index > *children)
            break;
        if (!write_tree(saver, tree, depth))
            return false;
    }
    return true;
}

static bool layout_has(const tli_layouts *layouts, uint32_t branch, const char *name)
{
    for (const tli_branch *at = tli_layouts_branch(layouts, branch); at->parent;
         at = tli_layouts_branch(layouts, at->parent))
        if (strcmp(at->name.data, name) == 0)
            return true;
    return false;
}

static void put_named(tl_saver *saver, const tli_kept_value *kept)
{
    tli_put_mapped(tl_put_key(&saver->writer->out, kept->name), kept->value, map_id, saver);
}

bool tli_restore_fields(tl_saver *saver)
{
    tl_writer *writer = saver->writer;
    uint32_t own_fields = writer->branch;
    /* A field that `visit` writes only sometimes may have been kept; today's value wins. */
    for (const tli_kept_value *field =
             tli_kept_owner(saver->options.kept, saver->owner)->first_field;
         field; field = field->next)
        if (!layout_has(&writer->layouts, own_fields, field->name))
            put_named(saver, field);
    return !tli_failed(&writer->error);
}

static bool is_among(tl_writer *writer, const char *name, const tli_name_numbers *names)
{
    uint64_t number;
    if (!tli_writer_name(writer, (tl_text){name, strlen(name)}, &number))
        return false;
    for (size_t i = 0; i < names->count; i++)
        if (names->items[i] == number)
            return true;
    return false;
}

bool tli_restore_members(tl_saver *saver, uint64_t spot)
{
    const tli_kept_value *member = tli_kept_members_at(saver->options.kept, saver->owner, spot);
    tli_name_numbers own = {0};
    /* As with fields, today's value wins. */
    if (member && tli_out_list_members(&saver->writer->out, &own))
        for (; member; member = member->next)
            if (!is_among(saver->writer, member->name, &own))
                put_named(saver, member);
    TLI_ARRAY_RELEASE(saver->call.memory, &own);
    return !tli_failed(saver->call.error);
}

uint64_t tli_restore_reference(tl_saver *saver, uint64_t spot)
{
    uint64_t old_id = tli_kept_reference_at(saver->options.kept, saver->owner, spot);
    return old_id ? map_id(saver, old_id) : 0;
}
