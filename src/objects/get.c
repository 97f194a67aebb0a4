/* Storing values in the engine's memory, as their descriptors say. */
#include "objects/loader.h"

bool tli_store_reference(tl_error *error, void *at, size_t size, tl_storage as, uint64_t id,
                         tl_object object)
{
    uint64_t bits = as == TL_AS_ID ? id : object;
    if (bits > tli_mask(size))
        return tli_fail(error, TL_ERR_RANGE, "the %s of entity %" PRIu64 " does not fit %zu bits",
                        as == TL_AS_ID ? "id" : "handle", id, 8 * size);
    tli_store_bits(at, size, bits);
    return true;
}

/* Text that a C string can hold. */
static bool get_string(tl_value value, tl_text *text)
{
    *text = tl_value_text(value);
    if (memchr(text->data, 0, text->size))
        return tli_value_fail(value, TL_ERR_RANGE, "text with a NUL in it does not fit a C string");
    return value.type == TL_TYPE_TEXT || value.type == TL_TYPE_NAME;
}

static bool get_chars(tl_value value, char *at, size_t size)
{
    tl_text text;
    if (!get_string(value, &text))
        return false;
    if (text.size >= size)
        return tli_value_fail(value, TL_ERR_RANGE, "text of %zu bytes does not fit char[%zu]",
                              text.size, size);
    memcpy(at, text.data, text.size);
    memset(at + text.size, 0, size - text.size);
    return true;
}

static bool get_owned_string(tl_loader *loader, tl_value value, void *at)
{
    char *copy = NULL;
    tl_text text;
    if (value.type != TL_TYPE_NULL) {
        const tl_allocator *allocator = &loader->call.memory->allocator;
        if (!get_string(value, &text))
            return false;
        if (!(copy = allocator->allocate(allocator->user, text.size + 1)))
            return tli_value_fail(value, TL_ERR_MEMORY, "out of memory, asking for %zu bytes",
                                  text.size + 1);
        memcpy(copy, text.data, text.size);
        copy[text.size] = '\0';
    }
    memcpy(at, &copy, sizeof copy);
    return true;
}

static bool get_bytes(tl_value value, void *at, size_t size)
{
    tl_bytes bytes = tl_value_bytes(value);
    if (bytes.size != size)
        return tli_value_fail(value, TL_ERR_RANGE, "%zu bytes do not fit a field of %zu",
                              bytes.size, size);
    memcpy(at, bytes.data, size);
    return true;
}

static bool get_enum(tl_value value, const tl_field *field, void *at)
{
    tl_text name;
    if (!get_string(value, &name))
        return false;
    for (size_t i = 0; i < 2 * field->value_count; i++) {
        bool by_alias = i >= field->value_count;
        const tl_enum_value *option = &field->values[by_alias ? i - field->value_count : i];
        if (by_alias ? tli_aliases_have(option->was, name) : tli_text_is(name, option->name)) {
            tli_store_bits(at, field->size, (uint64_t)option->value);
            return true;
        }
    }
    return tli_value_fail(value, TL_ERR_UNKNOWN, "the game does not know the enum value \"%.*s\"",
                          (int)TLI_MIN(name.size, 63), name.data);
}

/* Gives the catalog's entry, or its fallback. False if there is neither, or on failure. */
static bool look_up(tl_loader *loader, const tl_catalog *catalog, tl_value value, tl_object *entry)
{
    enum {
        ASKED = 1,
        FOUND = 2
    };
    tli_memory *memory = loader->call.memory;
    tl_text name;
    tli_entry plain = {0};
    tli_entry *answer = &plain;
    if (!get_string(value, &name))
        return false;
    if (value.type == TL_TYPE_NAME) {
        size_t group = (size_t)(catalog - loader->call.registry->catalogs.items) + 1;
        answer = tli_map_add(memory, &loader->catalog_answers, value.private_bits, (uint32_t)group);
    }
    if (answer && !answer->flags) {
        char *copy = tli_allocate_zeroed(memory, name.size + 1, 1);
        bool found = copy && (catalog->find(catalog->data, memcpy(copy, name.data, name.size),
                                            &answer->value) ||
                              (catalog->missing == TL_MISSING_FALLBACK &&
                               catalog->find(catalog->data, catalog->fallback, &answer->value)));
        tli_release(memory, copy, name.size + 1);
        answer->flags = found ? FOUND : ASKED;
    }
    if (answer && answer->flags == FOUND)
        *entry = answer->value;
    else if (catalog->missing != TL_MISSING_NULL)
        tli_value_fail(value, TL_ERR_MISSING, "catalog \"%s\" has no entry \"%.*s\"%s%s",
                       catalog->name, (int)TLI_MIN(name.size, 63), name.data,
                       catalog->missing == TL_MISSING_FALLBACK ? ", nor its fallback " : "",
                       catalog->missing == TL_MISSING_FALLBACK ? catalog->fallback : "");
    return answer && answer->flags == FOUND;
}

static bool get_entry(tl_loader *loader, tl_value value, const tl_field *field, void *at)
{
    const tl_catalog *catalog = tli_call_catalog(&loader->call, field->target);
    tl_object entry = field->null_value;
    if (catalog && value.type != TL_TYPE_NULL && look_up(loader, catalog, value, &entry) &&
        entry > tli_mask(field->size))
        tli_value_fail(value, TL_ERR_RANGE, "the catalog's entry does not fit %zu bits",
                       8 * field->size);
    if (tli_failed(loader->call.error))
        return false;
    tli_store_bits(at, field->size, entry);
    return true;
}

static bool defer(tl_loader *loader, uint32_t saved_field, const tl_field *field, uint32_t target,
                  char *at, tli_link link)
{
    tli_site site = {
        .target = target, .size = (uint32_t)field->size, .as = field->as, .weak = field->weak};
    if (field->kind == TL_KIND_NEED) {
        site.delivery = TLI_TO_NOWHERE;
    } else if (field->on_link) {
        site.delivery = TLI_TO_CALLBACK;
        site.on_link = field->on_link;
        link.where += field->cookie;
        link.data = field->data;
    } else {
        site.delivery = loader->base ? TLI_TO_TABLE : TLI_TO_ADDRESS;
        link.where = loader->base ? (uint64_t)(at - (char *)loader->base) : tl_object_of(at);
    }
    return tli_defer_link(loader, saved_field, site, link);
}

static bool get_reference(tl_loader *loader, tl_value value, const tl_field *field, char *at,
                          size_t index)
{
    tl_call *call = &loader->call;
    uint32_t saved_field = value.private_field;
    tli_link link = {.id = tl_value_id(value), .where = index, .spot = call->spot};
    uint32_t target;
    if (tli_failed(call->error) || !tli_call_kind(call, field->target, &target))
        return false;
    if (field->kind == TL_KIND_LINK && !loader->loose_class)
        return tli_value_fail(value, TL_ERR_USAGE, "a link cannot be read before its owner exists");
    tli_store_bits(at, field->size, field->null_value);
    if (!link.id)
        return true;
    uint32_t kind = 0;
    tl_object object = 0;
    bool ready =
        field->kind == TL_KIND_NEED
            ? tli_require(loader, link.id, target, field->weak, &object)
            : !loader->options.delay_links && !field->on_link &&
                  tli_schedule_find(&loader->schedule, link.id, &kind, &object) == TLI_FOUND &&
                  kind <= TLI_MOST_CLASSES && tli_cast(call->registry, kind, target, &object);
    if (ready)
        return tli_store_reference(call->error, at, field->size, field->as, link.id, object);
    if (!tli_call_ok(call))
        return false;
    /* A weak need that stays null goes with the links only in case its target is kept. */
    return (field->kind == TL_KIND_NEED && (!loader->options.kept || !loader->loose_class)) ||
           defer(loader, saved_field, field, target, at, link);
}

static bool get_struct(tl_loader *loader, tl_value value, const tl_field *field, char *at)
{
    if (!tli_browse_into(loader, value, TL_TYPE_STRUCT))
        return false;
    for (size_t i = 0; i < field->field_count && tli_call_ok(&loader->call); i++) {
        const tl_field *member = &field->fields[i];
        if (tli_call_check_field(&loader->call, member))
            tli_get(loader, tli_browse(loader, tli_field_name(member), member->was, TLI_TAKE),
                    member, at);
    }
    return tli_browse_out(loader);
}

static bool get_one(tl_loader *loader, tl_value value, const tl_field *field, char *at,
                    size_t index)
{
    switch (field->kind) {
    case TL_KIND_BOOL:
        if (value.type != TL_TYPE_BOOL)
            return tli_value_mismatch(value, "bool");
        *(bool *)at = tl_value_bool(value);
        return true;
    case TL_KIND_INT:
    case TL_KIND_UINT:
        return tli_value_to_integer(value, field->kind == TL_KIND_INT, at, field->size);
    case TL_KIND_FLOAT:
        return tli_value_to_float(value, at, field->size);
    case TL_KIND_CHARS:
        return get_chars(value, at, field->size);
    case TL_KIND_STRING:
        return get_owned_string(loader, value, at);
    case TL_KIND_BYTES:
        return get_bytes(value, at, field->size);
    case TL_KIND_ENUM:
        return get_enum(value, field, at);
    case TL_KIND_CATALOG:
        return get_entry(loader, value, field, at);
    case TL_KIND_STRUCT:
        return get_struct(loader, value, field, at);
    default:
        return get_reference(loader, value, field, at, index);
    }
}

bool tli_get(tl_loader *loader, tl_value value, const tl_field *field, void *base)
{
    char *at = (char *)base + field->offset;
    if (value.type == TL_TYPE_ABSENT)
        return false;
    if (!field->count)
        return get_one(loader, value, field, at, 0);
    if (tli_field_element(field)) {
        tl_value_unpack(value, tli_field_element(field), at, field->count);
        return !tli_failed(loader->call.error);
    }
    if (value.type != TL_TYPE_LIST)
        return tli_value_mismatch(value, "list");
    if (tl_value_count(value) > field->count)
        return tli_value_fail(value, TL_ERR_RANGE, "%zu items do not fit an array of %zu",
                              tl_value_count(value), field->count);
    /* In `create`, every need is looked at even after one must wait, so that they are awaited as
     * one. */
    tl_items items = tl_value_items(value);
    tl_value item;
    uint64_t spot = loader->call.spot;
    for (size_t i = 0;
         tl_items_next(&items, &item) && !tli_failed(loader->call.error) && !loader->aside; i++) {
        loader->call.spot = tli_spot_at(spot, i);
        get_one(loader, item, field, at + i * field->size, i);
    }
    return tli_call_ok(&loader->call);
}
