#include "salvage/losses.h"

void tli_rescue_lose(tli_rescue *rescue, tl_loss loss, const tl_error *cause)
{
    if (tli_failed(&rescue->error))
        return;
    rescue->report.losses++;
    if (rescue->options.on_loss)
        rescue->options.on_loss(rescue->options.user, loss, cause);
}

void tli_rescue_describe(tli_rescue *rescue, tl_loss loss, uint64_t offset, uint64_t node,
                         const char *format, ...)
{
    tl_error cause = {0};
    va_list arguments;
    va_start(arguments, format);
    tli_vfail(&cause, TL_ERR_DAMAGED, format, arguments);
    va_end(arguments);
    cause.offset = offset;
    cause.node = node;
    tli_rescue_lose(rescue, loss, &cause);
}

bool tli_rescue_forgive(tli_rescue *rescue, tl_error *damage)
{
    tl_status status = rescue->error.status;
    if (status != TL_ERR_DAMAGED && status != TL_ERR_MALFORMED)
        return false;
    *damage = rescue->error;
    rescue->error = (tl_error){0};
    return true;
}
