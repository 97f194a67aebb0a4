#include "cbor/wire.h"

static const struct {
    uint8_t tag;
    uint8_t size;
} elements[] = {[TL_U8] = {64, 1},  [TL_I8] = {72, 1},  [TL_U16] = {69, 2}, [TL_I16] = {77, 2},
                [TL_U32] = {70, 4}, [TL_I32] = {78, 4}, [TL_U64] = {71, 8}, [TL_I64] = {79, 8},
                [TL_F32] = {85, 4}, [TL_F64] = {86, 8}};

const char *tl_type_name(tl_type type)
{
    static const char *const names[] = {
        "absent", "any",    "bool", "int",       "uint", "f32",       "f64",     "text",
        "bytes",  "name",   "link", "weak-link", "need", "weak-need", "list",    "map",
        "struct", "packed", "null", "undefined", "f16",  "tag",       "negative"};
    return (size_t)type < TL_COUNT(names) ? names[type] : "invalid";
}

size_t tl_element_size(tl_element element)
{
    return (size_t)element < TL_COUNT(elements) ? elements[element].size : 0;
}

uint64_t tli_element_tag(tl_element element)
{
    return (size_t)element < TL_COUNT(elements) ? elements[element].tag : 0;
}

tl_element tli_tag_element(uint64_t tag)
{
    for (tl_element element = TL_U8; element <= TL_F64; element++)
        if (elements[element].tag == tag)
            return element;
    return (tl_element)0;
}

tl_type tli_tag_type(uint64_t tag)
{
    if (tag >= TLI_TAG_LINK && tag < TLI_TAG_NAME)
        return (tl_type)(TL_TYPE_LINK + (tag - TLI_TAG_LINK));
    switch (tag) {
    case TLI_TAG_NAME:
        return TL_TYPE_NAME;
    case TLI_TAG_STRUCT:
        return TL_TYPE_STRUCT;
    case TLI_TAG_UNDEFINED:
        return TL_TYPE_UNDEFINED;
    default:
        return tli_tag_element(tag) ? TL_TYPE_PACKED : TL_TYPE_TAG;
    }
}
