#include "cbor/pattern.h"

enum {
    MOST_TOKENS = 2048,
    MOST_CASES = 32,
    DEEPEST = 12,
    LONGEST_TUPLE = 16,
    LARGEST_HOLE = 256
};

typedef struct learner {
    tli_memory *memory;
    tli_pattern *pattern;
} learner;

/* Gives a token with a tag of `tag_size` at `at` the form that its last head has. */
static void describe_head(tli_token *token, const uint8_t *at, tli_head head)
{
    const uint8_t *content = at + token->tag_size;
    size_t size = token->tag_size + 1U;
    if (head.major == TLI_TEXT || (head.major == TLI_BYTES && head.argument > LARGEST_HOLE)) {
        token->form = TLI_FORM_STRING;
    } else if (head.major == TLI_BYTES) {
        size = (size_t)(head.next - at) - (size_t)head.argument;
    } else if (head.major == TLI_LIST || head.major == TLI_MAP) {
        size = (size_t)(head.next - at);
        token->count = (uint16_t)head.argument;
        token->form = token->type == TL_TYPE_STRUCT    ? TLI_FORM_STRUCT
                      : head.argument <= LONGEST_TUPLE ? TLI_FORM_TUPLE
                                                       : TLI_FORM_LIST;
    } else if (head.major <= TLI_NEGATIVE && head.next == content + 1) {
        /* No mask tells the arguments from 16 to 23 from the widths that come after them. */
        token->form = head.argument < 16 ? TLI_FORM_FIXED : TLI_FORM_NUMBER;
        token->mask = 0xf0;
    } else if (token->type == TL_TYPE_BOOL) {
        token->mask = 0xfe;
    }
    token->hole = token->form == TLI_FORM_FIXED ? (uint16_t)((size_t)(head.next - at) - size) : 0;
    token->size = (uint8_t)size;
    token->is_full = token->hole && (token->type != TL_TYPE_INT || at[size] > INT8_MAX);
}

/* The narrowest pattern of the value at `at`, without its items. */
static tli_token describe(const uint8_t *at, tl_type declared, unsigned depth)
{
    tli_head head = tli_head_at(at);
    tl_type type = tli_value_make(NULL, 0, declared, at, head.next).type;
    tli_token token = {.type = (uint8_t)type, .mask = 0xff};
    if (type == TL_TYPE_UINT || type == TL_TYPE_NEGATIVE)
        token.type = TL_TYPE_INT;
    if (head.major == TLI_TAG) {
        token.tag_size = (uint8_t)(head.next - at);
        head = tli_head_at(head.next);
    }
    describe_head(&token, at, head);
    if (type == TL_TYPE_ABSENT || type == TL_TYPE_UNDEFINED || type == TL_TYPE_TAG ||
        token.size > sizeof token.bytes || depth == DEEPEST ||
        (type == TL_TYPE_STRUCT && head.argument > TLI_MOST_MEMBERS))
        return (tli_token){.form = TLI_FORM_ANY};
    memcpy(token.bytes, at, token.size);
    return token;
}

/* Makes `*token` general enough for `other` too, but for their items. */
static void merge(tli_token *token, const tli_token *other)
{
    if (token->form == TLI_FORM_ANY || other->form == TLI_FORM_ANY || token->type != other->type ||
        token->tag_size != other->tag_size ||
        memcmp(token->bytes, other->bytes, token->tag_size) != 0) {
        token->form = TLI_FORM_ANY;
        return;
    }
    token->is_full |= other->is_full;
    size_t last = token->size - 1U;
    uint8_t differing = token->bytes[last] ^ other->bytes[last];
    if (token->type == TL_TYPE_INT) /* The sign. */
        token->mask &= (uint8_t) ~(differing & 0x20);
    if ((token->form == other->form || token->form == TLI_FORM_CHOICE) &&
        token->size == other->size && !(differing & token->mask) &&
        memcmp(token->bytes, other->bytes, last) == 0)
        return;
    if (token->type == TL_TYPE_LIST || token->type == TL_TYPE_MAP)
        token->form = TLI_FORM_LIST;
    else if (token->type == TL_TYPE_TEXT || token->type == TL_TYPE_BYTES ||
             token->type == TL_TYPE_PACKED)
        token->form = TLI_FORM_STRING;
    else
        token->form = token->type == TL_TYPE_STRUCT ? TLI_FORM_ANY : TLI_FORM_NUMBER;
}

/* The token after `before`, or else the first in `parent`, or else the first of all. If there is
 * none yet, `fresh` becomes it. Zero on failure. */
static uint16_t token_after(const learner *learn, uint16_t parent, uint16_t before, tli_token fresh)
{
    tli_pattern *pattern = learn->pattern;
    if (pattern->tokens.count == MOST_TOKENS || !TLI_RESERVE(learn->memory, &pattern->tokens, 1))
        return 0;
    uint16_t *link = before   ? &tli_pattern_token(pattern, before)->next
                     : parent ? &tli_pattern_token(pattern, parent)->first
                              : &pattern->first;
    if (!*link) {
        pattern->tokens.items[pattern->tokens.count++] = fresh;
        *link = (uint16_t)pattern->tokens.count;
    }
    return *link;
}

/* Like learn_value, for a key of struct `n`. One with a single member whose key varies is a union.
 */
static uint16_t learn_key(const learner *learn, uint16_t n, uint16_t before, const uint8_t **at)
{
    tli_pattern *pattern = learn->pattern;
    tli_head head = tli_head_at(*at);
    tli_token key = {.size = (uint8_t)(head.next - *at), .mask = 0xff};
    memcpy(key.bytes, *at, key.size);
    *at = head.next;
    for (unsigned cases = 1;; cases++) {
        uint16_t found = token_after(learn, n, before, key);
        const tli_token *known = tli_pattern_token(pattern, found);
        tli_token *holder = tli_pattern_token(pattern, n);
        if (!known || memcmp(known->bytes, key.bytes, key.size) == 0)
            return found;
        bool same = tli_head_at(known->bytes).argument == head.argument;
        bool has_room = same || tli_pattern_token(pattern, known->next)->next ||
                        (cases < MOST_CASES && pattern->tokens.count < MOST_TOKENS / 2);
        holder->form = holder->count == 1 && has_room ? TLI_FORM_CHOICE : TLI_FORM_ANY;
        if (same || holder->form == TLI_FORM_ANY)
            return found;
        before = known->next;
    }
}

/* Takes in the value at `*at` and moves past it. Returns its token, or zero on failure. */
static uint16_t learn_value(const learner *learn, uint16_t parent, uint16_t before,
                            const uint8_t **at, tl_type declared, unsigned depth)
{
    tli_token seen = describe(*at, declared, depth);
    uint16_t n = token_after(learn, parent, before, seen);
    if (!n)
        return 0;
    merge(tli_pattern_token(learn->pattern, n), &seen);
    tli_form form = tli_pattern_token(learn->pattern, n)->form;
    const uint8_t *item = *at + seen.tag_size;
    *at = tli_item_end(*at);
    if (form < TLI_FORM_STRUCT || form == TLI_FORM_ANY)
        return n;

    uint16_t last = 0;
    for (uint64_t left = tli_argument_read(&item); left > 0; left--) {
        if (form <= TLI_FORM_CHOICE) {
            if (!(last = learn_key(learn, n, last, &item)))
                return 0;
            if (tli_pattern_token(learn->pattern, n)->form == TLI_FORM_ANY)
                break;
        } else if (seen.type == TL_TYPE_LIST) {
            last = 0;
        } else if (!(last = learn_value(learn, n, 0, &item, TL_TYPE_ABSENT, depth + 1))) {
            return 0;
        }
        if (!(last = learn_value(learn, n, last, &item, TL_TYPE_ABSENT, depth + 1)))
            return 0;
    }
    return n;
}

bool tli_pattern_learn(tli_memory *memory, tli_pattern *pattern, const tl_layout *layout,
                       const uint8_t *at)
{
    learner learn = {memory, pattern};
    uint16_t last = 0;
    for (size_t i = 0; i < layout->field_count; i++)
        if (!(last = learn_value(&learn, 0, last, &at, layout->fields[i].type, 0)))
            return false;
    return true;
}
