#include "shortest.h"

#include "require.h"

void copy_with_shortest_heads(const tl_source *source, const tl_sink *sink)
{
    tl_reader *reader = tl_reader_open_source(source, NULL);
    const tl_write_options options = {.header = tl_reader_header(reader), .unchecked = true};
    tl_writer *writer = tl_writer_open_sink(sink, &options);
    for (const tl_node *node; tl_reader_next(reader, &node);)
        tl_writer_copy_node(writer, node, node->depth);
    tl_error error;
    require(tl_reader_close(reader, &error), error.message);
    require(tl_writer_commit(writer, &error), error.message);
}
