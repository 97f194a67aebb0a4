/* Cases that use the plain writer and reader, without classes. */
#include "case.h"

static bool write_in_order(const Store *store, const tl_sink *sink, tl_error *error)
{
    static const tl_layout_field fields[] = {
        {"serial", TL_TYPE_UINT}, {"x", TL_TYPE_F32}, {"y", TL_TYPE_F32}, {"z", TL_TYPE_F32}};
    tl_writer *writer = tl_writer_open_sink(sink, NULL);
    uint32_t layout =
        tl_writer_add_layout(writer, &(tl_layout){.class_name = "Sample", FIELDS(fields)});
    for (const Sample *sample = store->samples; sample < store->samples + store->count; sample++) {
        tl_out *out = tl_writer_begin_node(writer, layout, 0, 0, NULL);
        tl_put_uint(out, sample->serial);
        tl_put_f32(out, sample->position.x);
        tl_put_f32(out, sample->position.y);
        tl_put_f32(out, sample->position.z);
        tl_writer_end_node(writer);
    }
    return tl_writer_commit(writer, error);
}

static bool write_by_name(const Store *store, const tl_sink *sink, tl_error *error)
{
    tl_writer *writer = tl_writer_open_sink(sink, NULL);
    uint32_t layout = tl_writer_add_layout(writer, &(tl_layout){.class_name = "Sample"});
    for (const Sample *sample = store->samples; sample < store->samples + store->count; sample++) {
        tl_out *out = tl_writer_begin_node(writer, layout, 0, 0, NULL);
        tl_put_uint(tl_put_key(out, "serial"), sample->serial);
        tl_put_f32(tl_put_key(out, "x"), sample->position.x);
        tl_put_f32(tl_put_key(out, "y"), sample->position.y);
        tl_put_f32(tl_put_key(out, "z"), sample->position.z);
        tl_writer_end_node(writer);
    }
    return tl_writer_commit(writer, error);
}

static void take_in_order(Store *store, const tl_node *node)
{
    Sample *sample = store_take(store);
    sample->serial = (uint32_t)tl_value_uint(tl_node_field(node, 0));
    sample->position.x = tl_value_f32(tl_node_field(node, 1));
    sample->position.y = tl_value_f32(tl_node_field(node, 2));
    sample->position.z = tl_value_f32(tl_node_field(node, 3));
}

static bool read_in_order(Store *store, const tl_source *source, tl_error *error)
{
    tl_reader *reader = tl_reader_open_source(source, NULL);
    for (const tl_node *node; tl_reader_next(reader, &node);)
        take_in_order(store, node);
    return tl_reader_close(reader, error);
}

static bool read_by_name(Store *store, const tl_source *source, tl_error *error)
{
    tl_reader *reader = tl_reader_open_source(source, NULL);
    for (const tl_node *node; tl_reader_next(reader, &node);) {
        Sample *sample = store_take(store);
        sample->serial = (uint32_t)tl_value_uint(tl_node_find(node, "serial"));
        sample->position.x = tl_value_f32(tl_node_find(node, "x"));
        sample->position.y = tl_value_f32(tl_node_find(node, "y"));
        sample->position.z = tl_value_f32(tl_node_find(node, "z"));
    }
    return tl_reader_close(reader, error);
}

static bool read_pending(Store *store, const tl_source *source, tl_error *error)
{
    tl_reader *reader = tl_reader_open_source(source, NULL);
    tl_pending *pending = tl_pending_open(reader, NULL);
    for (const tl_node *node; tl_pending_next(pending, &node);)
        take_in_order(store, node);
    bool succeeded = tl_pending_close(pending, error);
    tl_reader_close(reader, NULL);
    return succeeded;
}

/* clang-format off */
const Case stream_cases[] = {
    {"stream", "flat", {FIELDS(flat_position)}, .write = write_in_order, .read = read_in_order},
    {"stream-by-name", "stream", {FIELDS(flat_position)},
     .write = write_by_name, .read = read_by_name},
    {"stream-pending", "stream", {FIELDS(flat_position)},
     .write = write_in_order, .read = read_pending},
    {0},
};
/* clang-format on */
