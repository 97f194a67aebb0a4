/* What the command needs of the system, where POSIX and Windows differ. */
#ifndef TOOL_SYSTEM_H
#define TOOL_SYSTEM_H

#include "treeline/base.h"

/* Sets up the standard streams and the locale. From then on, files are binary. */
void system_prepare(void);

/* Zero if `descriptor` is not a terminal. */
size_t terminal_columns(int descriptor);
bool terminal_is_utf8(void);
/* The columns that the first character of `text` takes, which is not ASCII. */
size_t character_width(tl_text text);

#endif
