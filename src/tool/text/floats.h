/* Floats of every width as decimals, and back to the same bits. */
#ifndef TOOL_FLOATS_H
#define TOOL_FLOATS_H

#include "text/json.h"
#include "treeline/value.h"

bool float_is_finite(tl_type type, uint64_t bits);
/* A short decimal with a point or an exponent, or else the string "inf", "-inf", "nan" or, for any
 * other NaN, its bits as in "0x7fc00001". */
void print_float(buffer *out, tl_type type, uint64_t bits);
/* Takes any number, rounded by way of a double, and those strings. False if it is neither, or too
 * large for the type. */
bool parse_float(const json *value, tl_type type, uint64_t *bits);
/* Whether the float parsed from an integer's `digits` is that integer, or prints as it: jq turns
 * the f32 1.234568e+10 into 12345680000. */
bool float_keeps_integer(tl_type type, uint64_t bits, const char *digits);

#endif
