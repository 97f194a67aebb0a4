#include "save/names.h"

static uint32_t *small_names(tli_name_cache *cache, tl_call *call, uint32_t source)
{
    if (!cache->small[source])
        cache->small[source] =
            tli_arena_allocate(call->memory, &cache->arena, TLI_SMALL_VALUES, sizeof(uint32_t));
    return cache->small[source];
}

bool tli_ask_for_entry_zero(tli_name_cache *cache, const tl_call *call, uint32_t source)
{
    const tl_catalog *catalog = &call->registry->catalogs.items[source - 1];
    const char *name = catalog->name_of(catalog->data, 0);
    tl_object found = 1;
    bool is_entry = name && catalog->find(catalog->data, name, &found) && found == 0;
    cache->zeros[source] = (uint8_t)(1 + is_entry);
    return is_entry;
}

/* A load takes the first value that has a name. The registry has checked its own tables. */
static bool is_first_of_its_name(tli_name_cache *cache, tl_call *call, const tl_field *field,
                                 const tl_enum_value *option)
{
    if (*tli_checked_place(cache, option) == option)
        return true;
    for (const tl_enum_value *other = field->values; other < option; other++)
        if (other->name && strcmp(other->name, option->name) == 0)
            return other->value == option->value ||
                   tli_fail(call->error, TL_ERR_USAGE,
                            "two enum values have one name, \"%.63s\"; give each its own",
                            option->name);
    *tli_checked_place(cache, option) = option;
    return true;
}

/* Null on failure, and for an enum value that has none. */
static const char *name_for(tli_name_cache *cache, tl_call *call, const tli_op *op, uint64_t value)
{
    const tl_field *field = op->field;
    if (field->kind == TL_KIND_CATALOG) {
        const tl_catalog *catalog = &call->registry->catalogs.items[op->source - 1];
        const char *name = catalog->name_of(catalog->data, value);
        if (!name)
            tli_fail(call->error, TL_ERR_MISSING, "catalog \"%s\" has no name for the entry",
                     catalog->name);
        return name;
    }
    /* Values mostly ascend, so the search starts where it would then lie. */
    uint64_t mask = tli_mask(field->size);
    size_t first = 0;
    for (size_t end = op->source ? 0 : field->value_count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (field->values[middle].value < (int64_t)value)
            first = middle + 1;
        else
            end = middle;
    }
    for (size_t i = 0; i < field->value_count; i++) {
        const tl_enum_value *option = &field->values[(first + i) % field->value_count];
        if (((uint64_t)option->value & mask) == value && option->name &&
            tli_enum_fits(option->value, field->size))
            return op->source || is_first_of_its_name(cache, call, field, option) ? option->name
                                                                                  : NULL;
    }
    tli_call_check(call, tli_enum_problem(field));
    return NULL;
}

uint32_t tli_find_name(tli_name_cache *cache, tl_call *call, tl_writer *writer, const tli_op *op,
                       uint64_t value)
{
    /* A negative value has other bits in a field of another size. */
    uint32_t group = op->source * 8 + (uint32_t)op->field->size;
    bool is_small = value < TLI_SMALL_VALUES && (op->field->size > 1 || value <= INT8_MAX);
    const tli_entry *known =
        op->source && !is_small ? tli_map_find(&cache->large, value, group) : NULL;
    if (known)
        return known->flags;
    const char *name = name_for(cache, call, op, value);
    uint32_t number = name ? tli_writer_name(writer, name) + 1 : 0;
    if (!name || !op->source || writer->dry || tli_failed(call->error))
        return tli_failed(call->error) ? 0 : number;
    uint32_t *small = is_small ? small_names(cache, call, op->source) : NULL;
    tli_entry *entry = is_small ? NULL : tli_map_add(call->memory, &cache->large, value, group);
    if (small || entry)
        *(small ? &small[value] : &entry->flags) = number;
    return number;
}
