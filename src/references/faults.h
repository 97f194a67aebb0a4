/* The errors of references, worded alike when saving and when loading. Each records its cause with
 * no place, and returns false. */
#ifndef TLI_FAULTS_H
#define TLI_FAULTS_H

#include "base/error.h"

bool tli_fail_missing(tl_error *error, uint64_t target);
bool tli_fail_duplicate(tl_error *error, uint64_t id, bool external);
bool tli_fail_without_id(tl_error *error, const char *class_name, bool automatic_ids);
bool tli_fail_unshared(tl_error *error, uint64_t target);
bool tli_fail_wrong_class(tl_error *error, uint64_t target, const char *actual, const char *wanted);

/* Where a node without an id lies: under the nearest entity above it. */
typedef struct tli_trail {
    uint64_t owner; /* Zero if there is none. */
    uint32_t index; /* Among its parent's children. */
    unsigned owner_class : 31;
    unsigned is_deeper : 1; /* The owner is not its parent. */
} tli_trail;

/* As tli_error_place, but by way of the owner, if there is one. */
void tli_error_place_under(tl_error *error, uint64_t node, uint64_t id, const char *class_name,
                           const char *field, tli_trail trail, const char *owner_class);

/* One node on a chain of waits. `field` is null if no field names `target`. */
typedef struct tli_wait {
    const char *class_name;
    const char *field;
    uint64_t id;
    uint64_t number;
    uint64_t target;
    uint64_t owner; /* Optional, for a node without an id. */
    const char *owner_class;
} tli_wait;

/* Chains are cut to this many nodes. */
enum {
    TLI_CHAIN_SHOWN = 6
};

/* Appends "Car 9.driver needs entity 4". */
void tli_error_append_wait(tl_error *error, const tli_wait *wait);
/* `waits` are the first of the circle's `length` nodes. This one has its place. */
bool tli_fail_circle(tl_error *error, const tli_wait *waits, uint64_t length);

#endif
