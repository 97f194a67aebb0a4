/* Copying whole values into an out: from another file, or from free-form CBOR. */
#include "cbor/out.h"

typedef struct copier {
    tl_out *out;
    const uint8_t *at;
    const uint8_t *end;
    const tli_names *names; /* Null for free-form CBOR. */
    tli_id_map *map;
    void *context;
} copier;

static bool refuse(const copier *copy, const char *problem)
{
    return tli_fail(copy->out->error, TL_ERR_MALFORMED, "free-form CBOR: %s", problem);
}

static bool next_head(copier *copy, tli_head *head)
{
    bool is_checked = copy->names && tli_head_read(copy->at, copy->end, head);
    const char *problem = is_checked ? NULL : tli_head_decode(copy->at, copy->end, head);
    copy->at = head->next;
    return !problem || refuse(copy, problem);
}

static void put_string(tl_out *out, tli_major major, tl_element element, const void *data,
                       size_t size)
{
    if (major == TLI_TEXT)
        tli_put_utf8(out, data, size);
    else if (!element)
        tl_put_bytes(out, data, size);
    else if (size % tl_element_size(element) == 0)
        tli_put_stored_numbers(out, element, data, size);
    else
        tli_fail(out->error, TL_ERR_MALFORMED, "a packed array ends inside a number");
}

/* Text, bytes or a packed array's numbers, whole or in pieces. */
static void copy_string(copier *copy, const tli_head *head, tl_element element)
{
    tl_out *out = copy->out;
    if (!head->indefinite) {
        put_string(out, head->major, element, head->next - head->argument, (size_t)head->argument);
        return;
    }
    tli_bytes joined = {0};
    tli_head piece;
    while (next_head(copy, &piece) && piece.major != TLI_BREAK) {
        bool fits = (piece.major == head->major && !piece.indefinite) ||
                    refuse(copy, "a string has a piece of another type");
        if (!fits || !tli_bytes_append(out->memory, &joined, piece.next - piece.argument,
                                       (size_t)piece.argument))
            break;
    }
    put_string(out, head->major, element, joined.items, joined.count);
    TLI_ARRAY_RELEASE(out->memory, &joined);
}

/* The container that was just begun ends by itself after `items`. */
static void expect(tl_out *out, const tli_head *head, uint64_t items)
{
    if (!tli_failed(out->error) && !head->indefinite)
        out->open.items[out->open.count - 1].wanted = items;
}

static void put_reference(const copier *copy, tl_type type, uint64_t id)
{
    tl_put_reference(copy->out, type, id && copy->map ? copy->map(copy->context, id) : id);
}

static void copy_tagged(copier *copy, const tli_head *tag)
{
    tl_out *out = copy->out;
    tl_type type = tli_tag_type(tag->argument);
    if (type == TL_TYPE_TAG) {
        tl_put_begin_tag(out, tag->argument);
        expect(out, tag, 1);
        return;
    }
    tli_head content;
    if (!next_head(copy, &content))
        return;
    if (type == TL_TYPE_PACKED && content.major == TLI_BYTES) {
        copy_string(copy, &content, tli_tag_element(tag->argument));
    } else if (tli_is_reference(type) && content.major == TLI_UNSIGNED) {
        put_reference(copy, type, content.argument);
    } else if (type == TL_TYPE_NAME && copy->names) {
        tli_put_name(out, copy->names->items[content.argument]);
    } else if (type == TL_TYPE_STRUCT && copy->names) {
        tl_put_begin_struct(out);
        expect(out, &content, 2 * content.argument);
    } else {
        tli_fail(out->error, TL_ERR_MALFORMED,
                 "free-form CBOR: tag %" PRIu64
                 " marks a %s, and cannot be copied with this content",
                 tag->argument, tl_type_name(type));
    }
}

static void copy_head(copier *copy, const tli_head *head, uint8_t initial)
{
    tl_out *out = copy->out;
    switch (head->major) {
    case TLI_UNSIGNED:
        if (head->argument > INT64_MAX)
            tl_put_uint(out, head->argument);
        else
            tl_put_int(out, (int64_t)head->argument);
        break;
    case TLI_NEGATIVE:
        tli_put_negative(out, head->argument);
        break;
    case TLI_BYTES:
    case TLI_TEXT:
        copy_string(copy, head, (tl_element)0);
        break;
    case TLI_LIST:
        tl_put_begin_list(out);
        expect(out, head, head->argument);
        break;
    case TLI_MAP:
        tl_put_begin_map(out);
        expect(out, head, 2 * head->argument);
        break;
    case TLI_TAG:
        copy_tagged(copy, head);
        break;
    case TLI_FLOAT:
        tl_put_float_bits(out, tli_float_type(initial), head->argument);
        break;
    default:
        if (initial == TLI_NULL)
            tl_put_null(out);
        else if (initial == TLI_UNDEFINED)
            tli_put_undefined(out);
        else
            tl_put_bool(out, initial == TLI_TRUE);
    }
}

static bool may_break(const tli_container *open)
{
    return open && open->wanted == UINT64_MAX &&
           (open->type == TL_TYPE_LIST || open->count % 2 == 0);
}

/* The out's own stack of containers takes the place of recursion. */
static void copy_item(copier *copy)
{
    tl_out *out = copy->out;
    size_t outside = out->open.count;
    do {
        const tli_container *open =
            out->open.count > outside ? &out->open.items[out->open.count - 1] : NULL;
        const uint8_t *start = copy->at;
        tli_head head;
        bool ends = open && open->count == open->wanted;
        if (!ends && !next_head(copy, &head))
            return;
        if (ends || (head.major == TLI_BREAK && may_break(open)))
            tl_put_end(out);
        else if (head.major == TLI_BREAK)
            refuse(copy, "a break is out of place");
        else if (open && open->type == TL_TYPE_STRUCT && open->count % 2 == 0 && copy->names)
            tli_put_key(out, copy->names->items[head.argument]);
        else
            copy_head(copy, &head, *start);
    } while (out->open.count > outside && !tli_failed(out->error));
}

void tl_put_cbor(tl_out *out, const void *cbor, size_t size)
{
    if (!out || tli_failed(out->error))
        return;
    const uint8_t *start = cbor ? cbor : (const void *)"";
    copier copy = {.out = out, .at = start, .end = start + (cbor ? size : 0)};
    uint32_t field = out->field;
    bool has_key = out->has_key;
    copy_item(&copy);
    if (copy.at != copy.end && !tli_failed(out->error)) {
        out->field = field; /* Back to the field at fault. */
        out->has_key = has_key;
        refuse(&copy, "bytes follow the item");
    }
}

void tli_put_mapped(tl_out *out, tl_value value, tli_id_map *map, void *context)
{
    if (!out || tli_failed(out->error))
        return;
    const tli_scope *scope = value.private_scope;
    copier copy = {
        .out = out, .names = scope ? scope->names : NULL, .map = map, .context = context};
    /* In a typed field, the bytes alone do not tell these apart. */
    if (value.type == TL_TYPE_ABSENT) {
        tl_put_absent(out);
    } else if (value.type == TL_TYPE_UINT) {
        tl_put_uint(out, value.private_bits);
    } else if (value.type == TL_TYPE_NAME) {
        tli_put_name(out, tl_value_text(value));
    } else if (tli_is_reference(value.type)) {
        put_reference(&copy, value.type, value.private_bits);
    } else {
        tl_bytes cbor = tl_value_cbor(value);
        copy.at = cbor.data;
        copy.end = copy.at + cbor.size;
        copy_item(&copy);
    }
}

void tl_put_value(tl_out *out, tl_value value)
{
    tli_put_mapped(out, value, NULL, NULL);
}
