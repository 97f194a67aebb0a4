#ifndef TOOL_VALUES_H
#define TOOL_VALUES_H

#include "diff/changes.h"

/* Both report each difference below the current path, as deep as the two agree in shape. The keys
 * of an object of fields are never `$` forms. */
void compare_fields(changes *c, const json *older, const json *newer);
void compare_values(changes *c, const json *older, const json *newer);

#endif
