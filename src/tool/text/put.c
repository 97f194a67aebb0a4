#include "text/put.h"

#include "support/escape.h"
#include "support/failure.h"
#include "text/binary.h"
#include "text/expect.h"
#include "text/floats.h"
#include "text/forms.h"
#include "text/tags.h"

enum {
    MAX_NESTING = 256 /* The library's default limit. */
};

static bool is_pair(const json *value)
{
    return value->kind == JSON_ARRAY && value->size == 2;
}

static bool expect_float(const json *value, tl_type type, uint64_t *bits, tl_error *error)
{
    if (parse_float(value, type, bits))
        return !is_integer(value) || float_keeps_integer(type, *bits, value->text) ||
               FAIL_AT(error, value->line,
                       "an %s cannot hold the integer %s exactly; add \".0\" to have it rounded",
                       tl_type_name(type), excerpt_of(json_text(value)).text);
    if (value->kind == JSON_NUMBER)
        return FAIL_AT(error, value->line, "%s is out of range for an %s",
                       excerpt_of(json_text(value)).text, tl_type_name(type));
    return fail_expected(value, form_for_type(type)->key,
                         "a number, \"inf\", \"-inf\", \"nan\" or all its bits as \"0x...\"",
                         error);
}

static bool put_float(putter *to, const json *value, tl_type type)
{
    uint64_t bits = 0;
    if (!expect_float(value, type, &bits, to->error))
        return false;
    tl_put_float_bits(to->out, type, bits);
    return true;
}

static bool put_integer(putter *to, const json *value)
{
    uint64_t bits = 0;
    if (!expect_integer(value, INT64_MIN, UINT64_MAX, "an integer", &bits, to->error))
        return false;
    if (value->text[0] == '-' || bits <= INT64_MAX)
        tl_put_int(to->out, (int64_t)bits);
    else
        tl_put_uint(to->out, bits);
    return true;
}

static bool put_name(putter *to, const json *value)
{
    const char *name = NULL;
    if (value->kind != JSON_STRING)
        return fail_expected(value, "a name", "a string", to->error);
    if (!expect_name(value, "a name", &name, to->error))
        return false;
    tl_put_name(to->out, name);
    return true;
}

static bool put_reference(putter *to, const form *kind, const json *value)
{
    uint64_t id = 0;
    if (!expect_id(value, kind->key, &id, to->error))
        return false;
    tl_put_reference(to->out, kind->type, id);
    return true;
}

static bool put_binary(putter *to, const form *kind, const json *value)
{
    bool cbor = kind->type == TL_TYPE_ANY;
    to->bytes.size = 0;
    if (value->kind != JSON_STRING ||
        !(cbor ? parse_hex : parse_base64)(&to->bytes, json_text(value)))
        return fail_expected(value, kind->key, cbor ? "hexadecimal" : "base64", to->error);
    tl_text bytes = buffer_text(&to->bytes);
    (cbor ? tl_put_cbor : tl_put_bytes)(to->out, bytes.data, bytes.size);
    return true;
}

static bool add_element(putter *to, const form *kind, const json *item)
{
    size_t size = tl_element_size(kind->element);
    uint64_t max = UINT64_MAX >> (64 - size * 8 + is_signed(kind->element));
    int64_t min = is_signed(kind->element) ? -(int64_t)max - 1 : 0;
    uint64_t bits = 0;
    if (item->kind == JSON_NULL)
        return fail_expected(item, kind->key, "all numbers", to->error);
    if (is_float(kind->type) ? !expect_float(item, kind->type, &bits, to->error)
                             : !expect_wide(item, min, max, kind->key, &bits, to->error))
        return false;
    uint8_t u8 = (uint8_t)bits;
    uint16_t u16 = (uint16_t)bits;
    uint32_t u32 = (uint32_t)bits;
    const void *by_size[] = {[1] = &u8, [2] = &u16, [4] = &u32, [8] = &bits};
    buffer_add(&to->bytes, by_size[size], size);
    return true;
}

static bool put_packed(putter *to, const form *kind, const json *array)
{
    if (array->kind != JSON_ARRAY)
        return fail_expected(array, kind->key, "an array", to->error);
    to->bytes.size = 0;
    EACH_ITEM (item, array) {
        if (!add_element(to, kind, item))
            return false;
    }
    tl_put_packed(to->out, kind->element, to->bytes.data, array->size);
    return true;
}

/* An object that only looks like a form is far more often a slip than data. */
static bool check_plain_keys(const json *object, tl_error *error)
{
    static const char advice[] = "for a map with this key, write {\"$map\": [[key, value]]}";
    EACH_KEY (key, object) {
        if (form_named(json_text(key)))
            return FAIL_AT(error, key->line, "\"%s\" must be the only key of its object; %s",
                           key->text, advice);
        const form *meant = form_near(json_text(key));
        if (meant && object->size == 1 && is_integer(key + 1))
            return FAIL_AT(error, key->line, "unknown key \"%s\"; did you mean \"%s\"? (%s)",
                           excerpt_of(json_text(key)).text, meant->key, advice);
    }
    return true;
}

static bool enter(putter *to, const json *value)
{
    return ++to->nesting <= MAX_NESTING ||
           FAIL_AT(to->error, value->line, "a value nests more than %d deep", MAX_NESTING);
}

static bool leave(putter *to)
{
    to->nesting--;
    tl_put_end(to->out);
    return true;
}

/* The functions below recurse as deeply as a value nests, which `enter` limits. */

static bool put_value(putter *to, const json *value);

static bool put_list(putter *to, const json *array)
{
    if (!enter(to, array))
        return false;
    tl_put_begin_list(to->out);
    EACH_ITEM (item, array) {
        if (!put_value(to, item))
            return false;
    }
    return leave(to);
}

static bool put_pair(putter *to, tl_type type, const json *key)
{
    const char *name = NULL;
    if (type == TL_TYPE_MAP)
        return put_value(to, key) && put_value(to, json_after(key));
    if (key->kind != JSON_STRING)
        return fail_expected(key, "a member's name", "a string", to->error);
    if (!expect_name(key, "a member's name", &name, to->error))
        return false;
    tl_put_key(to->out, name);
    return put_value(to, key + 1);
}

/* A map or a struct, from an object or from an array of pairs. */
static bool put_pairs(putter *to, tl_type type, const json *pairs)
{
    const char *what = form_for_type(type)->key;
    if (pairs->kind < JSON_ARRAY)
        return fail_expected(pairs, what, "an object or an array of pairs", to->error);
    if (!enter(to, pairs))
        return false;
    (type == TL_TYPE_MAP ? tl_put_begin_map : tl_put_begin_struct)(to->out);
    for (const json *key = pairs + 1; key < json_after(pairs); key = json_after(json_after(key))) {
        if (pairs->kind == JSON_ARRAY && !is_pair(key++))
            return FAIL_AT(to->error, key[-1].line, "each item of %s must be [key, value]", what);
        if (!put_pair(to, type, key))
            return false;
    }
    return leave(to);
}

static bool put_tag(putter *to, const json *pair)
{
    uint64_t tag = 0;
    if (!is_pair(pair) || !is_given(pair + 1))
        return FAIL_AT(to->error, pair->line, "$tag must be [number, value]");
    if (!expect_wide(pair + 1, 0, UINT64_MAX, "a tag", &tag, to->error) || !enter(to, pair))
        return false;
    tl_put_begin_tag(to->out, tag);
    return put_value(to, pair + 2) && leave(to);
}

/* Puts the form once more, into a value of its own that can be read. The library refuses names and
 * references there, which none of these tags may hold. */
static bool check_tags(const putter *to, const form *kind, const json *content)
{
    uint64_t tag = UINT64_MAX;
    if (kind->type == TL_TYPE_TAG)
        (void)expect_wide(content + 1, 0, UINT64_MAX, "a tag", &tag, to->error);
    if (to->unchecked || (kind->type == TL_TYPE_TAG && tag > LAST_CHECKED_TAG))
        return true;
    putter trial = {.out = tl_out_create(NULL), .error = to->error, .unchecked = true};
    (void)put_value(&trial, content - 2);
    tl_value value = tl_out_value(trial.out);
    bool is_bad =
        value.type == TL_TYPE_ABSENT ? kind->type == TL_TYPE_TAG : find_bad_tag(value, &tag);
    buffer_release(&trial.bytes);
    tl_out_destroy(trial.out, NULL);
    return !is_bad ||
           FAIL_AT(to->error, content->line,
                   "tag %" PRIu64 " must hold %s, says RFC 8949; --unchecked writes it anyway", tag,
                   tag_content(tag));
}

static bool put_form(putter *to, const form *kind, const json *content)
{
    to->put_form = true;
    if (is_reference(kind->type))
        return put_reference(to, kind, content);
    if (kind->type == TL_TYPE_PACKED || (kind->element && content->kind == JSON_ARRAY))
        return put_packed(to, kind, content);
    if (is_float(kind->type))
        return put_float(to, content, kind->type);
    switch (kind->type) {
    case TL_TYPE_INT: {
        json number = unquoted(content);
        return is_integer(&number) ? put_integer(to, &number)
                                   : fail_expected(content, kind->key, "an integer", to->error);
    }
    case TL_TYPE_NAME:
        return put_name(to, content);
    case TL_TYPE_MAP:
    case TL_TYPE_STRUCT:
        return put_pairs(to, kind->type, content);
    case TL_TYPE_TAG:
        return put_tag(to, content) && check_tags(to, kind, content);
    case TL_TYPE_UNDEFINED:
        tl_put_cbor(to->out, "\xf7", 1);
        return !is_given(content) || fail_expected(content, kind->key, "null", to->error);
    case TL_TYPE_BYTES:
        return put_binary(to, kind, content);
    default:
        return put_binary(to, kind, content) && check_tags(to, kind, content);
    }
}

static bool put_value(putter *to, const json *value)
{
    const form *kind = form_of(value);
    if (kind)
        return put_form(to, kind, value + 2);
    switch (value->kind) {
    case JSON_NULL:
        tl_put_null(to->out);
        return true;
    case JSON_BOOL:
        tl_put_bool(to->out, value->text[0] == 't');
        return true;
    case JSON_STRING:
        if (!tl_is_utf8(value->text, value->size))
            return FAIL_AT(to->error, value->line, "text that is not UTF-8; write it as $bytes");
        tl_put_text(to->out, value->text, value->size);
        return true;
    case JSON_NUMBER:
        /* jq writes the float -0.0 as -0. */
        if (is_integer(value) && strcmp(value->text, "-0") != 0)
            return put_integer(to, value);
        return put_float(to, value, TL_TYPE_F64);
    case JSON_ARRAY:
        return put_list(to, value);
    default:
        return check_plain_keys(value, to->error) && put_pairs(to, TL_TYPE_MAP, value);
    }
}

static bool holds_integer(tl_type type, const json *value)
{
    integer number;
    return type == TL_TYPE_INT ? parse_integer(value, INT64_MIN, INT64_MAX, &number)
                               : parse_integer(value, 0, UINT64_MAX, &number);
}

bool suits_field(const json *value, tl_type type)
{
    uint64_t bits = 0;
    if (type == TL_TYPE_ANY)
        return true;
    const form *kind = form_of(value);
    if (kind && kind->type == TL_TYPE_INT) {
        json digits = unquoted(value + 2);
        return (type == TL_TYPE_INT || type == TL_TYPE_UINT) && holds_integer(type, &digits);
    }
    if (kind)
        return kind->type == type && value[2].kind != JSON_ARRAY;
    switch (type) {
    case TL_TYPE_BOOL:
        return value->kind == JSON_BOOL;
    case TL_TYPE_INT:
    case TL_TYPE_UINT:
        return holds_integer(type, value);
    case TL_TYPE_F32:
    case TL_TYPE_F64:
        /* Without an exponent, too few digits to overflow need not be parsed twice. */
        return value->kind == JSON_NUMBER && ((value->size < 38 && !strpbrk(value->text, "eE")) ||
                                              parse_float(value, type, &bits));
    case TL_TYPE_TEXT:
        return value->kind == JSON_STRING;
    case TL_TYPE_NAME:
        return value->kind == JSON_STRING && strlen(value->text) == value->size;
    default:
        return false;
    }
}

bool put_field(putter *to, const json *value, tl_type type)
{
    if (value->kind == JSON_NUMBER && type != TL_TYPE_ANY)
        return is_float(type) ? put_float(to, value, type) : put_integer(to, value);
    if (value->kind == JSON_STRING && type == TL_TYPE_NAME)
        return put_name(to, value);
    return put_value(to, value);
}
