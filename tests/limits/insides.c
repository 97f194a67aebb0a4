#include "limits/insides.h"

#include "format/header.h"
#include "limits/forge.h"
#include "load/state.h"
#include "support/require.h"

size_t first_item_size(tl_bytes bytes)
{
    const uint8_t *at = bytes.data;
    const uint8_t *end = at + bytes.size;
    for (uint64_t left = 1; left > 0; left--) {
        tli_head token;
        if (tli_head_decode(at, end, &token))
            return bytes.size;
        at = token.next;
        if (token.major == TLI_LIST || token.major == TLI_MAP)
            left += token.argument << (token.major == TLI_MAP);
        left += token.major == TLI_TAG;
    }
    return bytes.size - (size_t)(end - at);
}

uint8_t *save_content(tl_buffer save, size_t *size)
{
    tl_error error = {0};
    tl_limits limits = tli_limits(NULL, &error);
    tli_decompressor decompressor = {0};
    uint8_t *content = NULL;
    *size = 0;
    for (size_t offset = TLI_PREAMBLE_SIZE; offset < save.size;) {
        const uint8_t *frame = (const uint8_t *)save.data + offset;
        offset += tli_frame_measure(&decompressor, frame, save.size - offset, &limits, &error);
        size_t more = decompressor.content_size;
        content = must_resize(content, *size + more, 1);
        REQUIRE(!tli_failed(&error) &&
                    tli_frame_read(&decompressor, frame, content + *size, more, &error),
                "this is no save: %s", error.message);
        *size += more;
    }
    tli_decompressor_release(&decompressor);
    return content;
}

static tl_bytes take_item(tl_bytes *bytes)
{
    tl_bytes item = {bytes->data, first_item_size(*bytes)};
    *bytes = (tl_bytes){(const uint8_t *)item.data + item.size, bytes->size - item.size};
    return item;
}

bool next_record(tl_bytes *records, tl_bytes *item)
{
    while (records->size > 0) {
        take_item(records); /* The length. */
        *item = take_item(records);
        if (!forge_is_kind(*item, "chunk") && !forge_is_kind(*item, "end"))
            return true;
    }
    return false;
}

bool has_stencil(const tl_node *node)
{
    return ((const tli_layout *)node->layout)->runs != NULL;
}

void deny_stencils(tl_loader *loader)
{
    loader->reader->schema.stencil_size = UINT32_MAX;
}
