/* Compares loaded samples with the saved ones, by following a table. */
#include "sample.h"

#include "require.h"

#include <stdlib.h>
#include <string.h>

/* The same place in a saved sample and in a loaded one. */
typedef struct Pair {
    const Store *loaded_store;
    const char *saved, *loaded;
} Pair;

static Pair moved(Pair pair, size_t offset)
{
    return (Pair){pair.loaded_store, pair.saved + offset, pair.loaded + offset};
}

static const void *pointer_at(const char *place)
{
    const void *pointer;
    memcpy(&pointer, place, sizeof pointer);
    return pointer;
}

/* Every count, tag and handle in a sample has 32 bits. */
static uint32_t number_at(const char *place)
{
    uint32_t number;
    memcpy(&number, place, sizeof number);
    return number;
}

static bool references_match(Pair pair, tl_storage storage)
{
    if (storage == TL_AS_POINTER) {
        const Sample *saved = pointer_at(pair.saved), *loaded = pointer_at(pair.loaded);
        return saved && loaded ? saved->serial == loaded->serial : saved == loaded;
    }
    uint32_t loaded = number_at(pair.loaded);
    if (storage == TL_AS_HANDLE && loaded != 0)
        loaded = pair.loaded_store->samples[loaded - 1].serial + 1;
    return number_at(pair.saved) == loaded;
}

static bool fields_match(Pair pair, Table table);

static bool items_match(Pair pair, const tl_field *field)
{
    switch (field->kind) {
    case TL_KIND_CHARS:
        return strcmp(pair.saved, pair.loaded) == 0;
    case TL_KIND_STRING: {
        const char *saved = pointer_at(pair.saved), *loaded = pointer_at(pair.loaded);
        return saved && loaded ? strcmp(saved, loaded) == 0 : saved == loaded;
    }
    case TL_KIND_LINK:
    case TL_KIND_NEED:
        return references_match(pair, field->as);
    case TL_KIND_STRUCT:
        return fields_match(pair, (Table){field->fields, field->field_count});
    default:
        return memcmp(pair.saved, pair.loaded, field->size) == 0;
    }
}

static bool field_matches(Pair owner, const tl_field *field)
{
    Pair items = moved(owner, field->offset);
    size_t count = field->count ? field->count : 1;
    if (field->count_type) {
        count = number_at(owner.saved + field->count_offset);
        if (number_at(owner.loaded + field->count_offset) != count ||
            (field->capacity_type && number_at(owner.loaded + field->capacity_offset) != count))
            return false;
        if (!field->count)
            items = (Pair){owner.loaded_store, pointer_at(items.saved), pointer_at(items.loaded)};
    }
    for (size_t i = 0; i < count; i++)
        if (!items_match(moved(items, i * field->size), field))
            return false;
    for (size_t i = 0; field->kind == TL_KIND_UNION && i < field->field_count; i++)
        if (field->fields[i].when == (int32_t)number_at(owner.saved + field->offset))
            return field_matches(owner, &field->fields[i]);
    return true;
}

static bool fields_match(Pair pair, Table table)
{
    for (size_t i = 0; i < table.count; i++)
        if (!field_matches(pair, &table.fields[i]))
            return false;
    return true;
}

bool stores_match(const Store *saved, const Store *loaded, Table table)
{
    bool *seen = allocated(calloc(saved->count, sizeof(bool)));
    bool match = saved->count == loaded->count;
    for (size_t i = 0; match && i < loaded->count; i++) {
        uint32_t serial = loaded->samples[i].serial;
        match = serial < saved->count && !seen[serial] &&
                fields_match((Pair){loaded, (const char *)&saved->samples[serial],
                                    (const char *)&loaded->samples[i]},
                             table);
        if (match)
            seen[serial] = true;
    }
    free(seen);
    return match;
}
