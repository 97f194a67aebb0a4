/* Takes what a line should hold out of its JSON, or fails with the line and the cause. `what` names
 * the value in that message. A value that is a null pointer or JSON's null counts as left out, and
 * leaves the result alone. */
#ifndef TOOL_EXPECT_H
#define TOOL_EXPECT_H

#include "text/json.h"

typedef struct integer {
    bool negative;
    uint64_t size;
} integer;

static inline bool is_given(const json *value)
{
    return value && value->kind != JSON_NULL;
}

/* Whether it is a number without a point or an exponent. */
bool is_integer(const json *value);
/* False unless it is an integer from `min` to `max`. */
bool parse_integer(const json *value, int64_t min, uint64_t max, integer *number);

/* The number that a string of digits spells; any other value as it is. */
json unquoted(const json *value);

/* Its two's complement. */
static inline uint64_t integer_bits(integer number)
{
    return number.negative ? 0 - number.size : number.size;
}

/* Fails, saying what `value` is and what was `wanted`. */
bool fail_expected(const json *value, const char *what, const char *wanted, tl_error *error);

bool expect_kind(const json *value, json_kind kind, const char *what, tl_error *error);
bool expect_integer(const json *value, int64_t min, uint64_t max, const char *what, uint64_t *bits,
                    tl_error *error);
bool expect_uint32(const json *value, const char *what, uint32_t *number, tl_error *error);
/* These take an integer, or its digits as a string. */
bool expect_wide(const json *value, int64_t min, uint64_t max, const char *what, uint64_t *bits,
                 tl_error *error);
bool expect_id(const json *value, const char *what, uint64_t *id, tl_error *error);
/* A string without a NUL in it. */
bool expect_name(const json *value, const char *what, const char **name, tl_error *error);
/* An object with no keys but `keys`, which end with a null pointer. `values` gets one for each. */
bool expect_members(const json *object, const char *what, const char *const *keys,
                    const json **values, tl_error *error);

#endif
