#include "harness/numbers.h"

#include <math.h>

/* Where `long double` is no wider than `double`, both sides of a comparison round alike. */
static long double number_at(const void *numbers, tl_element element, size_t i)
{
    switch (element) {
    case TL_U8:
        return ((const uint8_t *)numbers)[i];
    case TL_I8:
        return ((const int8_t *)numbers)[i];
    case TL_U16:
        return ((const uint16_t *)numbers)[i];
    case TL_I16:
        return ((const int16_t *)numbers)[i];
    case TL_U32:
        return ((const uint32_t *)numbers)[i];
    case TL_I32:
        return ((const int32_t *)numbers)[i];
    case TL_U64:
        return (long double)((const uint64_t *)numbers)[i];
    case TL_I64:
        return (long double)((const int64_t *)numbers)[i];
    case TL_F32:
        return ((const float *)numbers)[i];
    default:
        return ((const double *)numbers)[i];
    }
}

static void require_kept(long double saved, bool is_f64, long double given, tl_element element)
{
    if (is_f64 && element == TL_F32) {
        REQUIRE(!isinf(given) || isinf(saved), "%Lg became infinite", saved);
        saved = (float)saved;
    }
    REQUIRE(saved == given || (isnan(saved) && isnan(given)), "%Lg became %Lg", saved, given);
}

static void compare_packed(tl_value packed, const void *given, tl_element element, size_t count)
{
    tl_element stored = tl_value_element(packed);
    void *saved = must_allocate(count, tl_element_size(stored));
    tl_value_unpack(packed, stored, saved, count);
    for (size_t i = 0; i < count; i++)
        require_kept(number_at(saved, stored, i), stored == TL_F64, number_at(given, element, i),
                     element);
    free(saved);
}

static void compare_list(tl_value list, const void *given, tl_element element)
{
    tl_items items = tl_value_items(list);
    tl_value item;
    for (size_t i = 0; tl_items_next(&items, &item); i++) {
        long double saved = item.type == TL_TYPE_INT    ? (long double)tl_value_int(item)
                            : item.type == TL_TYPE_UINT ? (long double)tl_value_uint(item)
                                                        : tl_value_f64(item);
        require_kept(saved, item.type == TL_TYPE_F64, number_at(given, element, i), element);
    }
}

static void convert(tl_value value, tl_element element)
{
    if (value.type == TL_TYPE_MAP || value.type == TL_TYPE_STRUCT) {
        tl_items items = tl_value_items(value);
        for (tl_value item; tl_items_next(&items, &item);)
            convert(item, element);
    } else if (value.type == TL_TYPE_PACKED || value.type == TL_TYPE_LIST) {
        size_t count = tl_value_count(value);
        void *given = must_allocate(count, tl_element_size(element));
        bool whole = tl_value_unpack(value, element, given, count) == count;
        if (whole && value.type == TL_TYPE_PACKED)
            compare_packed(value, given, element, count);
        else if (whole)
            compare_list(value, given, element);
        free(given);
    }
}

void check_conversions(tl_bytes file, rng *choices)
{
    tl_element element = (tl_element)rng_between(choices, TL_U8, TL_F64);
    tl_reader *reader =
        tl_reader_open_source(&(tl_source){.data = file.data, .size = file.size}, NULL);
    for (const tl_node *node; tl_reader_next(reader, &node);)
        for (size_t i = 0; i < node->layout->field_count; i++)
            convert(tl_node_field(node, i), element);
    tl_error error;
    tl_reader_close(reader, &error);
    require_clear_error(&error);
    REQUIRE((error.status != TL_ERR_TYPE && error.status != TL_ERR_RANGE) || error.node > 0,
            "a number that does not fit has no place: %s", error.message);
}
