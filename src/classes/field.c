#include "classes/field.h"

tl_type tli_field_type(const tl_field *field)
{
    if (field->count)
        return TL_TYPE_ANY;
    switch (field->kind) {
    case TL_KIND_BOOL:
        return TL_TYPE_BOOL;
    case TL_KIND_INT:
        return TL_TYPE_INT;
    case TL_KIND_UINT:
        return TL_TYPE_UINT;
    case TL_KIND_FLOAT:
        return field->size == 4 ? TL_TYPE_F32 : TL_TYPE_F64;
    case TL_KIND_CHARS:
        return TL_TYPE_TEXT;
    case TL_KIND_BYTES:
        return TL_TYPE_BYTES;
    case TL_KIND_ENUM:
        return TL_TYPE_NAME;
    case TL_KIND_LINK:
    case TL_KIND_NEED:
        return tli_reference_type(field);
    default: /* A struct, or something that may be null. */
        return TL_TYPE_ANY;
    }
}

tl_element tli_field_element(const tl_field *field)
{
    size_t size = field->size;
    if (field->kind == TL_KIND_FLOAT)
        return size == 4 ? TL_F32 : TL_F64;
    if (field->kind != TL_KIND_INT && field->kind != TL_KIND_UINT)
        return (tl_element)0;
    tl_element element = size == 1 ? TL_U8 : size == 2 ? TL_U16 : size == 4 ? TL_U32 : TL_U64;
    return (tl_element)(element + (field->kind == TL_KIND_INT));
}

static const char *enum_problem(const tl_field *field)
{
    if (!field->values || !field->value_count)
        return "it has no enum values";
    for (size_t i = 0; i < field->value_count; i++)
        if (!tli_enum_fits(field->values[i].value, field->size))
            return "one of its enum values does not fit it";
    return NULL;
}

const char *tli_field_problem(const tl_field *field)
{
    static const char wrong_size[] = "its size does not suit its kind";
    size_t size = field->size;
    bool wide = size == 4 || size == 8;
    bool integer = wide || size == 1 || size == 2;
    if (tli_field_is_newer(field))
        return "it sets an option of a later release, in `reserved`";
    switch (field->kind) {
    case TL_KIND_BOOL:
        return size == sizeof(bool) ? NULL : wrong_size;
    case TL_KIND_INT:
    case TL_KIND_UINT:
        return integer ? NULL : wrong_size;
    case TL_KIND_FLOAT:
    case TL_KIND_ID:
        return wide ? NULL : wrong_size;
    case TL_KIND_CHARS:
    case TL_KIND_BYTES:
        return size ? NULL : wrong_size;
    case TL_KIND_STRING:
        return size == sizeof(char *) ? NULL : wrong_size;
    case TL_KIND_ENUM:
        return integer ? enum_problem(field) : wrong_size;
    case TL_KIND_CATALOG:
        return !integer ? wrong_size : field->target ? NULL : "it names no catalog";
    case TL_KIND_LINK:
    case TL_KIND_NEED:
        if ((unsigned)field->as > TL_AS_ID)
            return "`as` is no tl_storage";
        if (field->as == TL_AS_POINTER && size != sizeof(void *))
            return "it is not the size of a pointer; set `as` for a handle or an id";
        return wide ? NULL : wrong_size;
    case TL_KIND_STRUCT:
        return field->fields || !field->field_count ? NULL : "it has a count but no fields";
    default:
        return "its kind is no tl_kind";
    }
}

bool tli_field_has_needs(const tl_field *field)
{
    for (size_t i = 0; field->kind == TL_KIND_STRUCT && i < field->field_count; i++)
        if (tli_field_has_needs(&field->fields[i]))
            return true;
    return field->kind == TL_KIND_NEED;
}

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
