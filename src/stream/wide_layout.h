/* A class whose nodes have ever new sets of fields gets one layout with all of those, in which each
 * node marks the ones that it lacks. */
#ifndef TLI_WIDE_LAYOUT_H
#define TLI_WIDE_LAYOUT_H

#include "stream/node_writer.h"

/* The open node's branch is a passing one. Gives it a lasting one, and its fields to match. */
bool tli_settle_layout(tl_writer *writer);

#endif
