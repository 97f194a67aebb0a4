#include "format/batch.h"

bool tli_fail_depth(tl_error *error, uint32_t depth, uint32_t most)
{
    return tli_fail(error, TL_ERR_MALFORMED,
                    "depth %" PRIu32 " has no parent: at most %" PRIu32 " can come here", depth,
                    most);
}

/* ---- Nodes that match their stencils ---- */

/* The slack after the batch starts no head, and so ends a node's start that runs into it. */
TLI_INLINE bool read_number(const uint8_t **at, tli_major major, uint64_t *number)
{
    *number = (uint8_t)(**at - (major << 5));
    if (TLI_LIKELY(*number < 24))
        ++*at;
    else if (TLI_LIKELY(*number < 28))
        *number = tli_argument_read(at);
    else
        return false;
    return true;
}

TLI_INLINE bool is_set(const uint8_t *bits, ptrdiff_t n)
{
    return bits[n >> 3] >> (n & 7) & 1;
}

/* Takes nodes from `start` on, and returns the first record that needs more than its stencil. */
static TLI_NOINLINE const uint8_t *match_nodes(const tli_decoder *decoder, tli_scanner *scanner,
                                               tli_batch *batch, const uint8_t *start)
{
    const tli_schema *schema = decoder->schema;
    const uint8_t *const base = batch->bytes.items;
    const uint8_t *const last = base + batch->bytes.count;
    tli_node_head *head = batch->heads.items + batch->heads.count;
    for (const tli_node_head *full = batch->heads.items + batch->heads.capacity - 1; head < full;
         head++) {
        const uint8_t *at = start + 2;
        uint64_t length = start[1];
        uint64_t items;
        uint64_t number;
        head->references = (uint32_t)scanner->references.count;
        if (*start != 24 && !(at = start, read_number(&at, TLI_UNSIGNED, &length)))
            break;
        if (TLI_UNLIKELY(length > schema->limits->node_size || (ptrdiff_t)length > last - at))
            break;
        const uint8_t *end = at + length;
        if (!read_number(&at, TLI_LIST, &items) || !read_number(&at, TLI_UNSIGNED, &number) ||
            number >= schema->layouts.count)
            break;
        const tli_layout *layout = head->layout = schema->layouts.items[number];
        if (TLI_UNLIKELY(items != TLI_NODE_ITEMS + layout->shape.field_count || !layout->runs))
            break;
        head->slot = 0;
        if (!read_number(&at, TLI_UNSIGNED, &number)) {
            if (*at++ != (TLI_LIST << 5 | 2) || !read_number(&at, TLI_UNSIGNED, &number) ||
                !read_number(&at, TLI_UNSIGNED, &items) || items >= schema->names.count)
                break;
            head->slot = (uint32_t)items + 1;
        }
        head->depth = (uint32_t)number;
        if (TLI_UNLIKELY(number > schema->limits->depth) ||
            !read_number(&at, TLI_UNSIGNED, &head->id))
            break;
        head->offset = (uint32_t)(start - base);
        head->fields = (uint32_t)(at - base);
        head->size = (uint32_t)(end - start);
        if (TLI_LIKELY(!decoder->referring ||
                       is_set(decoder->referring, head - batch->heads.items)) &&
            TLI_UNLIKELY(tli_stencil_match(scanner, layout->runs, at, end) != end)) {
            scanner->references.count = head->references;
            /* A fault in the node's start comes first, and read_record looks for both. */
            if (scanner->error->status == TL_ERR_MALFORMED)
                *scanner->error = (tl_error){0};
            break;
        }
        start = end;
    }
    batch->heads.count = (size_t)(head - batch->heads.items);
    return start;
}

/* ---- Any record ---- */

/* A depth, or a list of a depth and a slot. */
static const uint8_t *read_place(const tli_scanner *scanner, const tl_limits *limits,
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
    head->depth = (uint32_t)depth;
    if (has_slot && items != 2)
        tli_fail(scanner->error, TL_ERR_MALFORMED, "a node's place is not a depth and a slot");
    else if (depth > limits->depth)
        tli_fail_limit(scanner->error, "a node's depth", "depth", limits->depth);
    else if (!has_slot || ((at = tli_scan_head(scanner, TLI_UNSIGNED, "a slot", at, end, &slot)) &&
                           tli_scan_name(scanner, slot) && (head->slot = (uint32_t)slot + 1)))
        return at;
    return NULL;
}

/* Returns where the fields start. A stencil may have met a limit in them already. */
static const uint8_t *read_start(const tli_schema *schema, const tli_scanner *scanner,
                                 const uint8_t *at, const uint8_t *end, tli_node_head *head)
{
    uint64_t items;
    uint64_t number;
    if ((size_t)(end - at) > schema->limits->node_size) {
        tli_fail_limit(scanner->error, "the node's size", "node_size", schema->limits->node_size);
        return NULL;
    }
    if (!(at = tli_scan_head(scanner, TLI_LIST, "a record", at, end, &items)) ||
        !(at = tli_scan_head(scanner, TLI_UNSIGNED, "a node's layout", at, end, &number)))
        return NULL;
    head->layout = number < schema->layouts.count ? schema->layouts.items[number] : NULL;
    if (!head->layout)
        tli_fail(scanner->error, TL_ERR_MALFORMED, "layout %" PRIu64 " is not declared", number);
    else if (items != TLI_NODE_ITEMS + head->layout->shape.field_count)
        tli_fail(scanner->error, TL_ERR_MALFORMED, "the node and its layout differ in field count");
    else if ((at = read_place(scanner, schema->limits, at, end, head)))
        return tli_scan_head(scanner, TLI_UNSIGNED, "a node's id", at, end, &head->id);
    return NULL;
}

/* Checks the fields one by one, and has the layout's stencil learn from them. Returns the name of
 * the field at fault, if one is. */
static const char *read_fields(const tli_decoder *decoder, tli_scanner *scanner,
                               const tli_layout *layout, const uint8_t *start, const uint8_t *end)
{
    size_t references = scanner->references.count;
    if (layout->runs && tli_stencil_match(scanner, layout->runs, start, end) == end)
        return NULL;
    bool learns = tli_schema_may_learn(decoder->schema, layout);
    const uint8_t *at = start;
    scanner->references.count = references;
    scanner->inline_heads = !learns;
    for (scanner->field = 0; scanner->field < layout->shape.field_count; scanner->field++)
        if (!(at = tli_scan_field(scanner, layout->shape.fields[scanner->field].type, at, end)))
            return layout->shape.fields[scanner->field].name;
    scanner->inline_heads = true;
    if (at != end)
        tli_fail(decoder->error, TL_ERR_MALFORMED, "bytes follow the node's last field");
    else if (learns && decoder->read_only)
        tli_fail(decoder->error, TL_ERR_MALFORMED, "the node is unlike those of its layout");
    else if (learns && !tli_failed(decoder->error))
        tli_schema_learn(decoder->schema, layout, start);
    return NULL;
}

static bool read_declaration(const tli_decoder *decoder, tli_batch *batch, const uint8_t *at,
                             const uint8_t *end)
{
    if (decoder->read_only)
        return tli_fail(decoder->error, TL_ERR_MALFORMED, "a declaration is out of place");
    tli_scope scope = {.error = decoder->error};
    batch->has_declarations = true;
    tli_record record;
    size_t externals = decoder->schema->externals.count;
    return tli_record_parse(&scope, TLI_MAX_NESTING, at, end, &record) &&
           tli_schema_declare(decoder->schema, &record) &&
           (decoder->schema->externals.count == externals ||
            TLI_PUSH(decoder->memory, &batch->external_places, (uint32_t)batch->heads.count));
}

static bool make_room(const tli_decoder *decoder, tli_batch *batch)
{
    return decoder->memory ? TLI_RESERVE(decoder->memory, &batch->heads, 2)
                           : tli_fail(decoder->error, TL_ERR_MEMORY, "no room for nodes");
}

static bool fail_in_node(tl_error *error, const tli_batch *batch, const tli_node_head *head,
                         const char *field)
{
    tli_error_set_node(error, batch->heads.count + 1, head->id,
                       head->layout ? head->layout->shape.class_name : "node", field);
    return false;
}

/* Returns its end; null on failure. */
static const uint8_t *read_record(const tli_decoder *decoder, tli_scanner *scanner,
                                  tli_batch *batch, const uint8_t *start)
{
    const uint8_t *base = batch->bytes.items;
    const uint8_t *at = start;
    const uint8_t *end = tli_record_open(scanner, &at, base + batch->bytes.count);
    if (!end || !tli_record_is_node(at, end))
        return end && read_declaration(decoder, batch, at, end) ? end : NULL;
    tli_node_head head = {.offset = (uint32_t)(start - base),
                          .size = (uint32_t)(end - start),
                          .references = (uint32_t)scanner->references.count};
    at = read_start(decoder->schema, scanner, at, end, &head);
    const char *field = at ? read_fields(decoder, scanner, head.layout, at, end) : NULL;
    if (!at || tli_failed(decoder->error) ||
        (batch->heads.count + 2 > batch->heads.capacity && !make_room(decoder, batch))) {
        /* Salvage shows the nodes before this one, and the last must not get its references. */
        scanner->references.count = head.references;
        fail_in_node(decoder->error, batch, &head, field);
        return NULL;
    }
    head.fields = (uint32_t)(at - base);
    batch->heads.items[batch->heads.count++] = head;
    return end;
}

/* Counts the entities, and checks that each node has a parent. */
static bool survey(const tli_decoder *decoder, tli_batch *batch)
{
    const tli_node_head *heads = batch->heads.items;

    uint32_t entities = 0;
    uint32_t most = UINT32_MAX;
    for (size_t i = 0; i < batch->heads.count; i++) {
        if (TLI_UNLIKELY(heads[i].depth > most) && !decoder->any_depths) {
            batch->heads.count = i;
            tli_fail_depth(decoder->error, heads[i].depth, most);
            return fail_in_node(decoder->error, batch, &heads[i], NULL);
        }
        most = heads[i].depth + 1;

        entities += heads[i].id != 0;
    }

    batch->entities = entities;
    return true;
}

bool tli_batch_decode(const tli_decoder *decoder, tli_batch *batch, size_t start)
{
    batch->heads.count = batch->references.count = 0;
    batch->external_places.count = batch->entities = 0;
    batch->has_declarations = false;
    batch->decoded = start;
    return (batch->heads.capacity || make_room(decoder, batch)) &&
           tli_batch_decode_more(decoder, batch);
}

bool tli_batch_decode_more(const tli_decoder *decoder, tli_batch *batch)
{
    tli_scanner scanner = {.error = decoder->error,
                           .nesting = decoder->schema->limits->nesting,
                           .names = &decoder->schema->names,
                           .references = batch->references,
                           .memory = decoder->memory,
                           .inline_heads = true};
    memset(batch->bytes.items + batch->bytes.count, TLI_BREAK_BYTE, TLI_SLACK);
    const uint8_t *end = batch->bytes.items + batch->bytes.count;
    const uint8_t *at = batch->bytes.items + batch->decoded;
    for (size_t left = decoder->patience ? decoder->patience : SIZE_MAX; at && at < end && left > 0;
         left--) {
        if (!decoder->schema->has_gaps)
            at = match_nodes(decoder, &scanner, batch, at);
        if (at < end)
            at = read_record(decoder, &scanner, batch, at);
    }
    batch->references = scanner.references;
    batch->heads.items[batch->heads.count] =
        (tli_node_head){.references = (uint32_t)batch->references.count};
    if (!at || tli_failed(decoder->error))
        return false;
    batch->decoded = (size_t)(at - batch->bytes.items);
    return at < end || survey(decoder, batch);
}

bool tli_batch_expand(tli_schema *schema, const tli_batch *batch)
{
    for (size_t i = 0; schema->has_long_names && i < batch->heads.count; i++) {
        const tli_node_head *head = &batch->heads.items[i];
        schema->expansion.spelt += head->layout->expansion;
        tli_expand_node(&schema->expansion, schema->names.items, &head->layout->shape, head->slot,
                        batch->bytes.items + head->fields);
    }
    return tli_check_expansion(&schema->expansion, schema->limits, schema->memory->error);
}

void tli_batch_release(tli_memory *memory, tli_batch *batch)
{
    TLI_ARRAY_RELEASE(memory, &batch->bytes);
    TLI_ARRAY_RELEASE(memory, &batch->heads);
    TLI_ARRAY_RELEASE(memory, &batch->references);
    TLI_ARRAY_RELEASE(memory, &batch->external_places);
}
