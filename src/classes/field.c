#include "classes/field.h"

static const char wrong_size[] = "its size does not suit its kind";

static const char no_adapter[] = "its `data` is no tl_adapter with the callbacks that it needs";

static const char *kind_problem(const tl_field *field)
{
    size_t size = field->size;
    bool wide = size == 4 || size == 8;
    bool integer = wide || size == 1 || size == 2;
    switch (field->kind) {
    case TL_KIND_BOOL:
    case TL_KIND_INT:
    case TL_KIND_UINT:
    case TL_KIND_FLOAT:
        return tli_number_code(field->kind, size) ? NULL : wrong_size;
    case TL_KIND_CHAR:
        return size == 1 ? NULL : wrong_size;
    case TL_KIND_ID:
        return wide ? NULL : wrong_size;
    case TL_KIND_CHARS:
    case TL_KIND_BYTES:
        return size ? NULL : wrong_size;
    case TL_KIND_STRING:
        return size == sizeof(char *) ? NULL : wrong_size;
    case TL_KIND_ENUM:
    case TL_KIND_FLAGS:
        return !integer                              ? wrong_size
               : field->values && field->value_count ? NULL
                                                     : "it has no enum values";
    case TL_KIND_CATALOG:
        return !integer ? wrong_size : field->target ? NULL : "it names no catalog";
    case TL_KIND_LINK:
    case TL_KIND_NEED:
        if ((unsigned)field->as > TL_AS_SHARED)
            return "`as` is no tl_storage";
        if ((field->as == TL_AS_POINTER || field->as == TL_AS_SHARED) && size != sizeof(void *))
            return "it is not the size of a pointer; set `as` for a handle or an id";
        return wide ? NULL : wrong_size;
    case TL_KIND_STRUCT:
        return !field->fields == !field->field_count ? NULL
               : field->fields ? "it has `fields` but no `field_count`; set both"
                               : "it has a count but no fields";
    case TL_KIND_UNION:
        return !integer                              ? "a union's tag must be an integer"
               : field->fields && field->field_count ? NULL
                                                     : "the union has no cases";
    case TL_KIND_EMPTY:
        return NULL;
    case TL_KIND_TEXT:
        return field->data && tli_adapter(field)->get_text && tli_adapter(field)->set_text
                   ? NULL
                   : no_adapter;
    case TL_KIND_CUSTOM:
        return field->data && tli_adapter(field)->visit ? NULL : no_adapter;
    default:
        return "its kind is no tl_kind";
    }
}

const char *tli_field_problem(const tl_field *field)
{
    if (TLI_LIKELY(tli_field_is_single(field)))
        return kind_problem(field);
    if (field->reserved[0])
        return "it sets an option of a later release, in `reserved`";
    if (field->count_type == TL_ADAPTED && !field->count && !field->capacity_type &&
        !field->on_link && field->size && field->kind != TL_KIND_UNION &&
        field->kind != TL_KIND_EMPTY)
        return field->data && tli_adapter(field)->items && tli_adapter(field)->resize
                   ? kind_problem(field)
                   : no_adapter;
    if (field->count_type > TL_I64 || field->capacity_type > TL_I64)
        return "a list's count and capacity must be integers";
    if (field->kind == TL_KIND_UNION || field->kind == TL_KIND_EMPTY)
        return "a union cannot be an array; put it in a struct";
    if (field->behind_pointer != (field->count_type && !field->count))
        return field->behind_pointer ? "a list behind a pointer needs a count, and no fixed size"
                                     : "only an array takes TL_COUNTED_BY; describe a pointer with "
                                       "TL_LIST or the like";
    if (field->capacity_type && !field->behind_pointer)
        return "only a list behind a pointer has a capacity";

    return field->size ? kind_problem(field) : wrong_size;
}

const char *tli_enum_problem(const tl_field *field)
{
    for (size_t i = 0; i < field->value_count; i++) {
        if (!field->values[i].name)
            return "an enum value has no name";
        if (!tli_enum_fits(field->values[i].value, field->size))
            return "one of its enum values does not fit it";
    }
    return NULL;
}

/* ---- Tables ---- */

typedef struct span {
    size_t offset;
    size_t size;
} span;

static span storage_of(const tl_field *field)
{

    size_t count = TLI_MAX(field->count, 1);
    if (field->count_type == TL_ADAPTED)
        return (span){field->offset, 1};
    return (span){field->offset, field->behind_pointer            ? sizeof(void *)
                                 : field->size > SIZE_MAX / count ? SIZE_MAX
                                                                  : field->size * count};
}

/* The integer that says how much of the field is in use. */
static span guard_of(const tl_field *field)
{
    return field->kind == TL_KIND_UNION
               ? storage_of(field)
               : (span){field->count_offset, tli_element_size(field->count_type)};
}

static span capacity_of(const tl_field *field)
{
    return (span){field->capacity_offset, tli_element_size(field->capacity_type)};
}

static bool lies_within(span part, size_t room)
{
    return !room || (part.offset <= room && part.size <= room - part.offset);
}

static bool overlap(span a, span b)
{
    return a.size && b.size &&
           (a.offset < b.offset ? b.offset - a.offset < a.size : a.offset - b.offset < b.size);
}

static span shifted(span part, size_t base)
{
    return (span){base + part.offset, part.size};
}

/* Whether loading the field, in a struct at `base`, writes to the integer. */
static bool writes_to(const tl_field *field, size_t base, span integer)
{
    for (size_t i = 0; field->kind == TL_KIND_UNION && i < field->field_count; i++)
        if (writes_to(&field->fields[i], base, integer))
            return true;
    return overlap(integer, shifted(storage_of(field), base)) ||
           overlap(integer, shifted(guard_of(field), base));
}

bool tli_fields_clash(const tl_field *field, size_t base, const tl_field *other, size_t other_base)
{
    for (size_t i = 0; field->kind == TL_KIND_UNION && i < field->field_count; i++)
        if (tli_fields_clash(&field->fields[i], base, other, other_base))
            return true;
    return writes_to(other, other_base, shifted(guard_of(field), base)) ||
           writes_to(other, other_base, shifted(capacity_of(field), base));
}

const char *tli_table_problem(const tl_field *holder, const tl_field *fields, size_t index,
                              size_t room)
{
    const tl_field *field = &fields[index];
    bool is_case = holder && holder->kind == TL_KIND_UNION;
    if (!lies_within(storage_of(field), room) || !lies_within(guard_of(field), room) ||
        !lies_within(capacity_of(field), room))
        return "it lies outside the struct";
    if (is_case && field->count_type == TL_ADAPTED)
        return "a case cannot be an adapted list";
    if (field->kind == TL_KIND_ID && (holder || tli_field_is_array(field)))
        return "an id must be a plain field of its class";
    if (is_case ? !tli_enum_fits(field->when, holder->size)
                : field->when || field->kind == TL_KIND_EMPTY)
        return is_case ? "its `when` does not fit the union's tag"
                       : "it is a case, but its table is not that of a TL_UNION";
    if ((is_case && writes_to(field, 0, storage_of(holder))) ||
        (field->count_type && (overlap(guard_of(field), storage_of(field)) ||
                               overlap(capacity_of(field), storage_of(field)))))
        return TLI_CLASH;
    for (const tl_field *other = fields; holder && other < field; other++) {
        if (strcmp(other->name, field->name) == 0)
            return "the struct has two members of this name";
        if (is_case && !((uint64_t)(other->when ^ field->when) & tli_mask(holder->size)))
            return "two cases of the union have one tag; give each its own in `when`";
        if (!is_case &&
            (tli_fields_clash(field, 0, other, 0) || tli_fields_clash(other, 0, field, 0)))
            return TLI_CLASH;
    }
    return NULL;
}

/* ---- Names ---- */

bool tli_next_alias(const char **list, tl_text *alias)
{
    if (!*list)
        return false;
    *alias = (tl_text){*list, strcspn(*list, "|")};
    *list = alias->data[alias->size] ? alias->data + alias->size + 1 : NULL;
    return true;
}

bool tli_aliases_have(const char *list, tl_text name)
{
    for (tl_text alias; tli_next_alias(&list, &alias);)
        if (alias.size == name.size && memcmp(alias.data, name.data, name.size) == 0)
            return true;
    return false;
}

size_t tli_find_field(const tl_field *fields, size_t count, tl_text name)
{
    size_t i = 0;
    while (i < count &&
           !(tli_field_name(&fields[i]) && tli_text_is(name, tli_field_name(&fields[i]))))
        i++;
    if (i == count)
        for (i = 0; i < count && !tli_aliases_have(fields[i].was, name);)
            i++;
    return i;
}
