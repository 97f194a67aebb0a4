/* Finding where a tree has changed without a notice. */
#ifndef TLI_CHANGES_H
#define TLI_CHANGES_H

#include "save/held.h"

/* Encodes the subject's tree again, and fails at the first place where that differs. */
bool tli_check_unchanged(tl_saver *saver, const tli_subject *subject);

#endif
