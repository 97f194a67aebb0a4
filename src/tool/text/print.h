/* Prints a save's values, as exact JSON or for people. */
#ifndef TOOL_PRINT_H
#define TOOL_PRINT_H

#include "support/buffer.h"
#include "treeline/stream.h"

typedef struct printer {
    buffer *out;
    bool brief;     /* For people: `link 4`, bare names and floats, and no `$` forms. */
    bool quote_ids; /* And protect every other number that jq would change. */
    TLI_ARRAY(tl_text) keys;
    buffer numbers;
} printer;

void printer_release(printer *to);

void print_value(printer *to, tl_value value);
/* The same where a layout gives the type, so that a name or an f32 needs no form. */
void print_typed(printer *to, tl_value value);
void print_id(printer *to, uint64_t id);
/* Adds the header, but for its thumbnail, to the open object. Members that are zero or empty are
 * left out unless `all` is set. */
void print_header_members(printer *to, const tl_header *header, bool all);

/* These add to the array or object that is open at the end of `out`, with a comma if needed. */
void print_item(buffer *out);
void print_key(buffer *out, const char *key);
void print_uint_member(buffer *out, const char *key, uint64_t number);
void print_string_member(buffer *out, const char *key, const char *string);
/* The same, unless the value is zero or empty. */
void print_uint_if_set(buffer *out, const char *key, uint64_t number);
void print_string_if_set(buffer *out, const char *key, const char *string);

#endif
