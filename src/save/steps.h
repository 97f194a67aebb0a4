/* A save in steps, as the saver's other calls see it. They have entered the saver. */
#ifndef TLI_STEPS_H
#define TLI_STEPS_H

#include "save/instant.h"

/* Lists a root that is read now. */
bool tli_list_at_once(tl_saver *saver, uint32_t declared, tl_object root, const char *slot,
                      bool is_shared);
/* As tl_saver_step, for any save. It need not have been entered. */
tl_status tli_step_saver(tl_saver *saver, uint32_t microseconds);
/* Frees one block. False once nothing is left. */
bool tli_instant_release_some(tl_saver *saver);

#endif
