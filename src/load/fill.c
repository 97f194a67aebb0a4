#include "load/fill.h"

#include "load/get.h"

static TLI_NOINLINE const uint8_t *fill_list(tl_loader *loader, const tli_move *move,
                                             const uint8_t *at, char *to)
{
    const tl_field *field = move->op->field;
    const char *base = loader->node.base;
    size_t count = (size_t)tli_argument_read(&at);
    char *items = tli_begin_array(loader, move->op, to, count);
    if (!items || !count)
        return items ? at : NULL;
    loader->node.base = field->count ? base : NULL;
    at = tli_fill_struct(loader, move + 1, at, items, count, field->size);
    loader->node.base = base;
    return at;
}

/* Any move but the end. */
static TLI_NOINLINE const uint8_t *make_move(tl_loader *loader, const tli_move *move,
                                             const uint8_t *at, char *to)
{
    const tli_op *op = move->op;
    loader->browser.field = move->field;
    switch (move->code) {
    case TLI_MOVE_NUMBERS:
        tli_copy_numbers(to, at - move->size, move->size, op->field->size);
        return at;
    case TLI_MOVE_SKIP:
        return tli_item_end(at);
    case TLI_MOVE_MARK:
        return tli_loader_browser(loader)->levels.items->at = at;
    case TLI_MOVE_LIST:
        at = fill_list(loader, move, at, to);
        break;
    default:
        at = tli_get(loader, (tli_item){at, move->declared}, op, move->code, to,
                     tli_member_path(loader->browser.levels.items->path, op->field->name));
    }
    if (!at)
        tli_blame_current_field(loader);
    return at;
}

const uint8_t *tli_fill_struct(tl_loader *loader, const tli_move *first, const uint8_t *at,
                               char *base, size_t count, size_t stride)
{
    for (const tli_move *move = first;; move++) {
        for (at += move->pass; move->code == TLI_MOVE_WORD; at += (++move)->pass)
            tli_store_bits(base + move->offset, 4, tli_load_be32(at - 4));
        if (move->code == TLI_MOVE_END) {
            if (--count == 0)
                return at;
            base += stride;
            move = first - 1;
            continue;
        }
        char *to = base + move->offset;
        const uint8_t *end = tli_get_usual(loader, (tli_item){at, move->declared}, move->field,
                                           move->op, move->code, to);
        if (TLI_UNLIKELY(!end)) {
            if (!(end = make_move(loader, move, at, to)))
                return NULL;
            move += move->code == TLI_MOVE_LIST ? move->size : 0;
        }
        at = end;
    }
}
