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
typedef struct tli_restore_host {
    uint64_t (*id_of)(tl_saver *saver, tli_holder object, bool is_shared); /* Zero if it is dead. */
    uint64_t (*new_id)(tl_saver *saver); /* Null without automatic ids. */
    /* Puts the way to a field of the current object before the message. */
    void (*place)(tl_saver *saver, tl_error *error, const char *field);
    void (*declare)(tl_saver *saver, uint64_t external_id);
    tl_saver *saver;
    void *user;
} tli_restore_host;

typedef struct tli_restorer {
    const tl_kept *kept;         /* Null if there is nothing to write. */
    const tli_kept_field *first; /* Of the current object. */
    tl_writer *writer;
    tli_restore_host host;
    void (*on_loss)(void *user, tl_loss loss, const tl_error *cause);
    tli_kept_past past;
    bool repeats; /* What it writes has been written before, with its losses. */
    uint64_t losses;
    tl_error first_loss;

    uint64_t next_id; /* Zero unless kept entities have a range of their own. */
    tli_map new_ids;
    tli_map old_ids; /* Of the objects that the fields with kept data refer to today. */
    uint8_t *flags;  /* For each owner, then each node, then each ticket. Null until the start. */
    tli_kept_range roots;
    TLI_ARRAY(const tli_kept_tree *) order;
    TLI_ARRAY(const tli_kept_node *) nodes; /* Of the tree being written. */
} tli_restorer;

void tli_restorer_init(tli_restorer *restorer, tl_writer *writer, const tl_registry *registry,
                       const tl_save_options *options, tli_restore_host host);
/* Before anything is written: finds the kept nodes that cannot be. */
bool tli_restorer_start(tli_restorer *restorer);
/* From now on, it writes the data as it is now. */
bool tli_restorer_watch(tli_restorer *restorer);
/* After everything is: finds the kept data that was not. */
bool tli_restorer_finish(tli_restorer *restorer);
/* Says in the outcome of a commit what no `on_loss` was told. */
void tli_restorer_sum_up(const tli_restorer *restorer, tl_error *outcome);
void tli_restorer_release(tli_restorer *restorer);

void tli_restorer_note_saved(tli_restorer *restorer, tli_holder object);
/* Makes the object the current one, and lists its kept children. False if it has no kept data. */
bool tli_restore_object(tli_restorer *restorer, tli_holder object, tli_kept_range *children);
/* Writes those that belong before child `*children`, or with `all` the rest, and counts them. */
bool tli_restore_trees(tli_restorer *restorer, tli_kept_range *range, uint32_t depth,
                       uint64_t *children, bool all);

/* An id for an object that only kept data refers to; zero if none does. */
uint64_t tli_restore_id(tli_restorer *restorer, tli_holder object);
/* Whether kept data has this id, which it may write last. */
bool tli_restorer_has_id(const tli_restorer *restorer, uint64_t id);
/* A field of the current object refers to `target` by `id`. */
void tli_restorer_note_reference(tli_restorer *restorer, tli_holder target, uint64_t id);
/* Today's id for one of the loaded file, or for a ticket; zero if its entity is gone. */
uint64_t tli_restore_reference(tli_restorer *restorer, uint64_t old_id);
uint64_t tli_restore_ticket(tli_restorer *restorer, uint64_t ticket);

/* The id of an entity that a kept value needs and that is gone; zero if there is none. */
uint64_t tli_lost_need(tli_restorer *restorer, tl_value value);
/* Puts a kept value, and returns the id of a link's target that is gone, if there is one. */
uint64_t tli_put_kept(tli_restorer *restorer, tl_value value);
/* Tells of a loss, whose `cause` has its place. One that is `in_doubt` fails the save unless the
 * game listens. */
void tli_report_kept_loss(tli_restorer *restorer, tl_loss loss, tl_error *cause, bool in_doubt);

#endif
