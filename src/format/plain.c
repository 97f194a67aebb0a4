/* The decoder's fast path. Its twin is the general path in batch.c, which decides everything that
 * this is not sure of, and words every error. It reads up to TLI_SLACK bytes past a record before
 * it compares, which spares a test for each byte. */
#include "base/utf8.h"
#include "format/batch.h"

/* An unsigned integer's argument, for any initial byte below 28. The width varies from value to
 * value, so it is looked up, not branched on. */
TLI_INLINE uint64_t read_argument(const uint8_t **at, unsigned info)
{
    static const uint8_t extra[32] = {[24] = 1, 2, 4, 8};
    static const uint8_t shift[32] = {[24] = 56, 48, 32, 0};
    uint64_t wide = tli_load_be64(*at + 1) >> shift[info];
    *at += 1 + extra[info];
    return info < 24 ? info : wide;
}

TLI_INLINE bool read_unsigned(const uint8_t **at, uint64_t *value)
{
    if (TLI_UNLIKELY(**at >= 28))
        return false;
    *value = read_argument(at, **at);
    return true;
}

/* For values that are nearly always below 24. */
TLI_INLINE bool read_small(const uint8_t **at, uint64_t *value)
{
    if (TLI_UNLIKELY(**at >= 24))
        return read_unsigned(at, value);
    *value = *(*at)++;
    return true;
}

/* A file's ids tend to be all sparse or all dense, so this branch is a safe bet. */
TLI_INLINE bool read_id(const uint8_t **at, uint64_t *id)
{
    if (**at != 27)
        return read_small(at, id);
    *id = tli_load_be64(*at + 1);
    *at += TLI_LONGEST_HEAD;
    return true;
}

TLI_INLINE bool is_text(const uint8_t *text, size_t size)
{
    uint64_t bits = 0;
    size_t i = 0;
    for (; i + 8 <= size; i += 8)
        bits |= tli_load_be64(text + i);
    bits |= tli_load_be64(text + i) & ~(UINT64_MAX >> 8 * (size - i));
    return !(bits & 0x8080808080808080U) || tl_is_utf8(text, size);
}

/* What reading fields needs, apart from the batch, whose members every store could alias. */
typedef struct plain_reader {
    const uint8_t *base;
    size_t names;
    uint64_t *cell;
    tl_reference *reference;
} plain_reader;

/* Whether the fields of `types` lie exactly from `at` to `end`. */
TLI_INLINE bool read_fields(plain_reader *reader, const uint8_t *types, const uint8_t *at,
                            const uint8_t *end)
{
    uint64_t *cells = reader->cell;
    for (size_t field = 0; TLI_LIKELY(at <= end); field++) {
        unsigned initial = *at;
        uint64_t cell = 0;
        bool valid;
        switch (types[field]) {
        case TL_TYPE_ABSENT:
            reader->cell += field;
            return at == end;
        case TL_TYPE_UINT:
            valid = read_unsigned(&at, &cell);
            break;
        case TL_TYPE_F32:
            valid = initial == TLI_F32;
            cell = tli_load_be64(at + 1) >> 32;
            at += 5;
            break;
        case TL_TYPE_F64:
            valid = initial == TLI_F64;
            cell = tli_load_be64(at + 1);
            at += 9;
            break;
        case TL_TYPE_INT:
            cell = read_argument(&at, initial & 31);
            valid = (initial & ~32U) < 28 && cell <= INT64_MAX;
            cell ^= 0 - (uint64_t)(initial >> 5);
            break;
        case TL_TYPE_BOOL:
            valid = (initial | 1) == TLI_TRUE;
            cell = *at++ & 1;
            break;
        case TL_TYPE_NAME:
            valid = read_small(&at, &cell) && cell < reader->names;
            break;
        case TL_TYPE_TEXT: {
            uint64_t size = read_argument(&at, initial & 31);
            if (initial - (TLI_TEXT << 5) > 24 || (ptrdiff_t)size > end - at)
                return false;
            valid = is_text(at, (size_t)size);
            cell = (uint64_t)(at - reader->base) << 32 | size;
            at += size;
            break;
        }
        case TL_TYPE_LINK:
        case TL_TYPE_WEAK_LINK:
        case TL_TYPE_NEED:
        case TL_TYPE_WEAK_NEED:
            valid = read_id(&at, &cell);
            *reader->reference = (tl_reference){cell, (uint32_t)field, (tl_type)types[field]};
            reader->reference += cell != 0;
            break;
        default:
            return false;
        }
        if (TLI_UNLIKELY(!valid))
            return false;
        cells[field] = cell;
    }
    return false;
}

const uint8_t *tli_decode_plain_nodes(const tli_decoder *decoder, tli_batch *batch,
                                      const uint8_t *start)
{
    const tli_schema *schema = decoder->schema;
    if (schema->has_gaps || schema->limits->node_size < TLI_PLAIN_SIZE ||
        schema->limits->depth < UINT8_MAX || batch->cells.capacity < TLI_PLAIN_SIZE ||
        batch->references.capacity < TLI_PLAIN_SIZE)
        return start;
    const tli_layout *const *layouts = schema->layouts.items;
    const size_t layout_count = schema->layouts.count;
    uint64_t *const cells = batch->cells.items;
    tl_reference *const references = batch->references.items;
    plain_reader reader = {batch->bytes.items, schema->names.count, cells + batch->cells.count,
                           references + batch->references.count};
    tli_head *const first = batch->heads.items + batch->heads.count;
    tli_head *head = first;
    /* While all are within these, there is room for any node of this size. */
    const uint8_t *const limit = reader.base + batch->bytes.count;
    const tli_head *const last_head = batch->heads.items + batch->heads.capacity - 1;
    const uint64_t *const last_cell = cells + batch->cells.capacity - TLI_PLAIN_SIZE;
    const tl_reference *const last_reference =
        references + batch->references.capacity - TLI_PLAIN_SIZE;

    while (start[0] == 24 && start[1] + 2 <= limit - start && head < last_head &&
           reader.cell <= last_cell && reader.reference <= last_reference) {
        const uint8_t *end = start + 2 + start[1];
        const uint8_t *at = start + 3;
        size_t items = start[2] - (size_t)(TLI_LIST << 5);
        uint64_t number;
        uint64_t depth;
        if (TLI_UNLIKELY(items >= 24))
            items = items == 24 ? *at++ : 0;
        if (!read_small(&at, &number) || number >= layout_count || !read_small(&at, &depth) ||
            (depth > UINT8_MAX && depth > schema->limits->depth) || !read_id(&at, &head->id))
            break;
        const tli_layout *layout = layouts[number];
        plain_reader before = reader;
        if (items != layout->shape.field_count + TLI_NODE_ITEMS ||
            !read_fields(&reader, layout->types, at, end)) {
            reader = before;
            break;
        }
        head->layout = layout;
        head->offset = (uint32_t)(start - reader.base);
        head->size = (uint32_t)(end - start);
        head->depth = (uint32_t)depth;
        head->cells = (uint32_t)(before.cell - cells);
        head->references = (uint32_t)(before.reference - references);
        head->slot = head->has_absent = 0;
        head++;
        start = end;
    }
    batch->heads.count += (size_t)(head - first);
    batch->cells.count = (size_t)(reader.cell - cells);
    batch->references.count = (size_t)(reader.reference - references);
    return start;
}
