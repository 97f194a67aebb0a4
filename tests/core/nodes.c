#include "nodes.h"

#include "support/require.h"

#include <string.h>

tl_writer *start_writing(rig *f, const tl_write_options *options)
{
    tl_write_options all = options ? *options : (tl_write_options){0};
    all.allocator = f->allocator;
    all.limits = &f->limits;
    f->layout = 0;
    if (f->reader)
        stop_reading(f);
    tl_buffer_release(&f->file);
    return f->writer = tl_writer_open_sink(&(tl_sink){.buffer = &f->file}, &all);
}

bool commit(rig *f)
{
    tl_writer *writer = f->writer;
    f->writer = NULL;
    return tl_writer_commit(writer, &f->error);
}

uint32_t bare_layout(tl_writer *writer, const char *class_name)
{
    return tl_writer_add_layout(writer, &(tl_layout){.class_name = class_name});
}

tl_reader *start_reading(rig *f)
{
    if (f->reader)
        stop_reading(f);
    tl_source source = rig_source(f);
    return f->reader = tl_reader_open_source(
               &source, &(tl_read_options){.allocator = f->allocator, .limits = &f->limits});
}

const tl_node *next_node(rig *f)
{
    const tl_node *node = NULL;
    if (!tl_reader_next(f->reader, &node)) {
        stop_reading(f);
        fail_msg("there is no next node: %s", f->error.message);
    }
    assert_non_null(node);
    return node;
}

bool stop_reading(rig *f)
{
    tl_reader *reader = f->reader;
    f->reader = NULL;
    return tl_reader_close(reader, &f->error);
}

tl_out *begin_value(rig *f, tl_type type)
{
    tl_writer *writer = start_writing(f, &(tl_write_options){.unchecked = true});
    const tl_layout layout = {
        .class_name = "Sample", .fields = &(tl_layout_field){"value", type}, .field_count = 1};
    return tl_writer_begin_node(writer, tl_writer_add_layout(writer, &layout), 0, 7, NULL);
}

bool commit_value(rig *f)
{
    tl_writer_end_node(f->writer);
    return commit(f);
}

tl_value end_value(rig *f)
{
    assert_ok(commit_value(f), &f->error);
    start_reading(f);
    return tl_node_field(next_node(f), 0);
}

enum {
    MOST_HEX_BYTES = 256
};

tl_bytes from_hex(const char *hex)
{
    static uint8_t bytes[MOST_HEX_BYTES];
    size_t size = strlen(hex) / 2;
    assert_true(size <= sizeof bytes);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    return (tl_bytes){bytes, size};
}

const char *to_hex(tl_bytes bytes)
{
    static char hex[2 * MOST_HEX_BYTES + 1];
    assert_true(bytes.size <= MOST_HEX_BYTES);
    hex[0] = '\0';
    for (size_t i = 0; i < bytes.size; i++)
        (void)snprintf(hex + 2 * i, 3, "%02x", ((const uint8_t *)bytes.data)[i]);
    return hex;
}
