/* The order in which nodes can be created. It knows nothing of classes: its user looks at each
 * node, and either makes it or holds it until some ids are settled.
 *
 *     while (cursor->head == cursor->end) tli_schedule_advance(schedule);
 *     parent = tli_schedule_enter(schedule);
 *     tli_schedule_made(...)  or  tli_schedule_wait(...) and tli_schedule_hold(...)
 *
 * Every choice made here follows from the file and the user's calls. None may depend on the hold
 * budget, on time, or on how the bytes arrived. */
#ifndef TLI_SCHEDULE_H
#define TLI_SCHEDULE_H

#include "pending/cursor.h"
#include "pending/store.h"
#include "stream/reader.h"

/* A held subtree has one of two forms. A small one is just its records, in one block, and is
 * decoded whole when it is released. A large one has a tli_extent before each record and is read a
 * node at a time, so that holding part of it again takes no search and no copy. */
typedef struct tli_hold {
    uint64_t position;
    uint64_t size; /* Zero in a free record. */
    uint64_t number;
    uint32_t count; /* Of nodes. */
    uint32_t family;
    uint32_t index; /* Among its parent's children. */
    uint32_t turn;  /* The user's. */
    unsigned waits : 28;
    unsigned is_large : 1;
    unsigned is_urgent : 1;  /* Others may be waiting for something in it. */
    unsigned generation : 2; /* How often its bytes have been held before, if it is small. */
    uint32_t next;
} tli_hold;

/* Where a node's subtree ends. Zeros mean where its parent's does. */
typedef struct tli_extent {
    uint64_t position;
    uint64_t number;
} tli_extent;

enum {
    TLI_RELEASED_AT_ONCE = 64,
    TLI_MOST_WAITS = (1 << 28) - 1
};

/* What the engine says of an id that is not in the file. */
typedef struct tli_offer {
    uint64_t id;
    tl_object object;
    uint32_t class_number;
    tli_state state; /* TLI_READY, TLI_GONE or TLI_EXTERNAL. */
} tli_offer;

typedef enum tli_stage {
    TLI_STARTING,
    TLI_STREAMING,
    TLI_STREAM_ENDED,
    TLI_GAVE_UP, /* An id that is only wanted will never come. */
    TLI_DOOMED   /* What is still held waits on a circle, and comes out to be dropped. */
} tli_stage;

typedef struct tli_schedule {
    tli_cursor *cursor; /* One of the next two. */
    tli_cursor stream;
    tli_cursor replay;
    tl_reader *reader;
    tli_memory *memory;
    tl_stats stats;
    tli_stage stage;
    bool lenient;         /* Duplicates and circles are the user's to drop. */
    bool trust_externals; /* External ids count as provided. */
    void (*on_release)(void *user, uint64_t id, uint64_t size);
    void *user;

    tli_families families;
    tli_store store;
    tli_pool holds;
    uint64_t hold_count;
    TLI_ARRAY(uint64_t) waits; /* Of the current node. */
    uint64_t streamed;         /* Bytes of nodes. */

    /* A large hold that the stream is still adding to. */
    uint32_t capturing;
    uint32_t capture_depth;
    TLI_ARRAY(uint64_t) open_extents; /* Positions, by level. */

    /* Released holds. Urgent ones queue. The rest are listed by block, and swept up in the order of
     * the log once they are half of what is held, which reads the spill in long runs. */
    bool draining;
    uint32_t first_urgent;
    uint32_t last_urgent;
    uint64_t unswept; /* Bytes. */
    bool sweeping;
    uint64_t sweep_position;
    uint32_t swept; /* What is left of one block's list. */

    /* The holds being replayed, which share one batch if they are small. */
    tli_batch batch;
    uint32_t replayed[TLI_RELEASED_AT_ONCE];
    size_t replayed_count;
    size_t replayed_index;
    tli_hold *hold;      /* The current one. */
    uint64_t held_again; /* Bytes of it, if it is small. */
    uint64_t position;   /* Of the current node, if it is large, */
    uint64_t next_position;
    TLI_ARRAY(tli_extent) extents; /* and where the subtree at each level ends. */

    size_t file_externals; /* Those of the file's that have been taken in. */
    TLI_ARRAY(uint64_t) externals;
    size_t first_awaited;
    size_t awaited;
    TLI_ARRAY(tli_offer) offers; /* Not yet in effect. */
    size_t first_offer;
    size_t early_offers; /* Those that take effect before the stream. */
    uint32_t visited;    /* How far a pass over requests or holds has come. */

    tli_queue queue;
} tli_schedule;

/* `schedule` is zeroed. */
void tli_schedule_init(tli_schedule *schedule, tl_reader *reader, uint64_t hold_budget,
                       const tl_scratch *scratch);
/* Does a small piece of work towards the next node. TL_MORE, TL_AGAIN, TL_WAITING, TL_OK when every
 * node has been given, or an error. */
tl_status tli_schedule_advance(tli_schedule *schedule);
const tl_stats *tli_schedule_stats(tli_schedule *schedule);
/* Frees one block's worth. False once nothing is left. */
bool tli_schedule_release_block(tli_schedule *schedule);

/* ---- The current node ---- */

/* Prefetches the id table's cells for the nodes that come next. */
void tli_schedule_look_ahead(tli_schedule *schedule);

/* Returns the ancestor of the node's parent; null on failure. */
TLI_INLINE tli_ancestor *tli_schedule_enter(tli_schedule *schedule)
{
    tli_cursor *cursor = schedule->cursor;
    if (TLI_UNLIKELY(cursor->head >= cursor->look_again))
        tli_schedule_look_ahead(schedule);
    size_t level = cursor->head->depth - cursor->base_depth;
    if (TLI_UNLIKELY(level + 1 < cursor->with_family) &&
        !tli_cursor_close(cursor, &schedule->families, level + 1))
        return NULL;
    return &cursor->ancestors.items[level];
}

/* Takes `id` for node `number`, unless another has it: then, or on failure, there is no cell. */
TLI_INLINE tli_cell tli_schedule_claim(tli_schedule *schedule, uint64_t id, uint64_t number)
{
    tli_cell cell = tli_ids_add(&schedule->queue.ids, id);
    if (cell.tag && tli_cell_state(cell) == TLI_WANTED)
        tli_cell_mark(cell, TLI_SEEN, number);
    else if (tli_cell_state(cell) != TLI_SEEN || tli_cell_details(cell) != number)
        return (tli_cell){NULL, NULL};
    return cell;
}

/* Records why tli_schedule_claim failed, with no place. */
bool tli_schedule_fail_duplicate(const tli_schedule *schedule, tl_error *error, uint64_t id);

/* Passes the node, which becomes the parent of its children. Its id is left to the caller. */
TLI_INLINE tli_ancestor *tli_schedule_pass(tli_schedule *schedule, tli_ancestor *parent,
                                           uint32_t class_number, tl_object object)
{
    tli_cursor *cursor = schedule->cursor;
    const tli_node_head *head = cursor->head++;
    parent[1] = (tli_ancestor){
        object, head->id, cursor->number++, head->layout, class_number, parent->children++, 0, 0};
    return parent + 1;
}

bool tli_schedule_await_children(tli_schedule *schedule, tli_ancestor *ancestor, tli_cell cell);

/* The node has become `object`. `cell` is its claim, if it has an id. */
TLI_INLINE bool tli_schedule_made(tli_schedule *schedule, tli_ancestor *parent, tli_cell cell,
                                  uint32_t class_number, tl_object object,
                                  bool ready_after_children)
{
    tli_ancestor *ancestor = tli_schedule_pass(schedule, parent, class_number, object);
    if (!cell.tag)
        return true;
    return ready_after_children
               ? tli_schedule_await_children(schedule, ancestor, cell)
               : tli_queue_settle(&schedule->queue, cell, tli_ready_tag(class_number), object);
}

typedef enum tli_answer {
    TLI_FOUND,
    TLI_NOT_YET,
    TLI_NEVER
} tli_answer;

/* Whether the current node can have entity `id` now. */
tli_answer tli_schedule_find(const tli_schedule *schedule, uint64_t id, uint32_t *class_number,
                             tl_object *object);
/* Notes an id that is TLI_NOT_YET, for tli_schedule_hold. */
bool tli_schedule_wait(tli_schedule *schedule, uint64_t id);
/* Holds the node and its subtree until every noted id is settled. `turn` comes back with it. */
bool tli_schedule_hold(tli_schedule *schedule, tli_ancestor *parent, uint32_t turn);

/* What the current node was last held with, if it was the root of that hold; otherwise zero. */
TLI_INLINE uint32_t tli_schedule_turn(const tli_schedule *schedule, const tli_ancestor *parent)
{
    return parent == schedule->replay.ancestors.items ? schedule->hold->turn : 0;
}

/* Puts the current node's path before the error's message. */
void tli_schedule_place_error(const tli_schedule *schedule, tl_error *error, const char *field);
/* Adds to the reader's error what waits for the current node, directly or not. */
void tli_schedule_explain(tli_schedule *schedule);

/* ---- Ids from the engine ---- */

/* With `at_once` it takes effect before the next node; otherwise once the stream has ended. */
void tli_schedule_offer(tli_schedule *schedule, tli_offer offer, bool at_once);
size_t tli_schedule_awaited(tli_schedule *schedule, uint64_t *ids, size_t capacity);

#endif
