#ifndef TOOL_AUDIT_H
#define TOOL_AUDIT_H

#include "commands/mentions.h"
#include "shell/files.h"

/* Lists every repeated id, every reference to a missing entity and every need in a circle. It
 * rewinds `in`. If the file cannot be read to its end, it calls nothing missing, and is false. */
bool audit(mentions *list, input *in, tl_error *error);

#endif
