#include "text/expect.h"

#include "support/escape.h"
#include "support/failure.h"
#include "support/spelling.h"

#include <math.h>
#include <stdio.h>

static const char *const kind_names[] = {
    [JSON_NULL] = "null",       [JSON_BOOL] = "true or false", [JSON_NUMBER] = "a number",
    [JSON_STRING] = "a string", [JSON_ARRAY] = "an array",     [JSON_OBJECT] = "an object",
};

static bool are_digits(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] < '0' || text[i] > '9')
            return false;
    }
    return size > 0;
}

bool is_integer(const json *value)
{
    if (value->kind != JSON_NUMBER)
        return false;
    size_t sign = value->text[0] == '-';
    return are_digits(value->text + sign, value->size - sign);
}

bool parse_integer(const json *value, int64_t min, uint64_t max, integer *number)
{
    if (!is_integer(value))
        return false;
    *number = (integer){.negative = value->text[0] == '-'};
    for (const char *at = value->text + number->negative; *at != '\0'; at++) {
        uint64_t digit = (uint64_t)(*at - '0');
        if (number->size > (UINT64_MAX - digit) / 10)
            return false;
        number->size = number->size * 10 + digit;
    }
    return number->size <= (number->negative ? 0 - (uint64_t)min : max);
}

bool fail_expected(const json *value, const char *what, const char *wanted, tl_error *error)
{
    const char *quote = value->kind == JSON_STRING ? "\"" : "";
    tl_text found = value->kind < JSON_ARRAY ? json_text(value) : text_of(kind_names[value->kind]);
    return FAIL_AT(error, value->line, "%s must be %s, not %s%s%s", what, wanted, quote,
                   excerpt_of(found).text, quote);
}

bool expect_kind(const json *value, json_kind kind, const char *what, tl_error *error)
{
    return !is_given(value) || value->kind == kind ||
           fail_expected(value, what, kind_names[kind], error);
}

/* Whether a number with a point or an exponent has no fraction, however small. */
static bool is_whole(const json *value)
{
    if (value->kind != JSON_NUMBER || is_integer(value))
        return false;
    const char *exponent = value->text + strcspn(value->text, "eE");
    const char *point = value->text + strcspn(value->text, ".eE");
    const char *end = exponent;
    while (end > value->text && strchr("0.-", end[-1]))
        end--;
    double places = (double)(end - point - (end > point));
    return end == value->text || places <= (*exponent ? strtod(exponent + 1, NULL) : 0);
}

/* A spreadsheet or a script may write 17 as 17.0. */
static bool expect_whole(const json *value, int64_t min, uint64_t max, const char *what,
                         uint64_t *bits, tl_error *error)
{
    double number = strtod(value->text, NULL);
    if (fabs(number) >= 0x1p53)
        return FAIL_AT(error, value->line,
                       "%s may have been rounded: from 2^53 on, %s must be written in digits alone",
                       excerpt_of(json_text(value)).text, what);
    char digits[24];
    json plain = *value;
    plain.size = (uint32_t)snprintf(digits, sizeof digits, "%" PRId64, (int64_t)number);
    plain.text = digits;
    return expect_integer(&plain, min, max, what, bits, error);
}

bool expect_integer(const json *value, int64_t min, uint64_t max, const char *what, uint64_t *bits,
                    tl_error *error)
{
    integer number;
    if (!is_given(value))
        return true;
    if (parse_integer(value, min, max, &number)) {
        *bits = integer_bits(number);
        return true;
    }
    if (is_whole(value))
        return expect_whole(value, min, max, what, bits, error);
    if (!is_integer(value))
        return fail_expected(value, what, "an integer", error);
    return FAIL_AT(error, value->line,
                   "%s is out of range: %s must be from %" PRId64 " to %" PRIu64,
                   excerpt_of(json_text(value)).text, what, min, max);
}

bool expect_uint32(const json *value, const char *what, uint32_t *number, tl_error *error)
{
    uint64_t wide = *number;
    bool ok = expect_integer(value, 0, UINT32_MAX, what, &wide, error);
    *number = (uint32_t)wide;
    return ok;
}

json unquoted(const json *value)
{
    json number = *value;
    number.kind = JSON_NUMBER;
    return value->kind == JSON_STRING && value->size > 0 && is_integer(&number) ? number : *value;
}

bool expect_wide(const json *value, int64_t min, uint64_t max, const char *what, uint64_t *bits,
                 tl_error *error)
{
    if (!value)
        return true;
    json number = unquoted(value);
    return expect_integer(&number, min, max, what, bits, error);
}

bool expect_id(const json *value, const char *what, uint64_t *id, tl_error *error)
{
    return expect_wide(value, 0, UINT64_MAX, what, id, error);
}

bool expect_name(const json *value, const char *what, const char **name, tl_error *error)
{
    if (!is_given(value))
        return true;
    if (!expect_kind(value, JSON_STRING, what, error))
        return false;
    *name = value->text;
    return strlen(value->text) == value->size ||
           FAIL_AT(error, value->line, "%s cannot hold \\u0000", what);
}

static bool fail_unknown_key(const json *key, const char *what, const char *const *keys,
                             tl_error *error)
{
    buffer advice = {0};
    for (size_t i = 0; keys[i] && advice.size == 0; i++) {
        if (is_near(json_text(key), keys[i]))
            buffer_format(&advice, "did you mean \"%s\"?", keys[i]);
    }
    bool guessed = advice.size > 0;
    for (size_t i = 0; keys[i] && !guessed; i++)
        buffer_format(&advice, "%s %s", i == 0 ? "its keys are" : ",", keys[i]);
    (void)FAIL_AT(error, key->line, "unknown key \"%s\" in %s; %.*s",
                  excerpt_of(json_text(key)).text, what, (int)advice.size,
                  buffer_text(&advice).data);
    buffer_release(&advice);
    return false;
}

bool expect_members(const json *object, const char *what, const char *const *keys,
                    const json **values, tl_error *error)
{
    for (size_t i = 0; keys[i]; i++)
        values[i] = NULL;
    if (object->kind != JSON_OBJECT)
        return fail_expected(object, what, "an object", error);
    EACH_KEY (key, object) {
        size_t i = 0;
        while (keys[i] && !texts_equal(json_text(key), text_of(keys[i])))
            i++;
        if (!keys[i])
            return fail_unknown_key(key, what, keys, error);
        values[i] = key + 1;
    }
    return true;
}
