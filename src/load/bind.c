#include "load/bind.h"

#include "load/names.h"

typedef struct binder {
    const tli_binding *binding;
    const tli_pattern *pattern;
    tli_plan *plan;
    uint32_t field;
    uint32_t pass; /* Bytes of the run so far. */
    bool in_array;
    bool may_keep; /* Something inside the field may be kept data. */
} binder;

static const tli_token anything = {.form = TLI_FORM_ANY};

/* One that ends the run. Returns the count of moves with it. */
static size_t add_move(binder *bind, tli_move move)
{
    move.start = bind->pass;
    move.field = bind->field;
    bind->pass = 0;
    (void)TLI_PUSH(bind->binding->memory, &bind->plan->moves, move);
    return bind->plan->moves.count;
}

/* Gives the move before `first` the size of all that follow it. */
static void close_moves(binder *bind, size_t first)
{
    if (!tli_failed(bind->binding->memory->error))
        bind->plan->moves.items[first - 1].size = (uint32_t)(bind->plan->moves.count - first);
}

/* Like holes are brought together, since a short loop for each kind is predicted far better than
 * one switch for all. */
static void sort_holes(tli_move *moves, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        tli_move move = moves[i];
        size_t to = i;
        for (; move.code > TLI_MOVE_END && to > 0 && moves[to - 1].code > move.code; to--)
            moves[to] = moves[to - 1];
        moves[to] = move;
    }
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
        move.code = TLI_MOVE_LIST;
        if (field->count_type == TL_ADAPTED && tli_adapter(field)->starts_empty)
            move.hole = TLI_LIST << 5;
        size_t first = add_move(bind, move);
        bool may_keep = bind->may_keep;
        bind->may_keep = false;
        bind_value(bind, item, each);
        if (move.hole && !bind->may_keep && !tli_failed(bind->binding->memory->error))
            bind->plan->moves.items[first - 1].shift = TLI_LIST << 5 | 1;
        bind->may_keep |= may_keep;
        add_move(bind, (tli_move){.code = TLI_MOVE_END});
        close_moves(bind, first);
    }
    bind->in_array = in_array;
}

/* A case that has gone, or has gained or lost its value, gets no moves. */
static void bind_union(binder *bind, const tli_token *token, tli_move move)
{
    const tl_field *table = move.op->field;
    move.code = TLI_MOVE_UNION;
    move.hole = token->size;
    size_t first = add_move(bind, move);
    for (const tli_token *key = token_at(bind, token->first); key;
         key = token_at(bind, token_at(bind, key->next)->next)) {
        const tli_token *value = token_at(bind, key->next);
        uint32_t name = (uint32_t)tli_head_at(key->bytes).argument;
        size_t index =
            tli_find_field(table->fields, table->field_count, bind->binding->names->items[name]);
        const tli_op *op = index < table->field_count ? &move.op->members[index] : NULL;
        bool may_be_null = value->form == TLI_FORM_ANY || value->type == TL_TYPE_NULL;
        bool is_empty = op && op->code == TLI_CODE_EMPTY;
        if (!op || (is_empty ? value->form == TLI_FORM_ANY || !may_be_null
                             : may_be_null && op->code != TLI_CODE_STRING &&
                                   op->code != TLI_CODE_CATALOG)) {
            bind->may_keep = true;
            continue;
        }
        size_t start = add_move(bind, (tli_move){.code = TLI_MOVE_CASE, .hole = name, .op = op});
        if (is_empty)
            skip(bind, value);
        else
            bind_value(bind, value,
                       (tli_move){.code = op->code,
                                  .offset = move.offset - table->offset + op->field->offset,
                                  .op = op});
        add_move(bind, (tli_move){.code = TLI_MOVE_END});
        close_moves(bind, start);
    }
    close_moves(bind, first);
}

/* The move that takes the number out of the token's hole, if every one that it can hold fits. */
static unsigned integer_move(const tli_token *token, const tl_field *field)
{
    bool may_be_negative = !(token->mask & 0x20) || token->bytes[0] >> 5 == TLI_NEGATIVE;
    size_t bits = token->hole ? 8U * token->hole - !token->is_full : 4;
    if (bits > 8 * field->size - (field->kind == TL_KIND_INT) ||
        (may_be_negative && (field->kind != TL_KIND_INT || !token->hole)))
        return 0;
    if (may_be_negative || TLI_MAX(token->hole, 1) != field->size)
        return TLI_MOVE_INTEGER;
    return field->size == 8 ? TLI_MOVE_64 : TLI_MOVE_8 + (unsigned)field->size / 2;
}

static tl_element element_of(const tli_token *packed)
{
    return tli_tag_element(packed->bytes[packed->tag_size - 1]);
}

/* The move for a token of fixed size, or zero if its values need a closer look. */
static unsigned hole_move(const tli_token *token, tli_move move)
{
    const tl_field *field = move.op->field;
    switch (token->type) {
    case TL_TYPE_BOOL:
        return move.code == TLI_CODE_BOOL ? TLI_MOVE_BOOL : 0;
    case TL_TYPE_INT:
        return move.code <= TL_I64 ? integer_move(token, field) : 0;
    case TL_TYPE_F32:
        return move.code == TL_F32 ? TLI_MOVE_32 : 0;
    case TL_TYPE_F64:
        return move.code == TL_F64 ? TLI_MOVE_64 : 0;
    case TL_TYPE_NAME:
        return move.code == TLI_CODE_ENUM || move.code == TLI_CODE_CATALOG ? TLI_MOVE_NAME : 0;
    case TL_TYPE_PACKED:
        if (move.code != TLI_CODE_ARRAY || field->count_type || move.op->item_code > TL_F64 ||
            !tli_widens(element_of(token), move.op->item_code) ||
            tli_element_count(element_of(token), token->hole) > field->count)
            return 0;
        return element_of(token) == move.op->item_code ? TLI_MOVE_NUMBERS : TLI_MOVE_WIDER;
    default:
        if (!tli_is_reference(token->type) ||
            (move.code != TLI_CODE_LINK && move.code != TLI_CODE_NEED))
            return 0;
        return move.declared && move.code == TLI_CODE_NEED && !field->weak &&
                       field->as == TL_AS_POINTER && !field->null_value
                   ? TLI_MOVE_NEED
                   : TLI_MOVE_REFERENCE;
    }
}

static void add_hole(binder *bind, const tli_token *token, tli_move move, unsigned code)
{
    move.code = (uint8_t)code;
    move.shift = (uint8_t)(64 - 8 * TLI_MIN(TLI_MAX(token->hole, 1), 8));
    move.width = (uint8_t)move.op->field->size;
    move.start = bind->pass;
    move.hole = bind->pass + token->size - !token->hole;
    move.field = bind->field;
    move.size = code == TLI_MOVE_NAME ? tli_meaning_key(move.op) : token->hole;
    if (code == TLI_MOVE_WIDER) {
        move.shift = (uint8_t)element_of(token);
        move.size = (uint32_t)tli_element_count(move.shift, move.size);
    }
    bind->may_keep |= code == TLI_MOVE_REFERENCE && !move.declared;
    skip(bind, token);
    (void)TLI_PUSH(bind->binding->memory, &bind->plan->moves, move);
}

/* `move` would load the value whatever it is. This adds something quicker if the token allows. */
static void bind_value(binder *bind, const tli_token *token, tli_move move)
{
    bool is_array = move.code == TLI_CODE_ARRAY;
    unsigned code = token->form == TLI_FORM_FIXED ? hole_move(token, move) : 0;
    if (code) {
        add_hole(bind, token, move, code);
    } else if (is_array && token->type == TL_TYPE_LIST && token->first &&
               token->form != TLI_FORM_ANY && !move.op->field->on_link) {
        bind_list(bind, token, move);
    } else if (move.code == TLI_CODE_UNION && token->count == 1 &&
               (token->form == TLI_FORM_STRUCT || token->form == TLI_FORM_CHOICE)) {
        bind_union(bind, token, move);
    } else if (token->form != TLI_FORM_STRUCT || move.code != TLI_CODE_STRUCT ||
               !bind_struct(bind, token, move)) {
        bind->may_keep |=
            move.op->item_code >= TLI_CODE_LINK && move.op->item_code != TLI_CODE_TEXT;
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
    bind->may_keep = false;
    bind_value(bind, token, whole);
    if (bind->may_keep && bind->binding->keeps) {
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
    while (end > 0 && !plan->matches[end - 1].op && end - 1 != plan->questions.first_field)
        end--;
    plan->moves.count = 0;

    for (const tli_token *token = &anything; plan->has_table && bind.field < end; bind.field++) {
        if (bind.pattern)
            token = token_at(&bind, bind.field ? token->next : bind.pattern->first);
        if (bind.field == plan->questions.first_field)
            add_move(&bind, (tli_move){.code = TLI_MOVE_MARK});
        if (plan->matches[bind.field].op)
            bind_field(&bind, token, plan->matches[bind.field].op,
                       layout->shape.fields[bind.field].type);
        else if (bind.field + 1 < end)
            skip(&bind, token);
    }
    if (plan->has_table)
        add_move(&bind, (tli_move){.code = TLI_MOVE_END});
    sort_holes(plan->moves.items, plan->moves.count);
    return !tli_failed(binding->memory->error);
}
