#include "stream/node_writer.h"

#include "references/faults.h"

/* A file that is being committed cannot be called back, so a late call is reported afterwards. */
bool tli_writer_usable(tl_writer *writer)
{
    return writer && !tli_failed(&writer->error) &&
           (!writer->ended || tli_fail(&writer->late_error, TL_ERR_USAGE,
                                       "something was added after the first poll"));
}

/* ---- Chunks ---- */

static bool fail_without_id(tl_writer *writer, uint32_t index)
{
    const tli_class_relations *classes = &writer->packer.classes;
    const tli_logged_reference *reference = &writer->log.references.items[index];
    tli_fail_without_id(&writer->error, classes->name(classes->context, reference->target), false);
    for (size_t i = 0; i < writer->log.nodes.count; i++) {
        const tli_logged_node *node = &writer->log.nodes.items[i];
        if (index < node->references_end) {
            tli_error_place_under(&writer->error, node->number, node->id, node->layout->class_name,
                                  node->layout->fields[reference->field].name, node->trail,
                                  tli_owner_class(classes, node->trail));
            return false;
        }
    }
    const tl_layout *open = &writer->begun->layout->shape;
    tli_error_place_under(&writer->error, writer->nodes + 1, writer->id, open->class_name,
                          open->fields[reference->field].name, writer->trail,
                          tli_owner_class(classes, writer->trail));
    return false;
}

bool tli_writer_read_late_ids(tl_writer *writer)
{
    enum {
        AHEAD = 24
    };
    tli_logged_reference *references = writer->log.references.items;
    const tli_late_id *late = writer->late_ids.items;
    size_t count = writer->late_ids.count;
    writer->late_ids.count = 0;
    bool are_read = writer->read_late_ids != NULL;
    if (are_read && count)
        writer->read_late_ids(writer->holder, references, late, count);
    for (size_t i = 0; i < count; i++) {
        if (i + AHEAD < count && !are_read)
            TLI_PREFETCH(tl_pointer(references[late[i + AHEAD].reference].id));
        uint64_t *id = &references[late[i].reference].id;
        uint8_t *head = writer->out.bytes.items + late[i].head;
        if (*head == 27)
            tli_store_be(head + 1, *id = are_read ? *id : tli_load_bits(tl_pointer(*id), 8), 8);
        else
            tli_store_be(head + 1, *id = are_read ? *id : tli_load_bits(tl_pointer(*id), 4), 4);
        if (TLI_UNLIKELY(*id == 0))
            return fail_without_id(writer, late[i].reference);
    }
    return true;
}

bool tli_writer_next_chunk(tl_writer *writer)
{
    tli_bytes full = writer->out.bytes;
    if (full.count == TLI_CHUNK_HEAD_SIZE)
        return true;
    tli_frame_task *task =
        tli_writer_read_late_ids(writer) ? tli_packer_take(&writer->packer, TLI_CHUNK_FRAME) : NULL;
    if (!task)
        return false;
    tli_log log = writer->log;
    writer->out.bytes = task->content;
    writer->log = task->log;
    task->content = full;
    task->log = log;
    task->nodes_before = writer->nodes_before;
    task->may_hold_save = writer->out.has_opaque_bytes;
    writer->nodes_before = writer->nodes;

    /* An open node goes along to the next chunk. */
    writer->out.has_opaque_bytes &= writer->branch != NULL;
    bool good = full.count > 0 &&
                TLI_RESERVE(&writer->memory, &writer->log.nodes, log.nodes.count) &&
                TLI_RESERVE(&writer->memory, &writer->log.references, log.references.count);
    for (size_t i = writer->first_reference; writer->branch && i < log.references.count; i++)
        good = good && tli_writer_log(writer, log.references.items[i]);
    writer->first_reference = 0;
    if (good)
        return tli_packer_send(&writer->packer, task);
    tli_packer_give_back(&writer->packer, task);
    return !tli_failed(&writer->error);
}

/* Adds a record made of two parts, to this chunk or to a new one. */
static bool append(tl_writer *writer, tl_bytes start, tl_bytes rest)
{
    tli_bytes *chunk = &writer->out.bytes;
    uint8_t length[TLI_LONGEST_HEAD];
    size_t size = start.size + rest.size;
    size += (size_t)(tli_length_write(length, size) - length);
    if ((chunk->count + size > TLI_CHUNK_SIZE && !tli_writer_next_chunk(writer)) ||
        !TLI_RESERVE(&writer->memory, chunk, size + 2 * (size_t)TLI_SLACK))
        return false;
    uint8_t *at = tli_length_write(chunk->items + chunk->count, start.size + rest.size);
    memcpy(at, start.data, start.size);
    if (rest.size)
        memcpy(at + start.size, rest.data, rest.size);
    chunk->count += size;
    return true;
}

/* ---- Declarations ---- */

tl_out *tli_writer_begin_record(tl_writer *writer, uint64_t size_limit)
{
    writer->record.bytes.count = 0;
    writer->record.size_limit = size_limit;
    tli_out_start(&writer->record, NULL, 0);
    return &writer->record;
}

static bool append_declarations(tl_writer *writer)
{
    while (writer->declared_size < writer->declarations.count) {
        const uint8_t *item = writer->declarations.items + writer->declared_size;
        size_t size = (size_t)(tli_item_end(item) - item);
        if (!append(writer, (tl_bytes){item, size}, (tl_bytes){0}))
            return false;
        writer->declared_size += size;
    }
    return true;
}

/* Keeps the record that was put for the end, and writes it now or before the open node. */
static bool declare(tl_writer *writer)
{
    const tli_bytes *item = &writer->record.bytes;
    if (writer->declarations.count + item->count > writer->limits.schema_size)
        tli_fail_limit(&writer->error, "the size of the declarations", "schema_size",
                       writer->limits.schema_size);
    writer->declaration_count++;
    writer->assumed = NULL;
    return !tli_failed(&writer->error) &&
           TLI_RESERVE(&writer->memory, &writer->declarations, item->count + TLI_SLACK) &&
           tli_bytes_append(&writer->memory, &writer->declarations, item->items, item->count) &&
           (writer->branch || append_declarations(writer));
}

uint32_t tli_writer_add_name(tl_writer *writer, tl_text name)
{
    if (writer->dry || tli_failed(&writer->error))
        return 0;
    size_t known = writer->names.texts.count;
    uint32_t found = tli_strings_add(&writer->memory, &writer->names, name.data, name.size);
    if (found > writer->limits.names) {
        tli_fail_limit(&writer->error, "the count of names", "names", writer->limits.names);
    } else if (found > known && !tl_is_utf8(name.data, name.size)) {
        tli_fail(&writer->error, TL_ERR_TYPE, "the name \"%.*s\" is not UTF-8",
                 (int)TLI_MIN(name.size, 63), name.data);
    } else if (found > known) {
        writer->longest_short = name.size > TLI_LONG_NAME ? 0 : writer->longest_short;
        tli_put_name_record(tli_writer_begin_record(writer, INT32_MAX), found - 1, name);
        declare(writer);
    }
    return found - 1;
}

uint32_t tli_writer_guess_name(tl_writer *writer, const char *name, uint32_t *guess)
{
    uint32_t number = tli_writer_add_name(writer, (tl_text){name, strlen(name)});
    if (!writer->dry && !tli_failed(&writer->error))
        *guess = number + 1;
    return number;
}

static bool declare_layout(tl_writer *writer)
{
    enum {
        FEW_LAYOUTS = 64
    };
    tli_layout *layout = tli_layouts_get(&writer->layouts, writer->branch);
    if (!layout)
        return false;
    if (writer->layout_count == writer->limits.layouts)
        return tli_fail_limit(&writer->error, "the count of layouts, one for each set of fields,",
                              "layouts", writer->limits.layouts);
    layout->number = (uint32_t)writer->layout_count++;
    writer->branch->declared = layout;
    writer->longest_short = layout->expansion ? 0 : writer->longest_short;
    tli_branch *root = writer->branch->root;
    if (++root->declared_count > TLI_MIN(FEW_LAYOUTS, writer->limits.layouts / 16) &&
        writer->settle_layout && !root->wide)
        root->wide =
            tli_arena_allocate(&writer->memory, &writer->layouts.arena, 1, sizeof *root->wide);
    tli_put_layout_record(tli_writer_begin_record(writer, INT32_MAX), layout);
    return declare(writer);
}

/* Those marked inside a node follow it, so that the bytes do not depend on where in it that was. */
static bool declare_externals(tl_writer *writer)
{
    tli_log *log = &writer->log;
    for (size_t i = 0; i < writer->new_externals.count; i++) {
        uint64_t id = writer->new_externals.items[i];
        tli_put_external_record(tli_writer_begin_record(writer, INT32_MAX), id);
        if (!declare(writer) ||
            !TLI_PUSH(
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
    writer->assumed = NULL;
    if (id == 0)
        tli_fail(&writer->error, TL_ERR_USAGE, "zero is no id, so it cannot be external");
    else if (tli_map_add(&writer->memory, &writer->externals, id, 1) &&
             TLI_PUSH(&writer->memory, &writer->new_externals, id) && !writer->branch)
        declare_externals(writer);
}

/* ---- Nodes ---- */

const char *tli_writer_field_name(const tl_writer *writer)
{
    const char *name = tli_out_field_name(&writer->out);
    return name || !writer->out.open.count || !writer->branch ? name : writer->branch->name;
}

bool tli_writer_retype(tl_writer *writer, tl_type type)
{
    const tl_out *out = &writer->out;
    tli_branch *branch = writer->branch;
    for (size_t i = out->field + 1; i < out->field_count; i++)
        branch = branch->parent;
    branch = tli_layouts_extend(&writer->layouts, branch->parent, branch->name, type);
    for (size_t i = out->field + 1; branch && i < out->field_count; i++)
        branch =
            tli_layouts_extend(&writer->layouts, branch, out->fields[i].name, out->fields[i].type);
    writer->branch = branch ? branch : writer->branch;
    return branch != NULL;
}

bool tli_writer_check_limits(tl_writer *writer)
{
    const tl_limits *limits = &writer->limits;
    tli_out_start(&writer->out, NULL, 0);
    if (writer->depth > limits->depth)
        tli_fail_limit(&writer->error, "a node's depth", "depth", limits->depth);
    if (writer->id && writer->entities == limits->entities)
        tli_fail_limit(&writer->error, "the count of entities", "entities", limits->entities);
    return !tli_failed(&writer->error);
}

size_t tli_writer_first_late_id(const tl_writer *writer)
{
    size_t first = writer->late_ids.count;
    while (first > 0 && writer->late_ids.items[first - 1].reference >= writer->first_reference)
        first--;
    return first;
}

void tli_writer_rewind(tl_writer *writer)
{
    writer->late_ids.count = tli_writer_first_late_id(writer);
    writer->log.references.count = writer->first_reference;
    writer->out.bytes.count = writer->out.start;
}

/* Gives the open node another head, where it lies. */
static bool replace_head(tl_writer *writer, tl_bytes start, size_t fields)
{
    tl_out *out = &writer->out;
    uint8_t length[TLI_LONGEST_HEAD];
    size_t length_size = (size_t)(tli_length_write(length, start.size + fields) - length);
    size_t first = writer->start + length_size + start.size;
    if (first + fields > TLI_CHUNK_SIZE)
        return false;
    if (first != out->start)
        memmove(out->bytes.items + first, out->bytes.items + out->start, fields);
    memcpy(out->bytes.items + writer->start, length, length_size);
    memcpy(out->bytes.items + writer->start + length_size, start.data, start.size);
    for (size_t i = tli_writer_first_late_id(writer); i < writer->late_ids.count; i++)
        writer->late_ids.items[i].head += (uint32_t)(first - out->start);
    out->bytes.count = first + fields;
    return true;
}

/* Takes the open node out of the chunk, and adds it after the declarations that it needs. */
static bool move_node(tl_writer *writer, tl_bytes start, size_t fields)
{
    tli_bytes *copy = &writer->moved;
    copy->count = 0;
    if (!tli_writer_read_late_ids(writer) ||
        !tli_bytes_append(&writer->memory, copy, writer->out.bytes.items + writer->out.start,
                          fields))
        return false;
    writer->out.bytes.count = writer->start;
    bool good =
        append_declarations(writer) && append(writer, start, (tl_bytes){copy->items, fields});
    if (fields > TLI_CHUNK_SIZE)
        TLI_ARRAY_RELEASE(&writer->memory, copy);
    return good;
}

static bool count_long_names(tl_writer *writer, const tli_layout *layout)
{
    writer->expansion.spelt += layout->expansion;
    tli_expand_node(&writer->expansion, writer->names.texts.items, &layout->shape, writer->slot,
                    writer->out.bytes.items + writer->out.start);
    return tli_check_expansion(&writer->expansion, &writer->limits, &writer->error);
}

static bool take_back(tl_writer *writer)
{
    tli_writer_rewind(writer);
    writer->out.bytes.count = writer->start;
    writer->branch = NULL;
    return writer->dry ||
           (writer->declared_size == writer->declarations.count && !writer->new_externals.count) ||
           (append_declarations(writer) && declare_externals(writer));
}

bool tli_writer_forget_node(tl_writer *writer)
{
    writer->out.open.count = writer->out.field_count = writer->layouts.passing.last = 0;
    writer->out.has_key = false;
    bool was_open = writer->abandoned;
    writer->abandoned = false;
    return !was_open || take_back(writer);
}

bool tli_writer_place(tl_writer *writer, uint32_t class_number)
{
    if (!writer->dry && !writer->branch->handle && !writer->settle_layout(writer))
        return false;
    writer->layouts.passing.last = 0;
    if (writer->dry)
        return take_back(writer);
    if (writer->hold)
        return (writer->branch->declared || declare_layout(writer)) &&
               writer->hold(writer, writer->holder, class_number) && take_back(writer);
    if ((!writer->branch->declared && !declare_layout(writer)) ||
        (!writer->longest_short && !count_long_names(writer, writer->branch->declared)))
        return false;
    tli_branch *begun = writer->begun;
    const tli_layout *layout = begun->likely = writer->branch->declared;
    uint8_t bytes[TLI_SLACK + 2 * TLI_LONGEST_HEAD] = {24};
    uint8_t *end = tli_head_write(bytes + 2, TLI_LIST, TLI_NODE_ITEMS + layout->shape.field_count);
    end = tli_head_write(end, TLI_UNSIGNED, layout->number);
    memcpy(begun->start, bytes, sizeof begun->start);
    begun->start_size = (size_t)(end - bytes);
    tl_bytes start = {
        bytes + 2,
        (size_t)(tli_place_write(end, writer->depth, writer->slot, writer->id) - bytes) - 2};
    size_t fields = writer->out.bytes.count - writer->out.start;
    if (start.size + fields > writer->limits.node_size)
        return tli_fail_limit(&writer->error, "the node's size", "node_size",
                              writer->limits.node_size);
    bool stays =
        writer->declared_size == writer->declarations.count && replace_head(writer, start, fields);
    /* A record that is larger than a chunk has one to itself. */
    return (stays || move_node(writer, start, fields)) &&
           tli_writer_count(writer, layout, class_number) &&
           (writer->out.bytes.count <= TLI_CHUNK_SIZE || tli_writer_next_chunk(writer)) &&
           declare_externals(writer);
}
