/* What the saver works out once for each class: its layout, and how each field is written. */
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

const tli_class *tli_plain_target(const tl_saver *saver, uint32_t kind)
{
    const tli_class *of = kind ? tli_registry_class(saver->call.registry, kind) : NULL;
    return of && of->id_size == 8 && !of->identify.of && !of->locate.of && !saver->options.reachable
               ? of
               : NULL;
}

static tli_saved_field prepare_field(tl_saver *saver, const tli_member *member, uint32_t index)
{
    const tl_field *field = &member->field;
    tl_type type = tli_field_type(field);
    tli_saved_field saved = {stroke_of(field, type), field->offset, field->size,
                             tli_logged(0, index, type, member->target), NULL};
    const tli_class *target = tli_plain_target(saver, member->target);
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

static void count_field(tli_saved_class *saved, const tli_saved_field *field)
{
    saved->direct_size += TLI_LONGEST_HEAD + (field->stroke == TLI_WRITE_CHARS ? field->size : 0);
    saved->is_plain &= field->stroke != TLI_WRITE_GENERALLY && field->stroke != TLI_WRITE_REFERENCE;
    if (field->stroke == TLI_WRITE_POINTER && saved->pointer_count < TLI_PREFETCHED_POINTERS)
        saved->pointers[saved->pointer_count++] = (tli_pointer_field){field->offset, field->size};
}

bool tli_prepare_class(tl_saver *saver, const tli_class *of)
{
    tli_memory *memory = saver->call.memory;
    tli_saved_class *saved = &saver->classes[of->kind - 1];
    tl_layout_field *named =
        tli_arena_allocate(memory, &saver->arena, of->member_count, sizeof *named);
    tli_saved_field *fields =
        tli_arena_allocate(memory, &saver->arena, of->member_count + 1, sizeof *fields);
    tl_layout_base *bases =
        tli_arena_allocate(memory, &saver->arena, of->part_count, sizeof *bases);
    if (!named || !fields || !bases || !could_be_loaded(saver, of))
        return false;
    tl_layout layout = {.class_name = of->description.name,
                        .version = of->description.version,
                        .ready_after_children = of->ready_after_children,
                        .fields = named,
                        .field_count = of->member_count,
                        .bases = bases};
    saved->fields = fields;
    saved->direct_size = TLI_SLACK;
    saved->may_lag = !of->visits && !of->locate.of;
    saved->is_plain = saved->may_lag;
    for (uint32_t i = 0; i < of->member_count; i++) {
        fields[i] = prepare_field(saver, &of->members[i], i);
        named[i] =
            (tl_layout_field){of->members[i].field.name, tli_field_type(&of->members[i].field)};
        count_field(saved, &fields[i]);
    }
    fields[of->member_count].stroke = TLI_WRITE_END;
    for (size_t i = 0; i + 1 < of->part_count; i++) {
        const tl_class *base = &of->parts[i].of->description;
        if (base->version && tli_class_part(of, of->parts[i].kind) == &of->parts[i])
            bases[layout.base_count++] = (tl_layout_base){base->name, base->version};
    }
    if (!tli_failed(memory->error))
        saved->branch = tli_layouts_add(&saver->writer->layouts, &layout);
    return saved->branch != 0;
}
