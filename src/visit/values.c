#include "visit/values.h"

bool tli_fail_to_save(tl_saver *saver, const char *name)
{
    return !saver->writer->out.open.count && tli_blame(&saver->call, name);
}

tli_item tli_search_container(tl_loader *loader, const char *name, const char *was, bool peek)
{
    const uint8_t *at = tli_browse(&loader->browser, &(tli_query){name, was, NULL, 0, peek});
    if (!at && tli_failed(loader->call.error))
        tli_blame_current_field(loader);
    return (tli_item){at, TL_TYPE_ABSENT};
}
