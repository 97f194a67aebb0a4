/* The writer's public calls, and the start and the end of its file. */
#include "stream/node_writer.h"

#include "format/batch.h"

/* ---- Nodes ---- */

uint32_t tl_writer_add_layout(tl_writer *writer, const tl_layout *given)
{
    tl_layout layout;
    bool usable =
        tli_writer_usable(writer) && TLI_COPY_SIZED(tl_layout, &layout, given, &writer->error);
    const tli_branch *branch = usable ? tli_layouts_add(&writer->layouts, &layout) : NULL;
    return branch ? branch->handle : 0;
}

static bool host_name(tl_out *out, tl_text name, uint64_t *number)
{
    *number = tli_writer_add_name((tl_writer *)out, name);
    return !tli_failed(out->error);
}

static bool host_field(tl_out *out, const char *name, tl_type type)
{
    tl_writer *writer = (tl_writer *)out;
    tli_branch *branch = tli_layouts_extend(&writer->layouts, writer->branch, name, type);
    writer->branch = branch ? branch : writer->branch;
    return branch != NULL;
}

static bool host_retype(tl_out *out, tl_type type)
{
    return tli_writer_retype((tl_writer *)out, type);
}

static bool host_reference(tl_out *out, tl_type type, uint64_t id)
{
    return tli_writer_log((tl_writer *)out, tli_logged(id, out->field, type, 0));
}

/* Closes the open node, which is where any failure of the writer's own has happened. */
static void place_error(tl_writer *writer)
{
    const tli_branch *begun = writer->branch ? writer->begun : NULL;
    if (begun && tli_failed(&writer->error) && !writer->packer.failed)
        tli_error_place(&writer->error, writer->nodes + 1, writer->id,
                        begun->layout->shape.class_name, tli_writer_field_name(writer));
    writer->branch = NULL;
}

tl_out *tl_writer_begin_node(tl_writer *writer, uint32_t layout, uint32_t depth, uint64_t id,
                             const char *slot)
{
    if (!tli_writer_usable(writer))
        return NULL;
    tl_error *error = &writer->error;
    uint32_t deepest = writer->nodes ? writer->depth + 1 : 0;
    tli_branch *branch = layout - 1 < writer->layouts.branches.count
                             ? writer->layouts.branches.items[layout - 1]
                             : NULL;
    if (writer->branch) {
        tli_fail(error, TL_ERR_USAGE, "the node was not ended before the next began");
    } else if (!branch || !branch->layout) {
        tli_fail(error, TL_ERR_USAGE, "%" PRIu32 " is no layout of this writer", layout);
    } else if (tli_writer_begin(writer, branch, depth, id, slot) && depth > deepest) {
        tli_out_start(&writer->out, NULL, 0);
        tli_fail_depth(error, depth, deepest);
        error->status = TL_ERR_USAGE;
    } else if (!tli_failed(error)) {
        tli_out_start(&writer->out, branch->layout->shape.fields,
                      branch->layout->shape.field_count);
    }
    return &writer->out;
}

void tl_writer_end_node(tl_writer *writer)
{
    if (tli_writer_usable(writer) && !writer->branch)
        tli_fail(&writer->error, TL_ERR_USAGE, "tl_writer_end_node with no node open");
    else if (writer && !(tli_writer_usable(writer) && tli_out_finish(&writer->out) &&
                         tli_writer_end(writer, 0)))
        place_error(writer);
}

void tl_writer_copy_node(tl_writer *writer, const tl_node *node, uint32_t depth)
{
    uint32_t layout = tl_writer_add_layout(writer, node ? node->layout : NULL);
    if (!layout || !node)
        return;
    tl_out *out = tl_writer_begin_node(writer, layout, depth, node->id, node->slot);
    for (size_t i = 0; i < node->layout->field_count; i++)
        tl_put_value(out, tl_node_field(node, i));
    tl_writer_end_node(writer);
}

/* ---- The file ---- */

/* Sends the record that was put as a frame of its own. */
static bool send_alone(tl_writer *writer)
{
    const tli_bytes *item = &writer->record.bytes;
    if (item->count > writer->limits.node_size)
        tli_fail_limit(&writer->error, "the header's size", "node_size", writer->limits.node_size);
    tli_frame_task *frame =
        tli_failed(&writer->error) ? NULL : tli_packer_take(&writer->packer, TLI_HEADER_FRAME);
    if (frame && tli_record_append(&writer->memory, &frame->content, item->items, item->count))
        return tli_packer_send(&writer->packer, frame);
    if (frame)
        tli_packer_give_back(&writer->packer, frame);
    return false;
}

static bool write_header(tl_writer *writer, const tl_header *header)
{
    writer->record.nesting_limit =
        TLI_MIN(writer->limits.nesting + TLI_HEADER_NESTING, TLI_MAX_NESTING);
    tli_put_header_record(tli_writer_begin_record(writer, writer->limits.node_size), header);
    if (!send_alone(writer))
        return false;
    if (header->thumbnail.size == 0)
        return true;
    tli_put_thumbnail_record(tli_writer_begin_record(writer, writer->limits.node_size),
                             header->thumbnail);
    if (tli_failed(&writer->error))
        tli_error_prepend(&writer->error, "header.thumbnail: ");
    return send_alone(writer);
}

tl_writer *tl_writer_open_sink(const tl_sink *sink, const tl_write_options *given)
{
    static const tli_out_host host = {host_name, host_field, host_reference, host_retype};
    tl_write_options options;
    tl_header header;
    tl_error refusal = {0};
    TLI_COPY_SIZED(tl_write_options, &options, given, &refusal);
    TLI_COPY_SIZED(tl_header, &header, options.header, &refusal);
    options.header = &header;
    tl_writer *writer = tli_handle_allocate(options.allocator, sizeof *writer);
    if (!writer)
        return NULL;
    writer->error = refusal;
    writer->limits = tli_limits(options.limits, &writer->error);
    tli_memory_init(&writer->memory, options.allocator, writer->limits.memory, &writer->error);
    tli_handle_count(&writer->memory, sizeof *writer);
    tli_out_init(&writer->out, &writer->memory, &writer->limits, &host);
    tli_out_init(&writer->record, &writer->memory, &writer->limits, NULL);
    writer->layouts = (tli_layouts){.memory = &writer->memory, .passing = TLI_POOL(tli_branch)};
    writer->longest_short = (size_t)TLI_MIN(writer->limits.node_size, UINT8_MAX);
    if (tli_packer_init(&writer->packer, &writer->memory, sink, &options) &&
        write_header(writer, &header))
        tli_writer_next_chunk(writer);
    writer->record.nesting_limit = TLI_MAX_NESTING;
    return writer;
}

tl_writer *tl_writer_open(const char *path, const tl_write_options *options)
{
    return tl_writer_open_sink(&(tl_sink){.path = path}, options);
}

tl_status tl_writer_status(const tl_writer *writer)
{
    return writer ? writer->error.status : TL_ERR_MEMORY;
}

static void end_file(tl_writer *writer)
{
    if (writer->ended)
        return;
    if (tli_writer_usable(writer) && writer->branch)
        tli_fail(&writer->error, TL_ERR_USAGE, "the node was not ended");
    place_error(writer);
    tli_end end = {writer->nodes,
                   writer->entities,
                   writer->declaration_count,
                   {writer->declarations.items, writer->declarations.count}};
    /* However long the queue, nothing waits from here on unless it has to. */
    if (writer->packer.most_in_flight)
        writer->packer.most_in_flight = SIZE_MAX;
    tli_frame_task *last = tli_writer_usable(writer) && tli_writer_next_chunk(writer)
                               ? tli_packer_take(&writer->packer, TLI_END_FRAME)
                               : NULL;
    if (last)
        last->nodes_before = writer->nodes;
    if (last && tli_end_append(&writer->memory, &last->content, &end))
        tli_packer_send(&writer->packer, last);
    else if (last)
        tli_packer_give_back(&writer->packer, last);
    writer->ended = true;
    writer->out.error = &writer->late_error;
}

tl_status tli_writer_poll(tl_writer *writer, bool waits)
{
    end_file(writer);
    tli_packer_collect(&writer->packer, waits ? 0 : SIZE_MAX);
    if (!waits)
        tli_packer_help(&writer->packer);
    return writer->packer.in_flight ? TL_MORE : writer->error.status;
}

tl_status tl_writer_poll(tl_writer *writer)
{
    return writer ? tli_writer_poll(writer, false) : TL_ERR_MEMORY;
}

static void destroy(tl_writer *writer)
{

    tli_packer_release(&writer->packer);
    tli_out_release(&writer->out);
    tli_out_release(&writer->record);
    tli_layouts_release(&writer->layouts);
    tli_strings_release(&writer->memory, &writer->names);
    tli_map_release(&writer->memory, &writer->externals);
    TLI_ARRAY_RELEASE(&writer->memory, &writer->new_externals);
    TLI_ARRAY_RELEASE(&writer->memory, &writer->declarations);
    TLI_ARRAY_RELEASE(&writer->memory, &writer->log.nodes);
    TLI_ARRAY_RELEASE(&writer->memory, &writer->log.references);
    TLI_ARRAY_RELEASE(&writer->memory, &writer->late_ids);
    TLI_ARRAY_RELEASE(&writer->memory, &writer->moved);
    tli_memory memory = writer->memory;
    tli_handle_release(&memory, writer, sizeof *writer);
}

bool tl_writer_commit(tl_writer *writer, tl_error *error)
{
    if (!writer)
        return tli_error_report(NULL, error);
    end_file(writer);
    tli_packer_collect(&writer->packer, 0);
    if (tli_failed(&writer->late_error))
        tli_fail(&writer->error, TL_ERR_USAGE,
                 "the file was stored, but without what was added after the first poll");
    bool good = tli_error_report(&writer->error, error);
    destroy(writer);
    return good;
}

void tl_writer_abort(tl_writer *writer)
{
    if (writer && writer->ended)
        tl_writer_commit(writer, NULL);
    else if (writer)
        destroy(writer);
}
