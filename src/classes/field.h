/* Field descriptors: their names, their checks, and what they are in a file. */
#ifndef TLI_FIELD_H
#define TLI_FIELD_H

#include "cbor/value.h"
#include "treeline/layer.h"

/* A kind and a size in one. The numbers have their tl_element. */
typedef enum tli_code {
    TLI_CODE_NONE,
    TLI_CODE_BOOL = TL_F64 + 1,
    TLI_CODE_CHARS, /* These are in the order of their kinds. */
    TLI_CODE_STRING,
    TLI_CODE_BYTES,
    TLI_CODE_ENUM,
    TLI_CODE_CATALOG,
    TLI_CODE_LINK,
    TLI_CODE_NEED,
    TLI_CODE_STRUCT,
    TLI_CODE_ID,
    TLI_CODE_UNION,
    TLI_CODE_EMPTY,
    TLI_CODE_FLAGS,
    TLI_CODE_TEXT,
    TLI_CODE_CUSTOM,
    TLI_CODE_ARRAY /* Fixed or counted. */
} tli_code;

/* That of a bool or a number, or else TLI_CODE_NONE. */
TLI_INLINE unsigned tli_number_code(tl_kind kind, size_t size)
{
    static const uint8_t codes[TL_KIND_FLOAT + 1][16] = {
        [TL_KIND_BOOL] = {[sizeof(bool)] = TLI_CODE_BOOL},
        [TL_KIND_INT] = {[1] = TL_I8, [2] = TL_I16, [4] = TL_I32, [8] = TL_I64},
        [TL_KIND_UINT] = {[1] = TL_U8, [2] = TL_U16, [4] = TL_U32, [8] = TL_U64},
        [TL_KIND_FLOAT] = {[4] = TL_F32, [8] = TL_F64}};
    return (unsigned)kind <= TL_KIND_FLOAT && size <= 8 ? codes[kind][size] : TLI_CODE_NONE;
}

/* That of one item of a sound field. */
TLI_INLINE unsigned tli_item_code(const tl_field *field)
{
    if (field->kind >= TL_KIND_CHAR)
        return field->kind == TL_KIND_CHAR ? TL_I8 : field->kind - TL_KIND_TEXT + TLI_CODE_TEXT;
    return field->kind <= TL_KIND_FLOAT ? tli_number_code(field->kind, field->size)
                                        : field->kind - TL_KIND_CHARS + TLI_CODE_CHARS;
}

TLI_INLINE const char *tli_field_name(const tl_field *field)
{
    return field->name ? field->name : field->member;
}

TLI_INLINE bool tli_field_is_reference(const tl_field *field)
{
    return field->kind == TL_KIND_LINK || field->kind == TL_KIND_NEED;
}

TLI_INLINE const tl_adapter *tli_adapter(const tl_field *field)
{
    return field->data;
}

TLI_INLINE bool tli_field_is_array(const tl_field *field)
{
    return field->count || field->count_type;
}

/* It is no array, and has no option of a list or of a later release. */
TLI_INLINE bool tli_field_is_single(const tl_field *field)
{
    return !field->count &&
           !(field->count_type | field->capacity_type | field->behind_pointer | field->reserved[0]);
}

TLI_INLINE bool tli_field_has_values(const tl_field *field)
{
    return field->kind == TL_KIND_ENUM || field->kind == TL_KIND_FLAGS;
}

TLI_INLINE bool tli_field_has_members(const tl_field *field)
{
    return field->kind == TL_KIND_STRUCT || field->kind == TL_KIND_UNION;
}

TLI_INLINE tl_type tli_reference_type(const tl_field *field)
{
    return (tl_type)((field->kind == TL_KIND_NEED ? TL_TYPE_NEED : TL_TYPE_LINK) + field->weak);
}

/* The most that a count or a capacity can be. */
TLI_INLINE uint64_t tli_most_of(tl_element type)
{
    return type ? tli_mask(tli_element_size(type)) >> tli_is_signed(type) : UINT64_MAX;
}

/* Whether an integer of `size` bytes, signed or not, can hold the value. */
TLI_INLINE bool tli_enum_fits(int64_t value, size_t size)
{
    return (uint64_t)value <= UINT8_MAX || size == 8 ||
           (value >= -((int64_t)1 << (8 * size - 1)) && value < (int64_t)1 << 8 * size);
}

/* The type that a layout gives a field with this code. The first takes codes up to an enum's. */
TLI_INLINE tl_type tli_number_type(unsigned code)
{
    static const uint8_t types[] = {TL_TYPE_ANY,  TL_TYPE_UINT, TL_TYPE_INT,   TL_TYPE_UINT,
                                    TL_TYPE_INT,  TL_TYPE_UINT, TL_TYPE_INT,   TL_TYPE_UINT,
                                    TL_TYPE_INT,  TL_TYPE_F32,  TL_TYPE_F64,   TL_TYPE_BOOL,
                                    TL_TYPE_TEXT, TL_TYPE_ANY,  TL_TYPE_BYTES, TL_TYPE_NAME};
    return (tl_type)types[code];
}

TLI_INLINE tl_type tli_code_type(unsigned code, const tl_field *field)
{
    return code <= TLI_CODE_ENUM                            ? tli_number_type(code)
           : code == TLI_CODE_LINK || code == TLI_CODE_NEED ? tli_reference_type(field)
           : code == TLI_CODE_TEXT                          ? TL_TYPE_TEXT
                                                            : TL_TYPE_ANY;
}

/* What is wrong with the field itself, or null. This leaves out what tli_enum_problem finds. */
const char *tli_field_problem(const tl_field *field);
const char *tli_enum_problem(const tl_field *field);
/* What is wrong with field `index` after those before it, which are sound and have their `name`.
 * They lie in `room` bytes, and belong to the struct or union `holder`, or to a class for null. */
const char *tli_table_problem(const tl_field *holder, const tl_field *fields, size_t index,
                              size_t room);
/* Whether `other` writes to the count, capacity or tag of `field`. A file could then give that two
 * values, and the game would read what is not there. Each lies in a struct at its `base`. */
bool tli_fields_clash(const tl_field *field, size_t base, const tl_field *other, size_t other_base);
#define TLI_CLASH                                                                                  \
    "a count, capacity or tag is saved with its list or union, so no other field may have that "   \
    "member"

/* Steps through names separated by '|'. `*list` may be null. */
bool tli_next_alias(const char **list, tl_text *alias);
bool tli_aliases_have(const char *list, tl_text name);
/* The field that is called `name`, or else one that was; `count` if there is none. */
size_t tli_find_field(const tl_field *fields, size_t count, tl_text name);

#endif
