/* Class descriptions made from a seed, and later releases of them. */
#ifndef CLASSES_RANDOM_CLASSES_H
#define CLASSES_RANDOM_CLASSES_H

#include "support/random.h"

#include <treeline.h>

enum {
    CLASS_COUNT = 3,
    PART_COUNT = 2, /* Of a class: a base that does not lie at its start, and its own fields. */
    CATALOG_ENTRIES = 100
};

/* The start of every object, and the target of every reference. */
typedef struct Head {
    uint64_t id;
    size_t class_index;
    struct Head *first_child, *last_child, *next, *parent;
} Head;

/* A field's `data` is the field of the first release that it comes from, or null if it is new. */
typedef struct part {
    tl_field *fields;
    size_t count;
    size_t size;
} part;

typedef struct random_class {
    const char *name;
    /* The offsets of the base's fields start at the base, and the others' at the object. */
    part parts[PART_COUNT];
    size_t offsets[PART_COUNT];
    size_t size;
} random_class;

typedef struct release {
    random_class classes[CLASS_COUNT];
    char retired[4096];
    rng random;
    unsigned names;
    void **blocks;
    size_t block_count;
} release;

release *release_create(uint64_t seed);
/* Members are added, reordered, renamed, widened and retired at every depth, lists change their
 * form, and tags their numbers. It must not outlive `first`. */
release *release_change(const release *first, uint64_t seed);
void release_destroy(release *classes);

/* The catalog "entries", whose entries are the numbers from 1 to CATALOG_ENTRIES. */
void add_numbered_catalog(tl_registry *registry);

#endif
