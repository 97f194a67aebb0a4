/* Writing nodes, and the declarations that they need, into chunks. A node is encoded where it will
 * most likely lie, and moved if that proves wrong. Failures inside a node have no place; the public
 * calls add it, and the saver adds a fuller one. */
#ifndef TLI_NODE_WRITER_H
#define TLI_NODE_WRITER_H

#include "base/map.h"
#include "format/expansion.h"
#include "stream/layout_tree.h"
#include "stream/packer.h"

/* A logged reference whose `id` is still the address of one, and the offset of its head. */
typedef struct tli_late_id {
    uint32_t reference;
    uint32_t head;
} tli_late_id;

struct tl_writer {
    tl_out out; /* First, so that its host's functions find the writer. Its bytes are the chunk. */
    tl_error error;
    tl_error late_error; /* Takes what is put after the end. */
    tli_memory memory;
    tl_limits limits;
    size_t longest_short; /* Of the nodes whose length takes two bytes. */
    tli_packer packer;
    bool ended;
    bool dry;       /* Nodes are encoded and thrown away, and nothing is declared. */
    bool abandoned; /* A node has failed, and its bytes are still in the chunk. */
    /* While this is set, it gets each node in place of the file. */
    bool (*hold)(tl_writer *writer, void *holder, uint32_t class_number);
    /* Optional. It turns each late id into the id, in place of reading that from the address. */
    void (*read_late_ids)(void *holder, tli_logged_reference *references, const tli_late_id *late,
                          size_t count);
    void *holder;

    tli_layouts layouts;
    uint64_t layout_count;
    /* Optional. Called for a node whose branch is a passing one. Without it there are none. */
    bool (*settle_layout)(tl_writer *writer);
    tli_expansion expansion; /* Counted once `longest_short` is zero. */
    tli_strings names;
    uint32_t name_guesses[512]; /* By a name's address: its number plus one. */
    tli_map externals;
    TLI_ARRAY(uint64_t) new_externals;
    tl_out record;          /* For a declaration. */
    tli_bytes declarations; /* Their items, for the end record. */
    size_t declared_size;   /* How much of that is in chunks. */
    uint64_t declaration_count;

    uint64_t nodes;
    uint64_t nodes_before; /* The chunk. */
    uint64_t entities;

    uint32_t least_depth; /* Since the last node that was logged. */
    tli_log log;
    TLI_ARRAY(tli_late_id) late_ids;
    tli_bytes moved; /* The fields of a node on their way to another place. */

    /* The open node. */
    tli_branch *branch; /* Null if there is none. */
    tli_branch *begun;
    const tli_layout *assumed; /* By its head. Null if it has to be placed in any case. */
    size_t start;
    size_t first_reference;
    uint32_t depth;
    uint32_t slot; /* A name's number plus one, or zero. */
    uint64_t id;
    tli_trail trail; /* The saver sets it. */
};

/* Whether more can be added. `writer` may be null. */
bool tli_writer_usable(tl_writer *writer);
/* Sends the chunk, if it holds anything, and starts another. */
bool tli_writer_next_chunk(tl_writer *writer);
tl_out *tli_writer_begin_record(tl_writer *writer, uint64_t size_limit);
/* The field being put, or null. */
const char *tli_writer_field_name(const tl_writer *writer);

/* Gives that field another type, for this node alone. */
bool tli_writer_retype(tl_writer *writer, tl_type type);

/* These give the name's number, which means nothing after a failure. */
uint32_t tli_writer_add_name(tl_writer *writer, tl_text name);
uint32_t tli_writer_guess_name(tl_writer *writer, const char *name, uint32_t *guess);

/* Names mostly lie at one address each, which is so a good guess. */
TLI_INLINE uint32_t tli_writer_name(tl_writer *writer, const char *name)
{
    uint32_t *guess = &writer->name_guesses[(uint32_t)(uintptr_t)name * 0x9e3779b9U >> 23];
    if (TLI_LIKELY(*guess && strcmp(writer->names.texts.items[*guess - 1].data, name) == 0))
        return *guess - 1;
    return tli_writer_guess_name(writer, name, guess);
}

/* Notes a reference in the open node for the checks, unless it is null. */
TLI_INLINE bool tli_writer_log(tl_writer *writer, tli_logged_reference reference)
{
    if (TLI_UNLIKELY(!TLI_RESERVE(&writer->memory, &writer->log.references, 1)))
        return false;
    writer->log.references.items[writer->log.references.count] = reference;
    writer->log.references.count += reference.id != 0;
    return true;
}

/* Reading the id of each reference's target is a cache miss, and most of the time in a save. So
 * the reference whose head is at `at` can be logged with the id's address, and those of a whole
 * chunk are read together. The head has the width of the id.  */
TLI_INLINE bool tli_writer_log_late(tl_writer *writer, tli_logged_reference reference,
                                    const uint8_t *at)
{
    if (TLI_UNLIKELY(!TLI_RESERVE(&writer->memory, &writer->log.references, 1) ||
                     !TLI_RESERVE(&writer->memory, &writer->late_ids, 1)))
        return false;
    size_t index = writer->log.references.count++;
    writer->log.references.items[index] = reference;
    writer->late_ids.items[writer->late_ids.count++] =
        (tli_late_id){(uint32_t)index, (uint32_t)(at - writer->out.bytes.items)};
    return true;
}

/* Reads them now. One that is zero is an error, which has its place. */
bool tli_writer_read_late_ids(tl_writer *writer);
/* The index of the open node's first. */
size_t tli_writer_first_late_id(const tl_writer *writer);
/* Takes back an abandoned node, once the error is cleared. */
bool tli_writer_forget_node(tl_writer *writer);
/* As tl_writer_poll, or else it waits for the outcome. */
tl_status tli_writer_poll(tl_writer *writer, bool waits);
/* Takes back the open node's fields. */
void tli_writer_rewind(tl_writer *writer);

/* What comes between a node's layout and its fields. */
TLI_INLINE uint8_t *tli_place_write(uint8_t *at, uint32_t depth, uint32_t slot, uint64_t id)
{
    if (slot)
        at = tli_head_write(tli_head_write(tli_head_write(at, TLI_LIST, 2), TLI_UNSIGNED, depth),
                            TLI_UNSIGNED, slot - 1);
    else
        at = tli_head_write(at, TLI_UNSIGNED, depth);
    return tli_head_write(at, TLI_UNSIGNED, id);
}

bool tli_writer_check_limits(tl_writer *writer);

/* Starts a node with the fields of `branch`, which has a layout, and returns where they go; null on
 * failure. To put them through the out, start that too, and finish it before the node's end. */
TLI_INLINE uint8_t *tli_writer_begin(tl_writer *writer, tli_branch *branch, uint32_t depth,
                                     uint64_t id, const char *slot)
{
    tli_bytes *chunk = &writer->out.bytes;
    uint32_t slot_number = slot ? tli_writer_name(writer, slot) + 1 : 0;
    writer->branch = writer->begun = branch;
    writer->assumed = branch->likely;
    writer->start = chunk->count;
    writer->first_reference = writer->log.references.count;
    writer->depth = depth;
    writer->slot = slot_number;
    writer->id = id;
    if (TLI_UNLIKELY(depth > writer->limits.depth ||
                     (id && writer->entities == writer->limits.entities) ||
                     (slot && tli_failed(&writer->error))) &&
        !tli_writer_check_limits(writer))
        return NULL;
    /* A chunk has room to spare whenever no node is open. */
    uint8_t *at = memcpy(chunk->items + chunk->count, branch->start, sizeof branch->start);
    at = tli_place_write(at + branch->start_size, depth, slot_number, id);
    writer->out.start = chunk->count = (size_t)(at - chunk->items);
    return at;
}

TLI_INLINE bool tli_writer_count(tl_writer *writer, const tli_layout *layout, uint32_t class_number)
{
    tli_log *log = &writer->log;
    uint32_t least_depth = writer->least_depth = TLI_MIN(writer->least_depth, writer->depth);
    writer->branch = NULL;
    writer->nodes++;
    if (writer->id)
        writer->entities++;
    else if (log->references.count == writer->first_reference)
        return true;
    writer->least_depth = UINT32_MAX;
    return TLI_PUSH(&writer->memory, &log->nodes,
                    (tli_logged_node){&layout->shape, writer->id, writer->nodes, writer->depth,
                                      least_depth, class_number, (uint32_t)log->references.count,
                                      writer->trail});
}

/* The rest of tli_writer_end for a node that is not where or what its head assumed. */
bool tli_writer_place(tl_writer *writer, uint32_t class_number);

/* `class_number` is for the checks, and may be zero. */
TLI_INLINE bool tli_writer_end(tl_writer *writer, uint32_t class_number)
{
    tli_bytes *chunk = &writer->out.bytes;

    size_t length = chunk->count - writer->start - 2;
    if (TLI_UNLIKELY(!writer->assumed || writer->assumed != writer->branch->declared ||
                     length > writer->longest_short || chunk->count > TLI_CHUNK_SIZE ||
                     writer->dry || writer->hold))
        return tli_writer_place(writer, class_number);
    chunk->items[writer->start + 1] = (uint8_t)length;
    return tli_writer_count(writer, writer->assumed, class_number);
}

#endif
