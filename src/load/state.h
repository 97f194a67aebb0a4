/* What the loader's parts share. In the order in which a node meets them:
 *
 *     loader.c    the steps of a load, and the time they take
 *     create.c    one node, from its needs to its object
 *     plan.c      a layout matched to a class, and bind.c: the moves that follow from that
 *     needs.c     what a node waits for
 *     fill.c      a plan's moves at work
 *     get.c       one value into its field, and names.c: enums and catalog entries
 *     asking.c    finding fields by name, and browse.c: the values inside them
 *     left_out.c  what is skipped, kept or dropped, and keeping.c: the fields that are kept
 *     attach.c    attaching in saved order, and discarding, and slots.c: the exceptions
 *     built.c     objects that the engine has built
 *     links.c     links that are filled at the end
 *     finish.c    finish callbacks */
#ifndef TLI_LOAD_STATE_H
#define TLI_LOAD_STATE_H

#include "kept/keeper.h"
#include "load/attach.h"
#include "load/browse.h"
#include "load/built.h"
#include "load/finish.h"
#include "load/links.h"
#include "load/names.h"
#include "load/plan.h"

/* The node being loaded. */
typedef struct tli_current {
    tli_plan *plan;
    tli_ancestor *parent;
    const tli_class *above; /* The parent's class, if it has one. */
    tli_inside inside;
    uint64_t asked_for_parent; /* The last node whose callbacks asked for an ancestor. */
    int32_t finish_phase;
    bool is_built; /* By the engine, so it is to be found. */
    bool was_seen; /* By a callback, before it was turned back. */
    bool shown;    /* The reader's node is this one. */

    uint32_t left_out;        /* TLI_SKIPPED, TLI_KEPT or TLI_DROPPED, if it cannot be created. */
    bool is_loss;             /* It is skipped, and the loader's `fault` says why. */
    size_t item;              /* The index in its array of the value at hand. */
    const uint8_t *failed_at; /* The innermost value that could not be loaded. */
} tli_current;

typedef enum tli_phase {
    TLI_CREATING,
    TLI_LINKING,
    TLI_CHECKING,
    TLI_LAYER_LINKED,
    TLI_COMPARING,
    TLI_FINISHING,
    TLI_DISCARDING,
    TLI_LAYER_ENDING,
    TLI_RELEASING,
    TLI_RETURNING, /* The blocks whose release was deferred. */
    TLI_DONE
} tli_phase;

typedef struct tli_late_check {
    const char *(*run)(tl_call *call, void *data);
    void *data;
} tli_late_check;

struct tl_loader {
    tl_call call; /* First, so that a call is its loader. */
    tli_current node;
    tli_asker asker;
    tli_browser browser;
    tli_attacher attacher;
    tli_answers answers;
    TLI_ARRAY(tli_plan *) plans; /* By layout; null until it is used. */
    tl_reader *reader;
    tl_load_options options;
    tli_keeper keeper;
    tli_finishes finishes;
    tli_built built;
    TLI_ARRAY(tli_late_check) checks;
    tli_arena arena;

    tli_phase phase;
    bool stepped;
    bool in_step;
    bool waiting;
    bool declines_all;

    bool has_dropped; /* So a node that is skipped for its need is a loss too. */

    double progress;

    tli_schedule schedule;
    tli_links links;
    tl_error fault; /* Why the node is dropped. */
};

TLI_INLINE const tli_node_head *tli_loader_head(const tl_loader *loader)
{
    return loader->schedule.cursor->head;
}

TLI_INLINE const tl_node *tli_loader_node(tl_loader *loader)
{
    const tli_cursor *cursor = loader->schedule.cursor;
    if (!loader->node.shown)
        tli_node_show(&loader->reader->node, cursor->batch, cursor->head, cursor->number);
    loader->node.shown = true;
    return &loader->reader->node.node;
}

/* The node's field at `index`. */
TLI_INLINE tli_item tli_loader_item(tl_loader *loader, uint32_t index)
{
    const tl_node *node = tli_loader_node(loader);
    return (tli_item){tli_node_field_start(&loader->reader->node, index),
                      node->layout->fields[index].type};
}

/* The id is external, and was declined without the game's having a say. */
TLI_INLINE bool tli_was_declined(const tl_loader *loader, uint64_t id)
{
    tli_cell cell = tli_ids_find(&loader->schedule.queue.ids, id);
    return loader->declines_all && tli_cell_state(cell) == TLI_GONE &&
           (*cell.tag & TLI_FROM_ENGINE);
}

/* The name that the current class has for a saved field. */
TLI_INLINE const char *tli_loader_field_name(const tl_loader *loader, uint32_t field)
{
    const tli_op *op = loader->node.plan->matches[field].op;
    return op ? op->field->name : tli_loader_head(loader)->layout->shape.fields[field].name;
}

/* Names the field that is being read as the one at fault. Returns false. */
TLI_INLINE bool tli_blame_current_field(tl_loader *loader)
{
    return tli_blame(&loader->call, tli_loader_field_name(loader, loader->asker.field));
}

/* A `create` that has to wait may go on asking, so that all its needs are awaited together. */
TLI_INLINE bool tli_may_go_on(const tl_loader *loader)
{
    return !tli_failed(loader->call.error) && !loader->node.left_out;
}

/* The item, which is in the field being read, as callers see values. */
TLI_INLINE tl_value tli_loader_value(tl_loader *loader, tli_item item)
{
    const uint8_t *end = item.at ? tli_item_end(item.at) : NULL;
    return tli_value_make(&loader->reader->node.scope, item.at ? loader->asker.field : UINT32_MAX,
                          item.at ? item.declared : TL_TYPE_ANY, item.at, end);
}

#endif
