/* One object's fields. Plain fields of the table are written straight into the node; put.c is the
 * general twin of that, and takes whatever needs a check or an error. */
#include "base/utf8.h"
#include "objects/saver.h"

static bool add_layout(tl_saver *saver, const tli_class *of, tli_saved_class *saved)
{
    tli_memory *memory = saver->call.memory;
    tl_layout_field *fields =
        tli_arena_allocate(memory, &saver->arena, of->member_count, sizeof *fields);
    tl_layout_base *bases =
        tli_arena_allocate(memory, &saver->arena, of->part_count, sizeof *bases);
    saved->remembered = tli_arena_allocate(memory, &saver->arena, of->member_count,
                                           TLI_REMEMBERED_NAMES * sizeof *saved->remembered);
    if (!fields || !bases || !saved->remembered)
        return false;
    tl_layout layout = {.class_name = of->description.name,
                        .version = of->description.version,
                        .ready_after_children = of->ready_after_children,
                        .fields = fields,
                        .field_count = of->member_count,
                        .bases = bases};
    saved->direct_size = TLI_SLACK;
    for (size_t i = 0; i < of->member_count; i++) {
        const tl_field *field = &of->members[i].field;
        fields[i] = (tl_layout_field){field->name, tli_field_type(field)};
        saved->direct_size += TLI_LONGEST_HEAD + (fields[i].type == TL_TYPE_TEXT ? field->size : 0);
    }
    for (size_t i = 0; i + 1 < of->part_count; i++) {
        const tl_class *base = &of->parts[i].of->description;
        if (base->version && tli_class_part(of, of->parts[i].kind) == &of->parts[i])
            bases[layout.base_count++] = (tl_layout_base){base->name, base->version};
    }
    saved->twig = tli_layouts_add(&saver->writer->layouts, &layout);
    return saved->twig != 0;
}

TLI_INLINE uint8_t *write_chars(uint8_t *at, const char *text, size_t capacity)
{
    const char *end = memchr(text, 0, capacity);
    if (!end || !tli_utf8_valid(text, (size_t)(end - text)))
        return NULL;
    at = tli_head_write(at, TLI_TEXT, (size_t)(end - text));
    memcpy(at, text, (size_t)(end - text));
    return at + (end - text);
}

TLI_INLINE uint8_t *write_reference(tl_saver *saver, uint8_t *at, const tli_member *member,
                                    uint32_t index, tl_type type, const char *from)
{
    tl_writer *writer = saver->writer;
    writer->out.field = index;
    uint64_t id = tli_reference_id(saver, &member->field, member->target,
                                   tli_load_bits(from, member->field.size));
    tli_writer_log(writer, id, index, type, member->target);
    return tli_failed(saver->call.error) ? NULL : tli_head_write(at, TLI_UNSIGNED, id);
}

/* Returns the end of what it wrote; null to leave the field to the general path. */
TLI_INLINE uint8_t *write_directly(tl_saver *saver, uint8_t *at, const tli_member *member,
                                   uint32_t index, tl_type type, const char *from,
                                   const tli_remembered *remembered)
{
    size_t size = member->field.size;
    switch (type) {
    case TL_TYPE_BOOL:
        *at = *from ? TLI_TRUE : TLI_FALSE;
        return at + 1;
    case TL_TYPE_INT: {
        uint64_t bits = (uint64_t)tli_load_signed(from, size);
        return tli_head_write(at, (tli_major)(bits >> 63), bits ^ (0 - (bits >> 63)));
    }
    case TL_TYPE_UINT:
        return tli_head_write(at, TLI_UNSIGNED, tli_load_bits(from, size));
    case TL_TYPE_F32:
        return tli_float_write(at, TLI_F32, tli_load_bits(from, 4));
    case TL_TYPE_F64:
        return tli_float_write(at, TLI_F64, tli_load_bits(from, 8));
    case TL_TYPE_TEXT:
        return write_chars(at, from, size);
    case TL_TYPE_NAME: {
        uint64_t value = tli_load_bits(from, size);
        remembered += value % TLI_REMEMBERED_NAMES;
        return remembered->name && remembered->value == value
                   ? tli_head_write(at, TLI_UNSIGNED, remembered->name - 1)
                   : NULL;
    }
    default:
        return tli_is_reference(type) && !saver->owner
                   ? write_reference(saver, at, member, index, type, from)
                   : NULL;
    }
}

static bool make_room(tl_saver *saver, const tli_class *of, const tli_saved_class *saved)
{
    tl_writer *writer = saver->writer;
    return TLI_RESERVE(&writer->memory, &writer->out.bytes, saved->direct_size) &&
           TLI_RESERVE(&writer->memory, &writer->references, of->member_count);
}

static TLI_NOINLINE bool write_generally(tl_saver *saver, const tli_class *of, uint32_t index,
                                         const char *base)
{
    tl_out *out = &saver->writer->out;
    const tli_saved_class *saved = &saver->classes[of->kind - 1];
    const tl_field *field = &of->members[index].field;
    size_t start = out->bytes.count;
    out->field = index;
    if (tli_failed(out->error) || !tli_put(saver, field, base))
        return false;
    if (out->fields[index].type == TL_TYPE_NAME && !saver->writer->dry) {
        uint64_t value = tli_load_bits(base + field->offset, field->size);
        uint64_t name =
            tli_token_at(out->bytes.items + start, out->bytes.items + out->bytes.count).argument;
        saved->remembered[(size_t)index * TLI_REMEMBERED_NAMES + value % TLI_REMEMBERED_NAMES] =
            (tli_remembered){name + 1, value};
    }
    return make_room(saver, of, saved);
}

static bool write_table(tl_saver *saver, const tli_class *of, const tli_saved_class *saved,
                        const char *base)
{
    tl_out *out = &saver->writer->out;
    if (!base || !make_room(saver, of, saved))
        return false;
    uint8_t *at = out->bytes.items;
    uint32_t count = (uint32_t)of->member_count;
    for (uint32_t i = 0; i < count; i++) {
        const tli_member *member = &of->members[i];
        uint8_t *end =
            write_directly(saver, at, member, i, out->fields[i].type, base + member->field.offset,
                           saved->remembered + (size_t)i * TLI_REMEMBERED_NAMES);
        if (TLI_UNLIKELY(!end)) {
            out->bytes.count = (size_t)(at - out->bytes.items);
            if (!write_generally(saver, of, i, base))
                return false;
            end = out->bytes.items + out->bytes.count;
        }
        at = end;
    }
    out->bytes.count = (size_t)(at - out->bytes.items);
    out->field = count;
    return true;
}

static bool visit(tl_saver *saver, tli_known known)
{
    tl_call *call = &saver->call;
    for (size_t i = 0; i < known.of->part_count && !tli_failed(call->error); i++) {
        const tli_part *part = &known.of->parts[i];
        if (!part->of->description.visit)
            continue;
        tli_call_begin(call, TLI_IN_VISIT, known.of, part->of);
        part->of->description.visit(call, call->user, known.object + part->shift);
        if (saver->levels.count)
            tli_fail(call->error, TL_ERR_USAGE,
                     "a container is still open; close it with tl_visit_end");
    }
    call->callback = TLI_IN_OTHER;
    return !tli_failed(call->error);
}

bool tli_encode(tl_saver *saver, tli_known known, uint32_t depth, const char *slot)
{
    const tli_class *of = known.of;
    tli_saved_class *saved = &saver->classes[of->kind - 1];
    tl_writer *writer = saver->writer;
    if (!saved->twig && !add_layout(saver, of, saved))
        return false;
    const char *base = of->member_count ? tli_call_locate(&saver->call, of, known.object) : NULL;
    writer->kind = of->kind;
    saver->call.ordinals.node = 0;
    return !tli_failed(&writer->error) &&
           tli_writer_begin(writer, saved->twig, depth, known.id, slot) &&
           (!of->member_count || write_table(saver, of, saved, base)) &&
           (!of->visits || visit(saver, known)) && (!saver->owner || tli_restore_fields(saver)) &&
           tli_writer_end(writer);
}
