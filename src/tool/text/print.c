#include "text/print.h"

#include "support/escape.h"
#include "text/binary.h"
#include "text/expect.h"
#include "text/floats.h"
#include "text/forms.h"

#include <math.h>

/* A program that holds every number in a double may round an integer beyond this. */
#define LAST_EXACT (UINT64_C(1) << 53)

void printer_release(printer *to)
{
    RELEASE(&to->keys);
    buffer_release(&to->numbers);
}

void print_item(buffer *out)
{
    if (out->size > 0 && out->data[out->size - 1] != '{' && out->data[out->size - 1] != '[')
        buffer_add_char(out, ',');
}

void print_key(buffer *out, const char *key)
{
    print_item(out);
    print_quoted(out, text_of(key));
    buffer_add_char(out, ':');
}

void print_uint_member(buffer *out, const char *key, uint64_t number)
{
    print_key(out, key);
    buffer_add_uint(out, number);
}

void print_string_member(buffer *out, const char *key, const char *string)
{
    print_key(out, key);
    print_quoted(out, text_of(string));
}

void print_id(printer *to, uint64_t id)
{
    buffer_repeat(to->out, "\"", to->quote_ids);
    buffer_add_uint(to->out, id);
    buffer_repeat(to->out, "\"", to->quote_ids);
}

static integer signed_integer(int64_t number)
{
    return (integer){number < 0, number < 0 ? 0 - (uint64_t)number : (uint64_t)number};
}

static integer integer_of(tl_value value)
{
    return value.type == TL_TYPE_INT ? signed_integer(tl_value_int(value))
                                     : (integer){.size = tl_value_uint(value)};
}

static bool needs_quotes(const printer *to, integer number)
{
    return to->quote_ids && number.size > LAST_EXACT;
}

static void print_integer(printer *to, integer number)
{
    buffer_repeat(to->out, "\"", needs_quotes(to, number));
    buffer_repeat(to->out, "-", number.negative);
    buffer_add_uint(to->out, number.size);
    buffer_repeat(to->out, "\"", needs_quotes(to, number));
}

/* For people, a form is named only where its content would be mistaken for something else. */
static void open_form(printer *to, const form *kind)
{
    if (!to->brief) {
        buffer_add_char(to->out, '{');
        print_key(to->out, kind->key);
    } else if (is_reference(kind->type) || kind->type == TL_TYPE_BYTES ||
               kind->type == TL_TYPE_TAG || kind->type == TL_TYPE_ANY) {
        buffer_add_string(to->out, kind->key + 1);
        buffer_add_char(to->out, ' ');
    }
}

static void close_form(printer *to)
{
    if (!to->brief)
        buffer_add_char(to->out, '}');
}

static void print_element(printer *to, tl_element element, const char *at)
{
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } number = {.u64 = 0};
    size_t size = tl_element_size(element);
    memcpy(&number, at, size);
    uint64_t bits = size == 1   ? number.u8
                    : size == 2 ? number.u16
                    : size == 4 ? number.u32
                                : number.u64;
    uint64_t sign = UINT64_C(1) << (size * 8 - 1);
    if (element == TL_F32 || element == TL_F64)
        print_float(to->out, form_for_element(element)->type, bits);
    else if (is_signed(element))
        print_integer(to, signed_integer((int64_t)((bits ^ sign) - sign)));
    else
        print_integer(to, (integer){.size = bits});
}

static void print_packed(printer *to, tl_value value)
{
    tl_element element = tl_value_element(value);
    size_t count = tl_value_count(value);
    size_t size = tl_element_size(element);
    to->numbers.size = 0;
    char *numbers = buffer_extend(&to->numbers, count * size);
    count = tl_value_unpack(value, element, numbers, count);
    buffer_add_char(to->out, '[');
    for (size_t i = 0; i < count; i++) {
        print_item(to->out);
        print_element(to, element, numbers + i * size);
    }
    buffer_add_char(to->out, ']');
}

/* Whether a map or struct reads back the same from a JSON object. */
static bool suits_object(printer *to, tl_value value)
{
    to->keys.count = 0;
    tl_items items = tl_value_items(value);
    tl_value key;
    tl_value item;
    while (tl_items_next(&items, &key) && tl_items_next(&items, &item)) {
        if (value.type == TL_TYPE_MAP && key.type != TL_TYPE_TEXT)
            return false;
        tl_text text = tl_value_text(key);
        bool lone_id =
            tl_value_count(value) == 1 && (item.type == TL_TYPE_INT || item.type == TL_TYPE_UINT);
        if (value.type == TL_TYPE_MAP && (form_named(text) || (lone_id && form_near(text))))
            return false;
        PUSH(&to->keys, text);
    }
    return !find_repeated(to->keys.items, to->keys.count);
}

/* The functions below recurse as deeply as a value nests, which the reader limits. */

static void print_items(printer *to, tl_value value)
{
    tl_items items = tl_value_items(value);
    tl_value item;
    for (size_t i = 0; tl_items_next(&items, &item); i++) {
        buffer_repeat(to->out, ",", i > 0);
        print_value(to, item);
    }
}

static void print_pairs(printer *to, tl_value value, bool as_object)
{
    buffer_add_char(to->out, as_object ? '{' : '[');
    tl_items items = tl_value_items(value);
    tl_value key;
    tl_value item;
    for (size_t i = 0; tl_items_next(&items, &key) && tl_items_next(&items, &item); i++) {
        buffer_repeat(to->out, ",", i > 0);
        buffer_repeat(to->out, "[", !as_object);
        if (value.type == TL_TYPE_STRUCT)
            print_typed(to, key);
        else
            print_value(to, key);
        buffer_add_char(to->out, as_object ? ':' : ',');
        print_value(to, item);
        buffer_repeat(to->out, "]", !as_object);
    }
    buffer_add_char(to->out, as_object ? '}' : ']');
}

static void print_form_content(printer *to, tl_value value)
{
    if (is_reference(value.type) && to->brief && tl_value_id(value) == 0) {
        buffer_add_string(to->out, "none");
    } else if (is_reference(value.type)) {
        print_id(to, tl_value_id(value));
    } else if (value.type == TL_TYPE_INT || value.type == TL_TYPE_UINT) {
        print_integer(to, integer_of(value));
    } else if (is_float(value.type)) {
        print_float(to->out, value.type, tl_value_float_bits(value));
    } else if (value.type == TL_TYPE_NAME) {
        print_typed(to, value);
    } else if (value.type == TL_TYPE_BYTES) {
        (to->brief ? print_hex : print_base64)(to->out, tl_value_bytes(value));
    } else if (value.type == TL_TYPE_PACKED) {
        print_packed(to, value);
    } else if (value.type == TL_TYPE_MAP) {
        print_pairs(to, value, false);
    } else if (value.type == TL_TYPE_STRUCT) {
        print_pairs(to, value, to->brief || suits_object(to, value));
    } else if (value.type == TL_TYPE_TAG) {
        buffer_add_char(to->out, '[');
        print_integer(to, (integer){.size = tl_value_tag(value)});
        buffer_add_char(to->out, ',');
        print_items(to, value);
        buffer_add_char(to->out, ']');
    } else if (value.type == TL_TYPE_UNDEFINED) {
        buffer_add_string(to->out, to->brief ? "undefined" : "null");
    } else {
        print_hex(to->out, tl_value_cbor(value));
    }
}

static bool is_finite_float(tl_value value)
{
    return is_float(value.type) && float_is_finite(value.type, tl_value_float_bits(value));
}

/* Whether a bare number reads back as this value. jq drops the point of a whole f64. */
static bool suits_number(const printer *to, tl_value value)
{
    if (value.type == TL_TYPE_INT || value.type == TL_TYPE_UINT)
        return !to->quote_ids || !needs_quotes(to, integer_of(value));
    return value.type == TL_TYPE_F64 && is_finite_float(value) &&
           !(to->quote_ids && tl_value_f64(value) == trunc(tl_value_f64(value)));
}

void print_value(printer *to, tl_value value)
{
    if (suits_number(to, value)) {
        print_form_content(to, value);
    } else if (value.type == TL_TYPE_TEXT) {
        print_quoted(to->out, tl_value_text(value));
    } else if (value.type == TL_TYPE_BOOL) {
        buffer_add_string(to->out, tl_value_bool(value) ? "true" : "false");
    } else if (value.type == TL_TYPE_NULL) {
        buffer_add_string(to->out, "null");
    } else if (value.type == TL_TYPE_LIST) {
        buffer_add_char(to->out, '[');
        print_items(to, value);
        buffer_add_char(to->out, ']');
    } else if (value.type == TL_TYPE_MAP && (to->brief || suits_object(to, value))) {
        print_pairs(to, value, true);
    } else {
        open_form(to, value.type == TL_TYPE_PACKED ? form_for_element(tl_value_element(value))
                                                   : form_for_type(value.type));
        print_form_content(to, value);
        close_form(to);
    }
}

void print_typed(printer *to, tl_value value)
{
    if (value.type == TL_TYPE_NAME)
        (to->brief ? print_plain : print_quoted)(to->out, tl_value_text(value));
    else if (value.type != TL_TYPE_F16 && is_finite_float(value))
        print_form_content(to, value);
    else
        print_value(to, value);
}

void print_string_if_set(buffer *out, const char *key, const char *string)
{
    if (string[0] != '\0')
        print_string_member(out, key, string);
}

void print_uint_if_set(buffer *out, const char *key, uint64_t number)
{
    if (number != 0)
        print_uint_member(out, key, number);
}

static void print_value_if_set(printer *to, const char *key, tl_value value)
{
    if (value.type != TL_TYPE_ABSENT) {
        print_key(to->out, key);
        print_value(to, value);
    }
}

static void print_integer_member(printer *to, const char *key, integer number, bool even_zero)
{
    if (even_zero || number.size != 0) {
        print_key(to->out, key);
        print_integer(to, number);
    }
}

static void print_dependencies(buffer *out, const tl_header *header)
{
    print_key(out, "dependencies");
    buffer_add_char(out, '[');
    for (size_t i = 0; i < header->dependency_count; i++) {
        print_item(out);
        buffer_add_char(out, '{');
        print_string_member(out, "name", header->dependencies[i].name);
        print_string_member(out, "version", header->dependencies[i].version);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
}

void print_header_members(printer *to, const tl_header *header, bool all)
{
    buffer *out = to->out;
    void (*print_string)(buffer *, const char *, const char *) =
        all ? print_string_member : print_string_if_set;
    print_string(out, "game", header->game);
    print_integer_member(to, "save_version", (integer){.size = header->save_version}, all);
    print_integer_member(to, "kind", (integer){.size = header->kind}, all);
    print_integer_member(to, "build", (integer){.size = header->build}, all);
    print_string(out, "title", header->title);
    print_integer_member(to, "date", signed_integer(header->date), all);
    print_integer_member(to, "play_time", (integer){.size = header->play_time}, all);
    print_string(out, "map", header->map);
    print_integer_member(to, "entity_count", (integer){.size = header->entity_count}, all);
    if (all || header->dependency_count > 0)
        print_dependencies(out, header);
    print_value_if_set(to, "fields", header->fields);
    print_value_if_set(to, "restart", header->restart);
}
