#include "cbor/value.h"

/* A value's private members are its item's bytes, and in `private_bits`: an integer (a negative one
 * in two's complement), a float's bits, a string's or packed array's size, a name's number, an id,
 * a container's count or a tag. */

static const uint8_t *end_of(tl_value value)
{
    return (const uint8_t *)value.private_data + value.private_size;
}

static tl_type type_of_plain(const tli_head *head, uint8_t initial)
{
    switch (head->major) {
    case TLI_UNSIGNED:
        return head->argument > INT64_MAX ? TL_TYPE_UINT : TL_TYPE_INT;
    case TLI_NEGATIVE:
        return head->argument > INT64_MAX ? TL_TYPE_NEGATIVE : TL_TYPE_INT;
    case TLI_BYTES:
        return TL_TYPE_BYTES;
    case TLI_TEXT:
        return TL_TYPE_TEXT;
    case TLI_LIST:
        return TL_TYPE_LIST;
    case TLI_MAP:
        return TL_TYPE_MAP;
    case TLI_FLOAT:
        return tli_float_type(initial);
    default:
        return initial == TLI_NULL        ? TL_TYPE_NULL
               : initial == TLI_UNDEFINED ? TL_TYPE_UNDEFINED
                                          : TL_TYPE_BOOL;
    }
}

tl_value tli_value_make(tli_scope *scope, uint32_t field, tl_type declared, const uint8_t *at,
                        const uint8_t *end)
{
    tl_value value = {TL_TYPE_ABSENT, field, 0, at, (size_t)(end - at), scope};
    if (declared != TL_TYPE_ABSENT && (at == end || *at == TLI_UNDEFINED))
        return value;
    tli_head head = tli_head_at(at);
    value.private_bits = head.major == TLI_NEGATIVE ? ~head.argument : head.argument;
    if (head.major != TLI_TAG) {
        value.type = declared > TL_TYPE_ANY ? declared : type_of_plain(&head, *at);
        return value;
    }
    value.type = tli_tag_type(head.argument);
    if (value.type != TL_TYPE_TAG)
        value.private_bits = tli_head_at(head.next).argument;
    return value;
}

bool tli_value_fail(tl_value value, tl_status status, const char *format, ...)
{
    tli_scope *scope = value.private_scope;
    if (!scope || tli_failed(scope->error))
        return false;
    va_list arguments;
    va_start(arguments, format);
    tli_vfail(scope->error, status, format, arguments);
    va_end(arguments);
    if (scope->place)
        scope->place(scope, value.private_field);
    return false;
}

bool tli_value_mismatch(tl_value value, const char *wanted)
{
    return tli_value_fail(value, TL_ERR_TYPE, "expected %s, found %s", wanted,
                          tl_type_name(value.type));
}

static bool is(tl_value value, tl_type type)
{
    return value.type == type || tli_value_mismatch(value, tl_type_name(type));
}

bool tl_value_bool(tl_value value)
{
    return is(value, TL_TYPE_BOOL) && value.private_bits == TLI_TRUE;
}

tl_text tl_value_text(tl_value value)
{
    if (value.type == TL_TYPE_NAME)
        return ((const tli_scope *)value.private_scope)->names->items[value.private_bits];
    if (value.type != TL_TYPE_BYTES && !is(value, TL_TYPE_TEXT))
        return (tl_text){"", 0};
    return (tl_text){(const char *)end_of(value) - value.private_bits, (size_t)value.private_bits};
}

tl_bytes tl_value_bytes(tl_value value)
{
    if (value.type != TL_TYPE_TEXT && !is(value, TL_TYPE_BYTES))
        return (tl_bytes){"", 0};
    return (tl_bytes){end_of(value) - value.private_bits, (size_t)value.private_bits};
}

tl_text tli_value_utf8(tl_value value)
{
    return value.type != TL_TYPE_BYTES || is(value, TL_TYPE_TEXT) ? tl_value_text(value)
                                                                  : (tl_text){"", 0};
}

tl_bytes tli_value_raw(tl_value value)
{
    return is(value, TL_TYPE_BYTES) ? tl_value_bytes(value) : (tl_bytes){"", 0};
}

uint64_t tl_value_id(tl_value value)
{
    if (tli_is_reference(value.type))
        return value.private_bits;
    if (value.type != TL_TYPE_NULL)
        tli_value_mismatch(value, "a reference");
    return 0;
}

uint64_t tl_value_tag(tl_value value)
{
    return is(value, TL_TYPE_TAG) ? value.private_bits : 0;
}

tl_element tl_value_element(tl_value value)
{
    if (!is(value, TL_TYPE_PACKED))
        return (tl_element)0;
    return tli_tag_element(tli_head_at(value.private_data).argument);
}

static bool is_container(tl_value value)
{
    return (value.type >= TL_TYPE_LIST && value.type <= TL_TYPE_STRUCT) ||
           tli_value_mismatch(value, "a list, a map or a struct");
}

size_t tl_value_count(tl_value value)
{
    if (value.type == TL_TYPE_PACKED)
        return (size_t)value.private_bits / tl_element_size(tl_value_element(value));
    return is_container(value) ? (size_t)value.private_bits : 0;
}

tl_bytes tl_value_cbor(tl_value value)
{
    if (value.type == TL_TYPE_ABSENT)
        return (tl_bytes){"", 0};
    if (value.type == TL_TYPE_UNDEFINED)
        return (tl_bytes){"\xf7", 1};
    return (tl_bytes){value.private_data, value.private_size};
}

tl_items tl_value_items(tl_value value)
{
    tl_items items = {.private_container = value};
    if (value.type != TL_TYPE_TAG && !is_container(value))
        return items;
    const uint8_t *first = tli_head_at(value.private_data).next;
    if (value.type == TL_TYPE_STRUCT)
        first = tli_head_at(first).next;
    items.private_offset = (size_t)(first - (const uint8_t *)value.private_data);
    items.private_left = value.type == TL_TYPE_TAG    ? 1
                         : value.type == TL_TYPE_LIST ? (size_t)value.private_bits
                                                      : (size_t)value.private_bits * 2;
    return items;
}

bool tl_items_next(tl_items *items, tl_value *item)
{
    const tl_value *container = &items->private_container;
    if (items->private_left == 0) {
        *item = (tl_value){.private_field = container->private_field,
                           .private_scope = container->private_scope};
        return false;
    }
    bool is_key = container->type == TL_TYPE_STRUCT && items->private_left % 2 == 0;
    const uint8_t *at = (const uint8_t *)container->private_data + items->private_offset;
    const uint8_t *end = end_of(*container);
    if (--items->private_left > 0)
        end = tli_item_end(at);
    items->private_offset += (size_t)(end - at);
    *item = tli_value_make(container->private_scope, container->private_field,
                           is_key ? TL_TYPE_NAME : TL_TYPE_ABSENT, at, end);
    return true;
}

tl_value tl_value_find(tl_value value, const char *key)
{
    tl_items items = {.private_container = value};
    if (value.type == TL_TYPE_MAP || value.type == TL_TYPE_STRUCT)
        items = tl_value_items(value);
    else if (value.type != TL_TYPE_ABSENT)
        tli_value_mismatch(value, "a map or a struct");
    size_t size = strlen(key);
    tl_value name;
    tl_value item;
    while (tl_items_next(&items, &name) && tl_items_next(&items, &item)) {
        if (name.type != TL_TYPE_TEXT && name.type != TL_TYPE_BYTES && name.type != TL_TYPE_NAME)
            continue;
        tl_text text = tl_value_text(name);
        if (text.size == size && memcmp(text.data, key, size) == 0)
            return item;
    }
    return name;
}
