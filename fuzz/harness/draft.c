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

static uint8_t first_byte(tl_bytes bytes)
{
    return *(const uint8_t *)bytes.data;
}

static void add_items(forge *maker, tl_bytes items)
{
    enum {
        MOST_FILLERS = 4
    };
    int fillers = 0;
    while (items.size > 0) {
        if (first_byte(items) == DRAFT_END_CHUNK) {
            take(&items, 1);
            forge_end_chunk(maker);
        } else if (first_byte(items) == DRAFT_FILLER) {
            take(&items, 1);
            maker->long_chunks = true;
            if (++fillers <= MOST_FILLERS)
                forge_filler(maker, TLI_CHUNK_SIZE - 200);
        } else if (first_byte(items) == DRAFT_VERBATIM) {
            take(&items, 1);
            forge_bytes(maker, take(&items, items.size));
        } else {
            forge_record(maker, take(&items, first_item_size(items)));
        }
    }
}

/* Adds the item again with another id, if it is a node. Returns the bytes added. */
static size_t add_copy(forge *maker, tl_bytes item, uint64_t shift)
{
    const uint8_t *start = item.data;
    const uint8_t *end = start + item.size;
    tli_head head;
    if (!tli_record_is_node(start, end) || tli_head_decode(start, end, &head) ||
        head.major != TLI_LIST)
        return 0;
    const uint8_t *id = head.next;
    id += first_item_size((tl_bytes){id, (size_t)(end - id)}); /* The layout. */
    id += first_item_size((tl_bytes){id, (size_t)(end - id)}); /* The place. */
    if (tli_head_decode(id, end, &head) || head.major != TLI_UNSIGNED)
        return 0;
    uint8_t *copy = memcpy(must_allocate(item.size + TLI_LONGEST_HEAD, 1), start, item.size);
    uint8_t *at = tli_head_encode(copy + (id - start), TLI_UNSIGNED,
                                  head.argument ? head.argument + shift : 0);
    memcpy(at, head.next, (size_t)(end - head.next));
    forge_record(maker, (tl_bytes){copy, (size_t)(at - copy) + (size_t)(end - head.next)});
    free(copy);
    return item.size;
}

static size_t add_copies(forge *maker, tl_bytes items, uint64_t shift)
{
    size_t added = 0;
    while (items.size > 0 && first_byte(items) != DRAFT_VERBATIM) {
        size_t size = first_byte(items) >= DRAFT_FILLER ? 1 : first_item_size(items);
        added += add_copy(maker, take(&items, size), shift);
    }
    return added;
}

tl_buffer draft_forge_crowd(tl_bytes items, uint64_t entities)
{
    enum {
        ID_STEP = 1009,
        MOST_BYTES = 400000
    };
    forge maker;
    forge_open(&maker, take_kind(&items, "header"));
    tl_bytes thumbnail = take_kind(&items, "thumbnail");
    if (thumbnail.size > 0)
        forge_lone_record(&maker, thumbnail);
    add_items(&maker, items);
    size_t added = 0;
    for (uint64_t shift = ID_STEP, before = 0;
         maker.end.entities > before && maker.end.entities < entities && added < MOST_BYTES;
         shift += ID_STEP) {
        before = maker.end.entities;
        added += add_copies(&maker, items, shift);
    }
    return forge_close(&maker);
}

tl_buffer draft_forge(tl_bytes items)
{
    return draft_forge_crowd(items, 0);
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
