/* Turns JSON into a save's values. */
#ifndef TOOL_PUT_H
#define TOOL_PUT_H

#include "text/json.h"
#include "treeline/value.h"

typedef struct putter {
    tl_out *out;
    tl_error *error;
    buffer bytes;
    unsigned nesting;
    bool unchecked; /* Tags may have any content. */
    bool put_form;  /* Set by each `$` form; without one there is no reference. */
} putter;

/* Whether a field of this type can hold `value`. Mistakes inside a form show when it is put. */
bool suits_field(const json *value, tl_type type);
/* Puts `value` in a field that it suits; TL_TYPE_ANY suits all. False for a mistake in the text.
 * What the library refuses sticks to `out` instead. */
bool put_field(putter *to, const json *value, tl_type type);

#endif
