/* What the command needs of the system, where POSIX and Windows differ. Failures set errno. */
#ifndef TOOL_SYSTEM_H
#define TOOL_SYSTEM_H

#include "treeline/base.h"

/* Sets up the standard streams and the locale. From then on, files are binary. */
void system_prepare(void);
/* Seconds on a clock that never goes back. */
double seconds_now(void);

/* Zero if `descriptor` is not a terminal. */
size_t terminal_columns(int descriptor);
bool terminal_is_utf8(void);
/* The columns that the first character of `text` takes, which is not ASCII. */
size_t character_width(tl_text text);

const char *temporary_folder(void);
/* Opens a new file that vanishes when closed. `pattern` ends with XXXXXX, which is filled in. */
int open_temporary(char *pattern);

#endif
