#include "salvage/node_pass.h"

#include "format/node.h"

typedef struct walk {
    tli_remains *remains;
    tli_rescue *rescue;
    const tli_visitor *visitor;
    tli_schema schema;
    tli_batch batch;
    tli_node node;
    size_t externals_told;
    uint64_t passed;  /* The number of the last node, read or lost. */
    tli_hole pending; /* Nodes in a row that cannot be decoded, if its cause is set. */
} walk;

static bool is_going(const walk *pass)
{
    return !tli_failed(&pass->rescue->error);
}

/* ---- Holes ---- */

static void tell_of_pending_hole(walk *pass)
{
    tli_hole *hole = &pass->pending;
    if (!tli_failed(&hole->cause))
        return;
    hole->last = pass->passed;
    if (hole->loss == TL_LOSS_NODES && hole->last > hole->cause.node)
        tli_error_prepend(&hole->cause,
                          "nodes %" PRIu64 " to %" PRIu64 " are lost: ", hole->cause.node,
                          hole->last);
    else if (hole->loss == TL_LOSS_NODES)
        tli_error_prepend(&hole->cause, "node %" PRIu64 " is lost: ", hole->cause.node);
    if (pass->visitor->hole)
        pass->visitor->hole(pass->visitor->user, hole);
    hole->cause.status = TL_OK;
}

static void begin_hole(walk *pass, tl_loss loss, const tl_error *cause, uint64_t offset)
{
    tell_of_pending_hole(pass);
    pass->pending = (tli_hole){.loss = loss, .cause = *cause};
    pass->pending.cause.offset = offset;
    pass->pending.cause.node = pass->passed + 1;
}

/* Chunks that held declarations alone leave no hole. */
static void pass_missing_chunks(walk *pass, const tli_chunk *chunk, uint64_t offset)
{
    static const tl_error cause = {.status = TL_ERR_DAMAGED,
                                   .message = "the chunk is damaged or missing"};
    if (chunk->head.nodes_before <= pass->passed)
        return;
    begin_hole(pass, TL_LOSS_NODES, &cause, offset);
    pass->passed = chunk->head.nodes_before;
    tell_of_pending_hole(pass);
}

/* A node's depth is its second item, which can be read without its layout. */
static bool is_root(const uint8_t *at, const uint8_t *end)
{
    tli_head list;
    tli_head layout;
    tli_head depth;
    return !tli_head_read(at, end, &list) && !tli_head_read(list.next, end, &layout) &&
           !tli_head_read(layout.next, end, &depth) && list.major == TLI_LIST &&
           layout.major == TLI_UNSIGNED && depth.major == TLI_UNSIGNED && depth.argument == 0;
}

/* Passes the first node from `start` on, which cannot be decoded, and returns its end. If the fault
 * is not a node's, the rest of the chunk goes, and the next chunk tells how many nodes that was. */
static size_t pass_bad_node(walk *pass, const tli_chunk *chunk, size_t start, tl_error *damage)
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
        begin_hole(pass, TL_LOSS_BYTES, damage, chunk->offset);
        tell_of_pending_hole(pass);
        return content->count;
    }
    if (!tli_failed(&pass->pending.cause)) {
        begin_hole(pass, TL_LOSS_NODES, damage, chunk->offset);
        pass->pending.begins_tree = is_root(item, end);
    }
    pass->passed++;
    return (size_t)(end - content->items);
}

/* ---- Nodes ---- */

static void show_nodes(walk *pass)
{
    const tli_visitor *visitor = pass->visitor;
    const tli_batch *batch = &pass->batch;
    while (visitor->external && pass->externals_told < pass->schema.externals.count)
        visitor->external(visitor->user, pass->schema.externals.items[pass->externals_told++]);
    if (batch->heads.count == 0 || !tli_node_reserve(&pass->node, &pass->schema))
        return;
    tell_of_pending_hole(pass);
    for (size_t i = 0; i < batch->heads.count && is_going(pass); i++)
        visitor->node(visitor->user,
                      tli_node_show(&pass->node, batch, &batch->heads.items[i], ++pass->passed));
}

static void walk_chunk(walk *pass, const tli_chunk *chunk)
{
    tli_rescue *rescue = pass->rescue;
    tli_batch *batch = &pass->batch;
    tli_decoder decoder = {.schema = &pass->schema,
                           .error = &rescue->error,
                           .memory = &rescue->memory,
                           .any_depths = true};
    if (!tli_remains_read(pass->remains, chunk, &batch->bytes))
        return;
    for (size_t start = TLI_CHUNK_HEAD_SIZE; start < batch->bytes.count && is_going(pass);) {
        tl_error damage;
        bool whole = tli_batch_decode(&decoder, batch, start);
        if (!whole && !tli_rescue_forgive(rescue, &damage))
            return;
        show_nodes(pass);
        if (whole)
            return;
        if (batch->heads.count > 0) {
            const tli_node_head *last = &batch->heads.items[batch->heads.count - 1];
            start = (size_t)last->offset + last->size;
        }
        start = pass_bad_node(pass, chunk, start, &damage);
    }
}

/* The end record makes up for chunks that declared layouts and are lost. */
static void declare_from_end(walk *pass, const tli_chunk *chunk)
{
    tli_rescue *rescue = pass->rescue;
    tli_end end;
    if (!tli_remains_read(pass->remains, chunk, &pass->batch.bytes) ||
        !tli_chunk_is_end(&pass->batch.bytes, &end))
        return;
    tli_scope scope = {.error = &rescue->error};
    const uint8_t *at = end.declarations.data;
    const uint8_t *stop = at + end.declarations.size;
    while (at < stop && is_going(pass)) {
        const uint8_t *next = tli_item_end(at, stop);
        tli_record record;
        tl_error damage;
        if (!tli_record_parse(&scope, TLI_MAX_NESTING, at, next, &record) ||
            !tli_schema_declare(&pass->schema, &record))
            (void)tli_rescue_forgive(rescue, &damage);
        at = next;
    }
    show_nodes(pass);
}

static void walk_chunks(walk *pass, const tli_chunk *chunks, size_t count)
{
    static const tl_error cut = {.status = TL_ERR_TRUNCATED,
                                 .message =
                                     "the end of the file is lost, with whatever nodes it held"};
    const tli_chunk *end = tli_remains_end(pass->remains);
    if (end)
        declare_from_end(pass, end);
    uint64_t offset = 0;
    for (size_t i = 0; i < count && is_going(pass); i++) {
        pass_missing_chunks(pass, &chunks[i], offset);
        if (!chunks[i].is_end)
            walk_chunk(pass, &chunks[i]);
        offset = chunks[i].offset + chunks[i].size;
    }
    if (!end)
        begin_hole(pass, TL_LOSS_END, &cut, offset);
    tell_of_pending_hole(pass);
    if (pass->visitor->end)
        pass->visitor->end(pass->visitor->user);
}

bool tli_remains_walk(tli_remains *remains, const tli_visitor *visitor)
{
    tli_rescue *rescue = remains->rescue;
    walk pass = {
        .remains = remains,
        .rescue = rescue,
        .visitor = visitor,
        .schema = {.memory = &rescue->memory, .limits = &rescue->limits, .has_gaps = true}};
    tli_node_init(&pass.node, &pass.schema, &rescue->error);
    walk_chunks(&pass, remains->chunks.items, remains->chunks.count);
    tli_node_release(&pass.node, &rescue->memory);
    tli_batch_release(&rescue->memory, &pass.batch);
    tli_schema_release(&pass.schema);
    return is_going(&pass);
}
