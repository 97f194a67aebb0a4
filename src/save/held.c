/* A held node is some varints, its logged references, and its fields. Each reference is followed by
 * the offset of its head plus one if its id is still to be read, or else by zero. */
#include "save/held.h"

#include "base/varint.h"
#include "save/identify.h"
#include "save/walk.h"

enum {
    LONGEST_VARINT = 10,
    LONGEST_START = 11 * LONGEST_VARINT
};

static bool hold_node(tl_writer *writer, void *context, uint32_t class_number)
{
    tli_bytes *draft = &((tl_saver *)context)->instant->draft;
    size_t size = writer->out.bytes.count - writer->out.start;
    size_t count = writer->log.references.count - writer->first_reference;
    if (!TLI_RESERVE(&writer->memory, draft,
                     LONGEST_START + count * (sizeof(tli_logged_reference) + LONGEST_VARINT) +
                         size))
        return false;
    uint8_t *at = draft->items + draft->count;
    at = tli_varint_put(tli_varint_put(at, writer->branch->handle), writer->id);
    at = tli_varint_put(tli_varint_put(at, writer->depth), writer->slot);
    at = tli_varint_put(tli_varint_put(at, class_number), writer->trail.owner);
    if (writer->trail.owner)
        at = tli_varint_put(tli_varint_put(at, writer->trail.index),
                            (uint64_t)writer->trail.owner_class << 1 | writer->trail.is_deeper);
    at = tli_varint_put(tli_varint_put(at, count), size);
    at = (uint8_t *)memcpy(at, writer->out.bytes.items + writer->out.start, size) + size;
    size_t late = tli_writer_first_late_id(writer);
    for (size_t i = writer->first_reference; i < writer->log.references.count; i++) {
        bool is_late = late < writer->late_ids.count && writer->late_ids.items[late].reference == i;
        memcpy(at, &writer->log.references.items[i], sizeof(tli_logged_reference));
        at = tli_varint_put(at + sizeof(tli_logged_reference),
                            is_late ? writer->late_ids.items[late++].head - writer->out.start + 1
                                    : 0);
    }
    draft->count = (size_t)(at - draft->items);
    return true;
}

void tli_begin_holding(tl_saver *saver)
{
    saver->writer->hold = hold_node;
    saver->writer->holder = saver;
    saver->instant->draft.count = saver->effects.count = 0;
}

static void swap_walks(tl_saver *saver)
{
    tli_walk other = saver->instant->spare_walk;
    saver->instant->spare_walk = saver->walk;
    saver->walk = other;
}

void tli_hold_tree(tl_saver *saver, tli_known root)
{
    size_t kept_trees = saver->restorer.order.count;
    swap_walks(saver);
    if (!tli_save_tree(saver, root))
        saver->restorer.order.count = kept_trees;
    swap_walks(saver);
}

/* Takes a fault of the game's off the save, as if the node had never been begun. */
static bool recover(tl_saver *saver, tl_error *fault)
{
    tl_writer *writer = saver->writer;
    tl_status status = writer->error.status;
    const tl_text *name = writer->names.texts.count
                              ? &writer->names.texts.items[writer->names.texts.count - 1]
                              : NULL;
    if (status == TL_ERR_MEMORY || status == TL_ERR_LIMIT || writer->packer.failed ||
        (name && !tl_is_utf8(name->data, name->size)))
        return false;
    *fault = writer->error;
    writer->error = saver->inside = (tl_error){0};
    saver->call.has_blame = saver->unusual = false;
    return tli_writer_forget_node(writer);
}

tli_held *tli_end_holding(tl_saver *saver, bool may_fail)
{
    tli_memory *memory = &saver->instant->reserve.memory;
    const tli_bytes *draft = &saver->instant->draft;
    tl_writer *writer = saver->writer;
    tl_error fault;
    bool has_fault = tli_failed(memory->error);
    writer->hold = NULL;
    if (has_fault && !(may_fail && recover(saver, &fault)))
        return NULL;
    size_t effects = saver->effects.count * sizeof(tli_effect);
    size_t size = sizeof(tli_held) + effects + draft->count;
    tli_held *held = tli_allocate(memory, size + TLI_SLACK);
    if (!held)
        return NULL;
    *held = (tli_held){size, saver->effects.count, NULL, writer->out.has_opaque_bytes};
    if (effects)
        memcpy(held + 1, saver->effects.items, effects);
    if (draft->count)
        memcpy((uint8_t *)(held + 1) + effects, draft->items, draft->count);
    if (has_fault && (held->fault = tli_allocate(memory, sizeof fault)))
        *held->fault = fault;
    return held;
}

void tli_held_release(tl_saver *saver, tli_held *held)
{
    if (!held)
        return;
    tli_release(&saver->instant->reserve.memory, held->fault, sizeof *held->fault);
    tli_release(&saver->instant->reserve.memory, held, held->size + TLI_SLACK);
}

TLI_INLINE tli_held_node start_of_node(const tl_writer *writer, const uint8_t *at)
{
    tli_held_node node = {.branch = writer->layouts.branches.items[tli_varint_take(&at) - 1]};
    node.id = tli_varint_take(&at);
    node.depth = (uint32_t)tli_varint_take(&at);
    node.slot = (uint32_t)tli_varint_take(&at);
    node.class_number = (uint32_t)tli_varint_take(&at);
    if ((node.trail.owner = tli_varint_take(&at))) {
        node.trail.index = (uint32_t)tli_varint_take(&at);
        uint64_t owner_class = tli_varint_take(&at);
        node.trail.owner_class = owner_class >> 1 & INT32_MAX;
        node.trail.is_deeper = owner_class & 1;
    }
    node.reference_count = (size_t)tli_varint_take(&at);
    size_t size = (size_t)tli_varint_take(&at);
    node.fields = at;
    node.references = at + size;
    return node;
}

tli_held_node tli_held_node_at(const tl_writer *writer, const uint8_t *at)
{
    tli_held_node node = start_of_node(writer, at);
    node.end = node.references;
    for (size_t i = 0; i < node.reference_count; i++) {
        node.end += sizeof(tli_logged_reference);
        tli_varint_take(&node.end);
    }
    return node;
}

bool tli_held_take_effect(tl_saver *saver, const tli_held *held)
{
    if (held->fault)
        return tli_fail_with(saver->call.error, held->fault);
    for (size_t i = 0; i < held->effect_count; i++)
        tli_have_effect(saver, tli_held_effects(held)[i].kind, tli_held_effects(held)[i].known);
    return !tli_failed(saver->call.error);
}

const uint8_t *tli_held_write_node(tl_saver *saver, const uint8_t *at)
{
    tl_writer *writer = saver->writer;
    tli_held_node node = start_of_node(writer, at);
    size_t size = (size_t)(node.references - node.fields);
    const char *slot = !node.depth ? saver->root_slot
                       : node.slot ? writer->names.texts.items[node.slot - 1].data
                                   : NULL;
    uint8_t *to = tli_writer_begin(writer, node.branch, node.depth, node.id, slot)
                      ? tli_out_reserve(&writer->out, size)
                      : NULL;
    if (to) {
        memcpy(to, node.fields, size);
        writer->out.bytes.count += size;
    }
    writer->trail = node.trail;
    at = node.references;
    for (size_t i = 0; to && i < node.reference_count; i++) {
        tli_logged_reference reference;
        memcpy(&reference, at, sizeof reference);
        at += sizeof reference;
        size_t head = (size_t)tli_varint_take(&at);
        if (!(head ? tli_writer_log_late(writer, reference, to + head - 1)
                   : tli_writer_log(writer, reference)))
            to = NULL;
    }
    uint32_t class_number = node.class_number & ~(uint32_t)TLI_SHARED_CLASS;
    if (to &&
        tli_writer_end(writer, class_number |
                                   (!node.depth && saver->root_is_shared ? TLI_SHARED_CLASS : 0U)))
        return at;
    if (!writer->packer.failed && !writer->error.class_name[0])
        tli_error_place(&writer->error, writer->nodes + 1, node.id,
                        node.branch->layout->shape.class_name, NULL);
    writer->branch = NULL;
    return NULL;
}
