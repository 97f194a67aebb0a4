#include "harness/draft.h"

#include "format/header.h"
#include "limits/forge.h"

draft draft_parse(const uint8_t *data, size_t size)
{
    size_t choices = TLI_MIN(size, DRAFT_CHOICES);
    return (draft){rng_from_bytes(data, choices), {data + choices, size - choices}};
}

size_t draft_item_size(tl_bytes bytes)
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

static tl_bytes take(tl_bytes *bytes, size_t size)
{
    tl_bytes taken = {bytes->data, size};
    *bytes = (tl_bytes){(const uint8_t *)bytes->data + size, bytes->size - size};
    return taken;
}

/* The next item if it is of this kind, or nothing. */
static tl_bytes take_kind(tl_bytes *items, const char *kind)
{
    return take(items, forge_is_kind(*items, kind) ? draft_item_size(*items) : 0);
}

tl_buffer draft_forge(tl_bytes items)
{
    forge maker;
    forge_open(&maker, take_kind(&items, "header"));
    tl_bytes thumbnail = take_kind(&items, "thumbnail");
    if (thumbnail.size > 0)
        forge_lone_record(&maker, thumbnail);
    while (items.size > 0) {
        uint8_t first = *(const uint8_t *)items.data;
        if (first == DRAFT_END_CHUNK) {
            take(&items, 1);
            forge_end_chunk(&maker);
        } else if (first == DRAFT_VERBATIM) {
            take(&items, 1);
            forge_bytes(&maker, take(&items, items.size));
        } else {
            forge_record(&maker, take(&items, draft_item_size(items)));
        }
    }
    return forge_close(&maker);
}

/* Appends the content of every frame. */
static void decompress(tli_memory *memory, tli_bytes *content, tl_buffer save)
{
    tli_decompressor decompressor = {0};
    tl_limits limits = tli_limits(NULL, memory->error);
    for (size_t offset = TLI_PREAMBLE_SIZE; offset < save.size;) {
        const uint8_t *frame = (const uint8_t *)save.data + offset;
        offset +=
            tli_frame_measure(&decompressor, frame, save.size - offset, &limits, memory->error);
        size_t size = decompressor.content_size;
        REQUIRE(!tli_failed(memory->error) && TLI_RESERVE(memory, content, size) &&
                    tli_frame_read(&decompressor, frame, content->items + content->count, size,
                                   memory->error),
                "a seed is no save: %s", memory->error->message);
        content->count += size;
    }
    tli_decompressor_release(&decompressor);
}

void draft_emit(seed_sink *emit, uint8_t mode, size_t chunk_items, tl_buffer save)
{
    tl_error error = {0};
    tli_memory memory;
    tli_memory_init(&memory, NULL, UINT64_MAX, &error);
    tli_bytes content = {0};
    decompress(&memory, &content, save);

    /* The marks take less room than the lengths that are dropped. */
    uint8_t *seed = must_allocate(DRAFT_CHOICES + content.count, 1);
    size_t size = DRAFT_CHOICES;
    seed[0] = mode;
    tl_bytes records = {content.items, content.count};
    for (size_t count = 0; records.size > 0;) {
        take(&records, draft_item_size(records));
        tl_bytes item = take(&records, draft_item_size(records));
        if (forge_is_kind(item, "chunk") || forge_is_kind(item, "end"))
            continue;
        memcpy(seed + size, item.data, item.size);
        size += item.size;
        if (++count > 1 && chunk_items && count % chunk_items == 0)
            seed[size++] = DRAFT_END_CHUNK;
    }
    emit(seed, size);
    free(seed);
    TLI_ARRAY_RELEASE(&memory, &content);
    tl_buffer_release(&save);
}
