/* A second name for a damaged save, so that writing over it destroys nothing. */
#ifndef TOOL_ORIGINAL_H
#define TOOL_ORIGINAL_H

#include "shell/files.h"
#include "support/buffer.h"

/* If the file at `path` may be what `in` reads, also names it PATH.damaged, or PATH.damaged-2 and
 * so on, and puts that in the empty `name`. Complains and is false if it cannot. */
bool original_keep(buffer *name, const input *in, const char *path);
/* Says where the original is, or drops that name if the file `was_sound` or is still at `path`.
 * Frees `name`. */
void original_settle(buffer *name, const char *path, bool was_sound);

#endif
