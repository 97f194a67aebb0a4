/* A layout matched to a class, once, so that loading a node compares no names. */
#ifndef TLI_PLAN_H
#define TLI_PLAN_H

#include "classes/registry.h"
#include "format/schema.h"

/* How a field gets from its cell into the struct. A plan's ops are sorted in this order. */
typedef enum tli_move {
    TLI_MOVE_POINTER_NEED,
    TLI_MOVE_NEED,
    TLI_MOVE_ENUM,
    TLI_MOVE_8,
    TLI_MOVE_16,
    TLI_MOVE_32,
    TLI_MOVE_64,
    TLI_MOVE_CHARS,
    TLI_MOVE_LINK,
    TLI_MOVE_GENERAL, /* As a value, which handles every case and words every error. */
    TLI_MOVE_END
} tli_move;

enum {
    TLI_MOST_DIRECT_NEEDS = 8,
    TLI_REMEMBERED_NAMES = 16
};

/* An enum value with the number that the file gives its name. */
typedef struct tli_remembered {
    uint64_t name; /* Plus one. */
    uint64_t value;
} tli_remembered;

typedef struct tli_op {
    tli_move move;
    uint32_t field;
    uint32_t target;
    uint32_t size;
    size_t offset;
    uint64_t least; /* A number fits if it is at most `range` above this. */
    uint64_t range;
    const tli_member *member;
    tli_remembered *remembered;
} tli_op;

/* What to wait for in a saved field. */
typedef enum tli_waiting {
    TLI_WAIT_FOR_NOTHING,
    TLI_WAIT_DIRECTLY,  /* It is one of the plan's direct needs. */
    TLI_WAIT_AS_TABLED, /* The member says which references in it are needs. */
    TLI_WAIT_AS_SAVED   /* Only the file can say. */
} tli_waiting;

typedef struct tli_match {
    const tli_member *member; /* Null if the table lacks the field. */
    tli_waiting waiting;
    bool retired;
    uint32_t first_site; /* These two are the loader's. */
    uint32_t direct_site;
} tli_match;

typedef struct tli_plan {
    const tli_class *of; /* Null if there is no such class. */
    uint32_t kind;
    uint32_t need_count; /* The first ops are the direct needs. */
    uint32_t op_count;
    bool waits_as_tabled;
    bool waits_as_saved;
    bool has_strangers; /* Fields that are neither in the table nor retired. */
    bool migrates;
    /* The table is all there is to the class, and the ops are all there is to the layout. */
    bool is_plain;
    uint32_t leading_fields; /* Those before the first stranger. */
    /* The last `child_class` that it was found to be, and where that lies in it. The loader's. */
    uint32_t child_kind;
    size_t child_shift;
    tli_op *ops;                    /* With a TLI_MOVE_END after them. */
    tli_match *matches;             /* For each saved field. */
    const uint32_t *saved_versions; /* For each part of the class. */
} tli_plan;

/* `of` may be null. Null on failure, such as a newer version, which has no place. */
tli_plan *tli_plan_make(tli_memory *memory, tli_arena *arena, const tl_registry *registry,
                        const tli_class *of, const tl_layout *layout);

#endif
