/* Saving one tree in pre-order, on a stack of its own. */
#ifndef TLI_WALK_H
#define TLI_WALK_H

#include "save/state.h"

/* Writes the tree, or only goes through the motions if the writer is dry. */
bool tli_save_tree(tl_saver *saver, tli_known root);

#endif
