#include "commands/outcome.h"

#include "text/print.h"

void print_error(buffer *out, const tl_error *error)
{
    buffer_add_char(out, '{');
    print_string_member(out, "status", tl_status_name(error->status));
    print_string_member(out, "message", error->message);
    print_uint_if_set(out, "offset", error->offset);
    print_uint_if_set(out, "node", error->node);
    print_string_if_set(out, "class", error->class_name);
    print_uint_if_set(out, "id", error->id);
    print_string_if_set(out, "field", error->field);
    print_uint_if_set(out, "target", error->target);
    buffer_add_char(out, '}');
}

void print_outcome(buffer *out, const tl_error *error)
{
    print_key(out, "ok");
    buffer_add_string(out, error->status == TL_OK ? "true" : "false");
    if (error->status != TL_OK) {
        print_key(out, "error");
        print_error(out, error);
    }
}
