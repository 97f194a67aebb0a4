/* What each core test starts with: a file in memory, and an allocator that must get every block
 * back. */
#ifndef CORE_FIXTURE_H
#define CORE_FIXTURE_H

#include "support/allocator.h"
#include "support/check.h"

#include <treeline.h>

typedef struct fixture {
    counting_allocator counter;
    const tl_allocator *allocator;
    tl_limits limits; /* For the writers and readers below. */
    tl_buffer file;
    tl_error error;
    tl_writer *writer;
    uint32_t layout; /* For a caller to keep one of the writer's; zero at first. */
    tl_reader *reader;
} fixture;

int fixture_setup(void **state);
int fixture_teardown(void **state);

#define TEST(name) cmocka_unit_test_setup_teardown(name, fixture_setup, fixture_teardown)

/* Opens `writer` on `file`. `options` may be null. */
tl_writer *start_writing(fixture *f, const tl_write_options *options);
/* Commits `writer`, into `error`. */
bool commit(fixture *f);
/* The handle of a layout that has only a class name. */
uint32_t bare_layout(tl_writer *writer, const char *class_name);

/* `file` as a source. */
tl_source file_source(const fixture *f);
/* Opens `reader` on `file`, after closing the last one. */
tl_reader *start_reading(fixture *f);
/* The next node, which must be there. */
const tl_node *next_node(fixture *f);
/* Closes `reader`, into `error`. */
bool stop_reading(fixture *f);

/* Starts an unchecked file of one node, "Sample 7", with one field, "value", of this type. */
tl_out *begin_value(fixture *f, tl_type type);
/* Ends that node and commits. */
bool commit_value(fixture *f);
/* The same, which must succeed; then reads the field back. */
tl_value end_value(fixture *f);

/* Bytes from hex digits, in a buffer that the next call reuses. */
tl_bytes from_hex(const char *hex);
/* The value is stored as these hex digits. */
#define assert_cbor(value, hex) assert_string_equal(to_hex(tl_value_cbor(value)), hex)
/* Likewise in a buffer that the next call reuses. */
const char *to_hex(tl_bytes bytes);

#endif
