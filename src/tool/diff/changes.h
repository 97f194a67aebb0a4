/* Prints each difference as it is found, as a line or as JSON. */
#ifndef TOOL_CHANGES_H
#define TOOL_CHANGES_H

#include "text/json.h"

typedef struct changes {
    bool json;
    bool quiet;
    uint64_t count;
    buffer path; /* Of the next change. It is safe to show. */
    uint64_t id; /* The entity that the path starts from, or zero. */
    buffer old_text;
    buffer new_text;
} changes;

/* Prints `value` as JSON again; if `brief`, with references as in `link 4`. */
void print_tokens(buffer *out, const json *value, bool brief);

void changes_begin(changes *c);
void changes_end(changes *c);

/* A value was changed; or added or removed, if one side is null. */
void report_value(changes *c, const json *older, const json *newer);
/* A node with these fields and this many descendants without ids was added or removed. `fields`
 * may be null. */
void report_node(changes *c, bool added, const json *fields, uint64_t descendants);
/* A node went from one place to another. Both are safe to show. */
void report_move(changes *c, tl_text from, tl_text to);

#endif
