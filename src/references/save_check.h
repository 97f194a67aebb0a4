/* The checks at save time: would a load find a duplicate id, a missing target, a target of the
 * wrong class or a circle of needs? It sees only the nodes that have an id or a reference. */
#ifndef TLI_SAVE_CHECK_H
#define TLI_SAVE_CHECK_H

#include "base/array.h"
#include "treeline/stream.h"

/* Classes are numbers here. Zero is any class, and suits every target. */
typedef struct tli_class_relations {
    bool (*is_a)(const void *context, uint32_t class_number, uint32_t target);
    const char *(*name)(const void *context, uint32_t class_number);
    const void *context;
} tli_class_relations;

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
} tli_logged_node;

typedef struct tli_log {
    TLI_ARRAY(tli_logged_node) nodes;
    TLI_ARRAY(tli_logged_reference) references;
} tli_log;

typedef struct tli_check tli_check;

/* Faults are recorded in `memory->error`, with their place. `classes` must outlive the check. */
tli_check *tli_check_open(tli_memory *memory, const tli_class_relations *classes,
                          uint64_t expected_ids);
bool tli_check_add(tli_check *check, const tli_log *log);
bool tli_check_finish(tli_check *check);
/* Null is fine. */
void tli_check_close(tli_check *check);

#endif
