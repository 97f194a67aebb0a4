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

#include "base/heap.h"
#include "base/map.h"
#include "pending/cursor.h"
#include "pending/store.h"
#include "references/faults.h"
#include "stream/reader.h"

/* ---- The backlog ----
 *
 * Most subtrees are held once, and are ready when the load comes back to them. So the first time,
 * nothing is kept of one but its bytes and an entry among them. They go to the store a page at a
 * time, and a sweep tries them all again in the order of the file. To know when, the bytes of each
 * are counted towards one id that it waits for. What has to wait again becomes a hold. */

typedef struct tli_backlog_entry {
    uint16_t offset; /* Of its root's number from the page's. */
    uint16_t count;  /* Of nodes. */
    uint32_t family; /* Zero for more of the last page's last subtree. */
    uint32_t index;
    uint32_t turn;
} tli_backlog_entry;

/* What one chunk has added: entries, a bit for each node that has references, and the records. */
typedef struct tli_page {
    uint64_t position;
    uint64_t number;
    uint64_t check; /* Of what the replay has to trust: the entries and the depths. */
    uint32_t size;
    uint32_t entry_count;
    uint32_t node_count;
    bool continues;  /* It starts inside a subtree. */
    bool is_trusted; /* It was read back without having spilled. */
} tli_page;

typedef struct tli_backlog {
    TLI_ARRAY(tli_backlog_entry) entries; /* Of the stream's chunk. */
    uint64_t unstored;                    /* Their bytes. */
    tli_bytes referring;                  /* Room for the bits of their page. */
    tli_pool pages;
    uint64_t stored; /* Their bytes. */
    uint64_t size;   /* Of its records. */
    uint64_t credit; /* Those of them that may be ready. */
    uint64_t due;    /* When to sweep, in streamed bytes; zero until that is decided. */
    bool is_open;    /* The stream may have more of the last subtree, */
    uint32_t open_depth;
    uint64_t open_id; /* which is counted towards this id. */

    bool sweeping;
    uint32_t pages_read;
    tli_page page;
    tli_batch batch;
    tli_batch ahead; /* The next page, which a job may be decoding. */
    uint32_t entries_read;
    const tli_node_head *end; /* Of the last of those. */
    uint32_t family;          /* Its own. */
} tli_backlog;

/* ---- Holds ----
 *
 * A hold has a record, and a request for each id that it waits for. */

/* It has one of two forms. A small one is just its records, in one block, and is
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

typedef struct tli_listed_block {
    uint64_t round;
    uint64_t block;
} tli_listed_block;

/* Holds that wait no more. Urgent ones near the end of the log queue. The rest are listed by block,
 * and swept up in rounds in the order of the log, which reads the spill in long runs. */
typedef struct tli_released {
    uint32_t first_urgent;
    uint32_t last_urgent;
    tli_pool blocks; /* A heap of those that have a list. */
    tli_heap heap;
    uint64_t size; /* Of what is listed. */
    bool has_urgent;
    uint64_t due; /* As in the backlog. */
    bool sweeping;
    uint64_t round;
    uint64_t next_block;
    uint32_t list; /* What is left of one block's. */
} tli_released;

enum {
    TLI_RELEASED_AT_ONCE = 64,
    TLI_MOST_WAITS = (1 << 28) - 1
};

/* ---- Errors that take a search ---- */

/* Finding what waits behind a node that has failed, one link of the chain at a time. */
typedef struct tli_explanation {
    bool is_wanted;
    uint64_t first; /* The subtree that is in the way, */
    uint64_t end;
    uint32_t family; /* and its parent. */
    uint32_t best;   /* The first request that it delays, so far. */
    uint32_t shown[TLI_CHAIN_SHOWN];
    size_t shown_count;
} tli_explanation;

/* One id that a hold waits for. */
typedef struct tli_blocked {
    uint64_t number;
    uint64_t id;
    uint32_t hold;
    uint32_t passed; /* When the walk came by, from 1. */
} tli_blocked;

typedef struct tli_circle_search {
    tli_pool waits;
    tli_heap heap;
    tli_map by_family; /* The first wait among the children of each that waits for them. */
    uint32_t at;
    uint32_t steps;
} tli_circle_search;

/* ---- The schedule ---- */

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
    tli_cursor *cursor; /* `stream` or `replay`. */
    tl_reader *reader;
    tli_memory *memory;
    tl_stats stats;
    tl_stats shown_stats;
    tli_stage stage;
    bool lenient;         /* Duplicates and circles are the user's to drop. */
    bool trust_externals; /* External ids count as provided. */
    bool owns_reader;     /* Nobody else asks it for external ids. */
    void (*on_release)(void *user, uint64_t id, uint64_t size);
    void *user;

    tli_families families;
    tli_store store;
    tli_pool holds;
    uint64_t hold_count;
    TLI_ARRAY(uint64_t) waits; /* Of the current node. */
    uint64_t streamed;         /* Bytes of nodes. */

    bool draining; /* What is released or due comes before the next chunk. */
    uint32_t turn; /* Of the subtree being replayed. */
    tli_backlog backlog;
    tli_released released;

    /* A large hold that the cursor is still adding to. */
    uint32_t capturing;
    uint32_t capture_depth;
    tli_pool open_extents; /* Positions, by level. */

    /* The holds being replayed, which share one batch if they are small. */
    tli_batch batch;
    uint32_t replayed[TLI_RELEASED_AT_ONCE];
    size_t replayed_count;
    size_t replayed_index;
    tli_hold *hold;      /* The current one; null in the backlog. */
    uint64_t held_again; /* Bytes of it, if it is small. */
    uint64_t position;   /* Of the current node, if it is large, */
    uint64_t next_position;
    tli_pool extents; /* and where the subtree at each level ends. */

    size_t file_externals; /* Those of the file's that have been taken in. */
    tli_pool externals;
    uint32_t answered; /* The externals up to here are all provided or declined. */
    size_t awaited;
    TLI_ARRAY(tli_offer) offers; /* Not yet in effect. */
    size_t first_offer;
    size_t early_offers; /* Those that take effect before the stream. */
    uint32_t visited;    /* How far a pass over requests or holds has come. */

    tli_explanation explanation;
    tli_circle_search circle;

    tli_cursor stream;
    tli_cursor replay;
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

/* Returns the node's parent. Null on failure, and if it has to be called again. */
TLI_INLINE tli_ancestor *tli_schedule_enter(tli_schedule *schedule)
{
    tli_cursor *cursor = schedule->cursor;
    if (TLI_UNLIKELY(cursor->head >= cursor->look_again))
        tli_schedule_look_ahead(schedule);
    size_t level = cursor->head->depth - cursor->base_depth;
    if (TLI_UNLIKELY(level + 1 < cursor->with_family || level >= TLI_WINDOW - 1))
        return tli_cursor_move(cursor, &schedule->families, cursor->head->depth);
    return &cursor->ancestors[level];
}

/* Takes `id` for node `number`, unless another has it: then, or on failure, there is no cell. */
TLI_INLINE tli_cell tli_schedule_claim(tli_schedule *schedule, uint64_t id, uint64_t number)
{
    tli_cell cell = tli_ids_add(&schedule->queue.ids, id);
    if (cell.tag && tli_cell_state(cell) == TLI_WANTED) {
        schedule->backlog.credit += tli_cell_details(cell);
        tli_cell_mark(cell, TLI_SEEN, number);
    } else if (tli_cell_state(cell) != TLI_SEEN || tli_cell_details(cell) != number) {
        return (tli_cell){NULL, NULL};
    }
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
TLI_INLINE bool tli_schedule_wait(tli_schedule *schedule, uint64_t id)
{
    return TLI_PUSH(schedule->memory, &schedule->waits, id);
}

/* Holds the node and its subtree until every noted id is settled. `turn` comes back with it. With
 * `may_come_early` the user will find out again what it waits for, and no harm is done. */
bool tli_schedule_hold(tli_schedule *schedule, tli_ancestor *parent, uint32_t turn,
                       bool may_come_early);

/* Whether the current node is the root of a subtree that was held. */
TLI_INLINE bool tli_schedule_is_at_root(const tli_schedule *schedule, const tli_ancestor *parent)
{
    const tli_cursor *replay = &schedule->replay;
    return parent == replay->ancestors && replay->base_depth == replay->root_depth;
}

/* What the current node was held with, if it is such a root; otherwise zero. */
TLI_INLINE uint32_t tli_schedule_turn(const tli_schedule *schedule, const tli_ancestor *parent)
{
    return tli_schedule_is_at_root(schedule, parent) ? schedule->turn : 0;
}

/* Puts the current node's path before the error's message. */
void tli_schedule_place_error(const tli_schedule *schedule, tl_error *error, const char *field);
/* The reader's error is the current node's. Has tli_schedule_explain_some add to it what waits for
 * that node, directly or not. */
void tli_schedule_explain(tli_schedule *schedule);
/* False once there is nothing more to add. */
bool tli_schedule_explain_some(tli_schedule *schedule);

/* ---- Ids from the engine ---- */

/* With `at_once` it takes effect before the next node; otherwise once the stream has ended. */
void tli_schedule_offer(tli_schedule *schedule, tli_offer offer, bool at_once);
size_t tli_schedule_awaited(tli_schedule *schedule, uint64_t *ids, size_t capacity);

#endif
