/* A save in steps, as the saver's other calls see it. They have entered the saver. */
#ifndef TLI_STEPS_H
#define TLI_STEPS_H

#include "save/instant.h"

/* Lists a root that is read now. */
bool tli_list_at_once(tl_saver *saver, uint32_t declared, tl_object root, const char *slot,
                      bool is_shared);
/* Does all that is left, up to the end of the file. */
void tli_finish_steps(tl_saver *saver);
/* Frees one block. False once nothing is left. */
bool tli_instant_release_some(tl_saver *saver);

#endif
