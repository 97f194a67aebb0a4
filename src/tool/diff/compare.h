#ifndef TOOL_COMPARE_H
#define TOOL_COMPARE_H

#include "diff/changes.h"
#include "diff/side.h"

/* Reports how `newer` differs from `older`. */
void compare_saves(changes *c, side *older, side *newer);

#endif
