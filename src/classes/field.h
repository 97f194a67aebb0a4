/* Field descriptors: their names, their checks, and what they are in a file. */
#ifndef TLI_FIELD_H
#define TLI_FIELD_H

#include "base/error.h"
#include "treeline/classes.h"

TLI_INLINE const char *tli_field_name(const tl_field *field)
{
    return field->name ? field->name : field->member;
}

TLI_INLINE bool tli_field_is_reference(const tl_field *field)
{
    return field->kind == TL_KIND_LINK || field->kind == TL_KIND_NEED;
}

TLI_INLINE bool tli_field_is_newer(const tl_field *field)
{
    return (field->reserved[0] | field->reserved[1]) != 0;
}

TLI_INLINE tl_type tli_reference_type(const tl_field *field)
{
    return (tl_type)((field->kind == TL_KIND_NEED ? TL_TYPE_NEED : TL_TYPE_LINK) + field->weak);
}

/* Whether an integer of `size` bytes, signed or not, can hold the value. */
TLI_INLINE bool tli_enum_fits(int64_t value, size_t size)
{
    return size == 8 ||
           (value >= -((int64_t)1 << (8 * size - 1)) && value < (int64_t)1 << 8 * size);
}

/* The type that a layout gives the field. */
tl_type tli_field_type(const tl_field *field);
/* What an array of it is packed as; zero if it is saved as a list. */
tl_element tli_field_element(const tl_field *field);
/* What is wrong with the field itself, or null. */
const char *tli_field_problem(const tl_field *field);
/* Whether there is a need in it, at any depth. */
bool tli_field_has_needs(const tl_field *field);

/* Steps through names separated by '|'. `*list` may be null. */
bool tli_next_alias(const char **list, tl_text *alias);
bool tli_aliases_have(const char *list, tl_text name);

#endif
