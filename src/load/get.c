#include "load/get.h"

#include "load/left_out.h"

/* ---- Text and bytes ---- */

/* From the load's allocator, for the object to own. */
static void *allocate_for_object(tl_loader *loader, size_t size)
{
    const tl_allocator *allocator = &loader->call.memory->allocator;
    void *block = allocator->allocate(allocator->user, size);
    if (!block)
        tli_fail(loader->call.error, TL_ERR_MEMORY, "out of memory, asking for %zu bytes", size);
    return block;
}

/* `text` holds no NUL. */
TLI_INLINE bool store_text(tl_loader *loader, tl_text text, const tl_field *field, char *to)
{
    char *copy = to;
    if (field->kind == TL_KIND_STRING) {
        if (!(copy = allocate_for_object(loader, text.size + 1)))
            return false;
        memcpy(to, (void *)&copy, sizeof copy);
        copy[text.size] = '\0';
    } else if (text.size < field->size) {
        memset(to, 0, field->size);
    } else {
        return tli_fail(loader->call.error, TL_ERR_RANGE,
                        "text of %zu bytes does not fit char[%zu]", text.size, field->size);
    }
    memcpy(copy, text.data, text.size);
    return true;
}

TLI_INLINE bool set_text(tl_loader *loader, tl_text text, const tl_field *field, char *to)
{
    if (!tli_failed(loader->call.error))
        tli_adapter(field)->set_text(&loader->call, to, text);
    return !tli_failed(loader->call.error);
}

const uint8_t *tli_get_text(tl_loader *loader, const uint8_t *at, const tl_field *field, char *to)
{
    if (*at == TLI_NULL && field->kind == TL_KIND_STRING) {
        memcpy(to, (void *)&(char *){NULL}, sizeof(char *));
        return at + 1;
    }
    if (*at >> 5 != TLI_TEXT)
        return NULL;
    size_t size = (size_t)tli_argument_read(&at);
    if (field->kind == TL_KIND_TEXT)
        return set_text(loader, (tl_text){(const char *)at, size}, field, to) ? at + size : NULL;
    return !memchr(at, 0, size) && store_text(loader, (tl_text){(const char *)at, size}, field, to)
               ? at + size
               : NULL;
}

static bool get_bytes(tl_value value, void *to, size_t size)
{
    tl_bytes bytes = tl_value_bytes(value);
    if (value.type != TL_TYPE_BYTES && value.type != TL_TYPE_TEXT)
        return false;
    if (bytes.size > size)
        return tli_value_fail(value, TL_ERR_RANGE, "%zu bytes do not fit a field of %zu",
                              bytes.size, size);
    memcpy(memset(to, 0, size), bytes.data, bytes.size);
    return true;
}

static bool get_string(tl_loader *loader, tl_value value, const tl_field *field, char *to)
{
    /* A char array that was saved as bytes may have anything after its NUL. */
    tl_bytes bytes = value.type == TL_TYPE_BYTES ? tl_value_bytes(value) : (tl_bytes){"", 0};
    if (field->kind == TL_KIND_CHARS && bytes.size <= field->size &&
        memchr(bytes.data, 0, bytes.size))
        return get_bytes(value, to, field->size);
    tl_text text;
    return tli_get_string(value, &text) && store_text(loader, text, field, to);
}

/* ---- Single values ---- */

static bool get_reference(tl_loader *loader, tl_value value, const tli_op *op, char *to)
{
    tl_call *call = &loader->call;
    const tl_field *field = op->field;
    uint64_t id = tl_value_id(value);
    bool has_owner = loader->attacher.unattached_class != NULL;
    if (field->kind == TL_KIND_LINK && !has_owner)
        tli_value_fail(value, TL_ERR_USAGE, "a link cannot be read before its owner exists");
    if (tli_failed(call->error))
        return false;
    tli_store_bits(to, field->size, field->null_value);
    if (!id)
        return true;
    tli_match *match = &loader->node.plan->matches[loader->asker.field];
    tl_object object = 0;
    bool is_ready = field->kind == TL_KIND_LINK && !loader->options.delay_links &&
                    !field->on_link && tli_find_ready(loader, match, id, op->target);
    if (is_ready ||
        (field->kind == TL_KIND_NEED && tli_require(loader, id, op->target, field->weak, &object)))
        return tli_store_reference(call->error, to, field->size, field->as, field->null_value, id,
                                   is_ready ? match->object : object);
    /* A weak need that stays null goes with the links only if that is to be reported. */
    if (!tli_call_ok(call) ||
        (field->kind == TL_KIND_NEED && !(has_owner && tli_was_declined(loader, id))))
        return tli_may_go_on(loader);
    return tli_defer_link(loader, field, op->target, id, to);
}

static bool convert(tl_loader *loader, tl_value value, const tli_op *op, char *to)
{
    const tl_field *field = op->field;
    uint64_t bits;
    switch (field->kind) {
    case TL_KIND_BOOL:
        return tli_value_mismatch(value, "bool");
    case TL_KIND_INT:
    case TL_KIND_UINT:
        return tli_value_to_integer(value, field->kind == TL_KIND_INT, to, field->size);
    case TL_KIND_CHAR:
        return tli_value_to_integer(value, tli_is_negative(value), to, 1);
    case TL_KIND_FLOAT:
        return tli_value_to_float(value, to, field->size);
    case TL_KIND_CHARS:
    case TL_KIND_STRING:
        return get_string(loader, value, field, to);
    case TL_KIND_TEXT:
        return set_text(loader, tl_value_text(value), field, to);
    case TL_KIND_BYTES:
        return get_bytes(value, to, field->size);
    case TL_KIND_ENUM:
    case TL_KIND_FLAGS:
    case TL_KIND_CATALOG:
        if (!tli_look_up(&loader->answers, &loader->call, op, value, &bits))
            return false;
        tli_store_bits(to, field->size, bits);
        if (loader->options.kept && value.type == TL_TYPE_NAME)
            tli_keep_renaming(&loader->keeper, tl_value_text(value),
                              tli_name_today(&loader->call, op, bits));
        return true;
    case TL_KIND_EMPTY:
        return value.type == TL_TYPE_NULL || tli_value_mismatch(value, "null");
    default:
        return get_reference(loader, value, op, to);
    }
}

/* ---- Structs and unions ---- */

tli_item tli_find_field_item(tl_loader *loader, const char *name, const char *was,
                             tli_taking taking)
{
    const tl_layout *layout = &tli_loader_head(loader)->layout->shape;
    const tli_question *answer = tli_recall(&loader->asker, name, was, taking);
    if (TLI_UNLIKELY(!answer))
        answer = tli_ask(&loader->asker, &loader->node.plan->questions, loader->call.memory,
                         loader->node.plan->of, layout,
                         (tli_question){.name = name, .was = was, .taking = taking});
    if (!answer || answer->field == layout->field_count)
        return (tli_item){NULL, TL_TYPE_ABSENT};
    uint32_t field = loader->asker.field = answer->field;
    return answer->follows && taking != TLI_READ
               ? (tli_item){loader->asker.at, layout->fields[field].type}
               : tli_loader_item(loader, field);
}

void tli_get_the_unread(tl_loader *loader)
{
    const tli_level *level = loader->browser.level;
    if (level->type != TL_TYPE_STRUCT)
        tli_fail(loader->call.error, TL_ERR_TYPE, "`visit` reads fewer items than were saved");
    for (size_t i = level->next;
         i < level->count && tli_may_go_on(loader) && tli_list_members(&loader->browser, true); i++)
        if (!level->members.items[i].read)
            tli_leave_out_member(loader, &level->members.items[i]);
}

static const uint8_t *get_struct(tl_loader *loader, tli_item item, const tli_op *op, char *to)
{
    tli_browser *browser = &loader->browser;
    if (!tli_get_begin(loader, item, TL_TYPE_STRUCT))
        return NULL;
    for (size_t i = 0; i < op->field->field_count && tli_may_go_on(loader); i++) {
        tli_op room;
        const tli_op *member = tli_call_member(&loader->call, op, i, &room);
        if (!member)
            break;
        const char *name = tli_field_name(member->field);
        tli_item found = {tli_browse_next(browser, name), TL_TYPE_ABSENT};
        if (!found.at)
            found.at =
                tli_browse(browser, &(tli_query){name, member->field->was, op->field, i, false});
        if (found.at) {
            const uint8_t *end =
                tli_get(loader, found, member, member->code, to + member->field->offset);
            browser->level->at = end;
        }
    }
    return tli_get_end(loader);
}

/* Gives zeroed memory the null values of its field, which need not be zero. True if any is not. */
static bool set_nulls(const tl_field *field, char *item)
{
    bool has_null =
        field->null_value && (field->kind == TL_KIND_CATALOG || tli_field_is_reference(field));
    if (has_null && field->size <= 8)
        tli_store_bits(item, field->size, field->null_value);
    for (size_t i = 0; field->kind == TL_KIND_STRUCT && i < field->field_count; i++) {
        const tl_field *member = &field->fields[i];
        size_t count = member->count ? member->count : !member->count_type;
        for (size_t n = 0; n < count && set_nulls(member, item + member->offset + n * member->size);
             n++)
            has_null = true;
    }
    return has_null;
}

/* `items` are the first `count` of the field's, or the field itself. */
static void clear(const tl_field *field, char *items, size_t count)
{
    memset(items, 0, count * field->size);
    for (size_t i = 0; (field->null_value || field->fields) && i < count &&
                       set_nulls(field, items + i * field->size);)
        i++;
}

/* Makes a case of a union in the struct at `holder` empty. */
static void clear_case(const tl_field *field, char *holder)
{
    if (!field->behind_pointer)
        clear(field, holder + field->offset, TLI_MAX(field->count, 1));
    else
        memcpy(holder + field->offset, (void *)&(char *){NULL}, sizeof(char *));
    if (field->count_type) {
        memset(holder + field->count_offset, 0, tli_element_size(field->count_type));
        memset(holder + field->capacity_offset, 0, tli_element_size(field->capacity_type));
    }
    for (size_t i = 0; field->kind == TL_KIND_UNION && i < field->field_count; i++)
        if (field->fields[i].when == 0)
            clear_case(&field->fields[i], holder);
}

void tli_choose_case(const tl_field *field, const tl_field *chosen, char *tag)
{
    if (tli_load_bits(tag, field->size) != ((uint64_t)chosen->when & tli_mask(field->size))) {
        clear_case(chosen, tag - field->offset);
        tli_store_bits(tag, field->size, (uint64_t)chosen->when);
    }
}

static const uint8_t *pass_over(tl_loader *loader, const uint8_t *at)
{
    tli_keep_mark(&loader->keeper, at, TLI_MARK_PASSED);
    return tli_item_end(at);
}

/* A union is a struct with one member, which has the name of its case. */
const uint8_t *tli_open_union(tl_loader *loader, tli_item item, tl_text *name)
{
    if (tli_load_be(item.at, 4) == (0xd90000a1U | TLI_TAG_STRUCT << 8)) {
        item.at += 4;
        *name = loader->browser.names->items[tli_argument_read(&item.at)];
        return item.at;
    }
    tl_value value = tli_loader_value(loader, item);
    if (value.type != TL_TYPE_STRUCT && value.type != TL_TYPE_MAP)
        tli_value_mismatch(value, "a union, which is a struct of one member");
    else if (tl_value_count(value) != 1)
        tli_value_fail(value, TL_ERR_TYPE, "a union has one member, not %zu",
                       tl_value_count(value));
    if (tli_failed(loader->call.error))
        return NULL;
    tl_items items = tl_value_items(value);
    *name = tl_value_text(tli_next(&items));
    return tli_failed(loader->call.error) ? NULL : tli_next(&items).private_data;
}

const uint8_t *tli_pass_unknown_case(tl_loader *loader, tl_text name, const uint8_t *value,
                                     tl_unknown most)
{
    tl_unknown policy = loader->options.unknown_fields;
    if (tli_class_retired(loader->node.plan->of, name) || (policy == TL_UNKNOWN_SKIP && most))
        return pass_over(loader, value);
    if (policy == TL_UNKNOWN_KEEP && most == TL_UNKNOWN_KEEP) {
        tli_keep_mark(&loader->keeper, value - 1, TLI_MARK_SPARSE);
        tli_keep_mark(&loader->keeper, value, TLI_MARK_UNKNOWN);
        return tli_item_end(value);
    }
    tli_fail(loader->call.error, TL_ERR_UNKNOWN,
             "the game does not know the union's case \"%.*s\"; list it as `retired`%s",
             (int)TLI_MIN(name.size, 63), name.data,
             !most    ? ""
             : policy ? ", or give the union an empty case, to stand for one that is kept"
                      : ", or set unknown_fields");
    return NULL;
}

static const uint8_t *get_unknown_case(tl_loader *loader, const tl_field *field, tl_text name,
                                       const uint8_t *value, char *tag)
{
    const tl_field *empty = field->fields;
    while (empty < field->fields + field->field_count && empty->kind != TL_KIND_EMPTY)
        empty++;
    if (empty == field->fields + field->field_count)
        return tli_pass_unknown_case(loader, name, value, TL_UNKNOWN_SKIP);
    if (loader->options.unknown_fields == TL_UNKNOWN_KEEP &&
        !tli_class_retired(loader->node.plan->of, name))
        tli_choose_case(field, empty, tag);
    return tli_pass_unknown_case(loader, name, value, TL_UNKNOWN_KEEP);
}

static const uint8_t *get_union(tl_loader *loader, tli_item item, const tli_op *op, char *tag)
{
    const tl_field *field = op->field;
    tl_text name;
    if (!(item.at = tli_open_union(loader, item, &name)))
        return NULL;
    size_t index = tli_find_field(field->fields, field->field_count, name);
    if (index == field->field_count)
        return get_unknown_case(loader, field, name, item.at, tag);
    tli_op room;
    const tli_op *chosen = tli_call_member(&loader->call, op, index, &room);
    if (!chosen)
        return NULL;

    const tl_field *payload = chosen->field;
    tli_choose_case(field, payload, tag);
    /* A case may have gained its value since, or retired it. */
    if (*item.at == TLI_NULL
            ? chosen->code != TLI_CODE_STRING && chosen->code != TLI_CODE_CATALOG
            : chosen->code == TLI_CODE_EMPTY && tli_class_retired(loader->node.plan->of, name))
        return pass_over(loader, item.at);
    if (loader->options.kept && !tli_text_is(name, tli_field_name(payload)))
        tli_keep_alias(&loader->keeper, item.at, tli_field_name(payload));
    item.declared = TL_TYPE_ABSENT;
    return tli_get(loader, item, chosen, chosen->code, tag - field->offset + payload->offset);
}

/* ---- Arrays ---- */

char *tli_begin_array(tl_loader *loader, const tli_op *op, char *to, size_t count)
{
    const tl_field *field = op->field;
    tli_memory *memory = loader->call.memory;
    char *holder = to - field->offset;
    char *items = to;
    if (field->count_type == TL_ADAPTED)
        return tli_begin_adapted(loader, field, to, count);
    uint64_t most = TLI_MIN(tli_most_of(field->count_type),
                            field->count ? field->count : tli_most_of(field->capacity_type));
    if (count > most) {
        tli_fail(memory->error, TL_ERR_RANGE, "%zu %s do not fit %s of %" PRIu64, count,
                 op->item_code <= TL_F64 ? "numbers" : "items",
                 most == field->count                     ? "an array"
                 : most == tli_most_of(field->count_type) ? "a count"
                                                          : "a capacity",
                 most);
        return NULL;
    }
    if (!field->count) {
        if (count > TLI_MIN(memory->limit, SIZE_MAX) / field->size) {
            tli_fail_limit(memory->error, "a list's size", "memory", memory->limit);
            return NULL;
        }
        if (count && !(items = allocate_for_object(loader, count * field->size)))
            return NULL;
        if (count && op->item_code > TL_F64)
            clear(field, items, count);
        memcpy(to, (void *)&(char *){count ? items : NULL}, sizeof items);
    }
    if (field->count_type)
        tli_store_bits(holder + field->count_offset, tli_element_size(field->count_type), count);
    if (field->capacity_type)
        tli_store_bits(holder + field->capacity_offset, tli_element_size(field->capacity_type),
                       count);
    return items;
}

static const uint8_t *get_numbers(tl_loader *loader, tli_item item, const tli_op *op, char *to)
{
    size_t count = 0;
    tl_element stored;
    const uint8_t *first = tli_packed_numbers(item.at, op->item_code, &stored, &count);
    if (!first && op->field->kind == TL_KIND_CHAR &&
        (first = tli_packed_numbers(item.at, TL_U8, &stored, &count)))
        stored = TL_I8;
    if (first) {
        if ((to = tli_begin_array(loader, op, to, count)))
            tli_widen(to, op->item_code, first, stored, count);
        return to ? first + count * tli_element_size(stored) : NULL;
    }
    tl_value value = tli_loader_value(loader, item);
    if (value.type == TL_TYPE_PACKED || value.type == TL_TYPE_LIST)
        to = tli_begin_array(loader, op, to, count = tl_value_count(value));
    if (to)
        tl_value_unpack(value, op->item_code, to, count);
    return tli_failed(loader->call.error) ? NULL : item.at + value.private_size;
}

static const uint8_t *get_array(tl_loader *loader, tli_item item, const tli_op *op, char *to)
{
    const uint8_t *at = item.at;
    if (op->item_code <= TL_F64)
        return get_numbers(loader, item, op, to);
    if (*at >> 5 != TLI_LIST) {
        tli_value_mismatch(tli_loader_value(loader, item), "list");
        return NULL;
    }
    size_t count = (size_t)tli_argument_read(&at);
    const char *member = to;
    if (!(to = tli_begin_array(loader, op, to, count)))
        return NULL;
    tli_inside outside;
    tli_enter_items(&loader->node.inside, &outside, op->field, member, to);
    for (size_t i = 0; at && i < count; i++, to += op->field->size) {
        loader->node.item = op->item_code == TLI_CODE_LINK ? i : 0;
        at = tli_get(loader, (tli_item){at, TL_TYPE_ABSENT}, op, op->item_code, to);
    }
    loader->node.item = 0;
    loader->node.inside = outside;
    return at;
}

/* The adapter sees the value as a list's only item, in which a name or a reference has its tag. */
const uint8_t *tli_visit_custom(tl_loader *loader, tli_item item, const tl_adapter *adapter,
                                char *to)
{
    tl_call *call = &loader->call;
    tli_browser *browser = &loader->browser;
    uint8_t tagged[3 + TLI_SLACK];
    const uint8_t *start = item.at;
    if (item.declared >= TL_TYPE_NAME) {
        uint64_t tag =
            item.declared == TL_TYPE_NAME ? TLI_TAG_NAME : tli_reference_tag(item.declared);
        memcpy(tli_wide_write(tagged, TLI_TAG, tag, 2), item.at, TLI_LONGEST_HEAD);
        start = tagged;
    }
    if (!tli_browse_one(browser, start))
        return NULL;
    size_t depth = (size_t)(browser->level - browser->levels.items);
    tli_callback callback = call->callback;
    const char *base = loader->node.inside.base;
    loader->node.inside.base = NULL;
    call->callback = TLI_IN_VISIT;
    adapter->visit(call, adapter->data, to);
    call->callback = callback;
    loader->node.inside.base = base;
    tli_level *level = &browser->levels.items[depth];
    if (tli_call_ok(call) && (browser->level != level || level->next != 1))
        tli_fail(call->error, TL_ERR_USAGE, "an adapter's `visit` must visit one whole value");
    browser->level = level;
    const uint8_t *end = tli_browse_out(browser);
    if (tli_failed(call->error) && !loader->node.failed_at)
        loader->node.failed_at = item.at;
    if (!tli_may_go_on(loader))
        return NULL;
    return start == tagged || call->interrupted ? tli_item_end(item.at) : end;
}

TLI_INLINE const uint8_t *get(tl_loader *loader, tli_item item, const tli_op *op, unsigned code,
                              char *to)
{
    if (!tli_may_go_on(loader))
        return NULL;
    if (item.declared && *item.at == TLI_UNDEFINED)
        return item.at + 1;
    if (code == TLI_CODE_ARRAY)
        return get_array(loader, item, op, to);
    if (code == TLI_CODE_STRUCT)
        return get_struct(loader, item, op, to);
    if (code == TLI_CODE_UNION)
        return get_union(loader, item, op, to);
    if (code == TLI_CODE_CUSTOM)
        return tli_get_custom(loader, item, tli_adapter(op->field), to);
    const uint8_t *end = code == TLI_CODE_LINK && !loader->attacher.unattached_class
                             ? NULL
                             : tli_get_usual(loader, item, loader->asker.field, op, code, to);
    if (end || tli_failed(loader->call.error))
        return end;
    tl_value value = tli_loader_value(loader, item);
    return convert(loader, value, op, to) ? item.at + value.private_size : NULL;
}

const uint8_t *tli_get(tl_loader *loader, tli_item item, const tli_op *op, unsigned code, char *to)
{
    const uint8_t *end = get(loader, item, op, code, to);
    if (TLI_UNLIKELY(!end) && tli_failed(loader->call.error) && !loader->node.failed_at)
        loader->node.failed_at = item.at;
    return end;
}

bool tli_get_begin_slowly(tl_loader *loader, tli_item item, tl_type type)
{
    tl_value value = tli_loader_value(loader, item);
    return type == TL_TYPE_LIST && value.type == TL_TYPE_PACKED
               ? tli_browse_into_numbers(&loader->browser, value, loader->schedule.cursor->number)
               : tli_value_mismatch(value, tl_type_name(type));
}
