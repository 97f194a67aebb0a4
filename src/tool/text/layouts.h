/* The layout that each class has at this point of the text: its last layout line, or no fields. */
#ifndef TOOL_LAYOUTS_H
#define TOOL_LAYOUTS_H

#include "support/buffer.h"
#include "text/json.h"
#include "treeline/stream.h"

typedef struct class_layout {
    tl_layout layout;
    uint32_t handle;
    tli_strings field_names; /* Numbered as the fields are. */
    tli_strings base_names;
    TLI_ARRAY(tl_layout_field) fields;
    TLI_ARRAY(tl_layout_base) bases;
} class_layout;

typedef struct layouts {
    tli_strings classes;
    TLI_ARRAY(class_layout) current;
} layouts;

/* Valid until the next call on `all`. */
class_layout *layouts_find(layouts *all, tl_writer *writer, const char *class_name);
/* Reads the content of a layout line. */
bool layouts_declare(layouts *all, tl_writer *writer, const json *object, tl_error *error);
void layouts_release(layouts *all);

#endif
