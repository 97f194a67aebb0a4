/* A value that stands alone, outside any file. */
#include "format/out.h"

typedef struct lone_out {
    tl_out out;
    tli_memory memory;
    tl_error error;
    tli_scope scope;
} lone_out;

tl_out *tl_out_create(const tl_allocator *allocator)
{
    lone_out *lone = tli_handle_allocate(allocator, sizeof *lone);
    if (!lone)
        return NULL;
    tl_limits limits = tli_limits(NULL, &lone->error);
    tli_memory_init(&lone->memory, allocator, limits.memory, &lone->error);
    tli_out_init(&lone->out, &lone->memory, &limits, NULL);
    tli_out_start(&lone->out, NULL, 0);
    lone->scope.error = &lone->error;
    return &lone->out;
}

tl_value tl_out_value(tl_out *out)
{
    if (out && out->host)
        tli_fail(out->error, TL_ERR_USAGE, "tl_out_value takes an out from tl_out_create");
    if (!out || tli_failed(out->error) || (out->bytes.count == 0 && !out->open.count) ||
        !tli_out_finish(out))
        return (tl_value){0};
    return tli_value_make(&((lone_out *)out)->scope, 0, TL_TYPE_ABSENT, out->bytes.items,
                          out->bytes.items + out->bytes.count);
}

bool tl_out_destroy(tl_out *out, tl_error *error)
{
    if (out && out->host)
        tli_fail(out->error, TL_ERR_USAGE, "tl_out_destroy takes an out from tl_out_create");
    else if (out)
        tli_out_finish(out);
    bool good = tli_error_report(out ? out->error : NULL, error);
    if (out && !out->host) {
        tli_memory memory = *out->memory;
        tli_out_release(out);
        tli_handle_release(&memory, out, sizeof(lone_out));
    }
    return good;
}
