#include "stream/layout_tree.h"

static bool add_to_key(tli_layouts *layouts, uint32_t number, const char *name)
{
    if (!name)
        return tli_fail(layouts->memory->error, TL_ERR_USAGE, "a layout has a null name");
    if (!tl_is_utf8(name, strlen(name)))
        return tli_fail(layouts->memory->error, TL_ERR_USAGE, "the name \"%.63s\" is not UTF-8",
                        name);
    return tli_bytes_append(layouts->memory, &layouts->key, &number, sizeof number) &&
           tli_bytes_append(layouts->memory, &layouts->key, name, strlen(name) + 1);
}

/* The branch with the key that was built. A new one has only its handle. */
static tli_branch *find_or_add(tli_layouts *layouts)
{
    tli_memory *memory = layouts->memory;
    uint32_t handle =
        tli_strings_add(memory, &layouts->keys, layouts->key.items, layouts->key.count);
    if (handle <= layouts->branches.count)
        return handle ? layouts->branches.items[handle - 1] : NULL;
    tli_branch *branch = tli_arena_allocate(memory, &layouts->arena, 1, sizeof *branch);
    if (!branch || !TLI_PUSH(memory, &layouts->branches, branch))
        return NULL;
    branch->handle = handle;
    return branch;
}

static tli_branch *add_root(tli_layouts *layouts, const tl_layout *shape)
{
    layouts->key.count = 0;
    bool good = add_to_key(layouts, 0, shape->ready_after_children ? "+" : "") &&
                add_to_key(layouts, shape->version, shape->class_name);
    for (size_t i = 0; good && i < shape->base_count; i++)
        good = add_to_key(layouts, shape->bases[i].version, shape->bases[i].name);
    tli_branch *root = good ? find_or_add(layouts) : NULL;
    if (root && !root->layout) {
        tl_layout bare = *shape;
        bare.field_count = 0;
        root->root = root;
        root->layout = tli_layout_copy(layouts->memory, &layouts->arena, &bare, TL_ERR_USAGE);
    }
    return root && root->layout ? root : NULL;
}

tli_branch *tli_layouts_add_field(tli_layouts *layouts, tli_branch *parent, const char *name,
                                  tl_type type)
{
    if (tli_branch_adds(parent->recent[0], name, type))
        return parent->recent[0];
    tli_branch *branch = parent->recent[1];
    if (!tli_branch_adds(branch, name, type)) {
        layouts->key.count = 0;
        if (!add_to_key(layouts, parent->handle, name) ||
            !TLI_PUSH(layouts->memory, &layouts->key, (uint8_t)type) ||
            !(branch = find_or_add(layouts)))
            return NULL;
        branch->name = layouts->keys.texts.items[branch->handle - 1].data + sizeof parent->handle;
        branch->type = type;
        branch->parent = parent;
        branch->root = parent->root;
    }
    parent->recent[1] = parent->recent[0];
    parent->recent[0] = branch;
    return branch;
}

tli_branch *tli_layouts_extend(tli_layouts *layouts, tli_branch *parent, const char *name,
                               tl_type type)
{
    tli_wide *wide = parent->root->wide;
    if (!wide || tli_branch_adds(parent->recent[0], name, type))
        return tli_layouts_add_field(layouts, parent, name, type);
    uint32_t number = tli_strings_add(layouts->memory, &wide->names, name, strlen(name));
    tli_branch *branch = number ? tli_pool_push(layouts->memory, &layouts->passing) : NULL;
    if (branch)
        *branch = (tli_branch){.name = wide->names.texts.items[number - 1].data,
                               .type = type,
                               .parent = parent,
                               .root = parent->root};
    return branch;
}

tli_branch *tli_layouts_add(tli_layouts *layouts, const tl_layout *shape)
{
    tl_error *error = layouts->memory->error;
    if ((shape->field_count && !shape->fields) || (shape->base_count && !shape->bases))
        tli_fail(error, TL_ERR_USAGE, "a layout has a count without its array");
    tli_branch *branch = tli_failed(error) ? NULL : add_root(layouts, shape);
    for (size_t i = 0; branch && i < shape->field_count; i++) {
        const tl_layout_field *field = &shape->fields[i];
        if (!field->name)
            tli_fail(error, TL_ERR_USAGE, "a field of %.63s has a null name", shape->class_name);
        else if (!tli_is_field_type(field->type))
            tli_fail(error, TL_ERR_USAGE,
                     "%.63s.%.63s: a field cannot be of type %s; use TL_TYPE_ANY",
                     shape->class_name, field->name, tl_type_name(field->type));
        branch = tli_failed(error)
                     ? NULL
                     : tli_layouts_add_field(layouts, branch, field->name, field->type);
    }
    return branch && tli_layouts_get(layouts, branch) ? branch : NULL;
}

tli_layout *tli_layouts_get(tli_layouts *layouts, tli_branch *branch)
{
    if (branch->layout)
        return branch->layout;
    size_t count = 0;
    const tli_branch *at = branch;
    for (; at->parent; at = at->parent)
        count++;
    assert(at->layout); /* A root has one from the start. */
    tl_layout shape = at->layout->shape;
    tl_layout_field *fields = tli_allocate_zeroed(layouts->memory, count, sizeof *fields);
    if (!fields)
        return NULL;
    shape.fields = fields;
    shape.field_count = count;
    for (at = branch; at->parent; at = at->parent)
        fields[--count] = (tl_layout_field){at->name, at->type};
    branch->layout = tli_layout_copy(layouts->memory, &layouts->arena, &shape, TL_ERR_USAGE);
    tli_release(layouts->memory, fields, shape.field_count * sizeof *fields);
    return branch->layout;
}

void tli_layouts_release(tli_layouts *layouts)
{
    for (size_t i = 0; i < layouts->branches.count; i++) {
        tli_wide *wide = layouts->branches.items[i]->wide;
        if (wide) {
            tli_strings_release(layouts->memory, &wide->names);
            TLI_ARRAY_RELEASE(layouts->memory, &wide->fields);
        }
    }
    tli_pool_release(layouts->memory, &layouts->passing);
    tli_strings_release(layouts->memory, &layouts->keys);
    TLI_ARRAY_RELEASE(layouts->memory, &layouts->key);
    TLI_ARRAY_RELEASE(layouts->memory, &layouts->branches);
    tli_arena_release(layouts->memory, &layouts->arena);
}
