#include "commands/inside.h"

#include "commands/walk.h"
#include "support/escape.h"
#include "text/forms.h"

enum {
    MAX_KEY_SIZE = 32
};

static bool has_items(tl_type type)
{
    return type == TL_TYPE_LIST || type == TL_TYPE_MAP || type == TL_TYPE_STRUCT ||
           type == TL_TYPE_TAG;
}

static tl_value next_value(inside *at, const tl_node *node)
{
    for (tl_value item; at->open.count > 0; at->open.count--) {
        open_value *last = &LAST(&at->open);
        if (!tl_items_next(&last->items, &item))
            continue;
        if (last->taken++ % 2 == 0)
            last->key = item;
        return item;
    }
    return tl_node_field(node, at->next_field++);
}

static void print_step(buffer *out, const open_value *step)
{
    if (step->type == TL_TYPE_LIST) {
        buffer_format(out, "[%zu]", step->taken - 1);
    } else if (step->type == TL_TYPE_STRUCT) {
        buffer_add_char(out, '.');
        print_plain(out, tl_value_text(step->key));
    } else if (step->type == TL_TYPE_MAP && (step->taken % 2 == 1 || has_items(step->key.type))) {
        buffer_format(out, step->taken % 2 ? "[key %zu]" : "[value %zu]", (step->taken - 1) / 2);
    } else if (step->type == TL_TYPE_MAP) {
        printer to = {.out = out, .brief = true};
        buffer_add_char(out, '[');
        print_briefly(&to, step->key, MAX_KEY_SIZE);
        buffer_add_char(out, ']');
        printer_release(&to);
    }
}

void inside_print(inside *at, buffer *out, const tl_node *node, size_t index)
{
    if (at->node != node->number) {
        at->node = node->number;
        at->next_field = at->references_met = at->open.count = 0;
    }
    while (at->references_met <= index) {
        tl_value value = next_value(at, node);
        if (has_items(value.type))
            PUSH(&at->open, (open_value){.type = value.type, .items = tl_value_items(value)});
        at->references_met += is_reference(value.type) && tl_value_id(value) != 0;
    }
    for (size_t i = 0; i < at->open.count; i++)
        print_step(out, &at->open.items[i]);
}
