/* What the files behind schedule.h ask of each other. Each uses only those before it here. */
#ifndef TLI_PARTS_H
#define TLI_PARTS_H

#include "pending/schedule.h"

TLI_INLINE tli_hold *tli_hold_at(const tli_schedule *schedule, uint32_t n)
{
    return TLI_POOL_AT(&schedule->holds, tli_hold, n);
}

TLI_INLINE const tli_node_head *tli_batch_end(const tli_batch *batch)
{
    return batch ? batch->heads.items + batch->heads.count : NULL;
}

/* The first head from `head` on that is not below `depth`, or `end`. */
TLI_INLINE const tli_node_head *tli_pass_below(const tli_node_head *head, const tli_node_head *end,
                                               uint32_t depth)
{
    while (head < end && head->depth > depth)
        head++;
    return head;
}

/* The bytes from the first node to the end of the last. */
TLI_INLINE size_t tli_span(const tli_node_head *first, const tli_node_head *end)
{
    return end[-1].offset + end[-1].size - first->offset;
}

/* ---- records.c: the nodes of a batch to the store, and back ---- */

/* Claims the ids of nodes that are held unseen, so that they are known not to be missing. `number`
 * is the first's. Returns whether there was one; the error tells of a failure. */
bool tli_see_ids(tli_schedule *schedule, const tli_node_head *first, const tli_node_head *end,
                 uint64_t number);
bool tli_store_records(tli_store *store, const tli_batch *batch, const tli_node_head *first,
                       const tli_node_head *end);
/* Adds held bytes to the batch. `ahead` is as for tli_store_read. */
bool tli_fetch_held(tli_schedule *schedule, tli_batch *batch, uint64_t position, size_t size,
                    uint64_t ahead);
/* From `start` on, the batch should be so many nodes. `referring` is as in tli_decoder. */
bool tli_decode_held(tli_schedule *schedule, tli_batch *batch, size_t start, size_t nodes,
                     const uint8_t *referring);
/* Makes the schedule's batch the one node whose record follows `lead` bytes at `position`. */
bool tli_fetch_held_node(tli_schedule *schedule, uint64_t position, size_t lead, uint64_t end);
/* Says how the hold waits for `id`. This takes the schedule's batch. */
bool tli_describe_wait(tli_schedule *schedule, const tli_hold *hold, uint64_t id, tli_wait *wait);

/* ---- backlog.c: adding to it ---- */

/* Adds the subtree at the stream's cursor, and counts it towards `id`, which is wanted, or else as
 * ready. */
bool tli_backlog_add(tli_schedule *schedule, tli_backlog_entry entry, uint64_t id);
/* Adds what a new chunk has of the open subtree. */
bool tli_backlog_add_more(tli_schedule *schedule);
/* Stores what has been added from the stream's chunk. */
bool tli_backlog_store_page(tli_schedule *schedule);
/* The `check` of a page. Its entries need not be aligned. */
uint64_t tli_check_entries(const void *entries, size_t count);

TLI_INLINE uint64_t tli_check_depth(uint64_t check, const tli_node_head *head)
{
    return check * 9 + head->depth;
}

TLI_INLINE size_t tli_page_bits_size(const tli_page *page)
{
    return (page->node_count + 7) / 8;
}

/* Whether the next page has more of the subtree that is being swept. */
TLI_INLINE bool tli_backlog_goes_on(const tli_backlog *backlog)
{
    return backlog->entries_read == backlog->page.entry_count &&
           backlog->pages_read < backlog->pages.last &&
           TLI_POOL_AT(&backlog->pages, tli_page, backlog->pages_read + 1)->continues;
}

/* ---- hold.c ---- */

/* Adds the cursor's next nodes before `end` to the hold being captured, or ends it. */
bool tli_capture_some(tli_schedule *schedule, const tli_node_head *end);
/* The number of the node after the current one's subtree, on the replay cursor. */
uint64_t tli_replayed_subtree_end(const tli_schedule *schedule);

/* ---- sweep.c: replaying the backlog ---- */

/* Puts the replay cursor at the next subtree, or ends the sweep. */
bool tli_sweep_resume(tli_schedule *schedule);
/* Goes on to the next nodes, or back to the stream's cursor. */
bool tli_sweep_advance(tli_schedule *schedule);

/* ---- replay.c: replaying holds ---- */

/* Takes one large hold, or a batch of small ones, from the front of a list. Adds their bytes to
 * `*size`. */
bool tli_replay_from(tli_schedule *schedule, uint32_t *list, uint64_t *size);
/* Goes on to the next node or hold, or back to the stream's cursor. */
bool tli_replay_advance(tli_schedule *schedule);

/* ---- drain.c: what is replayed when ---- */

bool tli_hold_release(tli_schedule *schedule, uint32_t n);
/* Releases some of the holds whose ids are settled. False if there were none. */
bool tli_wake_some(tli_schedule *schedule);
/* Does a little towards replaying what has been released, or else clears `draining`. */
bool tli_drain(tli_schedule *schedule);

/* ---- externals.c ---- */

/* Takes in a few of those that the file has declared. False if there were none. */
bool tli_take_in_file_externals(tli_schedule *schedule);
/* Gives effect to a few of the offers before `end`. */
bool tli_take_in_offers(tli_schedule *schedule, size_t end);

/* ---- circle.c ---- */

/* Does a little towards failing with the circle that the oldest hold waits on. */
void tli_search_circle(tli_schedule *schedule);

#endif
