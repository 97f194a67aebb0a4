#include "text/forms.h"

#include "support/spelling.h"

static const form forms[] = {
    {"$link", TL_TYPE_LINK, 0},
    {"$need", TL_TYPE_NEED, 0},
    {"$weak-link", TL_TYPE_WEAK_LINK, 0},
    {"$weak-need", TL_TYPE_WEAK_NEED, 0},
    {"$name", TL_TYPE_NAME, 0},
    {"$struct", TL_TYPE_STRUCT, 0},
    {"$map", TL_TYPE_MAP, 0},
    {"$bytes", TL_TYPE_BYTES, 0},
    {"$int", TL_TYPE_INT, 0},
    {"$f16", TL_TYPE_F16, 0},
    {"$f32", TL_TYPE_F32, TL_F32},
    {"$f64", TL_TYPE_F64, TL_F64},
    {"$u8", TL_TYPE_PACKED, TL_U8},
    {"$i8", TL_TYPE_PACKED, TL_I8},
    {"$u16", TL_TYPE_PACKED, TL_U16},
    {"$i16", TL_TYPE_PACKED, TL_I16},
    {"$u32", TL_TYPE_PACKED, TL_U32},
    {"$i32", TL_TYPE_PACKED, TL_I32},
    {"$u64", TL_TYPE_PACKED, TL_U64},
    {"$i64", TL_TYPE_PACKED, TL_I64},
    {"$tag", TL_TYPE_TAG, 0},
    {"$undefined", TL_TYPE_UNDEFINED, 0},
    {"$cbor", TL_TYPE_ANY, 0},
};

static bool starts_with_dollar(tl_text key)
{
    return key.size > 0 && key.data[0] == '$';
}

const form *form_named(tl_text key)
{
    for (size_t i = 0; starts_with_dollar(key) && i < TL_COUNT(forms); i++) {
        if (texts_equal(key, text_of(forms[i].key)))
            return &forms[i];
    }
    return NULL;
}

const form *form_of(const json *value)
{
    return value->kind == JSON_OBJECT && value->size == 1 ? form_named(json_text(value + 1)) : NULL;
}

const form *form_for_type(tl_type type)
{
    size_t i = 0;
    type = type == TL_TYPE_UINT ? TL_TYPE_INT : type;
    while (forms[i].type != type && forms[i].type != TL_TYPE_ANY)
        i++;
    return &forms[i];
}

const form *form_for_element(tl_element element)
{
    size_t i = 0;
    while (forms[i].element != element && forms[i].type != TL_TYPE_ANY)
        i++;
    return &forms[i];
}

const form *form_near(tl_text key)
{
    for (size_t i = 0; starts_with_dollar(key) && is_reference(forms[i].type); i++) {
        if (is_near(key, forms[i].key))
            return &forms[i];
    }
    return NULL;
}
