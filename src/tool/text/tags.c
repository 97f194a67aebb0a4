#include "text/tags.h"

#include "text/forms.h"

const char *tag_content(uint64_t tag)
{
    return tag == 0   ? "a date and time such as \"2013-03-21T20:04:00Z\""
           : tag == 1 ? "a number"
           : tag <= 3 ? "$bytes"
                      : "[exponent, mantissa], two integers";
}

/* Takes `pattern` off the text. In it, a 0 stands for any digit. */
static bool take(tl_text *text, const char *pattern)
{
    size_t size = strlen(pattern);
    for (size_t i = 0; i < size; i++) {
        if (i == text->size || (pattern[i] == '0' ? text->data[i] < '0' || text->data[i] > '9'
                                                  : text->data[i] != pattern[i]))
            return false;
    }
    *text = (tl_text){text->data + size, text->size - size};
    return true;
}

static int two_digits(const char *at)
{
    return (at[0] - '0') * 10 + at[1] - '0';
}

static bool is_clock(const char *at)
{
    return two_digits(at) <= 23 && two_digits(at + 3) <= 59;
}

static bool is_day(const char *at)
{
    int year = two_digits(at) * 100 + two_digits(at + 2);
    int month = two_digits(at + 5);
    int day = two_digits(at + 8);
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    int days = month == 2 ? 28 + is_leap : 30 + (month + month / 8) % 2;
    return month >= 1 && month <= 12 && day >= 1 && day <= days;
}

/* RFC 3339's date-time, with capital T and Z. */
static bool is_date_time(tl_text text)
{
    const char *start = text.data;
    if (!take(&text, "0000-00-00T00:00:00") || !is_day(start) || !is_clock(start + 11) ||
        two_digits(start + 17) > 60)
        return false;
    for (bool more = take(&text, ".0"); more;)
        more = take(&text, "0");
    const char *zone = text.data;
    return (take(&text, "Z") ||
            ((take(&text, "+00:00") || take(&text, "-00:00")) && is_clock(zone + 1))) &&
           text.size == 0;
}

/* One below -2^63 has no type of its own. */
static bool is_any_integer(tl_value value)
{
    return *(const uint8_t *)tl_value_cbor(value).data < 0x40;
}

static bool is_scaled_number(tl_value value)
{
    tl_value exponent;
    tl_value mantissa;
    if (value.type != TL_TYPE_LIST || tl_value_count(value) != 2)
        return false;
    tl_items items = tl_value_items(value);
    return tl_items_next(&items, &exponent) && tl_items_next(&items, &mantissa) &&
           is_any_integer(exponent) &&
           (is_any_integer(mantissa) ||
            (mantissa.type == TL_TYPE_TAG && tl_value_tag(mantissa) / 2 == 1));
}

static bool suits(uint64_t tag, tl_value content)
{
    if (tag == 0)
        return content.type == TL_TYPE_TEXT && is_date_time(tl_value_text(content));
    if (tag == 1)
        return is_any_integer(content) || is_float(content.type);
    return tag <= 3 ? content.type == TL_TYPE_BYTES
                    : tag > LAST_CHECKED_TAG || is_scaled_number(content);
}

/* It recurses as deeply as a value nests, which the library limits. */
bool find_bad_tag(tl_value value, uint64_t *tag)
{
    if (value.type != TL_TYPE_LIST && value.type != TL_TYPE_MAP && value.type != TL_TYPE_TAG)
        return false;
    tl_items items = tl_value_items(value);
    for (tl_value item; tl_items_next(&items, &item);) {
        if (value.type == TL_TYPE_TAG && !suits(*tag = tl_value_tag(value), item))
            return true;
        if (find_bad_tag(item, tag))
            return true;
    }
    return false;
}
