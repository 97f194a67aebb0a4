#include "save/encode.h"

#include "save/put.h"

/* ---- A class, when it is first met ---- */

/* A registry in which nothing has a `create` is for saving only. */
static bool could_be_loaded(const tl_saver *saver, const tli_class *of)
{
    const tl_registry *registry = saver->call.registry;
    for (size_t i = 0; !of->create.of && !saver->options.unchecked && i < registry->classes.count;
         i++)
        if (registry->classes.items[i]->create.of)
            return tli_fail(saver->call.error, TL_ERR_USAGE,
                            "class %s has no `create`, so the save could not be loaded; if the "
                            "object is of a derived class, `identify` must say so",
                            of->description.name);
    return true;
}

static TLI_NOINLINE bool add_layouts(tl_saver *saver, const tli_class *of, tli_saved_class *saved)
{
    tli_layouts *layouts = &saver->writer->layouts;
    tl_layout_base *bases =
        tli_arena_allocate(saver->call.memory, &saver->arena, of->part_count, sizeof *bases);
    if (!bases || !could_be_loaded(saver, of))
        return false;
    tl_layout layout = {.class_name = of->description.name,
                        .version = of->description.version,
                        .ready_after_children = of->ready_after_children,
                        .bases = bases};
    for (size_t i = 0; i + 1 < of->part_count; i++) {
        const tl_class *base = &of->parts[i].of->description;
        if (base->version && tli_class_part(of, of->parts[i].class_number) == &of->parts[i])
            bases[layout.base_count++] = (tl_layout_base){base->name, base->version};
    }
    tli_branch *branch = saved->bare = tli_layouts_add(layouts, &layout);
    for (const tli_op *op = of->ops; branch && op < of->ops + of->op_count; op++)
        branch = tli_layouts_extend(layouts, branch, op->field->name,
                                    tli_code_type(op->code, op->field));
    saved->table = branch && tli_layouts_get(layouts, branch) ? branch : NULL;
    return saved->table != NULL;
}

/* ---- Filling a stencil. Each returns the end of what it wrote, or null. ---- */

static uint8_t *fill_structs(tl_saver *saver, const uint8_t *bytes, const tli_fill *first,
                             uint8_t *at, const char *base, size_t count, size_t stride);

/* False if the number needs a wider one. */
TLI_INLINE bool fill_hole(uint8_t *head, size_t width, uint64_t number)
{
    if (width == 8)
        tli_store_be(head + 1, number, 8);
    else if (width == 0)
        *head = (uint8_t)number;
    else if (width == 4)
        tli_store_be(head + 1, number, 4);
    else if (width == 2)
        tli_store_be(head + 1, number, 2);
    else
        head[1] = (uint8_t)number;
    return width == 8 || number >> (width ? 8 * width : 4) == 0;
}

TLI_INLINE bool fill_reference(tl_saver *saver, const tli_fill *fill, uint8_t *head,
                               const char *from)
{
    const tli_op *op = fill->op;
    tl_type type = tli_reference_type(op->field);
    if (fill->code == TLI_FILL_ADDRESS && saver->ids_stay) {
        uint64_t target = tli_load_bits(from, sizeof(void *));
        return !target || tli_writer_log_late(
                              saver->writer,
                              tli_logged(target + fill->size, fill->field, type, op->target), head);
    }
    uint64_t id = tli_reference_id(saver, op, from);
    saver->wide_ids |= id > UINT32_MAX;
    return fill_hole(head, fill->width, id) && !tli_failed(saver->call.error) &&
           tli_writer_log(saver->writer, tli_logged(id, fill->field, type, op->target));
}

static uint8_t *fill_list(tl_saver *saver, const uint8_t *bytes, const tli_fill *fill, uint8_t *at,
                          const char *from)
{
    const tl_field *field = fill->op->field;
    size_t count;
    if (!tli_array_items(saver->call.error, field, &from, &count) ||
        !(at = tli_room_at(&saver->writer->out, at, 0)))
        return NULL;
    at = tli_head_write(at, TLI_LIST, count);
    return count ? fill_structs(saver, bytes, fill + 1, at, from, count, field->size) : at;
}

static uint8_t *fill_union(tl_saver *saver, const uint8_t *bytes, const tli_fill *fill, uint8_t *at,
                           const char *base)
{
    size_t size = fill->op->field->size;
    uint64_t tag = tli_load_bits(base + fill->offset, size);
    for (const tli_fill *each = fill + 1; each <= fill + fill->size; each += each->size + 1)
        if (each->hole == (uint32_t)tag &&
            ((uint64_t)each->op->field->when & tli_mask(size)) == tag)
            return fill_structs(saver, bytes, each + 1, at, base, 1, 0);
    return NULL;
}

/* Saves `count` structs, `stride` bytes apart. Null with no error means that something in them has
 * no room in the stencil. */
static uint8_t *fill_structs(tl_saver *saver, const uint8_t *bytes, const tli_fill *first,
                             uint8_t *at, const char *base, size_t count, size_t stride)
{
    tl_out *out = &saver->writer->out;
    uint8_t *run = at;
    const tli_fill *fill = first;
    for (bool good = true; TLI_LIKELY(good); fill++) {
        for (; fill->code <= TLI_CODE_BOOL; fill++)
            tli_number_write(run + fill->hole, fill->code, base + fill->offset);
        const char *from = base + fill->offset;
        switch (fill->code) {
        case TLI_FILL_END:
            if (--count == 0)
                return at;
            base += stride;
            fill = first - 1;
            break;
        case TLI_FILL_RUN:
            good = (run = tli_room_at(out, at, fill->size)) != NULL;
            for (size_t i = 0; good && i < fill->size; i += TLI_SLACK)
                memcpy(run + i, bytes + fill->offset + i, TLI_SLACK);
            at = good ? run + fill->size : NULL;
            break;
        case TLI_CODE_ENUM: {
            uint64_t value = tli_load_bits(from, fill->op->field->size);
            uint32_t name =
                tli_name_of(&saver->names, &saver->call, saver->writer, fill->op, value);
            good = name && fill_hole(run + fill->hole, fill->width, name - 1);
            break;
        }
        case TLI_FILL_ADDRESS:
        case TLI_CODE_LINK:
        case TLI_CODE_NEED:
            good = fill_reference(saver, fill, run + fill->hole, from);
            break;
        case TLI_FILL_BYTES:
            tli_copy_numbers(run + fill->hole, from, fill->size, fill->width);
            out->has_opaque_bytes = true;
            break;
        case TLI_FILL_LIST:
        case TLI_FILL_UNION:
            at = fill->code == TLI_FILL_LIST ? fill_list(saver, bytes, fill, at, from)
                                             : fill_union(saver, bytes, fill, at, base);
            good = at != NULL;
            fill += good ? fill->size : 0;
            break;
        default:
            good = (at = tli_varying_write(saver, at, fill->op, fill->code, from)) != NULL;
        }
    }
    out->field = fill[-1].field;
    return NULL;
}

/* ---- The object ---- */

/* Field by field, as `visit` would: for a node that is only probed, has kept data, or does not fit
 * its stencil. */
static TLI_NOINLINE bool put_table(tl_saver *saver, const tli_class *of, tli_saved_class *saved,
                                   const char *base)
{
    uint64_t path = saver->restorer.owner ? TLI_NODE_PATH : 0;
    tli_writer_rewind(saver->writer);
    saver->writer->branch = saved->bare;
    for (const tli_op *op = of->ops; op < of->ops + of->op_count; op++) {
        const tl_field *field = op->field;
        if (!tli_put(saver, field->name, op, op->code, base + op->base + field->offset,
                     tli_member_path(path, field->name)))
            return tli_blame(&saver->call, field->name);
    }
    return true;
}

TLI_INLINE bool write_table(tl_saver *saver, const tli_class *of, tli_saved_class *saved,
                            const char *base)
{
    tl_writer *writer = saver->writer;
    tl_out *out = &writer->out;
    tli_save_stencil *stencil = &saved->stencil;
    if (TLI_UNLIKELY(!stencil->fills.count) && !writer->dry &&
        !tli_compile_stencil(stencil, writer, saver->call.registry, of, saver->wide_ids,
                             !saver->options.reachable))
        return false;
    if (TLI_UNLIKELY(writer->dry || saver->restorer.owner || stencil->nests_too_deep))
        return put_table(saver, of, saved, base);
    uint8_t *end = fill_structs(saver, stencil->bytes.items, stencil->fills.items,
                                out->bytes.items + out->bytes.count, base, 1, 0);
    if (TLI_UNLIKELY(!end)) {
        stencil->fills.count = 0; /* Its holes are wider next time. */
        return tli_failed(out->error) ? tli_blame(&saver->call, of->ops[out->field].field->name)
                                      : put_table(saver, of, saved, base);
    }
    out->bytes.count = (size_t)(end - out->bytes.items);
    out->field = (uint32_t)of->op_count;
    return true;
}

static bool visit(tl_saver *saver, const tli_known *known)
{
    tl_call *call = &saver->call;
    const tli_class *of = known->of;
    const tl_out *out = &saver->writer->out;
    for (const tli_part *part = of->parts;
         part < of->parts + of->part_count && !tli_failed(call->error); part++) {
        if (!part->of->description.visit)
            continue;
        tli_call_begin(call, TLI_IN_VISIT, of, part->of);
        part->of->description.visit(call, call->user, known->object + part->shift);
        if (out->open.count && out->open.items->by_visit)
            tli_fail(call->error, TL_ERR_USAGE,
                     "a container is still open; close it with tl_visit_end");
    }
    call->callback = TLI_IN_OTHER;
    return !tli_failed(call->error);
}

bool tli_encode(tl_saver *saver, const tli_known *known, uint32_t depth, const char *slot)
{
    const tli_class *of = known->of;
    tli_saved_class *saved = &saver->classes[of->class_number - 1];
    const char *base = NULL;
    if ((TLI_UNLIKELY(!saved->table) && !add_layouts(saver, of, saved)) ||
        (of->op_count && !(base = tli_call_locate(&saver->call, of, known->object))))
        return false;
    saver->wide_ids |= known->id > UINT32_MAX;
    return tli_writer_begin(saver->writer, saved->table, depth, known->id, slot) &&
           (!base || write_table(saver, of, saved, base)) && (!of->visits || visit(saver, known)) &&
           (!saver->restorer.owner || tli_restore_values(&saver->restorer, TLI_NODE_PATH)) &&
           tli_writer_end(saver->writer, of->class_number);
}
