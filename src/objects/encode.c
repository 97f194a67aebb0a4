/* One object's fields. Plain fields of the table are written straight into the node; put.c is the
 * general twin of that, and takes whatever needs a check or an error. */
#include "base/utf8.h"
#include "objects/saver.h"

static tli_stroke stroke_of(const tl_field *field, tl_type type)
{
    switch (type) {
    case TL_TYPE_UINT:
        return field->size == 1   ? TLI_WRITE_U8
               : field->size == 2 ? TLI_WRITE_U16
               : field->size == 4 ? TLI_WRITE_U32
                                  : TLI_WRITE_U64;
    case TL_TYPE_INT:
        return TLI_WRITE_SIGNED;
    case TL_TYPE_BOOL:
        return TLI_WRITE_BOOL;
    case TL_TYPE_F32:
        return TLI_WRITE_F32;
    case TL_TYPE_F64:
        return TLI_WRITE_F64;
    case TL_TYPE_TEXT:
        return TLI_WRITE_CHARS;
    case TL_TYPE_NAME:
        return TLI_WRITE_ENUM;
    default:
        return tli_is_reference(type) ? TLI_WRITE_REFERENCE : TLI_WRITE_GENERALLY;
    }
}

/* Whether the id of an object of this kind is simply there to be read. */
static const tli_class *plain_target(const tl_saver *saver, uint32_t kind)
{
    const tli_class *of = kind ? tli_registry_class(saver->call.registry, kind) : NULL;
    return of && of->id_size == 8 && !of->identify.of && !of->locate.of && !saver->options.reachable
               ? of
               : NULL;
}

static tli_saved_field prepare_field(tl_saver *saver, const tli_member *member)
{
    const tl_field *field = &member->field;
    tl_type type = tli_field_type(field);
    tli_saved_field saved = {stroke_of(field, type), type, field->offset, field->size,
                             member->target,         NULL};
    const tli_class *target = plain_target(saver, member->target);
    if (saved.stroke == TLI_WRITE_ENUM) {
        saved.remembered = tli_arena_allocate(saver->call.memory, &saver->arena,
                                              TLI_REMEMBERED_NAMES, sizeof *saved.remembered);
    } else if (saved.stroke == TLI_WRITE_REFERENCE && field->as == TL_AS_POINTER &&
               !field->null_value && target) {
        saved.stroke = TLI_WRITE_POINTER;
        saved.size = target->id_offset;
    }
    return saved;
}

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

const tli_saved_class *tli_prepare_class(tl_saver *saver, const tli_class *of)
{
    tli_memory *memory = saver->call.memory;
    tli_saved_class *saved = &saver->classes[of->kind - 1];
    tl_layout_field *named =
        tli_arena_allocate(memory, &saver->arena, of->member_count, sizeof *named);
    tli_saved_field *fields =
        tli_arena_allocate(memory, &saver->arena, of->member_count, sizeof *fields);
    tl_layout_base *bases =
        tli_arena_allocate(memory, &saver->arena, of->part_count, sizeof *bases);
    if (!named || !fields || !bases || !could_be_loaded(saver, of))
        return NULL;
    tl_layout layout = {.class_name = of->description.name,
                        .version = of->description.version,
                        .ready_after_children = of->ready_after_children,
                        .fields = named,
                        .field_count = of->member_count,
                        .bases = bases};
    *saved = (tli_saved_class){.direct_size = TLI_SLACK, .fields = fields};
    for (size_t i = 0, pointers = 0; i < of->member_count; i++) {
        fields[i] = prepare_field(saver, &of->members[i]);
        named[i] = (tl_layout_field){of->members[i].field.name, fields[i].type};
        saved->direct_size +=
            TLI_LONGEST_HEAD + (fields[i].type == TL_TYPE_TEXT ? fields[i].size : 0);
        for (size_t j = pointers;
             fields[i].stroke == TLI_WRITE_POINTER && j < TLI_PREFETCHED_POINTERS; j++)
            saved->pointers[j] = &fields[i];
        pointers += fields[i].stroke == TLI_WRITE_POINTER;
    }
    for (size_t i = 0; i + 1 < of->part_count; i++) {
        const tl_class *base = &of->parts[i].of->description;
        if (base->version && tli_class_part(of, of->parts[i].kind) == &of->parts[i])
            bases[layout.base_count++] = (tl_layout_base){base->name, base->version};
    }
    if (!tli_failed(memory->error))
        saved->twig = tli_layouts_add(&saver->writer->layouts, &layout);
    return saved->twig ? saved : NULL;
}

TLI_INLINE uint8_t *write_chars(uint8_t *at, const char *text, size_t capacity)
{
    const char *end = memchr(text, 0, capacity);
    if (!end || !tl_is_utf8(text, (size_t)(end - text)))
        return NULL;
    at = tli_head_write(at, TLI_TEXT, (size_t)(end - text));
    memcpy(at, text, (size_t)(end - text));
    return at + (end - text);
}

TLI_INLINE uint8_t *write_id(tl_saver *saver, uint8_t *at, const tli_saved_field *field,
                             uint32_t index, uint64_t id)
{
    tli_writer_log(saver->writer, id, index, field->type, field->target);
    return tli_head_write(at, TLI_UNSIGNED, id);
}

/* Returns the end of what it wrote; null to leave the field to the general path. */
TLI_INLINE uint8_t *write_directly(tl_saver *saver, uint8_t *at, const tli_class *of,
                                   const tli_saved_field *field, uint32_t index, const char *from)
{
    switch (field->stroke) {
    case TLI_WRITE_U8:
        return tli_head_write(at, TLI_UNSIGNED, tli_load_bits(from, 1));
    case TLI_WRITE_U16:
        return tli_head_write(at, TLI_UNSIGNED, tli_load_bits(from, 2));
    case TLI_WRITE_U32:
        return tli_head_write(at, TLI_UNSIGNED, tli_load_bits(from, 4));
    case TLI_WRITE_U64:
        return tli_head_write(at, TLI_UNSIGNED, tli_load_bits(from, 8));
    case TLI_WRITE_SIGNED:
        return tli_signed_write(at, tli_load_signed(from, field->size));
    case TLI_WRITE_BOOL:
        return tli_bool_write(at, *from);
    case TLI_WRITE_F32:
        return tli_float_write(at, TLI_F32, tli_load_bits(from, 4));
    case TLI_WRITE_F64:
        return tli_float_write(at, TLI_F64, tli_load_bits(from, 8));
    case TLI_WRITE_CHARS:
        return write_chars(at, from, field->size);
    case TLI_WRITE_ENUM: {
        uint64_t value = tli_load_bits(from, field->size);
        const tli_remembered *known = &field->remembered[value % TLI_REMEMBERED_NAMES];
        return known->name && known->value == value
                   ? tli_small_head_write(at, TLI_UNSIGNED, known->name - 1)
                   : NULL;
    }
    case TLI_WRITE_POINTER: {
        const char *target = tl_pointer(tli_load_bits(from, sizeof target));
        uint64_t id = target ? tli_load_bits(target + field->size, 8) : 0;
        return saver->owner || (target && !id) ? NULL : write_id(saver, at, field, index, id);
    }
    case TLI_WRITE_REFERENCE: {
        if (saver->owner)
            return NULL;
        uint64_t id = tli_reference_id(saver, &of->members[index].field, field->target,
                                       tli_load_bits(from, field->size));
        return tli_failed(saver->call.error) ? NULL : write_id(saver, at, field, index, id);
    }
    default:
        return NULL;
    }
}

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
    out->field = index;
    if (saver->owner)
        saver->call.spot = tli_spot_named(0, of->members[index].field.name);
    if (tli_failed(out->error) || !tli_put(saver, &of->members[index].field, base))
        return false;
    if (field->remembered && !saver->writer->dry) {
        uint64_t value = tli_load_bits(base + field->offset, field->size);
        uint64_t name =
            tli_token_at(out->bytes.items + start, out->bytes.items + out->bytes.count).argument;
        field->remembered[value % TLI_REMEMBERED_NAMES] = (tli_remembered){name + 1, value};
    }
    return make_room(saver->writer, of, saved);
}

static bool write_table(tl_saver *saver, const tli_class *of, const tli_saved_class *saved,
                        const char *base)
{
    tl_out *out = &saver->writer->out;
    if (!make_room(saver->writer, of, saved))
        return false;
    uint8_t *at = out->bytes.items;
    uint32_t count = (uint32_t)of->member_count;
    const tli_saved_field *field = saved->fields;
    for (uint32_t i = 0; i < count; i++, field++) {
        uint8_t *end = write_directly(saver, at, of, field, i, base + field->offset);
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

uint8_t *tli_write_plain_pointer(tl_saver *saver, const char *target, tl_type type,
                                 tl_object object, uint8_t *at)
{
    tl_writer *writer = saver->writer;
    uint32_t kind;
    const tli_class *of =
        tli_call_kind(&saver->call, target, &kind) ? plain_target(saver, kind) : NULL;
    uint64_t id =
        of && object ? tli_load_bits((const char *)tl_pointer(object) + of->id_offset, 8) : 0;
    if (!of || saver->owner || (object && !id) ||
        !TLI_RESERVE(&writer->memory, &writer->references, 1))
        return NULL;
    tli_writer_log(writer, id, writer->out.field, type, kind);
    return tli_head_write(at, TLI_UNSIGNED, id);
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

bool tli_encode(tl_saver *saver, tli_known known, uint32_t depth, const char *slot)
{
    const tli_class *of = known.of;
    const tli_saved_class *saved = &saver->classes[of->kind - 1];
    tl_writer *writer = saver->writer;
    const char *base = of->member_count ? tli_call_locate(&saver->call, of, known.object) : NULL;
    writer->kind = of->kind;
    saver->call.tally.node = 0;
    return !tli_failed(&writer->error) &&
           tli_writer_begin(writer, saved->twig, depth, known.id, slot) &&
           (!of->member_count || write_table(saver, of, saved, base)) &&
           (!of->visits || visit(saver, known)) && (!saver->owner || tli_restore_fields(saver)) &&
           tli_writer_end(writer);
}
