#include "harness/draft.h"

#include "limits/forge.h"

draft draft_parse(const uint8_t *data, size_t size)
{
    size_t choices = TLI_MIN(size, DRAFT_CHOICES);
    return (draft){rng_from_bytes(data, choices), {data + choices, size - choices}};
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
    return take(items, forge_is_kind(*items, kind) ? first_item_size(*items) : 0);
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
            forge_record(&maker, take(&items, first_item_size(items)));
        }
    }
    return forge_close(&maker);
}

void draft_emit(seed_sink *emit, uint8_t mode, size_t chunk_items, tl_buffer save)
{
    size_t content_size;
    uint8_t *content = save_content(save, &content_size);
    /* The marks take less room than the lengths that are dropped. */
    uint8_t *seed = must_allocate(DRAFT_CHOICES + content_size, 1);
    size_t size = DRAFT_CHOICES;
    seed[0] = mode;
    tl_bytes records = {content, content_size};
    tl_bytes item;
    for (size_t count = 0; next_record(&records, &item);) {
        memcpy(seed + size, item.data, item.size);
        size += item.size;
        if (++count > 1 && chunk_items && count % chunk_items == 0)
            seed[size++] = DRAFT_END_CHUNK;
    }
    emit(seed, size);
    free(seed);
    free(content);
    tl_buffer_release(&save);
}
