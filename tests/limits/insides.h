/* What the public calls do not show of a save or its reader. */
#ifndef LIMITS_INSIDES_H
#define LIMITS_INSIDES_H

#include <treeline.h>

/* The size of the CBOR item that `bytes` start with; all of them if it is malformed. */
size_t first_item_size(tl_bytes bytes);
/* The content of every frame of a sound save, to be freed with free. */
uint8_t *save_content(tl_buffer save, size_t *size);
/* Takes the next record's item off that content. It passes over those that a forge adds itself: the
 * chunks' and the end. */
bool next_record(tl_bytes *records, tl_bytes *item);

/* Whether a reader without jobs has a stencil for the layout, at the end of the node's chunk. */
bool has_stencil(const tl_node *node);
/* Call it before the first step. The loader then reads every node field by field. */
void deny_stencils(tl_loader *loader);

#endif
