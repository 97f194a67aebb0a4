/* What the steps of one salvage share. */
#ifndef TLI_LOSSES_H
#define TLI_LOSSES_H

#include "base/memory.h"
#include "treeline/slots.h"

typedef struct tli_salvage {
    tl_error error;
    tli_memory memory;
    tl_limits limits;
    tl_salvage_options options;
    tl_salvage_report report;
} tli_salvage;

/* Counts a loss and tells the caller of it, unless the salvage has failed. */
void tli_salvage_report_loss(tli_salvage *salvage, tl_loss loss, const tl_error *cause);
/* The same for a loss to damage, put in these words. Either place may be zero. */
void tli_salvage_report_damage(tli_salvage *salvage, tl_loss loss, uint64_t offset, uint64_t node,
                               const char *format, ...) TLI_PRINTF(5, 6);
/* Takes the failure of a step that may meet damage out of `salvage->error`, into `damage`. False,
 * leaving it there, if it is anything else, such as a lack of memory. */
bool tli_salvage_catch_damage(tli_salvage *salvage, tl_error *damage);

#endif
