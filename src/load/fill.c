#include "load/fill.h"

#include "load/get.h"

/* A value that ends a run, or one in a hole that turned out to need more. */
static TLI_NOINLINE const uint8_t *make_move(tl_loader *loader, const tli_move *move,
                                             const uint8_t *at, char *base)
{
    const tli_op *op = move->op;
    unsigned code =
        move->code > TLI_MOVE_END || move->code == TLI_MOVE_UNION ? op->item_code : move->code;
    if (code == TLI_MOVE_SKIP)
        return tli_item_end(at);
    if (code == TLI_MOVE_MARK)
        return loader->asker.at = at;
    char *to = base + move->offset;
    tli_item item = {at, move->declared};
    const uint8_t *end = tli_failed(loader->call.error)
                             ? NULL
                             : tli_get_usual(loader, item, move->field, op, code, to);
    if (TLI_LIKELY(end))
        return end;
    loader->asker.field = move->field;
    end = tli_get(loader, item, op, code, to);
    if (!end)
        tli_blame_current_field(loader);
    return end;
}

TLI_INLINE uint64_t number_in(const uint8_t *run, const tli_move *move)
{
    return tli_load_be64(run + move->hole) >> move->shift;
}

TLI_INLINE const tli_move *copy_holes(const tli_move *move, unsigned code, size_t width,
                                      const uint8_t *run, char *base)
{
    for (; move->code == code; move++)
        tli_store_bits(base + move->offset, width, tli_load_be(run + move->hole, width));
    return move;
}

/* Returns the move that ends the run; null on failure. */
TLI_INLINE const tli_move *fill_holes(tl_loader *loader, const tli_move *move, const uint8_t *run,
                                      char *base)
{
    for (; move->code == TLI_MOVE_NEED; move++)
        tli_store_bits(base + move->offset, sizeof(void *),
                       number_in(run, move) ? loader->node.plan->matches[move->field].object : 0);
    for (; move->code == TLI_MOVE_NAME; move++) {
        const tli_meaning *meaning = &loader->answers.latest.items[number_in(run, move)];
        if (TLI_LIKELY(meaning->key == move->size))
            tli_store_bits(base + move->offset, move->width, meaning->value);
        else if (!make_move(loader, move, run + move->start, base))
            return NULL;
    }
    move = copy_holes(move, TLI_MOVE_8, 1, run, base);
    move = copy_holes(move, TLI_MOVE_16, 2, run, base);
    move = copy_holes(move, TLI_MOVE_32, 4, run, base);
    if (move->code <= TLI_MOVE_END)
        return move;
    move = copy_holes(move, TLI_MOVE_64, 8, run, base);
    for (; move->code == TLI_MOVE_INTEGER; move++)
        tli_store_bits(base + move->offset, move->width,
                       number_in(run, move) ^ (0 - (uint64_t)(run[move->start] >> 5)));
    for (; move->code == TLI_MOVE_BOOL; move++)
        *(bool *)(base + move->offset) = run[move->hole] & 1;
    for (; move->code == TLI_MOVE_NUMBERS; move++)
        tli_copy_numbers(base + move->offset, run + move->hole, move->size, move->width);
    for (; move->code == TLI_MOVE_WIDER; move++)
        tli_widen(base + move->offset, move->op->item_code, run + move->hole, move->shift,
                  move->size);
    for (; move->code == TLI_MOVE_REFERENCE; move++)
        if (!tli_set_reference(loader, number_in(run, move), move->field, move->op,
                               base + move->offset) &&
            !make_move(loader, move, run + move->start, base))
            return NULL;
    return move;
}

static const uint8_t *fill_list(tl_loader *loader, const tli_move *move, const uint8_t *at,
                                char *to);

static const uint8_t *fill_union(tl_loader *loader, const tli_move *move, const uint8_t *at,
                                 char *base)
{
    const uint8_t *value = at + move->hole;
    uint64_t key = tli_argument_read(&value);
    for (const tli_move *each = move + 1; each <= move + move->size; each += each->size + 1) {
        if (each->hole == key) {
            tli_choose_case(move->op->field, each->op->field, base + move->offset);
            return tli_fill_struct(loader, each + 1, value, base);
        }
    }
    return make_move(loader, move, at, base);
}

static const uint8_t *fail_to_begin(tl_loader *loader, const tli_move *move, const uint8_t *list)
{
    loader->asker.field = move->field;
    loader->node.failed_at = list;
    tli_blame_current_field(loader);
    return NULL;
}

TLI_INLINE const uint8_t *make_moves(tl_loader *loader, const tli_move *move, const uint8_t *at,
                                     char *whole)
{
    bool in_item = false;
    for (char *base = whole;; move++) {
        if (move->code > TLI_MOVE_END && !(move = fill_holes(loader, move, at, base)))
            return NULL;
        at += move->start;
        if (move->code == TLI_MOVE_END) {
            if (TLI_LIKELY(!in_item))
                return at;
            base = whole;
            in_item = false;
            continue;
        }
        const uint8_t *end = NULL;
        if (move->code == TLI_MOVE_LIST) {
            if (*at == move->shift && !in_item) {
                in_item = true;
                base = tli_begin_adapted(loader, move->op->field, whole + move->offset, 1);
                if (TLI_UNLIKELY(!base))
                    return fail_to_begin(loader, move, at);
                at++;
                continue;
            }
            end = *at == move->hole ? at + 1 : fill_list(loader, move, at, base + move->offset);
            move += move->size;
        } else if (move->code == TLI_MOVE_UNION) {
            end = fill_union(loader, move, at, base);
            move += move->size;
        } else if (move->code == TLI_CODE_CUSTOM && *at != TLI_UNDEFINED) {
            loader->asker.field = move->field;
            end = tli_get_custom(loader, (tli_item){at, move->declared},
                                 tli_adapter(move->op->field), base + move->offset);
            if (!end)
                tli_blame_current_field(loader);
        } else if (!(move->code == TLI_CODE_CHARS || move->code == TLI_CODE_STRING ||
                     move->code == TLI_CODE_TEXT) ||
                   !(end = tli_get_text(loader, at, move->op->field, base + move->offset))) {
            end = make_move(loader, move, at, base);
        }
        if (TLI_UNLIKELY(!(at = end)))
            return NULL;
    }
}

static const uint8_t *fill_list(tl_loader *loader, const tli_move *move, const uint8_t *at,
                                char *to)
{
    const tl_field *field = move->op->field;
    const uint8_t *start = at;
    size_t count = (size_t)tli_argument_read(&at);
    char *items = field->count_type == TL_ADAPTED ? tli_begin_adapted(loader, field, to, count)
                                                  : tli_begin_array(loader, move->op, to, count);
    if (TLI_UNLIKELY(!items))
        return fail_to_begin(loader, move, start);
    if (field->kind == TL_KIND_BOOL && move[1].code == TLI_MOVE_BOOL) {
        for (size_t i = 0; i < count; i++)
            ((bool *)items)[i] = at[i] & 1;
        return at + count;
    }
    tli_inside outside;
    tli_enter_items(&loader->node.inside, &outside, field, to, items);
    for (; at && count > 0; count--, items += field->size)
        at = make_moves(loader, move + 1, at, items);
    loader->node.inside = outside;
    return at;
}

const uint8_t *tli_fill_struct(tl_loader *loader, const tli_move *move, const uint8_t *at,
                               char *base)
{
    return make_moves(loader, move, at, base);
}
