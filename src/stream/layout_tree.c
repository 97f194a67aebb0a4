#include "stream/layout_tree.h"

#include "base/utf8.h"

static bool add_to_key(tli_layouts *layouts, uint32_t number, tl_text name)
{
    if (!tl_is_utf8(name.data, name.size))
        return tli_fail(layouts->memory->error, TL_ERR_USAGE, "the name \"%.63s\" is not UTF-8",
                        name.data);
    return tli_bytes_append(layouts->memory, &layouts->key, &number, sizeof number) &&
           tli_bytes_append(layouts->memory, &layouts->key, name.data, name.size + 1);
}

static bool add_string_to_key(tli_layouts *layouts, uint32_t number, const char *name)
{
    return name ? add_to_key(layouts, number, (tl_text){name, strlen(name)})
                : tli_fail(layouts->memory->error, TL_ERR_USAGE, "a layout has a null name");
}

/* The branch with the key that was built. A new one is zeroed. */
static uint32_t find_or_add(tli_layouts *layouts)
{
    if (!TLI_RESERVE(layouts->memory, &layouts->branches, 1))
        return 0;
    uint32_t branch =
        tli_strings_add(layouts->memory, &layouts->keys, layouts->key.items, layouts->key.count);
    if (branch > layouts->branches.count)
        layouts->branches.items[layouts->branches.count++] = (tli_branch){0};
    return branch;
}

static uint32_t add_root(tli_layouts *layouts, const tl_layout *shape)
{
    layouts->key.count = 0;
    bool good = add_string_to_key(layouts, 0, shape->ready_after_children ? "+" : "") &&
                add_string_to_key(layouts, shape->version, shape->class_name);
    for (size_t i = 0; good && i < shape->base_count; i++)
        good = add_string_to_key(layouts, shape->bases[i].version, shape->bases[i].name);
    uint32_t branch = good ? find_or_add(layouts) : 0;
    tli_branch *root = branch ? tli_layouts_branch(layouts, branch) : NULL;
    if (root && !root->layout) {
        tl_layout bare = *shape;
        bare.field_count = 0;
        root->layout = tli_layout_copy(layouts->memory, &layouts->arena, &bare, TL_ERR_USAGE);
    }
    return root && root->layout ? branch : 0;
}

uint32_t tli_layouts_extend(tli_layouts *layouts, uint32_t parent, tl_text name, tl_type type)
{
    uint32_t branch = tli_layouts_branch(layouts, parent)->last_taken;
    const tli_branch *last = branch ? tli_layouts_branch(layouts, branch) : NULL;
    if (last && last->type == type && last->name.size == name.size &&
        memcmp(last->name.data, name.data, name.size) == 0)
        return branch;
    layouts->key.count = 0;
    if (!add_to_key(layouts, parent, name) ||
        !TLI_PUSH(layouts->memory, &layouts->key, (uint8_t)type) ||
        !(branch = find_or_add(layouts)))
        return 0;
    tli_branch *added = tli_layouts_branch(layouts, branch);
    added->name = (tl_text){layouts->keys.texts.items[branch - 1].data + sizeof parent, name.size};
    added->type = type;
    added->parent = parent;
    tli_layouts_branch(layouts, parent)->last_taken = branch;
    return branch;
}

uint32_t tli_layouts_add(tli_layouts *layouts, const tl_layout *shape)
{
    tl_error *error = layouts->memory->error;
    if ((shape->field_count && !shape->fields) || (shape->base_count && !shape->bases))
        return tli_fail(error, TL_ERR_USAGE, "a layout has a count without its array");
    uint32_t branch = add_root(layouts, shape);
    for (size_t i = 0; branch && i < shape->field_count; i++) {
        const tl_layout_field *field = &shape->fields[i];
        if (!field->name)
            return tli_fail(error, TL_ERR_USAGE, "a field of %.63s has a null name",
                            shape->class_name);
        if (!tli_is_field_type(field->type))
            return tli_fail(error, TL_ERR_USAGE,
                            "%.63s.%.63s: a field cannot be of type %s; use TL_TYPE_ANY",
                            shape->class_name, field->name, tl_type_name(field->type));
        branch = tli_layouts_extend(layouts, branch, (tl_text){field->name, strlen(field->name)},
                                    field->type);
    }
    return branch && tli_layouts_get(layouts, branch) ? branch : 0;
}

tli_layout *tli_layouts_get(tli_layouts *layouts, uint32_t branch)
{
    tli_branch *tip = tli_layouts_branch(layouts, branch);
    if (tip->layout)
        return tip->layout;
    size_t count = 0;
    const tli_branch *at = tip;
    for (; at->parent; at = tli_layouts_branch(layouts, at->parent))
        count++;
    assert(at->layout); /* A root has one from the start. */
    tl_layout shape = at->layout->shape;
    tl_layout_field *fields = tli_allocate_zeroed(layouts->memory, count, sizeof *fields);
    if (!fields)
        return NULL;
    shape.fields = fields;
    shape.field_count = count;
    for (at = tip; at->parent; at = tli_layouts_branch(layouts, at->parent))
        fields[--count] = (tl_layout_field){at->name.data, at->type};
    tip->layout = tli_layout_copy(layouts->memory, &layouts->arena, &shape, TL_ERR_USAGE);
    tli_release(layouts->memory, fields, shape.field_count * sizeof *fields);
    return tip->layout;
}

void tli_layouts_release(tli_layouts *layouts)
{
    tli_strings_release(layouts->memory, &layouts->keys);
    TLI_ARRAY_RELEASE(layouts->memory, &layouts->key);
    TLI_ARRAY_RELEASE(layouts->memory, &layouts->branches);
    tli_arena_release(layouts->memory, &layouts->arena);
}
