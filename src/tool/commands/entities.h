/* The class of each entity that has passed, so that a bare id can be named later. */
#ifndef TOOL_ENTITIES_H
#define TOOL_ENTITIES_H

#include "support/buffer.h"
#include "treeline/stream.h"

typedef struct entities {
    tli_map layout_by_id;
    TLI_ARRAY(const char *) class_by_layout;
} entities;

void entities_note(entities *all, const tl_node *node);
/* It lasts as long as the reader. Null if no such entity has passed. */
const char *entities_class(const entities *all, uint64_t id);
void entities_release(entities *all);

#endif
