#include "cbor/wire.h"

static const uint8_t element_tags[] = {
    [TL_U8] = 64,  [TL_I8] = 72,  [TL_U16] = 69, [TL_I16] = 77, [TL_U32] = 70,
    [TL_I32] = 78, [TL_U64] = 71, [TL_I64] = 79, [TL_F32] = 85, [TL_F64] = 86};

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
    return tli_element_size(element);
}

uint64_t tli_element_tag(tl_element element)
{
    return (size_t)element < TL_COUNT(element_tags) ? element_tags[element] : 0;
}

tl_element tli_tag_element(uint64_t tag)
{
    for (tl_element element = TL_U8; element <= TL_F64; element++)
        if (element_tags[element] == tag)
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
