/* Nodes and fields that are not loaded: skipped, kept, or dropped by the lenient mode. */
#ifndef TLI_LEFT_OUT_H
#define TLI_LEFT_OUT_H

#include "load/state.h"

/* Passes the node without creating it, as its `left_out` says. `cell` is its claim. */
void tli_leave_out_node(tl_loader *loader, tli_cell cell);
/* These apply the engine's choice to the fields that nothing read, and to a struct's member. */
bool tli_leave_out_fields(tl_loader *loader);
void tli_leave_out_member(tl_loader *loader, const tli_member *member);
/* Tells the engine of `fault`. */
void tli_report_loss(tl_loader *loader, tl_loss loss);

/* Runs one of those that tl_call_check_at_end was given. False if none is left. */
bool tli_run_late_check(tl_loader *loader);

#endif
