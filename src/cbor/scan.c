#include "cbor/scan.h"

#include "base/utf8.h"

static bool malformed(const tli_scanner *scanner, const char *problem)
{
    return tli_fail(scanner->error, TL_ERR_MALFORMED, "%s", problem);
}

static TLI_NOINLINE tli_head decode_head(const tli_scanner *scanner, const uint8_t *at,
                                         const uint8_t *end)
{
    tli_head head;
    const char *problem = tli_head_decode(at, end, &head);
    if (!problem && head.indefinite)
        problem = "an indefinite length or a break";
    else if (!problem && head.major == TLI_TEXT &&
             !tl_is_utf8(head.next - head.argument, (size_t)head.argument))
        problem = "text that is not UTF-8";
    if (problem && !malformed(scanner, problem))
        head.next = NULL;
    return head;
}

TLI_INLINE bool read_head(const tli_scanner *scanner, const uint8_t *at, const uint8_t *end,
                          tli_head *head)
{
    if (scanner->inline_heads && tli_head_read(at, end, head) &&
        (head->major != TLI_TEXT ||
         tli_is_utf8_padded(head->next - head->argument, (size_t)head->argument)))
        return true;
    *head = decode_head(scanner, at, end);
    return head->next != NULL;
}

const uint8_t *tli_scan_head(const tli_scanner *scanner, tli_major major, const char *what,
                             const uint8_t *at, const uint8_t *end, uint64_t *argument)
{
    tli_head head;
    if (!read_head(scanner, at, end, &head))
        return NULL;
    *argument = head.argument;
    if (head.major == major)
        return head.next;
    tli_fail(scanner->error, TL_ERR_MALFORMED, "%s is of the wrong CBOR type", what);
    return NULL;
}

bool tli_scan_name(const tli_scanner *scanner, uint64_t number)
{
    return (number < scanner->names->count && scanner->names->items[number].data) ||
           tli_fail(scanner->error, TL_ERR_MALFORMED, "name %" PRIu64 " is not declared", number);
}

bool tli_scanner_grow(tli_scanner *scanner, size_t more)
{
    return scanner->memory ? TLI_RESERVE(scanner->memory, &scanner->references, more)
                           : tli_fail(scanner->error, TL_ERR_MEMORY, "no room for references");
}

/* Makes `*head`, one of the tags that the format gives a meaning, the head of its content. */
TLI_INLINE bool scan_tagged(tli_scanner *scanner, tl_type type, const uint8_t *end, tli_head *head)
{
    uint64_t tag = head->argument;
    if (type == TL_TYPE_UNDEFINED || (type != TL_TYPE_PACKED && !scanner->names))
        return tli_fail(scanner->error, TL_ERR_MALFORMED, "tag %" PRIu64 " is out of place", tag);
    if (!read_head(scanner, head->next, end, head))
        return false;
    if (head->major != (type == TL_TYPE_PACKED   ? TLI_BYTES
                        : type == TL_TYPE_STRUCT ? TLI_MAP
                                                 : TLI_UNSIGNED))
        return malformed(scanner, "a tag's content is of the wrong CBOR type");
    if (type == TL_TYPE_PACKED)
        return (head->argument & (tli_element_size(tli_tag_element(tag)) - 1)) == 0 ||
               malformed(scanner, "a packed array ends inside a number");
    if (type == TL_TYPE_NAME)
        return tli_scan_name(scanner, head->argument);
    return type == TL_TYPE_STRUCT ||
           tli_scan_reference(scanner, (tl_reference){head->argument, scanner->field, type});
}

const uint8_t *tli_scan_value(tli_scanner *scanner, size_t nesting, const uint8_t *at,
                              const uint8_t *end)
{
    /* Of each open container: its items or members left, doubled, plus one in a struct. Records
     * are under 2^30 bytes, so that fits. */
    uint32_t outer[TLI_MAX_NESTING];
    uint32_t open = 2;
    size_t depth = 0;
    do {
        tli_head head;
        if (open & 1) {
            if (!read_head(scanner, at, end, &head) ||
                !(head.major == TLI_UNSIGNED ? tli_scan_name(scanner, head.argument)
                                             : malformed(scanner, "a struct's key is no name")))
                return NULL;
            at = head.next;
        }
        if (!read_head(scanner, at, end, &head))
            return NULL;
        tl_type tagged = head.major == TLI_TAG ? tli_tag_type(head.argument) : TL_TYPE_TAG;
        if (tagged != TL_TYPE_TAG && !scan_tagged(scanner, tagged, end, &head))
            return NULL;
        at = head.next;
        open -= 2;
        if (head.major >= TLI_LIST && head.major <= TLI_TAG) {
            if (nesting + depth >= scanner->nesting) {
                tli_fail_limit(scanner->error, "a value's nesting", "nesting", scanner->nesting);
                return NULL;
            }
            uint32_t count =
                head.major == TLI_TAG ? 1 : (uint32_t)TLI_MIN(head.argument, INT32_MAX / 2);
            outer[depth++] = open;
            open =
                tagged == TL_TYPE_STRUCT ? 2 * count + 1 : count << (1 + (head.major == TLI_MAP));
        }
        while (open < 2 && depth > 0)
            open = outer[--depth];
    } while (open >= 2);
    return at;
}

static bool has_type(const tli_head *head, uint8_t initial, tl_type type)
{
    switch (type) {
    case TL_TYPE_BOOL:
        return initial == TLI_FALSE || initial == TLI_TRUE;
    case TL_TYPE_INT:
        return head->major <= TLI_NEGATIVE && head->argument <= INT64_MAX;
    case TL_TYPE_F32:
    case TL_TYPE_F64:
        return initial == (type == TL_TYPE_F32 ? TLI_F32 : TLI_F64);
    case TL_TYPE_TEXT:
    case TL_TYPE_BYTES:
        return head->major == (type == TL_TYPE_TEXT ? TLI_TEXT : TLI_BYTES);
    default:
        return head->major == TLI_UNSIGNED;
    }
}

const uint8_t *tli_scan_field(tli_scanner *scanner, tl_type type, const uint8_t *at,
                              const uint8_t *end)
{
    tli_head head;
    if (!read_head(scanner, at, end, &head))
        return NULL;
    if (*at == TLI_UNDEFINED)
        return head.next;
    if (type == TL_TYPE_ANY) {
        bool undefined = head.major == TLI_TAG && head.argument == TLI_TAG_UNDEFINED &&
                         head.next < end && *head.next == TLI_NULL;
        return undefined ? head.next + 1 : tli_scan_value(scanner, 0, at, end);
    }
    bool valid = has_type(&head, *at, type) ||
                 tli_fail(scanner->error, TL_ERR_MALFORMED,
                          "the value is not of its layout's type, %s", tl_type_name(type));
    if (valid && type == TL_TYPE_NAME)
        valid = tli_scan_name(scanner, head.argument);
    else if (valid && tli_is_reference(type))
        valid = tli_scan_reference(scanner, (tl_reference){head.argument, scanner->field, type});
    return valid ? head.next : NULL;
}
