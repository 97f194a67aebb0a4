/* Writes and reads a rig's file node by node, under its allocator and limits. */
#ifndef CORE_NODES_H
#define CORE_NODES_H

#include "support/rig.h"

/* Opens `writer` on `file`. `options` may be null. */
tl_writer *start_writing(rig *f, const tl_write_options *options);
/* Commits `writer`, into `error`. */
bool commit(rig *f);
/* The handle of a layout that has only a class name. */
uint32_t bare_layout(tl_writer *writer, const char *class_name);

/* Opens `reader` on `file`, after closing the last one. */
tl_reader *start_reading(rig *f);
/* The next node, which must be there. */
const tl_node *next_node(rig *f);
/* Closes `reader`, into `error`. */
bool stop_reading(rig *f);

/* Starts an unchecked file of one node, "Sample 7", with one field, "value", of this type. */
tl_out *begin_value(rig *f, tl_type type);
/* Ends that node and commits. */
bool commit_value(rig *f);
/* The same, which must succeed; then reads the field back. */
tl_value end_value(rig *f);

/* Bytes from hex digits, in a buffer that the next call reuses. */
tl_bytes from_hex(const char *hex);
/* The value is stored as these hex digits. */
#define assert_cbor(value, hex) assert_string_equal(to_hex(tl_value_cbor(value)), hex)
/* Likewise in a buffer that the next call reuses. */
const char *to_hex(tl_bytes bytes);

#endif
