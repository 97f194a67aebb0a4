#include "save/stencil.h"

enum {
    LONGEST_TUPLE = 16,
    LARGEST_HOLE = 256
};

typedef struct compiler {
    tli_save_stencil *stencil;
    tl_writer *writer;
    const tl_registry *registry;
    bool wide_ids;
    bool reads_ids;
    bool in_array;
    size_t run; /* The index of its fill plus one, or zero between runs. */
    uint32_t field;
} compiler;

/* Returns the count of fills with it. */
static size_t add_fill(compiler *compile, tli_fill fill)
{
    fill.logged.field = compile->field;
    if (!TLI_PUSH(&compile->writer->memory, &compile->stencil->fills, fill))
        return 0;
    /* Like holes are brought together, since a short loop for each kind is predicted far better
     * than one switch for all. */
    tli_fill *at = &compile->stencil->fills.items[compile->stencil->fills.count - 1];
    for (; fill.code > TLI_FILL_END && !tli_failed(&compile->writer->error) &&
           at[-1].code > fill.code;
         at--)
        at[0] = at[-1];
    *at = fill;
    return compile->stencil->fills.count;
}

/* Adds to the run, and returns where in it. Null bytes are zeros. */
static uint32_t add_bytes(compiler *compile, const uint8_t *bytes, size_t size)
{
    tli_save_stencil *stencil = compile->stencil;
    if (!compile->run)
        compile->run =
            add_fill(compile, (tli_fill){.code = TLI_FILL_RUN, .offset = stencil->bytes.count});
    if (!TLI_RESERVE(&compile->writer->memory, &stencil->bytes, size + TLI_SLACK) ||
        tli_failed(&compile->writer->error))
        return 0;
    uint8_t *at = memset(stencil->bytes.items + stencil->bytes.count, 0, size + TLI_SLACK);
    if (bytes)
        memcpy(at, bytes, size);
    stencil->bytes.count += size;
    return (stencil->fills.items[compile->run - 1].size += (uint32_t)size) - (uint32_t)size;
}

static void add_head(compiler *compile, tli_major major, uint64_t argument)
{
    uint8_t head[TLI_LONGEST_HEAD];
    add_bytes(compile, head, (size_t)(tli_head_encode(head, major, argument) - head));
}

static void add_hole(compiler *compile, tli_fill fill, tl_type type, size_t width)
{
    uint8_t head[TLI_LONGEST_HEAD];
    fill.hole = add_bytes(compile, head, (size_t)(tli_zero_encode(head, type, width) - head));
    fill.width = (uint8_t)width;
    add_fill(compile, fill);
}

/* Adds a fill that ends the run. */
static size_t add_varying(compiler *compile, tli_fill fill)
{
    compile->run = 0;
    return add_fill(compile, fill);
}

/* Gives the fill before `first` the size of all that follow it, after an end if they need one. */
static void close_fills(compiler *compile, size_t first, bool with_end)
{
    size_t count = with_end ? add_varying(compile, (tli_fill){.code = TLI_FILL_END})
                            : compile->stencil->fills.count;
    if (!tli_failed(&compile->writer->error))
        compile->stencil->fills.items[first - 1].size = (uint32_t)(count - first);
}

static void add_value(compiler *compile, const tli_op *op, unsigned code, size_t offset,
                      size_t nesting);

static void add_member(compiler *compile, const tli_op *member, size_t holder, size_t nesting)
{
    add_head(compile, TLI_UNSIGNED, tli_writer_name(compile->writer, member->field->name));
    add_value(compile, member, member->code, holder + member->field->offset, nesting + 1);
}

static void add_struct(compiler *compile, tli_fill fill, size_t nesting)
{
    const tl_field *field = fill.op->field;
    add_head(compile, TLI_TAG, TLI_TAG_STRUCT);
    add_head(compile, TLI_MAP, fill.code == TLI_CODE_UNION ? 1 : field->field_count);
    if (fill.code == TLI_CODE_STRUCT) {
        for (size_t i = 0; i < field->field_count; i++)
            add_member(compile, &fill.op->members[i], fill.offset, nesting);
        return;
    }
    fill.code = TLI_FILL_UNION;
    size_t first = add_varying(compile, fill);
    for (const tli_op *each = fill.op->members; each < fill.op->members + field->field_count;
         each++) {
        uint64_t tag = (uint64_t)each->field->when & tli_mask(TLI_MIN(field->size, 4));
        size_t start = add_varying(
            compile, (tli_fill){.code = TLI_FILL_CASE, .hole = (uint32_t)tag, .op = each});
        add_member(compile, each, fill.offset - field->offset, nesting);
        close_fills(compile, start, true);
    }
    close_fills(compile, first, false);
}

/* A short array is spelt out, unless it is in another, where that would multiply. */
static void add_array(compiler *compile, tli_fill fill, size_t nesting)
{
    const tl_field *field = fill.op->field;
    bool in_array = compile->in_array;
    compile->in_array = true;
    if (!field->count_type && field->count <= LONGEST_TUPLE && !in_array) {
        add_head(compile, TLI_LIST, field->count);
        for (size_t i = 0; i < field->count; i++)
            add_value(compile, fill.op, fill.op->item_code, fill.offset + i * field->size,
                      nesting + 1);
    } else {
        fill.code = TLI_FILL_LIST;
        size_t first = add_varying(compile, fill);
        add_value(compile, fill.op, fill.op->item_code, 0, nesting + 1);
        close_fills(compile, first, true);
    }
    compile->in_array = in_array;
}

static void add_raw(compiler *compile, tli_fill fill)
{
    const tl_field *field = fill.op->field;
    bool is_packed = fill.code == TLI_CODE_ARRAY;
    size_t count = is_packed ? field->count : 1;
    if ((is_packed && field->count_type) || field->size > LARGEST_HOLE / count) {
        add_varying(compile, fill);
        return;
    }
    fill.code = TLI_FILL_BYTES;
    fill.width = is_packed ? (uint8_t)field->size : 1;
    fill.size = (uint32_t)(count * field->size);
    if (is_packed)
        add_head(compile, TLI_TAG, tli_element_tag(fill.op->item_code));
    add_head(compile, TLI_BYTES, fill.size);
    fill.hole = add_bytes(compile, NULL, fill.size);
    add_fill(compile, fill);
}

static void add_number(compiler *compile, tli_fill fill)
{
    tl_type type = tli_number_type(fill.code);
    size_t size = fill.op->field->size;
    fill.code = type == TL_TYPE_BOOL || type == TL_TYPE_INT ? TLI_FILL_NUMBER
                : size == 8                                 ? TLI_FILL_64
                                                            : (uint8_t)(TLI_FILL_8 + size / 2);
    add_hole(compile, fill, type, size);
}

static void add_enum(compiler *compile, tli_fill fill, size_t nesting)
{
    enum {
        ROOM_FOR_OTHERS = 64
    };
    size_t most = compile->writer->names.texts.count + fill.op->field->value_count;
    fill.code = TLI_FILL_NAME;
    if (nesting)
        add_head(compile, TLI_TAG, TLI_TAG_NAME);
    add_hole(compile, fill, TL_TYPE_NAME,
             most <= 16                            ? 0
             : most <= UINT8_MAX - ROOM_FOR_OTHERS ? 1
             : most <= UINT16_MAX                  ? 2
                                                   : 4);
}

static void add_reference(compiler *compile, tli_fill fill, size_t nesting)
{
    const tl_field *field = fill.op->field;
    const tli_class *target =
        fill.op->target ? tli_registry_class(compile->registry, fill.op->target) : NULL;
    size_t width = compile->wide_ids && !(field->as == TL_AS_ID && field->size == 4) ? 8 : 4;
    fill.code = TLI_FILL_REFERENCE;
    fill.logged = tli_logged(0, 0, tli_reference_type(field), tli_demand(fill.op));
    if (target && target->has_plain_id && compile->reads_ids && field->as == TL_AS_POINTER &&
        !field->null_value && target->id_offset <= UINT32_MAX) {
        fill.code = TLI_FILL_ADDRESS;
        fill.size = (uint32_t)target->id_offset;
        width = target->id_size;
    }
    if (nesting)
        add_head(compile, TLI_TAG, tli_reference_tag(tli_reference_type(field)));
    add_hole(compile, fill, TL_TYPE_LINK, width);
}

static void add_value(compiler *compile, const tli_op *op, unsigned code, size_t offset,
                      size_t nesting)
{
    tli_fill fill = {.code = (uint8_t)code,
                     .size = code == TLI_CODE_CUSTOM ? (uint32_t)nesting : 0,
                     .offset = offset,
                     .op = op};
    bool is_list = code == TLI_CODE_ARRAY && op->item_code > TL_F64;
    bool is_struct = code == TLI_CODE_STRUCT || code == TLI_CODE_UNION;
    compile->stencil->nests_too_deep |= (is_list || is_struct || code == TLI_CODE_FLAGS) &&
                                        nesting >= compile->writer->limits.nesting;
    if (code <= TLI_CODE_BOOL)
        add_number(compile, fill);
    else if (is_list)
        add_array(compile, fill, nesting);
    else if (is_struct)
        add_struct(compile, fill, nesting);
    else if (code == TLI_CODE_ARRAY || code == TLI_CODE_BYTES)
        add_raw(compile, fill);
    else if (code == TLI_CODE_ENUM)
        add_enum(compile, fill, nesting);
    else if (code == TLI_CODE_LINK || code == TLI_CODE_NEED)
        add_reference(compile, fill, nesting);
    else
        add_varying(compile, fill);
}

bool tli_compile_stencil(tli_save_stencil *stencil, tl_writer *writer, const tl_registry *registry,
                         const tli_class *of, bool wide_ids, bool reads_ids)
{
    compiler compile = {.stencil = stencil,
                        .writer = writer,
                        .registry = registry,
                        .wide_ids = wide_ids,
                        .reads_ids = reads_ids};
    stencil->fills.count = stencil->bytes.count = 0;
    for (; compile.field < of->op_count; compile.field++) {
        const tli_op *op = &of->ops[compile.field];
        add_value(&compile, op, op->code, op->base + op->field->offset, 0);
    }
    add_varying(&compile, (tli_fill){.code = TLI_FILL_END});
    if (stencil->nests_too_deep)
        stencil->fills.count = 0;
    return !tli_failed(&writer->error);
}
