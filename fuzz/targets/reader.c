/* The pull reader and the layers that need no classes, on a draft. Every value that is given can be
 * read, and the outcome is the same however the bytes arrive. What the reader accepts, the writer
 * copies without changing its meaning, and the writer's checks agree with the verifier's. */
#include "harness/numbers.h"
#include "harness/reading.h"
#include "harness/samples.h"

typedef enum mode {
    MODE_DELIVERY,
    MODE_COPY,
    MODE_SKIP,
    MODE_PENDING,
    MODE_CONVERT,
    MODE_COUNT
} mode;

static tl_reader *open_file(tl_bytes file, const tl_allocator *allocator)
{
    return tl_reader_open_source(&(tl_source){.data = file.data, .size = file.size},
                                 &(tl_read_options){.allocator = allocator});
}

static void check_delivery(tl_bytes file, rng *choices)
{
    tl_limits limits = limits_pick(choices);
    reading whole = read_save(file, &limits, (delivery){0});
    reading pieces = read_save(file, &limits, delivery_pick(choices));
    require_same_content(&whole, &pieces, "short reads and jobs");
}

static bool copy_save(tl_bytes file, bool unchecked, tl_buffer *copy, tl_error *error)
{
    tl_reader *reader = open_file(file, NULL);
    tl_reader_thumbnail(reader);
    tl_writer *writer = tl_writer_open_sink(
        &(tl_sink){.buffer = copy},
        &(tl_write_options){.header = tl_reader_header(reader), .unchecked = unchecked});
    for (const tl_node *node; tl_reader_next(reader, &node);)
        tl_writer_copy_node(writer, node, node->depth);
    const uint64_t *ids;
    for (size_t count = tl_reader_externals(reader, &ids), i = 0; i < count; i++)
        tl_writer_add_external(writer, ids[i]);
    tl_reader_close(reader, NULL);
    return tl_writer_commit(writer, error);
}

static void check_copy(tl_bytes file, const reading *original)
{
    tl_buffer copy = {0};
    tl_error refusal;
    tl_error fault;
    bool checked = copy_save(file, false, &copy, &refusal);
    REQUIRE(checked || copy_save(file, true, &copy, &fault), "no copy: %s", fault.message);
    reading copied = read_save(bytes_of(copy), NULL, (delivery){0});
    require_same_content(original, &copied, "a copy");
    REQUIRE(verify_save(bytes_of(copy), &fault) == checked,
            "the writer and the verifier disagree:\n  %s\n  %s", refusal.message, fault.message);
    require_clear_error(&refusal);
    require_clear_error(&fault);
    tl_buffer_release(&copy);
}

static void check_skip(tl_bytes file, const reading *original)
{
    tl_reader *reader = open_file(file, NULL);
    uint64_t roots = 0;
    for (const tl_node *node; tl_reader_next(reader, &node); roots++) {
        REQUIRE(node->depth == 0, "a descendant was not skipped");
        tl_reader_skip(reader);
    }
    tl_error error;
    tl_reader_close(reader, &error);
    require_same_error(&original->error, &error, "skipping");
    REQUIRE(roots == original->root_count, "a root was skipped");
}

/* The digest of each node, by number. */
static uint64_t *digest_each(tl_bytes file, const reading *original)
{
    uint64_t *digests = must_allocate((size_t)original->node_count + 1, sizeof *digests);
    tl_reader *reader = open_file(file, NULL);
    for (const tl_node *node; tl_reader_next(reader, &node);)
        digests[node->number] = digest_node(node);
    tl_reader_close(reader, NULL);
    return digests;
}

static void require_needs_ready(const tl_pending *pending, const tl_node *node)
{
    const tl_reference *references;
    tl_object object;
    for (size_t count = tl_node_references(node, &references), i = 0; i < count; i++)
        REQUIRE(references[i].type != TL_TYPE_NEED ||
                    tl_pending_find(pending, references[i].id, &object),
                "node %" PRIu64 " came before its need", node->number);
}

static void answer_external(tl_pending *pending, rng *choices)
{
    uint64_t id;
    REQUIRE(tl_pending_awaited(pending, &id, 1) > 0, "the queue waits for nothing");
    if (rng_chance(choices, 50))
        tl_pending_decline(pending, id);
    else
        tl_pending_provide(pending, id, 0);
}

/* Held or not, each node comes once, as it was saved, and after its needs. */
static void check_pending(tl_bytes file, const reading *original, rng *choices)
{
    uint64_t *digests = digest_each(file, original);
    counting_allocator counter;
    tl_reader *reader = open_file(file, counting_allocator_init(&counter));
    tl_pending *pending = tl_pending_open(reader, NULL);
    uint64_t skipped = rng_below(choices, 16);
    uint64_t given = 0;
    while (tl_pending_status(pending) > TL_OK) {
        const tl_node *node;
        if (tl_pending_next(pending, &node)) {
            REQUIRE(node->number <= original->node_count &&
                        digests[node->number] == digest_node(node),
                    "node %" PRIu64 " came twice, or changed", node->number);
            digests[node->number] = 0;
            given++;
            require_needs_ready(pending, node);
            if (node->number == skipped)
                tl_pending_skip(pending);
        } else if (tl_pending_status(pending) == TL_WAITING) {
            answer_external(pending, choices);
        }
    }
    tl_error error;
    bool complete = tl_pending_close(pending, &error);
    REQUIRE(!complete ||
                (original->error.status == TL_OK && (skipped || given == original->node_count)),
            "the queue ended before the file");
    tl_reader_close(reader, NULL);
    require_clear_error(&error);
    require_thrift(&counter, file.size);
    free(digests);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    draft input = draft_parse(data, size);
    tl_buffer save = draft_forge(input.items);
    tl_bytes file = bytes_of(save);
    mode chosen = (mode)rng_below(&input.choices, MODE_COUNT);
    if (chosen == MODE_DELIVERY) {
        check_delivery(file, &input.choices);
    } else if (chosen == MODE_CONVERT) {
        check_conversions(file, &input.choices);
    } else {
        reading original = read_save(file, NULL, (delivery){0});
        if (chosen == MODE_SKIP)
            check_skip(file, &original);
        else if (chosen == MODE_PENDING)
            check_pending(file, &original, &input.choices);
        else if (original.error.status == TL_OK)
            check_copy(file, &original);
    }
    tl_buffer_release(&save);
    return 0;
}

void fuzz_seeds(seed_sink *emit)
{
    for (mode each = 0; each < MODE_COUNT; each++)
        sample_drafts(emit, (uint8_t)each);
}
