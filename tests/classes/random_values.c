#include "classes/random_values.h"

#include "support/require.h"

#include <math.h>
#include <string.h>

/* ---- Memory ---- */

typedef union word {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
    char *pointer;
} word;

static word word_at(const char *at, size_t size)
{
    word value = {.u64 = 0};
    memcpy(&value, at, size);
    return value;
}

static uint64_t load(const char *at, size_t size)
{
    word value = word_at(at, size);
    return size == 1 ? value.u8 : size == 2 ? value.u16 : size == 4 ? value.u32 : value.u64;
}

static uint64_t load_signed(const char *at, size_t size)
{
    uint64_t sign = (uint64_t)1 << (8 * size - 1);
    return (load(at, size) ^ sign) - sign;
}

static void store(char *at, size_t size, uint64_t bits)
{
    word value = size == 1   ? (word){.u8 = (uint8_t)bits}
                 : size == 2 ? (word){.u16 = (uint16_t)bits}
                 : size == 4 ? (word){.u32 = (uint32_t)bits}
                             : (word){.u64 = bits};
    memcpy(at, &value, size);
}

static char *pointer_at(const char *at)
{
    return word_at(at, sizeof(char *)).pointer;
}

static bool is_behind_pointer(const tl_field *field)
{
    return field->count_type && !field->count;
}

static size_t count_of(const tl_field *field, const char *base)
{
    if (field->count_type)
        return (size_t)load(base + field->count_offset, tl_element_size(field->count_type));
    return field->count ? field->count : 1;
}

static char *items_of(const tl_field *field, const char *base)
{
    return is_behind_pointer(field) ? pointer_at(base + field->offset)
                                    : (char *)base + field->offset;
}

static void set_count(const tl_field *field, char *base, size_t count)
{
    store(base + field->count_offset, tl_element_size(field->count_type), count);
    store(base + field->capacity_offset, tl_element_size(field->capacity_type), count);
}

/* Null if the tag has no case. */
static const tl_field *case_of(const tl_field *field, const char *base)
{
    for (size_t i = 0; i < field->field_count; i++)
        if ((uint64_t)field->fields[i].when == load_signed(base + field->offset, field->size))
            return &field->fields[i];
    return NULL;
}

static part members_of(const tl_field *field)
{
    return (part){(tl_field *)field->fields, field->field_count, field->size};
}

/* ---- Filling ---- */

static size_t below(filler *fill, size_t bound)
{
    return (size_t)rng_below(&fill->random, bound);
}

static char *allocate_at(const filler *fill, char *pointer, size_t size)
{
    char *block = size ? fill->allocator->allocate(fill->allocator->user, size) : NULL;
    memcpy(pointer, (void *)&block, sizeof block);
    return block;
}

/* A number of any width, and often the last of its width or the first of the next. */
static uint64_t random_bits(filler *fill, size_t size)
{
    rng *random = &fill->random;
    if (fill->calm)
        return (rng_next(random) >> 2 | (uint64_t)1 << 62) >> (64 - 8 * size);
    uint64_t most = UINT64_MAX >> below(fill, 64);
    uint64_t bits = rng_chance(random, 30) ? most + below(fill, 2) : rng_next(random) & most;
    return rng_chance(random, 25) ? ~bits : bits;
}

static void fill_text(filler *fill, char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        text[i] = (char)('a' + below(fill, 26));
    if (size >= 2 && below(fill, 4) == 0)
        memcpy(text + below(fill, size - 1), (char[]){'\xc3', '\xa9'}, 2);
    if (size && !fill->calm && below(fill, 8) == 0)
        text[size - 1] = '\xc3';
    text[size] = '\0';
}

static void fill_string(filler *fill, char *at)
{
    size_t size = fill->calm ? 6 : below(fill, below(fill, 10) ? 30 : 300);
    if (allocate_at(fill, at, size))
        fill_text(fill, pointer_at(at), size - 1);
}

static void fill_reference(filler *fill, const tl_field *field, char *at)
{
    size_t count = field->kind == TL_KIND_NEED ? fill->need_targets : fill->link_targets;
    const Head *target = count && below(fill, 4) ? fill->targets[below(fill, count)] : NULL;
    store(at, field->size,
          !target                 ? field->null_value
          : field->as == TL_AS_ID ? target->id
                                  : tl_object_of(target));
}

static void fill_item(filler *fill, const tl_field *field, char *at)
{
    part members = members_of(field);
    switch (field->kind) {
    case TL_KIND_BOOL:
        store(at, field->size, below(fill, 2));
        break;
    case TL_KIND_CHARS:
        fill_text(fill, at, fill->calm ? field->size - 1 : below(fill, field->size));
        break;
    case TL_KIND_STRING:
        fill_string(fill, at);
        break;
    case TL_KIND_BYTES:
        rng_fill(&fill->random, at, field->size);
        break;
    case TL_KIND_ENUM:
        store(at, field->size,
              (uint64_t)field->values[below(fill, field->value_count)].value +
                  (!fill->calm && below(fill, 8) == 0 ? 3 * below(fill, 2) + 2 : 0));
        break;
    case TL_KIND_CATALOG:
        store(at, field->size, fill->calm || below(fill, 4) ? 1 + below(fill, CATALOG_ENTRIES) : 0);
        break;
    case TL_KIND_LINK:
    case TL_KIND_NEED:
        fill_reference(fill, field, at);
        break;
    case TL_KIND_STRUCT:
        values_fill(fill, &members, at);
        break;
    case TL_KIND_EMPTY:
        break;
    default:
        store(at, field->size, random_bits(fill, field->size));
    }
}

static void fill_field(filler *fill, const tl_field *field, char *base)
{
    if (field->kind == TL_KIND_UNION) {
        const tl_field *chosen = &field->fields[fill->calm ? 0 : below(fill, field->field_count)];
        store(base + field->offset, field->size, (uint64_t)chosen->when);
        fill_field(fill, chosen, base);
        return;
    }
    if (field->count_type) {
        size_t most = field->count ? field->count : field->size <= 8 && !below(fill, 4) ? 30 : 3;
        size_t count = fill->calm ? field->size % (most < 3 ? most + 1 : 3) : below(fill, most + 1);
        set_count(field, base, count);
        if (is_behind_pointer(field))
            allocate_at(fill, base + field->offset, count * field->size);
    }
    for (size_t i = 0; i < count_of(field, base); i++)
        fill_item(fill, field, items_of(field, base) + i * field->size);
}

void values_fill(filler *fill, const part *table, char *base)
{
    for (size_t i = 0; i < table->count; i++)
        fill_field(fill, &table->fields[i], base);
}

/* ---- Defaults, and freeing ---- */

static void blank_field(const tl_field *field, char *base, bool wholly)
{
    size_t room = field->count ? field->count : 1;
    part members = members_of(field);
    set_count(field, base, 0);
    if (is_behind_pointer(field))
        memset(base + field->offset, 0, sizeof(void *));
    else if (wholly || field->kind == TL_KIND_STRING || field->kind == TL_KIND_UNION)
        memset(base + field->offset, 0, room * field->size);
    else
        for (size_t i = 0; field->kind == TL_KIND_STRUCT && i < room; i++)
            values_blank(&members, base + field->offset + i * field->size);
    for (size_t i = 0; field->kind == TL_KIND_UNION && i < field->field_count; i++)
        blank_field(&field->fields[i], base, true);
}

void values_blank(const part *table, char *base)
{
    for (size_t i = 0; i < table->count; i++)
        blank_field(&table->fields[i], base, false);
}

static void release_field(const tl_allocator *allocator, const tl_field *field, char *base)
{
    if (field->kind == TL_KIND_UNION) {
        if (case_of(field, base))
            release_field(allocator, case_of(field, base), base);
        return;
    }
    size_t count = count_of(field, base);
    char *items = items_of(field, base);
    part members = members_of(field);
    for (size_t i = 0; i < count; i++) {
        char *item = items + i * field->size;
        if (field->kind == TL_KIND_STRUCT)
            values_release(allocator, &members, item);
        else if (field->kind == TL_KIND_STRING && pointer_at(item))
            allocator->release(allocator->user, pointer_at(item), strlen(pointer_at(item)) + 1);
    }
    if (is_behind_pointer(field) && items)
        allocator->release(allocator->user, items, count * field->size);
}

void values_release(const tl_allocator *allocator, const part *table, char *base)
{
    for (size_t i = 0; i < table->count; i++)
        release_field(allocator, &table->fields[i], base);
}

/* ---- Comparing ---- */

/* An item, and the field that it belongs to. */
typedef struct view {
    const tl_field *field;
    const char *at;
} view;

static const char *text_of(view item)
{
    return item.field->kind == TL_KIND_STRING ? pointer_at(item.at) : item.at;
}

/* A reference gives its target's id. */
static uint64_t integer_of(view item)
{
    const tl_field *field = item.field;
    if (field->kind == TL_KIND_INT || field->kind == TL_KIND_ENUM)
        return load_signed(item.at, field->size);
    uint64_t bits = load(item.at, field->size);
    if (field->kind != TL_KIND_LINK && field->kind != TL_KIND_NEED)
        return bits;
    if (bits == field->null_value)
        return 0;
    REQUIRE(bits != 0, "%s is zero, which is not its null value", field->member);
    return field->as == TL_AS_ID ? bits : ((const Head *)tl_pointer(bits))->id;
}

static bool is_same(view loaded, view saved)
{
    switch (loaded.field->kind) {
    case TL_KIND_CHARS:
    case TL_KIND_STRING: {
        const char *a = text_of(loaded);
        const char *b = text_of(saved);
        return a && b ? strcmp(a, b) == 0 : a == b;
    }
    case TL_KIND_FLOAT:
        if (loaded.field->size > saved.field->size) {
            double wide = word_at(loaded.at, 8).f64;
            float narrow = word_at(saved.at, 4).f32;
            return isnan(narrow) ? isnan(wide) : wide == narrow;
        }
        return integer_of(loaded) == integer_of(saved);
    case TL_KIND_BYTES:
    case TL_KIND_EMPTY:
        return memcmp(loaded.at, saved.at, saved.field->size) == 0;
    default:
        return integer_of(loaded) == integer_of(saved);
    }
}

static bool is_full_of(const char *at, size_t size, uint8_t byte)
{
    while (size > 0 && (uint8_t)at[size - 1] == byte)
        size--;
    return size == 0;
}

static bool has_count(const tl_field *field, const char *base, size_t count)
{
    size_t capacity_size = tl_element_size(field->capacity_type);
    return (!field->count_type || count_of(field, base) == count) &&
           (!capacity_size || load(base + field->capacity_offset, capacity_size) == count) &&
           (count || !is_behind_pointer(field) || !items_of(field, base));
}

/* `fresh` is what the memory was full of before the load. */
static const char *difference(const tl_field *field, const char *loaded, const char *saved,
                              uint8_t fresh)
{
    const tl_field *old = field->data;
    if (!old)
        return is_full_of(loaded + field->offset, field->size, fresh) ? NULL : field->member;
    if (field->kind == TL_KIND_UNION) {
        const tl_field *chosen = case_of(field, loaded);
        return chosen && chosen->data == case_of(old, saved) ? difference(chosen, loaded, saved, 0)
                                                             : field->member;
    }
    size_t count = count_of(old, saved);
    const char *found = has_count(field, loaded, count) ? NULL : field->member;
    for (size_t i = 0; !found && i < count; i++) {
        view a = {field, items_of(field, loaded) + i * field->size};
        view b = {old, items_of(old, saved) + i * old->size};
        if (field->kind != TL_KIND_STRUCT)
            found = is_same(a, b) ? NULL : field->member;
        for (size_t n = 0; !found && n < field->field_count; n++)
            found = difference(&field->fields[n], a.at, b.at, is_behind_pointer(field) ? 0 : fresh);
    }
    return found;
}

const char *values_difference(const part *table, const char *loaded, const char *saved)
{
    const char *found = NULL;
    for (size_t i = 0; !found && i < table->count; i++)
        found = difference(&table->fields[i], loaded, saved, DEFAULT_BYTE);
    return found;
}
