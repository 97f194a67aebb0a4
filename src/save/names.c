#include "save/names.h"

static uint32_t *small_names(tli_name_cache *cache, tl_call *call, uint32_t source)
{
    if (!cache->small[source])
        cache->small[source] =
            tli_arena_allocate(call->memory, &cache->arena, TLI_SMALL_VALUES, sizeof(uint32_t));
    return cache->small[source];
}

/* Null on failure. */
static const char *name_for(tl_call *call, const tli_op *op, uint64_t value)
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
            return option->name;
    }
    uint64_t sign = mask / 2 + 1;
    if (tli_call_check(call, tli_enum_problem(field)))
        tli_fail(call->error, TL_ERR_RANGE, "the enum has no name for %" PRId64,
                 (int64_t)((value ^ sign) - sign));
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
    const char *name = name_for(call, op, value);
    uint32_t number = name ? tli_writer_name(writer, name) + 1 : 0;
    if (!op->source || writer->dry || tli_failed(call->error))
        return tli_failed(call->error) ? 0 : number;
    uint32_t *small = is_small ? small_names(cache, call, op->source) : NULL;
    tli_entry *entry = is_small ? NULL : tli_map_add(call->memory, &cache->large, value, group);
    if (small || entry)
        *(small ? &small[value] : &entry->flags) = number;
    return number;
}
