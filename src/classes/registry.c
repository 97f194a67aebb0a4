/* Adding to the registry and finding in it. resolve.c works out how the classes relate. */
#include "classes/registry.h"

#include "base/utf8.h"

enum {
    DEEPEST_STRUCT = 32
};

tl_registry *tl_registry_create(const tl_allocator *allocator)
{
    tl_registry *registry = tli_handle_allocate(allocator, sizeof *registry);
    if (registry)
        tli_memory_init(&registry->memory, allocator, UINT64_MAX, &registry->error);
    return registry;
}

void tl_registry_destroy(tl_registry *registry)
{
    if (!registry)
        return;
    tli_memory memory = registry->memory;
    tli_arena_release(&memory, &registry->descriptions);
    tli_arena_release(&memory, &registry->resolved);
    tli_strings_release(&memory, &registry->names);
    TLI_ARRAY_RELEASE(&memory, &registry->classes);
    TLI_ARRAY_RELEASE(&memory, &registry->class_by_name);
    TLI_ARRAY_RELEASE(&memory, &registry->catalogs);
    TLI_ARRAY_RELEASE(&memory, &registry->enums);
    tli_handle_release(&memory, registry, sizeof *registry);
}

static bool mistake(tl_registry *registry, const char *class_name, const char *field,
                    const char *problem)
{
    if (!tli_failed(&registry->error)) {
        tli_fail(&registry->error, TL_ERR_USAGE, "%s", problem);
        tli_error_place(&registry->error, 0, 0, class_name, field);
    }
    return false;
}

static bool adopt(tl_registry *registry, const char **text)
{
    if (*text && !tl_is_utf8(*text, strlen(*text)))
        return tli_fail(&registry->error, TL_ERR_USAGE, "the name \"%.63s\" is not UTF-8", *text);
    return tli_arena_adopt(&registry->memory, &registry->descriptions, text);
}

static void *allocate(tl_registry *registry, size_t count, size_t size)
{
    return tli_arena_allocate(&registry->memory, &registry->descriptions, count, size);
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_enum(tli_enum known, const tl_field *field)
{
    size_t same = 0;
    while (known.count == field->value_count && same < known.count &&
           known.values[same].value == field->values[same].value &&
           same_text(known.values[same].name, field->values[same].name) &&
           same_text(known.values[same].was, field->values[same].was))
        same++;
    return same == field->value_count;
}

static bool copy_values(tl_registry *registry, const tl_class *owner, tl_field *field)
{
    if (tli_enum_problem(field))
        return mistake(registry, owner->name, field->name, tli_enum_problem(field));
    for (size_t i = 0; i < registry->enums.count; i++) {
        if (same_enum(registry->enums.items[i], field)) {
            field->values = registry->enums.items[i].values;
            return true;
        }
    }
    tl_enum_value *values = allocate(registry, field->value_count, sizeof *values);
    for (size_t i = 0; values && i < field->value_count; i++) {
        values[i] = field->values[i];
        for (size_t j = 0; j < i; j++)
            if (strcmp(values[j].name, values[i].name) == 0)
                return mistake(registry, owner->name, field->name, "two enum values have one name");
        if (!adopt(registry, &values[i].name) || !adopt(registry, &values[i].was))
            return false;
    }
    field->values = values;
    return values &&
           TLI_PUSH(&registry->memory, &registry->enums, (tli_enum){values, field->value_count});
}

/* A checked copy of a table, of a struct of `room` bytes; null on failure. */
static const tl_field *copy_fields(tl_registry *registry, const tl_class *owner,
                                   const tl_field *holder, size_t room, int depth)
{
    const tl_field *table = holder ? holder->fields : owner->fields;
    size_t count = holder ? holder->field_count : owner->field_count;
    tl_field *fields = allocate(registry, count, sizeof *fields);
    for (size_t i = 0; fields && i < count; i++) {
        tl_field *field = &fields[i];
        *field = table[i];
        field->name = tli_field_name(field);
        const char *problem = depth == DEEPEST_STRUCT
                                  ? "structs nest too deep; does one contain itself?"
                              : field->name ? tli_field_problem(field)
                                            : "a field has no name";
        size_t inner_room = field->kind == TL_KIND_UNION ? room : field->size;
        if ((problem && !mistake(registry, owner->name, field->name, problem)) ||
            !adopt(registry, &field->member) || !adopt(registry, &field->name) ||
            !adopt(registry, &field->was) || !adopt(registry, &field->target) ||
            (tli_field_has_values(field) && !copy_values(registry, owner, field)) ||
            (tli_field_has_members(field) &&
             !(field->fields = copy_fields(registry, owner, field, inner_room, depth + 1))) ||
            ((problem = tli_table_problem(holder, fields, i, room)) &&
             !mistake(registry, owner->name, field->name, problem))) {
            if (holder && depth <= 3 && registry->error.status == TL_ERR_USAGE)
                tli_error_append(&registry->error, " (in %.63s)", holder->name);
            return NULL;
        }
        field->fields = field->field_count ? field->fields : NULL;
    }
    return fields;
}

static bool copy_class(tl_registry *registry, tl_class *copy)
{
    if (!copy->name || !*copy->name)
        return tli_fail(&registry->error, TL_ERR_USAGE, "a class has no name");
    if ((copy->field_count && !copy->fields) || (copy->base_count && !copy->bases))
        return mistake(registry, copy->name, NULL, "it has a count without its array");
    if ((copy->fields && !copy->field_count) || (copy->bases && !copy->base_count))
        return mistake(registry, copy->name, NULL,
                       copy->fields && !copy->field_count
                           ? "it has `fields` but no `field_count`; set both, or neither"
                           : "it has `bases` but no `base_count`; set both, or neither");
    tl_base *bases = allocate(registry, copy->base_count, sizeof *bases);
    bool good = bases && adopt(registry, &copy->name) && adopt(registry, &copy->was) &&
                adopt(registry, &copy->retired) && adopt(registry, &copy->base) &&
                adopt(registry, &copy->child_class) &&
                (copy->fields = copy_fields(registry, copy, NULL, copy->size, 0));
    for (size_t i = 0; good && i < copy->base_count; i++) {
        bases[i] = copy->bases[i];
        good = bases[i].name ? adopt(registry, &bases[i].name)
                             : mistake(registry, copy->name, NULL, "a base has no name");
    }
    copy->bases = copy->base_count ? bases : NULL;
    copy->fields = copy->field_count ? copy->fields : NULL;
    copy->struct_size = 0; /* A caller of any release may copy it. */
    return good;
}

static bool add_name(tl_registry *registry, const tli_class *added, tl_text name)
{
    if (tli_strings_find(&registry->names, name.data, name.size)) {
        tli_fail(&registry->error, TL_ERR_USAGE, "the class name \"%.*s\" is registered twice",
                 (int)TLI_MIN(name.size, 63), name.data);
        tli_error_place(&registry->error, 0, 0, added->description.name, NULL);
        return false;
    }
    return TLI_PUSH(&registry->memory, &registry->class_by_name, added->class_number) &&
           tli_strings_add(&registry->memory, &registry->names, name.data, name.size);
}

uint32_t tl_registry_add(tl_registry *registry, const tl_class *description)
{
    if (!registry || tli_failed(&registry->error))
        return 0;
    registry->checked = false;
    if (registry->classes.count == TLI_MOST_CLASSES)
        return tli_fail(&registry->error, TL_ERR_LIMIT, "more than 2^24 classes");
    tli_class *added = allocate(registry, 1, sizeof *added);
    if (!added)
        return 0;
    tl_class *copy = &added->description;
    added->class_number = (uint32_t)registry->classes.count + 1;
    bool good = TLI_COPY_SIZED(tl_class, copy, description, &registry->error) &&
                copy_class(registry, copy) &&
                TLI_PUSH(&registry->memory, &registry->classes, added) &&
                add_name(registry, added, (tl_text){copy->name, strlen(copy->name)});
    const char *aliases = copy->was;
    for (tl_text alias; good && tli_next_alias(&aliases, &alias);)
        good = add_name(registry, added, alias);
    return good ? added->class_number : 0;
}

void tl_registry_add_catalog(tl_registry *registry, const tl_catalog *catalog)
{
    if (!registry || tli_failed(&registry->error))
        return;
    registry->checked = false;
    tl_catalog copy;
    if (!TLI_COPY_SIZED(tl_catalog, &copy, catalog, &registry->error))
        return;
    const char *problem = NULL;
    if (!copy.name || !copy.find || !copy.name_of)
        problem = "it must have a name, `find` and `name_of`";
    else if (tli_registry_catalog(registry, copy.name))
        problem = "it is registered twice";
    else if (copy.missing == TL_MISSING_FALLBACK && !copy.fallback)
        problem = "it falls back, but names no `fallback`";
    if (problem)
        tli_fail(&registry->error, TL_ERR_USAGE, "catalog \"%.63s\": %s",
                 copy.name ? copy.name : "", problem);
    else if (adopt(registry, &copy.name) && adopt(registry, &copy.fallback))
        (void)TLI_PUSH(&registry->memory, &registry->catalogs, copy);
}

uint32_t tl_registry_find(const tl_registry *registry, const char *name)
{
    uint32_t number = registry && name ? tli_strings_find(&registry->names, name, strlen(name)) : 0;
    return number ? registry->class_by_name.items[number - 1] : 0;
}

const tl_class *tl_registry_class(const tl_registry *registry, uint32_t number)
{
    bool exists = registry && number && number <= registry->classes.count;
    return exists ? &tli_registry_class(registry, number)->description : NULL;
}

uint32_t tli_registry_catalog(const tl_registry *registry, const char *name)
{
    for (size_t i = 0; i < registry->catalogs.count; i++)
        if (strcmp(registry->catalogs.items[i].name, name) == 0)
            return (uint32_t)i + 1;
    return 0;
}

bool tli_class_retired(const tli_class *of, tl_text name)
{
    for (size_t i = 0; i < of->part_count; i++)
        if (tli_aliases_have(of->parts[i].of->description.retired, name))
            return true;
    return false;
}
