#include "cbor/out.h"

#include "base/utf8.h"

void tli_out_init(tl_out *out, tli_memory *memory, const tl_limits *limits,
                  const tli_out_host *host)
{
    *out = (tl_out){.memory = memory,
                    .error = memory->error,
                    .host = host,
                    .size_limit = limits->node_size,
                    .nesting_limit = limits->nesting};
}

void tli_out_release(tl_out *out)
{
    TLI_ARRAY_RELEASE(out->memory, &out->bytes);
    TLI_ARRAY_RELEASE(out->memory, &out->open);
    TLI_ARRAY_RELEASE(out->memory, &out->key);
}

static bool misuse(tl_out *out, const char *problem)
{
    return tli_fail(out->error, TL_ERR_USAGE, "%s", problem);
}

static bool usable(tl_out *out)
{
    return out && !tli_failed(out->error) &&
           (out->accepting || misuse(out, "a value was put outside a node"));
}

const char *tli_out_field_name(const tl_out *out)
{
    if (out->has_key)
        return (const char *)out->key.items;
    return out->host && out->field < out->field_count ? out->fields[out->field].name : NULL;
}

uint8_t *tli_out_grow(tl_out *out, size_t size)
{
    if (size > out->size_limit || out->bytes.count - out->start > out->size_limit - size) {
        tli_fail_limit(out->error, "the node's size", "node_size", out->size_limit);
        return NULL;
    }
    if (!TLI_RESERVE(out->memory, &out->bytes, size + TLI_SLACK))
        return NULL;
    return out->bytes.items + out->bytes.count;
}

static tl_type enter_field(tl_out *out, tl_type type)
{
    if (out->field < out->field_count) {
        tl_type declared = out->fields[out->field].type;
        bool integers = (type == TL_TYPE_INT && declared == TL_TYPE_UINT) ||
                        (type == TL_TYPE_UINT && declared == TL_TYPE_INT);
        if (declared == type || declared == TL_TYPE_ANY || integers || type == TL_TYPE_ABSENT)
            return declared;
        tli_fail(out->error, TL_ERR_TYPE, "expected %s, found %s", tl_type_name(declared),
                 tl_type_name(type));
    } else if (!out->host) {
        if (out->field == 0)
            return TL_TYPE_ANY;
        misuse(out, "a value that stands alone is one value");
    } else if (!out->has_key) {
        misuse(out, "more values than the layout has fields; name each with tl_put_key");
    } else {
        tl_type declared = tli_is_field_type(type) ? type : TL_TYPE_ANY;
        if (out->host->field(out, (char *)out->key.items, declared))
            return declared;
    }
    return TL_TYPE_ABSENT;
}

tl_type tli_out_enter(tl_out *out, tl_type type)
{
    if (!usable(out))
        return TL_TYPE_ABSENT;
    const tli_container *open = tli_out_innermost(out);
    if (type == TL_TYPE_ABSENT && (open || !out->host))
        misuse(out, "only a node's field can be absent");
    else if (!out->host &&
             (type == TL_TYPE_NAME || type == TL_TYPE_STRUCT || tli_is_reference(type)))
        misuse(out, "a value that stands alone cannot hold names, structs or references");
    else if (open && open->type == TL_TYPE_STRUCT && open->count % 2 == 0)
        misuse(out, "a struct's member has no name; give it one with tl_put_key");
    else if (open && open->type == TL_TYPE_TAG && open->count == 1)
        misuse(out, "a tag takes one value");
    else
        return open ? TL_TYPE_ANY : enter_field(out, type);
    return TL_TYPE_ABSENT;
}

/* Enters a value with room for its heads and `size` bytes; null on failure. */
static uint8_t *begin(tl_out *out, tl_type type, size_t size, tl_type *stored)
{
    *stored = tli_out_enter(out, type);
    return !out || *stored == TL_TYPE_ABSENT ? NULL : tli_out_grow(out, size);
}

static void put_byte(tl_out *out, tl_type type, uint8_t byte)
{
    uint8_t *at = begin(out, type, 0, &type);
    if (!at)
        return;
    *at = byte;
    tli_out_leave(out, at + 1);
}

void tl_put_absent(tl_out *out)
{
    put_byte(out, TL_TYPE_ABSENT, TLI_UNDEFINED);
}

void tl_put_null(tl_out *out)
{
    put_byte(out, TL_TYPE_NULL, TLI_NULL);
}

void tl_put_bool(tl_out *out, bool value)
{
    put_byte(out, TL_TYPE_BOOL, value ? TLI_TRUE : TLI_FALSE);
}

void tli_put_undefined(tl_out *out)
{
    tl_type stored;
    uint8_t *at = begin(out, TL_TYPE_UNDEFINED, 0, &stored);
    if (!at)
        return;
    bool is_field = out->host && !out->open.count;
    if (is_field)
        at = tli_head_encode(at, TLI_TAG, TLI_TAG_UNDEFINED);
    *at = is_field ? TLI_NULL : TLI_UNDEFINED;
    tli_out_leave(out, at + 1);
}

static void put_integer(tl_out *out, tl_type type, tli_major major, uint64_t argument)
{
    uint8_t *at = begin(out, type, 0, &type);
    if (!at)
        return;
    if (type == TL_TYPE_UINT && major == TLI_NEGATIVE)
        tli_fail(out->error, TL_ERR_RANGE, "-%" PRIu64 " does not fit a uint field", argument + 1);
    else if (type == TL_TYPE_INT && argument > INT64_MAX)
        tli_fail(out->error, TL_ERR_RANGE, "%" PRIu64 " does not fit an int field", argument);
    else
        tli_out_leave(out, tli_head_encode(at, major, argument));
}

void tl_put_int(tl_out *out, int64_t value)
{
    if (value < 0)
        put_integer(out, TL_TYPE_INT, TLI_NEGATIVE, ~(uint64_t)value);
    else
        put_integer(out, TL_TYPE_INT, TLI_UNSIGNED, (uint64_t)value);
}

void tl_put_uint(tl_out *out, uint64_t value)
{
    put_integer(out, TL_TYPE_UINT, TLI_UNSIGNED, value);
}

void tli_put_negative(tl_out *out, uint64_t argument)
{
    put_integer(out, argument > INT64_MAX ? TL_TYPE_NEGATIVE : TL_TYPE_INT, TLI_NEGATIVE, argument);
}

void tl_put_float_bits(tl_out *out, tl_type type, uint64_t bits)
{
    uint8_t initial = type == TL_TYPE_F32 ? TLI_F32 : type == TL_TYPE_F64 ? TLI_F64 : TLI_F16;
    if (out &&
        ((initial == TLI_F16 && type != TL_TYPE_F16) || bits > tli_mask(2U << (initial - TLI_F16))))
        misuse(out, "tl_put_float_bits takes a float type and no more bits than it has");
    uint8_t *at = begin(out, type, 0, &type);
    /* libcbor's encoders alter NaNs. */
    if (at)
        tli_out_leave(out, tli_wide_write(at, TLI_SIMPLE, bits, 2U << (initial - TLI_F16)));
}

void tl_put_f32(tl_out *out, float value)
{
    tl_put_float_bits(out, TL_TYPE_F32, tli_load_bits(&value, sizeof value));
}

void tl_put_f64(tl_out *out, double value)
{
    tl_put_float_bits(out, TL_TYPE_F64, tli_load_bits(&value, sizeof value));
}

/* Text, bytes, or with a tag a packed array of numbers `swap` bytes wide. */
static void put_string(tl_out *out, tl_type type, uint64_t tag, const void *data, size_t size,
                       size_t swap)
{
    tl_type stored;
    uint8_t *at = begin(out, type, size, &stored);
    if (!at)
        return;
    if (size && !data) {
        misuse(out, "a null pointer with a size that is not zero");
        return;
    }
    if (type == TL_TYPE_TEXT && !tl_is_utf8(data, size)) {
        if (stored == TL_TYPE_TEXT && !out->host->retype(out, TL_TYPE_BYTES))
            return;
        type = TL_TYPE_BYTES;
    }
    out->has_opaque_bytes |= type != TL_TYPE_TEXT;
    if (tag)
        at = tli_head_encode(at, TLI_TAG, tag);
    at = tli_head_encode(at, type == TL_TYPE_TEXT ? TLI_TEXT : TLI_BYTES, size);
    tli_copy_numbers(at, data, size, swap);
    tli_out_leave(out, at + size);
}

void tl_put_text(tl_out *out, const char *text, size_t size)
{
    put_string(out, TL_TYPE_TEXT, 0, text, size, 1);
}

void tli_put_utf8(tl_out *out, const char *text, size_t size)
{
    if (tl_is_utf8(text, size))
        tl_put_text(out, text, size);
    else
        tli_fail(out->error, TL_ERR_TYPE, "text that is not UTF-8");
}

void tl_put_string(tl_out *out, const char *text)
{
    tl_put_text(out, text, text ? strlen(text) : 0);
}

void tl_put_bytes(tl_out *out, const void *data, size_t size)
{
    put_string(out, TL_TYPE_BYTES, 0, data, size, 1);
}

void tl_put_packed(tl_out *out, tl_element element, const void *numbers, size_t count)
{
    size_t size = tl_element_size(element);
    if (size)
        put_string(out, TL_TYPE_PACKED, tli_element_tag(element), numbers,
                   count > SIZE_MAX / size ? SIZE_MAX : count * size, size);
    else if (out)
        tli_fail(out->error, TL_ERR_USAGE, "%d is no tl_element", (int)element);
}

void tli_put_stored_numbers(tl_out *out, tl_element element, const void *numbers, size_t size)
{
    put_string(out, TL_TYPE_PACKED, tli_element_tag(element), numbers, size, 1);
}

void tli_put_name(tl_out *out, tl_text name)
{
    tl_type stored;
    uint64_t number;
    uint8_t *at = begin(out, TL_TYPE_NAME, 0, &stored);
    if (!at || !out->host->name(out, name, &number))
        return;
    if (stored == TL_TYPE_ANY)
        at = tli_head_encode(at, TLI_TAG, TLI_TAG_NAME);
    tli_out_leave(out, tli_head_encode(at, TLI_UNSIGNED, number));
}

static bool is_given(tl_out *out, const char *name)
{
    return out && (name || misuse(out, "a null name"));
}

void tl_put_name(tl_out *out, const char *name)
{
    if (is_given(out, name))
        tli_put_name(out, (tl_text){name, strlen(name)});
}

void tl_put_reference(tl_out *out, tl_type type, uint64_t id)
{
    if (out && !tli_is_reference(type))
        misuse(out, "tl_put_reference takes one of the four reference types");
    tl_type stored;
    uint8_t *at = begin(out, type, 0, &stored);
    if (!at || (id && !out->host->reference(out, type, id)))
        return;
    if (stored == TL_TYPE_ANY)
        at = tli_head_encode(at, TLI_TAG, tli_reference_tag(type));
    tli_out_leave(out, tli_head_encode(at, TLI_UNSIGNED, id));
}

void tl_put_link(tl_out *out, uint64_t id)
{
    tl_put_reference(out, TL_TYPE_LINK, id);
}

void tl_put_need(tl_out *out, uint64_t id)
{
    tl_put_reference(out, TL_TYPE_NEED, id);
}

static bool leave_out_the_rest(tl_out *out)
{
    while (out->field < out->field_count && !tli_failed(out->error))
        tl_put_absent(out);
    return !tli_failed(out->error);
}

void tli_put_key(tl_out *out, tl_text name)
{
    if (!usable(out))
        return;
    tli_container *open = tli_out_innermost(out);
    if (open ? open->type != TL_TYPE_STRUCT : !out->host) {
        misuse(out, "tl_put_key belongs in a node or a struct; a map's keys are values");
    } else if (open ? open->count % 2 : out->has_key) {
        misuse(out, "a key has no value");
    } else if (open) {
        uint64_t number;
        uint8_t *at = tli_out_grow(out, 0);
        if (at && out->host->name(out, name, &number))
            tli_out_leave(out, tli_head_encode(at, TLI_UNSIGNED, number));
    } else if (leave_out_the_rest(out)) {

        out->has_key = TLI_RESERVE(out->memory, &out->key, name.size + 1);
        if (out->has_key)
            memcpy(out->key.items, name.data, name.size + 1);
    }
}

tl_out *tl_put_key(tl_out *out, const char *name)
{
    if (is_given(out, name))
        tli_put_key(out, (tl_text){name, strlen(name)});
    return out;
}

static void begin_container(tl_out *out, tl_type type, uint64_t tag)
{
    tl_type stored;
    uint8_t *at = begin(out, type, 0, &stored);
    if (!at)
        return;
    if (type == TL_TYPE_STRUCT || type == TL_TYPE_TAG)
        at = tli_head_encode(at, TLI_TAG, tag);
    /* One byte is set aside for the count, which is all that most need. */
    tli_out_open(out, type, at + (type != TL_TYPE_TAG));
}

void tl_put_begin_list(tl_out *out)
{
    begin_container(out, TL_TYPE_LIST, 0);
}

void tl_put_begin_map(tl_out *out)
{
    begin_container(out, TL_TYPE_MAP, 0);
}

void tl_put_begin_struct(tl_out *out)
{
    begin_container(out, TL_TYPE_STRUCT, TLI_TAG_STRUCT);
}

void tl_put_begin_tag(tl_out *out, uint64_t tag)
{
    if (out && tli_tag_type(tag) != TL_TYPE_TAG)
        tli_fail(out->error, TL_ERR_USAGE,
                 "tag %" PRIu64 " marks a %s; write it as that, not as a tag", tag,
                 tl_type_name(tli_tag_type(tag)));
    begin_container(out, TL_TYPE_TAG, tag);
}

void tli_out_close(tl_out *out)
{
    const tli_container *open = &out->open.items[--out->open.count];
    uint8_t *end = tli_out_reserve(out, 0);
    if (end && open->type != TL_TYPE_TAG) {
        uint8_t head[TLI_LONGEST_HEAD];
        bool is_list = open->type == TL_TYPE_LIST;
        uint8_t *last = tli_head_write(head, is_list ? TLI_LIST : TLI_MAP, open->count >> !is_list);
        size_t extra = (size_t)(last - head) - 1;
        uint8_t *at = out->bytes.items + open->head;
        *at++ = *head;
        if (extra) {
            memmove(at + extra, at, (size_t)(end - at));
            memcpy(at, head + 1, extra);
            end += extra;
        }
    }
    if (end)
        tli_out_leave(out, end);
}

void tl_put_end(tl_out *out)
{
    if (!usable(out))
        return;
    const tli_container *open = tli_out_innermost(out);
    if (!open)
        misuse(out, "tl_put_end with nothing open");
    else if (open->by_visit)
        misuse(out, "tl_put_end does not match what is open; use tl_visit_end");
    else if (open->type == TL_TYPE_TAG && open->count == 0)
        misuse(out, "a tag takes one value");
    else if (open->type != TL_TYPE_TAG && open->type != TL_TYPE_LIST && open->count % 2)
        misuse(out, "a key has no value");
    else
        tli_out_close(out);
}

bool tli_out_complete(tl_out *out)
{
    if (out->open.count)
        return misuse(out, "a container is still open; close it with tl_put_end");
    if (out->has_key)
        return misuse(out, "a key has no value");
    return leave_out_the_rest(out);
}
