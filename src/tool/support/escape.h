/* Makes text safe to show. Control characters, line separators, the marks that turn the direction
 * of writing and the two characters that XML forbids become JSON's escapes. Bytes that are not
 * UTF-8 become \ufffd. */
#ifndef TOOL_ESCAPE_H
#define TOOL_ESCAPE_H

#include "support/buffer.h"

/* As a JSON string. */
void print_quoted(buffer *out, tl_text text);
/* Without quotes, and with quotes and backslashes left alone. */
void print_plain(buffer *out, tl_text text);

/* Cuts what was added since `start` to about `limit` bytes, and marks the cut. */
void cut_short(buffer *out, size_t start, size_t limit);

typedef struct excerpt {
    char text[72];
} excerpt;

/* The start of `text` as print_plain shows it, for a message. */
excerpt excerpt_of(tl_text text);

#endif
