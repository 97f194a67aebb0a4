/* The order of a save's trees, and what every call on a saver goes through. */
#ifndef TLI_ORDER_H
#define TLI_ORDER_H

#include "save/state.h"

bool tli_check_registry(tl_saver *saver);
/* False if the saver, which may be null, can take nothing more. If not, leave it again. */
bool tli_enter_saver(tl_saver *saver);
void tli_leave_saver(tl_saver *saver);
bool tli_fail_null_root(tl_saver *saver);

/* Writes what is kept before the next root, and counts that. */
bool tli_begin_root(tl_saver *saver);
/* Writes a root that the engine adds, and with `needs_first` what it needs. */
bool tli_add_root(tl_saver *saver, tli_known root);
bool tli_write_in_slot(tl_saver *saver, tli_known root, const char *slot, bool is_shared);
/* The root of the tree to write for an object that is reached and not yet written. */
bool tli_find_reached_root(tl_saver *saver, tli_known *known);
bool tli_write_kept_roots(tl_saver *saver);
/* Once all is written. False once it is done. */
bool tli_end_some(tl_saver *saver);
/* Writes what is kept, shared and reachable, unless steps have. */
void tli_conclude(tl_saver *saver);

#endif
