/* A decoded node as callers see it. */
#ifndef TLI_NODE_H
#define TLI_NODE_H

#include "format/batch.h"

typedef struct tli_node {
    tl_node node;
    tli_scope scope;
    const tli_batch *batch;
    const tli_node_head *head;
    /* Where each field starts in the batch, and the last one ends. It is filled on first use. */
    TLI_ARRAY(uint32_t) starts;
} tli_node;

/* Errors in its values get the node's class, id and field as their place. */
void tli_node_init(tli_node *node, const tli_schema *schema, tl_error *error);
/* Makes room for a node of any layout declared so far. */
bool tli_node_reserve(tli_node *node, const tli_schema *schema);
void tli_node_release(tli_node *node, tli_memory *memory);

TLI_INLINE const tl_node *tli_node_show(tli_node *node, const tli_batch *batch,
                                        const tli_node_head *head, uint64_t number)
{
    const tli_layout *layout = head->layout;
    node->node = (tl_node){
        .layout = &layout->shape,
        .class_name = layout->shape.class_name,
        .slot = head->slot ? node->scope.names->items[head->slot - 1].data : NULL,
        .id = head->id,
        .number = number,
        .depth = head->depth,
        .layout_number = layout->number,
        .size = head->size,
    };
    node->batch = batch;
    node->head = head;
    node->starts.count = 0;
    return &node->node;
}

void tli_node_find_starts(tli_node *node);

TLI_INLINE const uint8_t *tli_node_field_start(tli_node *node, size_t index)
{
    if (node->starts.count == 0)
        tli_node_find_starts(node);
    return node->batch->bytes.items + node->starts.items[index];
}

/* The index of the field called `name`, or the count of fields. */
size_t tli_layout_find(const tl_layout *layout, const char *name);

#endif
