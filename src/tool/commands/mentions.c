#include "commands/mentions.h"

#include "shell/console.h"
#include "text/print.h"

static void print_json(const mentions *list, const tl_node *node, const tl_reference *reference,
                       tl_status fault)
{
    buffer *out = output();
    buffer_add_string(out, list->count > 0 ? ",{" : "{");
    if (fault != TL_OK)
        print_string_member(out, "status", tl_status_name(fault));
    print_string_member(out, "path", list->path.data);
    print_uint_member(out, "node", node->number);
    print_string_member(out, "class", node->class_name);
    print_uint_if_set(out, "id", node->id);
    if (reference) {
        print_string_member(out, "field", node->layout->fields[reference->field].name);
        print_string_member(out, "type", tl_type_name(reference->type));
        print_uint_member(out, "target", reference->id);
    }
    buffer_add_char(out, '}');
}

void mention(mentions *list, const tl_node *node, const tl_reference *reference, tl_status fault,
             const char *remark)
{
    list->path.size = 0;
    trail_print(&list->path, &list->way,
                reference ? node->layout->fields[reference->field].name : NULL);
    const tl_reference *first = NULL;
    if (reference && tl_node_references(node, &first))
        inside_print(&list->place, &list->path, node, (size_t)(reference - first));
    buffer_add_char(&list->path, '\0');
    if (list->json) {
        print_json(list, node, reference, fault);
    } else {
        say_in(BOLD, list->path.data);
        buffer_format(output(), " (node %" PRIu64 "):", node->number);
        if (reference)
            buffer_format(output(), " %s %" PRIu64, tl_type_name(reference->type), reference->id);
        if (fault != TL_OK) {
            buffer_add_char(output(), ' ');
            say_in(RED, remark);
        }
    }
    list->count++;
    end_line();
}

void mentions_release(mentions *list)
{
    RELEASE(&list->way);
    RELEASE(&list->place.open);
    buffer_release(&list->path);
}
