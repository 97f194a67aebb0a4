/* The `$` forms: objects of one key, which stand for the values that JSON lacks. */
#ifndef TOOL_FORMS_H
#define TOOL_FORMS_H

#include "text/json.h"
#include "treeline/value.h"

typedef struct form {
    const char *key;
    tl_type type;       /* TL_TYPE_ANY for $cbor. */
    tl_element element; /* What it packs when its value is an array, or zero. */
} form;

/* The form with this key, or null. */
const form *form_named(tl_text key);
/* The form that `value` is, or null. */
const form *form_of(const json *value);
const form *form_for_type(tl_type type);
const form *form_for_element(tl_element element);
/* The reference form that `key` is a slip of the finger away from, or null. */
const form *form_near(tl_text key);

static inline bool is_reference(tl_type type)
{
    return type >= TL_TYPE_LINK && type <= TL_TYPE_WEAK_NEED;
}

static inline bool is_float(tl_type type)
{
    return type == TL_TYPE_F16 || type == TL_TYPE_F32 || type == TL_TYPE_F64;
}

static inline bool is_signed(tl_element element)
{
    return element == TL_I8 || element == TL_I16 || element == TL_I32 || element == TL_I64;
}

#endif
