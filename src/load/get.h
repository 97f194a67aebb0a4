/* Storing values in the engine's memory, as their ops say. Each function returns the end of the
 * value, or null. */
#ifndef TLI_GET_H
#define TLI_GET_H

#include "load/needs.h"

/* Loads any value, with every conversion, and words every error. `code` is the op's own, or that of
 * an item of its array, and `to` is where the field or the item lies. */
const uint8_t *tli_get(tl_loader *loader, tli_item item, const tli_op *op, unsigned code, char *to);
/* Makes the op's array hold `count` items, and returns the first; null on failure. */
char *tli_begin_array(tl_loader *loader, const tli_op *op, char *to, size_t count);
TLI_INLINE char *tli_begin_adapted(tl_loader *loader, const tl_field *field, char *to, size_t count)
{
    tli_memory *memory = loader->call.memory;
    char *items = NULL;
    if (TLI_UNLIKELY(count > 1 && count > TLI_MIN(memory->limit, SIZE_MAX) / field->size))
        tli_fail_limit(memory->error, "a list's size", "memory", memory->limit);
    else
        items = tli_adapter(field)->resize(&loader->call, tli_adapter(field)->data, to, count);
    return tli_failed(memory->error) ? NULL : count ? items : to;
}

/* The node's field, by the questions of its plan. */
tli_item tli_find_field_item(tl_loader *loader, const char *name, const char *was,
                             tli_taking taking);
/* Deals with what was not read of the innermost container. */
void tli_get_the_unread(tl_loader *loader);

/* Gives the name of a union's case, and returns its value; null on failure. */
const uint8_t *tli_open_union(tl_loader *loader, tli_item item, tl_text *name);
/* Returns the end of its value if the case is retired, or if `unknown_fields` lets it pass and is
 * no more than `most`. Otherwise it fails. */
const uint8_t *tli_pass_unknown_case(tl_loader *loader, tl_text name, const uint8_t *value,
                                     tl_unknown most);
/* Sets a union's tag. The defaults that `create` gave to another case mean nothing in this one. */
void tli_choose_case(const tl_field *field, const tl_field *chosen, char *tag);

/* These open and close a container for the browser. */
bool tli_get_begin_slowly(tl_loader *loader, tli_item item, tl_type type);
TLI_INLINE bool tli_get_begin(tl_loader *loader, tli_item item, tl_type type)
{
    return tli_browse_into(&loader->browser, item.at, type) ||
           tli_get_begin_slowly(loader, item, type);
}

TLI_INLINE const uint8_t *tli_get_end(tl_loader *loader)
{
    if (TLI_UNLIKELY(loader->browser.level->next + loader->browser.level->taken <
                     loader->browser.level->count))
        tli_get_the_unread(loader);
    const uint8_t *end = tli_browse_out(&loader->browser);
    return tli_may_go_on(loader) ? end : NULL;
}

const uint8_t *tli_visit_custom(tl_loader *loader, tli_item item, const tl_adapter *adapter,
                                char *to);

TLI_INLINE const uint8_t *tli_get_custom(tl_loader *loader, tli_item item,
                                         const tl_adapter *adapter, char *to)
{
    tl_call *call = &loader->call;
    const uint8_t *end = NULL;
    if (!TLI_BIG_ENDIAN && adapter->get && item.declared < TL_TYPE_NAME) {
        tli_callback callback = call->callback;
        call->callback = TLI_IN_OTHER;
        end = adapter->get(call, call->layer.state, adapter->data, to, item.at,
                           loader->browser.names->items);
        call->callback = callback;
    }
    return tli_failed(call->error) ? NULL : end ? end : tli_visit_custom(loader, item, adapter, to);
}

/* ---- The usual values. Null means only that tli_get has to be asked. ---- */

const uint8_t *tli_get_text(tl_loader *loader, const uint8_t *at, const tl_field *field, char *to);

/* Gives the type and count of a packed array that widens to `element`, and returns its numbers. */
TLI_INLINE const uint8_t *tli_packed_numbers(const uint8_t *at, tl_element element,
                                             tl_element *stored, size_t *count)
{
    *stored = *at >> 5 == TLI_TAG ? tli_tag_element(tli_argument_read(&at)) : 0;
    uint32_t size = (uint32_t)tli_element_size(*stored);
    if (!size || !tli_widens(*stored, element))
        return NULL;
    *count = (uint32_t)tli_argument_read(&at) / size;
    return at;
}

TLI_INLINE const uint8_t *tli_get_integer(tli_item item, bool is_signed, size_t size, char *to)
{
    unsigned major = *item.at >> 5;
    if (TLI_UNLIKELY(major > is_signed || item.declared > TL_TYPE_UINT))
        return NULL;
    uint64_t argument = tli_argument_read(&item.at);
    if (TLI_UNLIKELY(argument > tli_mask(size) >> is_signed))
        return NULL;
    tli_store_bits(to, size, is_signed ? argument ^ (0 - (uint64_t)major) : argument);
    return item.at;
}

TLI_INLINE const uint8_t *tli_get_float(const uint8_t *at, size_t size, char *to)
{
    if (size == 8 && *at == TLI_F64) {
        tli_store_bits(to, 8, tli_load_be64(at + 1));
        return at + 9;
    }
    if (TLI_UNLIKELY(*at != TLI_F32))
        return NULL;
    float narrow;
    tli_store_bits(size == 4 ? (void *)to : &narrow, 4, tli_load_be(at + 1, 4));
    if (size == 8)
        memcpy(to, &(double){narrow}, 8);
    return at + 5;
}

/* Moves past the tag of a name or a reference, or tells from a field's type that it needs none. */
TLI_INLINE bool tli_pass_tag(tli_item *item, tl_type first, tl_type last, uint32_t first_tag)
{
    if (TLI_LIKELY(item->declared >= first && item->declared <= last))
        return *item->at != TLI_UNDEFINED;
    uint64_t tag = tli_load_be(item->at, 3) - (0xd90000 + first_tag);
    item->at += 3;
    return tag <= (uint32_t)(last - first);
}

TLI_INLINE const uint8_t *tli_get_name(tl_loader *loader, tli_item item, const tli_op *op, char *to)
{
    if (TLI_UNLIKELY(!tli_pass_tag(&item, TL_TYPE_NAME, TL_TYPE_NAME, TLI_TAG_NAME)))
        return NULL;
    const tl_field *field = op->field;
    uint64_t name = tli_argument_read(&item.at);
    const tli_meaning *meaning = &loader->answers.latest.items[name];
    uint64_t value = meaning->value;
    if (op->source) {
        if (TLI_UNLIKELY(meaning->key != tli_meaning_key(op)))
            return NULL;
    } else {
        const tl_enum_value *guess =
            meaning->guess < field->value_count ? &field->values[meaning->guess] : NULL;
        if (TLI_UNLIKELY(!guess || !guess->name || !tli_enum_fits(guess->value, field->size) ||
                         strcmp(guess->name, loader->browser.names->items[name].data) != 0))
            return NULL;
        value = (uint64_t)guess->value;
    }
    tli_store_bits(to, field->size, value);
    return item.at;
}

TLI_INLINE bool tli_set_reference(tl_loader *loader, uint64_t id, uint32_t saved_field,
                                  const tli_op *op, char *to)
{
    const tl_field *field = op->field;
    bool is_link = op->item_code == TLI_CODE_LINK;
    uint64_t bits = field->null_value;
    tli_match *match = &loader->node.plan->matches[saved_field];
    if (id && !(is_link && (loader->options.delay_links || field->on_link)) &&
        ((match->id == id && match->class_number == op->target) ||
         tli_find_ready(loader, match, id, op->target))) {
        bits = field->as == TL_AS_ID ? id : match->object;
        if (TLI_UNLIKELY((field->size != 8 && bits > UINT32_MAX) || bits == field->null_value))
            return false;
    } else if (id) {
        loader->asker.field = saved_field;
        if (!is_link || !tli_defer_link(loader, field, op->target, id, to))
            return false;
    }
    tli_store_bits(to, field->size == 8 ? 8 : 4, bits);
    return true;
}

/* A bool or a number. */
TLI_INLINE const uint8_t *tli_get_number(tli_item item, unsigned code, char *to)
{
    switch (code) {
    case TL_U8:
        return tli_get_integer(item, false, 1, to);
    case TL_I8:
        return tli_get_integer(item, true, 1, to);
    case TL_U16:
        return tli_get_integer(item, false, 2, to);
    case TL_I16:
        return tli_get_integer(item, true, 2, to);
    case TL_U32:
        return tli_get_integer(item, false, 4, to);
    case TL_I32:
        return tli_get_integer(item, true, 4, to);
    case TL_U64:
        return tli_get_integer(item, false, 8, to);
    case TL_I64:
        return tli_get_integer(item, true, 8, to);
    case TL_F32:
        return tli_get_float(item.at, 4, to);
    case TL_F64:
        return tli_get_float(item.at, 8, to);
    case TLI_CODE_BOOL:
        if (TLI_UNLIKELY((*item.at | 1) != TLI_TRUE))
            return NULL;
        *(bool *)to = *item.at & 1;
        return item.at + 1;
    default:
        return NULL;
    }
}

TLI_INLINE const uint8_t *tli_get_usual(tl_loader *loader, tli_item item, uint32_t saved_field,
                                        const tli_op *op, unsigned code, char *to)
{
    if (code <= TLI_CODE_BOOL)
        return tli_get_number(item, code, to);
    if (code == TLI_CODE_LINK || code == TLI_CODE_NEED)
        return tli_pass_tag(&item, TL_TYPE_LINK, TL_TYPE_WEAK_NEED, TLI_TAG_LINK) &&
                       tli_set_reference(loader, tli_argument_read(&item.at), saved_field, op, to)
                   ? item.at
                   : NULL;
    if (code == TLI_CODE_ENUM || code == TLI_CODE_CATALOG)
        return tli_get_name(loader, item, op, to);

    return code <= TLI_CODE_STRING || code == TLI_CODE_TEXT
               ? tli_get_text(loader, item.at, op->field, to)
               : NULL;
}

#endif
