/* The writer's insides, for the saver. Failures inside a node have no place; the public calls add
 * it, and the saver adds a fuller one. */
#ifndef TLI_WRITER_H
#define TLI_WRITER_H

#include "base/map.h"
#include "stream/layouts.h"
#include "stream/packer.h"

struct tl_writer {
    tl_out out; /* First, so that its host's functions find the writer. */
    tl_error error;
    tl_error late_error; /* Takes what is put after the end. */
    tli_memory memory;
    tl_limits limits;
    tli_packer packer;
    tli_parcel *parcel; /* The chunk being filled. */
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
    uint32_t twig; /* Zero if there is none. */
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
bool tli_writer_begin(tl_writer *writer, uint32_t twig, uint32_t depth, uint64_t id,
                      const char *slot);
bool tli_writer_end(tl_writer *writer);

/* Notes a reference in the open node for the checks. There must be room for it. */
TLI_INLINE void tli_writer_log(tl_writer *writer, uint64_t id, uint32_t field, tl_type type,
                               uint32_t target)
{
    writer->references.items[writer->references.count] =
        (tli_logged_reference){id, field, target & 0x7ffffff, type & 31};
    writer->references.count += id != 0;
}

#endif
