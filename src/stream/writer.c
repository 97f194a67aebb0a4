#include "stream/writer.h"

#include "format/batch.h"

/* ---- Chunks ---- */

/* Sends the chunk, if it holds anything, and starts a frame of this kind. */
static bool next_frame(tl_writer *writer, tli_frame_role kind)
{
    tli_frame_task *full = writer->frame;
    writer->frame = NULL;
    if (full && full->content.count == TLI_CHUNK_HEAD_SIZE)
        tli_packer_give_back(&writer->packer, full);
    else if (full && !tli_packer_send(&writer->packer, full))
        return false;
    writer->frame = tli_packer_take(&writer->packer, kind);
    if (writer->frame)
        writer->frame->nodes_before = writer->nodes;
    return writer->frame != NULL;
}

/* Makes room for a record whose item has `size` bytes, in this chunk or in a new one. */
TLI_INLINE bool make_room(tl_writer *writer, size_t size)
{
    size += size > UINT16_MAX ? 5 : size > UINT8_MAX ? 3 : 2;
    return writer->frame->content.count + size <= TLI_CHUNK_SIZE ||
           (next_frame(writer, TLI_CHUNK_FRAME) &&
            TLI_RESERVE(&writer->memory, &writer->frame->content, size + 2 * (size_t)TLI_SLACK));
}

/* ---- Declarations ---- */

static tl_out *begin_record(tl_writer *writer, uint64_t size_limit)
{
    tli_out_start(&writer->record, NULL, 0);
    writer->record.size_limit = size_limit;
    return &writer->record;
}

/* Writes the record that was put, and keeps it for the end. */
static bool declare(tl_writer *writer)
{
    const tli_bytes *item = &writer->record.bytes;
    if (writer->declarations.count + item->count > writer->limits.schema_size)
        tli_fail_limit(&writer->error, "the size of the declarations", "schema_size",
                       writer->limits.schema_size);
    writer->declaration_count++;
    return !tli_failed(&writer->error) && make_room(writer, item->count) &&
           tli_record_append(&writer->memory, &writer->frame->content, item->items, item->count) &&
           tli_bytes_append(&writer->memory, &writer->declarations, item->items, item->count);
}

bool tli_writer_name(tl_writer *writer, tl_text name, uint64_t *number)
{
    *number = 0;
    if (writer->dry)
        return true;
    size_t known = writer->names.texts.count;
    uint32_t found = tli_strings_add(&writer->memory, &writer->names, name.data, name.size);
    *number = found - 1;
    if (found <= known)
        return found != 0;
    if (found > writer->limits.names)
        return tli_fail_limit(&writer->error, "the count of names", "names", writer->limits.names);
    tli_put_name_record(begin_record(writer, INT32_MAX), *number, name);
    return declare(writer);
}

static TLI_NOINLINE bool declare_layout(tl_writer *writer)
{
    tli_layout *layout = tli_layouts_get(&writer->layouts, writer->branch);
    if (!layout)
        return false;
    if (writer->layout_count == writer->limits.layouts)
        return tli_fail_limit(&writer->error, "the count of layouts, one for each set of fields,",
                              "layouts", writer->limits.layouts);
    layout->number = (uint32_t)writer->layout_count++;
    tli_layouts_branch(&writer->layouts, writer->branch)->declared = true;
    tli_put_layout_record(begin_record(writer, INT32_MAX), layout);
    return declare(writer);
}

/* A file that is being committed cannot be called back, so a late call is reported afterwards. */
bool tli_writer_usable(tl_writer *writer)
{
    return writer && !tli_failed(&writer->error) &&
           (!writer->ended || tli_fail(&writer->late_error, TL_ERR_USAGE,
                                       "something was added after the first poll"));
}

uint32_t tl_writer_add_layout(tl_writer *writer, const tl_layout *given)
{
    tl_layout layout;
    bool usable =
        tli_writer_usable(writer) && TLI_COPY_SIZED(tl_layout, &layout, given, &writer->error);
    return usable ? tli_layouts_add(&writer->layouts, &layout) : 0;
}

/* Those marked inside a node follow it, so that the bytes do not depend on where in it that was. */
static bool declare_externals(tl_writer *writer)
{
    for (size_t i = 0; i < writer->new_externals.count; i++) {
        uint64_t id = writer->new_externals.items[i];
        tli_put_external_record(begin_record(writer, INT32_MAX), id);
        if (!declare(writer))
            return false;
        tli_log *log = &writer->frame->log;
        if (!TLI_PUSH(
                &writer->memory, &log->nodes,
                (tli_logged_node){.id = id, .references_end = (uint32_t)log->references.count}))
            return false;
    }
    writer->new_externals.count = 0;
    return true;
}

void tl_writer_add_external(tl_writer *writer, uint64_t id)
{
    if (!tli_writer_usable(writer) || writer->dry || tli_map_find(&writer->externals, id, 1))
        return;
    if (id == 0)
        tli_fail(&writer->error, TL_ERR_USAGE, "zero is no id, so it cannot be external");
    else if (tli_map_add(&writer->memory, &writer->externals, id, 1) &&
             TLI_PUSH(&writer->memory, &writer->new_externals, id) && !writer->branch)
        declare_externals(writer);
}

/* ---- Nodes ---- */

static bool host_name(tl_out *out, tl_text name, uint64_t *number)
{
    return tli_writer_name((tl_writer *)out, name, number);
}

static bool host_field(tl_out *out, tl_text name, tl_type type)
{
    tl_writer *writer = (tl_writer *)out;
    uint32_t branch = tli_layouts_extend(&writer->layouts, writer->branch, name, type);
    if (branch)
        writer->branch = branch;
    return branch != 0;
}

static bool host_reference(tl_out *out, tl_type type, uint64_t id)
{
    tl_writer *writer = (tl_writer *)out;
    if (!TLI_RESERVE(&writer->memory, &writer->references, 1))
        return false;
    tli_writer_log(writer, id, out->field, type, writer->target);
    return true;
}

bool tli_writer_begin(tl_writer *writer, uint32_t branch, uint32_t depth, uint64_t id,
                      const char *slot)
{
    const tl_layout *shape = &tli_layouts_branch(&writer->layouts, branch)->layout->shape;
    tli_out_start(&writer->out, NULL, 0);
    writer->branch = branch;
    writer->depth = depth;
    writer->id = id;
    writer->slot = 0;
    writer->references.count = 0;
    if (depth > writer->limits.depth)
        return tli_fail_limit(&writer->error, "a node's depth", "depth", writer->limits.depth);
    if (id && writer->entities == writer->limits.entities)
        return tli_fail_limit(&writer->error, "the count of entities", "entities",
                              writer->limits.entities);
    if (slot && !tli_writer_name(writer, (tl_text){slot, strlen(slot)}, &writer->slot))
        return false;
    writer->slot += slot != NULL;
    tli_out_start(&writer->out, shape->fields, shape->field_count);
    return true;
}

/* It leaves room for a like node, which may then be written in place. */
static bool log_node(tl_writer *writer, const tli_layout *layout)
{
    size_t count = writer->references.count;
    tli_log *log = &writer->frame->log;
    if (!TLI_RESERVE(&writer->memory, &log->references, count + layout->shape.field_count + 1) ||
        !TLI_RESERVE(&writer->memory, &log->nodes, 2))
        return false;
    for (size_t i = 0; i < count; i++)
        log->references.items[log->references.count + i] = writer->references.items[i];
    tli_writer_count(writer, layout, writer->depth, writer->id, writer->kind, count);
    return true;
}

TLI_INLINE uint8_t *write_start(const tl_writer *writer, const tli_layout *layout, uint8_t *at)
{
    return tli_node_start_write(at, layout, writer->depth, writer->slot, writer->id);
}

static bool write_node(tl_writer *writer)
{
    const tli_branch *branch = tli_layouts_branch(&writer->layouts, writer->branch);
    if (!branch->declared && !declare_layout(writer))
        return false;
    const tli_layout *layout = branch->layout;
    const tli_bytes *fields = &writer->out.bytes;
    /* The start is written where the node will most likely go, in the chunk's slack if need be. */
    tli_bytes *content = &writer->frame->content;
    uint8_t *start = content->items + content->count + 2;
    size_t start_size = (size_t)(write_start(writer, layout, start) - start);
    size_t size = start_size + fields->count;
    if (size > writer->limits.node_size)
        return tli_fail_limit(&writer->error, "the node's size", "node_size",
                              writer->limits.node_size);
    if (TLI_UNLIKELY(size > UINT8_MAX || content->count + 2 + size > TLI_CHUNK_SIZE)) {
        if (!make_room(writer, size))
            return false;
        content = &writer->frame->content;
        start = tli_length_write(content->items + content->count, size);
        write_start(writer, layout, start);
    } else {
        tli_length_write(start - 2, size);
    }
    if (fields->count <= TLI_SLACK && fields->items)
        memcpy(start + start_size, fields->items, TLI_SLACK); /* A fixed size is copied inline. */
    else if (fields->items)
        memcpy(start + start_size, fields->items, fields->count);
    if (!log_node(writer, layout))
        return false;
    tli_frame_task *frame = writer->frame;
    content->count = (size_t)(start + size - content->items);
    frame->may_hold_save |= writer->out.has_opaque_bytes;
    writer->out.has_opaque_bytes = false;
    return true;
}

bool tli_writer_end(tl_writer *writer)
{
    if (!tli_out_finish(&writer->out) || (!writer->dry && !write_node(writer)))
        return false;
    writer->branch = 0;
    return !writer->new_externals.count || declare_externals(writer);
}

/* Closes the open node, which is where any failure of the writer's own has happened. */
static void place_error(tl_writer *writer)
{
    const tli_branch *branch =
        writer->branch ? tli_layouts_branch(&writer->layouts, writer->branch) : NULL;
    writer->branch = 0;
    if (!branch || !tli_failed(&writer->error) || writer->packer.failed)
        return;
    while (!branch->layout)
        branch = tli_layouts_branch(&writer->layouts, branch->parent);
    tli_error_place(&writer->error, writer->nodes + 1, writer->id, branch->layout->shape.class_name,
                    tli_out_field_name(&writer->out));
}

tl_out *tl_writer_begin_node(tl_writer *writer, uint32_t layout, uint32_t depth, uint64_t id,
                             const char *slot)
{
    if (!tli_writer_usable(writer))
        return NULL;
    tl_error *error = &writer->error;
    if (writer->branch)
        tli_fail(error, TL_ERR_USAGE, "the node was not ended before the next began");
    else if (layout == 0 || layout > writer->layouts.branches.count ||
             !tli_layouts_branch(&writer->layouts, layout)->layout)
        tli_fail(error, TL_ERR_USAGE, "%" PRIu32 " is no layout of this writer", layout);
    else if (tli_writer_begin(writer, layout, depth, id, slot) && depth > writer->deepest_next) {
        tli_out_start(&writer->out, NULL, 0);
        tli_fail_depth(error, depth, writer->deepest_next);
        error->status = TL_ERR_USAGE;
    }
    return &writer->out;
}

void tl_writer_end_node(tl_writer *writer)
{
    if (tli_writer_usable(writer) && !writer->branch)
        tli_fail(&writer->error, TL_ERR_USAGE, "tl_writer_end_node with no node open");
    else if (writer && !(tli_writer_usable(writer) && tli_writer_end(writer)))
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
    tli_put_header_record(begin_record(writer, writer->limits.node_size), header);
    if (!send_alone(writer))
        return false;
    if (header->thumbnail.size == 0)
        return true;
    tli_put_thumbnail_record(begin_record(writer, writer->limits.node_size), header->thumbnail);
    if (tli_failed(&writer->error))
        tli_error_prepend(&writer->error, "header.thumbnail: ");
    return send_alone(writer);
}

tl_writer *tl_writer_open_sink(const tl_sink *sink, const tl_write_options *given)
{
    static const tli_out_host host = {host_name, host_field, host_reference};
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
    tli_out_init(&writer->out, &writer->memory, &writer->limits, &host);
    tli_out_init(&writer->record, &writer->memory, &writer->limits, NULL);
    writer->layouts.memory = &writer->memory;
    writer->checked = !options.unchecked;
    if (tli_packer_init(&writer->packer, &writer->memory, sink, &options) &&
        write_header(writer, &header))
        next_frame(writer, TLI_CHUNK_FRAME);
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
    if (tli_writer_usable(writer) && next_frame(writer, TLI_END_FRAME) &&
        tli_end_append(&writer->memory, &writer->frame->content, &end)) {
        tli_frame_task *last = writer->frame;
        writer->frame = NULL;
        tli_packer_send(&writer->packer, last);
    }
    writer->ended = true;
    writer->out.error = &writer->late_error;
}

tl_status tl_writer_poll(tl_writer *writer)
{
    if (!writer)
        return TL_ERR_MEMORY;
    end_file(writer);
    tli_packer_collect(&writer->packer, SIZE_MAX);
    return writer->packer.in_flight ? TL_MORE : writer->error.status;
}

static void destroy(tl_writer *writer)
{
    if (writer->frame)
        tli_packer_give_back(&writer->packer, writer->frame);
    tli_packer_release(&writer->packer);
    tli_out_release(&writer->out);
    tli_out_release(&writer->record);
    tli_layouts_release(&writer->layouts);
    tli_strings_release(&writer->memory, &writer->names);
    tli_map_release(&writer->memory, &writer->externals);
    TLI_ARRAY_RELEASE(&writer->memory, &writer->new_externals);
    TLI_ARRAY_RELEASE(&writer->memory, &writer->declarations);
    TLI_ARRAY_RELEASE(&writer->memory, &writer->references);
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
