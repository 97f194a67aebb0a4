/* What a writer notes of its nodes for the checks. */
#ifndef TLI_SAVE_LOG_H
#define TLI_SAVE_LOG_H

#include "base/array.h"
#include "references/faults.h"
#include "treeline/stream.h"

/* A shared object's class has this bit, and so has what a reference to one asks for. */
enum {
    TLI_SHARED_CLASS = 1 << 25
};

/* Classes are numbers here. Zero is any class, and suits every target. */
typedef struct tli_class_relations {
    bool (*is_a)(const void *context, uint32_t class_number, uint32_t target);
    const char *(*name)(const void *context, uint32_t class_number);
    const void *context;
} tli_class_relations;

/* Null for a trail that has no owner. */
TLI_INLINE const char *tli_owner_class(const tli_class_relations *classes, tli_trail trail)
{
    return trail.owner ? classes->name(classes->context, trail.owner_class) : NULL;
}

typedef struct tli_logged_reference {
    uint64_t id;
    uint32_t field;
    unsigned target : 27;
    unsigned type : 5;
} tli_logged_reference;

TLI_INLINE tli_logged_reference tli_logged(uint64_t id, uint32_t field, tl_type type,
                                           uint32_t target)
{
    return (tli_logged_reference){id, field, target & 0x7ffffff, type & 31};
}

typedef struct tli_logged_node {
    const tl_layout *layout; /* Null marks `id` as external. */
    uint64_t id;
    uint64_t number;
    uint32_t depth;
    uint32_t least_depth; /* Of this node and those since the last that was logged. */
    uint32_t class_number;
    uint32_t references_end;
    tli_trail trail;
} tli_logged_node;

typedef struct tli_log {
    TLI_ARRAY(tli_logged_node) nodes;
    TLI_ARRAY(tli_logged_reference) references;
} tli_log;

#endif
