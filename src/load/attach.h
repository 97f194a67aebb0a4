/* Attaching in saved order. A child is attached at once unless an earlier sibling is held; then
 * each takes a turn in its family's line. What waits for its turn after a failure is discarded. */
#ifndef TLI_ATTACH_H
#define TLI_ATTACH_H

#include "classes/call.h"
#include "pending/schedule.h"

typedef struct tli_attacher {
    /* The newest object, if it is neither attached nor in a line. */
    const tli_class *unattached_class;
    tl_object unattached;
    const tli_ancestor *due; /* Its node, if it is to be attached next, */
    uint32_t due_slot;
    tli_family *line; /* or a family whose first turns have come. */

    tl_call *call;
    tli_schedule *schedule;
    const tl_load_options *options;
    tli_pool turns;
    uint32_t turn_count;
    uint32_t lined_up; /* Objects, since there last was no turn. */
    tli_heap heap;
} tli_attacher;

void tli_attacher_init(tli_attacher *attacher, tl_call *call, tli_schedule *schedule,
                       const tl_load_options *options);

/* `above` is the class of `parent`, or null if there is none. */
TLI_INLINE bool tli_wants_children(const tli_attacher *attacher, const tli_ancestor *parent,
                                   const tli_class *above)
{
    return above ? above->attach.of != NULL : !parent->layout && attacher->options->attach_root;
}

/* A turn for the current node, which is about to be held; zero on failure. */
uint32_t tli_reserve_turn(tli_attacher *attacher, tli_ancestor *parent, uint32_t slot);
/* The current node is left out. `n` is its turn, or zero. */
void tli_abandon_turn(tli_attacher *attacher, const tli_ancestor *parent, uint32_t n);
/* The newest object, that of `child`, joins the line in turn `n`, or at its end for zero. */
void tli_line_up(tli_attacher *attacher, tli_family *line, const tli_ancestor *child, uint32_t n,
                 uint32_t slot);

/* Gives an object of class `of` to the object `parent`, or to the engine if `above` is null. */
TLI_INLINE void tli_attach(tli_attacher *attacher, const tli_class *above, tl_object parent,
                           const tli_class *of, tl_object child, uint32_t slot)
{
    tl_call *call = attacher->call;
    tli_call_begin(call, TLI_IN_OTHER, of, above ? above->attach.of : NULL);
    const char *name = slot ? attacher->schedule->reader->schema.names.items[slot - 1].data : NULL;
    if (above) {
        above->attach.of->description.attach(call, call->user, parent + above->attach.shift, child,
                                             name);
    } else {
        call->layer.slot = name;
        attacher->options->attach_root(call, call->user, child);
    }
}

/* The newest object, that of `child`, has been offered to its parent. */
void tli_end_attach(tli_attacher *attacher, const tli_ancestor *child);
/* Attaches up to `most` objects. Call it while `due` or `line` is set. */
void tli_attach_some(tli_attacher *attacher, size_t most);
void tli_discard_newest(tli_attacher *attacher);
/* A little of the discarding. False once it is done. */
bool tli_discard_some(tli_attacher *attacher);

#endif
