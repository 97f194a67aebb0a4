#include "text/floats.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct shape {
    int digits; /* Hexadecimal ones. */
    uint64_t sign;
    uint64_t infinity;
    uint64_t nan;
} shape;

static shape shape_of(tl_type type)
{
    if (type == TL_TYPE_F16)
        return (shape){4, 0x8000, 0x7c00, 0x7e00};
    if (type == TL_TYPE_F32)
        return (shape){8, 0x80000000, 0x7f800000, 0x7fc00000};
    return (shape){16, UINT64_C(1) << 63, UINT64_C(0x7ff) << 52, UINT64_C(0xfff) << 51};
}

bool float_is_finite(tl_type type, uint64_t bits)
{
    uint64_t exponent = shape_of(type).infinity;
    return (bits & exponent) != exponent;
}

static double from_bits(tl_type type, uint64_t bits)
{
    if (type == TL_TYPE_F16) {
        int exponent = (int)(bits >> 10 & 0x1f);
        double fraction = (double)(bits & 0x3ff);
        double size = exponent > 0 ? ldexp(fraction + 1024, exponent - 25) : ldexp(fraction, -24);
        return bits & 0x8000 ? -size : size;
    }
    if (type == TL_TYPE_F32) {
        uint32_t narrow = (uint32_t)bits;
        float number = 0;
        memcpy(&number, &narrow, sizeof number);
        return number;
    }
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static uint64_t to_half(double number)
{
    double size = fmin(fabs(number), 65536);
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    /* A fraction that rounds up carries into the exponent. */
    uint64_t bits = ((uint64_t)(exponent + 14) << 10) + (uint64_t)rint(ldexp(size, 10 - exponent));
    return copysign(1, number) < 0 ? bits | 0x8000 : bits;
}

static uint64_t to_bits(tl_type type, double number)
{
    if (type == TL_TYPE_F16)
        return to_half(number);
    if (type == TL_TYPE_F32) {
        float rounded = (float)number;
        uint32_t narrow = 0;
        memcpy(&narrow, &rounded, sizeof narrow);
        return narrow;
    }
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static void print_scaled(buffer *out, uint64_t digits, uint64_t scale)
{
    buffer_add_uint(out, digits / scale);
    size_t point = out->size;
    /* The leading 1 keeps the fraction's zeros, and becomes the point. */
    buffer_add_uint(out, scale == 1 ? 10 : scale + digits % scale);
    out->data[point] = '.';
}

/* What strtod makes of digits / scale. Both are exact, so a division rounds alike, except on an
 * x87, which rounds twice. */
static double read_scaled(double digits, uint64_t scale)
{
    if (FLT_EVAL_METHOD == 0)
        return digits / (double)scale;
    char text[48];
    (void)snprintf(text, sizeof text, "%.0fe-%.0f", digits, log10((double)scale));
    return strtod(text, NULL);
}

/* Most floats in a save have few digits, and this finds them many times faster than printf. */
static bool print_everyday(buffer *out, tl_type type, uint64_t bits, double size)
{
    if (bits != 0 && (size < 1e-4 || size >= (type == TL_TYPE_F64 ? 1e15 : 1e7)))
        return false;
    for (uint64_t scale = 1; size * (double)scale < 1e15 && scale < UINT64_MAX / 20; scale *= 10) {
        double digits = rint(size * (double)scale);
        if (to_bits(type, read_scaled(digits, scale)) == bits) {
            print_scaled(out, (uint64_t)digits, scale);
            return true;
        }
    }
    return false;
}

typedef struct decimal {
    char text[48];
} decimal;

static decimal shortest_decimal(tl_type type, uint64_t bits)
{
    double size = from_bits(type, bits);
    decimal found;
    for (int digits = type == TL_TYPE_F64 && size >= DBL_MIN ? 15 : 1; digits <= 17; digits++) {
        (void)snprintf(found.text, sizeof found.text, "%.*g", digits, size);
        if (to_bits(type, strtod(found.text, NULL)) == bits)
            break;
    }
    return found;
}

static void print_decimal(buffer *out, tl_type type, uint64_t bits)
{
    if (print_everyday(out, type, bits, from_bits(type, bits)))
        return;
    decimal shortest = shortest_decimal(type, bits);
    buffer_add_string(out, shortest.text);
    if (!strpbrk(shortest.text, ".e"))
        buffer_add_string(out, ".0");
}

void print_float(buffer *out, tl_type type, uint64_t bits)
{
    shape width = shape_of(type);
    if (float_is_finite(type, bits)) {
        if (bits & width.sign)
            buffer_add_char(out, '-');
        print_decimal(out, type, bits & ~width.sign);
    } else if ((bits & ~width.sign) == width.infinity) {
        buffer_add_string(out, bits & width.sign ? "\"-inf\"" : "\"inf\"");
    } else if (bits == width.nan) {
        buffer_add_string(out, "\"nan\"");
    } else {
        buffer_format(out, "\"0x%0*" PRIx64 "\"", width.digits, bits);
    }
}

static bool parse_special(tl_text text, shape width, uint64_t *bits)
{
    size_t digits = (size_t)width.digits;
    if (texts_equal(text, text_of("inf")))
        *bits = width.infinity;
    else if (texts_equal(text, text_of("-inf")))
        *bits = width.infinity | width.sign;
    else if (texts_equal(text, text_of("nan")))
        *bits = width.nan;
    else if (text.size == digits + 2 && memcmp(text.data, "0x", 2) == 0 &&
             strspn(text.data + 2, "0123456789abcdefABCDEF") == digits)
        *bits = strtoull(text.data, NULL, 16);
    else
        return false;
    return true;
}

bool parse_float(const json *value, tl_type type, uint64_t *bits)
{
    if (value->kind == JSON_STRING)
        return parse_special(json_text(value), shape_of(type), bits);
    if (value->kind != JSON_NUMBER)
        return false;
    *bits = to_bits(type, strtod(value->text, NULL));
    return float_is_finite(type, *bits);
}

/* Without sign, point, exponent and trailing zeros. A longer number is cut. */
static decimal significant_digits(const char *number)
{
    decimal digits = {{0}};
    size_t count = 0;
    for (; *number != '\0' && *number != 'e' && count + 1 < sizeof digits.text; number++) {
        if (*number != '-' && *number != '.')
            digits.text[count++] = *number;
    }
    while (count > 0 && digits.text[count - 1] == '0')
        digits.text[--count] = '\0';
    return digits;
}

bool float_keeps_integer(tl_type type, uint64_t bits, const char *digits)
{
    double number = from_bits(type, bits);
    if (type == TL_TYPE_F64 && fabs(number) < 0x1p53)
        return true;
    char exact[DBL_MAX_10_EXP + 3];
    (void)snprintf(exact, sizeof exact, "%.0f", number);
    if (strcmp(exact, digits) == 0)
        return true;
    /* At a power of two, jq may find a spelling that is one digit shorter than printf's. */
    decimal given = significant_digits(digits);
    decimal printed = significant_digits(shortest_decimal(type, bits).text);
    return type != TL_TYPE_F16 &&
           (strcmp(given.text, printed.text) == 0 || strlen(given.text) < strlen(printed.text));
}
