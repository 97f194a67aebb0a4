#include "kept/kept.h"

tl_kept *tl_kept_create(const tl_allocator *allocator)
{
    tl_kept *kept = tli_handle_allocate(allocator, sizeof *kept);
    if (kept) {
        tli_memory_init(&kept->memory, allocator, UINT64_MAX, &kept->error);
        kept->scope = (tli_scope){.error = &kept->error, .names = &kept->names};
        kept->owners = TLI_POOL(tli_owner);
        kept->trees = TLI_POOL(tli_kept_tree);
        kept->mentioned = TLI_POOL(uint64_t);
    }
    return kept;
}

void tl_kept_destroy(tl_kept *kept)
{
    if (!kept)
        return;
    tli_memory memory = kept->memory;
    tli_arena_release(&memory, &kept->arena);
    TLI_ARRAY_RELEASE(&memory, &kept->names);
    tli_pool_release(&memory, &kept->owners);
    tli_pool_release(&memory, &kept->trees);
    tli_pool_release(&memory, &kept->mentioned);
    tli_map_release(&memory, &kept->owner_by_object);
    tli_map_release(&memory, &kept->targets);
    tli_map_release(&memory, &kept->by_path);
    tli_handle_release(&memory, kept, sizeof *kept);
}

uint64_t tl_kept_count(const tl_kept *kept)
{
    return kept ? kept->count : 0;
}

static uint32_t first_owner(const tl_kept *kept, tl_object object)
{
    const tli_entry *entry = tli_map_find(&kept->owner_by_object, object, 1);
    return entry ? entry->flags : 0;
}

void tl_kept_forget(tl_kept *kept, const char *class_name, tl_object object)
{
    if (!kept)
        return;
    uint32_t class_number = tl_registry_find(kept->registry, class_name);
    if (class_name && !class_number)
        return;
    for (uint32_t n = first_owner(kept, object); n; n = tli_kept_owner(kept, n)->next) {
        tli_owner *owner = tli_kept_owner(kept, n);
        owner->forgotten |=
            tli_cast(kept->registry, owner->class_number, class_number, &(tl_object){0});
    }
}

uint32_t tli_kept_find_owner(const tl_kept *kept, uint32_t class_number, tl_object object)
{
    uint32_t n = first_owner(kept, object);
    while (n && (tli_kept_owner(kept, n)->class_number != class_number ||
                 tli_kept_owner(kept, n)->forgotten))
        n = tli_kept_owner(kept, n)->next;
    return n;
}

/* ---- Filling it ---- */

void tli_keeper_init(tli_keeper *keeper, tl_kept *kept, const tl_registry *registry,
                     tli_memory *memory)
{
    *keeper = (tli_keeper){.kept = kept, .memory = memory};
    if (kept) {
        kept->registry = registry;
        kept->memory.limit = memory->limit;
    }
}

void tli_keeper_release(tli_keeper *keeper)
{
    TLI_ARRAY_RELEASE(keeper->memory, &keeper->layouts);
}

static void pass_on_failure(const tli_keeper *keeper)
{
    if (!tli_failed(&keeper->kept->error) || tli_failed(keeper->memory->error))
        return;
    tli_fail_with(keeper->memory->error, &keeper->kept->error);
    tli_error_prepend(keeper->memory->error, "in the tl_kept: ");
}

/* Zero on failure, which the functions below pass on. */
static uint32_t add_owner(tl_kept *kept, uint32_t class_number, tl_object object)
{
    uint32_t n = tli_kept_find_owner(kept, class_number, object);
    if (n)
        return n;
    tli_entry *entry = tli_map_add(&kept->memory, &kept->owner_by_object, object, 1);
    n = entry ? tli_pool_take(&kept->memory, &kept->owners) : 0;
    if (!n)
        return 0;
    *tli_kept_owner(kept, n) =
        (tli_owner){.object = object, .class_number = class_number, .next = entry->flags};
    entry->flags = n;
    return n;
}

static uint32_t add_tree(tl_kept *kept, uint32_t owner, uint32_t depth, uint32_t index)
{
    uint32_t *first = owner ? &tli_kept_owner(kept, owner)->first_tree : &kept->first_root;
    uint32_t n = tli_failed(&kept->error) ? 0 : tli_pool_take(&kept->memory, &kept->trees);
    if (!n)
        return 0;
    *tli_kept_tree_at(kept, n) = (tli_kept_tree){NULL, NULL, depth, index, owner, *first};
    *first = n;
    return n;
}

static void *allocate(tl_kept *kept, size_t count, size_t size)
{
    return tli_failed(&kept->error) ? NULL
                                    : tli_arena_allocate(&kept->memory, &kept->arena, count, size);
}

/* Makes `*value` a copy that outlives its reader. Its names keep their numbers. */
static bool adopt(tl_kept *kept, tl_value *value)
{
    const tli_names *names = ((const tli_scope *)value->private_scope)->names;
    while (kept->names.count < names->count) {
        tl_text name = names->items[kept->names.count];
        if (!tli_arena_adopt(&kept->memory, &kept->arena, &name.data) ||
            !TLI_PUSH(&kept->memory, &kept->names, name))
            return false;
    }
    value->private_scope = &kept->scope;
    value->private_data =
        tli_arena_copy(&kept->memory, &kept->arena, value->private_data, value->private_size);
    return value->private_data != NULL;
}

/* Notes the references in one field of a node, or in all if `field` is UINT32_MAX. */
static bool mention(tl_kept *kept, const tl_node *node, uint32_t field)
{
    const tl_reference *references;
    size_t count = tl_node_references(node, &references);
    /* They are in the order of their fields. */
    size_t i = 0;
    for (size_t high = count; field != UINT32_MAX && i < high;) {
        size_t middle = i + (high - i) / 2;
        if (references[middle].field < field)
            i = middle + 1;
        else
            high = middle;
    }
    for (; i < count && references[i].field <= field; i++)
        if (!tli_pool_push_word(&kept->memory, &kept->mentioned, references[i].id))
            return false;
    return true;
}

/* `*layout` is the copy of the node's layout, or null before its first node. */
static bool add_node(tl_kept *kept, uint32_t tree, const tl_node *node, const tli_layout **layout)
{
    if (!*layout)
        *layout = tli_layout_copy(&kept->memory, &kept->arena, node->layout, TL_ERR_MALFORMED);
    tli_kept_node *added = allocate(kept, 1, sizeof *added);
    tl_value *fields = allocate(kept, node->layout->field_count, sizeof *fields);
    if (!added || !fields)
        return false;
    tli_kept_tree *in = tli_kept_tree_at(kept, tree);
    *added = (tli_kept_node){*layout, node->slot, node->id, node->number, node->depth - in->depth,
                             fields,  NULL};
    for (size_t i = 0; i < node->layout->field_count; i++) {
        fields[i] = tl_node_field(node, i);
        if (!adopt(kept, &fields[i]))
            return false;
    }
    tli_entry *target = node->id ? tli_map_add(&kept->memory, &kept->targets, node->id, 1) : NULL;
    if (target) {
        target->flags = TLI_FATE_KEPT;
        target->value = tree;
    }
    *(in->first ? &in->last->next : &in->first) = added;
    in->last = added;
    kept->count++;
    return !tli_failed(&kept->error) &&
           tli_arena_adopt(&kept->memory, &kept->arena, &added->slot) &&
           mention(kept, node, UINT32_MAX);
}

uint32_t tli_keep_node(tli_keeper *keeper, tli_holder parent, uint32_t index, const tl_node *node)
{
    tl_kept *kept = keeper->kept;
    uint32_t tree = (uint32_t)parent.object;
    if (parent.class_number != TLI_KEPT)
        tree = add_tree(
            kept, parent.class_number ? add_owner(kept, parent.class_number, parent.object) : 0,
            node->depth, index);
    while (keeper->layouts.count <= node->layout_number)
        if (!TLI_PUSH(keeper->memory, &keeper->layouts, NULL))
            return 0;
    if (tree)
        add_node(kept, tree, node, &keeper->layouts.items[node->layout_number]);
    pass_on_failure(keeper);
    return tree;
}

static tli_entry *add_path(tl_kept *kept, tli_holder holder, uint64_t path, bool is_struct)
{
    uint32_t owner = add_owner(kept, holder.class_number, holder.object);
    return owner ? tli_map_add(&kept->memory, &kept->by_path, path, 2 * owner + is_struct) : NULL;
}

void tli_keep_value(tli_keeper *keeper, tli_holder owner, uint64_t path, tl_text name,
                    tl_value value, const tl_node *node)
{
    tl_kept *kept = keeper->kept;
    tli_tally *tally = tli_tally_of(&keeper->tally, node->number, value.private_field);
    tli_kept_value *added = allocate(kept, 1, sizeof *added);
    tli_entry *entry = added && adopt(kept, &value) ? add_path(kept, owner, path, true) : NULL;
    if (entry && (tally->mentioned || mention(kept, node, value.private_field))) {
        /* They form a ring, of which the entry has the newest. */
        tli_kept_value *last = entry->value ? tl_pointer(entry->value) : added;
        added->next = added;
        *added = (tli_kept_value){tli_arena_copy(&kept->memory, &kept->arena, name.data, name.size),
                                  value, last->next};
        last->next = added;
        entry->value = tl_object_of(added);
        tally->mentioned = true;
        kept->count++;
    }
    pass_on_failure(keeper);
}

void tli_keep_reference(tli_keeper *keeper, tli_holder owner, uint64_t path, uint64_t id)
{
    tli_entry *entry = add_path(keeper->kept, owner, path, false);
    if (entry)
        entry->value = id;
    pass_on_failure(keeper);
}

bool tli_keeper_resolve_one(tli_keeper *keeper, const tli_ids *ids)
{
    tl_kept *kept = keeper->kept;
    if (!kept || keeper->resolved == kept->mentioned.last)
        return false;
    uint64_t id = *TLI_POOL_AT(&kept->mentioned, uint64_t, ++keeper->resolved);
    tli_cell cell = tli_ids_find(ids, id);
    bool external = cell.tag && (*cell.tag & TLI_FROM_ENGINE);
    if (!external && (tli_cell_state(cell) != TLI_READY || tli_cell_class(cell) > TLI_MOST_CLASSES))
        return true;
    uint32_t owner = external ? 0 : add_owner(kept, tli_cell_class(cell), *cell.value);
    tli_entry *target =
        external || owner ? tli_map_add(&kept->memory, &kept->targets, id, 1) : NULL;
    if (target) {
        target->flags = external ? TLI_FATE_EXTERNAL : TLI_FATE_OBJECT;
        target->value = owner;
    }
    if (owner)
        tli_kept_owner(kept, owner)->old_id = id;
    pass_on_failure(keeper);
    return true;
}
