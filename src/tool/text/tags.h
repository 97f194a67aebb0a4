#ifndef TOOL_TAGS_H
#define TOOL_TAGS_H

#include "treeline/value.h"

enum {
    LAST_CHECKED_TAG = 5
};

/* What RFC 8949 wants inside a tag from 0 to 5. */
const char *tag_content(uint64_t tag);
/* Whether such a tag, anywhere in `value`, has other content; if so, which. */
bool find_bad_tag(tl_value value, uint64_t *tag);

#endif
