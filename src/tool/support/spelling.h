#ifndef TOOL_SPELLING_H
#define TOOL_SPELLING_H

#include "support/buffer.h"

/* Whether `typed` is `word` but for case and one letter added, dropped, changed or swapped. */
bool is_near(tl_text typed, const char *word);

#endif
