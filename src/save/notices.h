/* The game is about to change a tree, so the save takes what it still needs of that. */
#ifndef TLI_NOTICES_H
#define TLI_NOTICES_H

#include "save/held.h"

/* `declared` may be zero. */
bool tli_take_notice(tl_saver *saver, uint32_t declared, tl_object object);
/* Takes the tree of a root that is being listed, and returns its subject; zero if it is dead or
 * external, and on failure. */
uint32_t tli_take_at_once(tl_saver *saver, uint32_t declared, tl_object root);
/* The run that root `index` is in. */
const tli_root_run *tli_run_of(const tli_instant *instant, size_t index);

#endif
