#include "save/encode.h"

#include "kept/merge.h"
#include "save/put.h"

/* ---- A class, when it is first met ---- */

/* A registry in which nothing has a `create` is for saving only. */
static bool could_be_loaded(const tl_saver *saver, const tli_class *of)
{
    const tl_registry *registry = saver->call.registry;
    for (size_t i = 0;
         !of->create.of && !of->key.of && !saver->options.unchecked && i < registry->classes.count;
         i++)
        if (registry->classes.items[i]->create.of)
            return tli_fail(saver->call.error, TL_ERR_USAGE,
                            "class %s has no `create`, so the save could not be loaded; if the "
                            "object is of a derived class, `identify` must say so",
                            of->description.name);
    return true;
}

/* Among classes that have children, a leaf may inherit an `attach`, or have one that refuses them.
 */
static bool children_could_be_saved(const tl_saver *saver, const tli_class *of)
{
    const tl_registry *registry = saver->call.registry;
    if (!of->attach.of || of->next_child.of || of->has_slot.of)
        return true;
    for (size_t i = 0; i < registry->classes.count; i++)
        if (registry->classes.items[i]->next_child.of)
            return true;
    return tli_fail(saver->call.error, TL_ERR_USAGE,
                    "class %s has `attach` but no `next_child`, so its children would be lost; add "
                    "`next_child`",
                    of->attach.of->description.name);
}

static TLI_NOINLINE bool add_layouts(tl_saver *saver, const tli_class *of, tli_saved_class *saved)
{
    tli_layouts *layouts = &saver->writer->layouts;
    tl_layout_base *bases =
        tli_arena_allocate(saver->call.memory, &saver->arena, of->part_count, sizeof *bases);
    if (!bases || !could_be_loaded(saver, of) || !children_could_be_saved(saver, of))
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
    if (of->has_slot.of)
        bases[layout.base_count++] = (tl_layout_base){TLI_LISTS_SLOTS, 1};
    tli_branch *branch = saved->bare = tli_layouts_add(layouts, &layout);
    for (const tli_op *op = of->ops; branch && op < of->ops + of->op_count; op++)
        branch = tli_layouts_add_field(layouts, branch, op->field->name,
                                       tli_code_type(op->code, op->field));
    saved->table = branch && tli_layouts_get(layouts, branch) ? branch : NULL;
    return saved->table != NULL;
}

/* ---- Filling a stencil. Each returns the end of what it wrote, or null. ---- */

static uint8_t *fill_struct(tl_saver *saver, const uint8_t *bytes, const tli_fill *fill,
                            uint8_t *at, const char *base);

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

static TLI_NOINLINE bool fill_reference(tl_saver *saver, const tli_fill *fill, uint8_t *run,
                                        const char *base)
{
    tli_logged_reference logged = fill->logged;
    logged.id = tli_reference_id(saver, fill->op, base + fill->offset);
    saver->wide_ids |= logged.id > UINT32_MAX;
    return fill_hole(run + fill->hole, fill->width, logged.id) && !tli_failed(saver->call.error) &&
           tli_writer_log(saver->writer, logged);
}

TLI_INLINE bool fill_address(tl_saver *saver, const tli_fill *fill, uint8_t *run, const char *base)
{
    tl_writer *writer = saver->writer;
    tli_logged_reference logged = fill->logged;
    logged.id = tli_load_bits(base + fill->offset, sizeof(void *));
    if (!logged.id)
        return true;
    /* In steps, the target of a weak one may be in no tree, and gone before its id is read. */
    if (!saver->ids_stay || (saver->instant && fill->op->field->weak))
        return fill_reference(saver, fill, run, base);
    logged.id += saver->instant ? 0 : fill->size;
    return tli_writer_log_late(writer, logged, run + fill->hole);
}

TLI_INLINE const tli_fill *copy_holes(const tli_fill *fill, unsigned code, size_t width,
                                      uint8_t *run, const char *base)
{
    for (; fill->code == code; fill++)
        tli_store_be(run + fill->hole + 1, tli_load_bits(base + fill->offset, width), width);
    return fill;
}

/* Returns the fill after the run's holes, or the one that failed. */
TLI_INLINE const tli_fill *fill_holes(tl_saver *saver, const tli_fill *fill, uint8_t *run,
                                      const char *base)
{
    for (; fill->code == TLI_FILL_NAME; fill++) {
        uint64_t value = tli_load_bits(base + fill->offset, fill->op->field->size);
        uint32_t name = tli_name_of(&saver->names, &saver->call, saver->writer, fill->op, value);
        if (TLI_UNLIKELY(!name || !fill_hole(run + fill->hole, fill->width, name - 1))) {
            saver->unusual = !name;
            return fill;
        }
    }
    fill = copy_holes(fill, TLI_FILL_8, 1, run, base);
    fill = copy_holes(fill, TLI_FILL_16, 2, run, base);
    fill = copy_holes(fill, TLI_FILL_32, 4, run, base);
    for (; fill->code == TLI_FILL_ADDRESS; fill++)
        if (TLI_UNLIKELY(!fill_address(saver, fill, run, base)))
            return fill;
    if (fill->code <= TLI_FILL_END)
        return fill;
    for (fill = copy_holes(fill, TLI_FILL_64, 8, run, base); fill->code == TLI_FILL_NUMBER; fill++)
        tli_number_write(run + fill->hole, fill->op->item_code, base + fill->offset);
    for (; fill->code == TLI_FILL_BYTES; fill++) {
        tli_copy_numbers(run + fill->hole, base + fill->offset, fill->size, fill->width);
        saver->writer->out.has_opaque_bytes = true;
    }
    while (fill->code == TLI_FILL_REFERENCE && fill_reference(saver, fill, run, base))
        fill++;
    return fill;
}

static uint8_t *fill_items(tl_saver *saver, const uint8_t *bytes, const tli_fill *fill, uint8_t *at,
                           const char *from, size_t count);

static uint8_t *fill_union(tl_saver *saver, const uint8_t *bytes, const tli_fill *fill, uint8_t *at,
                           const char *base)
{
    size_t size = fill->op->field->size;
    uint64_t tag = tli_load_bits(base + fill->offset, size);
    for (const tli_fill *each = fill + 1; each <= fill + fill->size; each += each->size + 1)
        if (each->hole == (uint32_t)tag &&
            ((uint64_t)each->op->field->when & tli_mask(size)) == tag)
            return fill_struct(saver, bytes, each + 1, at, base);
    return NULL;
}

/* Null with no error means that something has no room in the stencil. */
TLI_INLINE uint8_t *make_fills(tl_saver *saver, const uint8_t *bytes, const tli_fill *fill,
                               uint8_t *at, const char *base)
{
    tl_out *out = &saver->writer->out;
    const char *whole = NULL; /* While `base` is a list's only item. */
    while (TLI_LIKELY(at) && fill->code < TLI_FILL_END + (whole != NULL)) {
        const tli_fill *next = fill + 1;
        if (TLI_LIKELY(fill->code == TLI_FILL_RUN)) {
            uint8_t *run = tli_room_at(out, at, fill->size);
            if (TLI_UNLIKELY(!run))
                break;
            memcpy(run, bytes + fill->offset, TLI_SLACK);
            if (fill->size > TLI_SLACK)
                memcpy(run, bytes + fill->offset, fill->size);
            at = run + fill->size;
            next = fill_holes(saver, next, run, base);
        } else if (fill->code == TLI_FILL_LIST) {
            const char *items = base + fill->offset;
            size_t count;
            if (!tli_array_items(saver->call.error, fill->op->field, &items, &count) ||
                !(at = tli_room_at(out, at, 0)))
                break;
            at = tli_head_write(at, TLI_LIST, count);
            if (count == 1 && !whole) { /* As if it were part of the struct. */
                whole = base;
                base = items;
            } else {
                at = count ? fill_items(saver, bytes, fill, at, items, count) : at;
                next += fill->size;
            }
        } else if (fill->code == TLI_FILL_END) {
            base = whole;
            whole = NULL;
        } else if (fill->code == TLI_FILL_UNION) {
            at = fill_union(saver, bytes, fill, at, base);
            next += fill->size;
        } else if (fill->code == TLI_CODE_CUSTOM) {
            out->field = fill->logged.field;
            at = tli_custom_write(saver, at, tli_adapter(fill->op->field), base + fill->offset,
                                  fill->size);
        } else {
            at = tli_varying_write(saver, at, fill->op, fill->code, base + fill->offset);
        }
        fill = at ? next : fill;
    }
    if (TLI_LIKELY(fill->code == TLI_FILL_END))
        return at;
    out->field = fill->logged.field;
    return NULL;
}

static uint8_t *fill_items(tl_saver *saver, const uint8_t *bytes, const tli_fill *fill, uint8_t *at,
                           const char *from, size_t count)
{
    const tl_field *field = fill->op->field;
    if (field->kind == TL_KIND_BOOL && (at = tli_room_at(&saver->writer->out, at, count)))
        for (; count > 0; count--, from += sizeof(bool))
            at = tli_number_write(at, TLI_CODE_BOOL, from);
    for (; at && count > 0; count--, from += field->size)
        at = make_fills(saver, bytes, fill + 1, at, from);
    return at;
}

static uint8_t *fill_struct(tl_saver *saver, const uint8_t *bytes, const tli_fill *fill,
                            uint8_t *at, const char *base)
{
    return make_fills(saver, bytes, fill, at, base);
}

/* ---- The object ---- */

/* Field by field, as `visit` would: for a node that is only probed, or does not fit
 * its stencil. */
static TLI_NOINLINE bool put_table(tl_saver *saver, const tli_class *of, tli_saved_class *saved,
                                   const char *base)
{

    tli_writer_rewind(saver->writer);
    saver->walk.given.count = saver->walk.open.items[saver->walk.open.count - 1].first_given;
    tli_out_start(&saver->writer->out, NULL, 0);
    saver->writer->branch = saved->bare;
    for (const tli_op *op = of->ops; op < of->ops + of->op_count; op++) {
        const tl_field *field = op->field;
        if (tli_put(saver, field->name, op, op->code, base + op->base + field->offset))
            continue;
        if (saver->inside.message[0] && !saver->call.error->class_name[0])
            tli_error_append(saver->call.error, " (in %.63s%.128s)", field->name,
                             saver->inside.message);
        return tli_blame(&saver->call, field->name);
    }
    return tli_out_finish(&saver->writer->out);
}

/* A value has failed in a stencil, which does not know where in its field that lies. */
static TLI_NOINLINE bool blame_value(tl_saver *saver, const tli_class *of, tli_saved_class *saved,
                                     const char *base)
{
    tl_error *error = saver->call.error;
    tl_error first = *error;
    const tli_op *op = &of->ops[saver->writer->out.field];
    if ((op->members || op->code == TLI_CODE_ARRAY) && !first.class_name[0] &&
        (first.status == TL_ERR_RANGE || first.status == TL_ERR_TYPE ||
         first.status == TL_ERR_MISSING)) {
        *error = (tl_error){0};
        if (put_table(saver, of, saved, base))
            *error = first;
    }
    return tli_blame(&saver->call, op->field->name);
}

TLI_INLINE bool write_table(tl_saver *saver, const tli_class *of, tli_saved_class *saved,
                            uint8_t *at, const char *base)
{
    tl_writer *writer = saver->writer;
    tl_out *out = &writer->out;
    tli_save_stencil *stencil = &saved->stencil;
    if (TLI_UNLIKELY(!stencil->fills.count || saver->has_extras)) {
        if (!stencil->fills.count && !writer->dry && !stencil->nests_too_deep &&
            !tli_compile_stencil(stencil, writer, saver->call.registry, of, saver->wide_ids,
                                 !saver->options.reachable))
            return false;
        if (writer->dry || stencil->nests_too_deep)
            return put_table(saver, of, saved, base);
    }
    if (TLI_UNLIKELY(
            !(at = make_fills(saver, stencil->bytes.items, stencil->fills.items, at, base)))) {
        if (!saver->unusual)
            stencil->fills.count = 0; /* Its holes are wider next time. */
        saver->unusual = false;
        return tli_failed(out->error) ? blame_value(saver, of, saved, base)
                                      : put_table(saver, of, saved, base);
    }
    out->bytes.count = (size_t)(at - out->bytes.items);
    return true;
}

/* What the table leaves: `visit`, and kept fields. */
static TLI_NOINLINE bool write_the_rest(tl_saver *saver, const tli_known *known)
{
    tl_call *call = &saver->call;
    const tli_class *of = known->of;
    tl_out *out = &saver->writer->out;
    tli_out_start(out, NULL, 0);
    out->field = (uint32_t)of->op_count;
    saver->is_past_table = true;
    for (const tli_part *part = of->visitors; part && part->of && !tli_failed(call->error);
         part++) {
        tli_call_begin(call, TLI_IN_VISIT, of, part->of);
        part->of->description.visit(call, call->user, known->object + part->shift);
        if (out->open.count && out->open.items->by_visit)
            tli_fail(call->error, TL_ERR_USAGE,
                     "a container is still open; close it with tl_visit_end");
    }
    call->callback = TLI_IN_OTHER;
    saver->is_past_table = false;
    return !tli_failed(call->error) &&
           (!saver->restorer.first ||
            (tli_out_complete(out) && tli_merge_fields(&saver->restorer))) &&
           tli_out_finish(out);
}

bool tli_encode(tl_saver *saver, const tli_known *known, uint32_t depth, const char *slot)
{
    const tli_class *of = known->of;
    tli_saved_class *saved = &saver->classes[of->class_number - 1];
    const char *base = NULL;
    if ((TLI_UNLIKELY(!saved->table) && !add_layouts(saver, of, saved)) ||
        (of->op_count && !(base = tli_call_locate(&saver->call, of, known->object))))
        return false;
    if (known->id > UINT32_MAX) {
        saver->wide_ids = true;
        if (of->id_size == 4)
            return tli_fail(
                saver->call.error, TL_ERR_RANGE,
                "the id does not fit its TL_ID field of 32 bits, so it could not be loaded");
    }
    if (TLI_UNLIKELY(!known->object) && !tli_note_handle_zero(saver, known))
        return false;
    uint8_t *at = tli_writer_begin(saver->writer, saved->table, depth, known->id, slot);
    return at && (!base || write_table(saver, of, saved, at, base)) &&
           (!(of->visitors || saver->restorer.first) || write_the_rest(saver, known)) &&
           tli_writer_end(saver->writer,
                          of->class_number |
                              (slot && !depth && saver->root_is_shared ? TLI_SHARED_CLASS : 0U));
}
