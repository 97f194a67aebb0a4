/* Saving one tree in pre-order, on a stack of its own. */
#ifndef TLI_WALK_H
#define TLI_WALK_H

#include "save/state.h"

/* Writes the tree, or only goes through the motions if the writer is dry. In a step it may stop
 * halfway, with objects open, for the second call to go on. */
bool tli_save_tree(tl_saver *saver, tli_known root);
bool tli_walk_on(tl_saver *saver);
/* Gives up a tree that is half written. */
void tli_end_walk(tl_saver *saver);
void tli_walk_release(tli_memory *memory, tli_walk *walk);

/* Puts the path down to `field` of the innermost open object before the error's message. */
void tli_place_in_save(tl_saver *saver, tl_error *error, const char *field);

/* Puts those of the current object in `siblings`, unless they are there. */
bool tli_list_own_children(tl_saver *saver);

#endif
