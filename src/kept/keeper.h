/* Filling a tl_kept during a load. Failures go to the load's error. */
#ifndef TLI_KEEPER_H
#define TLI_KEEPER_H

#include "kept/kept.h"
#include "references/request_queue.h"

/* A mark on the node being loaded. */
typedef struct tli_node_mark {
    const uint8_t *at;
    uint32_t meaning;
} tli_node_mark;

/* A value of that node that `migrate` has put in the field called `name`. */
typedef struct tli_moved_value {
    tl_value value;
    uint32_t name;
} tli_moved_value;

typedef struct tli_keeper {
    tl_kept *kept; /* Null if the load keeps nothing. */
    tli_memory *memory;
    const tli_names *names;                /* The file's. */
    TLI_ARRAY(const tli_layout *) layouts; /* The copies of the file's, by number. */
    TLI_ARRAY(tli_node_mark) marks;
    bool marks_in_order;
    TLI_ARRAY(tli_moved_value) moved;
    tli_bytes draft;    /* A tli_kept_field with all that follows it. */
    tli_map shared;     /* By id. */
    tli_pool mentioned; /* The ids in kept data, */
    uint32_t resolved;  /* and how many of them have a fate. */
} tli_keeper;

void tli_keeper_init(tli_keeper *keeper, tl_kept *kept, const tl_registry *registry,
                     tli_memory *memory, const tli_names *names);
/* Frees one block. False once nothing is left. */
bool tli_keeper_release_some(tli_keeper *keeper);

/* The node is child `index` of `parent`. Returns its number among the kept ones. */
uint32_t tli_keep_node(tli_keeper *keeper, tli_holder parent, uint32_t index, const tl_node *node);

/* ---- While an object's fields are read. These do nothing in a load that keeps nothing. ---- */

void tli_keep_mark(tli_keeper *keeper, const uint8_t *at, uint32_t meaning);
/* The member whose value lies at `at` has been read under another name. */
void tli_keep_alias(tli_keeper *keeper, const uint8_t *at, const char *name);
/* The same for the name of an enum's value or a catalog's entry, wherever it stands. */
void tli_keep_renaming(tli_keeper *keeper, tl_text saved, const char *name);
void tli_keep_moved(tli_keeper *keeper, tl_value value, const char *name);
/* Zero for a null reference. */
uint64_t tli_keep_ticket(tli_keeper *keeper, tl_value reference, bool is_copy);

void tli_keep_shared(tli_keeper *keeper, uint64_t id);

/* ---- Once they are read ---- */

/* Makes the draft of a field. Returns whether it is known to hold kept data; if not, it still does
 * if one of its references leads to a kept entity. */
bool tli_draft_field(tli_keeper *keeper, tli_holder owner, const tl_node *node, const char *name,
                     tl_value value, bool is_unknown);
/* Adds the draft to the kept data. */
void tli_keep_draft(tli_keeper *keeper);

TLI_INLINE void tli_keeper_end_node(tli_keeper *keeper)
{
    keeper->marks.count = keeper->moved.count = 0;
}

/* ---- Once the stream has ended ---- */

/* Takes the next bytes of the drafts that had to wait, and keeps each that leads to a kept entity.
 * No piece spans two. The draft must be empty before the first. */
void tli_keeper_take_piece(tli_keeper *keeper, const uint8_t *piece, size_t size);
/* Finds what one more of the ids in kept data has become. False once there is none. */
bool tli_keeper_resolve_one(tli_keeper *keeper, const tli_ids *ids);

#endif
