/* One of the two saves being compared, read once into a spool so that any node can be revisited.
 *
 * A node's "unit" is the node and its descendants down to the next entities, which count only by
 * their ids. Equal units have equal hashes, so most of two saves is never looked at again. */
#ifndef TOOL_SIDE_H
#define TOOL_SIDE_H

#include "shell/files.h"
#include "shell/spool.h"
#include "support/buffer.h"

/* Where a node lies in the spool. The top, at zero, stands for the file: its children are the
 * roots, and its fields are the header. */
typedef uint64_t position;
#define TOP 0

typedef struct entry {
    uint64_t id;
    uint64_t hash;     /* Of its unit. */
    uint64_t likeness; /* A hash of its class, slot and references; zero without references. */
    uint64_t shape;    /* Of its unit, without ids and the fields that hold references. */
    uint64_t wording;  /* Of its class and its text fields. */
    position end;      /* Past its descendants. */
    position parent;
    position anchor; /* The nearest entity or root, itself included. Paths start there. */
    uint64_t index;  /* Among its siblings. */
    uint32_t levels; /* Below the anchor. */
    uint32_t class_number;
    uint32_t slot_number; /* Plus one, or zero for none. */
    uint32_t is_entity;   /* False for a repeated id too. */
    uint64_t fields_size; /* Its fields follow, as a JSON object in the order of their names. */
} entry;

/* What a layout says of its class, apart from the fields. */
enum {
    TRAIT_VERSION = 1,
    TRAIT_READY_AFTER_CHILDREN,
    TRAIT_BASE /* A base's version. The number of the base's name is added to this. */
};

static inline uint64_t trait_key(uint32_t class_number, uint32_t trait)
{
    return (uint64_t)class_number << 32 | trait;
}

typedef struct side {
    spool entries;
    tli_strings *names; /* Of classes and slots, shared by both sides. */
    tli_map by_id;
    TLI_ARRAY(position) entities;
    TLI_ARRAY(uint64_t) externals; /* Sorted. */
    tli_map traits; /* By trait_key: the highest value among the class's layouts, plus one. */
    TLI_ARRAY(uint64_t) trait_keys; /* In the order met. */
} side;

/* Complains if the save cannot be read. */
bool side_read(side *s, const char *path);
void side_release(side *s);

entry side_entry(side *s, position at);
/* Replaces the content of `fields`. */
void side_fields(side *s, position at, buffer *fields);

static inline position first_child(position at, const entry *e)
{
    return at + sizeof *e + e->fields_size;
}

/* Prints a path such as "Person 812 > Eat[2]". A long one loses its middle. */
void side_print_path(side *s, position at, buffer *out);

#endif
