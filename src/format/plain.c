/* The decoder's fast path. Its twin is the general path in batch.c, which decides everything that
 * this is not sure of, and words every error. It reads on past a record's end before it compares,
 * which spares a test for each field. The batch's slack, where no value starts, stops it. */
#include "base/utf8.h"
#include "format/batch.h"

/* ---- What each initial byte says ----
 *
 * Types and widths change from one field to the next, and a branch on either would often be
 * mispredicted. So every scalar is read by the same few steps, from these tables. */

#define INFO(b) ((b) % 32)
#define IS_ANY_OF(b, first, last) ((unsigned)((b) - (first)) <= (last) - (first))
#define EXTRA(b) (IS_ANY_OF(INFO(b), 24, 27) ? 1 << INFO(b) % 4 : 0)

#define SIZE(b) (1 + EXTRA(b))
#define FACTOR(b) (EXTRA(b) ? (uint64_t)1 << (64 - 8 * EXTRA(b)) % 64 : 0)
#define FLIP(b)                                                                                    \
    ((EXTRA(b) ? 0 : (uint64_t)INFO(b) % ((b) >> 5 == TLI_SIMPLE ? 2 : 32)) ^                      \
     ((b) >> 5 == TLI_NEGATIVE ? UINT64_MAX : 0))
#define SUITS(b)                                                                                   \
    (((b) < 28) * (1 << TL_TYPE_UINT | 1 << TL_TYPE_NAME | 15 << TL_TYPE_LINK) |                   \
     ((b) < 64 && INFO(b) < 27) << TL_TYPE_INT |                                                   \
     IS_ANY_OF(b, TLI_FALSE, TLI_TRUE) << TL_TYPE_BOOL | ((b) == TLI_F32) << TL_TYPE_F32 |         \
     ((b) == TLI_F64) << TL_TYPE_F64)

#define ROWS_4(row, b) row(b), row((b) + 1), row((b) + 2), row((b) + 3)
#define ROWS_16(row, b)                                                                            \
    ROWS_4(row, b), ROWS_4(row, (b) + 4), ROWS_4(row, (b) + 8), ROWS_4(row, (b) + 12)
#define ROWS_64(row, b)                                                                            \
    ROWS_16(row, b), ROWS_16(row, (b) + 16), ROWS_16(row, (b) + 32), ROWS_16(row, (b) + 48)
#define ROWS(row) ROWS_64(row, 0), ROWS_64(row, 64), ROWS_64(row, 128), ROWS_64(row, 192)

static const struct {
    uint8_t size[256];   /* Of the head. */
    uint16_t suits[256]; /* A bit for each field type of which this head is a whole, valid value. */
    uint64_t factor[256]; /* Shifts out the bytes that follow the head. */
    uint64_t flip[256];   /* Holds an argument that is in the initial byte, and negates. */
} initial = {{ROWS(SIZE)}, {ROWS(SUITS)}, {ROWS(FACTOR)}, {ROWS(FLIP)}};

/* The head at `*at`, whose initial byte is `b`, as a cell has it. */
TLI_INLINE uint64_t read_head(const uint8_t **at, size_t b)
{
    uint64_t value = tli_swap64(tli_load_le64(*at + 1) * initial.factor[b]) ^ initial.flip[b];
    *at += initial.size[b];
    return value;
}

/* For an unsigned integer that is mostly below 24. */
TLI_INLINE bool read_small(const uint8_t **at, uint64_t *value)
{
    *value = **at;
    if (TLI_LIKELY(*value < 24)) {
        ++*at;
        return true;
    }
    bool valid = *value < 28;
    *value = read_head(at, **at);
    return valid;
}

/* ---- Fields ---- */

TLI_INLINE bool is_text(const uint8_t *text, size_t size)
{
    uint64_t bits = 0;
    size_t i = 0;
    for (; i + 8 <= size; i += 8)
        bits |= tli_load_be64(text + i);
    bits |= tli_load_be64(text + i) & ~(UINT64_MAX >> 8 * (size - i));
    return !(bits & 0x8080808080808080U) || tl_is_utf8(text, size);
}

/* For what the tables alone cannot vouch for: strings, and signed integers of eight bytes. Returns
 * the field's end, or null. */
static TLI_NOINLINE const uint8_t *read_unusual_field(const tli_bytes *bytes, unsigned type,
                                                      const uint8_t *at, uint64_t *cell)
{
    const uint8_t *end = bytes->items + bytes->count;
    unsigned major = *at >> 5;
    unsigned info = INFO(*at);
    *cell = read_head(&at, *at);
    if (type == TL_TYPE_INT)
        return info == 27 && *cell >> 63 == major ? at : NULL;
    size_t size = (size_t)*cell;
    if (!(type == TL_TYPE_TEXT ? major == TLI_TEXT : type == TL_TYPE_BYTES && major == TLI_BYTES) ||
        info > 24 || (ptrdiff_t)size > end - at || (major == TLI_TEXT && !is_text(at, size)))
        return NULL;
    *cell |= (uint64_t)(at - bytes->items) << 32;
    return at + size;
}

/* Where the next node's parts go. They are apart from the batch, which every store could alias. */
typedef struct plain_reader {
    uint64_t *cell;
    tl_reference *reference;
} plain_reader;

/* Returns the end of the fields, or null. The last of the `types` is TL_TYPE_ABSENT, which no head
 * suits, so one test serves for the loop's end and for whatever is unusual. */
TLI_INLINE const uint8_t *read_fields(plain_reader *reader, const tli_schema *schema,
                                      const tli_batch *batch, const uint8_t *types,
                                      const uint8_t *at)
{
    for (size_t field = 0;; field++) {
        unsigned type = types[field];
        size_t b = *at;
        if (TLI_LIKELY(initial.suits[b] >> type & 1)) {
            uint64_t cell = reader->cell[field] = read_head(&at, b);
            if (TLI_LIKELY(type < TL_TYPE_NAME))
                continue;
            if (type == TL_TYPE_NAME) {
                if (TLI_UNLIKELY(cell >= schema->names.count))
                    return NULL;
            } else if (TLI_LIKELY(cell)) {
                *reader->reference++ = (tl_reference){cell, (uint32_t)field, (tl_type)type};
            }
        } else if (TLI_LIKELY(type == TL_TYPE_ABSENT)) {
            reader->cell += field;
            return at;
        } else if (!(at = read_unusual_field(&batch->bytes, type, at, &reader->cell[field]))) {
            return NULL;
        }
    }
}

/* ---- Nodes ---- */

/* Reads all that precedes the fields, from the byte after the record's length. */
TLI_INLINE bool read_start(const tli_schema *schema, const uint8_t **at, tli_node_head *head)
{
    size_t items = *(*at)++ - (size_t)(TLI_LIST << 5);
    uint64_t number;
    uint64_t depth;
    uint64_t slot;
    if (TLI_UNLIKELY(items >= 24))
        items = items == 24 ? *(*at)++ : 0;
    if (!read_small(at, &number) || number >= schema->layouts.count)
        return false;
    head->layout = schema->layouts.items[number];
    head->slot = head->has_absent = 0;
    if (TLI_LIKELY(**at < 24)) {
        depth = *(*at)++;
    } else {
        bool has_slot = **at == (TLI_LIST << 5 | 2);
        *at += has_slot;
        if (!read_small(at, &depth) || depth > schema->limits->depth ||
            (has_slot && (!read_small(at, &slot) || slot >= schema->names.count)))
            return false;
        head->slot = has_slot ? (slot + 1) & INT32_MAX : 0;
    }
    head->depth = (uint32_t)depth;
    bool has_id = **at < 28;
    head->id = read_head(at, **at);
    return has_id && items == head->layout->shape.field_count + TLI_NODE_ITEMS;
}

/* How many bytes of nodes surely fit in the batch, with the fields of a faulty one after them. */
static size_t room_in(const tli_batch *batch)
{
    enum {
        SHORTEST_NODE = 6
    };
    size_t fields = TLI_MIN(batch->cells.capacity - batch->cells.count,
                            batch->references.capacity - batch->references.count);
    size_t heads = batch->heads.capacity - batch->heads.count - 1;
    return fields < TLI_PLAIN_SIZE ? 0 : TLI_MIN(fields - TLI_PLAIN_SIZE, heads * SHORTEST_NODE);
}

/* Takes the plain nodes that end by `limit`. */
static TLI_NOINLINE const uint8_t *read_nodes(const tli_schema *schema, tli_batch *batch,
                                              const uint8_t *start, const uint8_t *limit)
{
    plain_reader reader = {batch->cells.items + batch->cells.count,
                           batch->references.items + batch->references.count};
    tli_node_head *head = batch->heads.items + batch->heads.count;
    for (;; head++) {
        const uint8_t *at = start + 2;
        head->cells = (uint32_t)(reader.cell - batch->cells.items);
        head->references = (uint32_t)(reader.reference - batch->references.items);
        head->offset = (uint32_t)(start - batch->bytes.items);
        head->size = start[1] + 2U;
        if (TLI_UNLIKELY(start[0] != 24 || start[1] + 2 > limit - start))
            break;
        const uint8_t *end = at + start[1];
        if (TLI_UNLIKELY(!read_start(schema, &at, head) ||
                         read_fields(&reader, schema, batch, head->layout->types, at) != end))
            break;
        start = end;
    }
    batch->heads.count = (size_t)(head - batch->heads.items);
    batch->cells.count = head->cells;
    batch->references.count = head->references;
    return start;
}

const uint8_t *tli_decode_plain_nodes(const tli_decoder *decoder, tli_batch *batch,
                                      const uint8_t *start)
{
    const tli_schema *schema = decoder->schema;
    if (schema->has_gaps || schema->limits->node_size < TLI_PLAIN_SIZE ||
        schema->limits->depth < 24)
        return start;
    const uint8_t *end = batch->bytes.items + batch->bytes.count;
    for (const uint8_t *before = NULL; start != before && start < end && room_in(batch);) {
        before = start;
        start = read_nodes(schema, batch, start,
                           start + TLI_MIN((size_t)(end - start), room_in(batch)));
    }
    return start;
}
