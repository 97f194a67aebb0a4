#ifndef TOOL_REORDER_H
#define TOOL_REORDER_H

#include "treeline/stream.h"

/* Copies every node, with each tree after the trees that it needs. Where trees need each other,
 * the one met first comes last. Failures stay on the reader and the writer. */
void copy_needs_first(tl_reader *reader, tl_writer *writer);

#endif
