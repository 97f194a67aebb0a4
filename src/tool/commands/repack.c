#include "commands/commands.h"
#include "commands/reorder.h"
#include "shell/files.h"

static void copy_in_order(tl_reader *reader, tl_writer *writer)
{
    size_t marked = 0;
    for (bool more = true; more && tl_writer_status(writer) == TL_OK;) {
        const tl_node *node = NULL;
        more = tl_reader_next(reader, &node);
        const uint64_t *externals = NULL;
        for (size_t count = tl_reader_externals(reader, &externals); marked < count; marked++)
            tl_writer_add_external(writer, externals[marked]);
        if (more)
            tl_writer_copy_node(writer, node, node->depth);
    }
}

static void repack(tl_reader *reader, const tl_sink *sink, const arguments *given, tl_error *error)
{
    const tl_header *saved = tl_reader_header(reader);
    if (!saved)
        return;
    tl_header header = *saved;
    header.struct_size = sizeof header;
    header.thumbnail = tl_reader_thumbnail(reader);
    tl_write_options options = {
        .struct_size = sizeof options,
        .header = &header,
        .compression = given->level,
        .backups = backups_for(sink),
        .unchecked = given->has[OPTION_UNCHECKED],
    };
    tl_writer *writer = tl_writer_open_sink(sink, &options);
    (given->has[OPTION_NEEDS_FIRST] ? copy_needs_first : copy_in_order)(reader, writer);
    if (tl_reader_status(reader) < 0)
        tl_writer_abort(writer);
    else
        tl_writer_commit(writer, error);
}

static int run(const arguments *given)
{
    tl_sink sink;
    input in;
    if (!sink_for(given->text[OPTION_OUTPUT], &sink) || !input_open(&in, given->paths[0]))
        return EXIT_TROUBLE;
    tl_reader *reader = tl_reader_open_source(&in.source, NULL);
    tl_error error = {0};
    repack(reader, &sink, given, &error);
    tl_reader_close(reader, error.status == TL_OK ? &error : NULL);
    return input_close_after_writing(&in, given->text[OPTION_OUTPUT], &error);
}

const command repack_command = {
    .name = "repack",
    .usage = "FILE -o OUT [OPTIONS]",
    .path_count = 1,
    .summary = "recompress a save, or reorder it so that little is held",
    .description = "Writes a save again, at another level of compression or with its roots in a\n"
                   "better order. OUT may be FILE. A game is given its roots in the new order.\n"
                   "A file that is at OUT already stays as a backup, such as OUT.1.\n",
    .options = {SAVE_OUTPUT_OPTION,
                LEVEL_OPTION,
                {OPTION_NEEDS_FIRST, "put each tree after the trees that it needs"},
                UNCHECKED_OPTION},
    .examples = "  treeline repack town.tl -o small.tl --level 12\n"
                "  treeline repack town.tl -o quick.tl --needs-first\n",
    .run = run,
};
