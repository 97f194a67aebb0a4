/* Writing kept data back in its place, with its references mapped to today's ids. */
#ifndef TLI_RESTORE_H
#define TLI_RESTORE_H

#include "kept/kept.h"
#include "stream/node_writer.h"

/* The kept children of one parent that are still to be written: a range of `order`. */
typedef struct tli_kept_range {
    size_t first;
    size_t next;
    size_t end;
} tli_kept_range;

/* What it needs of the saver. */
typedef struct tli_id_source {
    uint64_t (*id_of)(tl_saver *saver, uint32_t class_number, tl_object object);
    uint64_t (*new_id)(tl_saver *saver); /* Null without automatic ids. */
    tl_saver *saver;
} tli_id_source;

typedef struct tli_restorer {
    const tl_kept *kept; /* Null if there is nothing to write. */
    uint32_t owner;      /* Zero if the current object has nothing. */
    tl_writer *writer;
    tli_id_source ids;
    uint64_t next_id; /* Zero unless kept entities have a range of their own. */
    tli_map new_ids;
    tli_kept_range roots;
    TLI_ARRAY(const tli_kept_tree *) order;
    TLI_ARRAY(const tli_kept_node *) nodes; /* Of the tree being written. */
    tli_tally tally;
} tli_restorer;

void tli_restorer_init(tli_restorer *restorer, tl_writer *writer, const tl_registry *registry,
                       const tl_save_options *options, tli_id_source ids);
void tli_restorer_release(tli_restorer *restorer);

/* Makes the object the current one, and lists its kept children. */
bool tli_restore_object(tli_restorer *restorer, tli_holder object, tli_kept_range *children);
/* Writes those that belong before child `*children`, or with `all` the rest, and counts them. */
bool tli_restore_trees(tli_restorer *restorer, tli_kept_range *range, uint32_t depth,
                       uint64_t *children, bool all);

/* These two are for a path in the current object. The first adds to the open struct or node. */
bool tli_restore_values(tli_restorer *restorer, uint64_t path);
uint64_t tli_restore_reference(tli_restorer *restorer, uint64_t path);

/* An id for an object that only kept data refers to; zero if none does. */
uint64_t tli_restore_id(tli_restorer *restorer, tli_holder object);
/* Kept data marks its external ids only when it is written, which may be last. */
bool tli_restorer_has_external(const tli_restorer *restorer, uint64_t id);

#endif
