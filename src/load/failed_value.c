#include "load/failed_value.h"

void tli_name_failed_value(tl_loader *loader)
{
    tl_error *error = loader->call.error;
    const uint8_t *failed = loader->node.failed_at;
    const uint8_t *at = failed ? tli_loader_item(loader, loader->asker.field).at : NULL;
    if (!at || (uintptr_t)failed <= (uintptr_t)at ||
        (uintptr_t)failed >= (uintptr_t)tli_item_end(at))
        return;
    tli_error_append(error, " (in %.63s", tli_loader_field_name(loader, loader->asker.field));
    for (bool is_struct = false; at < failed;) {
        tli_head head = tli_head_at(at);
        const uint8_t *key = at = head.next;
        size_t index = 0;
        for (; head.major != TLI_TAG; index++, key = tli_item_end(at)) {
            at = head.major == TLI_MAP ? tli_item_end(key) : key;
            if (failed < tli_item_end(at))
                break;
        }
        if (is_struct)
            tli_error_append(error, ".%.63s",
                             loader->browser.names->items[tli_head_at(key).argument].data);
        else if (head.major != TLI_TAG)
            tli_error_append(error, "[%zu]", index);
        is_struct = head.major == TLI_TAG && head.argument == TLI_TAG_STRUCT;
    }
    tli_error_append(error, ")");
}
