#include "salvage/node_pass.h"

#include "format/node.h"

enum {
    NODES_AT_ONCE = 16384
};

typedef struct node_pass {
    tli_intact_frames *intact;
    tli_salvage *salvage;
    const tli_pass_callbacks *callbacks;
    tli_schema schema;
    tli_batch batch;
    tli_node node;
    size_t externals_given;
    uint64_t passed;  /* The number of the last node, read or lost. */
    tli_gap open_gap; /* Nodes in a row that cannot be decoded, if its cause is set. */
} node_pass;

static bool is_ok(const node_pass *pass)
{
    return !tli_failed(&pass->salvage->error);
}

/* ---- Gaps ---- */

static void report_open_gap(node_pass *pass)
{
    tli_gap *gap = &pass->open_gap;
    if (!tli_failed(&gap->cause))
        return;
    gap->last = pass->passed;
    if (gap->loss == TL_LOSS_NODES && gap->last > gap->cause.node)
        tli_error_prepend(
            &gap->cause, "nodes %" PRIu64 " to %" PRIu64 " are lost: ", gap->cause.node, gap->last);
    else if (gap->loss == TL_LOSS_NODES)
        tli_error_prepend(&gap->cause, "node %" PRIu64 " is lost: ", gap->cause.node);
    if (pass->callbacks->gap)
        pass->callbacks->gap(pass->callbacks->user, gap);
    gap->cause.status = TL_OK;
}

static void begin_gap(node_pass *pass, tl_loss loss, const tl_error *cause, uint64_t offset)
{
    report_open_gap(pass);
    pass->open_gap = (tli_gap){.loss = loss, .cause = *cause};
    pass->open_gap.cause.offset = offset;
    pass->open_gap.cause.node = pass->passed + 1;
}

/* Chunks that held declarations alone leave no gap. */
static void skip_missing_chunks(node_pass *pass, const tli_chunk *chunk, uint64_t offset)
{
    static const tl_error cause = {.status = TL_ERR_DAMAGED,
                                   .message = "the chunk is damaged or missing"};
    if (chunk->head.nodes_before <= pass->passed)
        return;
    begin_gap(pass, TL_LOSS_NODES, &cause, offset);
    pass->passed = chunk->head.nodes_before;
    report_open_gap(pass);
}

/* A node's depth is its second item, which can be read without its layout. */
static bool is_root(const uint8_t *at, const uint8_t *end)
{
    tli_head list;
    tli_head layout;
    tli_head depth;
    return !tli_head_decode(at, end, &list) && !tli_head_decode(list.next, end, &layout) &&
           !tli_head_decode(layout.next, end, &depth) && list.major == TLI_LIST &&
           layout.major == TLI_UNSIGNED && depth.major == TLI_UNSIGNED && depth.argument == 0;
}

/* Passes the first node from `start` on, which cannot be decoded, and returns its end. If the fault
 * is not a node's, the rest of the chunk goes, and the next chunk tells how many nodes that was. */
static size_t skip_bad_node(node_pass *pass, const tli_chunk *chunk, size_t start, tl_error *damage)
{
    const tli_bytes *content = &pass->batch.bytes;
    tli_scanner scanner = {.error = damage};
    const uint8_t *item;
    const uint8_t *end = content->items + start;
    do {
        item = end;
        end =
            damage->node ? tli_record_open(&scanner, &item, content->items + content->count) : NULL;
    } while (end && !tli_record_is_node(item, end));
    if (!end) {
        tli_error_prepend(damage, "the rest of a chunk cannot be read: ");
        begin_gap(pass, TL_LOSS_BYTES, damage, chunk->offset);
        report_open_gap(pass);
        return content->count;
    }
    if (!tli_failed(&pass->open_gap.cause)) {
        begin_gap(pass, TL_LOSS_NODES, damage, chunk->offset);
        pass->open_gap.begins_tree = is_root(item, end);
    }
    pass->passed++;
    return (size_t)(end - content->items);
}

/* ---- Nodes ---- */

static void give_nodes(node_pass *pass)
{
    const tli_pass_callbacks *callbacks = pass->callbacks;
    const tli_batch *batch = &pass->batch;
    while (callbacks->external && pass->externals_given < pass->schema.externals.count)
        callbacks->external(callbacks->user, pass->schema.externals.items[pass->externals_given++]);
    if (batch->heads.count == 0 || !tli_node_reserve(&pass->node, &pass->schema) ||
        !tli_batch_expand(&pass->schema, batch))
        return;
    report_open_gap(pass);
    for (size_t i = 0; i < batch->heads.count && is_ok(pass); i++)
        callbacks->node(callbacks->user,
                        tli_node_show(&pass->node, batch, &batch->heads.items[i], ++pass->passed));
}

static void read_chunk(node_pass *pass, const tli_chunk *chunk)
{
    tli_salvage *salvage = pass->salvage;
    tli_batch *batch = &pass->batch;
    tli_decoder decoder = {.schema = &pass->schema,
                           .error = &salvage->error,
                           .memory = &salvage->memory,
                           .any_depths = true,
                           .patience = NODES_AT_ONCE};
    if (!tli_intact_frames_read(pass->intact, chunk, &batch->bytes))
        return;
    for (size_t start = TLI_CHUNK_HEAD_SIZE; start < batch->bytes.count && is_ok(pass);) {
        tl_error damage;
        bool whole = tli_batch_decode(&decoder, batch, start);
        if (!whole && !tli_salvage_catch_damage(salvage, &damage))
            return;
        give_nodes(pass);
        if (whole) {
            start = batch->decoded;
            continue;
        }
        if (batch->heads.count > 0) {
            const tli_node_head *last = &batch->heads.items[batch->heads.count - 1];
            start = (size_t)last->offset + last->size;
        }
        start = skip_bad_node(pass, chunk, start, &damage);
    }
}

/* The end record makes up for chunks that declared layouts and are lost. */
static void declare_from_end(node_pass *pass, const tli_chunk *chunk)
{
    tli_salvage *salvage = pass->salvage;
    tli_end end;
    if (!tli_intact_frames_read(pass->intact, chunk, &pass->batch.bytes) ||
        !tli_chunk_is_end(&pass->batch.bytes, &end))
        return;
    tli_scope scope = {.error = &salvage->error};
    const uint8_t *at = end.declarations.data;
    const uint8_t *stop = at + end.declarations.size;
    while (at < stop && is_ok(pass)) {
        const uint8_t *next = tli_item_end(at);
        tli_record record;
        tl_error damage;
        if (!tli_record_parse(&scope, TLI_MAX_NESTING, at, next, &record) ||
            !tli_schema_declare(&pass->schema, &record))
            (void)tli_salvage_catch_damage(salvage, &damage);
        at = next;
    }
    give_nodes(pass);
}

static void read_chunks(node_pass *pass, const tli_chunk *chunks, size_t count)
{
    static const tl_error cut = {.status = TL_ERR_TRUNCATED,
                                 .message =
                                     "the end of the file is lost, with whatever nodes it held"};
    const tli_chunk *end = tli_intact_frames_end(pass->intact);
    if (end)
        declare_from_end(pass, end);
    uint64_t offset = 0;
    for (size_t i = 0; i < count && is_ok(pass); i++) {
        skip_missing_chunks(pass, &chunks[i], offset);
        if (!chunks[i].is_end)
            read_chunk(pass, &chunks[i]);
        offset = chunks[i].offset + chunks[i].size;
    }
    if (!end)
        begin_gap(pass, TL_LOSS_END, &cut, offset);
    report_open_gap(pass);
    if (pass->callbacks->end)
        pass->callbacks->end(pass->callbacks->user);
}

/* Each declaration took at least a byte of the file. The rest allows for bytes that were cut out.
 * Without a bound, one high number would make a small file take megabytes. */
static uint64_t highest_number(const tli_chunks *chunks)
{
    enum {
        IN_ANY_FILE = 16384,
        FOR_EACH_BYTE = 8
    };
    uint64_t size = 0;
    for (size_t i = 0; i < chunks->count; i++)
        size = TLI_MAX(size, chunks->items[i].offset + chunks->items[i].size);
    return IN_ANY_FILE + FOR_EACH_BYTE * size;
}

bool tli_node_pass_run(tli_intact_frames *intact, const tli_pass_callbacks *callbacks)
{
    tli_salvage *salvage = intact->salvage;
    node_pass pass = {.intact = intact,
                      .salvage = salvage,
                      .callbacks = callbacks,
                      .schema = {.memory = &salvage->memory,
                                 .limits = &salvage->limits,
                                 .has_gaps = true,
                                 .highest_number = highest_number(&intact->chunks)}};
    tli_node_init(&pass.node, &pass.schema, &salvage->error);
    read_chunks(&pass, intact->chunks.items, intact->chunks.count);
    tli_node_release(&pass.node, &salvage->memory);
    tli_batch_release(&salvage->memory, &pass.batch);
    tli_schema_release(&pass.schema);
    return is_ok(&pass);
}
