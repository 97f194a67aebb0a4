/* The registry's insides: each class with its bases and its program. */
#ifndef TLI_REGISTRY_H
#define TLI_REGISTRY_H

#include "base/string_set.h"
#include "classes/field.h"

/* Class numbers that are no class: zero is any class, and these are for nodes that are not created.
 */
enum {
    TLI_MOST_CLASSES = 1 << 24,
    TLI_SKIPPED,
    TLI_KEPT,
    TLI_DROPPED
};

typedef struct tli_class tli_class;

/* A class or one of its bases. */
typedef struct tli_part {
    const tli_class *of; /* Null for none. */
    uint32_t class_number;
    size_t offset; /* In the struct. */
    size_t shift;  /* In the object: the offset, unless the object is a handle. */
} tli_part;

/* A field with all that it names looked up. Saving and loading follow the same ops. */
typedef struct tli_op {
    const tl_field *field;
    const struct tli_op *members; /* Or cases. Null in an op made for one call from `visit`. */
    size_t base;                  /* Where in the object the class that has the field lies. */
    uint32_t target;              /* The class referred to. */
    uint32_t source; /* Of names: catalogs count from 1, and the registry's enums follow. */
    uint8_t code;
    uint8_t item_code;
} tli_op;

/* Equal enums are kept once. */
typedef struct tli_enum {
    const tl_enum_value *values;
    size_t count;
} tli_enum;

struct tli_class {
    tl_class description;
    uint32_t class_number;

    /* The rest is worked out by tl_registry_check. */
    enum {
        TLI_UNRESOLVED,
        TLI_RESOLVING,
        TLI_RESOLVED
    } state;
    const tli_part *parts; /* Bases first, and itself last. */
    size_t part_count;
    const tli_op *ops; /* The program: the fields of all the parts, but for the id. */
    size_t op_count;
    size_t id_offset;
    size_t id_size; /* Zero without a TL_ID field. */
    /* Whose callback serves. */
    tli_part create, attach, finish, discard, locate, identify, next_child, parent, has_slot, key,
        changed;
    uint32_t child_class;
    int32_t phase;
    bool ready_after_children;
    bool is_target; /* A table refers to this very class. */
    bool referable;
    const tli_part
        *visitors;      /* The parts that have a `visit`, and then one without a class; or null. */
    bool may_have_keys; /* Its children may. */
    bool prepares_children; /* That, or its `next_child` has an iterator or an end. */
    bool has_shifts;        /* A base lies elsewhere than the object. */
    bool has_plain_id;      /* A pointer to one leads straight to its id. */
};

struct tl_registry {
    tl_error error;       /* From adding; it sticks. */
    tl_error check_error; /* From resolving; adding may mend it. */
    tli_memory memory;
    tli_arena descriptions;
    tli_arena resolved;
    TLI_ARRAY(tli_class *) classes;
    tli_strings names;
    TLI_ARRAY(uint32_t) class_by_name;
    TLI_ARRAY(tl_catalog) catalogs;
    TLI_ARRAY(tli_enum) enums;
    size_t iterator_size; /* The largest. */
    bool has_keys;
    bool checked;
};

TLI_INLINE const tli_class *tli_registry_class(const tl_registry *registry, uint32_t class_number)
{
    return registry->classes.items[class_number - 1];
}

TLI_INLINE const char *tli_class_name(const tl_registry *registry, uint32_t class_number)
{
    return tli_registry_class(registry, class_number)->description.name;
}

/* The catalog's number as a source of names; zero if there is none. */
uint32_t tli_registry_catalog(const tl_registry *registry, const char *name);

/* The part of class `of` that is `class_number`, or null. */
TLI_INLINE const tli_part *tli_class_part(const tli_class *of, uint32_t class_number)
{
    for (size_t i = 0; i < of->part_count; i++)
        if (of->parts[i].class_number == class_number)
            return &of->parts[i];
    return NULL;
}

/* Makes an object of class `class_number` a pointer to its `target`, if it is one. Either may be
 * zero. */
TLI_INLINE bool tli_cast(const tl_registry *registry, uint32_t class_number, uint32_t target,
                         tl_object *object)
{
    if (class_number == target || !target || !class_number)
        return true;
    const tli_part *part = tli_class_part(tli_registry_class(registry, class_number), target);
    if (part)
        *object += part->shift;
    return part != NULL;
}

/* Whether the class or a base lists `name` as retired. */
bool tli_class_retired(const tli_class *of, tl_text name);

#endif
