#include "classes/random_classes.h"

#include "support/require.h"

#include <string.h>

enum {
    DEEPEST = 3,
    MOST_VALUES = 300
};

static void *allocate(release *classes, size_t count, size_t size)
{
    classes->blocks = must_resize(classes->blocks, classes->block_count + 1, sizeof(void *));
    return classes->blocks[classes->block_count++] = must_allocate(count, size);
}

static const char *new_name(release *classes)
{
    char *name = allocate(classes, 16, 1);
    snprintf(name, 16, "m%u", classes->names++);
    return name;
}

static size_t below(release *classes, size_t bound)
{
    return (size_t)rng_below(&classes->random, bound);
}

static bool chance(release *classes, unsigned percent)
{
    return rng_chance(&classes->random, percent);
}

/* ---- Enums and the catalog, which share their names ---- */

static const tl_enum_value *numbered_values(void)
{
    static char names[MOST_VALUES][8];
    static tl_enum_value values[MOST_VALUES];
    for (int i = 0; !values[MOST_VALUES - 1].name; i++) {
        snprintf(names[i], sizeof names[i], "%d", i % MOST_VALUES);
        values[i] = (tl_enum_value){.name = names[i], .value = 3 * i - 2};
    }
    return values;
}

static bool find_entry(void *data, const char *name, tl_object *entry)
{
    (void)data;
    *entry = strtoul(name, NULL, 10);
    return true;
}

static const char *name_entry(void *data, tl_object entry)
{
    (void)data;
    return entry <= CATALOG_ENTRIES ? numbered_values()[entry].name : NULL;
}

void add_numbered_catalog(tl_registry *registry)
{
    tl_registry_add_catalog(
        registry, &(tl_catalog){.name = "entries", .find = find_entry, .name_of = name_entry});
}

/* ---- Where fields lie ---- */

static size_t reserve(size_t *end, size_t size, size_t alignment)
{
    size_t offset = (*end + alignment - 1) / alignment * alignment;
    *end = offset + size;
    return offset;
}

static uint32_t reserve_integer(size_t *end, tl_element type)
{
    return type ? (uint32_t)reserve(end, tl_element_size(type), tl_element_size(type)) : 0;
}

/* Fields lie close together, so that a store that is too wide spoils the next. */
static void place(tl_field *field, size_t *end)
{
    bool is_raw = field->kind == TL_KIND_CHARS || field->kind == TL_KIND_BYTES;
    size_t alignment = is_raw || !field->size ? 1 : field->size < 8 ? field->size : 8;
    field->offset = field->count_type && !field->count
                        ? reserve(end, sizeof(void *), sizeof(void *))
                        : reserve(end, field->size * (field->count ? field->count : 1), alignment);
    field->count_offset = reserve_integer(end, field->count_type);
    field->capacity_offset = reserve_integer(end, field->capacity_type);
    size_t start = *end;
    for (size_t i = 0; field->kind == TL_KIND_UNION && i < field->field_count; i++) {
        size_t case_end = start;
        place((tl_field *)&field->fields[i], &case_end);
        *end = case_end > *end ? case_end : *end;
    }
}

/* Returns the size of the struct. */
static size_t lay_out(tl_field *fields, size_t count, size_t start)
{
    for (size_t i = 0; i < count; i++)
        place(&fields[i], &start);
    return start ? reserve(&start, 0, 8) : 8;
}

static void lay_out_class(random_class *made)
{
    part *base = &made->parts[0];
    part *own = &made->parts[1];
    made->offsets[0] = (sizeof(Head) + 7) / 8 * 8;
    base->size = lay_out(base->fields, base->count, 0);
    made->size = own->size = lay_out(own->fields, own->count, made->offsets[0] + base->size);
}

/* ---- The first release ---- */

static size_t integer_size(release *classes)
{
    return (size_t)1 << below(classes, 4);
}

static void pick_storage(release *classes, tl_field *field)
{
    field->as = chance(classes, 60) ? TL_AS_POINTER : (tl_storage)below(classes, 3);
    field->size = field->as == TL_AS_POINTER ? sizeof(void *) : 8;
    field->null_value = field->as != TL_AS_POINTER && chance(classes, 50) ? UINT64_MAX : 0;
}

/* Makes it a list, with an array of `room` items or behind a pointer. */
static void pick_list(release *classes, tl_field *field, size_t room)
{
    field->count = chance(classes, 50) ? room : 0;
    field->behind_pointer = !field->count;
    field->count_type = (uint8_t)(TL_U8 + below(classes, TL_I64));
    field->capacity_type =
        (uint8_t)(!field->count && chance(classes, 50) ? TL_U8 + below(classes, TL_I64) : 0);
}

/* Long arrays, which stencils do not spell out, hold only small items. */
static void pick_shape(release *classes, tl_field *field)
{
    size_t shape = below(classes, 10);
    if (shape < 2)
        field->count = 1 + below(classes, 4);
    else if (shape == 2 && field->size <= 24)
        field->count = 15 + below(classes, field->kind <= TL_KIND_FLOAT ? 60 : 4);
    else if (shape < 5)
        pick_list(classes, field, 1 + below(classes, field->size <= 8 ? 30 : 4));
}

static tl_field *make_table(release *classes, size_t count, unsigned depth);

static void number_cases(release *classes, tl_field *cases, size_t count)
{
    int32_t when = (int32_t)below(classes, 4) - 3;
    for (size_t i = 0; i < count; i++)
        cases[i].when = when += 1 + (int32_t)below(classes, 2);
}

static void pick_members(release *classes, tl_field *field, unsigned depth)
{
    bool is_union = field->kind == TL_KIND_UNION;
    field->field_count = below(classes, 4) + (is_union || chance(classes, 90));
    tl_field *members = make_table(classes, field->field_count, depth + 1);
    field->fields = field->field_count ? members : NULL;
    if (!is_union) {
        field->size = lay_out(members, field->field_count, 0);
        return;
    }
    if (chance(classes, 50))
        members[0] =
            (tl_field){.member = members[0].member, .kind = TL_KIND_EMPTY, .data = members};
    number_cases(classes, members, field->field_count);
}

static void pick_details(release *classes, tl_field *field, unsigned depth)
{
    field->size = integer_size(classes);
    switch (field->kind) {
    case TL_KIND_BOOL:
        field->size = sizeof(bool);
        break;
    case TL_KIND_FLOAT:
        field->size = chance(classes, 70) ? 4 : 8;
        break;
    case TL_KIND_CHARS:
    case TL_KIND_BYTES:
        field->size = chance(classes, 15) ? 254 + below(classes, 6) : 1 + below(classes, 30);
        break;
    case TL_KIND_STRING:
        field->size = sizeof(char *);
        break;
    case TL_KIND_ENUM:
        field->values = numbered_values();
        field->value_count =
            field->size > 1 && chance(classes, 20) ? MOST_VALUES : 1 + below(classes, 30);
        break;
    case TL_KIND_FLAGS:
        field->values = numbered_values();
        field->value_count = 1 + below(classes, 30);
        break;
    case TL_KIND_CHAR:
        field->size = 1;
        break;
    case TL_KIND_CATALOG:
        field->target = "entries";
        break;
    case TL_KIND_LINK:
    case TL_KIND_NEED:
        field->target = "Head";
        field->weak = chance(classes, 30);
        pick_storage(classes, field);
        break;
    case TL_KIND_STRUCT:
    case TL_KIND_UNION:
        pick_members(classes, field, depth);
        break;
    default:
        break;
    }
}

static tl_field *make_table(release *classes, size_t count, unsigned depth)
{
    tl_field *fields = allocate(classes, count, sizeof *fields);
    for (tl_field *field = fields; field < fields + count; field++) {
        *field = (tl_field){.member = new_name(classes), .data = field};
        if (depth < DEEPEST && chance(classes, 40 - 10 * depth))
            field->kind = chance(classes, 70) ? TL_KIND_STRUCT : TL_KIND_UNION;
        else if (chance(classes, 10))
            field->kind = chance(classes, 50) ? TL_KIND_FLAGS : TL_KIND_CHAR;
        else
            field->kind = (tl_kind)(TL_KIND_BOOL + below(classes, TL_KIND_NEED));
        pick_details(classes, field, depth);
        if (field->kind != TL_KIND_UNION)
            pick_shape(classes, field);
    }
    return fields;
}

release *release_create(uint64_t seed)
{
    release *classes = must_allocate(1, sizeof *classes);
    classes->random = rng_from_seed(seed);
    for (random_class *made = classes->classes; made < classes->classes + CLASS_COUNT; made++) {
        made->name = new_name(classes);
        for (size_t i = 0; i < PART_COUNT; i++) {
            made->parts[i].count = below(classes, 3 + 3 * i) + i;
            made->parts[i].fields = make_table(classes, made->parts[i].count, 0);
        }
        lay_out_class(made);
    }
    return classes;
}

/* ---- A later release ---- */

static void widen(release *classes, tl_field *field)
{
    if (field->kind == TL_KIND_CHARS && chance(classes, 50)) {
        field->kind = TL_KIND_STRING;
        field->size = sizeof(char *);
    } else if (field->kind == TL_KIND_CHARS) {
        field->size += 5;
    } else if (field->kind == TL_KIND_LINK || field->kind == TL_KIND_NEED) {
        field->kind = chance(classes, 50) ? TL_KIND_LINK : field->kind;
        pick_storage(classes, field);
    } else if (field->size < 8 && field->kind != TL_KIND_BOOL && field->kind != TL_KIND_BYTES &&
               field->kind != TL_KIND_STRING && field->kind < TL_KIND_EMPTY) {
        field->kind =
            field->kind == TL_KIND_UINT && chance(classes, 50) ? TL_KIND_INT : field->kind;
        field->size *= 2;
    }
}

static void reshape(release *classes, tl_field *field)
{
    size_t room = field->count ? field->count + below(classes, 3) : 0;
    if (field->count_type || chance(classes, 50))
        pick_list(classes, field, room);
    else
        field->count = room;
}

static void retire(release *classes, const char *name)
{
    size_t used = strlen(classes->retired);
    snprintf(classes->retired + used, sizeof classes->retired - used, "%s%s", used ? "|" : "",
             name);
}

static tl_field *change_table(release *classes, const tl_field *old, size_t *count, bool are_cases);

static tl_field change_field(release *classes, tl_field field)
{
    if (chance(classes, 30)) {
        field.was = field.member;
        field.member = new_name(classes);
    }
    if (field.kind == TL_KIND_STRUCT || field.kind == TL_KIND_UNION) {
        bool is_union = field.kind == TL_KIND_UNION;
        tl_field *members = change_table(classes, field.fields, &field.field_count, is_union);
        field.fields = field.field_count ? members : NULL;
        if (is_union)
            number_cases(classes, members, field.field_count);
        else
            field.size = lay_out(members, field.field_count, 0);
    }
    if (chance(classes, 40))
        widen(classes, &field);
    if ((field.count || field.count_type) && chance(classes, 50))
        reshape(classes, &field);
    return field;
}

static tl_field *change_table(release *classes, const tl_field *old, size_t *count, bool are_cases)
{
    tl_field *fields = allocate(classes, *count + 1, sizeof *fields);
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        if (!are_cases && chance(classes, 15))
            retire(classes, old[i].member);
        else
            fields[kept++] = change_field(classes, old[i]);
    }
    if (chance(classes, 50))
        fields[kept++] = (tl_field){
            .member = new_name(classes), .kind = TL_KIND_UINT, .size = integer_size(classes)};
    for (size_t i = chance(classes, 60) ? kept : 0; i > 1; i--) {
        tl_field *other = &fields[below(classes, i)];
        tl_field last = fields[i - 1];
        fields[i - 1] = *other;
        *other = last;
    }
    *count = kept;
    return fields;
}

release *release_change(const release *first, uint64_t seed)
{
    release *classes = must_allocate(1, sizeof *classes);
    classes->random = rng_from_seed(seed);
    classes->names = first->names;
    for (size_t n = 0; n < CLASS_COUNT; n++) {
        random_class *made = &classes->classes[n];
        *made = first->classes[n];
        for (part *each = made->parts; each < made->parts + PART_COUNT; each++)
            each->fields = change_table(classes, each->fields, &each->count, false);
        lay_out_class(made);
    }
    return classes;
}

void release_destroy(release *classes)
{
    while (classes->block_count > 0)
        free(classes->blocks[--classes->block_count]);
    free((void *)classes->blocks);
    free(classes);
}
