/* The registry's insides. A class's number is its "kind" in the layers below. */
#ifndef TLI_REGISTRY_H
#define TLI_REGISTRY_H

#include "base/string_set.h"
#include "classes/field.h"

/* Kinds that are no class: zero is any class, and these are for nodes that are not created. */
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
    uint32_t kind;
    size_t offset; /* In the struct. */
    size_t shift;  /* In the object: the offset, unless the object is a handle. */
} tli_part;

/* A field of a class or of one of its bases. */
typedef struct tli_member {
    tl_field field;  /* Its offset is from the start of the whole struct. */
    uint32_t target; /* The kind referred to. */
} tli_member;

struct tli_class {
    tl_class description;
    uint32_t kind;

    /* The rest is worked out by tl_registry_check. */
    enum {
        TLI_UNRESOLVED,
        TLI_RESOLVING,
        TLI_RESOLVED
    } state;
    const tli_part *parts; /* Bases first, and itself last. */
    size_t part_count;
    const tli_member *members;
    size_t member_count;
    size_t id_offset;
    size_t id_size; /* Zero without a TL_ID field. */
    /* Whose callback serves. */
    tli_part create, attach, finish, discard, locate, identify, next_child, parent;
    uint32_t child_kind;
    int32_t phase;
    bool ready_after_children;
    bool is_target; /* A table refers to this very class. */
    bool referable;
    bool visits;
};

struct tl_registry {
    tl_error error;       /* From adding; it sticks. */
    tl_error check_error; /* From resolving; adding may mend it. */
    tli_memory memory;
    tli_arena descriptions;
    tli_arena resolved;
    TLI_ARRAY(tli_class *) classes;
    tli_strings names;
    TLI_ARRAY(uint32_t) kind_by_name;
    TLI_ARRAY(tl_catalog) catalogs;
    bool checked;
};

TLI_INLINE const tli_class *tli_registry_class(const tl_registry *registry, uint32_t kind)
{
    return registry->classes.items[kind - 1];
}

/* Null if there is none. */
const tl_catalog *tli_registry_catalog(const tl_registry *registry, const char *name);

/* The part of class `of` that is `kind`, or null. */
TLI_INLINE const tli_part *tli_class_part(const tli_class *of, uint32_t kind)
{
    for (size_t i = 0; i < of->part_count; i++)
        if (of->parts[i].kind == kind)
            return &of->parts[i];
    return NULL;
}

/* Makes an object of class `kind` a pointer to its `target`, if it is one. Either may be zero. */
TLI_INLINE bool tli_cast(const tl_registry *registry, uint32_t kind, uint32_t target,
                         tl_object *object)
{
    if (kind == target || !target || !kind)
        return true;
    const tli_part *part = tli_class_part(tli_registry_class(registry, kind), target);
    if (part)
        *object += part->shift;
    return part != NULL;
}

/* Whether the class or a base lists `name` as retired. */
bool tli_class_retired(const tli_class *of, tl_text name);

#endif
