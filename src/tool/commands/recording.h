/* A node as bytes that can be written later, while its reader is still open. */
#ifndef TOOL_RECORDING_H
#define TOOL_RECORDING_H

#include "support/buffer.h"
#include "treeline/stream.h"

/* Adds `node` to `out`, to be written with the writer's handle `layout`. */
void record_node(buffer *out, const tl_node *node, uint32_t layout);
void replay_node(tl_writer *writer, const char *recording);

#endif
