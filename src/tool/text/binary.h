/* Bytes as text. The parsers add to `out`, and are false for anything but their encoding. */
#ifndef TOOL_BINARY_H
#define TOOL_BINARY_H

#include "support/buffer.h"

/* These two print a JSON string. */
void print_base64(buffer *out, tl_bytes bytes);
void print_hex(buffer *out, tl_bytes bytes);

bool parse_base64(buffer *out, tl_text text);
bool parse_hex(buffer *out, tl_text text);

#endif
