/* The inline fast path against libcbor's, on a draft. Every head, and every chunk, gives the same
 * values or the same error on both. The buffers have no more room than is promised to the fast
 * path, so that a sanitizer sees it stray. */
#include "format/batch.h"
#include "harness/reading.h"
#include "harness/samples.h"
#include "limits/forge.h"

static void check_writing(const tli_head *token)
{
    uint8_t fast[TLI_LONGEST_HEAD];
    uint8_t general[TLI_LONGEST_HEAD];
    if (token->major > TLI_TAG || token->indefinite)
        return;
    ptrdiff_t size = tli_head_write(fast, token->major, token->argument) - fast;
    REQUIRE(tli_head_write_general(general, token->major, token->argument) - general == size &&
                memcmp(fast, general, (size_t)size) == 0,
            "%" PRIu64 " is written differently", token->argument);
}

static void check_heads(const uint8_t *at, const uint8_t *end)
{
    while (at < end) {
        tli_head fast;
        tli_head general;
        const char *problem = tli_head_read(at, end, &fast);
        REQUIRE(problem == tli_head_decode(at, end, &general),
                "only one path refuses the head %02x", *at);
        if (problem) {
            at++;
            continue;
        }
        REQUIRE(fast.major == general.major && fast.argument == general.argument &&
                    fast.next == general.next && fast.indefinite == general.indefinite,
                "the head %02x is read differently", *at);
        check_writing(&fast);
        at = fast.next;
    }
}

typedef struct path {
    tl_error error;
    tli_memory memory;
    tli_schema schema;
    tli_batch batch;
    tli_decoder decoder;
} path;

static void path_open(path *way, const tl_limits *limits, bool general, bool any_depths)
{
    *way = (path){.schema = {.memory = &way->memory, .limits = limits},
                  .decoder = {.schema = &way->schema,
                              .error = &way->error,
                              .memory = &way->memory,
                              .general = general,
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
           a->size == b->size && a->depth == b->depth && a->cells == b->cells &&
           a->references == b->references && a->slot == b->slot && a->has_absent == b->has_absent;
}

static void require_same_batch(const tli_batch *a, const tli_batch *b)
{
    REQUIRE(a->heads.count == b->heads.count && a->cells.count == b->cells.count &&
                a->references.count == b->references.count && a->deepest == b->deepest &&
                a->entities == b->entities,
            "the counts differ");
    for (size_t i = 0; i < a->heads.count; i++)
        REQUIRE(same_head(&a->heads.items[i], &b->heads.items[i]), "node %zu differs", i);
    for (size_t i = 0; i < a->cells.count; i++)
        REQUIRE(a->cells.items[i] == b->cells.items[i], "value %zu differs", i);
    for (size_t i = 0; i < a->references.count; i++) {
        const tl_reference *first = &a->references.items[i];
        const tl_reference *second = &b->references.items[i];
        REQUIRE(first->id == second->id && first->field == second->field &&
                    first->type == second->type,
                "reference %zu differs", i);
    }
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
            size = draft_item_size((tl_bytes){at, size});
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
    path fast;
    path general;
    path_open(&fast, &limits, false, any_depths);
    path_open(&general, &limits, true, any_depths);
    uint8_t *records = must_allocate(3 * items.size + TLI_LONGEST_HEAD, 1);
    while (items.size > 0 && !tli_failed(&fast.error)) {
        size_t size = next_chunk(&items, records);
        bool decoded = path_decode(&fast, records, size);
        REQUIRE(path_decode(&general, records, size) == decoded,
                "only one path refuses a chunk: %s%s", fast.error.message, general.error.message);
        require_same_error(&fast.error, &general.error, "the two paths");
        if (decoded)
            require_same_batch(&fast.batch, &general.batch);
    }
    free(records);
    path_close(&fast);
    path_close(&general);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    draft input = draft_parse(data, size);
    const uint8_t *start = input.items.data;
    check_heads(start, data + size);
    /* A chunk does not take the header that a seed starts with. */
    size_t header = forge_is_kind(input.items, "header") ? draft_item_size(input.items) : 0;
    check_chunks((tl_bytes){start + header, input.items.size - header}, &input.choices);
    return 0;
}

void fuzz_seeds(seed_sink *emit)
{
    sample_drafts(emit, 0);
}
