/* Working out each class's bases, inherited callbacks and program. */
#include "classes/registry.h"

static bool mistake(tl_registry *registry, const tli_class *of, const char *field,
                    const char *problem, const char *name)
{
    tli_fail(&registry->check_error, TL_ERR_USAGE, "%s \"%.63s\"", problem, name);
    tli_error_place(&registry->check_error, 0, 0, of->description.name, field);
    return false;
}

static tli_class *class_named(const tl_registry *registry, const char *name)
{
    uint32_t class_number = tl_registry_find(registry, name);
    return class_number ? registry->classes.items[class_number - 1] : NULL;
}

static size_t base_count(const tl_class *description)
{
    return description->base_count + (description->base != NULL);
}

static tl_base base_at(const tl_class *description, size_t index)
{
    if (description->base && index == 0)
        return (tl_base){description->base, 0};
    return description->bases[index - (description->base != NULL)];
}

static bool resolve(tl_registry *registry, tli_class *of);

/* There is room after them for the visitors. */
static tli_part *list_parts(tl_registry *registry, tli_class *of)
{
    const tl_class *description = &of->description;
    size_t count = 1;
    for (size_t i = 0; i < base_count(description); i++) {
        const char *name = base_at(description, i).name;
        tli_class *base = class_named(registry, name);
        if (!base || base->state == TLI_RESOLVING) {
            mistake(registry, of, NULL,
                    base ? "it derives from itself through base"
                         : "no class is registered as its base",
                    name);
            return NULL;
        }
        if (!resolve(registry, base))
            return NULL;
        count += base->part_count;
    }
    tli_part *parts =
        tli_arena_allocate(&registry->memory, &registry->resolved, 2 * count + 1, sizeof *parts);
    if (!parts)
        return NULL;
    for (size_t i = 0; i < base_count(description); i++) {
        const tli_class *base = class_named(registry, base_at(description, i).name);
        for (size_t j = 0; j < base->part_count; j++) {
            parts[of->part_count] = base->parts[j];
            parts[of->part_count++].offset += base_at(description, i).offset;
        }
    }
    parts[of->part_count++] = (tli_part){.of = of, .class_number = of->class_number};
    of->parts = parts;
    return parts;
}

/* Takes what the class sets itself, and the rest from the first base that has it. */
static void inherit(const tl_registry *registry, tli_class *of)
{
    const tl_class *own = &of->description;
    const struct {
        size_t at;
        bool is_set;
    } hooks[] = {{offsetof(tli_class, create), own->create != NULL},
                 {offsetof(tli_class, attach), own->attach != NULL},
                 {offsetof(tli_class, finish), own->finish != NULL},
                 {offsetof(tli_class, discard), own->discard != NULL},
                 {offsetof(tli_class, locate), own->locate != NULL},
                 {offsetof(tli_class, identify), own->identify != NULL},
                 {offsetof(tli_class, next_child), own->next_child != NULL},
                 {offsetof(tli_class, parent), own->parent != NULL},
                 {offsetof(tli_class, has_slot), own->has_slot != NULL},
                 {offsetof(tli_class, key), own->key != NULL},
                 {offsetof(tli_class, changed), own->changed != NULL}};
    for (size_t h = 0; h < TL_COUNT(hooks); h++) {
        tli_part *hook = (tli_part *)((char *)of + hooks[h].at);
        if (hooks[h].is_set)
            *hook = of->parts[of->part_count - 1];
        for (size_t i = 0; !hook->of && i < base_count(own); i++) {
            tl_base base = base_at(own, i);
            *hook =
                *(const tli_part *)((const char *)class_named(registry, base.name) + hooks[h].at);
            hook->offset += base.offset;
        }
    }
    for (size_t h = 0; h < TL_COUNT(hooks); h++) {
        tli_part *hook = (tli_part *)((char *)of + hooks[h].at);
        hook->shift = of->locate.of ? 0 : hook->offset;
    }
    /* What a base creates does not start where this class's object would. */
    if (of->create.shift)
        of->create = (tli_part){0};

    of->phase = own->phase;
    for (size_t i = 0; !of->phase && i < base_count(own); i++)
        of->phase = class_named(registry, base_at(own, i).name)->phase;
    for (size_t i = 0; i < of->part_count; i++)
        of->ready_after_children |= of->parts[i].of->description.ready_after_children;
}

static bool find_child_class(tl_registry *registry, tli_class *of)
{
    const char *name = NULL;
    for (size_t i = of->part_count; !name && i-- > 0;)
        name = of->parts[i].of->description.child_class;
    if (!name)
        of->child_class = of->next_child.of ? of->next_child.class_number : of->attach.class_number;
    else if (strcmp(name, "*") != 0 && !(of->child_class = tl_registry_find(registry, name)))
        return mistake(registry, of, NULL, "no class is registered as its child_class", name);
    return true;
}

static bool compile(tl_registry *registry, const tli_class *of, const tl_field *field, tli_op *op)
{
    op->field = field;
    op->item_code = (uint8_t)tli_item_code(field);
    op->code = tli_field_is_array(field) ? TLI_CODE_ARRAY : op->item_code;
    if (field->kind == TL_KIND_CATALOG &&
        !(op->source = tli_registry_catalog(registry, field->target)))
        return mistake(registry, of, field->name, "no catalog is registered as", field->target);
    for (size_t i = 0; tli_field_has_values(field) && !op->source; i++)
        if (registry->enums.items[i].values == field->values)
            op->source = (uint32_t)(registry->catalogs.count + i + 1);
    if (tli_field_is_reference(field) && field->target) {
        tli_class *target = class_named(registry, field->target);
        if (!target)
            return mistake(registry, of, field->name, "no class is registered as its target",
                           field->target);
        target->is_target = true;
        op->target = target->class_number;
    }
    if (!tli_field_has_members(field))
        return true;
    tli_op *members = tli_arena_allocate(&registry->memory, &registry->resolved, field->field_count,
                                         sizeof *members);
    op->members = members;
    for (size_t i = 0; members && i < field->field_count; i++)
        if (!compile(registry, of, &field->fields[i], &members[i]))
            return false;
    return members != NULL;
}

static bool add_op(tl_registry *registry, tli_class *of, tli_op *ops, const tl_field *field,
                   size_t base)
{
    if (field->kind == TL_KIND_ID) {
        if (of->id_size)
            return mistake(registry, of, field->name, "it has a second id field,", field->name);
        of->id_offset = base + field->offset;
        of->id_size = field->size;
        of->has_plain_id = !of->identify.of && !of->locate.of;
        return true;
    }
    for (const tli_op *other = ops; other < ops + of->op_count; other++) {
        if (strcmp(other->field->name, field->name) == 0)
            return mistake(registry, of, field->name, "with its bases it has two fields called",
                           field->name);
        if (tli_fields_clash(field, base, other->field, other->base) ||
            tli_fields_clash(other->field, other->base, field, base))
            return mistake(registry, of, field->name, TLI_CLASH "; see", other->field->name);
    }
    ops[of->op_count].base = base;
    return compile(registry, of, field, &ops[of->op_count++]);
}

static bool compile_program(tl_registry *registry, tli_class *of)
{
    size_t count = 0;
    for (size_t i = 0; i < of->part_count; i++)
        count += of->parts[i].of->description.field_count;
    tli_op *ops = tli_arena_allocate(&registry->memory, &registry->resolved, count, sizeof *ops);
    of->ops = ops;
    for (size_t i = 0; ops && i < of->part_count; i++) {
        const tl_class *part = &of->parts[i].of->description;
        size_t size = of->description.size;
        if (size && (part->size > size || of->parts[i].offset > size - part->size))
            return mistake(registry, of, NULL, "its struct is too small for its base", part->name);
        for (size_t j = 0; j < part->field_count; j++)
            if (!add_op(registry, of, ops, &part->fields[j], of->parts[i].offset))
                return false;
    }
    return ops != NULL;
}

static bool resolve(tl_registry *registry, tli_class *of)
{
    if (of->state == TLI_RESOLVED)
        return true;
    of->state = TLI_RESOLVING;
    tli_part *parts = list_parts(registry, of);
    if (!parts)
        return false;
    inherit(registry, of);
    for (size_t i = 0, count = 0; i < of->part_count; i++) {
        parts[i].shift = of->locate.of ? 0 : parts[i].offset;
        of->has_shifts |= parts[i].shift != 0;
        if (parts[i].of->description.visit) {
            of->visitors = parts + of->part_count;
            parts[of->part_count + count++] = parts[i];
        }
    }
    of->state = TLI_RESOLVED;
    return find_child_class(registry, of) && compile_program(registry, of);
}

static void note_keys(tl_registry *registry, const tli_class *keyed)
{
    registry->has_keys = true;
    for (size_t i = 0; i < registry->classes.count; i++) {
        tli_class *of = registry->classes.items[i];
        of->may_have_keys |=
            of->next_child.of && (!of->child_class || tli_class_part(keyed, of->child_class));
        of->prepares_children |= of->may_have_keys;
    }
}

static bool check_iteration(tl_registry *registry, tli_class *of)
{
    enum {
        LARGEST = 1 << 20
    };
    const tl_class *own = &of->description;
    const tl_class *lister = of->next_child.of ? &of->next_child.of->description : own;
    of->prepares_children = lister->iterator_size || lister->end_children;
    registry->iterator_size = TLI_MAX(registry->iterator_size, own->iterator_size);
    if (own->iterator_size > LARGEST)
        return mistake(registry, of, NULL, "over a mebibyte is too much for", "iterator_size");
    return own->next_child || !(own->iterator_size || own->end_children) ||
           mistake(registry, of, NULL, "it needs a `next_child` of its own for",
                   own->end_children ? "end_children" : "iterator_size");
}

static bool resolve_all(tl_registry *registry)
{
    tli_class **classes = registry->classes.items;
    tli_arena_release(&registry->memory, &registry->resolved);
    for (size_t i = 0; i < registry->classes.count; i++)
        *classes[i] = (tli_class){.description = classes[i]->description,
                                  .class_number = classes[i]->class_number};
    for (size_t i = 0; i < registry->classes.count; i++)
        if (!resolve(registry, classes[i]) || !check_iteration(registry, classes[i]))
            return false;
    for (size_t i = 0; i < registry->classes.count; i++)
        if (classes[i]->key.of)
            note_keys(registry, classes[i]);
    for (size_t i = 0; i < registry->classes.count; i++)
        for (size_t j = 0; j < classes[i]->part_count; j++)
            classes[i]->referable |= classes[i]->parts[j].of->is_target ||
                                     classes[i]->parts[j].of->description.referable;
    return true;
}

bool tl_registry_check(tl_registry *registry, tl_error *error)
{
    if (!registry)
        return tli_error_report(NULL, error);
    if (!registry->checked && !tli_failed(&registry->error)) {
        registry->check_error = (tl_error){0};
        registry->checked = resolve_all(registry);
    }
    return tli_error_report(
        tli_failed(&registry->error) ? &registry->error : &registry->check_error, error);
}
