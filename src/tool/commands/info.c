#include "base/file.h"
#include "commands/commands.h"
#include "commands/externals.h"
#include "shell/files.h"
#include "shell/grid.h"
#include "shell/units.h"
#include "support/failure.h"
#include "text/print.h"

#include <errno.h>
#include <stdio.h>

static void add_row(grid *rows, const char *label, const char *text)
{
    if (text[0] == '\0')
        return;
    grid_add(rows, DIM, label);
    grid_add(rows, PLAIN, text);
}

static void add_built_row(grid *rows, const char *label, buffer *text)
{
    buffer_add_char(text, '\0');
    add_row(rows, label, text->data);
    text->size = 0;
}

static void print_table(const tl_header *header, const tl_reader *reader, uint64_t file_size)
{
    grid rows = {.alignment = "ll"};
    buffer text = {0};
    printer to = {.out = &text, .brief = true};
    add_row(&rows, "title", header->title);
    add_row(&rows, "game", header->game);
    add_row(&rows, "map", header->map);
    add_row(&rows, "date", header->date ? date_text(header->date).text : "");
    add_row(&rows, "play time", header->play_time ? duration_text(header->play_time).text : "");
    const char *labels[] = {"save version", "build", "kind"};
    uint64_t numbers[] = {header->save_version, header->build, header->kind};
    for (size_t i = 0; i < TL_COUNT(labels); i++) {
        buffer_add_uint(&text, numbers[i]);
        add_built_row(&rows, labels[i], &text);
    }
    add_row(&rows, "entities (hint)",
            header->entity_count ? count_text(header->entity_count).text : "");
    add_row(&rows, "size", file_size ? size_text(file_size).text : "");
    add_row(&rows, "thumbnail",
            header->thumbnail.size ? size_text(header->thumbnail.size).text : "none");
    for (size_t i = 0; i < header->dependency_count; i++) {
        const tl_dependency *d = &header->dependencies[i];
        buffer_format(&text, "%s%s%s", d->name, d->version[0] ? " " : "", d->version);
        add_built_row(&rows, i == 0 ? "depends on" : "", &text);
    }
    print_externals(&text, reader);
    if (tl_reader_status(reader) != TL_OK)
        buffer_format(&text, "%sunknown, as the body cannot be read; try verify",
                      text.size > 0 ? "; the rest are " : "");
    add_built_row(&rows, "external ids", &text);
    tl_value values[] = {header->fields, header->restart};
    for (size_t i = 0; i < TL_COUNT(values); i++) {
        if (values[i].type != TL_TYPE_ABSENT)
            print_value(&to, values[i]);
        add_built_row(&rows, i == 0 ? "fields" : "restart", &text);
    }
    grid_print(&rows);
    printer_release(&to);
    buffer_release(&text);
}

static void print_json(const tl_header *header, const tl_reader *reader)
{
    printer to = {.out = output()};
    buffer_add_char(to.out, '{');
    print_header_members(&to, header, true);
    print_uint_member(to.out, "thumbnail_size", header->thumbnail.size);
    print_key(to.out, "body_is_readable");
    buffer_add_string(to.out, tl_reader_status(reader) == TL_OK ? "true" : "false");
    if (tl_reader_status(reader) == TL_OK)
        print_externals_as_json(to.out, reader);
    buffer_add_string(to.out, "}\n");
    printer_release(&to);
}

/* A damaged save counts, since it may yet be salvaged. */
static bool holds_a_save(const char *path)
{
    tli_file_info file;
    if (tli_path_inspect(path, &file) || file.kind != TLI_FILE_REGULAR || file.size == 0)
        return false;
    tl_reader *reader = tl_reader_open(path, NULL);
    (void)tl_reader_header(reader);
    tl_error error = {0};
    (void)tl_reader_close(reader, &error);
    return error.status != TL_ERR_NOT_TREELINE && error.status != TL_ERR_IO;
}

static bool write_picture(const tl_sink *sink, tl_bytes picture)
{
    if (!sink->path)
        return output_write(NULL, picture.data, picture.size);
    if (holds_a_save(sink->path)) {
        complain("%s: will not write a picture over a save", sink->path);
        return false;
    }
    FILE *file = fopen(sink->path, "wb");
    bool written = file && fwrite(picture.data, 1, picture.size, file) == picture.size;
    if ((file && fclose(file) != 0) || !written) {
        complain("%s: %s", sink->path, strerror(errno));
        return false;
    }
    return true;
}

static int run(const arguments *given)
{
    bool extract = given->has[OPTION_THUMBNAIL];
    tl_sink sink = {0};
    input in;
    if ((extract && !sink_for(given->text[OPTION_THUMBNAIL], &sink)) ||
        !input_open(&in, given->paths[0]))
        return EXIT_TROUBLE;
    tl_reader *reader = tl_reader_open_source(&in.source, NULL);
    const tl_header *header = tl_reader_header(reader);
    tl_bytes picture = extract ? tl_reader_thumbnail(reader) : (tl_bytes){0};
    bool written = picture.size == 0 || write_picture(&sink, picture);
    bool is_readable = tl_reader_status(reader) >= 0;
    if (header && !sink.write) {
        for (const tl_node *node = NULL; tl_reader_next(reader, &node);)
            continue;
        if (given->has[OPTION_JSON])
            print_json(header, reader);
        else
            print_table(header, reader, in.source.size);
    }
    tl_error error = {0};
    tl_reader_close(reader, is_readable ? NULL : &error);
    if (extract && picture.size == 0)
        tli_fail(&error, TL_ERR_MISSING, "the save has no thumbnail");
    int status = input_close(&in, &error);
    return written ? status : EXIT_TROUBLE;
}

const command info_command = {
    .name = "info",
    .usage = "FILE [OPTIONS]",
    .path_count = 1,
    .summary = "show a save's header and dependencies",
    .description =
        "Shows what a load menu would, and the ids that the engine must provide. It works\n"
        "on a save whose body is damaged.\n",
    .options = {{OPTION_THUMBNAIL, "also extract the picture"}, JSON_OPTION},
    .examples = "  treeline info town.tl\n"
                "  treeline info town.tl --thumbnail town.png\n",
    .run = run,
};
