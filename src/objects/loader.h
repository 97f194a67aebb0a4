/* The loader's insides. Its files, in the order in which a node meets them:
 *
 *     loader.c    the steps of a load, and the time they take
 *     plain.c     the hot loop, for nodes that a table describes in full
 *     create.c    any node, from its needs to its object
 *     needs.c     what a node waits for
 *     get.c       values into fields
 *     browse.c    finding values by name or in turn, for `visit` and nested structs
 *     aside.c     what is skipped, kept or dropped
 *     attach.c    attaching in saved order, and discarding
 *     links.c     links that are filled at the end
 *     finish.c    finish callbacks
 *     inquire.c   what `create` and `visit` may ask about the node
 */
#ifndef TLI_LOADER_H
#define TLI_LOADER_H

#include "classes/plan.h"
#include "objects/call.h"
#include "objects/kept.h"
#include "pending/schedule.h"

/* ---- links.c ---- */

/* Where the target of a link goes. */
typedef enum tli_delivery {
    TLI_TO_NOWHERE,
    TLI_TO_TABLE,
    TLI_TO_ADDRESS,
    TLI_TO_CALLBACK
} tli_delivery;

/* What the links from one field have in common. */
typedef struct tli_site {
    const char *class_name;
    const char *field;
    void (*on_link)(tl_call *call, void *data, tl_object owner, uint64_t cookie, tl_object target);
    size_t offset; /* In the owner's struct, for a link that has no `where` of its own. */
    uint32_t kind;
    uint32_t target;
    uint32_t size;
    tl_storage as;
    tli_delivery delivery;
    bool weak;
    uint32_t next; /* Of the same saved field. */
} tli_site;

typedef struct tli_link {
    uint64_t id;
    tl_object owner;
    uint64_t owner_id;
    uint64_t number;
    uint64_t where; /* An offset in the owner's struct, an address, or a cookie. */
    void *data;
    uint64_t spot; /* Zero for a whole field. */
    uint32_t site;
} tli_link;

enum {
    TLI_LINKS_AT_ONCE = 32
};

typedef struct tli_links {
    TLI_ARRAY(tli_site) sites;
    tli_pool words;
    uint64_t last_owner_id;
    bool owner_unknown; /* The entry that gave it was taken back. */
    uint64_t read_owner_id;
    uint32_t read;
    tli_link ahead[TLI_LINKS_AT_ONCE]; /* Read, with their targets on the way to the cache. */
    size_t ahead_count;
    size_t ahead_index;
    size_t resolved_mentions;
} tli_links;

/* ---- browse.c ---- */

typedef struct tli_level {
    tl_type type;
    uint32_t field;
    uint64_t spot;
    tl_items items; /* Of a list or a map. */
    size_t first_pair;
    size_t guess; /* The next item, or the pair that will probably be asked for next. */
} tli_level;

typedef struct tli_pair {
    tl_text name;
    tl_value value;
    bool read;
} tli_pair;

typedef enum tli_phase {
    TLI_CREATING,
    TLI_LINKING,
    TLI_FINISHING,
    TLI_DISCARDING,
    TLI_RELEASING,
    TLI_DONE
} tli_phase;

struct tl_loader {
    tl_call call;
    tl_reader *reader;
    tl_load_options options;
    tli_phase phase;
    bool stepped;
    bool in_step;
    bool waiting;
    double progress;
    TLI_ARRAY(tli_plan *) plans;                /* By layout; null until it is used. */
    TLI_ARRAY(const tli_layout *) kept_layouts; /* Likewise. */
    tli_arena arena;

    /* The current node. */
    tli_plan *plan;
    tli_ancestor *parent;
    tl_object object;
    void *base; /* Its struct, while the table is read. */
    int32_t finish_phase;
    bool shown;       /* The reader's node is this one. */
    uint32_t aside;   /* TLI_SKIPPED, TLI_KEPT or TLI_DROPPED, if it cannot be created. */
    tl_error fault;   /* Why it is dropped. */
    uint64_t attempt; /* Counts the nodes that create.c has tried. */
    TLI_ARRAY(uint64_t) read_in; /* For each field, the last attempt that read it. */
    uint32_t read_in_order;      /* The fields before this one are no strangers, or were read. */
    uint32_t guess;              /* The field that `visit` will probably ask for next. */
    uint16_t enum_guesses[TLI_REMEMBERED_NAMES * 4]; /* By name: its index among the values. */
    TLI_ARRAY(tli_level) levels;
    TLI_ARRAY(tli_pair) pairs;
    tli_map catalog_answers;

    /* The newest object, if it is neither attached nor in a place. */
    const tli_class *loose_class;
    tl_object loose_object;
    const tli_ancestor *due; /* Its frame, if it is to be attached next, */
    uint32_t due_slot;
    uint32_t run; /* or a family whose first places may be filled. */
    tli_pool places;
    uint64_t placed;

    tli_links links;
    tli_pool finishes;
    bool finishes_shuffled;
    tli_heap heap; /* Of the finishes, or of the places. */
    uint32_t finished;

    tli_schedule schedule;
};

TLI_INLINE const tli_node_head *tli_loader_head(const tl_loader *loader)
{
    return loader->schedule.cursor->head;
}

TLI_INLINE const tl_node *tli_loader_node(tl_loader *loader)
{
    const tli_cursor *cursor = loader->schedule.cursor;
    if (!loader->shown)
        tli_node_show(&loader->reader->node, cursor->batch, cursor->head, cursor->number);
    loader->shown = true;
    return &loader->reader->node.node;
}

TLI_INLINE void tli_note_read(tl_loader *loader, uint32_t field)
{
    loader->guess = field + 1;
    if (field == loader->read_in_order)
        loader->read_in_order++;
    else
        loader->read_in.items[field] = loader->attempt;
}

/* The name that the current class has for a saved field. */
const char *tli_loader_field_name(const tl_loader *loader, uint32_t field);

/* plain.c: deals with at least one node, and with up to `most` nodes and attaches. */
void tli_load_nodes(tl_loader *loader, size_t most);

/* create.c: deals with the node that has been entered. */
void tli_load_node(tl_loader *loader);
/* The node is not created now: it waits, is set aside, or has failed. `cell` is its claim. */
void tli_turn_back(tl_loader *loader, tli_cell cell);

/* ---- needs.c. A need that is not met interrupts the call; see `aside` and the schedule's waits.
 */

/* Gives entity `id` as a `target`. A weak need that cannot be met gives false and no interruption.
 */
bool tli_require(tl_loader *loader, uint64_t id, uint32_t target, bool weak, tl_object *object);
/* Everything but the plan's direct needs, or with `all` those too. */
void tli_require_the_rest(tl_loader *loader, bool all);
/* What is kept must not hide a circle, or it could never be saved again. So it waits for its needs
 * too, though it may go without them. This notes those of the whole node, or of its unknown fields.
 */
bool tli_await_kept_needs(tl_loader *loader, bool whole_node);
/* The node is dropped, or the load fails, with what has just been recorded in `fault`. */
bool tli_interrupt_with_fault(tl_loader *loader);

/* ---- get.c ---- */

bool tli_get(tl_loader *loader, tl_value value, const tl_field *field, void *base);
/* Stores a target, or its id, as the field holds references. */
bool tli_store_reference(tl_error *error, void *at, size_t size, tl_storage as, uint64_t id,
                         tl_object object);

/* ---- browse.c ---- */

typedef enum tli_taking {
    TLI_PEEK, /* It does not count as read. */
    TLI_TAKE,
    TLI_TAKE_QUICKLY /* A plain field's value may lack its CBOR. */
} tli_taking;

/* The next value: by name in a node or struct, or in turn. */
tl_value tli_browse(tl_loader *loader, const char *name, const char *was, tli_taking taking);
/* The node's field, whatever is open. */
tl_value tli_browse_node(tl_loader *loader, const char *name, const char *was, tli_taking taking);
bool tli_browse_into(tl_loader *loader, tl_value container, tl_type type);
bool tli_browse_out(tl_loader *loader);
/* Leaves a container that was only looked at, whatever is unread in it. */
void tli_browse_back(tl_loader *loader);

/* ---- aside.c ---- */

/* Passes the node without creating it, as `kind`. */
void tli_set_aside(tl_loader *loader, tli_cell cell, uint32_t kind);
/* Applies the engine's choice to the fields that nothing read, or to a struct's member. */
bool tli_settle_strangers(tl_loader *loader);
bool tli_settle_member(tl_loader *loader, const tli_level *level, const tli_pair *pair);
/* Takes over a failure of the kept data's. Returns `good`. */
bool tli_kept_outcome(tl_loader *loader, bool good);
void tli_report_loss(tl_loader *loader, tl_loss loss);

/* ---- attach.c ---- */

TLI_INLINE bool tli_wants_children(const tl_loader *loader, const tli_ancestor *parent)
{
    if (!parent->layout)
        return loader->options.attach_root != NULL;
    return parent->kind - 1 < TLI_MOST_CLASSES &&
           tli_registry_class(loader->call.registry, parent->kind)->attach.of;
}

/* A place in line for the current node, which is about to be held; zero on failure. */
uint32_t tli_reserve_place(tl_loader *loader, tli_ancestor *parent);
/* The loose object, whose frame is `child`, joins the line in place `n`, or at its end for zero. */
bool tli_line_up(tl_loader *loader, const tli_ancestor *child, uint32_t n, uint32_t slot);
/* Has the loose object, which has just been made under `parent`, attached now or in its turn. */
TLI_INLINE void tli_hand_over(tl_loader *loader, const tli_ancestor *parent, uint32_t place,
                              uint32_t slot)
{
    if (!tli_wants_children(loader, parent)) {
        loader->loose_class = NULL;
    } else if (parent->family &&
               (place || tli_family_at(&loader->schedule.families, parent->family)->first_place)) {
        tli_line_up(loader, parent + 1, place, slot);
    } else {
        loader->due = parent + 1;
        loader->due_slot = slot;
    }
}

/* Calls the `attach` of the parent's class, `above`. `child` is what that takes for a child. */
TLI_INLINE void tli_attach_child(tl_loader *loader, const tli_class *above,
                                 const tli_ancestor *parent, const tli_class *of, tl_object child,
                                 uint32_t slot)
{
    tl_call *call = &loader->call;
    tli_call_begin(call, TLI_IN_OTHER, of, above->attach.of);
    above->attach.of->description.attach(
        call, call->user, parent->object + above->attach.shift, child,
        TLI_UNLIKELY(slot) ? loader->reader->schema.names.items[slot - 1].data : NULL);
}

void tli_end_failed_attach(tl_loader *loader, const tli_ancestor *child);

/* The loose object, whose frame is `child`, has been offered to its parent. */
TLI_INLINE void tli_end_attach(tl_loader *loader, const tli_ancestor *child)
{
    if (TLI_UNLIKELY(tli_failed(loader->call.error)))
        tli_end_failed_attach(loader, child);
    else
        loader->loose_class = NULL;
}

void tli_abandon_place(tl_loader *loader, const tli_ancestor *parent, uint32_t n);
void tli_attach_due(tl_loader *loader);
/* Attaches one object. Call it while `due` or `run` is set. */
void tli_attach_next(tl_loader *loader);
void tli_discard_loose(tl_loader *loader);
/* A little of the discarding. False once it is done. */
bool tli_discard_some(tl_loader *loader);
void tli_places_init(tl_loader *loader);

/* ---- links.c ---- */

/* Leaves a link of the current node, in saved field `field`, for the end. `site` lacks its names.
 */
bool tli_defer_link(tl_loader *loader, uint32_t field, tli_site site, tli_link link);
/* The same for a link that is a whole field of the table. */
bool tli_defer_direct_link(tl_loader *loader, const tli_op *op, uint64_t id);
/* Fills one link. False once all are filled. */
bool tli_fill_link(tl_loader *loader);

/* ---- finish.c ---- */

void tli_finishes_init(tl_loader *loader);
bool tli_defer_finish(tl_loader *loader, const tli_ancestor *frame);
/* Sorts a little, or finishes one object. False once all are finished. */
bool tli_finish_some(tl_loader *loader);

#endif
