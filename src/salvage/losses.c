#include "salvage/losses.h"

void tli_salvage_report_loss(tli_salvage *salvage, tl_loss loss, const tl_error *cause)
{
    if (tli_failed(&salvage->error))
        return;
    salvage->report.losses++;
    if (salvage->options.on_loss)
        salvage->options.on_loss(salvage->options.user, loss, cause);
}

void tli_salvage_report_damage(tli_salvage *salvage, tl_loss loss, uint64_t offset, uint64_t node,
                               const char *format, ...)
{
    tl_error cause = {0};
    va_list arguments;
    va_start(arguments, format);
    tli_vfail(&cause, TL_ERR_DAMAGED, format, arguments);
    va_end(arguments);
    cause.offset = offset;
    cause.node = node;
    tli_salvage_report_loss(salvage, loss, &cause);
}

bool tli_salvage_catch_damage(tli_salvage *salvage, tl_error *damage)
{
    tl_status status = salvage->error.status;
    if (status != TL_ERR_DAMAGED && status != TL_ERR_MALFORMED)
        return false;
    *damage = salvage->error;
    salvage->error = (tl_error){0};
    return true;
}
