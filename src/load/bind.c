#include "load/bind.h"

typedef struct binder {
    const tli_binding *binding;
    const tli_pattern *pattern;
    tli_plan *plan;
    uint32_t field;
    uint32_t pass; /* Bytes since the last move. */
    bool in_array;
    bool needs_path; /* Something inside the field does. */
} binder;

static const tli_token anything = {.form = TLI_FORM_ANY};

static void add_move(binder *bind, tli_move move)
{
    move.pass = bind->pass;
    move.field = bind->field;
    bind->pass = 0;
    (void)TLI_PUSH(bind->binding->memory, &bind->plan->moves, move);
}

static const tli_token *token_at(const binder *bind, uint16_t n)
{
    return tli_pattern_token(bind->pattern, n);
}

static void skip(binder *bind, const tli_token *token)
{
    if (token->form == TLI_FORM_FIXED)
        bind->pass += (uint32_t)token->size + token->hole;
    else
        add_move(bind, (tli_move){.code = TLI_MOVE_SKIP});
}

static void bind_value(binder *bind, const tli_token *token, tli_move move);

/* False, with nothing added, if the members need a closer look in every node. */
static bool bind_struct(binder *bind, const tli_token *token, tli_move move)
{
    const tl_field *table = move.op->field;
    uint32_t members[TLI_MOST_MEMBERS];
    size_t count = 0;
    for (const tli_token *key = token_at(bind, token->first); key;
         key = token_at(bind, token_at(bind, key->next)->next), count++) {
        tl_text name = bind->binding->names->items[tli_head_at(key->bytes).argument];
        members[count] = (uint32_t)tli_find_field(table->fields, table->field_count, name);
        bool is_known = members[count] < table->field_count;
        if (!is_known && !bind->binding->skips_unknown && !tli_class_retired(bind->plan->of, name))
            return false;
        for (size_t i = 0; is_known && i < count; i++)
            if (members[i] == members[count])
                return false;
    }
    bind->pass += token->size;
    const tli_token *key = token_at(bind, token->first);
    for (size_t i = 0; i < count; i++, key = token_at(bind, token_at(bind, key->next)->next)) {
        const tli_op *op = &move.op->members[members[i]];
        bind->pass += key->size;
        if (members[i] == table->field_count)
            skip(bind, token_at(bind, key->next));
        else
            bind_value(
                bind, token_at(bind, key->next),
                (tli_move){.code = op->code, .offset = move.offset + op->field->offset, .op = op});
    }
    return true;
}

static void bind_list(binder *bind, const tli_token *token, tli_move move)
{
    const tl_field *field = move.op->field;
    const tli_token *item = token_at(bind, token->first);
    tli_move each = {.code = move.op->item_code, .op = move.op};
    bool in_array = bind->in_array;
    bind->in_array = true;
    if (token->form == TLI_FORM_TUPLE && !field->count_type && token->count <= field->count &&
        !in_array) {
        bind->pass += token->size;
        for (size_t i = 0; i < token->count; i++) {
            each.offset = move.offset + i * field->size;
            bind_value(bind, item, each);
        }
    } else {
        size_t first = bind->plan->moves.count + 1;
        move.code = TLI_MOVE_LIST;
        add_move(bind, move);
        bind_value(bind, item, each);
        add_move(bind, (tli_move){.code = TLI_MOVE_END});
        if (!tli_failed(bind->binding->memory->error))
            bind->plan->moves.items[first - 1].size = (uint32_t)(bind->plan->moves.count - first);
    }
    bind->in_array = in_array;
}

/* Whether the token's hole holds just what the memory does, so that nothing in it can be wrong. */
static bool is_word(const tli_token *token, unsigned code)
{
    return code == TL_F32 ? token->type == TL_TYPE_F32
                          : code == TL_U32 && token->type == TL_TYPE_INT && token->mask == 0xff &&
                                token->bytes[0] == 26;
}

static bool is_whole_array(const tli_token *token, const tli_op *op)
{
    return token->type == TL_TYPE_PACKED && !op->field->count_type &&
           tli_tag_element(token->bytes[token->tag_size - 1]) == op->item_code &&
           token->hole <= op->field->count * op->field->size;
}

/* `move` would load the value whatever it is. This adds something quicker if the token allows. */
static void bind_value(binder *bind, const tli_token *token, tli_move move)
{
    bool is_array = move.code == TLI_CODE_ARRAY;
    if (token->form == TLI_FORM_FIXED &&
        (is_array ? is_whole_array(token, move.op) : is_word(token, move.code))) {
        skip(bind, token);
        move.code = is_array ? TLI_MOVE_NUMBERS : TLI_MOVE_WORD;
        move.size = token->hole;
        add_move(bind, move);
    } else if (is_array && token->type == TL_TYPE_LIST && token->first &&
               token->form != TLI_FORM_ANY && !move.op->field->on_link) {
        bind_list(bind, token, move);
    } else if (token->form != TLI_FORM_STRUCT || move.code != TLI_CODE_STRUCT ||
               !bind_struct(bind, token, move)) {
        bind->needs_path |= move.op->item_code >= TLI_CODE_LINK;
        add_move(bind, move);
    }
}

static void bind_field(binder *bind, const tli_token *token, const tli_op *op, tl_type declared)
{
    tli_move whole = {.code = op->code,
                      .declared = (uint8_t)declared,
                      .offset = op->base + op->field->offset,
                      .op = op};
    size_t first = bind->plan->moves.count;
    uint32_t pass = bind->pass;
    bind->needs_path = false;
    bind_value(bind, token, whole);
    if (bind->needs_path && bind->binding->follows_paths) {
        bind->plan->moves.count = first;
        bind->pass = pass;
        add_move(bind, whole);
    }
}

bool tli_bind(const tli_binding *binding, tli_plan *plan, const tli_layout *layout)
{
    binder bind = {.binding = binding,
                   .pattern = layout->stencil ? &layout->stencil->pattern : NULL,
                   .plan = plan};
    size_t end = layout->shape.field_count;
    while (end > 0 && !plan->matches[end - 1].op && end - 1 != plan->first_unknown)
        end--;
    plan->moves.count = 0;
    plan->lessons = layout->lessons;
    for (const tli_token *token = &anything; plan->has_table && bind.field < end; bind.field++) {
        if (bind.pattern)
            token = token_at(&bind, bind.field ? token->next : bind.pattern->first);
        if (bind.field == plan->first_unknown)
            add_move(&bind, (tli_move){.code = TLI_MOVE_MARK});
        if (plan->matches[bind.field].op)
            bind_field(&bind, token, plan->matches[bind.field].op,
                       layout->shape.fields[bind.field].type);
        else if (bind.field + 1 < end)
            skip(&bind, token);
    }
    if (plan->has_table)
        add_move(&bind, (tli_move){.code = TLI_MOVE_END});
    return !tli_failed(binding->memory->error);
}
