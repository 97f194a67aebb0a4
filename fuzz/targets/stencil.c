/* Stencils and the inline heads against libcbor, on a draft. Every head, and every chunk, gives the
 * same values or the same error either way. The buffers have no more room than is promised, so that
 * a sanitizer sees a reader stray. */
#include "format/batch.h"
#include "harness/alike.h"
#include "harness/reading.h"
#include "harness/samples.h"
#include "limits/forge.h"
#include "limits/rewrite.h"

static void check_writing(const tli_head *head)
{
    uint8_t written[TLI_LONGEST_HEAD];
    uint8_t encoded[TLI_LONGEST_HEAD];
    ptrdiff_t size = tli_head_write(written, head->major, head->argument) - written;
    REQUIRE(tli_head_encode(encoded, head->major, head->argument) - encoded == size &&
                memcmp(written, encoded, (size_t)size) == 0,
            "%" PRIu64 " is written differently", head->argument);
    for (size_t width = 8; width && head->argument <= tli_mask(width); width /= 2) {
        tli_head back;
        const uint8_t *end = tli_wide_write(written, TLI_UNSIGNED, head->argument, width);
        REQUIRE(!tli_head_decode(written, end, &back) && back.next == end &&
                    back.argument == head->argument,
                "%" PRIu64 " is written wrongly in %zu bytes", head->argument, width);
    }
}

static void check_heads(tl_bytes bytes)
{
    uint8_t *copy = memcpy(must_allocate(bytes.size + 8, 1), bytes.data, bytes.size);
    const uint8_t *end = copy + bytes.size;
    for (const uint8_t *at = copy; at < end;) {
        tli_head read = {0};
        tli_head decoded;
        bool valid = !tli_head_decode(at, end, &decoded) && !decoded.indefinite;
        REQUIRE(tli_head_read(at, end, &read) == valid, "only one reader refuses the head %02x",
                *at);
        REQUIRE(!valid || (read.major == decoded.major && read.argument == decoded.argument &&
                           read.next == decoded.next),
                "the head %02x is read differently", *at);
        if (valid && read.major <= TLI_TAG)
            check_writing(&read);
        at = valid ? read.next : at + 1;
    }
    free(copy);
}

typedef struct path {
    tl_error error;
    tli_memory memory;
    tli_schema schema;
    tli_batch batch;
    tli_decoder decoder;
} path;

static void path_open(path *way, const tl_limits *limits, bool stencils, bool any_depths)
{
    *way = (path){.schema = {.memory = &way->memory,
                             .limits = limits,
                             .stencil_size = stencils ? 0 : UINT32_MAX},
                  .decoder = {.schema = &way->schema,
                              .error = &way->error,
                              .memory = &way->memory,
                              .any_depths = any_depths}};
    tli_memory_init(&way->memory, NULL, UINT64_MAX, &way->error);
}

static void path_close(path *way)
{
    tli_batch_release(&way->memory, &way->batch);
    tli_schema_release(&way->schema);
}

static bool path_decode(path *way, const uint8_t *records, size_t size)
{
    tli_bytes *bytes = &way->batch.bytes;
    TLI_ARRAY_RELEASE(&way->memory, bytes);
    *bytes = (tli_bytes){tli_allocate(&way->memory, size + TLI_SLACK), size, size + TLI_SLACK};
    REQUIRE(bytes->items, "%s", way->error.message);
    memcpy(bytes->items, records, size);
    return tli_batch_decode(&way->decoder, &way->batch, 0);
}

static bool same_head(const tli_node_head *a, const tli_node_head *b)
{
    return a->layout->number == b->layout->number && a->id == b->id && a->offset == b->offset &&
           a->size == b->size && a->depth == b->depth && a->fields == b->fields &&
           a->references == b->references && a->slot == b->slot;
}

static void require_same_references(const tli_references *a, const tli_references *b)
{
    REQUIRE(a->count == b->count, "the counts of references differ");
    for (size_t i = 0; i < a->count; i++)
        REQUIRE(a->items[i].id == b->items[i].id && a->items[i].field == b->items[i].field &&
                    a->items[i].type == b->items[i].type,
                "reference %zu differs", i);
}

static void require_same_batch(const tli_batch *a, const tli_batch *b)
{
    REQUIRE(a->heads.count == b->heads.count && a->entities == b->entities, "the counts differ");
    for (size_t i = 0; i < a->heads.count; i++)
        REQUIRE(same_head(&a->heads.items[i], &b->heads.items[i]), "node %zu differs", i);
    require_same_references(&a->references, &b->references);
}

/* Every node matches its stencil, whatever that has learnt since, and libcbor accepts it too. */
static void check_nodes(path *way)
{
    const tli_batch *batch = &way->batch;
    tli_scanner plain = {.error = &way->error,
                         .nesting = way->schema.limits->nesting,
                         .names = &way->schema.names,
                         .memory = &way->memory};
    tli_scanner matcher = plain;
    for (const tli_node_head *head = batch->heads.items;
         head < batch->heads.items + batch->heads.count; head++) {
        const uint8_t *first = batch->bytes.items + head->fields;
        const uint8_t *end = batch->bytes.items + head->offset + head->size;
        const uint8_t *at = first;
        for (plain.field = 0; at && plain.field < head->layout->shape.field_count; plain.field++)
            at = tli_scan_field(&plain, head->layout->shape.fields[plain.field].type, at, end);
        REQUIRE(at == end, "libcbor refuses a node: %s", way->error.message);
        REQUIRE(!head->layout->runs ||
                    tli_stencil_match(&matcher, head->layout->runs, first, end) == end,
                "a stencil has forgotten a node");
    }
    require_same_references(&batch->references, &plain.references);
    TLI_ARRAY_RELEASE(&way->memory, &plain.references);
    TLI_ARRAY_RELEASE(&way->memory, &matcher.references);
}

/* Takes the items of one chunk off `items`, and gives them as records. */
static size_t next_chunk(tl_bytes *items, uint8_t *records)
{
    const uint8_t *at = items->data;
    const uint8_t *end = at + items->size;
    uint8_t *to = records;
    while (at < end && *at != DRAFT_END_CHUNK) {
        bool verbatim = *at == DRAFT_VERBATIM;
        at += verbatim;
        size_t size = (size_t)(end - at);
        if (!verbatim) {
            size = first_item_size((tl_bytes){at, size});
            to = tli_length_write(to, size);
        }
        to = (uint8_t *)memcpy(to, at, size) + size;
        at += size;
    }
    at += at < end;
    *items = (tl_bytes){at, (size_t)(end - at)};
    return (size_t)(to - records);
}

static void check_chunks(tl_bytes items, rng *choices)
{
    bool any_depths = rng_chance(choices, 20);
    tl_limits given = limits_pick(choices);
    tl_limits limits = tli_limits(&given, &(tl_error){0});
    path matched;
    path scanned;
    path_open(&matched, &limits, true, any_depths);
    path_open(&scanned, &limits, false, any_depths);
    uint8_t *records = must_allocate(3 * items.size + TLI_LONGEST_HEAD, 1);
    while (items.size > 0 && !tli_failed(&matched.error)) {
        size_t size = next_chunk(&items, records);
        bool decoded = path_decode(&matched, records, size);
        REQUIRE(path_decode(&scanned, records, size) == decoded,
                "only one path refuses a chunk: %s%s", matched.error.message,
                scanned.error.message);
        require_same_error(&matched.error, &scanned.error, "the two paths");
        if (decoded) {
            require_same_batch(&matched.batch, &scanned.batch);
            check_nodes(&matched);
        }
    }
    free(records);
    path_close(&matched);
    path_close(&scanned);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    draft input = draft_parse(data, size);
    const uint8_t *start = input.items.data;
    check_heads(input.items);
    /* A chunk does not take the header that a seed starts with. */
    size_t header = forge_is_kind(input.items, "header") ? first_item_size(input.items) : 0;
    check_chunks((tl_bytes){start + header, input.items.size - header}, &input.choices);
    return 0;
}

void fuzz_seeds(seed_sink *emit)
{
    sample_drafts(emit, 0);
    tl_buffer alike = alike_save();
    for (widths style = WIDTHS_AS_SAVED; style < WIDTHS_COUNT; style++)
        draft_emit(emit, 0, style % 2 ? 7 : 0, rewrite_save(alike, style, 1));
    tl_buffer_release(&alike);
}
