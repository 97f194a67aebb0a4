#include "format/batch.h"

bool tli_fail_depth(tl_error *error, uint32_t depth, uint32_t most)
{
    return tli_fail(error, TL_ERR_MALFORMED,
                    "depth %" PRIu32 " has no parent: at most %" PRIu32 " can come here", depth,
                    most);
}

/* Has the scanner word what is wrong with a head that is not the one expected. */
static TLI_NOINLINE bool bad_head(const tli_scanner *scanner, tli_major major, const char *what,
                                  const uint8_t *at, const uint8_t *end)
{
    tli_scan_head(scanner, major, what, at, end, &(uint64_t){0});
    return false;
}

TLI_INLINE bool read_head(const tli_scanner *scanner, tli_major major, const char *what,
                          const uint8_t **at, const uint8_t *end, uint64_t *argument)
{
    const uint8_t *start = *at;
    *argument = 0;
    if (TLI_LIKELY(tli_is_major(*start, major))) {
        *argument = tli_argument_read(at);
        if (TLI_LIKELY(*at <= end))
            return true;
    }
    return bad_head(scanner, major, what, start, end);
}

/* A depth, or a list of a depth and a slot. */
TLI_INLINE bool read_place(const tli_scanner *scanner, const tl_limits *limits, const uint8_t **at,
                           const uint8_t *end, tli_node_head *head)
{
    uint64_t number;
    bool has_slot = **at >> 5 == TLI_LIST;
    if (has_slot &&
        (!read_head(scanner, TLI_LIST, "a node's place", at, end, &number) || number != 2))
        return tli_fail(scanner->error, TL_ERR_MALFORMED,
                        "a node's place is not a depth and a slot");
    if (!read_head(scanner, TLI_UNSIGNED, "a node's depth", at, end, &number))
        return false;
    if (TLI_UNLIKELY(number > limits->depth))
        return tli_fail_limit(scanner->error, "a node's depth", "depth", limits->depth);
    head->depth = (uint32_t)number;
    if (has_slot && !(read_head(scanner, TLI_UNSIGNED, "a slot", at, end, &number) &&
                      tli_scan_name(scanner, number)))
        return false;
    head->slot = has_slot ? (uint32_t)number + 1 : 0;
    return true;
}

/* Checks the fields one by one, and has the layout's stencil learn from them. */
static TLI_NOINLINE const uint8_t *scan_fields(const tli_decoder *decoder, tli_scanner *scanner,
                                               const tli_layout *layout, const uint8_t *start,
                                               const uint8_t *end)
{
    bool learns = tli_schema_may_learn(decoder->schema, layout) && !decoder->read_only;
    const uint8_t *at = start;
    scanner->inline_heads = !learns;
    for (uint32_t i = 0; at && i < layout->shape.field_count; i++) {
        scanner->field = i;
        at = tli_scan_field(scanner, layout->shape.fields[i].type, at, end);
    }
    scanner->inline_heads = true;
    if (at != end)
        return at;
    scanner->field = UINT32_MAX;
    if (learns)
        tli_schema_learn(decoder->schema, layout, start);
    else if (tli_schema_may_learn(decoder->schema, layout))
        tli_fail(decoder->error, TL_ERR_MALFORMED, "the node is unlike those of its layout");
    return tli_failed(decoder->error) ? NULL : end;
}

/* Reads on from the end of the list's head. */
TLI_INLINE bool read_node(const tli_decoder *decoder, tli_scanner *scanner, const uint8_t *base,
                          uint64_t items, const uint8_t *at, const uint8_t *end,
                          tli_node_head *head)
{
    const tli_schema *schema = decoder->schema;
    uint64_t number;
    if (!read_head(scanner, TLI_UNSIGNED, "a node's layout", &at, end, &number))
        return false;
    const tli_layout *layout =
        number < schema->layouts.count ? schema->layouts.items[number] : NULL;
    head->layout = layout;
    if (TLI_UNLIKELY(!layout))
        return tli_fail(decoder->error, TL_ERR_MALFORMED, "layout %" PRIu64 " is not declared",
                        number);
    if (TLI_UNLIKELY(items != TLI_NODE_ITEMS + layout->shape.field_count))
        return tli_fail(decoder->error, TL_ERR_MALFORMED,
                        "the node and its layout differ in field count");
    if (!read_place(scanner, schema->limits, &at, end, head) ||
        !read_head(scanner, TLI_UNSIGNED, "a node's id", &at, end, &number))
        return false;
    head->id = number;
    head->fields = (uint32_t)(at - base);
    if (TLI_LIKELY(layout->runs && tli_stencil_match(scanner, layout->runs, at, end) == end))
        return true;
    scanner->references.count = head->references;
    if (tli_failed(decoder->error) || !(at = scan_fields(decoder, scanner, layout, at, end)))
        return false;
    scanner->field = UINT32_MAX;
    return at == end ||
           tli_fail(decoder->error, TL_ERR_MALFORMED, "bytes follow the node's last field");
}

static bool read_declaration(const tli_decoder *decoder, tli_batch *batch, size_t nodes,
                             const uint8_t *at, const uint8_t *end)
{
    if (decoder->read_only)
        return tli_fail(decoder->error, TL_ERR_MALFORMED, "a declaration is out of place");
    tli_scope scope = {.error = decoder->error};
    tli_record record;
    size_t externals = decoder->schema->externals.count;
    return tli_record_parse(&scope, TLI_MAX_NESTING, at, end, &record) &&
           tli_schema_declare(decoder->schema, &record) &&
           (decoder->schema->externals.count == externals ||
            TLI_PUSH(decoder->memory, &batch->external_places, (uint32_t)nodes));
}

static bool make_room(const tli_decoder *decoder, tli_batch *batch)
{
    return decoder->memory ? TLI_RESERVE(decoder->memory, &batch->heads, 2)
                           : tli_fail(decoder->error, TL_ERR_MEMORY, "no room for nodes");
}

static void fail_in_node(tli_scanner *scanner, const tli_node_head *head, size_t index)
{
    const tl_layout *shape = head->layout ? &head->layout->shape : NULL;
    bool in_field = shape && head->fields && scanner->field < shape->field_count;
    tli_error_set_node(scanner->error, index + 1, head->id, shape ? shape->class_name : "node",
                       in_field ? shape->fields[scanner->field].name : NULL);
    /* Salvage shows the nodes before this one, and the last must not get its references. */
    scanner->references.count = head->references;
}

static void read_records(const tli_decoder *decoder, tli_scanner *scanner, tli_batch *batch,
                         const uint8_t *start)
{
    const uint8_t *const base = batch->bytes.items;
    const uint8_t *const last = base + batch->bytes.count;
    const uint64_t node_size = decoder->schema->limits->node_size;
    uint32_t most_depth = UINT32_MAX;
    for (const uint8_t *end; start < last; start = end) {
        const uint8_t *item = start + 2;
        if (TLI_LIKELY(*start == 24 && start[1] <= last - item))
            end = item + start[1];
        else if (!(item = start, end = tli_record_open(scanner, &item, last)))
            return;
        size_t count = batch->heads.count;
        if (TLI_UNLIKELY(count + 2 > batch->heads.capacity) && !make_room(decoder, batch))
            return;
        tli_node_head *head = &batch->heads.items[count];
        *head = (tli_node_head){.offset = (uint32_t)(start - base),
                                .size = (uint32_t)(end - start),
                                .references = (uint32_t)scanner->references.count};
        const uint8_t *at = item;
        uint64_t items;
        bool good = read_head(scanner, TLI_LIST, "a record", &at, end, &items);
        if (TLI_UNLIKELY(good && *at >> 5 == TLI_TEXT && !tli_record_is_node(item, end))) {
            if (!read_declaration(decoder, batch, count, item, end))
                return;
            continue;
        }
        if (TLI_UNLIKELY((size_t)(end - item) > node_size))
            good = tli_fail_limit(decoder->error, "the node's size", "node_size", node_size);
        good = good && read_node(decoder, scanner, base, items, at, end, head);
        if (TLI_UNLIKELY(good && head->depth > most_depth) && !decoder->any_depths) {
            scanner->field = UINT32_MAX;
            good = tli_fail_depth(decoder->error, head->depth, most_depth);
        }
        if (TLI_UNLIKELY(!good)) {
            fail_in_node(scanner, head, count);
            return;
        }
        most_depth = head->depth + 1;
        batch->deepest = TLI_MAX(batch->deepest, head->depth);
        batch->entities += head->id != 0;
        batch->heads.count = count + 1;
    }
}

bool tli_batch_decode(const tli_decoder *decoder, tli_batch *batch, size_t start)
{
    batch->heads.count = batch->references.count = 0;
    batch->external_places.count = batch->deepest = batch->entities = 0;
    if (!batch->heads.capacity && !make_room(decoder, batch))
        return false;
    tli_scanner scanner = {.error = decoder->error,
                           .nesting = decoder->schema->limits->nesting,
                           .names = &decoder->schema->names,
                           .references = batch->references,
                           .memory = decoder->memory,
                           .inline_heads = true};
    memset(batch->bytes.items + batch->bytes.count, TLI_BREAK_BYTE, TLI_SLACK);
    read_records(decoder, &scanner, batch, batch->bytes.items + start);
    batch->references = scanner.references;
    batch->heads.items[batch->heads.count] =
        (tli_node_head){.references = (uint32_t)batch->references.count};
    return !tli_failed(decoder->error);
}

void tli_batch_release(tli_memory *memory, tli_batch *batch)
{
    TLI_ARRAY_RELEASE(memory, &batch->bytes);
    TLI_ARRAY_RELEASE(memory, &batch->heads);
    TLI_ARRAY_RELEASE(memory, &batch->references);
    TLI_ARRAY_RELEASE(memory, &batch->external_places);
}
