#include "format/batch.h"

/* ---- The general path: any record, and every error ---- */

static bool make_room(const tli_decoder *decoder, tli_batch *batch, const tli_layout *layout)
{
    tli_memory *memory = decoder->memory;
    size_t fields = layout->shape.field_count;
    if (memory)
        return TLI_RESERVE(memory, &batch->heads, 2) &&
               TLI_RESERVE(memory, &batch->cells, fields + 2 * (size_t)TLI_PLAIN_SIZE) &&
               TLI_RESERVE(memory, &batch->references, 2 * (size_t)TLI_PLAIN_SIZE);
    return (batch->heads.capacity - batch->heads.count >= 2 &&
            batch->cells.capacity - batch->cells.count > fields) ||
           tli_fail(decoder->error, TL_ERR_MEMORY, "no room for nodes");
}

/* A depth, or a list of a depth and a slot. */
static const uint8_t *read_place(const tli_decoder *decoder, const tli_scanner *scanner,
                                 const uint8_t *at, const uint8_t *end, tli_node_head *head)
{
    uint64_t items = 1;
    uint64_t depth;
    uint64_t slot;
    bool has_slot = at < end && *at >> 5 == TLI_LIST;
    if (has_slot)
        at = tli_scan_head(scanner, TLI_LIST, "a node's place", at, end, &items);
    if (!at || !(at = tli_scan_head(scanner, TLI_UNSIGNED, "a node's depth", at, end, &depth)))
        return NULL;
    if (has_slot && items != 2)
        tli_fail(decoder->error, TL_ERR_MALFORMED, "a node's place is not a depth and a slot");
    else if (depth > decoder->schema->limits->depth)
        tli_fail_limit(decoder->error, "a node's depth", "depth", decoder->schema->limits->depth);
    else if (has_slot && (at = tli_scan_head(scanner, TLI_UNSIGNED, "a slot", at, end, &slot)) &&
             tli_scan_name(scanner, slot))
        head->slot = (slot + 1) & INT32_MAX;
    head->depth = (uint32_t)depth;
    return tli_failed(decoder->error) ? NULL : at;
}

static const uint8_t *read_head(const tli_decoder *decoder, const tli_scanner *scanner,
                                const uint8_t *at, const uint8_t *end, tli_node_head *head)
{
    const tli_schema *schema = decoder->schema;
    uint64_t items;
    uint64_t number;
    if (!(at = tli_scan_head(scanner, TLI_LIST, "a record", at, end, &items)) ||
        !(at = tli_scan_head(scanner, TLI_UNSIGNED, "a node's layout", at, end, &number)))
        return NULL;
    head->layout = number < schema->layouts.count ? schema->layouts.items[number] : NULL;
    if (!head->layout)
        tli_fail(decoder->error, TL_ERR_MALFORMED, "layout %" PRIu64 " is not declared", number);
    else if (items != TLI_NODE_ITEMS + head->layout->shape.field_count)
        tli_fail(decoder->error, TL_ERR_MALFORMED, "the node and its layout differ in field count");
    else if ((at = read_place(decoder, scanner, at, end, head)))
        return tli_scan_head(scanner, TLI_UNSIGNED, "a node's id", at, end, &head->id);
    return NULL;
}

static uint64_t cell_of(const tli_batch *batch, const tli_head *token)
{
    switch (token->major) {
    case TLI_NEGATIVE:
        return ~token->argument;
    case TLI_SIMPLE:
        return token->argument == TLI_TRUE;
    case TLI_BYTES:
    case TLI_TEXT:
        return ((uint64_t)(token->next - batch->bytes.items) - token->argument) << 32 |
               token->argument;
    default:
        return token->argument;
    }
}

static bool fail_in_node(const tli_decoder *decoder, const tli_batch *batch,
                         const tli_node_head *head, const char *field)
{
    tli_error_set_node(decoder->error, batch->heads.count + 1, head->id,
                       head->layout ? head->layout->shape.class_name : "node", field);
    return false;
}

static bool read_node(const tli_decoder *decoder, tli_scanner *scanner, tli_batch *batch,
                      const uint8_t *at, const uint8_t *end, tli_node_head *head)
{
    uint64_t limit = decoder->schema->limits->node_size;
    if ((size_t)(end - at) > limit)
        tli_fail_limit(decoder->error, "the node's size", "node_size", limit);
    else
        at = read_head(decoder, scanner, at, end, head);
    if (tli_failed(decoder->error) || !head->layout || !make_room(decoder, batch, head->layout))
        return fail_in_node(decoder, batch, head, NULL);
    const tl_layout *shape = &head->layout->shape;
    for (scanner->field = 0; scanner->field < shape->field_count; scanner->field++) {
        const tl_layout_field *field = &shape->fields[scanner->field];
        head->has_absent |= at < end && *at == TLI_UNDEFINED;
        tli_head token;
        at = tli_scan_field(scanner, field->type, at, end, &token);
        if (!at)
            return fail_in_node(decoder, batch, head, field->name);
        batch->cells.items[batch->cells.count++] = cell_of(batch, &token);
    }
    if (at == end)
        return true;
    tli_fail(decoder->error, TL_ERR_MALFORMED, "bytes follow the node's last field");
    return fail_in_node(decoder, batch, head, NULL);
}

static bool read_declaration(const tli_decoder *decoder, tli_batch *batch, const uint8_t *at,
                             const uint8_t *end)
{
    if (!decoder->memory)
        return tli_fail(decoder->error, TL_ERR_USAGE, "a job cannot declare");
    tli_scope scope = {.error = decoder->error};
    tli_record record;
    size_t externals = decoder->schema->externals.count;
    return tli_record_parse(&scope, TLI_MAX_NESTING, at, end, &record) &&
           tli_schema_declare(decoder->schema, &record) &&
           (decoder->schema->externals.count == externals ||
            TLI_PUSH(decoder->memory, &batch->external_places, (uint32_t)batch->heads.count));
}

static const uint8_t *read_record(const tli_decoder *decoder, tli_batch *batch,
                                  const uint8_t *start)
{
    tli_scanner scanner = {.error = decoder->error,
                           .nesting = decoder->schema->limits->nesting,
                           .names = &decoder->schema->names,
                           .references = &batch->references,
                           .memory = decoder->memory,
                           .general = decoder->general};
    const uint8_t *at = start;
    const uint8_t *end = tli_record_open(&scanner, &at, batch->bytes.items + batch->bytes.count);
    if (!end)
        return NULL;
    if (!tli_record_is_node(at, end))
        return read_declaration(decoder, batch, at, end) ? end : NULL;
    tli_node_head head = {.offset = (uint32_t)(start - batch->bytes.items),
                          .size = (uint32_t)(end - start),
                          .cells = (uint32_t)batch->cells.count,
                          .references = (uint32_t)batch->references.count};
    if (!read_node(decoder, &scanner, batch, at, end, &head)) {
        /* Salvage shows the nodes before this one, and the last must not get its references. */
        batch->references.count = head.references;
        return NULL;
    }
    batch->heads.items[batch->heads.count++] = head;
    return end;
}

bool tli_fail_depth(tl_error *error, uint32_t depth, uint32_t most)
{
    return tli_fail(error, TL_ERR_MALFORMED,
                    "depth %" PRIu32 " has no parent: at most %" PRIu32 " can come here", depth,
                    most);
}

/* Takes the batch's totals, and checks that each node has a parent. */
static bool survey(const tli_decoder *decoder, tli_batch *batch)
{
    const tli_node_head *heads = batch->heads.items;
    uint32_t deepest = 0;
    uint32_t entities = 0;
    uint32_t most = UINT32_MAX;
    for (size_t i = 0; i < batch->heads.count; i++) {
        if (TLI_UNLIKELY(heads[i].depth > most) && !decoder->any_depths) {
            batch->heads.count = i;
            tli_fail_depth(decoder->error, heads[i].depth, most);
            return fail_in_node(decoder, batch, &heads[i], NULL);
        }
        most = heads[i].depth + 1;
        deepest = TLI_MAX(deepest, heads[i].depth);
        entities += heads[i].id != 0;
    }
    batch->deepest = deepest;
    batch->entities = entities;
    return true;
}

bool tli_batch_decode(const tli_decoder *decoder, tli_batch *batch, size_t start)
{
    batch->heads.count = batch->cells.count = batch->references.count = 0;
    batch->external_places.count = batch->deepest = batch->entities = 0;
    if (!batch->heads.capacity &&
        (!decoder->memory || !TLI_RESERVE(decoder->memory, &batch->heads, 1)))
        return false;
    memset(batch->bytes.items + batch->bytes.count, TLI_BREAK_BYTE, TLI_SLACK);
    const uint8_t *at = batch->bytes.items + start;
    const uint8_t *end = batch->bytes.items + batch->bytes.count;
    while (at && at < end) {
        if (TLI_FAST_PATH && !decoder->general)
            at = tli_decode_plain_nodes(decoder, batch, at);
        if (at < end)
            at = read_record(decoder, batch, at);
    }
    batch->heads.items[batch->heads.count] =
        (tli_node_head){.references = (uint32_t)batch->references.count};
    return at && survey(decoder, batch);
}

void tli_batch_release(tli_memory *memory, tli_batch *batch)
{
    TLI_ARRAY_RELEASE(memory, &batch->bytes);
    TLI_ARRAY_RELEASE(memory, &batch->heads);
    TLI_ARRAY_RELEASE(memory, &batch->cells);
    TLI_ARRAY_RELEASE(memory, &batch->references);
    TLI_ARRAY_RELEASE(memory, &batch->external_places);
}

const uint8_t *tli_node_fields(const tli_batch *batch, const tli_node_head *head)
{
    const uint8_t *at = batch->bytes.items + head->offset;
    const uint8_t *end = at + head->size;
    /* The length, the list, the layout, the place and the id. */
    for (int heads = head->slot ? 7 : 5; heads > 0; heads--)
        at = tli_head_at(at, end).next;
    return at;
}
