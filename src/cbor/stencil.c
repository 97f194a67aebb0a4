#include "cbor/stencil.h"

/* ---- Compiling ---- */

enum {
    LONGEST_RUN = 60000
}; /* Its holes' offsets fit, with one more token. */

typedef struct compiler {
    tli_memory *memory;
    tli_stencil *stencil;
    tli_run run; /* The one being added to. */
    uint32_t field;
} compiler;

static bool add_byte(compiler *compile, uint8_t bits, uint8_t mask)
{
    tli_stencil *stencil = compile->stencil;
    size_t index = compile->run.size++ % sizeof stencil->blocks.items->bits;
    if (index == 0 && !TLI_PUSH(compile->memory, &stencil->blocks, (tli_mask_block){{0}, {0}}))
        return false;
    stencil->blocks.items[stencil->blocks.count - 1].bits[index] = bits & mask;
    stencil->blocks.items[stencil->blocks.count - 1].mask[index] = mask;
    return compile->run.size < LONGEST_RUN;
}

static bool add_bytes(compiler *compile, const tli_token *token, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (!add_byte(compile, token->bytes[i], i + 1 == token->size ? token->mask : 0xff))
            return false;
    return true;
}

static bool add_hole(compiler *compile, const tli_token *token)
{
    if (token->type == TL_TYPE_NAME || tli_is_reference(token->type)) {
        tli_hole hole = {compile->field, token->type, (uint16_t)(compile->run.size - !token->hole),
                         (uint8_t)(64 - 8 * TLI_MAX(token->hole, 1))};
        compile->run.hole_count++;
        if (!TLI_PUSH(compile->memory, &compile->stencil->holes, hole))
            return false;
    }

    for (size_t i = 0; i < token->hole; i++)
        if (!add_byte(compile, 0, i == 0 && !token->is_full ? 0x80 : 0))
            return false;
    return true;
}

/* Ends the run, which is followed by `token` unless that is null. */
static bool end_run(compiler *compile, const tli_token *token, tl_type declared, unsigned nesting)
{
    tli_run run = compile->run;
    compile->run = (tli_run){0};
    if (token) {
        bool packed = token->type == TL_TYPE_PACKED;
        run.unit =
            packed ? (uint8_t)tl_element_size(tli_tag_element(token->bytes[token->tag_size - 1]))
                   : 1;
        run.form = token->form;
        run.type = token->type;
        run.declared = (uint8_t)declared;
        run.nesting = (uint8_t)nesting;
        run.field = compile->field;
    }
    return TLI_PUSH(compile->memory, &compile->stencil->holes, (tli_hole){0}) &&
           TLI_PUSH(compile->memory, &compile->stencil->runs, run);
}

static bool add_token(compiler *compile, const tli_token *token, tl_type declared, unsigned nesting,
                      bool in_list);

static bool add_items(compiler *compile, const tli_token *container, unsigned nesting, bool in_list)
{
    const tli_pattern *pattern = &compile->stencil->pattern;
    const tli_token *item = tli_pattern_token(pattern, container->first);
    while (item && add_token(compile, item, TL_TYPE_ABSENT, nesting + 1, in_list))
        item = tli_pattern_token(pattern, item->next);
    return !item;
}

static bool add_cases(compiler *compile, const tli_token *choice, unsigned nesting, bool in_list)
{
    tli_stencil *stencil = compile->stencil;
    for (const tli_token *key = tli_pattern_token(&stencil->pattern, choice->first); key;) {
        const tli_token *value = tli_pattern_token(&stencil->pattern, key->next);
        size_t first = stencil->runs.count;
        if (!add_token(compile, value, TL_TYPE_ABSENT, nesting + 1, in_list) ||
            !end_run(compile, NULL, TL_TYPE_ABSENT, 0))
            return false;
        stencil->runs.items[first].key = (uint32_t)tli_head_at(key->bytes).argument;
        stencil->runs.items[first].case_runs = (uint32_t)(stencil->runs.count - first);
        key = tli_pattern_token(&stencil->pattern, value->next);
    }
    return true;
}

/* A tuple is spelt out, unless it is in another, where that would multiply. */
static bool add_token(compiler *compile, const tli_token *token, tl_type declared, unsigned nesting,
                      bool in_list)
{
    tli_token varying = *token;
    if (token->form == TLI_FORM_FIXED)
        return add_bytes(compile, token, token->size) && add_hole(compile, token);
    if (token->form == TLI_FORM_STRUCT)
        return add_bytes(compile, token, token->size) &&
               add_items(compile, token, nesting, in_list);
    if (token->form == TLI_FORM_TUPLE && !in_list) {
        bool good = add_bytes(compile, token, token->size);
        for (size_t i = 0; good && i < token->count; i++)
            good = add_items(compile, token, nesting, true);
        return good;
    }
    varying.form = token->form == TLI_FORM_TUPLE ? TLI_FORM_LIST : token->form;
    if (!add_bytes(compile, token,
                   token->form == TLI_FORM_ANY      ? 0
                   : token->form == TLI_FORM_CHOICE ? token->size
                                                    : token->tag_size) ||
        !end_run(compile, &varying, declared, nesting))
        return false;
    size_t first = compile->stencil->runs.count;
    if (token->form == TLI_FORM_CHOICE && !add_cases(compile, token, nesting, in_list))
        return false;
    if (varying.form == TLI_FORM_LIST && token->first &&
        !(add_items(compile, token, nesting, true) && end_run(compile, NULL, TL_TYPE_ABSENT, 0)))
        return false;
    compile->stencil->runs.items[first - 1].item_runs =
        (uint32_t)(compile->stencil->runs.count - first);
    return true;
}

bool tli_stencil_learn(tli_memory *memory, tli_stencil *stencil, const tl_layout *layout,
                       const uint8_t *at)
{
    compiler compile = {.memory = memory, .stencil = stencil};
    const tli_pattern *pattern = &stencil->pattern;
    stencil->runs.count = stencil->blocks.count = stencil->holes.count = 0;
    if (!tli_pattern_learn(memory, &stencil->pattern, layout, at))
        return false;
    for (const tli_token *token = tli_pattern_token(pattern, pattern->first); token;
         token = tli_pattern_token(pattern, token->next), compile.field++)
        if (!add_token(&compile, token, layout->fields[compile.field].type, 0, false))
            return false;
    if (!end_run(&compile, NULL, TL_TYPE_ABSENT, 0))
        return false;

    size_t blocks = 0;
    size_t holes = 0;
    for (tli_run *run = stencil->runs.items; run < stencil->runs.items + stencil->runs.count;
         run++) {
        run->blocks = run->size ? stencil->blocks.items + blocks : NULL;
        run->holes = stencil->holes.items + holes;
        blocks += (run->size + sizeof run->blocks->bits - 1) / sizeof run->blocks->bits;
        holes += run->hole_count + 1;
    }
    return true;
}

void tli_stencil_release(tli_memory *memory, tli_stencil *stencil)
{
    TLI_ARRAY_RELEASE(memory, &stencil->pattern.tokens);
    TLI_ARRAY_RELEASE(memory, &stencil->runs);
    TLI_ARRAY_RELEASE(memory, &stencil->blocks);
    TLI_ARRAY_RELEASE(memory, &stencil->holes);
}

/* ---- Matching ---- */

TLI_INLINE const uint8_t *match_number(tli_scanner *scanner, const tli_run *run, const uint8_t *at,
                                       const uint8_t *end)
{
    bool is_signed = run->type == TL_TYPE_INT && run->declared != TL_TYPE_UINT;
    if (!tli_is_major(is_signed ? *at & 0xdf : *at, TLI_UNSIGNED))
        return NULL;
    uint64_t number = tli_argument_read(&at);
    bool valid = run->type == TL_TYPE_INT ? number <= INT64_MAX || run->declared != TL_TYPE_INT
                 : run->type == TL_TYPE_NAME
                     ? number < scanner->names->count
                     : tli_scan_reference(scanner, (tl_reference){number, run->field, run->type});
    return valid && at <= end ? at : NULL;
}

/* A length or a count, which cannot be more than the bytes left. */
TLI_INLINE const uint8_t *match_count(tli_major major, const uint8_t *at, const uint8_t *end,
                                      size_t *count)
{
    if (!tli_is_major(*at, major))
        return NULL;
    uint64_t argument = tli_argument_read(&at);
    *count = (size_t)argument;
    return at <= end && argument <= (size_t)(end - at) ? at : NULL;
}

TLI_INLINE const uint8_t *match_string(const tli_run *run, const uint8_t *at, const uint8_t *end)
{
    size_t size = 0;
    bool is_text = run->type == TL_TYPE_TEXT;
    at = match_count(is_text ? TLI_TEXT : TLI_BYTES, at, end, &size);
    return at && (is_text ? tli_is_utf8_padded(at, size) : !(size & (run->unit - 1U))) ? at + size
                                                                                       : NULL;
}

static const uint8_t *match_list(tli_scanner *scanner, const tli_run *run, const uint8_t *at,
                                 const uint8_t *end)
{
    size_t count = 0;
    at = match_count(run->type == TL_TYPE_MAP ? TLI_MAP : TLI_LIST, at, end, &count);
    const tli_run *item = run + 1;
    if (at && run->item_runs == 1 && item->size == 1 && !item->hole_count) { /* Such as bools. */
        uint8_t differing = 0;
        for (size_t i = 0; i < count; i++)
            differing |= (at[i] & item->blocks->mask[0]) ^ item->blocks->bits[0];
        return differing ? NULL : at + count;
    }
    for (; at && count > 0; count--)
        at = run->item_runs ? tli_stencil_match(scanner, item, at, end) : NULL;
    return at;
}

static const uint8_t *match_choice(tli_scanner *scanner, const tli_run *run, const uint8_t *at,
                                   const uint8_t *end)
{
    uint64_t key = tli_is_major(*at, TLI_UNSIGNED) ? tli_argument_read(&at) : UINT64_MAX;
    for (const tli_run *each = run + 1; each <= run + run->item_runs; each += each->case_runs)
        if (each->key == key)
            return tli_stencil_match(scanner, each, at, end);
    return NULL;
}

const uint8_t *tli_match_varying(tli_scanner *scanner, const tli_run *run, const uint8_t *at,
                                 const uint8_t *end)
{
    do {
        if (run->form == TLI_FORM_NUMBER) {
            at = match_number(scanner, run, at, end);
        } else if (run->form == TLI_FORM_STRING) {
            at = match_string(run, at, end);
        } else if (run->form == TLI_FORM_LIST) {
            unsigned few = *at ^ (unsigned)(run->type == TL_TYPE_MAP ? TLI_MAP : TLI_LIST) << 5;
            at = at >= end || few > (run->item_runs != 0) ? match_list(scanner, run, at, end)
                 : few ? tli_stencil_match(scanner, run + 1, at + 1, end)
                       : at + 1;
            run += run->item_runs;
        } else if (run->form == TLI_FORM_CHOICE) {
            at = match_choice(scanner, run, at, end);
            run += run->item_runs;
        } else {
            scanner->field = run->field;
            at = run->declared ? tli_scan_field(scanner, run->declared, at, end)
                               : tli_scan_value(scanner, run->nesting, at, end);
        }
        if ((++run)->size && at)
            at = tli_match_fixed(scanner, run, at, end);
    } while (at && run->form != TLI_FORM_FIXED);
    return at;
}
