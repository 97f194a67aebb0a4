/* A layout matched to a class, and the class's program bound to the layout's pattern. Loading a
 * node's table then compares no names, and steps over keys and tags without looking. */
#ifndef TLI_PLAN_H
#define TLI_PLAN_H

#include "format/schema.h"
#include "load/asking.h"

/* A move with a tli_code loads one such value, whatever it looks like, and goes on from its end.
 * So do the first six here. The rest take holes from the run that lies before the next of those,
 * and are sorted in this order. */
enum {
    TLI_MOVE_LIST =
        TLI_CODE_ARRAY +
        1, /* The `size` moves after it load each item. A list whose head is `hole` needs nothing
              done, and one whose head is `shift` has one item, with no reference in it. */
    TLI_MOVE_UNION, /* Likewise its cases. Its key is `hole` bytes in. */
    TLI_MOVE_CASE,  /* Likewise its value. `hole` is its key. */
    TLI_MOVE_SKIP,
    TLI_MOVE_MARK, /* Here is the first field that the table leaves to `visit`. */
    TLI_MOVE_END,

    TLI_MOVE_NEED, /* A pointer, which was found when the node's needs were. */
    TLI_MOVE_NAME, /* `size` is the key of its meanings. */
    TLI_MOVE_8,
    TLI_MOVE_16,
    TLI_MOVE_32,
    TLI_MOVE_64,
    TLI_MOVE_INTEGER, /* Widened or signed. */
    TLI_MOVE_BOOL,
    TLI_MOVE_NUMBERS, /* `size` bytes of a packed array. */
    TLI_MOVE_WIDER,   /* `size` of its numbers, whose tl_element is `shift`. */
    TLI_MOVE_REFERENCE
};

typedef struct tli_move {
    uint8_t code;
    uint8_t declared; /* As in tli_item. */
    uint8_t shift;    /* A hole's number is the eight bytes at `hole`, shifted right. */
    uint8_t width;    /* In memory. */
    uint32_t hole;
    uint32_t start; /* Of the value. Both count from the end of the last that was not in a run. */
    uint32_t field; /* The saved one that it is in. */
    uint32_t size;
    size_t offset; /* In the struct, or in a list's item. */
    const tli_op *op;
} tli_move;

/* What to wait for in a saved field. */
typedef enum tli_waiting {
    TLI_WAIT_FOR_NOTHING,
    TLI_WAIT_AS_TABLED, /* The op says which references in it are needs. */
    TLI_WAIT_AS_SAVED,  /* Only the file can say. */
    TLI_WAIT_TO_KEEP    /* Likewise, but the node can do without them. */
} tli_waiting;

/* One saved field. */
typedef struct tli_match {
    /* The entity that was last found ready for it, which spares a need a second look-up. */
    uint64_t id;
    tl_object object; /* As a `class_number`. */
    uint32_t class_number;

    uint32_t target;    /* A need on such an entity is met without a closer look. */
    uint8_t least_need; /* A reference of a lower tl_type is none. */
    uint8_t waiting;
    bool is_unknown; /* Neither in the table nor retired. */
    bool was_read;
    uint32_t first_site;
    const tli_op *op; /* Null if the table lacks the field. */
    const char
        *read_as; /* In a load that keeps data: its name in the class, or empty if it was moved. */
} tli_match;

typedef struct tli_plan {
    const tli_class *of; /* Null if there is no such class. */
    uint32_t class_number;

    tli_match *matches;
    TLI_ARRAY(tli_move) moves;
    tli_questions questions; /* Their first field is the one that the table marks. */
    bool waits;
    bool has_table;
    bool migrates;
    bool lists_slots;
    bool deals_in_keys; /* Its class has one, or its children may. */
    bool browses;       /* It visits or migrates, or has unknown fields. */
    /* The last `child_class` that it was found to be, and where that lies in it. */
    uint32_t child_class;
    size_t child_shift;
    const uint32_t *saved_versions; /* For each part of the class. */
} tli_plan;

/* `of` may be null. Null on failure, such as a newer version, which has no place. */
tli_plan *tli_plan_make(tli_memory *memory, tli_arena *arena, const tl_registry *registry,
                        const tli_class *of, const tl_layout *layout, bool keeps_fields);

#endif
