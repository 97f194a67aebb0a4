/* What the files behind schedule.h ask of each other. */
#ifndef TLI_PARTS_H
#define TLI_PARTS_H

#include "pending/schedule.h"

TLI_INLINE tli_hold *tli_hold_at(const tli_schedule *schedule, uint32_t n)
{
    return TLI_POOL_AT(&schedule->holds, tli_hold, n);
}

/* hold.c: adds the stream's next nodes to the hold being captured, or ends it. */
bool tli_capture_some(tli_schedule *schedule);
/* The number of the node after the current one's subtree, on the replay cursor. */
uint64_t tli_replayed_subtree_end(const tli_schedule *schedule);

/* replay.c */
void tli_hold_release(tli_schedule *schedule, uint32_t n);
/* Goes on to the next node or hold, or back to the stream's cursor. */
bool tli_replay_advance(tli_schedule *schedule);
/* Does a little towards replaying what has been released, or else clears `draining`. */
bool tli_drain(tli_schedule *schedule);
/* Decodes just the hold's first node, as the schedule's batch. */
bool tli_hold_peek(tli_schedule *schedule, const tli_hold *hold);

/* externals.c */
bool tli_take_in_file_externals(tli_schedule *schedule);
/* Gives effect to a few of the offers before `end`. */
bool tli_take_in_offers(tli_schedule *schedule, size_t end);

/* chain.c: fails with the circle that the oldest hold waits on. */
bool tli_fail_with_circle(tli_schedule *schedule);

#endif
