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

TLI_INLINE bool tli_move_integer(const tli_op *op, void *at, size_t size, uint64_t cell)
{
    if (TLI_UNLIKELY(cell - op->least > op->range))
        return false;
    tli_store_bits(at, size, cell);
    return true;
}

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

/* `found` has the target of each direct need, or zero for a null one. */
TLI_INLINE bool tli_move_fields(tl_loader *loader, const tli_op *op, const tli_batch *batch,
                                const uint64_t *cells, const tl_object *found, char *base)
{
    for (;; op++) {
        uint64_t cell = cells[op->field];
        char *at = base + op->offset;
        bool moved = true;
        switch (op->move) {
        case TLI_MOVE_END:
            return true;
        case TLI_MOVE_8:
            moved = tli_move_integer(op, at, 1, cell);
            break;
        case TLI_MOVE_16:
            moved = tli_move_integer(op, at, 2, cell);
            break;
        case TLI_MOVE_32:
            moved = tli_move_integer(op, at, 4, cell);
            break;
        case TLI_MOVE_64:
            moved = tli_move_integer(op, at, 8, cell);
            break;
        case TLI_MOVE_F32:
            tli_store_bits(at, 4, cell);
            break;
        case TLI_MOVE_CHARS:
            moved = tli_move_chars(batch, at, op->size, cell);
            break;
        case TLI_MOVE_ENUM: {
            const tli_remembered *known = &op->remembered[cell % TLI_REMEMBERED_NAMES];
            if (TLI_LIKELY(known->name == cell + 1))
                tli_store_bits(at, op->size, known->value);
            else if (!tli_learn_enum(loader, op, base, cell))
                return false;
            break;
        }
        case TLI_MOVE_POINTER_NEED:
            tli_store_bits(at, sizeof(void *), *found++);
            break;
        case TLI_MOVE_NEED:
            moved = tli_move_target(op, at, cell, *found++);
            break;
        case TLI_MOVE_LINK:
            moved = tli_move_link(loader, op, at, cell);
            break;
        default:
            moved = false;
        }
        if (TLI_UNLIKELY(!moved) && !tli_move_generally(loader, op, base))
            return false;
    }
}

#endif
