#include "cbor/scan.h"

#include "base/utf8.h"

static bool malformed(const tli_scanner *scanner, const char *problem)
{
    return tli_fail(scanner->error, TL_ERR_MALFORMED, "%s", problem);
}

static bool read_token(const tli_scanner *scanner, const uint8_t *at, const uint8_t *end,
                       tli_head *token)
{
    const char *problem =
        scanner->general ? tli_head_decode(at, end, token) : tli_head_read(at, end, token);
    if (problem)
        return malformed(scanner, problem);
    if (token->indefinite)
        return malformed(scanner, "an indefinite length or a break");
    if (token->major == TLI_TEXT &&
        !tl_is_utf8(token->next - token->argument, (size_t)token->argument))
        return malformed(scanner, "text that is not UTF-8");
    return true;
}

const uint8_t *tli_scan_head(const tli_scanner *scanner, tli_major major, const char *what,
                             const uint8_t *at, const uint8_t *end, uint64_t *argument)
{
    tli_head token;
    if (!read_token(scanner, at, end, &token))
        return NULL;
    if (token.major != major) {
        tli_fail(scanner->error, TL_ERR_MALFORMED, "%s is of the wrong CBOR type", what);
        return NULL;
    }
    *argument = token.argument;
    return token.next;
}

bool tli_scan_name(const tli_scanner *scanner, uint64_t number)
{
    return (number < scanner->names->count && scanner->names->items[number].data) ||
           tli_fail(scanner->error, TL_ERR_MALFORMED, "name %" PRIu64 " is not declared", number);
}

static bool add_reference(const tli_scanner *scanner, tl_type type, uint64_t id)
{
    tli_references *references = scanner->references;
    if (id && !scanner->memory && references->count == references->capacity)
        return tli_fail(scanner->error, TL_ERR_MEMORY, "no room for references");
    return !id || TLI_PUSH(scanner->memory, references, (tl_reference){id, scanner->field, type});
}

/* Reads the content of one of the tags that the format gives a meaning, into `*token`. */
static bool scan_tagged(const tli_scanner *scanner, tl_type type, const uint8_t *end,
                        tli_head *token)
{
    uint64_t tag = token->argument;
    if (type == TL_TYPE_UNDEFINED || (type != TL_TYPE_PACKED && !scanner->names))
        return tli_fail(scanner->error, TL_ERR_MALFORMED, "tag %" PRIu64 " is out of place", tag);
    token->major = type == TL_TYPE_PACKED   ? TLI_BYTES
                   : type == TL_TYPE_STRUCT ? TLI_MAP
                                            : TLI_UNSIGNED;
    token->next =
        tli_scan_head(scanner, token->major, "a tag's content", token->next, end, &token->argument);
    if (!token->next)
        return false;
    if (type == TL_TYPE_PACKED)
        return token->argument % tl_element_size(tli_tag_element(tag)) == 0 ||
               malformed(scanner, "a packed array ends inside a number");
    if (type == TL_TYPE_NAME)
        return tli_scan_name(scanner, token->argument);
    return type == TL_TYPE_STRUCT || add_reference(scanner, type, token->argument);
}

const uint8_t *tli_scan_value(const tli_scanner *scanner, const uint8_t *at, const uint8_t *end)
{
    struct {
        unsigned left : 31; /* Records are under 2^30 bytes, so a map's items fit. */
        unsigned is_struct : 1;
    } outer[TLI_MAX_NESTING], open = {1, 0};
    size_t nesting = 0;
    while (open.left > 0) {
        tli_head token;
        if (!read_token(scanner, at, end, &token))
            return NULL;
        bool is_key = open.is_struct && open.left % 2 == 0;
        open.left--;
        tl_type tagged = token.major == TLI_TAG ? tli_tag_type(token.argument) : TL_TYPE_TAG;
        bool valid = true;
        if (is_key)
            valid = token.major == TLI_UNSIGNED ? tli_scan_name(scanner, token.argument)
                                                : malformed(scanner, "a struct's key is no name");
        else if (tagged != TL_TYPE_TAG)
            valid = scan_tagged(scanner, tagged, end, &token);
        if (!valid)
            return NULL;
        at = token.next;

        if (token.major >= TLI_LIST && token.major <= TLI_TAG) {
            if (nesting == scanner->nesting) {
                tli_fail_limit(scanner->error, "a value's nesting", "nesting", scanner->nesting);
                return NULL;
            }
            uint64_t items =
                token.major == TLI_TAG ? 1 : token.argument << (token.major == TLI_MAP);
            outer[nesting++] = open;
            open.left = TLI_MIN(items, INT32_MAX - 1) & INT32_MAX;
            open.is_struct = tagged == TL_TYPE_STRUCT;
        }
        while (open.left == 0 && nesting > 0)
            open = outer[--nesting];
    }
    return at;
}

static bool has_type(const tli_head *token, uint8_t initial, tl_type type)
{
    switch (type) {
    case TL_TYPE_BOOL:
        return initial == TLI_FALSE || initial == TLI_TRUE;
    case TL_TYPE_INT:
        return token->major <= TLI_NEGATIVE && token->argument <= INT64_MAX;
    case TL_TYPE_F32:
        return initial == TLI_F32;
    case TL_TYPE_F64:
        return initial == TLI_F64;
    case TL_TYPE_TEXT:
        return token->major == TLI_TEXT;
    case TL_TYPE_BYTES:
        return token->major == TLI_BYTES;
    default:
        return token->major == TLI_UNSIGNED;
    }
}

const uint8_t *tli_scan_field(const tli_scanner *scanner, tl_type type, const uint8_t *at,
                              const uint8_t *end, tli_head *token)
{
    if (!read_token(scanner, at, end, token))
        return NULL;
    if (*at == TLI_UNDEFINED)
        return token->next;
    if (type == TL_TYPE_ANY) {
        bool undefined = token->major == TLI_TAG && token->argument == TLI_TAG_UNDEFINED &&
                         token->next < end && *token->next == TLI_NULL;
        return undefined ? token->next + 1 : tli_scan_value(scanner, at, end);
    }
    bool valid = has_type(token, *at, type) ||
                 tli_fail(scanner->error, TL_ERR_MALFORMED,
                          "the value is not of its layout's type, %s", tl_type_name(type));
    if (valid && type == TL_TYPE_NAME)
        valid = tli_scan_name(scanner, token->argument);
    else if (valid && tli_is_reference(type))
        valid = add_reference(scanner, type, token->argument);
    return valid ? token->next : NULL;
}
