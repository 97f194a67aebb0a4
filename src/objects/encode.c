/* One object's fields. Plain fields of the table are written straight into the node, and a node of
 * nothing else straight into the chunk. put.c is the general twin of that, and takes whatever needs
 * a check or an error. */
#include "base/utf8.h"
#include "objects/saver.h"

TLI_INLINE uint8_t *write_chars(uint8_t *at, const char *text, size_t capacity)
{
    const char *end = memchr(text, 0, capacity);
    if (!end || !tl_is_utf8(text, (size_t)(end - text)))
        return NULL;
    at = tli_head_write(at, TLI_TEXT, (size_t)(end - text));
    memcpy(at, text, (size_t)(end - text));
    return at + (end - text);
}

/* Writes fields from `*field` on until it meets one that takes more than reading the struct, or the
 * end. References are noted at `*log`. Returns the end of what it wrote. */
TLI_INLINE uint8_t *write_directly(uint8_t *at, const tli_saved_field **field, const char *base,
                                   tli_logged_reference **log)
{
    for (;; ++*field) {
        const tli_saved_field *saved = *field;
        const char *from = base + saved->offset;
        switch (saved->stroke) {
        case TLI_WRITE_U8:
            at = tli_head_write(at, TLI_UNSIGNED, tli_load_bits(from, 1));
            break;
        case TLI_WRITE_U16:
            at = tli_head_write(at, TLI_UNSIGNED, tli_load_bits(from, 2));
            break;
        case TLI_WRITE_U32:
            at = tli_head_write(at, TLI_UNSIGNED, tli_load_bits(from, 4));
            break;
        case TLI_WRITE_U64:
            at = tli_head_write(at, TLI_UNSIGNED, tli_load_bits(from, 8));
            break;
        case TLI_WRITE_SIGNED:
            at = tli_signed_write(at, tli_load_signed(from, saved->size));
            break;
        case TLI_WRITE_BOOL:
            at = tli_bool_write(at, *from);
            break;
        case TLI_WRITE_F32:
            at = tli_float_write(at, TLI_F32, tli_load_bits(from, 4));
            break;
        case TLI_WRITE_F64:
            at = tli_float_write(at, TLI_F64, tli_load_bits(from, 8));
            break;
        case TLI_WRITE_CHARS: {
            uint8_t *end = write_chars(at, from, saved->size);
            if (!end)
                return at;
            at = end;
            break;
        }
        case TLI_WRITE_ENUM: {
            uint64_t value = tli_load_bits(from, saved->size);
            const tli_remembered *known = &saved->remembered[value % TLI_REMEMBERED_NAMES];
            if (TLI_UNLIKELY(!known->name || known->value != value))
                return at;
            at = tli_small_head_write(at, TLI_UNSIGNED, known->name - 1);
            break;
        }
        case TLI_WRITE_POINTER: {
            const char *target = tl_pointer(tli_load_bits(from, sizeof target));
            uint64_t id = target ? tli_load_bits(target + saved->size, 8) : 0;
            if (TLI_UNLIKELY(target && !id))
                return at;
            **log = saved->logged;
            (*log)->id = id;
            *log += id != 0;
            at = tli_id_write(at, id);
            break;
        }
        default:
            return at;
        }
    }
}

/* False, with nothing done, if the object or the chunk does not suit. */
TLI_INLINE bool write_in_place(tl_writer *writer, const tli_saved_class *saved,
                               const tli_placed *placed)
{
    const tli_known *known = &placed->known;
    tli_place place;
    if (!tli_writer_begin_in_place(writer, saved->layout, placed->depth, known->id,
                                   saved->direct_size, &place))
        return false;
    const tli_saved_field *field = saved->fields;
    place.at = write_directly(place.at, &field, tl_pointer(known->object), &place.log);
    return TLI_LIKELY(field->stroke == TLI_WRITE_END) &&
           tli_writer_end_in_place(writer, saved->layout, placed->depth, known->id, known->of->kind,
                                   place);
}

/* ---- Any object ---- */

TLI_INLINE bool make_room(tl_writer *writer, const tli_class *of, const tli_saved_class *saved)
{
    return TLI_RESERVE(&writer->memory, &writer->out.bytes, saved->direct_size) &&
           TLI_RESERVE(&writer->memory, &writer->references, of->member_count);
}

static TLI_NOINLINE bool write_generally(tl_saver *saver, const tli_class *of, uint32_t index,
                                         const char *base)
{
    tl_out *out = &saver->writer->out;
    const tli_saved_class *saved = &saver->classes[of->kind - 1];
    const tli_saved_field *field = &saved->fields[index];
    size_t start = out->bytes.count;
    if (saver->owner)
        saver->call.spot = tli_spot_named(0, of->members[index].field.name);
    if (tli_failed(out->error) || !tli_put(saver, &of->members[index].field, base))
        return false;
    if (field->remembered && !saver->writer->dry) {
        uint64_t value = tli_load_bits(base + field->offset, field->size);
        uint64_t name =
            tli_head_at(out->bytes.items + start, out->bytes.items + out->bytes.count).argument;
        field->remembered[value % TLI_REMEMBERED_NAMES] = (tli_remembered){name + 1, value};
    }
    return make_room(saver->writer, of, saved);
}

/* A handle, an id, or a pointer whose target has to be identified. */
static bool write_reference(tl_saver *saver, const tli_member *member, const tli_saved_field *field,
                            const char *base)
{
    tl_writer *writer = saver->writer;
    tli_bytes *bytes = &writer->out.bytes;
    uint64_t id = tli_reference_id(saver, &member->field, member->target,
                                   tli_load_bits(base + field->offset, field->size));
    tli_writer_log(writer, id, writer->out.field, tli_reference_type(&member->field),
                   member->target);
    bytes->count = (size_t)(tli_id_write(bytes->items + bytes->count, id) - bytes->items);
    return !tli_failed(&writer->error);
}

static bool write_table(tl_saver *saver, const tli_class *of, const tli_saved_class *saved,
                        const char *base)
{
    tl_writer *writer = saver->writer;
    tl_out *out = &writer->out;
    if (!make_room(writer, of, saved))
        return false;
    for (const tli_saved_field *field = saved->fields;; field++) {
        /* Kept data may have something for any reference. */
        if (!saver->owner) {
            tli_logged_reference *log = writer->references.items + writer->references.count;
            uint8_t *end = write_directly(out->bytes.items + out->bytes.count, &field, base, &log);
            out->bytes.count = (size_t)(end - out->bytes.items);
            writer->references.count = (size_t)(log - writer->references.items);
        }
        uint32_t index = out->field = (uint32_t)(field - saved->fields);
        if (field->stroke == TLI_WRITE_END)
            return true;
        if (!(field->stroke == TLI_WRITE_REFERENCE && !saver->owner
                  ? write_reference(saver, &of->members[index], field, base)
                  : write_generally(saver, of, index, base)))
            return false;
    }
}

uint8_t *tli_write_plain_pointer(tl_saver *saver, const char *target, tl_type type,
                                 tl_object object, uint8_t *at)
{
    tl_writer *writer = saver->writer;
    uint32_t kind;
    const tli_class *of =
        tli_call_kind(&saver->call, target, &kind) ? tli_plain_target(saver, kind) : NULL;
    uint64_t id =
        of && object ? tli_load_bits((const char *)tl_pointer(object) + of->id_offset, 8) : 0;
    if (!of || saver->owner || (object && !id) ||
        !TLI_RESERVE(&writer->memory, &writer->references, 1))
        return NULL;
    tli_writer_log(writer, id, writer->out.field, type, kind);
    return tli_id_write(at, id);
}

uint8_t *tli_write_known_enum(tl_saver *saver, const tl_enum_value *values, size_t count,
                              const void *from, size_t size, uint8_t *at)
{
    const tli_strings *names = &saver->writer->names;
    const tl_enum_value *value = values ? tli_enum_find(values, count, from, size) : NULL;
    if (!value || !value->name)
        return NULL;
    uint32_t *guess =
        &saver->name_guesses[(uintptr_t)value / sizeof *value % TL_COUNT(saver->name_guesses)];
    if (!*guess || strcmp(names->texts.items[*guess - 1].data, value->name) != 0)
        *guess = tli_strings_find(names, value->name, strlen(value->name));
    return *guess ? tli_small_head_write(at, TLI_UNSIGNED, *guess - 1) : NULL;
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

static TLI_NOINLINE bool write_object(tl_saver *saver, tli_saved_class *saved,
                                      const tli_placed *placed, const char *slot)
{
    tli_known known = placed->known;
    const tli_class *of = known.of;
    tl_writer *writer = saver->writer;
    const char *base = of->member_count ? tli_call_locate(&saver->call, of, known.object) : NULL;
    writer->kind = of->kind;
    saver->call.tally.node = 0;
    bool good = !tli_failed(&writer->error) &&
                tli_writer_begin(writer, saved->branch, placed->depth, known.id, slot) &&
                (!of->member_count || write_table(saver, of, saved, base)) &&
                (!of->visits || visit(saver, known)) &&
                (!saver->owner || tli_restore_fields(saver)) && tli_writer_end(writer);
    if (saved->is_plain && !saved->layout)
        saved->layout = tli_writer_declared(writer, saved->branch);
    return good;
}

bool tli_encode(tl_saver *saver, const tli_placed *placed, const char *slot)
{
    tli_saved_class *saved = placed->saved;
    return (saved->layout && !slot && !saver->owner && placed->known.object &&
            write_in_place(saver->writer, saved, placed)) ||
           write_object(saver, saved, placed, slot);
}
