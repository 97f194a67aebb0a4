/* A plan's ops at work: from a node's cells straight into its struct. Whatever is not the common
 * case goes to the general twin in get.c, which also words the errors. */
#ifndef TLI_MOVE_H
#define TLI_MOVE_H

#include "objects/loader.h"

bool tli_move_generally(tl_loader *loader, const tli_op *op, void *base);
/* The same, and remembers the enum's value for the next node with this name. */
bool tli_learn_enum(tl_loader *loader, const tli_op *op, char *base, uint64_t name);

/* Calls `create`. What it makes is the loose object. False if it failed or has to wait. */
TLI_INLINE bool tli_create(tl_loader *loader, const tli_class *of)
{
    tl_call *call = &loader->call;
    tli_call_begin(call, TLI_IN_CREATE, of, of->create.of);
    loader->object = of->create.of->description.create(call, call->user);
    call->callback = TLI_IN_OTHER;
    /* Engines mostly allocate in a row. A store that misses would hold up all the stores behind it.
     */
    TLI_PREFETCH(tl_pointer(loader->object + 512));
    TLI_PREFETCH(tl_pointer(loader->object + 576));
    bool made = tli_call_ok(call);
    if (TLI_LIKELY(made) || loader->object) {
        loader->loose_class = of;
        loader->loose_object = loader->object;
    }
    return made;
}

TLI_INLINE bool tli_find_ready(const tl_loader *loader, uint64_t id, uint32_t target,
                               tl_object *object)
{
    tli_cell cell = tli_ids_find(&loader->schedule.queue.ids, id);
    if (!cell.tag)
        return false;
    *object = *cell.value;
    if (TLI_LIKELY(*cell.tag == tli_ready_tag(target)))
        return true;
    return tli_cell_state(cell) == TLI_READY && tli_cell_kind(cell) <= TLI_MOST_CLASSES &&
           tli_cast(loader->call.registry, tli_cell_kind(cell), target, object);
}

/* These are false if the value does not fit. */

TLI_INLINE bool tli_move_target(const tli_op *op, void *at, uint64_t id, tl_object object)
{
    const tl_field *field = &op->member->field;
    uint64_t bits = !id ? field->null_value : field->as == TL_AS_ID ? id : object;
    tli_store_bits(at, op->size == 8 ? 8 : 4, bits);
    return op->size == 8 || bits <= UINT32_MAX || !id;
}

TLI_INLINE bool tli_move_chars(const tli_batch *batch, char *at, size_t capacity, uint64_t cell)
{
    const uint8_t *text = batch->bytes.items + (cell >> 32);
    size_t size = (uint32_t)cell;
    if (size >= capacity || memchr(text, 0, size))
        return false;
    memcpy(at, text, size);
    memset(at + size, 0, capacity - size);
    return true;
}

TLI_INLINE bool tli_move_link(tl_loader *loader, const tli_op *op, void *at, uint64_t id)
{
    tl_object target = 0;
    if (!id || (!loader->options.delay_links && tli_find_ready(loader, id, op->target, &target)))
        return tli_move_target(op, at, id, target);
    tli_move_target(op, at, 0, 0);
    return tli_defer_direct_link(loader, op, id);
}

/* These take a run of like ops, and return its end. They stop early at a value that they cannot
 * take. */

TLI_INLINE const tli_op *tli_move_numbers(const tli_op *op, tli_move move, size_t size,
                                          const uint64_t *cells, char *base)
{
    for (; op->move == move && TLI_LIKELY(cells[op->field] - op->least <= op->range); op++)
        tli_store_bits(base + op->offset, size, cells[op->field]);
    return op;
}

TLI_INLINE const tli_op *tli_move_enums(const tli_op *op, const uint64_t *cells, char *base)
{
    for (; op->move == TLI_MOVE_ENUM; op++) {
        uint64_t name = cells[op->field];
        const tli_remembered *known = &op->remembered[name % TLI_REMEMBERED_NAMES];
        if (TLI_UNLIKELY(known->name != name + 1))
            break;
        if (op->size == 1)
            tli_store_bits(base + op->offset, 1, known->value);
        else
            tli_store_bits(base + op->offset, op->size, known->value);
    }
    return op;
}

/* One op of the kinds that have no run, or one that its run stopped at. */
TLI_INLINE bool tli_move_one(tl_loader *loader, const tli_op *op, const tli_batch *batch,
                             uint64_t cell, char *base)
{
    char *at = base + op->offset;
    if (op->move == TLI_MOVE_ENUM)
        return tli_learn_enum(loader, op, base, cell);
    return (op->move == TLI_MOVE_LINK && tli_move_link(loader, op, at, cell)) ||
           (op->move == TLI_MOVE_CHARS && tli_move_chars(batch, at, op->size, cell)) ||
           tli_move_generally(loader, op, base);
}

/* `found` has the target of each direct need, or zero for a null one. A short loop for each kind of
 * op is predicted far better than one switch for all. */
TLI_INLINE bool tli_move_fields(tl_loader *loader, const tli_op *op, const tli_batch *batch,
                                const uint64_t *cells, const tl_object *found, char *base)
{
    for (; op->move == TLI_MOVE_POINTER_NEED; op++)
        tli_store_bits(base + op->offset, sizeof(void *), *found++);
    for (; TLI_UNLIKELY(op->move == TLI_MOVE_NEED); op++)
        if (!tli_move_target(op, base + op->offset, cells[op->field], *found++) &&
            !tli_move_generally(loader, op, base))
            return false;
    for (;;) {
        op = tli_move_enums(op, cells, base);
        op = tli_move_numbers(op, TLI_MOVE_8, 1, cells, base);
        op = tli_move_numbers(op, TLI_MOVE_16, 2, cells, base);
        op = tli_move_numbers(op, TLI_MOVE_32, 4, cells, base);
        op = tli_move_numbers(op, TLI_MOVE_64, 8, cells, base);
        if (op->move == TLI_MOVE_END)
            return true;
        do {
            if (!tli_move_one(loader, op, batch, cells[op->field], base))
                return false;
        } while ((++op)->move > TLI_MOVE_64 && op->move != TLI_MOVE_END);
        if (op->move == TLI_MOVE_END)
            return true;
    }
}

#endif
