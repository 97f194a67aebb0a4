#include "objects/kept.h"

tl_kept *tl_kept_create(const tl_allocator *allocator)
{
    tl_kept *kept = tli_handle_allocate(allocator, sizeof *kept);
    if (kept) {
        tli_memory_init(&kept->memory, allocator, UINT64_MAX, &kept->error);
        kept->scope = (tli_scope){.error = &kept->error, .names = &kept->names};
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
    TLI_ARRAY_RELEASE(&memory, &kept->owners);
    TLI_ARRAY_RELEASE(&memory, &kept->trees);
    TLI_ARRAY_RELEASE(&memory, &kept->mentioned);
    tli_map_release(&memory, &kept->owner_by_object);
    tli_map_release(&memory, &kept->targets);
    tli_map_release(&memory, &kept->spots);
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
    uint32_t kind = tl_registry_find(kept->registry, class_name);
    if (class_name && !kind)
        return;
    for (uint32_t n = first_owner(kept, object); n; n = tli_kept_owner(kept, n)->next) {
        tli_owner *owner = tli_kept_owner(kept, n);
        owner->forgotten |= tli_cast(kept->registry, owner->kind, kind, &(tl_object){0});
    }
}

uint32_t tli_kept_find_owner(const tl_kept *kept, uint32_t kind, tl_object object)
{
    uint32_t n = first_owner(kept, object);
    while (n && (tli_kept_owner(kept, n)->kind != kind || tli_kept_owner(kept, n)->forgotten))
        n = tli_kept_owner(kept, n)->next;
    return n;
}

static uint64_t spot_value(const tl_kept *kept, uint32_t owner, uint64_t spot, bool is_struct)
{
    const tli_entry *entry = tli_map_find(&kept->spots, spot, 2 * owner + is_struct);
    return entry ? entry->value : 0;
}

uint64_t tli_kept_reference_at(const tl_kept *kept, uint32_t owner, uint64_t spot)
{
    return spot_value(kept, owner, spot, false);
}

const tli_kept_value *tli_kept_members_at(const tl_kept *kept, uint32_t owner, uint64_t spot)
{
    return tl_pointer(spot_value(kept, owner, spot, true));
}

/* ---- Filling it ---- */

uint32_t tli_kept_add_owner(tl_kept *kept, uint32_t kind, tl_object object)
{
    uint32_t n = tli_kept_find_owner(kept, kind, object);
    if (n)
        return n;
    tli_entry *entry = tli_map_add(&kept->memory, &kept->owner_by_object, object, 1);
    if (!entry || !TLI_PUSH(&kept->memory, &kept->owners,
                            (tli_owner){.object = object, .kind = kind, .next = entry->flags}))
        return 0;
    entry->flags = (uint32_t)kept->owners.count;
    return entry->flags;
}

uint32_t tli_kept_add_tree(tl_kept *kept, uint32_t owner, uint32_t depth, uint32_t index)
{
    uint32_t *first = owner ? &tli_kept_owner(kept, owner)->first_tree : &kept->first_root;
    if (tli_failed(&kept->error) ||
        !TLI_PUSH(&kept->memory, &kept->trees,
                  (tli_kept_tree){NULL, NULL, depth, index, owner, *first}))
        return 0;
    *first = (uint32_t)kept->trees.count;
    return *first;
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

bool tli_kept_add_node(tl_kept *kept, uint32_t tree, const tl_node *node, const tli_layout **layout)
{
    if (!*layout)
        *layout = tli_layout_copy(&kept->memory, &kept->arena, node->layout, TL_ERR_MALFORMED);
    tli_kept_node *added = allocate(kept, 1, sizeof *added);
    tl_value *fields = allocate(kept, node->layout->field_count, sizeof *fields);
    if (!added || !fields)
        return false;
    tli_kept_tree *in = &kept->trees.items[tree - 1];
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
           tli_kept_mention(kept, node, UINT32_MAX);
}

static tli_kept_value *make_value(tl_kept *kept, tl_text name, tl_value value)
{
    tli_kept_value *made = allocate(kept, 1, sizeof *made);
    if (!made || !adopt(kept, &value))
        return NULL;
    made->value = value;
    made->name = tli_arena_copy(&kept->memory, &kept->arena, name.data, name.size);
    kept->count++;
    return made->name ? made : NULL;
}

bool tli_kept_add_field(tl_kept *kept, uint32_t owner, const char *name, tl_value value)
{
    tli_kept_value *field = make_value(kept, (tl_text){name, strlen(name)}, value);
    if (!field)
        return false;
    tli_owner *of = tli_kept_owner(kept, owner);
    *(of->first_field ? &of->last_field->next : &of->first_field) = field;
    of->last_field = field;
    return true;
}

static tli_entry *add_spot(tl_kept *kept, uint32_t owner, uint64_t spot, bool is_struct)
{
    return tli_failed(&kept->error)
               ? NULL
               : tli_map_add(&kept->memory, &kept->spots, spot, 2 * owner + is_struct);
}

bool tli_kept_add_member(tl_kept *kept, uint32_t owner, uint64_t spot, tl_text name, tl_value value)
{
    tli_kept_value *member = make_value(kept, name, value);
    tli_entry *entry = add_spot(kept, owner, spot, true);
    if (!member || !entry)
        return false;
    member->next = tl_pointer(entry->value);
    entry->value = tl_object_of(member);
    return true;
}

bool tli_kept_add_reference(tl_kept *kept, uint32_t owner, uint64_t spot, uint64_t id)
{
    tli_entry *entry = add_spot(kept, owner, spot, false);
    if (entry)
        entry->value = id;
    return entry != NULL;
}

bool tli_kept_mention(tl_kept *kept, const tl_node *node, uint32_t field)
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
        if (!TLI_PUSH(&kept->memory, &kept->mentioned, references[i].id))
            return false;
    return true;
}

bool tli_kept_resolve(tl_kept *kept, uint64_t id, tli_fate fate, uint32_t kind, tl_object object)
{
    uint32_t owner = fate == TLI_FATE_OBJECT ? tli_kept_add_owner(kept, kind, object) : 0;
    tli_entry *target =
        tli_failed(&kept->error) ? NULL : tli_map_add(&kept->memory, &kept->targets, id, 1);
    if (!target)
        return false;
    if (owner)
        tli_kept_owner(kept, owner)->old_id = id;
    target->flags = fate;
    target->value = owner;
    return true;
}
