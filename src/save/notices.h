/* The game is about to change a tree, so the save takes what it still needs of that. */
#ifndef TLI_NOTICES_H
#define TLI_NOTICES_H

#include "save/held.h"

/* `declared` may be zero. */
bool tli_take_notice(tl_saver *saver, uint32_t declared, tl_object object);
/* Takes the tree of a root that is being listed, and returns its subject; zero if it is dead or
 * external, and on failure. */
uint32_t tli_take_at_once(tl_saver *saver, uint32_t declared, tl_object root);

/* Tells an unread root in the census what an `early` notice has found of it, */
void tli_settle_root(tl_saver *saver, tli_sighting *cell, const tli_sighting *early);
/* or what it is now. */
void tli_read_root(tl_saver *saver, tli_sighting *cell, tli_known root);

#endif
