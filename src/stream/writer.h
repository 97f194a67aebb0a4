/* The writer's insides, for the saver. Failures inside a node have no place; the public calls add
 * it, and the saver adds a fuller one. */
#ifndef TLI_WRITER_H
#define TLI_WRITER_H

#include "base/map.h"
#include "stream/layout_tree.h"
#include "stream/packer.h"

struct tl_writer {
    tl_out out; /* First, so that its host's functions find the writer. */
    tl_error error;
    tl_error late_error; /* Takes what is put after the end. */
    tli_memory memory;
    tl_limits limits;
    tli_packer packer;
    tli_frame_task *frame; /* The chunk being filled. */
    bool checked;
    bool ended;

    tli_layouts layouts;
    uint64_t layout_count;
    tli_strings names;
    tli_map externals;
    TLI_ARRAY(uint64_t) new_externals;
    tl_out record;          /* For a declaration. */
    tli_bytes declarations; /* Their items, for the end record. */
    uint64_t declaration_count;

    uint64_t nodes;
    uint64_t entities;
    uint32_t deepest_next;
    uint32_t least_depth; /* Since the last node that was logged. */

    /* The open node. */
    uint32_t branch; /* Zero if there is none. */
    uint32_t depth;
    uint64_t id;
    uint64_t slot; /* A name's number plus one, or zero. */
    uint32_t kind;
    uint32_t target; /* The class that the next reference demands. */
    TLI_ARRAY(tli_logged_reference) references;
    bool dry; /* Nodes are encoded and thrown away, and nothing is declared. */
};

/* Whether more can be added. `writer` may be null. */
bool tli_writer_usable(tl_writer *writer);
bool tli_writer_name(tl_writer *writer, tl_text name, uint64_t *number);
bool tli_writer_begin(tl_writer *writer, uint32_t branch, uint32_t depth, uint64_t id,
                      const char *slot);
bool tli_writer_end(tl_writer *writer);

/* Notes a reference in the open node for the checks. There must be room for it. */
TLI_INLINE void tli_writer_log(tl_writer *writer, uint64_t id, uint32_t field, tl_type type,
                               uint32_t target)
{
    writer->references.items[writer->references.count] = tli_logged(id, field, type, target);
    writer->references.count += id != 0;
}

/* ---- What every way of writing a node shares ---- */

/* Whatever comes before the fields. It takes less than TLI_SLACK bytes. */
TLI_INLINE uint8_t *tli_node_start_write(uint8_t *at, const tli_layout *layout, uint32_t depth,
                                         uint64_t slot, uint64_t id)
{
    at = tli_small_head_write(at, TLI_LIST, TLI_NODE_ITEMS + layout->shape.field_count);
    at = tli_small_head_write(at, TLI_UNSIGNED, layout->number);
    if (slot)
        at = tli_small_head_write(at, TLI_LIST, 2);
    at = tli_small_head_write(at, TLI_UNSIGNED, depth);
    if (slot)
        at = tli_small_head_write(at, TLI_UNSIGNED, slot - 1);
    return tli_id_write(at, id);
}

/* Counts a node that is in the chunk. The log has room for it, and its `references` lie past the
 * count there. */
TLI_INLINE void tli_writer_count(tl_writer *writer, const tli_layout *layout, uint32_t depth,
                                 uint64_t id, uint32_t kind, size_t references)
{
    tli_log *log = &writer->frame->log;
    writer->nodes++;
    writer->entities += id != 0;
    writer->deepest_next = depth + 1;
    writer->least_depth = TLI_MIN(writer->least_depth, depth);
    if (!writer->checked || (!references && !id))
        return;
    log->references.count += references;
    log->nodes.items[log->nodes.count++] = (tli_logged_node){&layout->shape,
                                                             id,
                                                             writer->nodes,
                                                             depth,
                                                             writer->least_depth,
                                                             kind,
                                                             (uint32_t)log->references.count};
    writer->least_depth = UINT32_MAX;
}

/* ---- The quick twin of tli_writer_begin and tli_writer_end ----
 *
 * A short node of a declared layout, without a slot, is written where it will lie. Nothing else may
 * be asked of the writer in between. Either call may return false, and the node is then untouched.
 */

/* Null if the file does not have the branch's layout yet. */
TLI_INLINE const tli_layout *tli_writer_declared(const tl_writer *writer, uint32_t branch)
{
    const tli_branch *tip = tli_layouts_branch(&writer->layouts, branch);
    return tip->declared ? tip->layout : NULL;
}

/* Where the next field and the next reference go. */
typedef struct tli_place {
    uint8_t *at;
    tli_logged_reference *log;
} tli_place;

/* The node takes no more than `size` bytes. */
TLI_INLINE bool tli_writer_begin_in_place(tl_writer *writer, const tli_layout *layout,
                                          uint32_t depth, uint64_t id, size_t size,
                                          tli_place *place)
{
    tli_frame_task *frame = writer->frame;
    tli_log *log = &frame->log;
    if (TLI_UNLIKELY(writer->dry || frame->content.count + 2 + size > TLI_CHUNK_SIZE ||
                     size > writer->limits.node_size || depth > writer->limits.depth ||
                     writer->entities == writer->limits.entities ||
                     log->nodes.count == log->nodes.capacity ||
                     log->references.capacity - log->references.count <= layout->shape.field_count))
        return false;
    place->log = log->references.items + log->references.count;
    place->at =
        tli_node_start_write(frame->content.items + frame->content.count + 2, layout, depth, 0, id);
    return true;
}

TLI_INLINE bool tli_writer_end_in_place(tl_writer *writer, const tli_layout *layout, uint32_t depth,
                                        uint64_t id, uint32_t kind, tli_place end)
{
    tli_frame_task *frame = writer->frame;
    uint8_t *start = frame->content.items + frame->content.count;
    size_t size = (size_t)(end.at - start);
    if (TLI_UNLIKELY(size - 2 > UINT8_MAX))
        return false;
    frame->content.count += size;
    tli_writer_count(writer, layout, depth, id, kind,
                     (size_t)(end.log - frame->log.references.items) - frame->log.references.count);
    tli_length_write(start, size - 2);
    return true;
}

#endif
