#include "load/fill.h"

#include "load/get.h"

/* A value that ends a run, or one in a hole that turned out to need more. */
static TLI_NOINLINE const uint8_t *make_move(tl_loader *loader, const tli_move *move,
                                             const uint8_t *at, char *base)
{
    const tli_op *op = move->op;
    unsigned code = move->code > TLI_MOVE_END ? op->item_code : move->code;
    if (code == TLI_MOVE_SKIP)
        return tli_item_end(at);
    if (code == TLI_MOVE_MARK)
        return loader->asker.at = at;
    char *to = base + move->offset;
    tli_item item = {at, move->declared};
    const uint8_t *end = tli_failed(loader->call.error) ? NULL : tli_get_usual(loader, item, move->field, op, code, to);
    if (TLI_LIKELY(end))
        return end;
    loader->asker.field = move->field;
    end = tli_get(loader, item, op, code, to, tli_loader_path(loader, op->field->name));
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
    for (; move->code == TLI_MOVE_REFERENCE; move++)
        if (!tli_set_reference(loader, number_in(run, move), move->field, move->op,
                               base + move->offset) &&
            !make_move(loader, move, run + move->start, base))
            return NULL;
    return move;
}

static const uint8_t *fill_list(tl_loader *loader, const tli_move *move, const uint8_t *at,
                                char *to);

TLI_INLINE const uint8_t *make_moves(tl_loader *loader, const tli_move *move, const uint8_t *at,
                                     char *base)
{
    for (;; move++) {
        if (move->code > TLI_MOVE_END && !(move = fill_holes(loader, move, at, base)))
            return NULL;
        at += move->start;
        if (move->code == TLI_MOVE_END)
            return at;
        const uint8_t *end = NULL;
        if (move->code == TLI_MOVE_LIST) {
            end = fill_list(loader, move, at, base + move->offset);
            move += move->size;
        } else if (!(move->code == TLI_CODE_CHARS || move->code == TLI_CODE_STRING) ||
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
    const char *base = loader->node.base;
    size_t count = (size_t)tli_argument_read(&at);
    char *items = tli_begin_array(loader, move->op, to, count);
    loader->node.base = field->count ? base : NULL;
    for (at = items ? at : NULL; at && count > 0; count--, items += field->size)
        at = make_moves(loader, move + 1, at, items);
    loader->node.base = base;
    if (TLI_UNLIKELY(!at)) {
        loader->asker.field = move->field;
        tli_blame_current_field(loader);
    }
    return at;
}

const uint8_t *tli_fill_struct(tl_loader *loader, const tli_move *move, const uint8_t *at,
                               char *base)
{
    return make_moves(loader, move, at, base);
}
