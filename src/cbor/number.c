/* Reading values as numbers: whatever fits is converted, and nothing is cut. */
#include "cbor/value.h"

#include <float.h>

static bool is_negative(tl_value value)
{
    return value.type == TL_TYPE_INT && value.private_bits > INT64_MAX;
}

static uint64_t magnitude(tl_value value)
{
    return is_negative(value) ? 0 - value.private_bits : value.private_bits;
}

static bool misfit(tl_value value, char family, size_t size)
{
    if (value.type == TL_TYPE_NEGATIVE)
        return tli_value_fail(value, TL_ERR_RANGE, "an integer below -2^63 does not fit %c%zu",
                              family, 8 * size);
    return tli_value_fail(value, TL_ERR_RANGE, "%s%" PRIu64 " does not fit %c%zu",
                          is_negative(value) ? "-" : "", magnitude(value), family, 8 * size);
}

static bool is_integer(tl_value value)
{
    return value.type == TL_TYPE_INT || value.type == TL_TYPE_UINT ||
           value.type == TL_TYPE_NEGATIVE;
}

bool tli_value_to_integer(tl_value value, bool is_signed, void *to, size_t size)
{
    if (!is_integer(value))
        return tli_value_mismatch(value, "an integer");
    uint64_t most = tli_mask(size) >> is_signed;
    bool fits = is_negative(value) ? is_signed && ~value.private_bits <= most
                                   : value.type != TL_TYPE_NEGATIVE && value.private_bits <= most;
    if (!fits)
        return misfit(value, is_signed ? 'i' : 'u', size);
    tli_store_bits(to, size, value.private_bits);
    return true;
}

static double half_to_double(uint64_t half)
{
    uint64_t exponent = half >> 10 & 31;
    uint64_t fraction = half & 1023;
    double number = (double)fraction / (1 << 24);
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    if (exponent)
        bits = (exponent == 31 ? 2047 : exponent + 1023 - 15) << 52 | fraction << 42;
    bits |= half >> 15 << 63;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static bool integer_to_double(tl_value value, size_t size, double *number)
{
    uint64_t digits = magnitude(value);
    while (digits && digits % 2 == 0)
        digits /= 2;
    if (value.type == TL_TYPE_NEGATIVE || digits >> (size == 4 ? FLT_MANT_DIG : DBL_MANT_DIG))
        return misfit(value, 'f', size);
    *number = is_negative(value) ? -(double)magnitude(value) : (double)magnitude(value);
    return true;
}

bool tli_value_to_float(tl_value value, void *to, size_t size)
{
    if (value.type == (size == 4 ? TL_TYPE_F32 : TL_TYPE_F64)) {
        tli_store_bits(to, size, value.private_bits);
        return true;
    }
    double number = 0;
    float narrow;
    if (value.type == TL_TYPE_F64) {
        memcpy(&number, &value.private_bits, sizeof number);
    } else if (value.type == TL_TYPE_F32) {
        tli_store_bits(&narrow, sizeof narrow, value.private_bits);
        number = narrow;
    } else if (value.type == TL_TYPE_F16) {
        number = half_to_double(value.private_bits);
    } else if (!is_integer(value)) {
        return tli_value_mismatch(value, "a number");
    } else if (!integer_to_double(value, size, &number)) {
        return false;
    }
    if (size == sizeof number) {
        memcpy(to, &number, size);
        return true;
    }
    /* From here on a finite double would round to infinity. */
    const double too_large = 0x1.ffffffp127;
    double absolute = number < 0 ? -number : number;
    if (absolute >= too_large && absolute <= DBL_MAX)
        return tli_value_fail(value, TL_ERR_RANGE, "%g does not fit f32", number);
    narrow = (float)number;
    memcpy(to, &narrow, size);
    return true;
}

int64_t tl_value_int(tl_value value)
{
    int64_t number = 0;
    tli_value_to_integer(value, true, &number, sizeof number);
    return number;
}

uint64_t tl_value_uint(tl_value value)
{
    uint64_t number = 0;
    tli_value_to_integer(value, false, &number, sizeof number);
    return number;
}

float tl_value_f32(tl_value value)
{
    float number = 0;
    tli_value_to_float(value, &number, sizeof number);
    return number;
}

double tl_value_f64(tl_value value)
{
    double number = 0;
    tli_value_to_float(value, &number, sizeof number);
    return number;
}

uint64_t tl_value_float_bits(tl_value value)
{
    if (value.type == TL_TYPE_F16 || value.type == TL_TYPE_F32 || value.type == TL_TYPE_F64)
        return value.private_bits;
    tli_value_mismatch(value, "a float");
    return 0;
}

static bool convert(tl_value value, tl_element element, void *to)
{
    size_t size = tli_element_size(element);
    return element >= TL_F32 ? tli_value_to_float(value, to, size)
                             : tli_value_to_integer(value, tli_is_signed(element), to, size);
}

TLI_INLINE uint64_t packed_bits(const uint8_t *from, size_t size, bool is_signed)
{
    uint64_t native = 0;
    if (TLI_BIG_ENDIAN)
        tli_copy_numbers(&native, from, size, size);
    const void *at = TLI_BIG_ENDIAN ? (const void *)&native : from;
    return is_signed ? (uint64_t)tli_load_signed(at, size) : tli_load_bits(at, size);
}

void tli_widen(void *to, tl_element element, const uint8_t *from, tl_element stored, size_t count)
{
    size_t size = tli_element_size(stored);
    size_t wanted = tli_element_size(element);
    const uint8_t *end = from + count * size;
    if (stored == element) {
        tli_copy_numbers(to, from, count * size, size);
    } else if (stored == TL_F32) {
        for (char *at = to; from < end; from += 4, at += 8) {
            float narrow;
            tli_store_bits(&narrow, 4, packed_bits(from, 4, false));
            memcpy(at, &(double){narrow}, 8);
        }
    } else {
        for (char *at = to; from < end; from += size, at += wanted)
            tli_store_bits(at, wanted, packed_bits(from, size, tli_is_signed(stored)));
    }
}

static bool unpack(tl_value packed, tl_element element, uint8_t *to, size_t count)
{
    tl_element stored = tl_value_element(packed);
    size_t size = tli_element_size(stored);
    const uint8_t *from = (const uint8_t *)packed.private_data + packed.private_size - count * size;
    if (tli_widens(stored, element)) {
        tli_widen(to, element, from, stored, count);
        return true;
    }
    tl_value item = packed;
    item.type = stored == TL_F32        ? TL_TYPE_F32
                : stored == TL_F64      ? TL_TYPE_F64
                : tli_is_signed(stored) ? TL_TYPE_INT
                                        : TL_TYPE_UINT;
    for (; count > 0; count--, from += size, to += tli_element_size(element)) {
        item.private_bits = packed_bits(from, size, item.type == TL_TYPE_INT);
        if (!convert(item, element, to))
            return false;
    }
    return true;
}

static bool unpack_list(tl_value list, tl_element element, uint8_t *to)
{
    tl_items items = tl_value_items(list);
    for (tl_value item; tl_items_next(&items, &item); to += tli_element_size(element))
        if (!convert(item, element, to))
            return false;
    return true;
}

size_t tl_value_unpack(tl_value value, tl_element element, void *numbers, size_t capacity)
{
    if (!tli_element_size(element))
        return tli_value_fail(value, TL_ERR_USAGE, "%d is no tl_element", (int)element);
    if (value.type != TL_TYPE_PACKED && value.type != TL_TYPE_LIST)
        return tli_value_mismatch(value, "an array of numbers");
    size_t count = tl_value_count(value);
    if (count > capacity)
        return tli_value_fail(value, TL_ERR_RANGE, "%zu numbers do not fit an array of %zu", count,
                              capacity);
    bool done = value.type == TL_TYPE_PACKED ? unpack(value, element, numbers, count)
                                             : unpack_list(value, element, numbers);
    return done ? count : 0;
}
