#include "load/names.h"

enum {
    ASKED = 1,
    FOUND = 2
};

bool tli_get_string(tl_value value, tl_text *text)
{
    *text = tl_value_text(value);
    if (value.type == TL_TYPE_BYTES) /* They may have filled a char array. */
        while (text->size > 0 && text->data[text->size - 1] == '\0')
            text->size--;
    if (memchr(text->data, 0, text->size))
        return tli_value_fail(value, TL_ERR_RANGE, "text with a NUL in it does not fit a C string");
    return value.type == TL_TYPE_TEXT || value.type == TL_TYPE_BYTES || value.type == TL_TYPE_NAME;
}

static bool find_in_enum(const tl_field *field, tl_text name, uint64_t *found, uint32_t *index)
{
    for (size_t i = 0; i < 2 * field->value_count; i++) {
        bool by_alias = i >= field->value_count;
        const tl_enum_value *option = &field->values[by_alias ? i - field->value_count : i];
        if (by_alias ? tli_aliases_have(option->was, name) : tli_text_is(name, option->name)) {
            *found = (uint64_t)option->value;
            *index = (uint32_t)i;
            return true;
        }
    }
    return false;
}

static bool find_in_catalog(tli_memory *memory, const tl_catalog *catalog, tl_text name,
                            uint64_t *entry)
{
    char *copy = tli_allocate_zeroed(memory, name.size + 1, 1);
    bool found = copy && (catalog->find(catalog->data, memcpy(copy, name.data, name.size), entry) ||
                          (catalog->missing == TL_MISSING_FALLBACK &&
                           catalog->find(catalog->data, catalog->fallback, entry)));
    tli_release(memory, copy, name.size + 1);
    return found;
}

static bool fail_to_find(const tl_catalog *catalog, tl_value value, tl_text name)
{
    int size = (int)TLI_MIN(name.size, 63);
    if (!catalog)
        return tli_value_fail(value, TL_ERR_UNKNOWN,
                              "the game does not know the enum value \"%.*s\"", size, name.data);
    bool falls_back = catalog->missing == TL_MISSING_FALLBACK;
    return tli_value_fail(value, TL_ERR_MISSING, "catalog \"%s\" has no entry \"%.*s\"%s%s",
                          catalog->name, size, name.data, falls_back ? ", nor its fallback " : "",
                          falls_back ? catalog->fallback : "");
}

static bool look_up_name(tli_answers *answers, tl_call *call, const tli_op *op, tl_value value,
                         uint64_t *found)
{
    const tl_field *field = op->field;
    const tl_catalog *catalog =
        field->kind == TL_KIND_CATALOG ? &call->registry->catalogs.items[op->source - 1] : NULL;
    tli_meaning of_text = {0};
    tli_meaning *latest =
        value.type == TL_TYPE_NAME ? &answers->latest.items[value.private_bits] : &of_text;
    tli_entry once = {0};
    tli_entry *answer = &once;
    tl_text name;
    *found = field->null_value;
    if (catalog && value.type == TL_TYPE_NULL)
        return true;
    if (!tli_get_string(value, &name) ||
        (!op->source && !tli_call_check(call, tli_enum_problem(field))) ||
        (op->source && latest != &of_text &&
         !(answer = tli_map_add(call->memory, &answers->all, value.private_bits, op->source))))
        return false;
    if (!answer->flags)
        answer->flags = (catalog ? find_in_catalog(call->memory, catalog, name, &answer->value)
                                 : find_in_enum(field, name, &answer->value, &latest->guess))
                            ? FOUND
                            : ASKED;
    if (answer->flags != FOUND)
        return catalog && catalog->missing == TL_MISSING_NULL ? !tli_failed(call->error)
                                                              : fail_to_find(catalog, value, name);
    if (catalog && answer->value > tli_mask(field->size))
        return tli_value_fail(value, TL_ERR_RANGE, "the catalog's entry does not fit %zu bits",
                              8 * field->size);
    *found = latest->value = answer->value;
    latest->key = op->source ? tli_meaning_key(op) : 0;
    return true;
}

/* An enum value that has no name is saved as its number. */
static bool look_up_one(tli_answers *answers, tl_call *call, const tli_op *op, tl_value value,
                        uint64_t *found)
{
    if (op->field->kind == TL_KIND_CATALOG ||
        (value.type != TL_TYPE_INT && value.type != TL_TYPE_UINT))
        return look_up_name(answers, call, op, value, found);
    uint64_t stored = 0;
    bool fits = tli_value_to_integer(value, tli_is_negative(value), &stored, op->field->size);
    *found = tli_load_bits(&stored, op->field->size);
    return fits;
}

bool tli_look_up(tli_answers *answers, tl_call *call, const tli_op *op, tl_value value,
                 uint64_t *found)
{
    if (op->field->kind != TL_KIND_FLAGS || value.type != TL_TYPE_LIST)
        return look_up_one(answers, call, op, value, found);
    *found = 0;
    tl_items items = tl_value_items(value);
    for (tl_value item; tl_items_next(&items, &item);) {
        uint64_t bits = 0;
        if (!look_up_one(answers, call, op, item, &bits))
            return false;
        *found |= bits;
    }
    return true;
}

const char *tli_name_today(const tl_call *call, const tli_op *op, uint64_t found)
{
    const tl_field *field = op->field;
    if (field->kind == TL_KIND_CATALOG) {
        const tl_catalog *catalog = &call->registry->catalogs.items[op->source - 1];
        return catalog->name_of && found != field->null_value
                   ? catalog->name_of(catalog->data, found)
                   : NULL;
    }
    for (size_t i = 0; i < field->value_count; i++)
        if ((uint64_t)field->values[i].value == found)
            return field->values[i].name;
    return NULL;
}
