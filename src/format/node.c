#include "format/node.h"

static void place(tli_scope *scope, uint32_t field)
{
    const tl_node *node = scope->owner;
    tli_error_place(scope->error, node->number, node->id, node->class_name,
                    field < node->layout->field_count ? node->layout->fields[field].name : NULL);
}

void tli_node_init(tli_node *node, const tli_schema *schema, tl_error *error)
{
    *node = (tli_node){.scope = {error, &schema->names, place, &node->node}};
}

bool tli_node_reserve(tli_node *node, const tli_schema *schema)
{
    node->starts.count = 0;
    return TLI_RESERVE(schema->memory, &node->starts, schema->most_fields + 1);
}

void tli_node_release(tli_node *node, tli_memory *memory)
{
    TLI_ARRAY_RELEASE(memory, &node->starts);
}

void tli_node_find_starts(tli_node *node)
{
    const uint8_t *base = node->batch->bytes.items;
    const uint8_t *at = base + node->head->fields;
    const uint8_t *end = base + node->head->offset + node->head->size;
    for (size_t left = node->node.layout->field_count; left > 0; left--) {
        node->starts.items[node->starts.count++] = (uint32_t)(at - base);
        at = left > 1 ? tli_item_end(at) : end;
    }
    node->starts.items[node->starts.count++] = (uint32_t)(end - base);
}

tl_value tl_node_field(const tl_node *shown, size_t index)
{
    tli_node *node = (tli_node *)shown;
    if (!node)
        return (tl_value){0};
    if (index >= shown->layout->field_count)
        return (tl_value){.private_field = UINT32_MAX, .private_scope = &node->scope};
    const uint8_t *start = tli_node_field_start(node, index);
    return tli_value_make(&node->scope, (uint32_t)index, shown->layout->fields[index].type, start,
                          tli_node_field_start(node, index + 1));
}

size_t tli_layout_find(const tl_layout *layout, const char *name)
{
    size_t index = 0;
    while (index < layout->field_count &&
           (*layout->fields[index].name != *name || strcmp(layout->fields[index].name, name) != 0))
        index++;
    return index;
}

tl_value tl_node_find(const tl_node *node, const char *name)
{
    return tl_node_field(node, node ? tli_layout_find(node->layout, name) : 0);
}

size_t tl_node_references(const tl_node *shown, const tl_reference **references)
{
    const tli_node *node = (const tli_node *)shown;
    size_t count = node ? node->head[1].references - node->head->references : 0;
    *references = count ? node->batch->references.items + node->head->references : NULL;
    return count;
}
