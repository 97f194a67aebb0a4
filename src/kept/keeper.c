#include "kept/keeper.h"

#include <stdlib.h>

void tli_keeper_init(tli_keeper *keeper, tl_kept *kept, const tl_registry *registry,
                     tli_memory *memory, const tli_names *names)
{
    *keeper = (tli_keeper){
        .kept = kept, .memory = memory, .names = names, .mentioned = TLI_POOL(uint64_t)};
    if (kept) {
        kept->registry = registry;
        kept->memory.limit = memory->limit;
    }
}

bool tli_keeper_release_some(tli_keeper *keeper)
{
    TLI_ARRAY_RELEASE(keeper->memory, &keeper->layouts);
    TLI_ARRAY_RELEASE(keeper->memory, &keeper->marks);
    TLI_ARRAY_RELEASE(keeper->memory, &keeper->moved);
    TLI_ARRAY_RELEASE(keeper->memory, &keeper->draft);
    return tli_pool_release_page(keeper->memory, &keeper->mentioned) ||
           tli_map_release_some(keeper->memory, &keeper->shared);
}

/* Returns whether all is well. */
static bool pass_on_failure(const tli_keeper *keeper)
{
    if (tli_failed(&keeper->kept->error) && !tli_failed(keeper->memory->error)) {
        tli_fail_with(keeper->memory->error, &keeper->kept->error);
        tli_error_prepend(keeper->memory->error, "in the tl_kept: ");
    }
    return !tli_failed(keeper->memory->error);
}

/* Kept values keep the numbers of their names. */
static bool copy_names(const tli_keeper *keeper)
{
    tl_kept *kept = keeper->kept;
    while (kept->names.count < keeper->names->count) {
        tl_text name = keeper->names->items[kept->names.count];
        if (!tli_arena_adopt(&kept->memory, &kept->arena, &name.data) ||
            !TLI_PUSH(&kept->memory, &kept->names, name))
            return false;
    }
    return true;
}

static bool mention(tli_keeper *keeper, uint64_t id)
{
    return tli_pool_push_word(keeper->memory, &keeper->mentioned, id);
}

/* ---- Nodes ---- */

static uint32_t add_tree(tl_kept *kept, tli_holder parent, uint32_t index)
{
    uint32_t owner = parent.class_number ? tli_kept_add_owner(kept, parent) : 0;
    uint32_t *first = owner ? &tli_kept_owner(kept, owner)->first_tree : &kept->first_root;
    uint32_t n = tli_failed(&kept->error) ? 0 : tli_pool_take(&kept->memory, &kept->trees);
    if (!n)
        return 0;
    *tli_kept_tree_at(kept, n) = (tli_kept_tree){0, index, owner, *first};
    *first = n;
    return n;
}

/* Null on failure. */
static const tli_layout *copy_layout(tli_keeper *keeper, const tl_node *node)
{
    tl_kept *kept = keeper->kept;
    while (keeper->layouts.count <= node->layout_number)
        if (!TLI_PUSH(keeper->memory, &keeper->layouts, NULL))
            return NULL;
    const tli_layout **layout = &keeper->layouts.items[node->layout_number];
    if (!*layout)
        *layout = tli_layout_copy(&kept->memory, &kept->arena, node->layout, TL_ERR_MALFORMED);
    return *layout;
}

/* Gives `added` copies of the node's layout, slot and fields. */
static bool copy_node(tli_keeper *keeper, const tl_node *node, tli_kept_node *added)
{
    tl_kept *kept = keeper->kept;
    if (!(added->layout = copy_layout(keeper, node)))
        return false;
    size_t count = node->layout->field_count;
    tl_value *fields = tli_arena_allocate(&kept->memory, &kept->arena, count, sizeof *fields);
    for (size_t i = 0; fields && i < count; i++) {
        fields[i] = tl_node_field(node, i);
        fields[i].private_scope = &kept->scope;
        fields[i].private_data = tli_arena_copy(&kept->memory, &kept->arena, fields[i].private_data,
                                                fields[i].private_size);
    }

    added->fields = fields;
    return !tli_failed(&kept->error) && copy_names(keeper) &&
           tli_arena_adopt(&kept->memory, &kept->arena, &added->slot);
}

static uint32_t add_node(tli_keeper *keeper, tli_holder parent, uint32_t index, const tl_node *node)
{
    tl_kept *kept = keeper->kept;
    tli_kept_node added = {.slot = node->slot, .id = node->id, .number = node->number};
    if (parent.class_number == TLI_KEPT) {
        added.parent = (uint32_t)parent.object;
        added.tree = tli_kept_node_at(kept, added.parent)->tree;
        added.level = tli_kept_node_at(kept, added.parent)->level + 1;
    } else {
        added.tree = add_tree(kept, parent, index);
    }
    uint32_t n = added.tree && copy_node(keeper, node, &added)
                     ? tli_pool_take(&kept->memory, &kept->nodes)
                     : 0;
    if (!n)
        return 0;
    added.next = tli_kept_tree_at(kept, added.tree)->newest;
    tli_kept_tree_at(kept, added.tree)->newest = n;
    *tli_kept_node_at(kept, n) = added;
    kept->count++;
    return n;
}

uint32_t tli_keep_node(tli_keeper *keeper, tli_holder parent, uint32_t index, const tl_node *node)
{
    tl_kept *kept = keeper->kept;
    uint32_t n = add_node(keeper, parent, index, node);
    tli_entry *target =
        n && node->id ? tli_map_add(&kept->memory, &kept->targets, node->id, 1) : NULL;
    if (target) {
        target->flags = TLI_FATE_KEPT;
        target->value = n;
    }
    const tl_reference *references;
    size_t count = tl_node_references(node, &references);
    for (size_t i = 0; i < count && mention(keeper, references[i].id);)
        i++;
    pass_on_failure(keeper);
    return n;
}

/* ---- Marks ---- */

/* Zero on failure. */
static uint32_t add_word(const tli_keeper *keeper, const char *name)
{
    tl_kept *kept = keeper->kept;
    uint32_t word = tli_strings_add(&kept->memory, &kept->words, name, strlen(name));
    return pass_on_failure(keeper) ? word : 0;
}

void tli_keep_mark(tli_keeper *keeper, const uint8_t *at, uint32_t meaning)
{
    keeper->marks_in_order = false;
    if (keeper->kept)
        (void)TLI_PUSH(keeper->memory, &keeper->marks, (tli_node_mark){at, meaning});
}

void tli_keep_alias(tli_keeper *keeper, const uint8_t *at, const char *name)
{
    if (keeper->kept)
        tli_keep_mark(keeper, at, TLI_MARK_NONE + add_word(keeper, name));
}

void tli_keep_renaming(tli_keeper *keeper, tl_text saved, const char *name)
{
    tl_kept *kept = keeper->kept;
    if (!kept || !name || tli_text_is(saved, name))
        return;
    tli_entry *entry =
        tli_map_add(&kept->memory, &kept->renamed, tli_kept_hash(kept, saved.data, saved.size), 1);
    if (entry)
        entry->value = tli_kept_hash(kept, name, strlen(name));
    pass_on_failure(keeper);
}

void tli_keep_moved(tli_keeper *keeper, tl_value value, const char *name)
{
    uint32_t word = keeper->kept ? add_word(keeper, name) : 0;
    if (word)
        (void)TLI_PUSH(keeper->memory, &keeper->moved, (tli_moved_value){value, word});
}

uint64_t tli_keep_ticket(tli_keeper *keeper, tl_value reference, bool is_copy)
{
    tl_kept *kept = keeper->kept;
    uint64_t id = tl_value_id(reference);
    if (!kept || !id)
        return 0;
    tli_keep_mark(keeper, reference.private_data, TLI_MARK_PASSED);
    if (is_copy)
        return 0;
    tli_pool_push_word(&kept->memory, &kept->tickets, id);
    /* The secret tells one load's tickets from another's. */
    return pass_on_failure(keeper) && mention(keeper, id)
               ? (kept->secret | (uint64_t)1 << 63) ^ kept->tickets.last
               : 0;
}

void tli_keep_shared(tli_keeper *keeper, uint64_t id)
{
    if (keeper->kept)
        tli_map_add(keeper->memory, &keeper->shared, id, 1);
}

/* ---- Fields ---- */

static int by_place(const void *a, const void *b)
{
    const tli_node_mark *first = a;
    const tli_node_mark *second = b;
    return first->at != second->at ? TLI_COMPARE((uintptr_t)first->at, (uintptr_t)second->at)
                                   : TLI_COMPARE(first->meaning, second->meaning);
}

/* How many marks lie before `at`. */
static size_t marks_before(tli_keeper *keeper, const uint8_t *at)
{
    if (!keeper->marks_in_order && keeper->marks.count > 1)
        qsort(keeper->marks.items, keeper->marks.count, sizeof *keeper->marks.items, by_place);
    keeper->marks_in_order = true;
    size_t low = 0;
    for (size_t high = keeper->marks.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)keeper->marks.items[middle].at < (uintptr_t)at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static size_t whole_size(const tli_kept_field *field)
{
    return sizeof *field + field->mark_count * sizeof(tli_value_mark) + field->size;
}

bool tli_draft_field(tli_keeper *keeper, tli_holder owner, const tl_node *node, const char *name,
                     tl_value value, bool is_unknown)
{
    const uint8_t *start = value.private_data;
    bool is_bare = *start >> 5 == TLI_UNSIGNED; /* Only its type tells what it is. */
    size_t tag_size = is_bare && tli_is_reference(value.type) ? 3 : 0;
    size_t first = marks_before(keeper, start);
    size_t end = marks_before(keeper, start + value.private_size);
    tli_kept_field field = {
        .layout = is_unknown && node->layout->base_count ? copy_layout(keeper, node) : NULL,
        .id = node->id,
        .object = owner.object,
        .class_number = owner.class_number,
        .name = add_word(keeper, name),
        .mark_count = (uint32_t)(end - first),
        .size = (uint32_t)(tag_size + value.private_size),
        .declared = is_bare && !tag_size ? value.type : TL_TYPE_ANY,
        .is_unknown = is_unknown};
    keeper->draft.count = 0;
    if (!field.name || !TLI_RESERVE(keeper->memory, &keeper->draft, whole_size(&field) + TLI_SLACK))
        return false;
    uint8_t *at = (uint8_t *)memcpy(keeper->draft.items, &field, sizeof field) + sizeof field;
    for (size_t i = first; i < end; i++, at += sizeof(tli_value_mark)) {
        const tli_node_mark *mark = &keeper->marks.items[i];
        memcpy(at, &(tli_value_mark){(uint32_t)(mark->at - start), mark->meaning},
               sizeof(tli_value_mark));
        is_unknown |= mark->meaning == TLI_MARK_UNKNOWN;
    }
    if (tag_size)
        at = tli_wide_write(at, TLI_TAG, tli_reference_tag(value.type), 2);
    memcpy(at, start, value.private_size);
    keeper->draft.count = whole_size(&field);
    return is_unknown;
}

void tli_keep_draft(tli_keeper *keeper)
{
    tl_kept *kept = keeper->kept;
    tli_kept_field *field =
        tli_arena_copy(&kept->memory, &kept->arena, keeper->draft.items, keeper->draft.count);
    uint32_t n = field && copy_names(keeper)
                     ? tli_kept_add_owner(kept, (tli_holder){field->class_number, field->object})
                     : 0;
    if (!pass_on_failure(keeper) || !n)
        return;
    tli_owner *owner = tli_kept_owner(kept, n);
    *(owner->last_field ? &owner->last_field->next : &owner->first_field) = field;
    owner->last_field = field;
    kept->count += field->is_unknown;
    for (size_t i = 0; i < field->mark_count; i++)
        kept->count += tli_kept_marks(field)[i].meaning == TLI_MARK_UNKNOWN;
    const uint8_t *at = tli_kept_bytes(field);
    const uint8_t *end = at + field->size;
    for (tl_reference reference; tli_next_reference(&at, end, &reference);)
        mention(keeper, reference.id);
}

/* ---- The end of the load ---- */

void tli_keeper_take_piece(tli_keeper *keeper, const uint8_t *piece, size_t size)
{
    tli_bytes *draft = &keeper->draft;
    if (!TLI_RESERVE(keeper->memory, draft, size + TLI_SLACK))
        return;
    memcpy(draft->items + draft->count, piece, size);
    draft->count += size;
    const tli_kept_field *field = (const void *)draft->items;
    if (draft->count < sizeof *field || draft->count < whole_size(field))
        return;
    const uint8_t *at = tli_kept_bytes(field);
    if (tli_has_kept_data(keeper->kept, field, at, at + field->size))
        tli_keep_draft(keeper);
    draft->count = 0;
}

bool tli_keeper_resolve_one(tli_keeper *keeper, const tli_ids *ids)
{
    tl_kept *kept = keeper->kept;
    if (!kept || !kept->count || keeper->resolved == keeper->mentioned.last)
        return false;
    uint64_t id = *TLI_POOL_AT(&keeper->mentioned, uint64_t, ++keeper->resolved);
    tli_cell cell = tli_ids_find(ids, id);
    bool external = cell.tag && (*cell.tag & TLI_FROM_ENGINE);
    if (!external && (tli_cell_state(cell) != TLI_READY || tli_cell_class(cell) > TLI_MOST_CLASSES))
        return true;
    uint32_t owner =
        external ? 0 : tli_kept_add_owner(kept, (tli_holder){tli_cell_class(cell), *cell.value});
    tli_entry *target =
        external || owner ? tli_map_add(&kept->memory, &kept->targets, id, 1) : NULL;
    if (target) {
        target->flags = external ? TLI_FATE_EXTERNAL : TLI_FATE_OBJECT;
        target->value = owner;
    }
    if (owner) {
        tli_kept_owner(kept, owner)->old_id = id;
        tli_kept_owner(kept, owner)->is_shared = tli_map_find(&keeper->shared, id, 1) != NULL;
    }
    pass_on_failure(keeper);
    return true;
}
