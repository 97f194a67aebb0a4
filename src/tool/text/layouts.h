/* The layout that each class has at this point of the text: its last layout line, or no fields. */
#ifndef TOOL_LAYOUTS_H
#define TOOL_LAYOUTS_H

#include "support/table.h"
#include "text/json.h"
#include "treeline/stream.h"

typedef struct class_layout {
    tl_layout layout;
    uint32_t handle;
    name_set field_names; /* Numbered as the fields are. */
    name_set base_names;
    ARRAY(tl_layout_field) fields;
    ARRAY(tl_layout_base) bases;
} class_layout;

typedef struct layouts {
    name_set classes;
    ARRAY(class_layout) current;
} layouts;

/* Valid until the next call on `all`; null when memory ran out. */
class_layout *layouts_find(layouts *all, tl_writer *writer, const char *class_name);
/* Reads the content of a layout line. */
bool layouts_declare(layouts *all, tl_writer *writer, const json *object, tl_error *error);
void layouts_release(layouts *all);

#endif
