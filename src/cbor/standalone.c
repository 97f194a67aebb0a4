/* A value that stands alone, outside any file. */
#include "cbor/out.h"

typedef struct standalone_out {
    tl_out out;
    tli_memory memory;
    tl_error error;
    tli_scope scope;
} standalone_out;

tl_out *tl_out_create(const tl_allocator *allocator)
{
    standalone_out *standalone = tli_handle_allocate(allocator, sizeof *standalone);
    if (!standalone)
        return NULL;
    tl_limits limits = tli_limits(NULL, &standalone->error);
    tli_memory_init(&standalone->memory, allocator, limits.memory, &standalone->error);
    tli_out_init(&standalone->out, &standalone->memory, &limits, NULL);
    tli_out_start(&standalone->out, NULL, 0);
    standalone->scope.error = &standalone->error;
    return &standalone->out;
}

tl_value tl_out_value(tl_out *out)
{
    if (out && out->host)
        tli_fail(out->error, TL_ERR_USAGE, "tl_out_value takes an out from tl_out_create");
    if (!out || tli_failed(out->error) || (out->bytes.count == 0 && !out->open.count) ||
        !tli_out_finish(out))
        return (tl_value){0};
    return tli_value_make(&((standalone_out *)out)->scope, 0, TL_TYPE_ABSENT, out->bytes.items,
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
        tli_handle_release(&memory, out, sizeof(standalone_out));
    }
    return good;
}
