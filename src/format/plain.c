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

TLI_INLINE bool is_text(const uint8_t *text, size_t size)
{
    uint64_t bits = 0;
    size_t i = 0;
    for (; i + 8 <= size; i += 8)
        bits |= tli_load_be64(text + i);
    bits |= tli_load_be64(text + i) & ~(UINT64_MAX >> 8 * (size - i));
    return !(bits & 0x8080808080808080U) || tli_utf8_valid(text, size);
}

/* One field that is no reference. `*at` is not past `end`. */
TLI_INLINE bool read_scalar(const tli_schema *schema, const uint8_t *base, unsigned type,
                            const uint8_t **at, const uint8_t *end, uint64_t *cell)
{
    unsigned initial = **at;
    switch (type) {
    case TL_TYPE_UINT:
        return read_unsigned(at, cell);
    case TL_TYPE_F32:
        *cell = tli_load_be64(*at + 1) >> 32;
        *at += 5;
        return initial == TLI_F32;
    case TL_TYPE_F64:
        *cell = tli_load_be64(*at + 1);
        *at += 9;
        return initial == TLI_F64;
    case TL_TYPE_INT: {
        uint64_t argument = read_argument(at, initial & 31);
        *cell = argument ^ (0 - (uint64_t)(initial >> 5));
        return (initial & ~32U) < 28 && argument <= INT64_MAX;
    }
    case TL_TYPE_BOOL:
        *cell = initial & 1;
        *at += 1;
        return (initial | 1) == TLI_TRUE;
    case TL_TYPE_NAME:
        return read_small(at, cell) && *cell < schema->names.count;
    case TL_TYPE_TEXT: {
        uint64_t size = read_argument(at, initial & 31);
        if (initial - (TLI_TEXT << 5) > 24 || *at > end || size > (size_t)(end - *at))
            return false;
        *cell = (uint64_t)(*at - base) << 32 | size;
        *at += size;
        return is_text(*at - size, (size_t)size);
    }
    default:
        return false;
    }
}

const uint8_t *tli_decode_plain_nodes(const tli_decoder *decoder, tli_batch *batch,
                                      const uint8_t *start)
{
    enum {
        LONGEST = UINT8_MAX
    };
    const tli_schema *schema = decoder->schema;
    if (schema->has_gaps || schema->limits->node_size < LONGEST)
        return start;
    const uint8_t *base = batch->bytes.items;
    const uint8_t *limit = base + batch->bytes.count;
    size_t heads = batch->heads.count;
    size_t cells = batch->cells.count;
    size_t references = batch->references.count;
    uint64_t deepest_next = heads ? batch->heads.items[heads - 1].depth + 1 : UINT32_MAX;

    while (start[0] == 24 && start[1] + 2 <= limit - start) {
        const uint8_t *end = start + 2 + start[1];
        const uint8_t *at = start + 2;
        unsigned list = *at++ - (unsigned)(TLI_LIST << 5);
        size_t items = list == 24 ? *at++ : list;
        uint64_t number;
        uint64_t depth;
        uint64_t id;
        if (list > 24 || !read_small(&at, &number) || number >= schema->layouts.count ||
            !read_small(&at, &depth) || (depth > deepest_next && !decoder->any_depths) ||
            depth > schema->limits->depth || at > end || !read_unsigned(&at, &id))
            break;
        const tli_layout *layout = schema->layouts.items[number];
        size_t count = layout->shape.field_count;
        if (items != count + TLI_NODE_ITEMS || heads + 2 > batch->heads.capacity ||
            cells + count >= batch->cells.capacity ||
            references + layout->reference_fields >= batch->references.capacity)
            break;

        uint64_t *cell = batch->cells.items + cells;
        tl_reference *reference = batch->references.items + references;
        uint32_t field = 0;
        for (; field < count && at < end; field++) {
            unsigned type = layout->types[field];
            if (type >= TL_TYPE_LINK) {
                if (!read_unsigned(&at, &cell[field]))
                    break;
                *reference = (tl_reference){cell[field], field, (tl_type)type};
                reference += cell[field] != 0;
            } else if (!read_scalar(schema, base, type, &at, end, &cell[field])) {
                break;
            }
        }
        if (field != count || at != end)
            break;

        batch->heads.items[heads++] = (tli_head){.layout = layout,
                                                 .id = id,
                                                 .offset = (uint32_t)(start - base),
                                                 .size = (uint32_t)(end - start),
                                                 .depth = (uint32_t)depth,
                                                 .cells = (uint32_t)cells,
                                                 .references = (uint32_t)references};
        cells += count;
        references = (size_t)(reference - batch->references.items);
        batch->deepest = TLI_MAX(batch->deepest, (uint32_t)depth);
        batch->entities += id != 0;
        deepest_next = depth + 1;
        start = end;
    }
    batch->heads.count = heads;
    batch->cells.count = cells;
    batch->references.count = references;
    return start;
}
